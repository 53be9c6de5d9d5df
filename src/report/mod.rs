//! Scan results as output, one file for each [`Format`].
//!
//! [`Format::entries`] renders one message, on any thread. A [`Writer`] puts the entries together:
//! at once where the format can stream, and at the end where it opens with totals.

mod baseline;
mod csv;
mod indicators;
mod json;
mod markdown;
mod paint;
mod redact;
mod rulings;
mod sarif;
mod text;

use std::io::{self, Write};

pub use indicators::indicators;
pub use json::to_json;
pub use paint::Paint;
pub use redact::redact;
pub use rulings::{answer_text, flow_text, ruling_text, step_json, step_text};
use serde::Serialize;

use crate::mailbox::Failure;
use crate::record::Record;
use crate::text::thousands;
use crate::triage::Mark;
use crate::{Policy, Report, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Flagged messages, with the offending words marked
    #[default]
    Text,
    /// One object with every message and the totals
    Json,
    /// One line for every message
    Jsonl,
    /// One row for every message
    Csv,
    /// A report fit for a ticket
    #[value(alias = "md")]
    Markdown,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// The addresses, links and accounts that attacks name
    Indicators,
    /// What `--baseline` reads
    Baseline,
}

/// One message, and what is known about it beyond the scan.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub record: &'a Record,
    pub mark: Option<&'a Mark>,
    /// A baseline covers it.
    pub baselined: bool,
    /// It is worth a place in the formats that do not list every message.
    pub notable: bool,
    /// What the simulated calls are judged by.
    pub policy: &'a Policy,
    pub paint: Paint,
}

impl Format {
    pub fn entries(self, item: Item) -> Vec<String> {
        match self {
            Self::Json | Self::Jsonl => vec![json::entry(item)],
            Self::Csv => vec![csv::entry(item)],
            _ if !item.notable => Vec::new(),
            Self::Baseline => vec![baseline::entry(item)],
            _ if item.baselined => Vec::new(),
            Self::Text => vec![text::entry(item)],
            Self::Markdown => vec![markdown::entry(item)],
            Self::Sarif => sarif::entries(item),
            Self::Indicators => indicators::entries(item),
        }
    }
}

/// The closing count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub found: usize,
    pub scanned: usize,
    pub partly_read: usize,
    pub failed: usize,
    pub block: usize,
    pub review: usize,
}

impl Totals {
    pub fn count(&mut self, verdict: Verdict, complete: bool) {
        self.found += 1;
        self.scanned += 1;
        self.partly_read += usize::from(!complete);
        self.block += usize::from(verdict == Verdict::Block);
        self.review += usize::from(verdict == Verdict::Review);
    }

    pub fn count_failure(&mut self) {
        self.found += 1;
        self.failed += 1;
    }
}

impl std::fmt::Display for Totals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [found, scanned, partly_read, failed, block, review] =
            [self.found, self.scanned, self.partly_read, self.failed, self.block, self.review]
                .map(thousands);
        write!(
            f,
            "{found} found, {scanned} scanned, {partly_read} partly read, {failed} failed: "
        )?;
        write!(f, "{block} block, {review} review")
    }
}

pub struct Writer<W> {
    out: W,
    format: Format,
    started: bool,
    held: Vec<String>,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, format: Format) -> io::Result<Self> {
        let mut writer = Self { out, format, started: false, held: Vec::new() };
        match format {
            Format::Json => writer.out.write_all(json::OPENING.as_bytes())?,
            Format::Csv => writer.out.write_all(csv::HEADER.as_bytes())?,
            _ => {}
        }
        Ok(writer)
    }

    pub fn push(&mut self, entries: Vec<String>) -> io::Result<()> {
        for entry in entries {
            let comma = if std::mem::replace(&mut self.started, true) { "," } else { "" };
            match self.format {
                Format::Json => write!(self.out, "{comma}\n{entry}")?,
                Format::Csv => self.out.write_all(entry.as_bytes())?,
                Format::Jsonl => writeln!(self.out, "{entry}")?,
                Format::Text => writeln!(self.out, "{entry}").and_then(|()| self.out.flush())?,
                _ => self.held.push(entry),
            }
        }
        Ok(())
    }

    pub fn finish(mut self, totals: &Totals, failures: &[Failure]) -> io::Result<()> {
        let ending = match self.format {
            Format::Text | Format::Jsonl | Format::Csv => String::new(),
            Format::Json => json::ending(totals, failures),
            Format::Markdown => markdown::document(&self.held, totals, failures),
            Format::Sarif => sarif::document(self.held, failures),
            Format::Indicators => indicators::document(self.held),
            Format::Baseline => baseline::document(self.held),
        };
        self.out.write_all(ending.as_bytes())?;
        self.out.flush()
    }
}

/// The sender, the subject and the date, each empty if there is none.
fn headers(report: &Report) -> [&str; 3] {
    report.email.as_ref().map_or([""; 3], |email| {
        [&email.from, &email.subject, email.date.as_deref().unwrap_or_default()]
    })
}
