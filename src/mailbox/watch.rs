//! Mail as it arrives in a Maildir or on a server, each message once.
//!
//! Listening starts before the first listing, so nothing falls between the two. A notice only says where
//! to look, and what has been listed before is passed over.

use std::hash::BuildHasher;
use std::ops::ControlFlow::{self, Continue};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashSet;
use foldhash::quality::RandomState;
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind, RenameMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::imap::{Account, ImapAddress, Progress};
use super::source::maildir::{FOLDERS, follow, is_mail_folder};
use super::source::{self, Listed, stamp_of_file};
use super::{Address, Failure, Gap, Holder, Locator, layout, name};
use crate::text::Kind;

/// A program that writes straight into `new` gets this long to finish, and a burst to gather.
const SETTLING: Duration = Duration::from_millis(200);
/// How often a wait looks whether it should stop.
const TICK: Duration = Duration::from_millis(100);
/// This often, all folders on a server are listed, and it is checked that each Maildir is still there.
const ROUND: Duration = Duration::from_secs(30);
/// Past this many waiting notices, the Maildirs are listed afresh instead.
const MOST_NOTICES: usize = 4096;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Notice {
    /// A file below the root at this place.
    File(usize, PathBuf),
    Root(usize),
    Folder(ImapAddress),
}

pub struct Watch {
    roots: Vec<Locator>,
    notices: Receiver<Notice>,
    /// Some notices were lost.
    is_behind: Arc<AtomicBool>,
    _watchers: Vec<RecommendedWatcher>,
    next_round: Instant,
    /// Where to look next. At first that is everywhere.
    due: Vec<Notice>,
    seen: Seen,
    progress: Progress,
}

/// Hashes of what has been given out, since there may be millions.
#[derive(Default)]
struct Seen {
    hasher: RandomState,
    hashes: HashSet<u64>,
    /// The first listing is over.
    has_all: bool,
}

impl Seen {
    /// A file stays the same message under other flags, and in another folder of its mailbox.
    fn is_new(&mut self, listed: &Result<Holder, Gap>) -> bool {
        let hash = match listed {
            Ok(file) if file.locator.address.path().is_none() => return true,
            Ok(file) if file.kind == Kind::Email => {
                let (name, _) = layout::maildir_name(&file.relative);
                self.hasher.hash_one((
                    name::of(file, None, false),
                    name,
                    file.stamp.map(|it| it.size),
                ))
            }
            // It is the mail program's own, and changes all the time.
            Ok(Holder { locator, .. }) => self.hasher.hash_one(locator),
            Err(Gap::Skipped(skip)) => self.hasher.hash_one(&skip.locator),
            Err(Gap::Failed(failure)) => self.hasher.hash_one(failure.to_string()),
        };
        self.hashes.insert(hash) || !self.has_all
    }
}

fn holds_a_maildir(folder: &Path) -> bool {
    let folders = walkdir::WalkDir::new(folder).max_depth(3).into_iter().flatten();
    FOLDERS.iter().any(|name| folder.join(name).is_dir())
        || folders
            .into_iter()
            .any(|entry| entry.file_type().is_dir() && is_mail_folder(entry.path()))
}

fn watch_folder(
    place: usize,
    root: &Path,
    notices: SyncSender<Notice>,
    is_behind: Arc<AtomicBool>,
) -> Result<RecommendedWatcher> {
    let top = root.canonicalize()?;
    ensure!(
        root.is_dir() && holds_a_maildir(root),
        "it is no Maildir: it has no folder `new` or `cur`"
    );
    let below = top.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            return is_behind.store(true, Ordering::Relaxed);
        };
        let path = match event.kind {
            EventKind::Modify(ModifyKind::Name(RenameMode::From)) => None,
            EventKind::Create(_)
            | EventKind::Modify(ModifyKind::Name(_))
            | EventKind::Access(AccessKind::Close(AccessMode::Write)) => event.paths.last(),
            _ => None,
        };
        let notice = match path.and_then(|path| Some((path, path.strip_prefix(&below).ok()?))) {
            // Mail can be in a new folder before that is watched.
            Some((path, _))
                if event.kind == EventKind::Create(CreateKind::Folder) || path.is_dir() =>
            {
                Notice::Root(place)
            }
            Some((path, relative)) if path.parent().is_some_and(is_mail_folder) => {
                Notice::File(place, relative.into())
            }
            _ => return,
        };
        if let Err(TrySendError::Full(_)) = notices.try_send(notice) {
            is_behind.store(true, Ordering::Relaxed);
        }
    })?;
    watcher.watch(&top, RecursiveMode::Recursive)?;
    Ok(watcher)
}

