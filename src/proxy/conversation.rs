//! One conversation, as a log that `pf replay` opens and that several proxies share.
//!
//! Each line is a call or an answer as the server gave it. A proxy appends under a lock, and first
//! takes into its own guard what the others have appended. So sharing costs only what is new.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::fence::random_token;
use crate::formats::json;
use crate::gate::{Call, Decision, Guard, Ruling};
use crate::home;
use crate::replay::texts_of;
use crate::scan::Scanned;

const VERSION: u64 = 1;
/// Our own key in a line. It says `ran`, `resumed` or `refused`.
const KEY: &str = "prompt-fence";
const OPENED: &str = "prompt-fence/opened";
const APPROVED: &str = "prompt-fence/approved";
const CODE_LENGTH: usize = 10;
/// All that is left of a log that has expired. Since it is no JSON, it counts as something unknown.
const EXPIRED: &str = "expired\n";

pub struct Conversation {
    pub path: PathBuf,
    file: File,
    /// How much of the file the guard knows.
    known: u64,
    pub guard: Guard,
    /// Makes our ids differ from those of other proxies.
    prefix: String,
    /// The others' calls that have no answer yet, by id.
    calls: HashMap<String, Call>,
}

fn folder() -> Result<PathBuf> {
    Ok(home::data()?.join("proxy"))
}

/// Names the process that started us, for as long as it lives.
fn client() -> String {
    #[cfg(unix)]
    {
        let parent = std::os::unix::process::parent_id();
        let status = fs::read_to_string(format!("/proc/{parent}/stat")).unwrap_or_default();
        let started = status.rsplit(')').next().and_then(|fields| fields.split(' ').nth(20));
        format!("client {parent} {}", started.unwrap_or_default())
    }
    #[cfg(not(unix))]
    "client".into()
}

impl Conversation {
    /// Where the log of the session with this name is, or without one that of our client.
    pub fn place(session: Option<&str>) -> Result<PathBuf> {
        let name = session.map_or_else(client, |name| format!("session {name}"));
        expire(&folder()?);
        Ok(folder()?.join(format!("{}.jsonl", &hex::encode(Sha256::digest(name))[..CODE_LENGTH])))
    }

    /// The log that has this [`code`](Self::code), if there is one.
    pub fn find(code: &str) -> Option<PathBuf> {
        let named = folder()
            .ok()
            .map(|folder| folder.join(format!("{}.jsonl", code.trim().to_lowercase())));
        named.into_iter().chain([code.into()]).find(|path: &PathBuf| path.is_file())
    }

    /// What names the conversation to the person.
    pub fn code(&self) -> String {
        let is_ours = folder().is_ok_and(|folder| self.path.starts_with(folder));
        self.path
            .file_stem()
            .filter(|_| is_ours)
            .unwrap_or(self.path.as_os_str())
            .to_string_lossy()
            .into()
    }

    pub fn open(path: &Path, guard: Guard) -> Result<Self> {
        let open = || {
            home::create_private_file(path)?;
            let file = File::options().read(true).append(true).open(path)?;
            let (path, prefix) = (std::path::absolute(path)?, random_token()[..6].into());
            let mut log = Self { path, file, known: 0, guard, prefix, calls: HashMap::default() };
            log.locked(|log| match log.known {
                0 => log.append(
                    &json!({"jsonrpc": "2.0", "method": OPENED, "params": {"version": VERSION}}),
                ),
                _ => Ok(()),
            })?;
            anyhow::Ok(log)
        };
        open().with_context(|| format!("the log {}", path.display()))
    }

