//! Raw bytes to a [`Document`]. No I/O happens here.
//!
//! [`carrier`] hands some bytes to the one module that reads their format. Each writes its text
//! through a [`writer::Writer`] and adds the part to the [`Reader`], which also keeps the list of
//! what was not read. Its [`budget`] and the [`limits`] bound all of it.

mod archive;
mod budget;
mod calendar;
mod carrier;
mod color;
mod compound;
mod data;
mod html;
mod id;
mod label;
mod limits;
mod look;
mod mail;
mod office;
mod outlook;
mod pdf;
mod picture;
mod prose;
mod reader;
mod rtf;
mod signed;
#[cfg(test)]
mod tests;
mod tools;
mod writer;

use self::carrier::CARRIERS;
pub use self::data::Value;
use self::label::{Form, Label};
pub use self::limits::{MAX_MESSAGE_BYTES, MAX_PIXELS};
#[cfg(feature = "cli")]
pub use self::reader::WHOLE_INPUT;
use self::reader::{Place, Reader};
#[cfg(feature = "cli")]
pub use self::{mail::is_mail, prose::is_sentence};
use crate::formats::charset::{self, likeliest};
use crate::formats::sniff;
use crate::text::{Document, Kind};

/// Reads `bytes` as `kind`. What cannot be read is listed in the document's `unread`.
#[cfg(any(test, fuzzing, feature = "cli", feature = "train"))]
pub fn extract(bytes: &[u8], kind: Kind) -> Document {
    extract_keeping(bytes, kind, false)
}

/// The same, with its pictures in the document if it `keeps_pictures`.
pub fn extract_keeping(bytes: &[u8], kind: Kind, keeps_pictures: bool) -> Document {
    let (mut reader, place) = (Reader::new(bytes.len(), CARRIERS), Place::default());
    reader.keeps_pictures = keeps_pictures;
    if bytes.len() > MAX_MESSAGE_BYTES {
        reader.lost(&place, format!("only the first {} MiB were read", MAX_MESSAGE_BYTES >> 20));
    }
    let bytes = &bytes[..bytes.len().min(MAX_MESSAGE_BYTES)];
    let resaved = resaved_mail(bytes, kind);
    let bytes = resaved.as_deref().map_or(bytes, str::as_bytes);
    let found = match kind {
        Kind::Email if !sniff::is_file(bytes) => Kind::Email,
        Kind::Auto | Kind::Email if mail::starts_with_header(bytes) => Kind::Email,
        Kind::Html if !sniff::has_signature(bytes) => Kind::Html,
        _ if sniff::is_file(bytes) => Kind::Auto,
        Kind::Auto if tools::is_tools(bytes) => Kind::Tools,
        kind => kind,
    };
    let is_led = matches!(found, Kind::Auto | Kind::Email)
        && mail::lead(bytes) > 0
        && !sniff::has_signature(bytes);
    let message =
        (found == Kind::Email).then(|| mail::Entity::message(bytes, 0, &mut reader.mime_parts));
    // The id goes by the bytes as they stand, whatever is made of them below.
    reader.document.id = message.as_ref().map_or_else(|| id::of_bytes(bytes), id::of_message);
    match (found, message) {
        _ if is_led => reader.document.email = Some(mail::read_bytes(bytes, &place, &mut reader)),
        (_, Some(message)) => {
            let email = mail::read(&message, &place, &mut reader);
            reader.document.vouched = mail::vouched(&message, &email);
            reader.document.email = Some(email);
        }
        (Kind::Html, _) => reader.read_as(Form::Page, bytes, None, &place),
        (Kind::Text, _) => reader.read_as(Form::Plain, bytes, None, &place),
        (Kind::Tools, _) => tools::read(&likeliest(bytes, None), &place, &mut reader),
        _ => reader.read(bytes, Label::default(), &place),
    }
    let is_for_a_model = found == Kind::Tools;
    Document { is_for_a_model, ..reader.document }
}

/// Reads the texts that a tool answered with, and gives the keys and values among them.
pub fn extract_result(texts: &[&str]) -> (Document, Vec<Value>) {
    let whole = texts.join("\n");
    let mut reader = Reader::new(whole.len(), CARRIERS);
    reader.document.id = id::of_bytes(whole.as_bytes());
    let values = data::read_result(texts, &mut reader);
    (reader.document, values)
}

/// Mail that an editor saved as UTF-16 or with bare carriage returns, as it was before.
fn resaved_mail(bytes: &[u8], kind: Kind) -> Option<String> {
    let head = &bytes[..bytes.len().min(1024)];
    let wide = head.iter().take(4).any(|&byte| byte == 0) && !charset::is_binary(bytes);
    let bare_returns = memchr::memchr(b'\n', head).is_none() && head.contains(&b'\r');
    (matches!(kind, Kind::Auto | Kind::Email) && (wide || bare_returns))
        .then(|| charset::unify_line_ends(likeliest(bytes, None)))
        .filter(|text| mail::is_mail(text.as_bytes()))
}
