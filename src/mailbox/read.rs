//! One file to its messages, and a locator to its message.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;

use super::container::{Sink, Wants, from_stream};
use super::stream::Stream;
use super::{Failure, Locator, MailFile, Message, Stamp, Walk};
use crate::Kind;

/// Gives `sink` the wanted messages in `file`, which is recognised by its content.
pub fn messages(file: &MailFile, wants: &Wants, sink: &mut Sink) -> ControlFlow<()> {
    let path = &file.locator.path;
    if file.locator.is_stdin() {
        return from_stream(file, &mut Stream::new(io::stdin()), wants, sink);
    }
    if file.kind == Kind::Email && !wants(&path.to_string_lossy(), 0) {
        return ControlFlow::Continue(());
    }
    let opened = match File::open(path) {
        Ok(opened) => opened,
        Err(error) => return sink(Err(Failure::new(path, error))),
    };
    let size = file.stamp.map_or(u64::MAX, |stamp| stamp.size);
    from_stream(file, &mut Stream::sized(&opened, size), wants, sink)?;
    let has_changed = |then: Stamp| {
        let now = opened.metadata().map(|metadata| Stamp::of(&metadata));
        now.is_ok_and(|now| (now.size, now.modified) != (then.size, then.modified))
    };
    if file.locator.is_whole_file() && file.stamp.is_some_and(has_changed) {
        return sink(Err(Failure::new(path, "it changed during the scan, so mail may be missed")));
    }
    ControlFlow::Continue(())
}

/// The one message that `locator` names.
pub fn open(locator: &Locator) -> Result<Message, Failure> {
    let mut found = Vec::new();
    let mut sink = |result| {
        found.push(result);
        if found.len() < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let _ = Walk::new(vec![locator.clone()]).try_for_each(|file| match file {
        Ok(file) => messages(&file, &|_, _| true, &mut sink),
        Err(failure) => sink(Err(failure)),
    });
    let mut found = found.into_iter();
    match (found.next(), found.next()) {
        (Some(only), None) | (_, Some(only @ Err(_))) => only,
        (None, _) => Err(Failure::new(&locator.path, "it holds no message")),
        _ => Err(Failure::new(&locator.path, "it holds several messages; name one by its locator")),
    }
}
