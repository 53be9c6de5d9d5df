//! A cache in SQLite.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::Connection;

/// How one kind of cache is opened.
pub struct Plan {
    /// What an error calls it.
    pub name: &'static str,
    /// SQLite's name for what stands in when there is to be no file.
    pub stand_in: &'static str,
    /// How long it waits for another process.
    pub patience: Duration,
    pub set_up: &'static str,
}

/// One connection for all threads, to a file that only its owner can read.
#[derive(Debug)]
pub struct Database(Mutex<Connection>);

impl Database {
    pub fn open(plan: &Plan, path: Option<&Path>) -> Result<Self> {
        let open = || {
            path.map(super::create_private_file).transpose()?;
            let connection = Connection::open(path.unwrap_or(Path::new(plan.stand_in)))?;
            connection.busy_timeout(plan.patience)?;
            connection.execute_batch(plan.set_up)?;
            anyhow::Ok(Self(Mutex::new(connection)))
        };
        open().with_context(|| {
            let path = path.unwrap_or(Path::new("")).display();
            format!("{} {path} cannot be used (delete it, or use --no-cache)", plan.name)
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
