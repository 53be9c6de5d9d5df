//! Paths to the files under them, in a fixed order.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use maildir::Maildir;

use super::{Failure, Locator, MailFile, Stamp};
use crate::Kind;

/// Every file that should hold mail under some paths, depth first and sorted by name.
pub struct Walk {
    roots: std::vec::IntoIter<Locator>,
    open: Vec<Directory>,
    visited: HashSet<PathBuf>,
}

struct Directory {
    path: PathBuf,
    folder: String,
    names: std::vec::IntoIter<OsString>,
    /// It is the `cur` or `new` of a Maildir.
    holds_mail: bool,
    is_maildir: bool,
}

impl Walk {
    pub fn new(roots: Vec<Locator>) -> Self {
        Self { roots: roots.into_iter(), open: Vec::new(), visited: HashSet::new() }
    }

    fn visit(&mut self, mut file: MailFile) -> io::Result<Option<MailFile>> {
        if file.locator.is_stdin() {
            return Ok(Some(file));
        }
        let metadata = fs::metadata(&file.locator.path)?;
        if metadata.is_dir() {
            self.enter(file)?;
            return Ok(None);
        }
        if !metadata.is_file() {
            return Err(io::Error::other("it is a pipe, socket or device, not a file"));
        }
        file.stamp = Some(Stamp::of(&metadata));
        Ok(Some(file))
    }

    fn enter(&mut self, directory: MailFile) -> io::Result<()> {
        let path = directory.locator.path;
        if !self.visited.insert(path.canonicalize()?) {
            return Err(io::Error::other("it leads to a folder that was already read"));
        }
        let is_maildir = path.join("cur").is_dir() || path.join("new").is_dir();
        let mut names: Vec<OsString> =
            fs::read_dir(&path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
        names.sort_unstable();
        if is_maildir {
            // The crate finds the Maildir++ subfolders, which follow the inbox. Messages are listed
            // here, because the crate refuses names without `:2,` flags.
            let subfolders = Maildir::from(path.clone()).list_subdirs().flatten();
            let subfolders: HashSet<PathBuf> = subfolders.map(|sub| sub.path().into()).collect();
            names.sort_by_key(|name| subfolders.contains(&path.join(name)));
        }
        let holds_mail = is_mail_directory(&path);
        let (folder, names) = (directory.folder, names.into_iter());
        self.open.push(Directory { path, folder, names, holds_mail, is_maildir });
        Ok(())
    }
}

fn is_mail_directory(path: &Path) -> bool {
    path.ends_with("cur") || path.ends_with("new")
}

impl Directory {
    /// The entry called `name`, unless it is the mail program's own bookkeeping.
    fn entry(&self, name: OsString) -> Option<MailFile> {
        let path = self.path.join(&name);
        let name = name.to_string_lossy();
        if matches!(&*name, ".git" | ".DS_Store" | ".gitkeep" | ".keep")
            || (self.is_maildir && (name == "tmp" || name.starts_with("dovecot")))
        {
            return None;
        }
        let folder = if self.holds_mail || !path.is_dir() {
            self.folder.clone()
        } else if is_mail_directory(&path) {
            if self.folder.is_empty() { "INBOX".to_owned() } else { self.folder.clone() }
        } else {
            let name = name.strip_prefix('.').map_or(name.to_string(), |n| n.replace('.', "/"));
            format!("{}/{name}", self.folder).trim_start_matches('/').to_owned()
        };
        let kind = if self.holds_mail { Kind::Email } else { Kind::Auto };
        Some(MailFile { locator: Locator::file(path), folder, kind, named: false, stamp: None })
    }
}

impl Iterator for Walk {
    type Item = Result<MailFile, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let file = match self.open.last_mut() {
                None => {
                    let locator = self.roots.next()?;
                    self.visited.clear();
                    let in_maildir = locator.path.parent().is_some_and(is_mail_directory);
                    let kind = if in_maildir { Kind::Email } else { Kind::Auto };
                    MailFile { locator, folder: String::new(), kind, named: true, stamp: None }
                }
                Some(directory) => {
                    let Some(name) = directory.names.next() else {
                        self.open.pop();
                        continue;
                    };
                    let Some(file) = directory.entry(name) else { continue };
                    file
                }
            };
            let path = file.locator.path.clone();
            if let Some(found) = self.visit(file).transpose() {
                return Some(found.map_err(|error| Failure::new(&path, error)));
            }
        }
    }
}
