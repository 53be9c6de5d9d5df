//! The descent through a file's containers to its messages.
//!
//! A [`Reading`] looks at the head of a stream and either hands a message to its sink or opens the
//! container and looks again. Opening one message is the same descent, with seeks where a scan reads.

mod archive;
mod store;

use std::borrow::Cow;
use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use super::bookkeeping::is_bookkeeping;
use super::format::{Format, HEAD, as_first_saved};
use super::mbox::Dialect;
use super::outlook::Converted;
use super::stream::Stream;
use super::unpack::{Inflater, Unpacking, Zstd};
use super::{Failure, Gap, Holder, Locator, Message, Origin, Skip};
use super::{apple, foreign, layout, name};
use crate::extract::MAX_MESSAGE_BYTES;
use crate::formats::outlook::{Item, msg};
use crate::text::{Kind, Unread};

/// Containers inside one another.
const MAX_DEPTH: usize = 8;

pub type Sink<'a> = dyn FnMut(Result<Message, Gap>) -> ControlFlow<()> + 'a;
/// Whether the message with this index, in the file of this name, is wanted.
pub type Wants<'a> = dyn Fn(&str, u64) -> bool + 'a;

/// Gives `sink` the wanted messages in `stream`, which is the content of `file`.
pub fn from_stream(
    file: &Holder,
    stream: &mut Stream,
    wants: &Wants,
    sink: &mut Sink,
) -> ControlFlow<()> {
    let unpacking = &Unpacking::new(file.stamp);
    let mut reading = Reading::new(file, unpacking, wants, sink);
    reading.content(stream, &Place::default());
    if !reading.has_answered && !file.locator.is_whole_file() {
        reading.fail(&Place::default(), "the locator names no message in it");
    }
    reading.flow
}

/// Where a stream lies in its file.
#[derive(Clone, Default)]
struct Place {
    /// The names of the members that enclose it, joined by `/`.
    member: Option<String>,
    /// Where the outermost of them starts.
    at: Option<u64>,
    depth: usize,
}

impl Place {
    fn unpacked(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }

    fn member(&self, name: &str, at: u64) -> Self {
        let member =
            self.member.as_ref().map_or(name.to_owned(), |outer| format!("{outer}/{name}"));
        Self { member: Some(member), at: self.at.or(Some(at)), depth: self.depth + 1 }
    }

    fn id(&self) -> String {
        format!("{}:{}:{}", self.depth, self.at.unwrap_or(0), self.member.as_deref().unwrap_or(""))
    }
}

struct Reading<'a, 's> {
    file: &'a Holder,
    unpacking: &'a Unpacking,
    wants: &'a Wants<'a>,
    sink: &'a mut Sink<'s>,
    flow: ControlFlow<()>,
    /// Nothing more is wanted from this file.
    is_done: bool,
    has_answered: bool,
    /// This is only a look at whether an archive holds mail.
    is_trial: bool,
    /// A fault in a container is met again by each layer around it.
    last_failure: Option<Failure>,
}

impl<'a, 's> Reading<'a, 's> {
    fn new(
        file: &'a Holder,
        unpacking: &'a Unpacking,
        wants: &'a Wants<'a>,
        sink: &'a mut Sink<'s>,
    ) -> Self {
        let (flow, last_failure) = (ControlFlow::Continue(()), None);
        let (is_done, has_answered, is_trial) = (false, false, false);
        Self { file, unpacking, wants, sink, flow, is_done, has_answered, is_trial, last_failure }
    }

    fn content(&mut self, stream: &mut Stream, place: &Place) {
        if let Err(error) = self.by_format(stream, place).and_then(|()| stream.check()) {
            // A fault past the one message that was asked for is no concern of the asker.
            if !self.is_done {
                self.fail(place, error);
            }
        }
    }

