//! Writes a baseline: sorted, with one entry a line, so that it reads well in a diff.

use super::{Item, to_json};
use crate::text::excerpt;
use crate::triage::{Baseline, BaselineEntry};

pub fn entry(item: Item) -> String {
    let report = item.record.report();
    to_json(&BaselineEntry {
        id: report.id.clone(),
        subject: report
            .email
            .as_ref()
            .map(|email| excerpt(&email.subject, 120))
            .filter(|s| !s.is_empty()),
        codes: report.reasons.iter().map(|reason| reason.code.to_string()).collect(),
        triage: item.mark.cloned(),
    })
}

pub fn document(mut entries: Vec<String>) -> String {
    entries.sort();
    entries.dedup();
    let entries: Vec<String> = entries.iter().map(|entry| format!("\n    {entry}")).collect();
    format!(
        "{{\n  \"version\": {},\n  \"entries\": [{}\n  ]\n}}\n",
        Baseline::VERSION,
        entries.join(",")
    )
}
