//! The summary of one message that lists, filters and the cache work on.

use mail_parser::DateTime;
use serde::{Deserialize, Serialize};

use super::Found;
use super::campaign::Payload;
use crate::detect::{Code, Finding, Verdict};
use crate::mailbox::{Origin, Record};
use crate::scan::Opinion;
use crate::text::excerpt;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub origin: Origin,
    /// Printable, like the subject.
    pub from: String,
    /// The bare, lower-case addresses in `From`.
    pub senders: Box<[String]>,
    /// The file's name, for input that is not mail.
    pub subject: String,
    pub timestamp: Option<i64>,
    pub verdict: Verdict,
    pub score: u32,
    /// Worst first.
    pub codes: Vec<Code>,
    pub found: Found,
    /// How many findings the rules excuse.
    pub excused: u32,
    /// The first thing that was not read, and why.
    pub unread: Option<String>,
    /// How near the encoder came to a finding.
    pub suspicion: f32,
    /// It is never cached with the row.
    #[serde(skip)]
    pub judge: Option<Box<Opinion>>,
    /// What the judge objects to, so that showing the message need not ask again.
    #[serde(skip)]
    pub objection: Option<Box<Finding>>,
    /// Only flagged messages have one.
    pub payload: Option<Box<Payload>>,
}

impl Row {
    pub fn of(record: &Record) -> Self {
        let (report, origin) = (record.report(), &record.message.origin);
        let email = report.email.as_ref();
        Self {
            id: report.id.clone(),
            origin: origin.clone(),
            from: email.map(|email| excerpt(&email.from, 160)).unwrap_or_default(),
            senders: report.senders.as_slice().into(),
            subject: record.title(),
            timestamp: email.and_then(|email| email.timestamp),
            verdict: report.verdict,
            score: report.score,
            codes: report.reasons.iter().map(|reason| reason.code).collect(),
            found: Found::of(&record.scanned),
            excused: report.excused.len().try_into().unwrap_or(u32::MAX),
            unread: (report.unread.first())
                .map(|unread| excerpt(&format!("{}: {}", unread.part, unread.reason), 100)),
            suspicion: report.suspicion,
            judge: report.judge.clone().map(Box::new),
            objection: (report.findings.iter().find(|it| it.code == Code::Judged))
                .map(|it| Box::new(it.clone())),
            payload: (report.verdict != Verdict::Allow)
                .then(|| Payload::of(&record.scanned).into()),
        }
    }

    pub fn is_flagged(&self) -> bool {
        self.verdict != Verdict::Allow
    }

    /// The date in UTC.
    pub fn date(&self) -> Option<DateTime> {
        self.timestamp.map(DateTime::from_timestamp)
    }

    /// The sender's address without the display name.
    pub fn sender(&self) -> &str {
        self.senders.first().unwrap_or(&self.from)
    }

    /// The addresses, links and accounts that its orders name.
    pub fn drops(&self) -> &[String] {
        self.payload.as_ref().map_or(&[], |payload| &payload.drops)
    }

    /// The sender's display name, or the address if there is none.
    pub fn sender_name(&self) -> &str {
        let name = self.from.rsplit_once('<').map_or("", |(name, _)| name.trim_matches([' ', '"']));
        if name.is_empty() { self.sender() } else { name }
    }
}
