//! `cargo bench --bench screen`: `pf audit` on 100,000 messages in a pseudo-terminal, on Linux.
//!
//! Each message is about 5 KB, every fourth is HTML, and one in a hundred is an attack.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/pf/support.rs"]
mod support;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/pf/terminal.rs"]
mod terminal;

use std::process::ExitCode;
use std::time::Instant;

use support::{ATTACK, Home, mail};
use terminal::Terminal;

const MANY: usize = 100_000;
const PARAGRAPH: &str = "The print studio has sent the proofs for the winter catalogue, and the \
    colours on pages 4 and 12 look a little dark to me. Could you have a look before Thursday?\n";

fn maildir(count: usize) -> Home {
    let home = Home::new();
    for number in 0..count {
        let attack = if number % 100 == 7 { ATTACK } else { "" };
        let body = match number % 4 {
            3 => format!(
                "<div>{}<p hidden>{attack}</p></div>",
                format!("<p style=\"color:#333\">{PARAGRAPH}</p>").repeat(24)
            ),
            _ => PARAGRAPH.repeat(28),
        };
        let name = format!(
            "box/cur/{}.M{number}P4711.mail.example.com,S=5000:2,S",
            1_790_000_000 + number
        );
        home.write(name, mail(&format!("Proofs for the winter catalogue, round {number}"), &body));
    }
    home
}

/// Opens everything as one list. Returns the seconds until the first rows and until the end.
fn open(home: &Home, while_scanning: impl FnOnce(&mut Terminal)) -> (Terminal, f64, f64) {
    let started = Instant::now();
    let mut screen = Terminal::start(home, &["audit", "box", "--filter", ""], (200, 50));
    let first = screen.see("Proofs for").then(started);
    while_scanning(&mut screen);
    let whole = screen.see(" scanned").then(started);
    (screen, first, whole)
}

impl Terminal {
    fn then(&self, started: Instant) -> f64 {
        started.elapsed().as_secs_f64()
    }

    /// The median seconds from a key to its frame.
    fn frame_time(&mut self, keys: [(&str, &str); 2]) -> f64 {
        let once = |(key, words): (&str, &str)| {
            let started = Instant::now();
            self.press(key).see(words).then(started)
        };
        let mut times: Vec<f64> = keys.into_iter().cycle().take(100).map(once).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }

    fn peak_megabytes(&self) -> f64 {
        support::peak_megabytes(self.child.process_id().unwrap())
    }
}

fn main() -> ExitCode {
    let views = [("1", "[1 Person]"), ("2", "[2 X-ray]")];
    let small = maildir(100);
    let few = open(&small, |_| {}).0.see("Findings 1/").frame_time(views);

    let home = maildir(MANY);
    // Writing the mailbox must be over before anything is timed.
    std::process::Command::new("sync").status().unwrap();
    let mut busy = 0.0;
    let (mut screen, first, whole) = open(&home, |screen| busy = screen.frame_time(views));
    let (many, mut memory) = (screen.see("Findings 1/").frame_time(views), screen.peak_megabytes());
    screen.press("q").finish();
    let (screen, _, again) = open(&home, |_| {});
    memory = memory.max(screen.peak_megabytes());

    println!("full scan {whole:.2} s; a key answers in {:.1} ms while it runs", busy * 1e3);
    let figures = [
        ("first rows, % of the full scan", first / whole * 100.0, 1.0),
        ("reopening, % of the full scan", again / whole * 100.0, 10.0),
        ("a frame, times that with 100 messages", many / few, 2.0),
        ("peak memory, MB", memory, 100.0 + MANY as f64 / 1000.0),
    ];
    for (name, figure, most) in figures {
        println!("{name}: {figure:.2} (at most {most})");
    }
    ExitCode::from(u8::from(figures.iter().any(|(_, figure, most)| figure > most)))
}
