//! The one pipeline: bytes to a document, a document to findings, findings to a [`Report`].

use serde::{Deserialize, Serialize};

use crate::detect::{self, Finding, Thresholds, Verdict};
use crate::extract::extract;
use crate::text::{Email, Kind, Unread};

/// Scans content for prompt injection.
#[derive(Clone, Debug, Default)]
pub struct Scanner {
    thresholds: Thresholds,
}

/// The result of scanning one message, page or text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    pub id: String,
    pub verdict: Verdict,
    pub score: u32,
    pub findings: Vec<Finding>,
    pub unread: Vec<Unread>,
    pub email: Option<Email>,
}

impl Scanner {
    /// A scanner with the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Scans `content`, telling its kind by looking at it.
    pub fn scan(&self, content: impl AsRef<[u8]>) -> Report {
        self.scan_as(content, Kind::Auto)
    }

    /// Scans `content` as the given kind.
    pub fn scan_as(&self, content: impl AsRef<[u8]>, kind: Kind) -> Report {
        let document = extract(content.as_ref(), kind);
        let findings = detect::detect(&document);
        let (verdict, score) = detect::score(&findings, self.thresholds);
        Report {
            id: document.id,
            verdict,
            score,
            findings,
            unread: document.unread,
            email: document.email,
        }
    }
}
