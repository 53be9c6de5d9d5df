//! A message from a mailbox, scanned: what the commands and the screen work with.

use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use super::{Failure, Message, Provenance, Task};
use crate::extract::WHOLE_INPUT;
use crate::scan::{Report, Scanned, Scanner};
use crate::text::{Document, Kind, Unread, excerpt};

#[derive(Clone, Debug)]
pub struct Record {
    pub message: Message,
    pub scanned: Scanned,
    /// The user's own servers.
    servers: Vec<String>,
    /// Most reports never ask for it.
    provenance: OnceLock<Provenance>,
}

/// The task that scans each message and hands it to `then`.
pub struct Scan<F> {
    pub scanner: Scanner,
    pub kind: Kind,
    pub then: F,
}

impl<T: Send, F: Fn(Record) -> T + Sync> Task for Scan<F> {
    type Output = T;

    fn process(&self, message: Message) -> Result<T, Failure> {
        Record::scan(message, &self.scanner, self.kind).map(&self.then)
    }
}

impl Record {
    /// Scans `message` as `kind`, or as what its container says if that is `Auto`. A file that
    /// cannot be read at all is a failure, since a message was expected.
    pub fn scan(message: Message, scanner: &Scanner, kind: Kind) -> Result<Self, Failure> {
        let kind = message.kind_for(kind);
        let scanned = scanner.examine_with(&message.bytes, || {
            let mut document = scanner.extract(&message.bytes, kind);
            document.unread.extend_from_slice(&message.missing);
            document
        });
        let document = &scanned.document;
        if let [unread] = &document.unread[..]
            && !unread.lost_text
            && unread.part == WHOLE_INPUT
            && scanned.report.findings.is_empty()
            && document.email.as_ref().is_none_or(|email| email.from.is_empty())
        {
            let hint = if unread.is_picture { ", which --ocr reads" } else { "" };
            let cause = format!("no message or text in it: {}{hint}", unread.reason);
            return Err(Failure::at(&message.origin.locator, cause));
        }
        let servers = [&scanner.servers, scanner.rules.servers()].concat();
        Ok(Self { message, scanned, servers, provenance: OnceLock::new() })
    }

    pub fn provenance(&self) -> &Provenance {
        let of = |email| Provenance::of(&self.message.bytes, email, &self.servers);
        self.provenance.get_or_init(|| self.report().email.as_ref().map(of).unwrap_or_default())
    }

    /// Leaves of its provenance only the results of the checks.
    pub fn redact_provenance(&mut self) {
        let checks = self.provenance().checks;
        self.provenance = Provenance { checks, ..Provenance::default() }.into();
    }

    /// As written, or nothing.
    pub fn message_id(&self) -> &str {
        self.report().email.as_ref().map_or("", |email| &email.message_id)
    }

    pub fn report(&self) -> &Report {
        &self.scanned.report
    }

    /// The subject, or the file's name for input that is not mail. It is safe to print.
    pub fn title(&self) -> String {
        match &self.report().email {
            Some(email) => excerpt(&email.subject, 240),
            None => excerpt(&self.message.origin.locator.address.name(), 240),
        }
    }
}

/// The report on a message of which nothing could be read, for the formats that list only messages.
/// No setting makes it `allow`, and its id is that of no message.
pub fn report_on(failure: &Failure) -> Report {
    let document = || Document {
        id: format!("pf1:{}", hex::encode(Sha256::digest(format!("failure\n{failure}")))),
        unread: vec![Unread::lost(WHOLE_INPUT, &failure.cause)],
        ..Document::default()
    };
    Scanner::new().examine_with(&[], document).report
}
