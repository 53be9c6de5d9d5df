//! The judge's answers, by a hash of all that went into them. They quote mail, so they expire.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::Connection;
use sha2::{Digest, Sha256};

use super::answer::Answer;
use crate::home;

/// The version of the format is in the name.
const FILE: &str = "judge-1.sqlite";
const SET_UP: &str = "PRAGMA secure_delete = ON; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer TEXT, at INTEGER);
    DELETE FROM answers WHERE at < unixepoch('now', '-30 days');";

#[derive(Debug)]
pub struct Cache(Mutex<Connection>);

impl Cache {
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let path = folder.map(|folder| folder.join(FILE));
        let open = || {
            path.as_deref().map(home::create_private_file).transpose()?;
            let connection =
                path.as_ref().map_or_else(Connection::open_in_memory, Connection::open)?;
            connection.busy_timeout(Duration::from_secs(10))?;
            connection.execute_batch(SET_UP)?;
            anyhow::Ok(Self(Mutex::new(connection)))
        };
        open().with_context(|| {
            let path = path.clone().unwrap_or_default();
            format!(
                "the judge's cache {} cannot be used (delete it, or use --no-cache)",
                path.display()
            )
        })
    }

    fn lock(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Only answers are kept, so what failed is asked again.
    pub fn get_or(&self, key: &[&str], ask: impl FnOnce() -> Result<Answer>) -> Result<Answer> {
        let key = Sha256::digest(serde_json::to_vec(key)?).to_vec();
        let known = || {
            let query = "SELECT answer FROM answers WHERE key = ?";
            let json = self.lock().query_row(query, [&key], |row| row.get::<_, String>(0));
            serde_json::from_str(&json.ok()?).ok()
        };
        if let Some(answer) = known() {
            return Ok(answer);
        }
        let answer = ask()?;
        // Of two answers to one question the first stands, and one that cannot be kept is still used.
        let insert = "INSERT OR IGNORE INTO answers VALUES (?, ?, unixepoch())";
        let _ = self.lock().execute(insert, (&key, serde_json::to_string(&answer)?));
        Ok(known().unwrap_or(answer))
    }
}
