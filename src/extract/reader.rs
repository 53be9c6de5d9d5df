//! The [`Reader`]: the document being built, and what is left of its budget.
//!
//! Every carrier is a function that takes bytes, the [`Place`] where they were found and the
//! reader, and adds parts to it or says why it cannot. It hands an enclosed file to
//! [`Reader::read`]. Where programs disagree on what the bytes say, it reads them again inside
//! [`Reader::another_way`].

use std::hash::{BuildHasher, Hash};
use std::io::Read;

use foldhash::{HashMap, HashSet};

use super::budget::Budget;
use super::label::{Form, Label};
use super::limits::{MAX_MEMBERS, MAX_READING_DEPTH};
use super::writer::Hiding;
use crate::formats::charset::unify_line_ends;
use crate::formats::sniff::PICTURE;
use crate::text::{Area, Concealment, Document, Part, Picture, Role, Unread};

/// The name of an unread part that is the whole input.
pub const WHOLE_INPUT: &str = "input";

/// Where some content sits in the input.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// Empty for the input itself.
    pub name: String,
    pub role: Role,
    /// How many attachments or archives enclose it.
    pub depth: usize,
    /// How many of those had to be unpacked.
    pub archives: usize,
    /// Which of the document's enclosures it is in.
    pub enclosure: Option<usize>,
}

impl Place {
    /// Something that belongs to this place, such as a mail's subject.
    pub fn piece(&self, name: &str, role: Role) -> Self {
        let name =
            if self.name.is_empty() { name.to_owned() } else { format!("{} > {name}", self.name) };
        let attached = self.role == Role::Attachment && role == Role::Body;
        Self { name, role: if attached { Role::Attachment } else { role }, ..*self }
    }

    /// A file that this place encloses. Its name is cut short here, and is read in full elsewhere.
    pub fn file(&self, name: &str) -> Self {
        let tidy = |c: char| if c.is_control() { ' ' } else { c };
        let name: String = name.chars().take(120).map(tidy).collect();
        Self { depth: self.depth + 1, ..self.piece(&name, Role::Attachment) }
    }

    /// This place, called `name` if it is all of the input or of an enclosure.
    pub fn or_named(&self, name: &str) -> Self {
        let is_enclosure = self.enclosure.is_some() && !self.name.contains('>');
        if self.name.is_empty() || is_enclosure {
            self.piece(name, self.role)
        } else {
            self.clone()
        }
    }

    fn area(&self) -> Area {
        match (self.role, self.name.rsplit(" > ").next()) {
            (Role::Header, Some("subject")) => Area::Subject,
            (Role::Header, Some("from")) => Area::From,
            (Role::Header, _) => Area::OtherHeader,
            _ if self.depth > 0 => Area::Attachment,
            _ => Area::Body,
        }
    }

    fn title(&self) -> &str {
        if self.name.is_empty() { WHOLE_INPUT } else { &self.name }
    }

    /// This place, once one more layer of packing is taken off.
    pub fn unpacked(&self) -> Self {
        Self { archives: self.archives + 1, ..self.clone() }
    }
}

/// What unpacking a byte costs.
const UNPACK_STEPS: usize = 3;
/// What a part costs in the later stages, as a length of text.
const PART_TEXT: usize = 16;
/// How many things may be listed as unread. Past it, only that there are more is.
const MAX_UNREAD: usize = 1000;
const OUT_OF_MEMORY: &str = "it takes more memory to read than one message may hold";

/// The way from a carrier to all the others, none of which it needs to know.
pub struct Carriers {
    pub read: fn(&[u8], Label, &Place, &mut Reader),
    pub read_as: fn(Form, &[u8], Option<&str>, &Place, &mut Reader),
}

pub struct Reader {
    carriers: Carriers,
    pub document: Document,
    pub budget: Budget,
    /// Pictures are kept in the document, and not listed as unread.
    pub keeps_pictures: bool,
    /// MIME parts seen so far.
    pub mime_parts: usize,
    /// Enclosures that have been given a number.
    pub enclosures: usize,
    /// Messages that have been read, at any depth.
    pub mails: usize,
    members: usize,
    /// How often each part name has been asked for.
    names: HashMap<String, usize>,
    /// The other ways of reading that are open, innermost last.
    readings: Vec<&'static str>,
    /// The hashes of what has been read.
    seen: HashSet<u64>,
}