impl Watch {
    pub fn start(roots: &[Locator]) -> Result<Self> {
        let ((sender, notices), is_behind) = (sync_channel(MOST_NOTICES), Arc::default());
        let mut watchers = Vec::new();
        for (place, root) in roots.iter().enumerate() {
            let sender = sender.clone();
            let start = || {
                match &root.address {
                    Address::File(path) => {
                        watchers.push(watch_folder(place, path, sender, Arc::clone(&is_behind))?)
                    }
                    Address::Imap(address) if address.message.is_none() => {
                        let wake = move |folder| sender.send(Notice::Folder(folder)).is_ok();
                        Account::of(&address.server)?.listen(address, wake)?;
                    }
                    _ => bail!("it is no Maildir and no IMAP folder"),
                }
                Ok(())
            };
            start().with_context(|| format!("{root} cannot be watched"))?;
        }
        Ok(Self {
            roots: roots.to_vec(),
            notices,
            is_behind,
            _watchers: watchers,
            next_round: Instant::now() + ROUND,
            due: (0..roots.len()).map(Notice::Root).collect(),
            seen: Seen::default(),
            progress: Progress::default(),
        })
    }

    /// Sleeps until there may be more to [list](Self::list). It returns false once `stop` is set.
    pub fn wait(&mut self, stop: &AtomicBool) -> bool {
        while self.due.is_empty() && !stop.load(Ordering::Relaxed) {
            match self.notices.recv_timeout(TICK) {
                Ok(first) => {
                    std::thread::sleep(SETTLING);
                    let mut known = HashSet::default();
                    let all = [first].into_iter().chain(self.notices.try_iter().take(MOST_NOTICES));
                    self.due.extend(all.filter(|notice| known.insert(notice.clone())));
                }
                Err(std::sync::mpsc::RecvTimeoutError::Disconnected) => std::thread::sleep(TICK),
                Err(_) => {}
            }
            let is_behind = self.is_behind.swap(false, Ordering::Relaxed);
            let is_round = Instant::now() > self.next_round;
            if is_round {
                self.next_round = Instant::now() + ROUND;
            }
            let is_due = |root: &Locator| match root.address.path() {
                Some(path) => is_behind || is_round && !path.is_dir(),
                None => is_round,
            };
            self.due.extend(
                (0..self.roots.len()).filter(|at| is_due(&self.roots[*at])).map(Notice::Root),
            );
        }
        !stop.load(Ordering::Relaxed)
    }

    /// Gives `found` what is new: the first time, all that is there.
    pub fn list(&mut self, found: &mut Listed) -> ControlFlow<()> {
        let seen = &mut self.seen;
        let found = &mut |listed| if seen.is_new(&listed) { found(listed) } else { Continue(()) };
        for notice in std::mem::take(&mut self.due) {
            match notice {
                Notice::Folder(folder) => self.progress.list(&folder, found)?,
                Notice::Root(place) => match &self.roots[place] {
                    Locator { address: Address::Imap(root), .. } => {
                        self.progress.list(root, found)?
                    }
                    root => source::of(&root.address).list(root, found)?,
                },
                Notice::File(place, relative) => {
                    arrival(&self.roots[place], &relative).map_or(Continue(()), &mut *found)?;
                }
            }
        }
        self.seen.has_all = true;
        Continue(())
    }
}

/// `None` if it has gone again. If it was moved, there is a notice of that.
fn arrival(root: &Locator, relative: &Path) -> Option<Result<Holder, Gap>> {
    let root = root.address.path()?;
    let mut address = Address::File(root.join(relative));
    match follow(&mut address, Path::metadata) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
        Ok(file) if file.is_file() => {
            let path = address.path()?;
            let relative = path
                .strip_prefix(root)
                .ok()?
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/");
            let kind = if layout::may_be_message(&relative) { Kind::Email } else { Kind::Auto };
            let stamp = Some(stamp_of_file(path)?);
            Some(Ok(Holder {
                relative,
                kind,
                named: false,
                stamp,
                ..Holder::named(address.into())
            }))
        }
        Ok(_) => {
            Some(Err(
                Failure::at(&address.into(), "it is a pipe, socket or device, not a file").into()
            ))
        }
        Err(error) => Some(Err(Failure::at(&address.into(), error).into())),
    }
}
