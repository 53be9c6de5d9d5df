//! The descent through a file's containers to its messages.
//!
//! A [`Reading`] looks at the head of a stream and either hands a message to its sink or opens the
//! container and looks again. Opening one message is the same descent, with skips where a scan reads.

use std::fs::File;
use std::io::{self, BufRead};
use std::ops::ControlFlow;

use super::format::{Format, HEAD, as_first_saved};
use super::mbox::{self, Mbox};
use super::outlook::{self, Converted, Pst};
use super::stream::{Exactly, Source, Stream};
use super::unpack::{Inflater, Unpacking, Zstd};
use super::{Failure, Locator, MailFile, Message, Origin};
use super::{apple, labels, layout, tar, zip};
use crate::extract::MAX_MESSAGE_BYTES;
use crate::{Kind, Unread};

/// Containers inside one another.
const MAX_DEPTH: usize = 8;
/// An archive up to this size that holds no mail is scanned whole, as it would be if attached.
const SMALL_ARCHIVE: usize = 16 << 20;

pub type Sink<'a> = dyn FnMut(Result<Message, Failure>) -> ControlFlow<()> + 'a;
/// Whether the message with this index, in the file of this name, is wanted.
pub type Wants<'a> = dyn Fn(&str, u64) -> bool + 'a;