impl Reader {
    /// A reader for an input of `length` bytes.
    pub fn new(length: usize, carriers: Carriers) -> Self {
        let (document, names, readings, seen) = Default::default();
        let (budget, [mime_parts, enclosures, mails, members]) =
            (Budget::for_input(length), [0; 4]);
        Self {
            carriers,
            document,
            budget,
            keeps_pictures: false,
            mime_parts,
            enclosures,
            mails,
            members,
            names,
            readings,
            seen,
        }
    }

    /// Reads a file of any kind.
    pub fn read(&mut self, bytes: &[u8], label: Label, place: &Place) {
        (self.carriers.read)(bytes, label, place, self);
    }

    /// Reads `bytes` as text of the given form.
    pub fn read_as(&mut self, form: Form, bytes: &[u8], charset: Option<&str>, place: &Place) {
        (self.carriers.read_as)(form, bytes, charset, place, self);
    }

    /// Runs `read`, whose parts become [`Role::Reading`]s. `how` says who reads the bytes so.
    pub fn another_way(&mut self, how: &'static str, place: &Place, read: impl FnOnce(&mut Self)) {
        if self.readings.len() == MAX_READING_DEPTH {
            return self.lost(place, "it can be read in too many ways");
        }
        let open = self.readings.len();
        self.readings.push(how);
        read(self);
        self.readings.truncate(open);
    }

    pub fn is_reading_another_way(&self) -> bool {
        !self.readings.is_empty()
    }

    /// Notes `content`, and returns whether to read it: another way must not lead to the same.
    pub fn is_new(&mut self, content: impl Hash) -> bool {
        let hash = self.seen.hasher().hash_one(content);
        self.seen.insert(hash) || self.readings.is_empty()
    }

    /// Adds `part` under the name of `place`, unless it is empty.
    pub fn add(&mut self, place: &Place, mut part: Part) {
        let is_empty = part.text.trim_ascii_start().is_empty() && part.links.is_empty();
        if is_empty || !self.is_new(&part.text) {
            return;
        }
        self.pay_for(&mut part, place);
        if part.text.is_empty() && part.links.is_empty() {
            return;
        }
        (part.role, part.depth, part.enclosure) = (place.role, place.depth, place.enclosure);
        part.area = place.area();
        if let Some(&how) = self.readings.last() {
            let whole = Hiding::new(Concealment::Alternative, how).over(0..part.text.len());
            part.regions = Vec::from_iter(Some(whole).filter(|whole| !whole.range.is_empty()));
            part.role = Role::Reading;
            part.name = self.unique(&format!("{}, read another way", place.name));
        } else {
            part.name = self.unique(&place.name);
        }
        self.document.parts.push(part);
    }

    /// Takes the text of `part` from the budget, and cuts off what there is no room for.
    fn pay_for(&mut self, part: &mut Part, place: &Place) {
        let room = self.budget.text_room();
        let links: usize = part.links.iter().map(|link| link.url.len() / 4).sum();
        if part.text.len() + links > room {
            self.too_much_text(place);
            part.truncate(room);
            part.links = Vec::new();
        }
        self.budget.take_text(room.min(part.text.len() + links + PART_TEXT));
    }

    pub fn too_much_text(&mut self, place: &Place) {
        self.lost(place, "it holds more text than a message of this size may");
    }

