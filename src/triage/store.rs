//! The reviewer's marks, in SQLite, keyed by message id. No message text is kept.
//!
//! Each change is committed before the screen shows it. If the file cannot be used, it is left as
//! it is and marks last only as long as the process.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use rusqlite::{Connection, TransactionBehavior};
use serde::{Deserialize, Serialize};

use crate::home;

/// Kept in SQLite's `user_version`.
const VERSION: i64 = 1;
const SCHEMA: &str = "CREATE TABLE marks (
    id TEXT PRIMARY KEY,
    judgement TEXT NOT NULL CHECK (judgement IN ('malicious', 'false_alarm')),
    note TEXT NOT NULL,
    marked_at INTEGER NOT NULL
) WITHOUT ROWID";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judgement {
    Malicious,
    FalseAlarm,
}

impl Judgement {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Malicious => "malicious",
            Self::FalseAlarm => "false_alarm",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Malicious => "malicious",
            Self::FalseAlarm => "false alarm",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub judgement: Judgement,
    pub note: String,
}

/// A message id with its new mark. `None` clears the mark.
pub type Change = (String, Option<Mark>);

#[derive(Debug, Default)]
pub struct Store {
    connection: Option<Connection>,
    marks: HashMap<String, Mark>,
    /// Changes that could not be written yet. They are tried again with the next one.
    unsaved: Vec<Change>,
    undo: Vec<Vec<Change>>,
    /// SQLite's count of commits by other processes, when the marks were last read.
    seen_commits: Option<i64>,
}

impl Store {
    /// Opens the store in the platform's data folder.
    pub fn open_default() -> Result<Self> {
        Self::open(&home::data()?.join("triage.sqlite"))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            home::create_private_file(path)?;
            let mut connection = Connection::open(path)?;
            connection.busy_timeout(Duration::from_secs(3))?;
            prepare(&mut connection)?;
            let mut store = Self { connection: Some(connection), ..Self::default() };
            store.refresh()?;
            anyhow::Ok(store)
        };
        open().map_err(|error| anyhow!("{error} ({})", path.display()))
    }

    pub fn get(&self, id: &str) -> Option<&Mark> {
        self.marks.get(id)
    }

    pub fn judgement(&self, id: &str) -> Option<Judgement> {
        self.get(id).map(|mark| mark.judgement)
    }

    pub fn marks(&self) -> &HashMap<String, Mark> {
        &self.marks
    }

    /// Takes in what another `pf` has marked, and says whether there was anything.
    pub fn refresh(&mut self) -> Result<bool> {
        let Some(connection) = &self.connection else { return Ok(false) };
        let commits = Some(connection.pragma_query_value(None, "data_version", |row| row.get(0))?);
        if commits == self.seen_commits {
            return Ok(false);
        }
        let mut query =
            connection.prepare("SELECT id, judgement = 'malicious', note FROM marks")?;
        let rows = query.query_map([], |row| {
            let judgement = if row.get(1)? { Judgement::Malicious } else { Judgement::FalseAlarm };
            Ok((row.get(0)?, Mark { judgement, note: row.get(2)? }))
        })?;
        self.marks = rows.collect::<Result<_, _>>()?;
        self.seen_commits = commits;
        for change in &self.unsaved {
            apply(&mut self.marks, change);
        }
        Ok(true)
    }

    /// Makes `changes` as one step that can be undone. After an error they hold in memory.
    pub fn set(&mut self, changes: Vec<Change>) -> Result<()> {
        let before = changes.iter().map(|(id, _)| (id.clone(), self.get(id).cloned())).collect();
        self.undo.push(before);
        self.write(changes)
    }

    /// Takes back the last step, and returns the ids that it touched.
    pub fn undo(&mut self) -> Option<(Vec<String>, Result<()>)> {
        let changes = self.undo.pop()?;
        Some((changes.iter().map(|(id, _)| id.clone()).collect(), self.write(changes)))
    }

    fn write(&mut self, changes: Vec<Change>) -> Result<()> {
        for change in &changes {
            apply(&mut self.marks, change);
        }
        self.unsaved.extend(changes);
        let connection = self.connection.as_mut().context("there is no store to write to")?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (id, mark) in &self.unsaved {
            match mark {
                Some(mark) => transaction.execute(
                    "INSERT OR REPLACE INTO marks VALUES (?1, ?2, ?3, unixepoch())",
                    (id, mark.judgement.as_str(), &mark.note),
                )?,
                None => transaction.execute("DELETE FROM marks WHERE id = ?1", [id])?,
            };
        }
        transaction.commit()?;
        self.unsaved.clear();
        Ok(())
    }
}

