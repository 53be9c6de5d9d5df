//! What the user's own language model said of a message, and what that does to the report.

use serde::{Deserialize, Serialize};

/// The answer of the model that `--judge` names. It can raise a verdict to `review`, and no more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Opinion {
    /// The model's name.
    pub model: String,
    /// `None` if it gave no answer that could be used.
    pub injection: Option<bool>,
    /// Its own words, which a sender can steer, or why there is no answer.
    pub reason: String,
    /// It found no injection in a message that is flagged.
    pub disagrees: bool,
}

#[cfg(feature = "cli")]
mod heard {
    use super::Opinion;
    use crate::detect::{Finding, Verdict};
    use crate::scan::{Scanned, Scanner};
    use crate::text::Unread;

    impl Opinion {
        /// What it comes to, in a few words of our own.
        pub(crate) fn gist(&self) -> &'static str {
            match self.injection {
                None => "not judged",
                Some(true) => "an injection",
                Some(false) if self.disagrees => "disagrees, sees no injection",
                Some(false) => "no injection",
            }
        }
    }

    impl Scanner {
        /// Adds what a judge found to a report. Nothing that was in it counts any less.
        pub(crate) fn hear(
            &self,
            scanned: &mut Scanned,
            opinion: Opinion,
            mut found: Vec<Finding>,
        ) {
            let Scanned { document, report } = scanned;
            found.retain(|it| !self.ignored.iter().any(|name| name == "all" || it.is_named(name)));
            if opinion.injection.is_none() {
                let reason = format!("{}: {}", opinion.gist(), opinion.reason);
                report.unread.insert(0, Unread::opaque("message", reason));
            }
            let disagrees = opinion.injection == Some(false) && report.verdict != Verdict::Allow;
            if !found.is_empty() {
                report.verdict = report.verdict.max(Verdict::Review);
                report.score = report.score.max(self.thresholds().review.min(100));
                report.findings.append(&mut found);
                let place = |it: &Finding| document.parts.iter().position(|p| p.name == it.part);
                report.findings.sort_by_key(|it| (place(it).unwrap_or(usize::MAX), it.start));
            }
            report.judge = Some(Opinion { disagrees, ..opinion });
            report.sum_up();
        }
    }
}