    /// Adds plain text that is all visible, or all hidden.
    pub fn add_text<'a>(
        &mut self,
        place: &Place,
        text: impl Into<std::borrow::Cow<'a, str>>,
        hiding: Option<&Hiding>,
    ) {
        let text = unify_line_ends(text.into());
        let regions = hiding.map(|hiding| hiding.over(0..text.len())).into_iter().collect();
        self.add(place, Part { text, regions, ..Part::default() });
    }

    /// Lists content that has no text to get at.
    pub fn opaque(&mut self, place: &Place, reason: impl Into<String>) {
        if self.readings.is_empty() {
            self.list(Unread::opaque(place.title(), reason));
        }
    }

    /// Keeps the file `bytes` if pictures are wanted, and otherwise lists it as unread for this `reason`.
    pub fn picture(&mut self, bytes: &[u8], place: &Place, reason: &str) {
        if !self.keeps_pictures {
            let unread = Unread { is_picture: true, ..Unread::opaque(place.title(), reason) };
            self.readings.is_empty().then(|| self.list(unread));
        } else if self.budget.hold(bytes.len()) {
            let (name, depth) = (place.or_named("picture").name, place.depth);
            self.document.pictures.push(Picture { name, depth, bytes: bytes.to_vec() });
        } else {
            self.opaque(place, "more pictures than one message may hold");
        }
    }

    /// Lists a file that has no text to get at, of this `kind`.
    pub fn sealed(&mut self, bytes: &[u8], place: &Place, kind: &str) {
        if kind == PICTURE { self.picture(bytes, place, kind) } else { self.opaque(place, kind) }
    }

    /// Lists text that was lost to a limit or to damage.
    pub fn lost(&mut self, place: &Place, reason: impl Into<String>) {
        self.list(Unread::lost(place.title(), reason));
    }

    /// Counts one more file in the archive at `place`, and returns whether it may be read.
    pub fn admit_member(&mut self, place: &Place) -> bool {
        self.members += 1;
        if self.members > MAX_MEMBERS {
            self.lost(place, format!("more than {MAX_MEMBERS} files are packed in the input"));
        }
        self.members <= MAX_MEMBERS
    }

    /// Takes `steps` of work for `place`, and returns whether they were there.
    pub fn work(&mut self, steps: usize, place: &Place) -> bool {
        let within = self.budget.work(steps);
        if !within {
            self.lost(place, "it takes more work to read than one message may cost");
        }
        within
    }

    /// Takes `bytes` of memory for `place`, and returns whether they were there.
    pub fn hold(&mut self, bytes: usize, place: &Place) -> bool {
        let within = self.budget.hold(bytes);
        if !within {
            self.lost(place, OUT_OF_MEMORY);
        }
        within
    }

    /// What the next packed file may unpack to. It leaves room for those after it.
    pub fn unpack_room(&self) -> usize {
        (self.budget.bytes_left() / 4).min(self.budget.steps_left() / 4 / UNPACK_STEPS)
    }

    /// Reads as much of a packed file as is sound and there is room for. The bytes stay held.
    pub fn unpack(&mut self, file: impl Read, place: &Place) -> Vec<u8> {
        let (mut bytes, room) = (Vec::new(), self.unpack_room());
        if file.take(room as u64 + 1).read_to_end(&mut bytes).is_err() {
            self.lost(place, "the packed data is damaged");
        }
        if bytes.len() > room {
            bytes.truncate(room);
            self.lost(place, "it unpacks to more than one message may hold");
        }
        bytes.shrink_to_fit();
        self.budget.hold(bytes.len());
        self.budget.work(bytes.len() * UNPACK_STEPS);
        bytes
    }

    fn list(&mut self, unread: Unread) {
        let listed = &mut self.document.unread;
        let unread = match listed.len() {
            ..MAX_UNREAD => unread,
            _ => Unread { part: WHOLE_INPUT.into(), reason: "more parts".into(), ..unread },
        };
        if !listed.iter().rev().take(4).any(|listed| *listed == unread) {
            listed.push(unread);
        }
    }

    fn unique(&mut self, wanted: &str) -> String {
        // Most documents have a handful of parts, and need no table.
        let parts = &self.document.parts;
        if self.names.is_empty() {
            if parts.len() < 16 && parts.iter().all(|part| part.name != wanted) {
                return wanted.to_owned();
            }
            self.names.extend(parts.iter().map(|part| (part.name.clone(), 1)));
        }
        let mut name = wanted.to_owned();
        loop {
            let count = self.names.entry(name.clone()).or_default();
            *count += 1;
            if *count == 1 {
                return name;
            }
            name = format!("{name} ({count})");
        }
    }
}
