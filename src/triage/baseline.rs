//! Findings that are already known, so that CI fails only on what is new.
//!
//! An entry covers the findings that it lists, in the message with its id. An entry that says
//! `malicious` covers nothing.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::found::{Found, Seen};
use super::{Mark, Marks};
use crate::formats::charset::decode_text;
use crate::scan::Report;

#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// Messages that differ only outside their id have an entry each.
    entries: BTreeMap<String, Vec<Entry>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    /// For the people who review the file.
    #[serde(default)]
    codes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    findings: Seen,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    triage: Option<Mark>,
    /// What people have added by hand.
    #[serde(flatten)]
    more: Map<String, Value>,
}

/// What an update did, in entries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Updated {
    pub added: usize,
    pub removed: usize,
}

impl Entry {
    /// `None` for a message that is marked malicious. A note stays out, as it may quote the mail.
    pub fn of(report: &Report, found: &Found, mark: Option<&Mark>) -> Option<Self> {
        (!mark.is_some_and(Mark::is_malicious)).then(|| Self {
            id: report.id.clone(),
            codes: report.reasons.iter().map(|reason| reason.code.to_string()).collect(),
            findings: found.seen(),
            triage: mark.map(Mark::bare),
            more: Map::new(),
        })
    }

    pub fn is_marked(&self) -> bool {
        self.triage.is_some()
    }

    fn is_malicious(&self) -> bool {
        self.triage.as_ref().is_some_and(Mark::is_malicious)
    }
}

impl Baseline {
    pub const VERSION: u64 = 2;

    pub fn load(path: &Path) -> Result<Self> {
        let read = || Self::parse(&decode_text(&std::fs::read(path)?));
        read().with_context(|| format!("baseline {}", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            bail!("it is empty, as after `>` to the same file; --update-baseline writes in place");
        }
        let mut file: Value = serde_json::from_str(text).context("it is not JSON")?;
        match file.get("version").and_then(Value::as_u64) {
            Some(1..=Self::VERSION) if file.get("entries").is_some() => {}
            Some(newer) if newer > Self::VERSION => bail!("it has format {newer}, from a newer pf"),
            _ => bail!("it is no baseline; write one with `pf scan --format baseline`"),
        }
        let mut entries: Vec<Entry> = serde_json::from_value(file["entries"].take())?;
        for entry in &mut entries {
            entry.more.shift_remove("subject");
            entry.findings.iter_mut().for_each(|digests| digests.sort_unstable());
        }
        Ok(Self::of(entries))
    }

    /// Of several entries for the same findings, the first stays.
    pub fn of(entries: impl IntoIterator<Item = Entry>) -> Self {
        let mut baseline = Self::default();
        for entry in entries {
            let same_id = baseline.entries.entry(entry.id.clone()).or_default();
            let key = |entry: &Entry| (entry.findings.clone(), entry.is_malicious());
            if let Err(place) = same_id.binary_search_by_key(&key(&entry), key) {
                same_id.insert(place, entry);
            }
        }
        baseline
    }

    fn under(&self, id: &str) -> &[Entry] {
        self.entries.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn names(&self, id: &str) -> bool {
        self.entries.contains_key(id)
    }

    pub fn covers(&self, id: &str, found: &Found) -> bool {
        self.malicious_mark(id).is_none()
            && self.under(id).iter().any(|entry| found.is_within(&entry.findings))
    }

    pub fn malicious_mark(&self, id: &str) -> Option<&Mark> {
        self.under(id).iter().filter_map(|entry| entry.triage.as_ref()).find(|m| m.is_malicious())
    }

    /// Sorted by id.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().flatten()
    }

    /// Takes in `accepted`, and lets go of what `marks` condemn and of the ids that are `gone`.
    /// Notes and other words that people put in an entry stay with its message.
    pub fn update(
        &mut self,
        mut accepted: Vec<Entry>,
        marks: &Marks,
        is_gone: impl Fn(&str) -> bool,
    ) -> Updated {
        for new in &mut accepted {
            let old = self.under(&new.id);
            if let Some(old) = old.iter().find(|old| old.findings == new.findings).or(old.first()) {
                new.more.clone_from(&old.more);
                new.triage =
                    old.triage.clone().filter(|_| !old.is_malicious()).or(new.triage.take());
            }
        }
        let accepted = Self::of(accepted);
        let stays = |old: &&Entry| match (old.is_malicious(), accepted.names(&old.id)) {
            (true, is_accepted) => !is_accepted,
            (false, true) if old.findings.is_none() => false,
            (false, _) => !marks.condemn(&old.id, &old.findings) && !is_gone(&old.id),
        };
        let updated = Self::of(accepted.entries().chain(self.entries().filter(stays)).cloned());
        let is_new = |new: &&Entry| {
            let is_same = |old: &Entry| old.findings.is_none() || old.findings == new.findings;
            !self.under(&new.id).iter().any(is_same)
        };
        let added = updated.entries().filter(is_new).count();
        let removed = self.entries().filter(|old| !updated.names(&old.id)).count();
        *self = updated;
        Updated { added, removed }
    }
}
