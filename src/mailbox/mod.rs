//! Mailboxes to scanned messages, streamed. Nothing here ever writes.
//!
//! A [`source`] lists the [`Holder`]s at an [`Address`] and reads each into [`Message`]s. [`run`]
//! does both on every core and hands results over in a fixed order. A [`Locator`] finds one message
//! again with [`open`]. Whatever is not read becomes a [`Gap`], and the rest goes on.

mod apple;
mod bookkeeping;
mod container;
mod dbox;
mod foreign;
mod format;
mod gap;
mod gmail;
pub mod imap;
mod labels;
mod landmark;
mod layout;
mod locator;
mod mbox;
mod name;
mod outlook;
mod provenance;
mod record;
mod run;
mod shard;
pub mod source;
mod stream;
mod tar;
#[cfg(test)]
mod tests;
mod unpack;
mod watch;
mod zip;

use serde::{Deserialize, Serialize};

pub use gap::{Failure, Gap, Skip};
pub use labels::fields as header_fields;
pub use locator::{Address, Locator};
#[cfg(fuzzing)]
pub use outlook::read_pst_blocks;
pub use provenance::Provenance;
pub use record::{Record, Scan, report_on};
pub use run::{STACK_BYTES, Task, run, run_listed};
pub use shard::Shard;
pub use source::open;
pub use watch::Watch;

use self::landmark::Landmark;
use crate::text::{Kind, Unread};

/// What a source lists, and should hold one or more messages: a file, for one.
#[derive(Clone, Debug)]
pub struct Holder {
    /// The whole file, or one message in it.
    pub locator: Locator,
    /// Its path below the folder that the user named, parted by `/`.
    pub relative: String,
    /// `Email` inside a Maildir, where nothing else belongs.
    pub kind: Kind,
    /// The user named this very file, not a folder above it.
    pub named: bool,
    /// It lies among a program's own data. Unless it is mail, it is skipped for this reason.
    pub aside: Option<&'static str>,
    /// `None` for a pipe.
    pub stamp: Option<Stamp>,
}

impl Holder {
    pub fn named(locator: Locator) -> Self {
        let relative = String::new();
        Self { locator, relative, kind: Kind::Auto, named: true, aside: None, stamp: None }
    }
}

/// What changes whenever a holder's content does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    /// Whatever its source has to go by.
    marks: [u64; 3],
}

/// Where a message was found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub locator: Locator,
    /// Whose mail it is.
    pub mailbox: String,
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
    /// The stamp of its file when that was listed, if nothing else went into it.
    pub stamp: Option<Stamp>,
    /// How many lines of its file come before it, where that is known.
    pub lines_before: u64,
    pub bytes: Vec<u8>,
    /// What belongs to it and is not in `bytes`.
    pub missing: Vec<Unread>,
}

impl Message {
    /// The kind that the user `asked` for, or what its container says if that is `Auto`.
    pub fn kind_for(&self, asked: Kind) -> Kind {
        if asked == Kind::Auto { self.kind } else { asked }
    }
}

/// Reads `bytes` as a mailbox, checks that the locator of each message in an mbox finds that
/// message again, and returns how many did.
#[cfg(any(test, fuzzing))]
pub fn reopen_each(bytes: &[u8]) -> usize {
    let stamp = Some(Stamp { size: bytes.len() as u64, marks: [0; 3] });
    let read = |locator| {
        let file = Holder { stamp, ..Holder::named(locator) };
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
