//! One conversation's guard on disk, locked for as long as a hook call works on it.
//!
//! A state file is a line of [`Header`] and then a saved guard. An expired one is emptied and
//! kept, so that a resumed conversation is not taken for one that has read nothing. A lock file
//! that is not empty says that something was read and could not be saved.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::gate::Guard;
use crate::home;

const VERSION: u64 = 2;

/// How many characters of a state file's name the person types.
const CODE_LENGTH: usize = 10;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u64,
    /// Prompts that the model has had sent to itself.
    #[serde(default)]
    scheduled: Vec<String>,
}

pub struct State {
    path: PathBuf,
    lock: File,
    pub scheduled: Vec<String>,
    pub guard: Guard,
    pub is_new: bool,
    /// Why the file could not be used.
    pub damage: Option<String>,
}

fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

fn path_of(folder: &Path, session: &str) -> PathBuf {
    folder.join(format!("{}.state", digest(session)))
}

/// Notes that the model read something that is not in the state. It needs no room on the disk.
pub fn mark_loss(folder: &Path, session: &str) -> std::io::Result<()> {
    home::create_private_file(&path_of(folder, session).with_extension("lock"))?.set_len(1)
}

impl State {
    /// `fresh` has the settings of this call, which replace the saved ones.
    pub fn open(folder: &Path, session: &str, fresh: Guard) -> Result<Self> {
        Self::at(path_of(folder, session), fresh)
    }

    /// The conversation that has this [`code`](Self::code).
    pub fn find(folder: &Path, code: &str, fresh: Guard) -> Result<Self> {
        let code = code.trim().to_lowercase();
        let has_it = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(".state") && name.get(..CODE_LENGTH) == Some(&code)
        };
        let mut paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        Self::at(
            paths.find(has_it).with_context(|| format!("no conversation has the code {code}"))?,
            fresh,
        )
    }

    /// What names the conversation to the person. It is no secret, and approves nothing.
    pub fn code(&self) -> String {
        self.path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .chars()
            .take(CODE_LENGTH)
            .collect()
    }

    fn at(path: PathBuf, fresh: Guard) -> Result<Self> {
        let lock = home::create_private_file(&path.with_extension("lock"))
            .and_then(|lock| lock.lock().map(|()| lock));
        let folder = path.parent().unwrap_or(&path).display();
        let lock = lock.with_context(|| format!("the state folder {folder}"))?;
        let has_loss = lock.metadata()?.len() > 0;
        let mut state =
            Self { path, lock, scheduled: Vec::new(), guard: fresh, is_new: false, damage: None };
        match fs::read(&state.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => state.is_new = true,
            Err(error) => return Err(error).with_context(|| state.path.display().to_string()),
            Ok(bytes) if bytes.is_empty() => state.guard.ingest_unknown(),
            Ok(bytes) => state.load(&bytes)?,
        }
        if has_loss {
            state.guard.ingest_unknown();
        }
        Ok(state)
    }

    /// Starts the conversation afresh.
    pub fn clear(&mut self) -> Result<()> {
        self.guard.reset();
        Ok(self.lock.set_len(0)?)
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let (head, saved) =
            str::from_utf8(bytes).unwrap_or_default().split_once('\n').unwrap_or_default();
        let header = serde_json::from_str::<Header>(head).ok();
        if let Some(newer) = header.as_ref().filter(|header| header.version > VERSION) {
            bail!("{} has format {}, from a newer pf", self.path.display(), newer.version);
        }
        if let Some((header, guard)) = header.zip(Guard::restore(saved).ok()) {
            let Guard { policy, fence, .. } = std::mem::take(&mut self.guard);
            (self.scheduled, self.guard) = (header.scheduled, guard.policy(policy).fence(fence));
            return Ok(());
        }
        let aside = self.path.with_extension("damaged");
        fs::copy(&self.path, &aside)?;
        self.damage = Some(format!(
            "its state was damaged, and is kept as {}. Risky calls will be asked about.",
            aside.display()
        ));
        self.guard.ingest_unknown();
        self.save()
    }

    pub fn save(&self) -> Result<()> {
        let header = Header { version: VERSION, scheduled: self.scheduled.clone() };
        let text = format!(
            "{}\n{}",
            serde_json::to_string(&header)?,
            self.guard.save_with(&Default::default())
        );
        let written =
            home::replace_private_file(&self.path, |file| file.write_all(text.as_bytes()));
        written.with_context(|| format!("{} was not saved", self.path.display()))
    }
}

/// Clears out old conversations. It is housekeeping, so a failure is no reason to stop a call.
pub fn expire(folder: &Path) {
    for (path, length, age) in home::aged_files(folder) {
        let _ = match path.extension().and_then(|ending| ending.to_str()) {
            Some("state") if length > 0 && age > home::TEXT_KEPT => fs::write(&path, ""),
            Some("state") if age > home::FILE_KEPT => {
                fs::remove_file(&path).and_then(|()| fs::remove_file(path.with_extension("lock")))
            }
            Some("damaged") if age > home::TEXT_KEPT => fs::remove_file(&path),
            _ => Ok(()),
        };
    }
}
