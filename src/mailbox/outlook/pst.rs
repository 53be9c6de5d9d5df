//! A `.pst` file, through Microsoft's `outlook-pst` crate.
//!
//! The crate is given a handle that can only read, since its own `open` asks for write access.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use outlook_pst::ltp::prop_context::PropertyValue;
use outlook_pst::ltp::table_context::TableContext;
use outlook_pst::messaging::attachment::{
    AnsiAttachment, Attachment, AttachmentData, UnicodeAttachment,
};
use outlook_pst::messaging::message::{AnsiMessage, Message, UnicodeMessage};
use outlook_pst::messaging::store::{AnsiStore, Store, UnicodeStore};
use outlook_pst::ndb::block::{AnsiSubNodeTree, UnicodeSubNodeTree};
use outlook_pst::ndb::block_id::BlockId;
use outlook_pst::ndb::header::Header;
use outlook_pst::ndb::node_id::{NID_ROOT_FOLDER, NodeId, NodeIdType};
use outlook_pst::ndb::page::{AnsiBlockBTree, NodeBTreeEntry, UnicodeBlockBTree};
use outlook_pst::ndb::root::Root;
use outlook_pst::{AnsiPstFile, PstFile, UnicodePstFile};

use super::MAX_DEPTH;
use super::item::{ATTACH_METHOD, Converted, FILE_DATA, Item, Value};
use crate::extract::{MAX_MESSAGE_BYTES, decode_text};
use crate::mailbox::landmark::StreamId;
use crate::text::Unread;

const FOLDER_NAME: u16 = 0x3001;
/// The attach method of an attached message.
const EMBEDDED: i64 = 5;

/// The last store that was unpacked from an archive, so that the screen need not unpack it for each
/// message. The file has no name, and is gone when the program ends.
static SPOOL: Mutex<Option<(StreamId, File)>> = Mutex::new(None);

pub struct Pst {
    store: Rc<dyn Store>,
    read_item: Box<dyn Fn(NodeId) -> io::Result<Item>>,
    spool: Option<(StreamId, File)>,
}

/// A message's number among the messages of its store.
pub fn ordinal(node: u32) -> u64 {
    NodeId::from(node).index().into()
}

/// Opens a store in one of the two layouts, for which the crate has separate types.
macro_rules! open_as {
    ($handle:expr, $File:ty, $Store:ty, $Message:ty, $Attachment:ty, $Blocks:ty, $SubNodes:ty) => {{
        let file = Rc::new(<$File>::read_from(Box::new($handle))?);
        let store = <$Store>::read(file.clone())?;
        let sub_nodes = {
            let file = file.clone();
            move |tree: <$File as PstFile>::BlockId| -> io::Result<Vec<_>> {
                let reader = &mut *file.reader().lock().map_err(|_| damaged())?;
                let blocks = <$Blocks>::read(reader, *file.header().root().block_btree())?;
                let cache = &mut Default::default();
                let block = blocks.find_entry(reader, tree.search_key(), cache)?;
                Ok(<$SubNodes>::read(reader, &block)?.entries(reader, &blocks, cache)?.collect())
            }
        };
        // Every block below an attachment, for when the crate cannot take it apart.
        let salvage = move |message: NodeId, attachment: NodeId| -> io::Result<Vec<u8>> {
            let all = sub_nodes(file.read_node(message)?.sub_node().ok_or_else(damaged)?)?;
            let own = all.into_iter().filter(|entry| entry.node() == attachment);
            let mut waiting: Vec<_> = own.map(|entry| (entry, 0)).collect();
            let (mut bytes, mut count) = (Vec::new(), 0);
            while let Some((entry, depth)) = waiting.pop()
                && bytes.len() < MAX_MESSAGE_BYTES / 4
                && count < 10_000
            {
                count += 1;
                bytes.extend(file.read_block(entry.block()).unwrap_or_default());
                bytes.resize(bytes.len().next_multiple_of(2) + 2, 0);
                if let Some(tree) = entry.sub_node().filter(|_| depth < 2 * MAX_DEPTH) {
                    waiting.extend(sub_nodes(tree)?.into_iter().map(|entry| (entry, depth + 1)));
                }
            }
            Ok(bytes)
        };
        let owner = store.clone();
        let read_item = move |node: NodeId| {
            let id = owner.properties().make_entry_id(node)?;
            let message = <$Message>::read(owner.clone(), &id, None)?;
            let open = |file| Ok(<$Attachment>::read(message.clone(), file, None)? as _);
            item(&*message, &open, &|file| salvage(node, file))
        };
        Pst { store, read_item: Box::new(read_item), spool: None }
    }};
}