    fn by_format(&mut self, stream: &mut Stream, place: &Place) -> io::Result<()> {
        let head = stream.peek(HEAD);
        let head = &head[..head.len().min(HEAD)];
        let format = match (Format::of(head), foreign::by_path(&self.name(place))) {
            (Format::Single, Some(what)) if !Format::Single.is_mail(head) => Format::Foreign(what),
            (format, _) => format,
        };
        if format.is_packed() && place.depth >= MAX_DEPTH {
            return Err(io::Error::other(format!("it is packed more than {MAX_DEPTH} deep")));
        }
        if self.is_trial && format.is_store() {
            self.end_trial();
            return Ok(());
        }
        if matches!(format, Format::Empty | Format::Single)
            && let Some(reason) = self.reason_to_skip(head, place)
            && !format.is_mail(head)
        {
            self.skip(place, reason);
            return Ok(());
        }
        // Its first separator may be damaged or missing.
        let may_be_mbox =
            head.starts_with(b"From ") || layout::is_named_like_mbox(&self.name(place));
        let (unpacking, limit) = (self.unpacking, self.unpacking.message_limit());
        match format {
            Format::Empty if place.member.is_some() => {}
            Format::Empty if self.is_empty_folder() => self.skip(place, "an empty mail folder"),
            Format::Empty => return stream.check().and(Err(io::Error::other("it is empty"))),
            Format::Foreign(what) => return Err(foreign::refusal(what)),
            Format::Gzip => {
                let inflater = Inflater::gzip(stream, unpacking, &place.id());
                self.content(&mut Stream::new(inflater), &place.unpacked());
            }
            Format::Zstd => {
                self.content(&mut Stream::new(Zstd::new(stream, unpacking)?), &place.unpacked());
            }
            Format::Zip if self.is_mailbox(stream, format, place) => self.zip(stream, place)?,
            Format::Tar if self.is_mailbox(stream, format, place) => self.tar(stream, place)?,
            Format::Mbox(Dialect::From) if self.is_delivered(place) => {
                self.message_or_mbox(stream, place)?;
            }
            Format::Single if may_be_mbox => {
                self.message_or_mbox(stream, place)?;
            }
            Format::Mbox(dialect) => self.mbox(stream, dialect, place)?,
            Format::ResavedMbox => {
                let bytes = stream.rest(limit);
                self.mbox(&mut Stream::of(as_first_saved(&bytes)), Dialect::From, place)?;
                if bytes.len() == limit {
                    return Err(io::Error::other("it is too large to read in this encoding"));
                }
            }
            Format::Dbox => self.dbox(stream, place)?,
            Format::Pst => self.pst(stream, place)?,
            _ => self.single(stream, format, place),
        }
        Ok(())
    }

