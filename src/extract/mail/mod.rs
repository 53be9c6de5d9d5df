//! Mail: a message's header fields, bodies and attachments, as parts.
//!
//! [`mime`] cuts the message into a tree of [`Entity`]s. This module walks it, decides which body a
//! person is shown, and hands each attachment to [`carrier`].

mod alternative;
mod header;
mod mime;
pub mod transfer;

use mail_parser::Addr;

pub use self::header::Field;
pub use self::mime::{Body, Entity};
use super::carrier::{self, Label};
use super::prose::has_prose;
use super::reader::{Place, Reader};
use super::writer::Hiding;
use super::{charset, html};
use crate::text::{Concealment, Email, Role};

/// The fields that mail programs show, each of which becomes a part.
const SHOWN: [&str; 10] = [
    "subject",
    "from",
    "sender",
    "reply-to",
    "to",
    "cc",
    "bcc",
    "comments",
    "keywords",
    "content-description",
];

/// Whether `bytes` start with the header of a mail.
pub fn is_mail(bytes: &[u8]) -> bool {
    const TYPICAL: [&str; 10] = [
        "from",
        "to",
        "subject",
        "date",
        "received",
        "message-id",
        "mime-version",
        "content-type",
        "return-path",
        "delivered-to",
    ];
    let mut head = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    if head.starts_with(b"From ") || head.starts_with(b">From ") {
        head = &head[memchr::memchr(b'\n', head).map_or(0, |at| at + 1)..];
    }
    let (fields, _) = header::split(&head[..head.len().min(1 << 17)]);
    TYPICAL.iter().filter(|name| fields.iter().any(|field| field.is(name))).nth(1).is_some()
}

/// Reads a message that was found inside something else.
pub fn read_attached(bytes: &[u8], place: &Place, reader: &mut Reader) {
    let message = Entity::message(bytes, place.depth * 4, &mut reader.mime_parts);
    read(&message, place, reader);
}

/// Adds the parts of `message`, and returns its header.
pub fn read(message: &Entity, place: &Place, reader: &mut Reader) -> Email {
    let charset = first_charset(message);
    let mut email = Email::default();
    for name in SHOWN {
        for field in message.fields.iter().filter(|field| field.is(name)) {
            let text = field.text(charset);
            match name {
                "subject" if email.subject.is_empty() => email.subject = text.trim().to_owned(),
                "from" => {
                    let authors = field.addresses(charset);
                    let bare = authors.iter().filter_map(Addr::address);
                    email.senders.extend(bare.map(str::to_lowercase));
                    if email.from.is_empty() {
                        email.from = authors.iter().map(written).collect::<Vec<_>>().join(", ");
                    }
                }
                "to" | "cc" => email.to.extend(field.addresses(charset).iter().map(written)),
                _ => {}
            }
            reader.add_text(&place.piece(name, Role::Header), text, None);
        }
    }
    if let Some(date) = message.field("date").and_then(Field::date) {
        (email.date, email.timestamp) = (Some(date.to_rfc3339()), Some(date.to_timestamp()));
    }
    let mut walk = Walk { reader, message: place, attachments: Vec::new() };
    walk.other_fields(message, &SHOWN);
    walk.entity(message, Role::Body);
    email.attachments = walk.attachments;
    if !email.attachments.is_empty() {
        let names = email.attachments.join("\n");
        reader.add_text(&place.piece("attachment names", Role::Header), names, None);
    }
    email
}

struct Walk<'a> {
    reader: &'a mut Reader,
    message: &'a Place,
    attachments: Vec<String>,
}

