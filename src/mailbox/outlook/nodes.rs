//! The lowest layer of a `.pst` file (MS-PST 2.2): nodes, and the blocks that hold their data.
//!
//! Microsoft's `outlook-pst` crate checks and decodes each page and block. The trees are walked here,
//! to a fixed depth, so that one which points to itself cannot overflow the stack.

use std::io::{self, Read, Seek};

use outlook_pst::ndb::block::IntermediateDataTreeEntry;
use outlook_pst::ndb::block::{Block, DataTree, IntermediateTreeBlock, SubNodeTree};
use outlook_pst::ndb::block_id::BlockId;
use outlook_pst::ndb::header::Header;
use outlook_pst::ndb::page::{
    BTreeEntry, BTreePage, BTreePageEntry, NodeBTreeEntry, RootBTreePage,
};
use outlook_pst::ndb::root::Root;
use outlook_pst::{AnsiPstFile, PstFile, UnicodePstFile};

/// Levels of the two trees of pages, and of a tree of blocks.
const PAGE_LEVELS: usize = 9;
const BLOCK_LEVELS: usize = 3;

#[derive(Clone, Copy)]
pub struct Node {
    pub id: u32,
    /// For a folder or a message: its folder.
    pub parent: u32,
    /// The keys of the trees of its data and of its own nodes.
    pub data: u64,
    pub children: Option<u64>,
}

impl Node {
    pub fn kind(self) -> u32 {
        self.id & 31
    }
}

/// A block's content, or the keys of the blocks below it.
pub enum Level<T> {
    Leaf(T),
    Branch(Vec<u64>),
}

/// One of the two layouts, for which the crate has separate types.
pub trait Layout {
    /// Every node, or only the one that is `wanted`. An error stands for those of a damaged page.
    fn nodes(&self, wanted: Option<u32>) -> Vec<io::Result<Node>>;
    fn data(&self, key: u64) -> io::Result<Level<Vec<u8>>>;
    fn children(&self, key: u64) -> io::Result<Level<Vec<Node>>>;
}

pub fn damaged() -> io::Error {
    io::Error::other("it is damaged")
}

/// The crate is given a handle that can only read, since its own `open` asks for write access.
pub fn open(mut handle: impl Read + Seek + 'static) -> io::Result<Box<dyn Layout>> {
    let mut head = [0; 12];
    handle.rewind()?;
    handle.read_exact(&mut head)?;
    handle.rewind()?;
    match head[10] {
        ..21 => Ok(Box::new(AnsiPstFile::read_from(Box::new(handle))?)),
        21..=23 => Ok(Box::new(UnicodePstFile::read_from(Box::new(handle))?)),
        _ => Err(io::Error::other("it is an .ost cache, which Outlook can export as a .pst")),
    }
}

/// Gives `each` the leaves of the tree at `key`, in order.
pub fn leaves<T>(
    key: u64,
    read: impl Fn(u64) -> io::Result<Level<T>>,
    mut each: impl FnMut(T) -> io::Result<()>,
) -> io::Result<()> {
    let mut waiting = vec![(key, 1)];
    while let Some((key, level)) = waiting.pop() {
        match read(key)? {
            Level::Leaf(leaf) => each(leaf)?,
            Level::Branch(keys) if level < BLOCK_LEVELS => {
                waiting.extend(keys.into_iter().rev().map(|key| (key, level + 1)));
            }
            Level::Branch(_) => return Err(damaged()),
        }
    }
    Ok(())
}

macro_rules! layout {
    ($File:ty, $find_block:ident) => {
        fn $find_block(file: &$File, key: u64) -> io::Result<<$File as PstFile>::BlockBTreeEntry> {
            let reader = &mut *file.reader().lock().map_err(|_| damaged())?;
            let mut page = Some(*file.header().root().block_btree());
            for _ in 0..PAGE_LEVELS {
                match <$File as PstFile>::BlockBTree::read(reader, page.ok_or_else(damaged)?)? {
                    RootBTreePage::Intermediate(branch, _) => {
                        let mut entries = branch.entries().iter();
                        page =
                            entries.rfind(|one| u64::from(one.key()) <= key).map(|one| one.block());
                    }
                    RootBTreePage::Leaf(leaf) => {
                        let found = leaf.entries().iter().find(|one| u64::from(one.key()) == key);
                        return found.copied().ok_or_else(damaged);
                    }
                }
            }
            Err(damaged())
        }

        impl Layout for $File {
            fn nodes(&self, wanted: Option<u32>) -> Vec<io::Result<Node>> {
                let Ok(mut reader) = self.reader().lock() else { return vec![Err(damaged())] };
                let (mut found, mut seen) = (Vec::new(), std::collections::HashSet::new());
                let mut waiting = vec![*self.header().root().node_btree()];
                while let Some(page) = waiting.pop() {
                    match <$File as PstFile>::NodeBTree::read(&mut *reader, page) {
                        _ if !seen.insert(format!("{page:?}")) => found.push(Err(damaged())),
                        Ok(RootBTreePage::Intermediate(branch, _)) => {
                            let last = wanted.map_or(u64::MAX, u64::from);
                            let entries = branch.entries().iter().rev();
                            let entries = entries.filter(|one| u64::from(one.key()) <= last);
                            let most = wanted.map_or(usize::MAX, |_| 1);
                            waiting.extend(entries.take(most).map(|one| one.block()));
                        }
                        Ok(RootBTreePage::Leaf(leaf)) => {
                            let nodes = leaf.entries().iter().map(|one| Node {
                                id: one.node().into(),
                                parent: one.parent().map_or(0, u32::from),
                                data: one.data().search_key().into(),
                                children: one.sub_node().map(|tree| tree.search_key().into()),
                            });
                            let is_wanted = |node: &Node| wanted.is_none_or(|id| id == node.id);
                            found.extend(nodes.filter(is_wanted).map(Ok));
                        }
                        Err(error) => found.push(Err(error)),
                    }
                }
                found
            }

            fn data(&self, key: u64) -> io::Result<Level<Vec<u8>>> {
                let block = $find_block(self, key)?;
                let reader = &mut *self.reader().lock().map_err(|_| damaged())?;
                Ok(match DataTree::<$File>::read(reader, self.header().crypt_method(), &block)? {
                    DataTree::Leaf(leaf) => Level::Leaf(leaf.data().to_vec()),
                    DataTree::Intermediate(branch) => Level::Branch(
                        branch
                            .entries()
                            .iter()
                            .map(|one| one.block().search_key().into())
                            .collect(),
                    ),
                })
            }

            fn children(&self, key: u64) -> io::Result<Level<Vec<Node>>> {
                let block = $find_block(self, key)?;
                let reader = &mut *self.reader().lock().map_err(|_| damaged())?;
                Ok(match SubNodeTree::<$File>::read(reader, &block)? {
                    SubNodeTree::Leaf(leaf) => {
                        let nodes = leaf.entries().iter().map(|one| Node {
                            id: one.node().into(),
                            parent: 0,
                            data: one.block().search_key().into(),
                            children: one.sub_node().map(|tree| tree.search_key().into()),
                        });
                        Level::Leaf(nodes.collect())
                    }
                    SubNodeTree::Intermediate(branch) => Level::Branch(
                        branch
                            .entries()
                            .iter()
                            .map(|one| one.block().search_key().into())
                            .collect(),
                    ),
                })
            }
        }
    };
}

layout!(AnsiPstFile, find_ansi_block);
layout!(UnicodePstFile, find_unicode_block);