impl Pst {
    pub fn open(mut handle: File) -> io::Result<Self> {
        let mut head = [0; 12];
        handle.rewind()?;
        handle.read_exact(&mut head)?;
        handle.rewind()?;
        if head[10] > 23 {
            return Err(io::Error::other("it is an Outlook cache (.ost); export it as a .pst"));
        }
        guarded(|| {
            Ok(if head[10] < 21 {
                open_as!(
                    handle,
                    AnsiPstFile,
                    AnsiStore,
                    AnsiMessage,
                    AnsiAttachment,
                    AnsiBlockBTree,
                    AnsiSubNodeTree
                )
            } else {
                open_as!(
                    handle,
                    UnicodePstFile,
                    UnicodeStore,
                    UnicodeMessage,
                    UnicodeAttachment,
                    UnicodeBlockBTree,
                    UnicodeSubNodeTree
                )
            })
        })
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

    /// The folder and node of every message, or of only the one that is `wanted`.
    pub fn listing(&self, wanted: Option<u32>) -> impl Iterator<Item = io::Result<(String, u32)>> {
        let root = wanted.is_none().then(|| (String::new(), NID_ROOT_FOLDER));
        let (mut folders, mut seen) = (Vec::from_iter(root), HashSet::new());
        let each_folder = std::iter::from_fn(move || {
            let (path, node) = folders.pop()?;
            let mut found = Vec::new();
            if seen.insert(u32::from(node))
                && let Err(error) = guarded(|| self.list(&path, node, &mut folders, &mut found))
            {
                found.push(Err(io::Error::other(format!("in the folder \"{path}\", {error}"))));
            }
            Some(found)
        });
        wanted.map(|node| Ok((String::new(), node))).into_iter().chain(each_folder.flatten())
    }

    fn list(
        &self,
        parent: &str,
        node: NodeId,
        folders: &mut Vec<(String, NodeId)>,
        found: &mut Vec<io::Result<(String, u32)>>,
    ) -> io::Result<()> {
        let known = self.store.properties();
        let folder = self.store.open_folder(&known.make_entry_id(node)?)?;
        let properties = folder.properties();
        let is_top = known.ipm_sub_tree_entry_id().is_ok_and(|top| top.node_id() == node);
        let path = match properties.get(FOLDER_NAME).and_then(value) {
            Some(Value::Text(name)) if !is_top => {
                format!("{parent}/{name}").trim_matches('/').into()
            }
            _ => parent.to_owned(),
        };
        let nodes = |table: Option<&Rc<dyn TableContext>>| -> Vec<u32> {
            table.iter().flat_map(|table| table.rows_matrix()).map(|row| row.id().into()).collect()
        };
        let (children, messages) =
            (nodes(folder.hierarchy_table()), nodes(folder.contents_table()));
        // The crate gives no table where it meets a damaged one.
        let is_whole = properties.content_count().unwrap_or(0) as usize <= messages.len()
            && (folder.hierarchy_table().is_some()
                || !properties.has_sub_folders().unwrap_or(false));
        // A search folder only points to messages that are elsewhere.
        let real =
            |node: &NodeId| node.id_type().is_ok_and(|kind| kind == NodeIdType::NormalFolder);
        let children = children.into_iter().rev().map(NodeId::from).filter(real);
        folders.extend(children.map(|child| (path.clone(), child)));
        found.extend(messages.into_iter().map(|node| Ok((path.clone(), node))));
        if is_whole { Ok(()) } else { Err(io::Error::other("a folder's list cannot be read")) }
    }

    pub fn message(&self, node: u32) -> io::Result<Converted> {
        guarded(|| Ok((self.read_item)(node.into())?.convert()))
    }
}

impl Drop for Pst {
    fn drop(&mut self) {
        if self.spool.is_some() {
            *SPOOL.lock().unwrap_or_else(PoisonError::into_inner) = self.spool.take();
        }
    }
}

fn damaged() -> io::Error {
    io::Error::other("the Outlook data is damaged")
}

/// Makes an error of a panic in the crate, and says what its errors are about.
fn guarded<T>(read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let result = catch_unwind(AssertUnwindSafe(read)).map_err(|_| damaged())?;
    result.map_err(|error| io::Error::other(format!("the Outlook data cannot be read: {error}")))
}

fn item(
    message: &dyn Message,
    open: &dyn Fn(NodeId) -> io::Result<Rc<dyn Attachment>>,
    salvage: &dyn Fn(NodeId) -> io::Result<Vec<u8>>,
) -> io::Result<Item> {
    let mut item = with_properties(message.properties().iter());
    item.recipients = rows(message.recipient_table())?.into_iter().map(|(_, row)| row).collect();
    for (node, mut row) in rows(message.attachment_table())? {
        // The crate cannot open an attached message: it would wait for a lock that it holds.
        let is_mail = row.number(ATTACH_METHOD) == Some(EMBEDDED);
        let Some(file) = (!is_mail).then(|| open(node).ok()).flatten() else {
            row.missing.push(match salvage(node) {
                Ok(bytes) => {
                    row.properties.insert(FILE_DATA, Value::Bytes(bytes));
                    Unread::opaque(row.file_name(), "only its sentences can be read from a .pst")
                }
                Err(_) => Unread::lost(row.file_name(), "the attachment is damaged"),
            });
            item.attachments.push(row);
            continue;
        };
        let mut attachment = with_properties(file.properties().iter());
        if let Some(AttachmentData::Binary(data)) = file.data() {
            attachment.properties.insert(FILE_DATA, Value::Bytes(data.buffer().to_vec()));
        }
        item.attachments.push(attachment);
    }
    Ok(item)
}

fn with_properties<'a>(all: impl Iterator<Item = (&'a u16, &'a PropertyValue)>) -> Item {
    let properties = all.filter_map(|(id, property)| Some((*id, value(property)?))).collect();
    Item { properties, ..Item::default() }
}

