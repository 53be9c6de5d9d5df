//! Takes every word that a sender chose out of a result, before any format sees it.

use crate::Email;
use crate::scan::Scanned;

/// Part names that we chose. Any other holds a file name.
const OUR_NAMES: [&str; 6] = ["subject", "from", "reply-to", "body", "body (HTML)", "text"];

/// Leaves ids, verdicts, codes, rules, positions and the date.
pub fn redact(scanned: &mut Scanned) {
    let parts = std::mem::take(&mut scanned.document).parts;
    let rename = |name: &mut String| {
        if !OUR_NAMES.contains(&name.as_str()) {
            let place = parts.iter().position(|part| part.name == *name);
            *name = place.map_or("a part".into(), |place| format!("part {}", place + 1));
        }
    };
    let report = &mut scanned.report;
    for finding in &mut report.findings {
        rename(&mut finding.part);
        finding.text.clear();
        finding.steps.clear();
        finding.features.clear();
        (finding.why, finding.decoded) = (None, None);
    }
    for unread in &mut report.unread {
        rename(&mut unread.part);
        unread.reason = "redacted".into();
    }
    report.entities.clear();
    report.senders.clear();
    report.email = report.email.take().map(|email| Email { date: email.date, ..Email::default() });
}
