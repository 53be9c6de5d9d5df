//! Rows from the last visit to a mailbox, so that unchanged files are not even read.
//!
//! One JSON Lines file for each mailbox: a header, the members that were skipped in its archives,
//! then one line for each message. The header names the program and the settings, and any difference
//! or damage just means a fresh scan. A file with the same [`Stamp`] gives its rows back unread. A
//! message that moved is found by its digest. No cache keeps a row of mail that is gone.

mod sweep;

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Row;
use crate::home;
use crate::mailbox::source::{self, stamp_of_file};
use crate::mailbox::{Address, Gap, Holder, Locator, Message, Skip, Stamp};
use crate::scan::Scanner;
use crate::text::Kind;

const VERSION: u32 = 6;

/// A row with what is needed to trust it next time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cached {
    pub row: Row,
    /// `None` if its file must be read again: some of it was not read, or lies in other files.
    pub stamp: Option<Stamp>,
    pub digest: [u64; 2],
}

impl Cached {
    /// Whether its file, whose path counts from `folder`, is known to hold it still.
    fn is_current(&self, folder: &Path) -> bool {
        let address = self.row.origin.locator.address.seen_from(folder);
        self.stamp.is_some() && source::of(&address).stamp(&address) == self.stamp
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Header {
    version: u32,
    program: serde_json::Value,
    settings: serde_json::Value,
    /// Where the paths of the rows count from.
    folder: PathBuf,
}

#[derive(Debug, Default)]
pub struct Cache {
    path: PathBuf,
    header: Header,
    known: Vec<Arc<Cached>>,
    /// The rows of a file lie next to each other in `known`.
    by_holder: HashMap<Address, std::ops::Range<usize>>,
    by_digest: HashMap<[u64; 2], usize>,
    skipped: HashMap<Address, Vec<Skip>>,
}

impl Cache {
    /// Loads what is known about `roots` from a file in `folder`.
    pub fn load(folder: &Path, roots: &[Locator], scanner: &Scanner, kind: Kind) -> Self {
        let place = |root: &Locator| {
            (root.address.path().and_then(|path| path.canonicalize().ok()), root.to_string())
        };
        let name = Sha256::digest(format!("{:?}", roots.iter().map(place).collect::<Vec<_>>()));
        // Rules, model and parsers are all in the program, so its own file stands for their version.
        let program = std::env::current_exe().ok().and_then(|path| stamp_of_file(&path));
        let is_relative =
            roots.iter().any(|root| root.address.path().is_some_and(Path::is_relative));
        let here = std::env::current_dir().ok().filter(|here| here.to_str().is_some());
        let header = Header {
            version: VERSION,
            program: serde_json::json!([env!("CARGO_PKG_VERSION"), program]),
            settings: serde_json::json!([scanner.fingerprint(), kind]),
            folder: here.filter(|_| is_relative).unwrap_or_default(),
        };
        let path = folder.join(format!("{}.jsonl", hex::encode(&name[..16])));
        let mut cache = Self { path, header, ..Self::default() };
        let skipped;
        (cache.known, skipped) = cache.read().unwrap_or_else(|| {
            let _ = std::fs::remove_file(&cache.path);
            Default::default()
        });
        for skip in skipped {
            cache.skipped.entry(skip.locator.address.clone()).or_default().push(skip);
        }
        for (at, known) in cache.known.iter().enumerate() {
            cache.by_holder.entry(known.row.origin.locator.address.clone()).or_insert(at..at).end =
                at + 1;
            cache.by_digest.insert(known.digest, at);
        }
        cache
    }

    fn header_line(&self) -> String {
        serde_json::to_string(&self.header).unwrap_or_default()
    }

    /// The last line holds the number of rows, so that a file that was cut short is not believed.
    fn read(&self) -> Option<(Vec<Arc<Cached>>, Vec<Skip>)> {
        let mut lines = BufReader::new(File::open(&self.path).ok()?).lines().map_while(Result::ok);
        lines.next().filter(|header| *header == self.header_line())?;
        let skipped = serde_json::from_str(&lines.next()?).ok()?;
        let mut known = Vec::new();
        for line in lines {
            match serde_json::from_str(&line) {
                Ok(cached) => known.push(Arc::new(cached)),
                Err(_) => return (line.parse() == Ok(known.len())).then_some((known, skipped)),
            }
        }
        None
    }

    /// The rows of `file` and what was skipped in it, if it has not changed.
    pub fn recall(&self, file: &Holder) -> Option<Vec<Result<Arc<Cached>, Gap>>> {
        let rows = &self.known[self.by_holder.get(&file.locator.address)?.clone()];
        let unchanged = file.stamp.is_some() && rows.iter().all(|row| row.stamp == file.stamp);
        let skipped = self.skipped.get(&file.locator.address).into_iter().flatten().cloned();
        let results = rows.iter().cloned().map(Ok).chain(skipped.map(Gap::from).map(Err));
        (unchanged && file.locator.is_whole_file()).then(|| results.collect())
    }

    pub fn digest(message: &Message) -> [u64; 2] {
        let reasons = message.missing.iter().map(|unread| &unread.reason);
        let digest = reasons.fold(Sha256::new_with_prefix(&message.bytes), Sha256::chain_update);
        let digest = digest.finalize();
        let (words, _) = digest.as_chunks::<8>();
        [u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]) ^ message.kind as u64]
    }

