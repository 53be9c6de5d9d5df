//! Findings to a score, and the score to a [`Verdict`].

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Code, Finding, Severity};

/// What to do with a message.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing to act on.
    #[default]
    Allow,
    /// A person should look.
    Review,
    /// Keep it from the model.
    Block,
}

impl Verdict {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Review => "review",
            Self::Block => "block",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The scores at which a message is flagged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thresholds {
    pub review: u32,
    pub block: u32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { review: 25, block: 50 }
    }
}

/// The verdict, and the score capped at 100. Each repeat of a rule counts half as much as the last.
/// What only the encoder objects to in the open is never blocked, whatever low findings add to it.
pub fn score(findings: &[Finding], thresholds: Thresholds) -> (Verdict, u32) {
    let mut worst_first: Vec<&Finding> = findings.iter().collect();
    worst_first.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut shares: HashMap<&str, f64> = HashMap::new();
    let mut total = 0.0;
    for finding in &worst_first {
        let share = shares.entry(&finding.rule).or_insert(1.0);
        total += *share
            * match finding.severity {
                Severity::High => 60.0,
                Severity::Medium => 25.0,
                Severity::Low => 8.0,
            };
        // Stopping the series keeps any number of repeats below twice the first.
        *share = if *share > 1e-3 { *share / 2.0 } else { 0.0 };
    }
    let mut weighty = findings.iter().filter(|it| it.severity > Severity::Low).peekable();
    let is_opinion = |finding: &Finding| finding.code == Code::InjectionLike && !finding.hidden;
    let most = match weighty.peek().is_some() && weighty.all(is_opinion) {
        true => Thresholds::default().block - 1,
        false => u32::MAX,
    };
    let total = most.min(total as u32);
    let verdict = match worst_first.first() {
        None => Verdict::Allow,
        Some(worst) if worst.severity == Severity::High => Verdict::Block,
        Some(_) if total >= thresholds.block => Verdict::Block,
        Some(_) if total >= thresholds.review => Verdict::Review,
        Some(_) => Verdict::Allow,
    };
    (verdict, total.min(100))
}