    /// Why a file that starts with `head` is of no interest, unless it is mail.
    fn reason_to_skip(&self, head: &[u8], place: &Place) -> Option<&'static str> {
        let is_member = place.member.is_some();
        let is_named = self.file.named && place.member == self.file.locator.member;
        if !is_named && is_bookkeeping(&self.name(place), head, is_member) {
            return Some("an index or a setting");
        }
        self.file.aside
    }

    /// The path of `place` as the user would write it, or in its archive.
    fn name<'p>(&'p self, place: &'p Place) -> Cow<'p, str> {
        place.member.as_deref().map_or_else(|| self.file.locator.address.text(), Into::into)
    }

    /// The path of `place` below the folder that the user named, or in its archive.
    fn path<'p>(&'p self, place: &'p Place) -> &'p str {
        place.member.as_deref().unwrap_or(&self.file.relative)
    }

    fn is_in_maildir(&self, place: &Place) -> bool {
        let holds = |member| layout::is_in_maildir(member) && layout::may_be_message(member);
        place.member.as_deref().map_or(self.file.kind == Kind::Email, holds)
    }

    /// Whether `place` is named as a mail server names the one message in a file.
    fn is_delivered(&self, place: &Place) -> bool {
        let is_numbered = |name: &str| name.contains(|c: char| c.is_ascii_digit());
        self.is_in_maildir(place) && is_numbered(layout::file_name(&self.name(place)))
    }

    /// Whether this file is how Thunderbird or Apple Mail keep a folder with no mail in it.
    fn is_empty_folder(&self) -> bool {
        let is_folder =
            |path: &Path| path.ends_with("mbox") || path.with_added_extension("msf").exists();
        !self.file.named && self.file.locator.address.path().is_some_and(is_folder)
    }

    /// The file on disk that `place` is the whole of, which can be opened again.
    fn plain_file(&self, place: &Place) -> Option<&Path> {
        self.file.locator.address.path().filter(|_| place.depth == 0 && self.file.stamp.is_some())
    }

    fn single(&mut self, stream: &mut Stream, format: Format, place: &Place) {
        if !self.is_wanted(place, 0) {
            return;
        }
        let is_glance = self.is_trial && format != Format::Compound;
        let most = if is_glance { HEAD } else { self.unpacking.message_limit() };
        let message = self.message(place, self.folder(place, false), stream.rest(most));
        let (mut message, name) = (self.limited(message), self.name(place));
        if self.file.named {
            message.origin.mailbox = name::of(self.file, place.member.as_deref(), true);
        }
        if self.is_in_maildir(place) {
            message.kind = Kind::Email;
            message.origin.deleted = layout::maildir_name(&name).1.contains('T');
        }
        if format == Format::Emlx {
            let path = self.plain_file(place);
            let emlx = apple::read(&message.bytes, &name, path);
            (message.kind, message.lines_before) = (Kind::Email, 1);
            (message.bytes, message.origin.deleted) = (emlx.bytes, emlx.deleted);
            message.missing.extend(emlx.missing);
            // Its file stays the same when Apple Mail downloads an attachment.
            message.stamp = message.stamp.filter(|_| !(emlx.has_outside_parts && path.is_some()));
        } else if format == Format::Compound
            && let Some(Converted { bytes, missing }) = msg::read(&message.bytes).map(Item::convert)
        {
            message = Message { kind: Kind::Email, bytes, missing, ..message };
        } else if let Some(reason) = match format {
            Format::Compound => self.reason_to_skip(&message.bytes, place),
            _ => self.file.aside.filter(|_| format.is_packed()),
        } {
            // Only now is it known that there is no mail in it.
            return self.skip(place, reason);
        }
        if stream.has_failed() {
            message.missing.push(Unread::lost("message", "its file is cut off or damaged"));
        }
        message.named = self.file.named && place.member == self.file.locator.member;
        self.give(Ok(message));
    }

    /// Notes that `message` was cut at this file's limit. The scanner notes its own limit itself.
    fn limited(&self, mut message: Message) -> Message {
        if (self.unpacking.message_limit()..=MAX_MESSAGE_BYTES).contains(&message.bytes.len()) {
            let reason = "it unpacks to far more than its file's size, and only its start was read";
            message.missing.push(Unread::lost("message", reason));
        }
        message
    }

    fn is_wanted(&self, place: &Place, index: u64) -> bool {
        // A file in a Maildir is only opened if it is wanted, and then all that it holds is.
        self.file.kind == Kind::Email || (self.wants)(&self.name(place), index)
    }

    fn folder(&self, place: &Place, is_mbox: bool) -> String {
        match &place.member {
            Some(member) => layout::folder(&format!("{}/{member}", self.file.relative), is_mbox),
            None => layout::folder(&self.file.relative, is_mbox),
        }
    }

    fn locator(&self, place: &Place) -> Locator {
        Locator { member: place.member.clone(), at: place.at, ..self.file.locator.whole() }
    }

    fn message(&self, place: &Place, folder: String, bytes: Vec<u8>) -> Message {
        let landmarks = self.unpacking.landmarks.take();
        Message {
            origin: Origin {
                locator: self.locator(place),
                mailbox: name::of(self.file, place.member.as_deref(), false),
                folder,
                deleted: false,
                landmarks,
            },
            kind: Kind::Auto,
            named: false,
            stamp: self.file.stamp,
            lines_before: 0,
            bytes,
            missing: Vec::new(),
        }
    }

    fn fail(&mut self, place: &Place, cause: impl std::fmt::Display) {
        let failure = Failure::at(&self.locator(place), cause);
        let is_echo = self.last_failure.as_ref().is_some_and(|last| {
            let (inner, outer) = (last.locator.to_string(), failure.locator.to_string());
            last.cause == failure.cause
                && inner.starts_with(outer.split("&at=").next().unwrap_or(&outer))
        });
        if !is_echo {
            self.last_failure = Some(failure.clone());
            self.give(Err(failure.into()));
        }
    }

    fn skip(&mut self, place: &Place, reason: &str) {
        self.give(Err(Skip::gap(self.locator(place), reason)));
    }

    /// Ends a trial with the answer that the archive holds mail.
    fn end_trial(&mut self) {
        (self.flow, self.is_done) = (ControlFlow::Break(()), true);
    }

    fn give(&mut self, result: Result<Message, Gap>) {
        self.has_answered = true;
        if self.flow.is_continue() {
            self.flow = (self.sink)(result);
        }
        self.is_done |= self.flow.is_break();
    }
}
