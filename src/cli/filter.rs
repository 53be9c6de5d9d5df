//! `pf filter`: one message in, and the same out with our verdict on top.
//!
//! Mail must get through whatever befalls the scan: a broken config file, a crash, a kill for memory.
//! So the scan runs in a second process, and this one only carries the bytes.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use anyhow::Result;

use super::options::Shared;
use super::{Status, say, warn};
use crate::mailbox::header_fields;
use crate::text::Kind;

const FIELD: &str = "X-Prompt-Fence";
const UNSCANNED: &str = "review; score=0; codes=unscannable; complete=no";
/// Set for the process that scans.
const SCANNER: &str = "PF_FILTER_SCANNER";
/// `EX_TEMPFAIL`, on which a mail server tries again later.
const TRY_LATER: u8 = 75;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Stamp the message `review` if its scan takes longer. Dovecot allows a filter 10 s
    #[arg(long, value_name = "SECONDS", default_value = "8", value_parser = clap::value_parser!(u64).range(1..))]
    scan_timeout: u64,
}

/// Whether this process is the one that carries the message, given its first command word.
pub fn is_carrier(command: Option<&OsString>, arguments: &[OsString]) -> bool {
    command.is_some_and(|word| word == "filter")
        && !arguments.iter().any(|word| word == "-h" || word == "--help")
        && std::env::var_os(SCANNER).is_none()
}

pub fn carry(arguments: &[OsString]) -> ExitCode {
    let mut input = Vec::new();
    let carried = io::stdin().read_to_end(&mut input).and_then(|_| {
        let (envelope, message) = input.split_at(envelope_length(&input));
        let verdict = scan_apart(message, arguments).unwrap_or_else(|error| {
            warn(format_args!("the message was not scanned, and is stamped review: {error}"));
            UNSCANNED.into()
        });
        let mut out = io::BufWriter::new(io::stdout().lock());
        out.write_all(envelope)?;
        stamp(message, &verdict, &mut out)?;
        out.flush()
    });
    carried.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        warn(format_args!("the message could not be passed on: {error}"));
        TRY_LATER.into()
    })
}

/// The length of a leading `From ` line. `From :` is an old spelling of the header field.
fn envelope_length(input: &[u8]) -> usize {
    let rest =
        input.strip_prefix(b"From ").filter(|rest| !rest.trim_ascii_start().starts_with(b":"));
    rest.and_then(|_| memchr::memchr(b'\n', input)).map_or(0, |at| at + 1)
}

fn scan_apart(message: &[u8], arguments: &[OsString]) -> io::Result<String> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(&arguments[1..]).env(SCANNER, "1").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn()?;
    // If it stops reading, its status says why.
    let _ = child.stdin.take().map(|mut input| input.write_all(message));
    let output = child.wait_with_output()?;
    let verdict = String::from_utf8_lossy(output.stdout.trim_ascii()).into_owned();
    match output.status.success() && verdict.contains("; score=") && !verdict.contains('\n') {
        true => Ok(verdict),
        false => Err(io::Error::other(format!("the scan ended with {}", output.status))),
    }
}

/// Writes `message` under our field, and without any field of that name from its sender.
fn stamp(message: &[u8], verdict: &str, out: &mut impl Write) -> io::Result<()> {
    let is_crlf = memchr::memchr(b'\n', message).is_some_and(|at| message[..at].ends_with(b"\r"));
    write!(out, "{FIELD}: {verdict}{}", if is_crlf { "\r\n" } else { "\n" })?;
    let is_ours = |field: &[u8]| {
        let name = field.split(|byte| *byte == b':').next().filter(|name| name.len() < field.len());
        name.is_some_and(|name| name.trim_ascii().eq_ignore_ascii_case(FIELD.as_bytes()))
    };
    let mut length = 0;
    for field in
        header_fields(message).take_while(|it| !matches!(it, [b'\n', ..] | [b'\r', b'\n', ..]))
    {
        length += field.len();
        if !is_ours(field) {
            out.write_all(field)?;
        }
    }
    out.write_all(&message[length..])
}

/// The process that scans. It prints the field's value, which holds no word of the sender's.
pub fn scan(args: &Args, shared: &Shared) -> Result<Status> {
    let limit = Duration::from_secs(args.scan_timeout);
    std::thread::spawn(move || {
        std::thread::sleep(limit);
        warn("the scan took longer than --scan-timeout");
        std::process::exit(Status::Failed as i32);
    });
    let (scanner, mut message) = (shared.scanner()?.skip_entities(true), Vec::new());
    io::stdin().read_to_end(&mut message)?;
    let report = scanner.scan_as(&message, Kind::Email);
    let codes: Vec<&str> = report.reasons.iter().map(|reason| reason.code.as_str()).collect();
    let codes =
        if codes.is_empty() { String::new() } else { format!(" codes={};", codes.join(",")) };
    let complete = if report.complete { "yes" } else { "no" };
    say(&format!(
        "{}; score={};{codes} complete={complete}; id={}",
        report.verdict, report.score, report.id
    ))?;
    Ok(Status::Clean)
}
