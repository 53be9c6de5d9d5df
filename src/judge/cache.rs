//! The judge's answers, by a hash of all that went into them. They quote mail, so they expire.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::answer::Answer;
use crate::home::database::{Database, Plan};

/// The version of the format is in the name.
const FILE: &str = "judge-1.sqlite";
const SET_UP: &str = "PRAGMA secure_delete = ON; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer TEXT, at INTEGER);
    DELETE FROM answers WHERE at < unixepoch('now', '-30 days');";
const PLAN: Plan = Plan {
    name: "the judge's cache",
    stand_in: ":memory:",
    patience: Duration::from_secs(10),
    set_up: SET_UP,
};

#[derive(Debug)]
pub struct Cache(Database);

impl Cache {
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let path = folder.map(|folder| folder.join(FILE));
        Database::open(&PLAN, path.as_deref()).map(Self)
    }

    /// Only answers are kept, so what failed is asked again.
    pub fn get_or(&self, key: &[&str], ask: impl FnOnce() -> Result<Answer>) -> Result<Answer> {
        let key = Sha256::digest(serde_json::to_vec(key)?).to_vec();
        let known = || {
            let query = "SELECT answer FROM answers WHERE key = ?";
            let json = self.0.lock().query_row(query, [&key], |row| row.get::<_, String>(0));
            serde_json::from_str(&json.ok()?).ok()
        };
        if let Some(answer) = known() {
            return Ok(answer);
        }
        let answer = ask()?;
        // Of two answers to one question the first stands, and one that cannot be kept is still used.
        let insert = "INSERT OR IGNORE INTO answers VALUES (?, ?, unixepoch())";
        let _ = self.0.lock().execute(insert, (&key, serde_json::to_string(&answer)?));
        Ok(known().unwrap_or(answer))
    }
}