fn apply(marks: &mut HashMap<String, Mark>, (id, mark): &Change) {
    match mark {
        Some(mark) => marks.insert(id.clone(), mark.clone()),
        None => marks.remove(id),
    };
}

/// Gives a new file its schema, and refuses one from a later release.
fn prepare(connection: &mut Connection) -> Result<()> {
    let version = |connection: &Connection| {
        connection.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))
    };
    if version(connection)? == 0 {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another `pf` may have got there first.
        if version(&transaction)? == 0 {
            transaction.execute_batch(SCHEMA)?;
            transaction.pragma_update(None, "user_version", VERSION)?;
        }
        transaction.commit()?;
    }
    match version(connection)? {
        VERSION => Ok(()),
        newer => bail!("the store has format {newer}, from a newer pf"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mark(id: &str, judgement: Judgement) -> Vec<Change> {
        vec![(id.into(), Some(Mark { judgement, note: "'); DROP TABLE marks; --".into() }))]
    }

    #[test]
    fn two_stores_share_marks_and_undo_restores() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("data/triage.sqlite");
        let (mut one, mut two) = (Store::open(&path).unwrap(), Store::open(&path).unwrap());
        one.set(mark("a", Judgement::Malicious)).unwrap();
        two.set(mark("b", Judgement::Malicious)).unwrap();
        one.set(mark("a", Judgement::FalseAlarm)).unwrap();
        one.undo().unwrap().1.unwrap();
        assert!(one.refresh().unwrap() && two.refresh().unwrap());
        assert_eq!(one.marks(), two.marks());
        assert_eq!(two.get("a"), mark("a", Judgement::Malicious)[0].1.as_ref());
        assert_eq!(two.marks().len(), 2);
    }

    #[test]
    fn a_damaged_or_newer_store_is_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let (damaged, newer) = (folder.path().join("damaged"), folder.path().join("newer"));
        std::fs::write(&damaged, "not a database, but someone's work").unwrap();
        Connection::open(&newer).unwrap().pragma_update(None, "user_version", 9).unwrap();
        for (path, cause) in [(damaged, "not a database"), (newer, "newer pf")] {
            let before = std::fs::read(&path).unwrap();
            let error = Store::open(&path).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(std::fs::read(&path).unwrap(), before);
        }
    }

    #[test]
    fn marks_made_on_a_full_disk_are_saved_once_there_is_room() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("triage.sqlite");
        let mut store = Store::open(&path).unwrap();
        let limit = |store: &Store, pages: i64| {
            store
                .connection
                .as_ref()
                .unwrap()
                .pragma_update(None, "max_page_count", pages)
                .unwrap();
        };
        limit(&store, 2);
        let many = (0..500).flat_map(|n| mark(&format!("{n:064}"), Judgement::Malicious));
        assert!(store.set(many.collect()).unwrap_err().to_string().contains("full"));
        assert_eq!(store.marks().len(), 500);
        limit(&store, 1000);
        store.set(mark("last", Judgement::FalseAlarm)).unwrap();
        assert_eq!(Store::open(&path).unwrap().marks().len(), 501);
    }
}