    /// The row of a mail with these very bytes, wherever it was.
    pub fn moved(&self, digest: [u64; 2]) -> Option<&Row> {
        // A row without a sender may be named after its file.
        Some(&self.known[*self.by_digest.get(&digest)?].row).filter(|row| !row.from.is_empty())
    }

    /// Replaces the file, unless nothing changed. After a scan that was not `finished`, old rows
    /// are kept for the files that it did not reach, if those are as they were.
    pub fn save(&self, rows: &[Arc<Cached>], skipped: &[Skip], finished: bool) -> Result<()> {
        let reached: foldhash::HashSet<&Address> =
            rows.iter().filter(|_| !finished).map(|new| &new.row.origin.locator.address).collect();
        let is_unchanged = |file: &&[Arc<Cached>]| {
            file[0].is_current(Path::new("")) && file.iter().all(|old| old.stamp == file[0].stamp)
        };
        let is_same_file = |a: &Arc<Cached>, b: &Arc<Cached>| {
            a.row.origin.locator.address == b.row.origin.locator.address
        };
        let kept: Vec<&[Arc<Cached>]> = (self.known.chunk_by(is_same_file))
            .filter(|file| !finished && !reached.contains(&file[0].row.origin.locator.address))
            .filter(is_unchanged)
            .collect();
        let rows = || rows.iter().chain(kept.iter().copied().flatten());
        if rows().map(Arc::as_ptr).eq(self.known.iter().map(Arc::as_ptr)) {
            return Ok(());
        }
        let old_skips =
            kept.iter().filter_map(|file| self.skipped.get(&file[0].row.origin.locator.address));
        let mut skipped: Vec<Skip> = skipped.iter().chain(old_skips.flatten()).cloned().collect();
        // A path that is not UTF-8 has no JSON form, and is scanned afresh each time.
        skipped.retain(|skip| serde_json::to_string(skip).is_ok());
        let lines = rows().filter_map(|row| serde_json::to_string(&**row).ok());
        let saved = home::replace_private_file(&self.path, |file| {
            let mut out = BufWriter::new(file);
            write(&mut out, &self.header_line(), &skipped, lines)?;
            out.flush()
        });
        if saved.is_err() {
            let _ = std::fs::remove_file(&self.path);
        }
        saved.with_context(|| format!("the cache {} was not saved", self.path.display()))
    }

    /// Takes what is gone out of the caches of other mailboxes.
    pub fn sweep_others(&self) {
        sweep::others(&self.path, &self.header);
    }
}

fn write(
    out: &mut impl Write,
    header: &str,
    skipped: &[Skip],
    rows: impl Iterator<Item = String>,
) -> io::Result<()> {
    writeln!(out, "{header}\n{}", serde_json::to_string(skipped)?)?;
    let mut count = 0;
    for row in rows {
        writeln!(out, "{row}")?;
        count += 1;
    }
    writeln!(out, "{count}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_that_was_cut_short_keeps_only_rows_whose_files_are_unchanged() {
        let folder = tempfile::tempdir().unwrap();
        let load = || Cache::load(&folder.path().join("cache"), &[], &Scanner::new(), Kind::Auto);
        let rows = ["kept", "changed", "gone"].map(|name| {
            let mut row = Row { subject: name.into(), ..Row::default() };
            row.origin.locator = Locator::file(folder.path().join(name));
            std::fs::write(folder.path().join(name), name).unwrap();
            let stamp = stamp_of_file(&folder.path().join(name));
            Arc::new(Cached { row, stamp, digest: [0; 2] })
        });
        load().save(&rows, &[], true).unwrap();
        std::fs::write(folder.path().join("changed"), "").unwrap();
        std::fs::remove_file(folder.path().join("gone")).unwrap();
        load().save(&[], &[], false).unwrap();
        let known = load().known;
        assert_eq!(known.iter().map(|old| &*old.row.subject).collect::<Vec<_>>(), ["kept"]);
    }
}
