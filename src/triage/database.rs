//! The SQLite file that holds the marks: its versions, and the checks that it is whole.
//!
//! Reading changes nothing. A file that is new or of an earlier version is brought up to date in
//! the transaction that first writes to it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::found::Seen;
use super::marks::{Judgement, Key, Mark, Marks};

/// Kept in SQLite's `user_version`.
const VERSION: i64 = 3;
/// `findings` holds digests with spaces between, or [`NOT_RECORDED`].
const SCHEMA: &str = "CREATE TABLE marks (
    id TEXT NOT NULL,
    judgement TEXT NOT NULL CHECK (judgement IN ('malicious', 'false_alarm')),
    note TEXT NOT NULL,
    marked_at INTEGER NOT NULL,
    findings TEXT NOT NULL DEFAULT '?',
    revision INTEGER NOT NULL DEFAULT 0,
    marked_by TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (id, findings)
) WITHOUT ROWID;";
const NOT_RECORDED: &str = "?";
const DAMAGED: &str = "the store is damaged";

#[derive(Debug)]
pub struct Database {
    connection: Connection,
    path: PathBuf,
    /// SQLite's count of commits by other processes, when the marks were last read.
    commits: Option<i64>,
}

/// A transaction on a file that is whole.
pub struct Visit<'a> {
    transaction: rusqlite::Transaction<'a>,
    version: i64,
    commits: &'a mut Option<i64>,
}

impl Database {
    /// Opens a file that exists.
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        Ok(Self { connection, path: path.into(), commits: None })
    }

    /// Starts to read, or to read and write. It waits this long for another program's lock.
    pub fn visit(&mut self, writes: bool, wait: Duration) -> Result<Visit<'_>> {
        self.connection.busy_timeout(wait)?;
        let behavior =
            if writes { TransactionBehavior::Immediate } else { TransactionBehavior::Deferred };
        let transaction = self.connection.transaction_with_behavior(behavior)?;
        let version = number(&transaction, "user_version")?;
        if !(0..=VERSION).contains(&version) {
            bail!("the store has format {version}, from a newer pf");
        }
        // SQLite would fill up a last page that was cut short with zeros.
        let page = number(&transaction, "page_size")?.unsigned_abs();
        if !self.path.metadata()?.len().is_multiple_of(page) {
            bail!("{DAMAGED}: it was cut short");
        }
        Ok(Visit { transaction, version, commits: &mut self.commits })
    }
}

fn number(connection: &Connection, pragma: &str) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, pragma, |row| row.get(0))
}

/// Whether all that went wrong is that another program holds the lock.
pub fn is_busy(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    code == Some(ErrorCode::DatabaseBusy)
}

impl Visit<'_> {
    /// All marks, unless nobody else has written since they were last read.
    pub fn news(&mut self) -> Result<Option<Marks>> {
        let commits = Some(number(&self.transaction, "data_version")?);
        if commits == *self.commits {
            return Ok(None);
        }
        let marks = self.read()?;
        *self.commits = commits;
        Ok(Some(marks))
    }

    fn read(&self) -> Result<Marks> {
        let text = |query| self.transaction.query_row(query, [], |row| row.get::<_, String>(0));
        if text("PRAGMA integrity_check(1)")? != "ok" {
            bail!("{DAMAGED}: it fails SQLite's own check");
        }
        let query = match self.version {
            0 if text("SELECT name FROM sqlite_schema").is_ok() => {
                bail!("{DAMAGED}: it has tables but no version")
            }
            0 => return Ok(Marks::default()),
            1 => "SELECT id, judgement, note, '?', 0, marked_at, '' FROM marks",
            2 => "SELECT id, judgement, note, findings, revision, marked_at, '' FROM marks",
            _ => "SELECT id, judgement, note, findings, revision, marked_at, marked_by FROM marks",
        };
        let (mut marks, mut query) = (Marks::default(), self.transaction.prepare(query)?);
        for row in query.query_map([], |row| Ok(mark_in(row)))? {
            let Some((key, mark)) = row? else { bail!("{DAMAGED}: a mark cannot be read") };
            marks.set(key, Some(mark));
        }
        Ok(marks)
    }

    /// Writes each mark, or deletes it where it is `None`, and commits.
    pub fn write<'a>(self, marks: impl Iterator<Item = (&'a Key, Option<&'a Mark>)>) -> Result<()> {
        let transaction = self.transaction;
        match self.version {
            0 => transaction.execute_batch(SCHEMA)?,
            1 => transaction.execute_batch(&format!(
                "ALTER TABLE marks RENAME TO old; {SCHEMA}
                INSERT INTO marks (id, judgement, note, marked_at) SELECT * FROM old;
                DROP TABLE old;"
            ))?,
            2 => transaction
                .execute_batch("ALTER TABLE marks ADD marked_by TEXT NOT NULL DEFAULT ''")?,
            _ => {}
        }
        transaction.pragma_update(None, "user_version", VERSION)?;
        for ((id, seen), mark) in marks {
            match mark {
                Some(mark) => transaction.execute(
                    "INSERT OR REPLACE INTO marks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                    (
                        id,
                        mark.judgement.as_str(),
                        &mark.note,
                        mark.at.map_or(0, Timestamp::as_second),
                        findings(seen),
                        mark.revision,
                        &mark.by,
                    ),
                )?,
                None => transaction.execute(
                    "DELETE FROM marks WHERE id = ?1 AND findings = ?2",
                    (id, findings(seen)),
                )?,
            };
        }
        Ok(transaction.commit()?)
    }
}

fn findings(seen: &Seen) -> String {
    let Some(digests) = seen else { return NOT_RECORDED.into() };
    digests.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

/// Nothing is guessed: a judgement that is not one of the two is damage.
fn mark_in(row: &rusqlite::Row) -> Option<(Key, Mark)> {
    let text = |column: usize| row.get(column).ok().filter(|text: &String| !text.contains('\0'));
    let (id, word, note, findings) = (text(0)?, text(1)?, text(2)?, text(3)?);
    let judgements = [Judgement::Malicious, Judgement::FalseAlarm];
    let judgement = judgements.into_iter().find(|judgement| judgement.as_str() == word)?;
    let seen = match &*findings {
        NOT_RECORDED => None,
        _ => Some(findings.split_whitespace().map(|d| d.parse().ok()).collect::<Option<_>>()?),
    };
    let at =
        Some(row.get(5).ok()?).filter(|at| *at != 0).and_then(|at| Timestamp::from_second(at).ok());
    Some(((id, seen), Mark { judgement, note, by: text(6)?, at, revision: row.get(4).ok()? }))
}

#[cfg(test)]
impl Database {
    /// Makes the file act as if the disk had room for only so many pages.
    pub fn limit(&self, pages: i64) {
        self.connection.pragma_update(None, "max_page_count", pages).unwrap();
    }
}
