//! The messages that have been fetched, so that no run fetches them again.
//!
//! It is one SQLite file for each account in the cache folder, which only its owner can read. Without a
//! cache it is a temporary file that has no name. What is gone from the server is wiped from it.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::Server;
use crate::home::database::{Database, Plan};

const SET_UP: &str = "PRAGMA secure_delete = ON; PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS mail (
        folder TEXT, validity INTEGER, uid INTEGER, bytes BLOB NOT NULL,
        PRIMARY KEY (folder, validity, uid)
    );";
const PLAN: Plan =
    Plan { name: "the cache", stand_in: "", patience: Duration::from_secs(60), set_up: SET_UP };

pub struct Mirror(Database);

impl Mirror {
    pub fn open(cache: Option<&Path>, server: &Server) -> Result<Self> {
        let name =
            format!("imap-1-{}.sqlite", hex::encode(&Sha256::digest(server.to_string())[..16]));
        let path = cache.map(|folder| folder.join(name));
        Database::open(&PLAN, path.as_deref()).map(Self)
    }

    pub fn has(&self, folder: &str, validity: u32, uid: u32) -> bool {
        let query = "SELECT 1 FROM mail WHERE folder = ? AND validity = ? AND uid = ?";
        self.0.lock().prepare_cached(query).and_then(|mut it| it.exists((folder, validity, uid)))
            == Ok(true)
    }

    pub fn get(&self, folder: &str, validity: u32, uid: u32) -> Result<Vec<u8>> {
        let query = "SELECT bytes FROM mail WHERE folder = ? AND validity = ? AND uid = ?";
        let packed: Vec<u8> = self
            .0
            .lock()
            .prepare_cached(query)?
            .query_row((folder, validity, uid), |row| row.get(0))?;
        Ok(zstd::decode_all(&packed[..])?)
    }

    /// `messages` are UIDs with what [`pack`] made of them.
    pub fn put(&self, folder: &str, validity: u32, messages: &[(u32, Vec<u8>)]) -> Result<()> {
        let mut connection = self.0.lock();
        let transaction = connection.transaction()?;
        for (uid, packed) in messages {
            transaction.execute(
                "INSERT OR REPLACE INTO mail VALUES (?, ?, ?, ?)",
                (folder, validity, uid, packed),
            )?;
        }
        Ok(transaction.commit()?)
    }

    /// Leaves of `folder` only these messages.
    pub fn keep_messages(&self, folder: &str, validity: u32, uids: &[u32]) -> Result<()> {
        let query = "DELETE FROM mail WHERE folder = ? AND (validity != ? OR uid NOT IN (SELECT value FROM json_each(?)))";
        Ok(self
            .0
            .lock()
            .execute(query, (folder, validity, serde_json::to_string(uids)?))
            .map(drop)?)
    }

    pub fn keep_folders(&self, folders: &[&str]) -> Result<()> {
        let query = "DELETE FROM mail WHERE folder NOT IN (SELECT value FROM json_each(?))";
        Ok(self.0.lock().execute(query, [serde_json::to_string(folders)?]).map(drop)?)
    }
}

/// With a checksum, so that damage is never scanned as mail.
pub fn pack(message: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut packer = zstd::bulk::Compressor::new(1)?;
    packer.include_checksum(true)?;
    packer.compress(message)
}
