//! Writes a baseline: sorted, with one entry a line, so that it reads well in a diff.

use std::io::{self, Write};
use std::path::Path;

use super::output::{Entry, Item, Kept, Layout, Output, Standing};
use super::{Coverage, Redactor, Shape, json};
use crate::formats::json::to_json;
use crate::home;
use crate::triage::{Baseline, BaselineEntry};

pub struct NewBaseline;

impl Output for NewBaseline {
    fn lists(&self, standing: &Standing, _: &Shape) -> bool {
        standing.notable
    }

    fn entry(&self, item: Item, _: Layout) -> Entry {
        BaselineEntry::of(item.record.report(), item.found, item.mark)
            .map_or(Entry::None, Entry::kept)
    }

    fn ending(&self, kept: &Kept, coverage: &Coverage, shape: &Shape) -> String {
        document(
            &Baseline::of(kept.all::<BaselineEntry>().cloned().collect::<Vec<_>>()),
            coverage,
            shape,
        )
    }
}

fn document(baseline: &Baseline, coverage: &Coverage, shape: &Shape) -> String {
    let entries = baseline.entries().map(|entry| format!("\n    {}", to_json(entry)));
    // A baseline is committed, and a file may be named after its subject.
    let mut coverage = Coverage { failures: coverage.failures.clone(), ..Coverage::default() };
    Redactor(&[]).coverage(&mut coverage);
    let failures = match coverage.failures.is_empty() {
        true => String::new(),
        false => format!("\n  \"failures\": {},", json::failures(&coverage)),
    };
    format!(
        "{{\n  \"version\": {},\n  \"settings\": {},{failures}\n  \"entries\": [{}\n  ]\n}}\n",
        Baseline::VERSION,
        to_json(&shape.clone().without_mail_text()),
        entries.collect::<Vec<_>>().join(",")
    )
}

/// Replaces the file at `path` in one step. A link to it and its permissions stay.
pub fn save(
    path: &Path,
    baseline: &Baseline,
    coverage: &Coverage,
    shape: &Shape,
) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    home::replace_private_file(&path, |file| {
        file.write_all(document(baseline, coverage, shape).as_bytes())?;
        if let Ok(old) = path.metadata() {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()
    })
}
