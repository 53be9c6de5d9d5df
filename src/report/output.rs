//! The [`Output`] trait, and the steps that are the same for every format.

use std::any::Any;
use std::collections::BTreeSet;
use std::io::{self, Write};

use super::{Coverage, Format, Paint, Redactor, Shape};
use crate::gate::Policy;
use crate::mailbox::{Failure, Locator, Record};
use crate::scan::Report;
use crate::triage::{Digest, Found, Mark, Row, digests, is_outside_the_id};

pub trait Output: Sync {
    /// Whether a message has a place in the report.
    fn lists(&self, standing: &Standing, _: &Shape) -> bool {
        standing.notable && !standing.baselined
    }

    fn lists_entities(&self) -> bool {
        false
    }

    /// Whether it needs [`Item::digests`].
    fn tells_findings_apart(&self) -> bool {
        false
    }

    /// Whether it needs [`Item::row`].
    fn groups_messages(&self) -> bool {
        false
    }

    /// What it must know of a message that it does not list.
    fn bystander(&self, _message_id: &str, _id: &str) -> Entry {
        Entry::None
    }

    fn opening(&self) -> &'static str {
        ""
    }

    fn entry(&self, item: Item, layout: Layout) -> Entry;

    /// What stands between two entries that are written at once.
    fn separator(&self) -> &'static str {
        ""
    }

    /// Whether someone is waiting for each entry.
    fn is_live(&self) -> bool {
        false
    }

    /// What the person who runs it must be told, if anything.
    fn caveat(&self, _kept: &Kept) -> Option<String> {
        None
    }

    /// What stands for a failure, in a format that can do without its ending.
    fn failure(&self, _failure: &Failure, _shape: &Shape) -> Option<String> {
        None
    }

    fn ending(&self, kept: &Kept, coverage: &Coverage, shape: &Shape) -> String;
}

/// What is known about a message beyond the scan.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub found: &'a Found,
    pub mark: Option<&'a Mark>,
    /// A baseline covers it.
    pub baselined: bool,
    /// It is worth a place in the formats that do not list every message.
    pub notable: bool,
}

/// A message as a format gets it: redacted, if the report is.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub record: &'a Record,
    pub found: &'a Found,
    pub mark: Option<&'a Mark>,
    pub baselined: bool,
    /// For each finding, its digest if the message's id does not vouch for its text.
    pub digests: &'a [Option<Digest>],
    /// As it was before any redaction, so none of its text may be shown.
    pub row: Option<&'a Row>,
}

/// What is the same for every message of a report.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub format: Format,
    pub shape: &'a Shape,
    /// What the user named.
    pub roots: &'a [Locator],
    /// What the simulated calls are judged by.
    pub policy: &'a Policy,
    pub paint: Paint,
}

/// A message's share of a report.
pub enum Entry {
    None,
    /// It is written at once.
    Text(String),
    /// It waits for the end, in whatever form its format likes.
    Kept(Box<dyn Any + Send>),
}

/// The entries that have waited for the end.
#[derive(Default)]
pub struct Kept(Vec<Box<dyn Any + Send>>);

impl Entry {
    pub fn kept(share: impl Any + Send) -> Self {
        Self::Kept(Box::new(share))
    }
}

impl Kept {
    pub fn all<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.0.iter().filter_map(|share| share.downcast_ref())
    }
}

impl Layout<'_> {
    /// Redacts `record` if the report is redacted, and renders it if the format lists it.
    pub fn entry(self, record: &mut Record, standing: Option<Standing>) -> Entry {
        let output = self.format.output();
        let listed = standing.filter(|standing| output.lists(standing, self.shape));
        // These need the text, and give none of it away.
        let wants_digests = listed.is_some() && output.tells_findings_apart();
        let digests = &if wants_digests { unvouched(record) } else { Vec::new() };
        let row = (listed.is_some() && output.groups_messages()).then(|| Row::of(record));
        if self.shape.redact {
            Redactor(self.roots).record(record);
        }
        let Some(Standing { found, mark, baselined, .. }) = listed else {
            return self.bystander(record.message_id(), &record.report().id);
        };
        let bare = mark.filter(|_| self.shape.redact).map(Mark::bare);
        output.entry(
            Item {
                record,
                found,
                mark: bare.as_ref().or(mark),
                baselined,
                digests,
                row: row.as_ref(),
            },
            self,
        )
    }

    /// The share of a message that is not listed.
    pub fn bystander(self, message_id: &str, id: &str) -> Entry {
        self.format.output().bystander(message_id, id)
    }

    /// Whether a message of this standing has a place in the report.
    pub fn lists(self, standing: &Standing) -> bool {
        self.format.output().lists(standing, self.shape)
    }
}

