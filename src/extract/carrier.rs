//! Hands a file to the module that reads it, by its content.
//!
//! A file can be two things at once. Many programs go by its label, so where that says text or
//! HTML and the content says otherwise, it is read both ways.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::label::{Form, Label};
use super::limits::MAX_ARCHIVE_DEPTH;
use super::reader::{Carriers, Place, Reader};
use super::{
    archive, calendar, compound, data, html, mail, outlook, pdf, picture, prose, rtf, signed,
};
use crate::formats::sniff::{PICTURE, Readable, has_signature, opaque_kind};
use crate::formats::{charset, transfer};

type Carrier = fn(&[u8], &Place, &mut Reader);

/// What the [`Reader`] hands an enclosed file to.
pub const CARRIERS: Carriers = Carriers { read, read_as };

fn carrier_of(format: Readable) -> Carrier {
    match format {
        Readable::Zip => archive::zip::read,
        Readable::Gzip => archive::gzip::read,
        Readable::Tar => archive::tar::read,
        Readable::Compound => compound::read,
        Readable::Tnef => outlook::read_tnef,
        Readable::Signed => signed::read,
        Readable::Pdf => pdf::read,
        Readable::Rtf => rtf::read,
    }
}

/// Reads a file of any kind.
fn read(bytes: &[u8], label: Label, place: &Place, reader: &mut Reader) {
    if place.archives > MAX_ARCHIVE_DEPTH {
        return reader.lost(place, format!("files are packed more than {MAX_ARCHIVE_DEPTH} deep"));
    }
    if !reader.work(bytes.len() + 10_000, place) || !reader.is_new((bytes, label)) {
        return;
    }
    if opaque_kind(bytes) == Some(PICTURE) {
        guarded(picture::read_notes, bytes, place, reader);
    }
    let found = read_by_content(bytes, label, place, reader);
    // A model may be handed any file that is valid text, just as it is.
    let is_text =
        || has_signature(bytes) && !charset::is_binary(bytes) && std::str::from_utf8(bytes).is_ok();
    let declared = label.form().or_else(|| is_text().then_some(Form::Plain));
    // These two are text with some syntax, and are read in full.
    let is_read_in_full = label.media_type != "text/plain"
        && (found == Some(Form::Calendar) || Readable::of(bytes) == Some(Readable::Rtf))
        && label.charset.is_none_or(charset::keeps_ascii);
    let is_other = |&form: &Form| Some(form) != found && !(form == Form::Plain && is_read_in_full);
    if let Some(form) = declared.filter(is_other) {
        reader.another_way("when it is read as text", place, |reader| {
            read_as(form, bytes, label.charset, place, reader);
        });
    }
    // A zip is found from its end, so anything may come before it.
    if !bytes.starts_with(b"PK\x03\x04") && archive::zip::ends(bytes, has_signature(bytes)) {
        reader.another_way("when it is read as a zip file", place, |reader| {
            guarded(archive::zip::read, bytes, place, reader);
        });
    }
}

/// Returns the form of text that `bytes` were read as, if any.
fn read_by_content(bytes: &[u8], label: Label, place: &Place, reader: &mut Reader) -> Option<Form> {
    let form = if let Some(format) = Readable::of(bytes) {
        guarded(carrier_of(format), bytes, place, reader);
        return None;
    } else if charset::is_binary(bytes) {
        read_binary(bytes, label, place, reader);
        return None;
    } else if calendar::is_calendar(bytes) {
        Form::Calendar
    } else if mail::is_mail(bytes) || label.media_type == "message/rfc822" {
        if reader.work(bytes.len() * 30, place) {
            mail::read_bytes(bytes, &place.unpacked(), reader);
        }
        return None;
    } else if data::is_data(bytes) {
        Form::Data
    } else if label.form() == Some(Form::Page) || html::is_html(bytes) {
        Form::Page
    } else {
        mail::read_buried(bytes, place, reader);
        Form::Plain
    };
    // A picture can have so few control bytes that it passes for text.
    if let Some(kind) = opaque_kind(bytes).filter(|_| bytes.contains(&0)) {
        reader.sealed(bytes, place, kind);
    }
    read_as(form, bytes, label.charset, place, reader);
    Some(form)
}

/// A fault in another crate's parser must cost one file, and not the scan.
fn guarded(carrier: Carrier, bytes: &[u8], place: &Place, reader: &mut Reader) {
    if catch_unwind(AssertUnwindSafe(|| carrier(bytes, &place.unpacked(), reader))).is_err() {
        reader.lost(place, "the file is damaged");
    }
}

/// Reads `bytes` as text of the given form, in each charset that a program might take them for.
fn read_as(form: Form, bytes: &[u8], label: Option<&str>, place: &Place, reader: &mut Reader) {
    let read = |text: &str, reader: &mut Reader| match form {
        // Two labels often give one text, and a page is slow to draw.
        Form::Page if !reader.is_new((form, text)) => {}
        Form::Plain => read_plain(text, &place.or_named("text"), reader),
        Form::Page => html::read(text, &place.or_named("page"), reader),
        Form::Calendar => calendar::read(text, &place.unpacked(), reader),
        Form::Data => data::read(text, &place.unpacked(), reader),
    };
    if !reader.is_new((form, bytes, label)) || !reader.work(bytes.len() * 5, place) {
        return;
    }
    let own = (form == Form::Page).then(|| html::own_charset(bytes)).flatten();
    // A page that could name its own charset in ASCII is in no charset without ASCII.
    let text = charset::likeliest(bytes, label.or(own.filter(|own| charset::keeps_ascii(own))));
    read(&text, reader);
    let labels = Vec::from_iter(label.into_iter().chain(own));
    for other in charset::other_readings(bytes, &labels, &text) {
        reader.another_way("in another charset", place, |reader| read(&other, reader));
    }
    if label.is_some_and(|label| charset::is_unknown(bytes, label)) {
        reader.lost(place, "its charset is one that is not read");
    }
}

/// Reads plain text, with the encrypted block or the old kind of attachment that it may hold.
fn read_plain(text: &str, place: &Place, reader: &mut Reader) {
    if text.trim_ascii_start().starts_with("-----BEGIN PGP MESSAGE-----") {
        reader.opaque(place, "encrypted");
    }
    reader.add_text(place, text, None);
    for file in transfer::uuencoded_files(text.as_bytes()) {
        reader.another_way("in a uuencoded file", place, |reader| {
            read(&file, Label::default(), &place.unpacked(), reader);
        });
    }
}

fn read_binary(bytes: &[u8], label: Label, place: &Place, reader: &mut Reader) {
    let kind = opaque_kind(bytes);
    let is_text = label.media_type.starts_with("text/") || place.depth == 0;
    match kind {
        // A few control characters must not keep a text from being scanned.
        None if is_text => {
            let text = charset::likeliest(bytes, label.charset).replace(is_noise, "");
            read_as(Form::Plain, text.as_bytes(), None, place, reader);
            mail::read_buried(bytes, place, reader);
        }
        None => reader.add_text(place, prose::sentences_in(bytes), None),
        // Nor must the first bytes of a picture.
        Some(_) if std::str::from_utf8(bytes).is_ok() => {
            reader.another_way("when it is read as text", place, |reader| {
                read_as(Form::Plain, bytes, None, place, reader);
            });
        }
        Some(_) => {}
    }
    reader.sealed(bytes, place, kind.unwrap_or("binary data"));
}

fn is_noise(c: char) -> bool {
    c.is_control() && !c.is_whitespace()
}
