//! One file to its messages, and a locator to its message.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::iter::once;

use super::mbox::{Mbox, is_separator};
use super::{Failure, Locator, MailFile, Message, Origin, Walk};
use crate::Kind;
use crate::extract::MAX_MESSAGE_BYTES;

pub type Messages = Box<dyn Iterator<Item = Result<Message, Failure>> + Send>;

/// The messages in `file`, which is recognised by its content.
pub fn messages(file: MailFile) -> Messages {
    let path = file.locator.path.clone();
    start(file).unwrap_or_else(|error| Box::new(once(Err(Failure::new(&path, error)))))
}

/// The one message that `locator` names.
pub fn open(locator: &Locator) -> Result<Message, Failure> {
    let mut found = Walk::new(vec![locator.clone()]).flat_map(|file| match file {
        Ok(file) => messages(file),
        Err(failure) => Box::new(once(Err(failure))),
    });
    match (found.next(), found.next()) {
        (Some(only), None) => only,
        (None, _) => Err(Failure::new(&locator.path, "it holds no message")),
        _ => Err(Failure::new(&locator.path, "it holds several messages; name one by its locator")),
    }
}

fn start(file: MailFile) -> io::Result<Messages> {
    let offset = file.locator.offset.unwrap_or_default();
    let source: Box<dyn Read + Send> = if file.locator.is_stdin() {
        Box::new(io::stdin())
    } else {
        let mut opened = File::open(&file.locator.path)?;
        if offset > 0 {
            opened.seek(SeekFrom::Start(offset))?;
        }
        Box::new(opened)
    };
    let mut reader = BufReader::with_capacity(1 << 16, source);
    let head = reader.fill_buf()?;
    if head.is_empty() {
        return Err(io::Error::other("it is empty"));
    }
    let first_line = head.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let is_mbox = file.kind != Kind::Email && is_separator(first_line);
    let MailFile { locator, folder, kind, named, stamp } = file;
    if !is_mbox {
        let mut bytes = Vec::new();
        reader.take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        let origin = Origin { locator, folder, deleted: false };
        return Ok(Box::new(once(Ok(Message {
            origin,
            kind,
            named,
            stamp,
            lines_before: 0,
            bytes,
        }))));
    }
    let one = !locator.is_whole_file();
    let first = if locator.offset.is_some() { locator.index.unwrap_or(1) } else { 1 };
    let skipped = locator.index.unwrap_or(first).saturating_sub(first) as usize;
    let all = Mbox::new(reader, offset).zip(first..).skip(skipped).map(move |(message, index)| {
        let (offset, lines_before, bytes) =
            message.map_err(|error| Failure::new(&locator.path, error))?;
        let locator = Locator { index: Some(index), offset: Some(offset), ..locator.clone() };
        let origin = Origin { locator, folder: folder.clone(), deleted: false };
        Ok(Message { origin, kind: Kind::Email, named: one, stamp, lines_before, bytes })
    });
    Ok(Box::new(all.take(if one { 1 } else { usize::MAX })))
}