/// Gives `sink` the wanted messages in `stream`, which is the content of `file`.
pub fn from_stream(
    file: &MailFile,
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
    file: &'a MailFile,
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
        file: &'a MailFile,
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
        let format = Format::of(head);
        let is_named = self.file.named && place.member.is_none();
        let is_packed = matches!(format, Format::Gzip | Format::Zstd | Format::Zip | Format::Tar);
        if !is_named
            && layout::is_bookkeeping(self.path(place))
            && !format.is_mail(head)
            && !is_packed
        {
            return Ok(());
        }
        if is_packed && place.depth >= MAX_DEPTH {
            return Err(io::Error::other(format!("it is packed more than {MAX_DEPTH} deep")));
        }
        let unpacking = self.unpacking;
        match format {
            Format::Empty if place.member.is_some() || self.is_empty_folder() => {}
            Format::Empty => return stream.check().and(Err(io::Error::other("it is empty"))),
            Format::Gzip => {
                let inflater = Inflater::gzip(stream, unpacking, &place.id());
                self.content(&mut Stream::new(inflater), &place.unpacked());
            }
            Format::Zstd => {
                self.content(&mut Stream::new(Zstd::new(stream, unpacking)?), &place.unpacked());
            }
            _ if self.is_in_maildir(place) => self.single(stream, format, place),
            Format::Zip if self.is_mailbox(stream, format, place) => self.zip(stream, place)?,
            Format::Tar if self.is_mailbox(stream, format, place) => self.tar(stream, place)?,
            Format::Mbox => self.mbox(stream, place)?,
            Format::ResavedMbox => {
                let bytes = stream.rest(MAX_MESSAGE_BYTES);
                self.mbox(&mut Stream::of(as_first_saved(&bytes)), place)?;
                if bytes.len() == MAX_MESSAGE_BYTES {
                    return Err(io::Error::other("it is too large to read in this encoding"));
                }
            }
            Format::Pst => self.pst(stream, place)?,
            _ => self.single(stream, format, place),
        }
        Ok(())
    }

    /// The path of `place` below the folder that the user named, or in its archive.
    fn path<'p>(&'p self, place: &'p Place) -> &'p str {
        place.member.as_deref().unwrap_or(&self.file.relative)
    }

    fn is_in_maildir(&self, place: &Place) -> bool {
        place.member.as_deref().map_or(self.file.kind == Kind::Email, layout::is_in_maildir)
    }

    /// Whether this file is how Thunderbird or Apple Mail keep a folder with no mail in it.
    fn is_empty_folder(&self) -> bool {
        let path = &self.file.locator.path;
        !self.file.named && (path.ends_with("mbox") || path.with_added_extension("msf").exists())
    }

    /// Whether an archive is to be read as a folder, and not as one document.
    fn is_mailbox(&self, stream: &mut Stream, format: Format, place: &Place) -> bool {
        if format == Format::Zip
            && let Ok(Some(first)) = zip::header(&mut Stream::of(stream.peek(HEAD).to_vec()))
            && zip::opens_a_document(&first.name)
        {
            return false;
        }
        if self.is_trial || (place.member.is_none() && self.file.locator.member.is_some()) {
            return true;
        }
        let whole = stream.peek(SMALL_ARCHIVE);
        if whole.len() >= SMALL_ARCHIVE {
            return true;
        }
        let mut sink = |found: Result<Message, _>| match found {
            Ok(message) if message.kind == Kind::Email => ControlFlow::Break(()),
            Ok(message) if Format::Single.is_mail(&message.bytes) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        let file = MailFile { locator: Locator::default(), ..self.file.clone() };
        let unpacking = Unpacking::trial();
        let mut trial = Reading::new(&file, &unpacking, &|_, _| true, &mut sink);
        trial.is_trial = true;
        trial.content(&mut Stream::of(whole.to_vec()), place);
        trial.flow.is_break()
    }

    /// Goes straight to the member that the locator names, if it says where that is.
    fn seek_member(&self, stream: &mut Stream, place: &Place) -> io::Result<()> {
        stream.skip(self.file.locator.at.filter(|_| place.member.is_none()).unwrap_or(0))
    }

    /// Reads a member, unless the locator names another.
    fn visit(&mut self, content: io::Result<&mut Stream>, place: &Place) {
        let (name, wanted) = (self.path(place), self.file.locator.member.as_deref());
        let within = |inner: &str, outer| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if wanted.is_none_or(|wanted| within(wanted, name) || within(name, wanted)) {
            let is_last = wanted == Some(name);
            match content {
                Ok(stream) => self.content(stream, place),
                Err(error) => self.fail(place, error),
            }
            self.is_done |= is_last;
        }
    }

    fn zip(&mut self, stream: &mut Stream, place: &Place) -> io::Result<()> {
        self.seek_member(stream, place)?;
        while !self.is_done
            && let at = stream.position()
            && let Some(header) = zip::header(stream)?
        {
            let inner = place.member(&header.name, at);
            zip::member(stream, &header, self.unpacking, &inner.id(), &mut |content| {
                self.visit(content, &inner);
                !self.is_done
            })?;
        }
        Ok(())
    }

    fn tar(&mut self, stream: &mut Stream, place: &Place) -> io::Result<()> {
        self.seek_member(stream, place)?;
        while !self.is_done
            && let at = stream.position()
            && let Some(tar::Header { name, size }) = tar::header(stream)?
        {
            let mut content = Exactly { source: &mut *stream, left: size };
            self.visit(Ok(&mut Stream::sized(&mut content, size)), &place.member(&name, at));
            if !self.is_done {
                let left = content.left.saturating_add(size.wrapping_neg() % tar::BLOCK);
                stream.skip(left)?;
            }
        }
        Ok(())
    }

    fn mbox(&mut self, stream: &mut Stream, place: &Place) -> io::Result<()> {
        let Locator { index: wanted, offset, .. } = self.file.locator;
        let lead = mbox::lead(stream.peek(HEAD));
        let mut lines = memchr::memchr_iter(b'\n', &stream.peek(lead)[..lead]).count() as u64;
        match offset {
            Some(offset) => stream.skip(offset)?,
            None => stream.consume(lead),
        }
        if !mbox::is_separator(stream.peek(HEAD)) {
            return stream.check().and(Err(io::Error::other("no message starts at that offset")));
        }
        let (mbox, folder) = (Mbox::new(), self.folder(place, true));
        let mut index = offset.and(wanted).unwrap_or(1);
        while !self.is_done
            && let start = stream.position()
            && let Some(entry) = mbox.next(stream)
        {
            if wanted.is_none_or(|wanted| wanted == index) && self.is_wanted(place, index) {
                let labels = labels::of(&entry.bytes);
                let folder = labels.folder.unwrap_or_else(|| folder.clone());
                let mut message = self.message(place, folder, entry.bytes);
                (message.origin.locator.index, message.origin.locator.offset) =
                    (Some(index), Some(start));
                (message.kind, message.origin.deleted) = (Kind::Email, labels.deleted);
                message.named = wanted.or(offset).is_some();
                message.lines_before = lines + 1;
                if stream.peek(1).is_empty() && stream.has_failed() {
                    message.missing.push(Unread::lost("message", "its mailbox is cut off"));
                }
                self.is_done = message.named;
                self.give(Ok(message));
            }
            (index, lines) = (index.saturating_add(1), lines + entry.lines);
        }
        Ok(())
    }

    fn pst(&mut self, stream: &mut Stream, place: &Place) -> io::Result<()> {
        if self.is_trial {
            let message = self.message(place, String::new(), Vec::new());
            self.give(Ok(Message { kind: Kind::Email, ..message }));
            return Ok(());
        }
        let pst = match self.file.stamp {
            Some(_) if place.depth == 0 => Pst::open(File::open(&self.file.locator.path)?)?,
            stamp => Pst::spooled(stream, stamp.map(|stamp| (stamp, place.id())))?,
        };
        let (outer, wanted) = (self.folder(place, true), self.file.locator.node);
        let mut listing = pst.listing(wanted);
        while !self.is_done
            && let Some(listed) = listing.next()
        {
            let (folder, node) = match listed {
                Ok((_, node)) if !self.is_wanted(place, (node.id >> 5).into()) => continue,
                Ok(listed) => listed,
                Err(error) => {
                    self.fail(place, error);
                    continue;
                }
            };
            let folder = format!("{outer}/{folder}").trim_matches('/').to_owned();
            let mut message = self.message(place, folder, Vec::new());
            message.origin.locator.node = Some(node.id);
            let result = match pst.message(node) {
                Ok(Converted { bytes, missing }) => Ok(Message {
                    kind: Kind::Email,
                    named: wanted.is_some(),
                    bytes,
                    missing,
                    ..message
                }),
                Err(error) => Err(Failure::at(&message.origin.locator, error)),
            };
            self.give(result);
        }
        Ok(())
    }

    fn single(&mut self, stream: &mut Stream, format: Format, place: &Place) {
        if !self.is_wanted(place, 0) {
            return;
        }
        let most =
            if self.is_trial && format != Format::Compound { HEAD } else { MAX_MESSAGE_BYTES + 1 };
        let mut message = self.message(place, self.folder(place, false), stream.rest(most));
        let path = &self.file.locator.path;
        let name = place.member.as_deref().map_or_else(|| path.to_string_lossy(), Into::into);
        if self.is_in_maildir(place) {
            message.kind = Kind::Email;
            message.origin.deleted = layout::maildir_name(&name).1.contains('T');
        }
        if format == Format::Emlx {
            let emlx = apple::read(&message.bytes, &name, (place.depth == 0).then_some(path));
            (message.kind, message.lines_before) = (Kind::Email, 1);
            (message.bytes, message.missing) = (emlx.bytes, emlx.missing);
            message.origin.deleted = emlx.deleted;
        } else if format == Format::Compound
            && let Some(Converted { bytes, missing }) = outlook::read_msg(&message.bytes)
        {
            message = Message { kind: Kind::Email, bytes, missing, ..message };
        }
        if stream.has_failed() {
            message.missing.push(Unread::lost("message", "its file is cut off or damaged"));
        }
        message.named = self.file.named && place.member == self.file.locator.member;
        self.give(Ok(message));
    }

    fn is_wanted(&self, place: &Place, index: u64) -> bool {
        match &place.member {
            Some(member) => (self.wants)(member, index),
            None => (self.wants)(&self.file.locator.path.to_string_lossy(), index),
        }
    }

    fn folder(&self, place: &Place, is_mbox: bool) -> String {
        match &place.member {
            Some(member) => layout::folder(&format!("{}/{member}", self.file.relative), is_mbox),
            None => layout::folder(&self.file.relative, is_mbox),
        }
    }

    fn locator(&self, place: &Place) -> Locator {
        Locator {
            member: place.member.clone(),
            at: place.at,
            ..Locator::file(&self.file.locator.path)
        }
    }

    fn message(&self, place: &Place, folder: String, bytes: Vec<u8>) -> Message {
        let landmarks = self.unpacking.landmarks.take();
        Message {
            origin: Origin { locator: self.locator(place), folder, deleted: false, landmarks },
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
            let (inner, outer) = (last.path.to_string_lossy(), failure.path.to_string_lossy());
            last.cause == failure.cause
                && inner.starts_with(outer.split("&at=").next().unwrap_or(&outer))
        });
        if !is_echo {
            self.last_failure = Some(failure.clone());
            self.give(Err(failure));
        }
    }

    fn give(&mut self, result: Result<Message, Failure>) {
        self.has_answered = true;
        if self.flow.is_continue() {
            self.flow = (self.sink)(result);
        }
        self.is_done |= self.flow.is_break();
    }
}
