//! Messages that are already known, so that CI fails only on what is new.
//!
//! An entry covers one message id. Any change to a message changes its id, and so uncovers it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::Mark;
use crate::extract::decode_text;

#[derive(Debug, Default)]
pub struct Baseline {
    entries: BTreeMap<String, Entry>,
}

/// Everything but the id is there for the people who review the file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(default)]
    pub codes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub triage: Option<Mark>,
}

impl Baseline {
    pub const VERSION: u64 = 1;

    pub fn load(path: &Path) -> Result<Self> {
        let read = || Self::parse(&decode_text(&std::fs::read(path)?));
        read().with_context(|| format!("baseline {}", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let mut file: serde_json::Value = serde_json::from_str(text).context("it is not JSON")?;
        match file.get("version").and_then(serde_json::Value::as_u64) {
            Some(Self::VERSION) if file.get("entries").is_some() => {}
            Some(newer @ 2..) => bail!("it has format {newer}, from a newer pf"),
            _ => bail!("it is no baseline; write one with `pf scan --format baseline`"),
        }
        let entries: Vec<Entry> = serde_json::from_value(file["entries"].take())?;
        Ok(Self { entries: entries.into_iter().map(|entry| (entry.id.clone(), entry)).collect() })
    }

    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.entries.get(id)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }
}
