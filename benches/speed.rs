//! `cargo bench --bench speed -- MAILDIR`: the whole scan against the floor, and how it scales.
//!
//! The mail may also be named by `PF_BENCH_MAIL`. Without either, the sample mailbox is used, many
//! times over. With `--memory`, 5 GB of the mail and of pictures is piped through `pf scan` instead.

use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs};

use mail_parser::{MessageParser, PartType};

const PF: &str = env!("CARGO_BIN_EXE_pf");
const HEADER: &str = "From: ann@example.org\nTo: robin@example.com\nSubject: Notes\n";

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// The least that any scanner does: read, parse, build each HTML tree and walk its text.
fn floor(folder: &Path) {
    for path in files_in(folder) {
        let bytes = fs::read(path).unwrap();
        for part in MessageParser::new().parse(&bytes).iter().flat_map(|mail| &mail.parts) {
            if let PartType::Html(html) = &part.body {
                let page = scraper::Html::parse_document(html);
                black_box(page.root_element().text().map(str::len).sum::<usize>());
            }
        }
    }
}

fn mbox(files: &[PathBuf]) -> Vec<u8> {
    let mut mbox = Vec::new();
    for path in files {
        mbox.extend(b"From - Tue Dec  1 09:00:00 2026\n");
        let bytes = fs::read(path).unwrap();
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        for line in lines.skip(usize::from(bytes.starts_with(b"From "))) {
            let quotes = line.iter().take_while(|byte| **byte == b'>').count();
            mbox.extend(line[quotes..].starts_with(b"From ").then_some(b'>'));
            mbox.extend(line);
        }
        mbox.extend(b"\n\n");
    }
    mbox
}

