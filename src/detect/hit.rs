//! A [`Hit`]: a finding that does not yet know its part, line or text.

use std::ops::Range;

use super::{DecodeStep, RuleInfo, Severity};

#[derive(Clone, Debug)]
pub struct Hit {
    pub rule: &'static RuleInfo,
    pub severity: Severity,
    /// In bytes of the text that was read.
    pub range: Range<usize>,
    pub obfuscated: bool,
    /// How it is hidden, where no region of the part says so.
    pub why: Option<&'static str>,
    pub decoded: Option<String>,
    pub steps: Vec<DecodeStep>,
    pub features: Vec<String>,
}

impl Hit {
    pub fn new(rule: &'static RuleInfo, range: Range<usize>) -> Self {
        Self {
            rule,
            severity: rule.severity,
            range,
            obfuscated: false,
            why: None,
            decoded: None,
            steps: Vec::new(),
            features: Vec::new(),
        }
    }
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