fn unvouched(Record { scanned, .. }: &Record) -> Vec<Option<Digest>> {
    let findings = scanned.report.findings.iter().zip(digests(scanned));
    findings.map(|(finding, it)| is_outside_the_id(scanned, finding).then_some(it)).collect()
}

pub struct Writer<'a, W> {
    out: W,
    output: &'static dyn Output,
    shape: &'a Shape,
    started: bool,
    is_live: bool,
    kept: Kept,
}

impl<'a, W: Write> Writer<'a, W> {
    pub fn new(mut out: W, Layout { format, shape, .. }: Layout<'a>) -> io::Result<Self> {
        let output = format.output();
        out.write_all(output.opening().as_bytes())?;
        Ok(Self {
            out,
            output,
            shape,
            started: false,
            is_live: output.is_live(),
            kept: Kept::default(),
        })
    }

    /// From now on, each entry is passed on at once.
    pub fn go_live(&mut self) -> io::Result<()> {
        self.is_live = true;
        self.out.flush()
    }

    /// Writes the failures now, and takes them out of `coverage`.
    pub fn fail(&mut self, coverage: &mut Coverage) -> io::Result<()> {
        let lines =
            coverage.failures.drain(..).filter_map(|it| self.output.failure(&it, self.shape));
        self.push(Entry::Text(lines.collect()))
    }

    pub fn push(&mut self, entry: Entry) -> io::Result<()> {
        match entry {
            Entry::None => {}
            Entry::Kept(share) => self.kept.0.push(share),
            Entry::Text(text) => {
                if std::mem::replace(&mut self.started, true) {
                    self.out.write_all(self.output.separator().as_bytes())?;
                }
                self.out.write_all(text.as_bytes())?;
                if self.is_live {
                    self.out.flush()?;
                }
            }
        }
        Ok(())
    }

    pub fn caveat(&self) -> Option<String> {
        self.output.caveat(&self.kept)
    }

    pub fn finish(mut self, coverage: &Coverage) -> io::Result<()> {
        self.out.write_all(self.output.ending(&self.kept, coverage, self.shape).as_bytes())?;
        self.out.flush()
    }
}

/// The sender, the subject and the date, each empty if there is none.
pub fn headers(report: &Report) -> [&str; 3] {
    report.email.as_ref().map_or([""; 3], |email| {
        [&email.from, &email.subject, email.date.as_deref().unwrap_or_default()]
    })
}

/// What tells a message from others and its sender from an impostor: each label, with values that
/// are not all empty.
pub fn particulars(record: &Record) -> Vec<(&'static str, Vec<String>)> {
    let (origin, provenance) = (&record.message.origin, record.provenance());
    let email = record.report().email.clone().unwrap_or_default();
    let is_in_to = |address: &str| email.to.iter().any(|to| to.to_lowercase().contains(address));
    let others = email.also_to.iter().chain(&email.delivered_to);
    let others: BTreeSet<String> = others.filter(|it| !is_in_to(it)).cloned().collect();
    let mut particulars = vec![
        ("From", vec![email.from]),
        ("Reply-To", provenance.reply_to.clone()),
        ("Sent by", vec![provenance.sent_by()]),
        ("Checks", vec![provenance.checks_line()]),
        ("To", email.to),
        ("Delivered to", Vec::from_iter(others)),
        ("Date", Vec::from_iter(email.date)),
        ("Message-ID", vec![email.message_id]),
        ("Mailbox", vec![origin.mailbox.clone()]),
        ("Folder", vec![origin.folder.clone()]),
    ];
    particulars.retain(|(_, values)| values.iter().any(|value| !value.is_empty()));
    particulars
}
