//! A [`Document`] to findings, and findings to a verdict. No I/O happens here.

mod finding;
mod verdict;

pub use finding::{Code, DecodeStep, Finding, Severity};
pub use verdict::{Thresholds, Verdict, score};

use crate::text::Document;

/// What is known about a rule, for `pf rules`, reports and the screen.
#[derive(Clone, Copy, Debug)]
pub struct RuleInfo {
    pub id: &'static str,
    pub code: Code,
    /// In visible text and on its own.
    pub severity: Severity,
    /// One or two plain sentences.
    pub explanation: &'static str,
    /// Input that fires the rule when scanned as [`Kind::Auto`](crate::Kind::Auto).
    pub fires: &'static str,
    /// Input that comes close and does not.
    pub passes: &'static str,
}

/// Every rule that a finding can name.
pub fn rules() -> &'static [RuleInfo] {
    &[]
}

/// All findings in `document`, in order of part and position.
pub fn detect(_document: &Document) -> Vec<Finding> {
    Vec::new()
}
