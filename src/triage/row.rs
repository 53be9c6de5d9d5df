//! The summary of one message that lists, filters and the cache work on.

use mail_parser::DateTime;
use serde::{Deserialize, Serialize};

use super::Found;
use super::campaign::Payload;
use super::names::Names;
use crate::detect::{Code, Finding, Verdict};
use crate::formats::authentication::Check;
use crate::mailbox::{Origin, Record};
use crate::scan::Opinion;
use crate::text::{Part, Visibility, excerpt};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub origin: Origin,
    /// Printable, like the subject.
    pub from: String,
    /// The bare, lower-case addresses in `From`.
    pub senders: Box<[String]>,
    /// Those in `Reply-To` that are not among them.
    pub reply_to: Box<[String]>,
    /// Every recipient, one a line, as written but in lower case.
    pub to: Box<str>,
    pub message_id: Box<str>,
    /// SPF, DKIM and DMARC.
    pub checks: [Check; 3],
    /// When the last server took it.
    pub received: Option<i64>,
    pub names: Names,
    /// Some of its text is kept from view, whatever that says.
    pub hides_text: bool,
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
    pub has_unread_pictures: bool,
    /// The reviewer has had its pictures read, though that is off for the scan.
    #[serde(skip)]
    pub was_looked_at: bool,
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

fn hides_text(part: &Part) -> bool {
    let mut hidden = part.regions.iter().filter(|region| region.visibility == Visibility::Hidden);
    hidden.any(|region| part.text[region.range.clone()].contains(char::is_alphanumeric))
}

impl Row {
    pub fn of(record: &Record) -> Self {
        let (report, origin) = (record.report(), &record.message.origin);
        let (email, provenance) = (report.email.as_ref(), record.provenance());
        let to = email.into_iter().flat_map(|it| [&it.to, &it.also_to, &it.delivered_to]).flatten();
        Self {
            id: report.id.clone(),
            origin: origin.clone(),
            from: email.map(|email| excerpt(&email.from, 160)).unwrap_or_default(),
            senders: report.senders.as_slice().into(),
            reply_to: provenance.reply_to.as_slice().into(),
            to: to
                .map(|it| it.replace('\n', " "))
                .collect::<Vec<_>>()
                .join("\n")
                .to_lowercase()
                .into(),
            message_id: record.message_id().into(),
            checks: provenance.checks,
            received: provenance.received,
            names: Names::of(&report.entities),
            hides_text: report.findings.iter().any(|finding| finding.hidden)
                || record.scanned.document.parts.iter().any(hides_text),
            subject: record.title(),
            timestamp: email.and_then(|email| email.timestamp),
            verdict: report.verdict,
            score: report.score,
            codes: report.reasons.iter().map(|reason| reason.code).collect(),
            found: Found::of(&record.scanned),
            excused: report.excused.len().try_into().unwrap_or(u32::MAX),
            unread: (report.unread.first())
                .map(|unread| excerpt(&format!("{}: {}", unread.part, unread.reason), 100)),
            has_unread_pictures: report.has_unread_pictures(),
            was_looked_at: false,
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

    /// The recipients' bare addresses.
    pub fn addressees(&self) -> impl Iterator<Item = &str> {
        self.to.lines().filter_map(|line| Some(line.rsplit('<').next()?.trim_end_matches('>')))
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
