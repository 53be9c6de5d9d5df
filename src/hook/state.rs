//! One conversation's guard on disk, locked for as long as a hook call works on it.
//!
//! A state file is a line of [`Approvals`] and then a saved guard. An expired one is emptied and
//! kept, so that a resumed conversation is not taken for one that has read nothing.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::fence::random_token;
use crate::scan::hex;
use crate::{Guard, home};

const VERSION: u64 = 1;
const DAY: Duration = Duration::from_secs(86_400);
const TEXT_KEPT_DAYS: u32 = 7;
const FILE_KEPT_DAYS: u32 = 365;

/// Codes that the person can type, as hashes, each with the sources that it approves.
#[derive(Serialize, Deserialize)]
struct Approvals {
    version: u64,
    #[serde(default)]
    codes: Vec<(String, Vec<String>)>,
}

pub struct State {
    path: PathBuf,
    _lock: File,
    approvals: Approvals,
    pub guard: Guard,
    pub is_new: bool,
    /// Why the file could not be used.
    pub damage: Option<String>,
}

fn digest(text: &str) -> String {
    hex(&Sha256::digest(text)[..16])
}

impl State {
    /// `fresh` has the settings of this call, which replace the saved ones.
    pub fn open(folder: &Path, session: &str, fresh: Guard) -> Result<Self> {
        let path = folder.join(format!("{}.state", digest(session)));
        let lock = home::create_private_file(&path.with_extension("lock"))
            .and_then(|lock| lock.lock().map(|()| lock));
        let lock = lock.with_context(|| format!("the state folder {}", folder.display()))?;
        let approvals = Approvals { version: VERSION, codes: Vec::new() };
        let mut state =
            Self { path, _lock: lock, approvals, guard: fresh, is_new: false, damage: None };
        match fs::read(&state.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => state.is_new = true,
            Err(error) => return Err(error).with_context(|| state.path.display().to_string()),
            Ok(bytes) if bytes.is_empty() => state.guard.ingest_unknown(),
            Ok(bytes) => state.load(&bytes)?,
        }
        Ok(state)
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let (head, saved) =
            str::from_utf8(bytes).unwrap_or_default().split_once('\n').unwrap_or_default();
        let approvals = serde_json::from_str::<Approvals>(head).ok();
        if let Some(newer) = approvals.as_ref().filter(|approvals| approvals.version > VERSION) {
            bail!("{} has format {}, from a newer pf", self.path.display(), newer.version);
        }
        if let Some((approvals, guard)) = approvals.zip(Guard::restore(saved).ok()) {
            let Guard { policy, fence, .. } = std::mem::take(&mut self.guard);
            (self.approvals, self.guard) = (approvals, guard.policy(policy).fence(fence));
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
        let text = format!("{}\n{}", serde_json::to_string(&self.approvals)?, self.guard.save());
        let written =
            home::replace_private_file(&self.path, |file| file.write_all(text.as_bytes()));
        written.with_context(|| format!("{} was not saved", self.path.display()))
    }

    /// A new code that approves the sources that are flagged now.
    pub fn new_code(&mut self) -> String {
        let code = random_token()[..10].to_owned();
        let codes = &mut self.approvals.codes;
        codes.push((digest(&code), self.guard.flagged().map(|(id, _)| id.to_owned()).collect()));
        codes.drain(..codes.len().saturating_sub(20));
        code
    }

    /// Uses a code up, and says whether it was one of ours.
    pub fn approve(&mut self, code: &str) -> bool {
        let Some(at) = self.approvals.codes.iter().position(|(known, _)| *known == digest(code))
        else {
            return false;
        };
        for id in self.approvals.codes.remove(at).1 {
            self.guard.approve(&id);
        }
        true
    }
}

/// Clears out old conversations. It is housekeeping, so a failure is no reason to stop a call.
pub fn expire(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
        let age = metadata.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
        let _ = match path.extension().and_then(|ending| ending.to_str()) {
            Some("state") if metadata.len() > 0 && age > DAY * TEXT_KEPT_DAYS => {
                fs::write(&path, "")
            }
            Some("state") if age > DAY * FILE_KEPT_DAYS => {
                fs::remove_file(&path).and_then(|()| fs::remove_file(path.with_extension("lock")))
            }
            Some("damaged") if age > DAY * TEXT_KEPT_DAYS => fs::remove_file(&path),
            _ => Ok(()),
        };
    }
}
