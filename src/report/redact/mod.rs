//! Takes every word that a sender chose out of a result, before any format sees it.

mod names;

pub use names::HIDDEN;

use super::{Coverage, Partial};
use crate::mailbox::{Failure, Gap, Locator, Record};
use crate::scan::Scanned;
use crate::text::Email;

/// Part names that we chose. Any other holds a file name.
const OUR_NAMES: [&str; 6] = ["subject", "from", "reply-to", "body", "body (HTML)", "text"];

/// Redacts what was found under these paths, which the user named.
#[derive(Clone, Copy)]
pub struct Redactor<'a>(pub &'a [Locator]);

impl Redactor<'_> {
    /// Leaves ids, verdicts, codes, rules, positions, the date, and the names that say nothing.
    pub fn record(self, record: &mut Record) {
        let (report, origin) = (&record.scanned.report, &mut record.message.origin);
        let headers = report.email.iter().flat_map(|email| [&*email.subject, &*email.from]);
        let said = headers.chain([&*origin.folder]).collect::<Vec<_>>().join(" ");
        let stand_in = format!("{HIDDEN}-{}", report.id.get(4..12).unwrap_or_default());
        origin.locator = names::redact(&origin.locator, self.0, &said, &stand_in);
        origin.folder.clear();
        if origin
            .locator
            .address
            .path()
            .is_some_and(|it| !it.to_string_lossy().contains(&origin.mailbox))
        {
            origin.mailbox = HIDDEN.into();
        }
        record.redact_provenance();
        text(&mut record.scanned);
    }

    pub fn locator(self, locator: &Locator) -> Locator {
        names::redact(locator, self.0, "", HIDDEN)
    }

    pub fn gap(self, gap: &mut Gap) {
        match gap {
            Gap::Failed(failure) => self.failure(failure),
            Gap::Skipped(skip) => skip.locator = self.locator(&skip.locator),
        }
    }

    /// What follows a colon in a cause is a parser's account, which may quote the file.
    fn failure(self, failure: &mut Failure) {
        let cause = failure.cause.split(": ").next().unwrap_or_default();
        *failure = Failure::at(&self.locator(&failure.locator), cause);
    }

    pub fn coverage(self, coverage: &mut Coverage) {
        coverage.failures.iter_mut().for_each(|failure| self.failure(failure));
        for skip in &mut coverage.skipped {
            skip.locator = self.locator(&skip.locator);
        }
        for partial in &mut coverage.partial {
            *partial = Partial { locator: self.locator(&partial.locator), unread: HIDDEN.into() };
        }
    }
}

fn text(scanned: &mut Scanned) {
    let parts = std::mem::take(&mut scanned.document).parts;
    let rename = |name: &mut String| {
        if !OUR_NAMES.contains(&name.as_str()) {
            let place = parts.iter().position(|part| part.name == *name);
            *name = place.map_or("a part".into(), |place| format!("part {}", place + 1));
        }
    };
    let report = &mut scanned.report;
    // A reason may name the sender.
    report.excused.iter_mut().for_each(|excused| excused.reason.clear());
    let excused = report.excused.iter_mut().map(|excused| &mut excused.finding);
    for finding in report.findings.iter_mut().chain(excused) {
        rename(&mut finding.part);
        finding.text.clear();
        finding.steps.clear();
        finding.features.clear();
        (finding.why, finding.decoded) = (None, None);
    }
    for unread in &mut report.unread {
        rename(&mut unread.part);
        unread.reason = HIDDEN.into();
    }
    report.judge.iter_mut().for_each(|opinion| opinion.reason.clear());
    report.entities.clear();
    report.senders.clear();
    report.email = report.email.take().map(|email| Email { date: email.date, ..Email::default() });
}
