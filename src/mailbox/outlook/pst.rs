//! A `.pst` file: its messages, and the folder of each.
//!
//! Messages are found in the file's index of nodes and not in the folders' tables, so that a damaged
//! table loses none.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use super::heap::Reader;
use super::item::{Converted, NAME};
use super::nodes::{self, Layout, Node, damaged};
use crate::mailbox::landmark::StreamId;

/// Kinds of node.
const FOLDER: u32 = 0x02;
const MESSAGE: u32 = 0x04;
const ROOT_FOLDER: u32 = 0x122;
const MAX_FOLDER_DEPTH: usize = 64;

/// The last store that was unpacked from an archive, so that the screen need not unpack it for each
/// message. The file has no name, and is gone when the program ends.
static SPOOL: Mutex<Option<(StreamId, File)>> = Mutex::new(None);

pub struct Pst {
    layout: Box<dyn Layout>,
    spool: Option<(StreamId, File)>,
}

impl Pst {
    pub fn open(handle: File) -> io::Result<Self> {
        Ok(Self { layout: guarded(|| nodes::open(handle))?, spool: None })
    }

    /// Opens a store that is packed or piped, by way of a temporary file.
    pub fn spooled(content: &mut impl Read, id: Option<StreamId>) -> io::Result<Self> {
        let mut last = SPOOL.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last.take_if(|(last, _)| Some(&*last) == id.as_ref());
        drop(last);
        let file = match known {
            Some((_, file)) => file,
            None => {
                let mut file = tempfile::tempfile()?;
                io::copy(content, &mut file)?;
                file
            }
        };
        let mut pst = Self::open(file.try_clone()?)?;
        pst.spool = id.map(|id| (id, file));
        Ok(pst)
    }

    /// Every message with its folder, or only the one that is `wanted`.
    pub fn listing(&self, wanted: Option<u32>) -> impl Iterator<Item = io::Result<(String, Node)>> {
        let nodes =
            guarded(|| Ok(self.layout.nodes(wanted))).unwrap_or_else(|error| vec![Err(error)]);
        let mut folders = HashMap::new();
        let messages = nodes
            .into_iter()
            .filter(|node| node.as_ref().map_or(true, |node| node.kind() == MESSAGE));
        messages.map(move |node| {
            let node = guarded(|| node)?;
            let folder = folders.entry(node.parent).or_insert_with(|| self.folder(node.parent));
            Ok((folder.clone(), node))
        })
    }

    /// A folder's path, as far as it can be read.
    fn folder(&self, mut id: u32) -> String {
        let mut names = Vec::new();
        while id != ROOT_FOLDER && id & 31 == FOLDER && names.len() < MAX_FOLDER_DEPTH {
            let Ok((node, folder)) = guarded(|| {
                let node = self.layout.nodes(Some(id)).pop().ok_or_else(damaged)??;
                Ok((node, Reader::new(&*self.layout).item(node, 0)?))
            }) else {
                break;
            };
            // The folder above the inbox has a name that Outlook never shows.
            if node.parent != ROOT_FOLDER || names.is_empty() {
                names.push(folder.text(&[NAME]).unwrap_or_default().to_owned());
            }
            id = node.parent;
        }
        names.reverse();
        names.join("/")
    }

    pub fn message(&self, node: Node) -> io::Result<Converted> {
        guarded(|| Ok(Reader::new(&*self.layout).item(node, 0)?.convert()))
    }
}

impl Drop for Pst {
    fn drop(&mut self) {
        if self.spool.is_some() {
            *SPOOL.lock().unwrap_or_else(PoisonError::into_inner) = self.spool.take();
        }
    }
}

/// Makes an error of a panic in the crate, and says what its errors are about.
fn guarded<T>(read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let result = catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged()));
    result.map_err(|error| io::Error::other(format!("the Outlook data cannot be read: {error}")))
}