    /// Does `work` while nobody else writes, and with all that the others have written.
    fn locked<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.file.lock()?;
        let done = self.catch_up().and_then(|()| work(self));
        self.file.unlock()?;
        done
    }

    fn catch_up(&mut self) -> Result<()> {
        let length = self.file.metadata()?.len();
        if length == self.known {
            return Ok(());
        }
        // It is shorter once it has expired.
        let (mut reader, mut line) = (BufReader::new(self.file.try_clone()?), Vec::new());
        self.known =
            reader.seek(SeekFrom::Start(if length < self.known { 0 } else { self.known }))?;
        while reader.read_until(b'\n', &mut line)? > 0 {
            let message = json::parse(&String::from_utf8_lossy(&line)).unwrap_or_default();
            let is_ours = message["method"] == OPENED || line == EXPIRED.as_bytes();
            ensure!(self.known > 0 || is_ours, "it is no log of pf proxy, and is left as it is");
            self.take_in(&message)?;
            self.known += line.len() as u64;
            if !std::mem::take(&mut line).ends_with(b"\n") {
                self.file.write_all(b"\n")?;
                self.known += 1;
                break;
            }
        }
        Ok(())
    }

    fn take_in(&mut self, message: &Value) -> Result<()> {
        let (id, params) = (message["id"].to_string(), &message["params"]);
        match message["method"].as_str() {
            _ if !message.is_object() => self.guard.ingest_unknown(),
            _ if message[KEY] == "refused" => {}
            Some(OPENED) => ensure!(
                params["version"] == VERSION,
                "it has format {}, from a newer pf",
                params["version"]
            ),
            Some(APPROVED) => _ = self.guard.approve(params["id"].as_str().unwrap_or_default()),
            Some(_) => {
                let call = Call::from_value(params).context("it holds a call without a name")?;
                if message[KEY] == "ran" {
                    self.guard.count(&call);
                }
                self.calls.insert(id, call);
            }
            None => {
                let call = self.calls.remove(&id);
                self.remember(message, call.as_ref());
            }
        }
        Ok(())
    }

    fn remember(&mut self, answer: &Value, call: Option<&Call>) -> Scanned {
        let (texts, is_complete) = texts_of(answer.get("result").unwrap_or(&answer["error"]));
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        if !is_complete {
            self.guard.ingest_unknown();
        }
        self.guard.remember_result(call, &texts, &call.map_or("a resource".into(), Call::brief))
    }

    fn append(&mut self, message: &Value) -> Result<()> {
        let line = format!("{message}\n");
        self.file.write_all(line.as_bytes()).context("the log cannot be written")?;
        self.known += line.len() as u64;
        Ok(())
    }

    /// Appends a request or an answer under an id that is ours alone.
    fn note(&mut self, message: &Value, fate: Option<&str>) -> Result<()> {
        let mut line =
            json!({"jsonrpc": "2.0", "id": format!("{}-{}", self.prefix, message["id"])});
        for key in ["method", "params", "result", "error"] {
            message.get(key).into_iter().for_each(|value| line[key] = value.clone());
        }
        fate.into_iter().for_each(|fate| line[KEY] = fate.into());
        self.append(&line)
    }

    /// Rules on a call. If it then `runs`, it is logged and counted before any other proxy can rule.
    pub(super) fn judge(
        &mut self,
        request: &Value,
        call: &Call,
        runs: impl Fn(Decision) -> bool,
    ) -> Result<Ruling> {
        self.locked(|log| {
            let ruling = log.guard.preview(call);
            if runs(ruling.decision) {
                log.note(request, Some("ran"))?;
                log.guard.count(call);
            }
            Ok(ruling)
        })
    }

    pub(super) fn note_resumed(&mut self, request: &Value) -> Result<()> {
        self.locked(|log| log.note(request, Some("resumed")))
    }

    pub(super) fn note_refusal(&mut self, request: &Value, answer: &Value) -> Result<()> {
        self.locked(|log| {
            [request, answer].into_iter().try_for_each(|it| log.note(it, Some("refused")))
        })
    }

    /// Logs and remembers a server's answer.
    pub(super) fn read(&mut self, answer: &Value, call: Option<&Call>) -> Result<Scanned> {
        self.locked(|log| log.note(answer, None))?;
        Ok(self.remember(answer, call))
    }

    pub fn approve(&mut self, id: &str) -> Result<()> {
        self.locked(|log| {
            log.append(&json!({"jsonrpc": "2.0", "method": APPROVED, "params": {"id": id}}))
        })
    }
}

/// Clears out old conversations. It is housekeeping, so a failure is no reason to stop.
fn expire(folder: &Path) {
    for (path, length, age) in home::aged_files(folder) {
        let _ = match length > EXPIRED.len() as u64 {
            _ if path.extension().is_none_or(|ending| ending != "jsonl") => Ok(()),
            true if age > home::TEXT_KEPT => fs::write(&path, EXPIRED),
            false if age > home::FILE_KEPT => fs::remove_file(&path),
            _ => Ok(()),
        };
    }
}
