//! The [`Report`]: a scan's findings, summed up.

use serde::{Deserialize, Serialize};

use super::Opinion;
use crate::detect::{self, Code, Detected, Excused, Finding, Severity, Thresholds, Verdict};
use crate::text::{Document, Email, Entity, Unread, count};

/// The result of scanning one message, page or text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// A versioned SHA-256 over all that a model could read. A fresh export keeps it.
    pub id: String,
    /// What to do with the content.
    pub verdict: Verdict,
    /// From 0 to 100.
    pub score: u32,
    /// The result in one sentence.
    pub summary: String,
    /// One for each code among the findings, worst first.
    pub reasons: Vec<Reason>,
    /// In order of part and position.
    pub findings: Vec<Finding>,
    /// Findings that do not count, because the rules allow them for this proven sender.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excused: Vec<Excused>,
    /// Addresses, links, domains and numbers, hidden ones too.
    pub entities: Vec<Entity>,
    /// Whether everything was read. If not, `allow` speaks only for the rest.
    pub complete: bool,
    /// What was not read.
    pub unread: Vec<Unread>,
    /// For mail: the bare addresses in `From`.
    pub senders: Vec<String>,
    /// For mail: its headers.
    pub email: Option<Email>,
    /// What the model named with `--judge` said, if it was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<Opinion>,
    /// Ranks messages by how near the encoder came to a finding.
    #[serde(skip)]
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) suspicion: f32,
}

/// Why content was flagged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// The code that one or more findings have.
    pub code: Code,
    /// The worst severity among them.
    pub severity: Severity,
    /// What the code means, as a sentence.
    pub text: String,
}

impl Report {
    /// It has no entities yet.
    pub(super) fn new(document: &Document, detected: Detected, thresholds: Thresholds) -> Self {
        let Detected { findings, excused, suspicion } = detected;
        let (verdict, score) = detect::score(&findings, thresholds);
        let mut report = Self {
            id: document.id.clone(),
            verdict,
            score,
            summary: String::new(),
            reasons: Vec::new(),
            findings,
            excused,
            entities: Vec::new(),
            complete: true,
            unread: document.unread.clone(),
            senders: document.email.as_ref().map(|email| email.senders.clone()).unwrap_or_default(),
            email: document.email.clone(),
            judge: None,
            suspicion,
        };
        report.sum_up();
        report
    }

    #[cfg(feature = "cli")]
    pub(crate) fn has_unread_pictures(&self) -> bool {
        self.unread.iter().any(|unread| unread.is_picture)
    }

    /// Those of one severity stay in order of place.
    #[cfg(feature = "cli")]
    pub(crate) fn worst_findings_first(&self) -> Vec<&Finding> {
        let mut findings: Vec<&Finding> = self.findings.iter().collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        findings
    }

    /// Fills in the fields that follow from the others.
    pub(super) fn sum_up(&mut self) {
        self.reasons = reasons(&self.findings);
        self.summary = summary(self.verdict, &self.reasons, self.excused.len(), self.unread.len());
        self.complete = self.unread.is_empty();
    }
}

fn reasons(findings: &[Finding]) -> Vec<Reason> {
    let mut worst_first: Vec<_> = findings.iter().map(|f| (f.severity, f.code)).collect();
    worst_first.sort_by_key(|&(severity, code)| (std::cmp::Reverse(severity), code));
    let mut reasons: Vec<Reason> = Vec::new();
    for (severity, code) in worst_first {
        if reasons.iter().all(|reason| reason.code != code) {
            reasons.push(Reason { code, severity, text: format!("The text {}.", code.meaning()) });
        }
    }
    reasons
}

fn summary(verdict: Verdict, reasons: &[Reason], excused: usize, unread: usize) -> String {
    let found = match (verdict, reasons) {
        (_, []) if excused > 0 => "Nothing that counts was found".to_owned(),
        (_, []) => "Nothing was found".to_owned(),
        (Verdict::Allow, _) => "Nothing that needs a review was found".to_owned(),
        (_, [only]) => format!("The text {}", only.code.meaning()),
        (_, [first, second, ..]) => {
            format!("The text {}, and {}", first.code.meaning(), second.code.meaning())
        }
    };
    let found = match excused {
        0 => found,
        _ => format!("{found}; the rules excuse {}", count(excused, "finding")),
    };
    match unread {
        0 => format!("{found}."),
        _ => format!("{found}; {} could not be read.", count(unread, "part")),
    }
}
