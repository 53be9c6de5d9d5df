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
    /// Its path below the root, with a closing `/` unless it is the root.
    relative: String,
    names: std::vec::IntoIter<OsString>,
    /// `Email` in the `cur` or `new` of a Maildir.
    kind: Kind,
}

impl Walk {
    pub fn new(roots: Vec<Locator>) -> Self {
        Self { roots: roots.into_iter(), open: Vec::new(), visited: HashSet::new() }
    }

    fn visit(&mut self, mut file: MailFile) -> Result<Option<MailFile>, Failure> {
        let path = &file.locator.path;
        if file.locator.is_stdin() {
            return Ok(Some(file));
        }
        let metadata = fs::metadata(path).map_err(|error| Failure::new(path, error))?;
        if metadata.is_dir() {
            return self.enter(&file).map(|()| None).map_err(|error| Failure::new(path, error));
        }
        if metadata.is_file() {
            file.stamp = Some(Stamp::of(&metadata));
        } else if !(file.named && is_from_the_shell(path)) {
            return Err(Failure::new(path, "it is a pipe, socket or device, not a file"));
        }
        Ok(Some(file))
    }

    fn enter(&mut self, directory: &MailFile) -> io::Result<()> {
        let path = directory.locator.path.clone();
        if !self.visited.insert(path.canonicalize()?) {
            return Err(io::Error::other("it leads to a folder that was already read"));
        }
        let mut names: Vec<OsString> =
            fs::read_dir(&path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
        names.sort_unstable();
        let has = |name: &str| path.join(name).is_dir();
        let mut skipped = vec![".git", ".notmuch", "__MACOSX"];
        if has("cur") || has("new") {
            // The crate finds the Maildir++ subfolders, which follow the inbox. Messages are listed
            // here, because the crate refuses names without `:2,` flags.
            let subfolders = Maildir::from(path.clone()).list_subdirs().flatten();
            let subfolders: HashSet<PathBuf> = subfolders.map(|sub| sub.path().into()).collect();
            names.sort_by_key(|name| subfolders.contains(&path.join(name)));
            skipped.extend(["tmp", "courierimapkeywords"]);
        } else if path.join("prefs.js").is_file() && (has("Mail") || has("ImapMail")) {
            // The rest of a Thunderbird profile is settings, keys and caches.
            names.retain(|name| name == "Mail" || name == "ImapMail");
        } else if has("Attachments") && holds_emlx(&path.join("Messages")) {
            // Each is read with its message.
            skipped.push("Attachments");
        } else if path.join("MailData/Envelope Index").is_file() {
            skipped.push("MailData");
        }
        names.retain(|name| !skipped.iter().any(|skipped| name == skipped));
        let kind = if is_mail_directory(&path) { Kind::Email } else { Kind::Auto };
        let slash = if directory.relative.is_empty() { "" } else { "/" };
        let relative = [&directory.relative, slash].concat();
        self.open.push(Directory { path, relative, names: names.into_iter(), kind });
        Ok(())
    }
}

fn is_mail_directory(path: &Path) -> bool {
    path.ends_with("cur") || path.ends_with("new")
}

fn holds_emlx(folder: &Path) -> bool {
    let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.any(|file| file.path().extension().is_some_and(|end| end == "emlx"))
}

/// Whether `path` is a pipe with a writer, as from `<(command)`. Any other could block for ever.
fn is_from_the_shell(path: &Path) -> bool {
    ["/dev/fd", "/proc/self/fd", "/dev/stdin"].iter().any(|start| path.starts_with(start))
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
                    MailFile { locator, relative: String::new(), kind, named: true, stamp: None }
                }
                Some(directory) => {
                    let Some(name) = directory.names.next() else {
                        self.open.pop();
                        continue;
                    };
                    MailFile {
                        locator: Locator::file(directory.path.join(&name)),
                        relative: [&*directory.relative, &name.to_string_lossy()].concat(),
                        kind: directory.kind,
                        named: false,
                        stamp: None,
                    }
                }
            };
            if let Some(found) = self.visit(file).transpose() {
                return Some(found);
            }
        }
    }
}