fn rows(table: Option<&Rc<dyn TableContext>>) -> io::Result<Vec<(NodeId, Item)>> {
    let Some(table) = table else { return Ok(Vec::new()) };
    let mut rows = Vec::new();
    for row in table.rows_matrix() {
        let cells = row.columns(table.context())?.into_iter().zip(table.context().columns());
        let properties = cells.filter_map(|(cell, column)| {
            Some((column.prop_id(), value(&table.read_column(&cell?, column.prop_type()).ok()?)?))
        });
        let item = Item { properties: properties.collect(), ..Item::default() };
        rows.push((u32::from(row.id()).into(), item));
    }
    Ok(rows)
}

fn value(property: &PropertyValue) -> Option<Value> {
    Some(match property {
        PropertyValue::Integer32(number) => Value::Number((*number).into()),
        PropertyValue::Time(time) => Value::Number(*time),
        PropertyValue::String8(text) => Value::Text(decode_text(text.buffer()).into()),
        PropertyValue::Unicode(text) => Value::Text(String::from_utf16_lossy(text.buffer())),
        PropertyValue::MultipleUnicode(list) => Value::Text(
            list.iter().map(|text| String::from_utf16_lossy(text.buffer()) + "\n").collect(),
        ),
        PropertyValue::Binary(bytes) => Value::Bytes(bytes.buffer().to_vec()),
        _ => return None,
    })
}
