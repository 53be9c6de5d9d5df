//! `cargo bench --bench gate`: a check must not slow down as more is read, and a hook call must
//! stay close to the cost of starting `pf`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/pf/support.rs"]
mod support;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use prompt_fence::{Call, Guard};
use serde_json::json;
use support::{Home, mail};

/// About 3 KB of text that shares few runs of words with any other number's.
fn body(number: usize) -> String {
    let words = [
        "order", "meeting", "the", "budget", "for", "spring", "and", "report", "was", "late",
        "room", "of", "plan",
    ];
    let mut state = number as u64 * 2 + 1;
    let word = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        words[(state >> 33) as usize % words.len()]
    };
    let text = (0..560).map(word).collect::<Vec<_>>().join(" ");
    format!("Contact p{number}@example.org or https://example.org/{number}. {text}")
}

/// The median time of `run`, in microseconds.
fn median(runs: usize, mut run: impl FnMut()) -> f64 {
    let once = |_| {
        let started = Instant::now();
        run();
        started.elapsed().as_secs_f64() * 1e6
    };
    let mut times: Vec<f64> = (0..runs).map(once).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

fn main() -> ExitCode {
    let args = json!({"to": "p7@example.org", "body": body(7)[..600]});
    let [few, many] = [64, 1000].map(|count| {
        let (mut guard, call) = (Guard::new(), Call::new("send_email", args.clone()));
        for number in 0..count {
            guard.ingest(mail("Notes", &body(number)), "inbox");
        }
        median(2000, || _ = black_box(guard.check(&call)))
    });
    println!(
        "check: {few:.0} µs after 64 messages, {many:.0} µs after 1,000: {:.2} times (at most 2)",
        many / few
    );

    let home = Home::new();
    let hook = |event: &str, tool: &str, args: &serde_json::Value, response: String| {
        let input = json!({"hook_event_name": event, "session_id": "s", "tool_name": tool, "tool_input": args, "tool_response": response});
        assert_eq!(home.pipe(&["hook"], input.to_string()).code, 0);
    };
    (0..200).for_each(|number| hook("PostToolUse", "WebFetch", &json!({}), body(number)));
    let start = median(200, || _ = home.pf(&["--version"]));
    let calls = [
        (
            "a shell command",
            median(200, || {
                hook("PreToolUse", "Bash", &json!({"command": "cargo test"}), String::new())
            }),
        ),
        (
            "a mail that quotes a result",
            median(200, || hook("PreToolUse", "mcp__mail__send", &args, String::new())),
        ),
        ("a result", median(200, || hook("PostToolUse", "WebFetch", &json!({}), body(0)))),
    ];
    for (name, time) in calls {
        println!(
            "hook after 200 results, {name}: {time:.0} µs, {:.1} times pf --version (at most 20)",
            time / start
        );
    }
    ExitCode::from(u8::from(many > 2.0 * few || calls.iter().any(|(_, time)| *time > 20.0 * start)))
}