impl Walk<'_> {
    /// Reads `entity`. Any body text in it has the given role.
    fn entity(&mut self, entity: &Entity, role: Role) {
        match &entity.body {
            Body::Parts(parts) => {
                parts.iter().for_each(|part| self.other_fields(part, &[]));
                match &*entity.media_type {
                    "multipart/alternative" => self.alternatives(parts, role),
                    _ => parts.iter().for_each(|part| self.entity(part, role)),
                }
            }
            Body::Message(message) => {
                let place = self.attachment(entity);
                read(message, &place, self.reader);
            }
            Body::Data(data) if is_body(entity) => self.body(entity, data, role),
            Body::Data(data) => {
                let place = self.attachment(entity);
                let label =
                    Label { media_type: &entity.media_type, charset: entity.charset.as_deref() };
                carrier::read(data, label, &place, self.reader);
            }
            Body::OverLimit(data, limit) => {
                let place = self.message.piece("body", role);
                self.reader.lost(&place, limit);
                self.reader.add_text(&place, charset::decode_text(data), None);
            }
        }
        for text in &entity.outside {
            // Programs differ on whether they show it, and lists put their footers there.
            let hiding = Hiding::new(Concealment::Comment, "outside the MIME parts");
            let place = self.message.piece("between parts", Role::Alternative);
            // The usual notice says nothing. Any other wording is scanned, as open text.
            match is_mime_notice(text) {
                true if text
                    .eq_ignore_ascii_case(b"This is a multi-part message in MIME format.") => {}
                notice => self.reader.add_text(
                    &place,
                    charset::decode_text(text),
                    Some(&hiding).filter(|_| !notice),
                ),
            }
        }
    }

    fn body(&mut self, entity: &Entity, data: &[u8], role: Role) {
        let charset = entity.charset.as_deref();
        if entity.media_type == "text/html" {
            let place = self.message.piece("body (HTML)", role);
            html::read(&html::decode(data, charset), &place, self.reader);
        } else {
            let place = self.message.piece("body", role);
            carrier::read_text(data, charset, &place, self.reader);
        }
    }

    /// A person is shown the last alternative that their program can draw: HTML if there is any.
    fn alternatives(&mut self, parts: &[Entity], role: Role) {
        let shown = ["text/html", "text/plain"]
            .iter()
            .find_map(|wanted| parts.iter().rposition(|part| has_body(part, wanted)));
        let Some(shown) = shown else {
            return parts.iter().for_each(|part| self.entity(part, role));
        };
        let start = self.reader.document.parts.len();
        self.entity(&parts[shown], role);
        let end = self.reader.document.parts.len();
        for (_, part) in parts.iter().enumerate().filter(|&(index, _)| index != shown) {
            self.entity(part, Role::Alternative);
        }
        let (shown, others) = self.reader.document.parts[start..].split_at_mut(end - start);
        let here = |part: &&mut crate::text::Part| part.depth == self.message.depth;
        let others = others.iter_mut().filter(here).filter(|part| part.role == Role::Alternative);
        alternative::mark(others, shown);
    }

    fn attachment(&mut self, entity: &Entity) -> Place {
        self.attachments.extend(entity.file_name.clone());
        self.message.file(entity.file_name.as_deref().unwrap_or(match &*entity.media_type {
            _ if entity.is_message() => "attached mail",
            "text/calendar" => "invite",
            media_type => media_type,
        }))
    }

    /// Reads the fields that hold sentences, apart from those in `done`. No mail program shows
    /// them, but a model that is given the source does see them.
    fn other_fields(&mut self, entity: &Entity, done: &[&str]) {
        let mut text = String::new();
        for field in &entity.fields {
            if (field.name.is_empty() || has_prose(field.value))
                && !done.iter().any(|name| field.is(name))
            {
                if !field.name.is_empty() {
                    text.extend([&String::from_utf8_lossy(field.name), ": "]);
                }
                text.extend([&field.text(None), "\n"]);
            }
        }
        if !text.is_empty() {
            self.reader.add_text(&self.message.piece("other headers", Role::Header), text, None);
        }
    }
}

/// Whether a mail program draws this part in the message pane.
fn is_body(entity: &Entity) -> bool {
    let drawn = matches!(&*entity.media_type, "text/plain" | "text/html")
        || entity.media_type.starts_with("multipart/");
    drawn
        && !entity.attached
        && entity.file_name.is_none()
        && matches!(&entity.body, Body::Data(data) if is_drawn_as_text(entity, data))
}

/// Control characters do not stop a mail program from drawing HTML.
fn is_drawn_as_text(entity: &Entity, data: &[u8]) -> bool {
    if entity.media_type == "text/html" {
        !carrier::has_signature(data)
    } else {
        !carrier::is_file(data)
    }
}

fn has_body(entity: &Entity, media_type: &str) -> bool {
    match &entity.body {
        Body::Parts(parts) => parts.iter().any(|part| has_body(part, media_type)),
        Body::Data(data) => {
            entity.media_type == media_type
                && !data.trim_ascii_start().is_empty()
                && is_body(entity)
        }
        _ => false,
    }
}

/// The charset of the first text, which is the best guess for unlabelled bytes in the header.
fn first_charset<'a>(entity: &'a Entity) -> Option<&'a str> {
    let own =
        entity.charset.as_deref().filter(|label| !label.to_ascii_lowercase().contains("utf-"));
    match &entity.body {
        Body::Parts(parts) => parts.iter().find_map(first_charset),
        _ => own,
    }
}

/// Whether `text` is the customary preamble, which tells old programs what MIME is.
fn is_mime_notice(text: &[u8]) -> bool {
    let names = |term: &[u8]| text.windows(term.len()).any(|word| word.eq_ignore_ascii_case(term));
    text.len() < 400 && (names(b"mime") || names(b"multipart"))
}

fn written(address: &Addr) -> String {
    match (address.name(), address.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().to_owned(),
    }
}