fn pf(args: &[&str]) -> Command {
    let mut command = Command::new(PF);
    command.args(args).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn scan(path: &Path, jobs: &str, more: &[&str]) -> impl Fn() + use<> {
    let args = ["scan", path.to_str().unwrap(), "--no-config", "--jobs", jobs];
    let args: Vec<String> = args.iter().chain(more).map(|it| it.to_string()).collect();
    move || {
        let status = pf(&[]).args(&args).status().unwrap();
        assert!(matches!(status.code(), Some(0 | 1)), "pf {args:?}: {status}");
    }
}

/// The best time of each, in seconds. They take turns, so that a busy spell hits them all.
fn best<const N: usize>(rounds: usize, runs: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (run, best) in runs.iter().zip(&mut best) {
            let start = Instant::now();
            run();
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    best
}

/// Prints a ratio of two times, and returns whether it is within its target.
fn row(name: &str, [a, b]: [f64; 2], target: std::ops::RangeInclusive<f64>) -> bool {
    let (word, bound) =
        if *target.start() > 0.0 { ("least", target.start()) } else { ("most", target.end()) };
    let (times, holds) = (format!("{:.1} / {:.1} ms", a * 1e3, b * 1e3), target.contains(&(a / b)));
    let verdict = if holds { "" } else { "  MISSED" };
    println!("{name:<40}{times:>22}{:>8.2}  (at {word} {bound}){verdict}", a / b);
    holds
}

fn speed(maildir: &Path, scratch: &Path) -> bool {
    let write = |name: &str, bytes: &[u8]| {
        fs::write(scratch.join(name), bytes).unwrap();
        scratch.join(name)
    };
    let files = files_in(maildir);
    let all = mbox(&files);
    let (once, tenfold) = (write("once.mbox", &all), write("tenfold.mbox", &all.repeat(10)));
    let [floor, one, two, json, rules] = best(
        7,
        [
            &|| floor(maildir),
            &scan(maildir, "1", &[]),
            &scan(maildir, "2", &[]),
            &scan(maildir, "1", &["--format", "jsonl"]),
            &scan(maildir, "1", &["--ignore", "injection_like"]),
        ],
    );
    let (count, megabytes) = (files.len(), all.len() as f64 / 1e6);
    println!("{count} messages, {megabytes:.1} MB; {:.0} a second on one core", count as f64 / one);
    let mut holds = row("scan / floor", [one, floor], 0.0..=10.0);
    holds &= row("scan to JSON Lines / floor", [json, floor], 0.0..=10.0);
    holds &= row("scan without the encoder / floor", [rules, floor], 0.0..=2.5);
    holds &= row("one core / two, Maildir", [one, two], 1.8..=f64::MAX);
    let [one, two] = best(7, [&scan(&once, "1", &[]), &scan(&once, "2", &[])]);
    holds &= row("one core / two, mbox", [one, two], 1.8..=f64::MAX);
    let short = write("short.eml", format!("{HEADER}\nShall we meet at noon?\n").as_bytes());
    let version = || assert!(pf(&["--version"]).status().unwrap().success());
    let times = best(200, [&scan(&short, "2", &[]), &version]);
    holds &= row("one short message / --version", times, 0.0..=10.0);
    let [large] = best(2, [&scan(&tenfold, "1", &[])]);
    holds &= row("ten times the mailbox", [large, one], 0.0..=11.0);
    for (kind, open, close) in [("plain", "", "\n"), ("html", "<p style='color:#333'>", "</p>")] {
        let [large, small] = [50_000, 5_000].map(|lines| {
            let line =
                |n| format!("{open}Order {n} is at https://example.org/{n}, as agreed.{close}");
            let body: String = (0..lines).map(line).collect();
            let mail = format!("{HEADER}Content-Type: text/{kind}\n\n{body}");
            scan(&write(&format!("{kind}-{lines}.eml"), mail.as_bytes()), "1", &[])
        });
        holds &=
            row(&format!("ten times one {kind} message"), best(5, [&large, &small]), 0.0..=11.0);
    }
    holds
}

/// Linux only: the peak is read from `/proc`.
fn memory(maildir: &Path) -> bool {
    let mut all = mbox(&files_in(maildir));
    // Nine tenths of the bytes in a real mailbox are attachments. Here they are of up to 8 MB.
    let size = 10 * all.len();
    for lines in (1..=15).cycle().map(|step| step * 7000) {
        if all.len() >= size {
            break;
        }
        let fields = "Content-Type: image/jpeg\nContent-Transfer-Encoding: base64";
        let picture = format!("/9j/{}\n", "4AAQ".repeat(18)).repeat(lines);
        all.extend(
            format!("From - Tue Dec  1 09:00:00 2026\n{HEADER}{fields}\n\n{picture}\n").bytes(),
        );
    }
    let mut command = pf(&["scan", "-", "--no-config", "--format", "jsonl"]);
    let (mut child, start) = (command.stdin(Stdio::piped()).spawn().unwrap(), Instant::now());
    for _ in 0..5_000_000_000_u64.div_ceil(all.len() as u64) {
        child.stdin.as_mut().unwrap().write_all(&all).unwrap();
    }
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap();
    let megabytes = peak.parse::<f64>().unwrap() * 1024.0 / 1e6;
    assert!(matches!(child.wait().unwrap().code(), Some(0 | 1)));
    println!("5 GB in {:.0?}, peak memory {megabytes:.0} MB (under 200)", start.elapsed());
    megabytes < 200.0
}

fn main() -> ExitCode {
    let scratch = tempfile::tempdir().unwrap();
    let named = env::args_os().skip(1).find(|arg| !arg.to_string_lossy().starts_with("--"));
    let maildir = named.or_else(|| env::var_os("PF_BENCH_MAIL")).map(PathBuf::from);
    let maildir = maildir.unwrap_or_else(|| {
        let (samples, copies) = (files_in("sample-maildir".as_ref()), scratch.path().join("cur"));
        fs::create_dir(&copies).unwrap();
        for (number, sample) in samples.iter().cycle().take(2000).enumerate() {
            fs::copy(sample, copies.join(number.to_string())).unwrap();
        }
        copies
    });
    let wants_memory = env::args().any(|arg| arg == "--memory");
    let holds = if wants_memory { memory(&maildir) } else { speed(&maildir, scratch.path()) };
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
