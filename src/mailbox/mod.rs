//! Paths to raw messages, streamed. Nothing here ever writes.
//!
//! [`Walk`] turns paths into [`MailFile`]s, [`read`] turns a file into [`Message`]s, and [`run`]
//! does both on every core and hands results over in a fixed order. A [`Locator`] finds one message
//! again with [`open`]. Whatever cannot be read becomes a [`Failure`], and the rest goes on.

mod apple;
mod container;
mod format;
mod labels;
mod landmark;
mod layout;
mod locator;
mod mbox;
mod outlook;
mod read;
mod run;
mod shard;
mod stream;
mod tar;
#[cfg(test)]
mod tests;
mod unpack;
mod walk;
mod zip;

use std::fmt;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use locator::Locator;
#[cfg(fuzzing)]
pub use outlook::read_pst_blocks;
pub use read::open;
pub use run::{STACK_BYTES, Task, run};
pub use shard::Shard;
pub use walk::Walk;

use self::landmark::Landmark;
use crate::{Kind, Unread};

/// A file that should hold one or more messages.
#[derive(Clone, Debug)]
pub struct MailFile {
    /// The whole file, or one message in it.
    pub locator: Locator,
    /// Its path below the folder that the user named, parted by `/`.
    pub relative: String,
    /// `Email` inside a Maildir, where nothing else belongs.
    pub kind: Kind,
    /// The user named this very file, not a folder above it.
    pub named: bool,
    /// `None` for a pipe.
    pub stamp: Option<Stamp>,
}

/// What changes whenever a file does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: u64,
    changed: i64,
    inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().wrapping_mul(1_000_000_000);
            (seconds.wrapping_add(metadata.ctime_nsec()), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (0, 0);
        let modified = metadata.modified().ok().and_then(|time| {
            time.duration_since(std::time::UNIX_EPOCH).ok().map(|since| since.as_nanos() as u64)
        });
        Self { size: metadata.len(), modified: modified.unwrap_or_default(), changed, inode }
    }
}

/// Where a message was found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub locator: Locator,
    pub folder: String,
    /// The mail program has marked it deleted.
    pub deleted: bool,
    /// While these are kept, [`open`] is quick for the messages that follow in the same archive.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub landmarks: Vec<Landmark>,
}

/// One message as raw bytes.
#[derive(Clone, Debug)]
pub struct Message {
    pub origin: Origin,
    /// `Email` where the container says so, else `Auto`.
    pub kind: Kind,
    /// The user named this very message, not a mailbox that holds it.
    pub named: bool,
    /// The stamp of its file when that was listed.
    pub stamp: Option<Stamp>,
    /// How many lines of its file come before it, where that is known.
    pub lines_before: u64,
    pub bytes: Vec<u8>,
    /// What belongs to it and is not in `bytes`.
    pub missing: Vec<Unread>,
}

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub path: PathBuf,
    pub cause: String,
}

impl Failure {
    pub fn new(path: &Path, cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default().to_owned();
        Self { path: path.to_owned(), cause }
    }

    /// A failure of one member or message.
    pub fn at(locator: &Locator, cause: impl fmt::Display) -> Self {
        match locator.is_whole_file() {
            true => Self::new(&locator.path, cause),
            false => Self::new(locator.to_string().as_ref(), cause),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

impl std::error::Error for Failure {}

/// Reads `bytes` as a mailbox, checks that the locator of each message in an mbox finds that
/// message again, and returns how many did.
#[cfg(any(test, fuzzing))]
pub fn reopen_each(bytes: &[u8]) -> usize {
    let stamp = Some(Stamp { size: bytes.len() as u64, modified: 0, changed: 0, inode: 0 });
    let read = |locator| {
        let file =
            MailFile { locator, relative: String::new(), kind: Kind::Auto, named: true, stamp };
        let (mut stream, mut found) = (stream::Stream::of(bytes.to_vec()), Vec::new());
        let _ = container::from_stream(&file, &mut stream, &|_, _| true, &mut |message| {
            found.extend(message.ok().filter(|_| found.len() < 8));
            std::ops::ControlFlow::Continue(())
        });
        found
    };
    let mut found = read(Locator::default());
    found.retain(|message| message.origin.locator.index.is_some() && message.missing.is_empty());
    for message in &found {
        let again = read(message.origin.locator.clone());
        assert!(again.iter().any(|again| again.bytes == message.bytes));
    }
    found.len()
}
