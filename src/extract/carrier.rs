//! Tells what a file is by its content, and hands it to the module that reads it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::limits::MAX_ARCHIVE_DEPTH;
use super::reader::{Place, Reader};
use super::{archive, calendar, charset, compound, html, mail, outlook, pdf, prose, rtf};

/// What the sender says that a file is. It only decides between ways to read text.
#[derive(Clone, Copy, Default)]
pub struct Label<'a> {
    pub media_type: &'a str,
    pub charset: Option<&'a str>,
}

type Carrier = fn(&[u8], &Place, &mut Reader);

/// Whether `bytes` are a file that cannot be read as the text that it may claim to be.
pub fn is_file(bytes: &[u8]) -> bool {
    has_signature(bytes) || charset::is_binary(bytes)
}

/// Whether `bytes` start as one of the binary formats that are read.
pub fn has_signature(bytes: &[u8]) -> bool {
    by_signature(bytes).is_some()
}

fn by_signature(bytes: &[u8]) -> Option<Carrier> {
    Some(match bytes {
        [b'P', b'K', 3, 4, ..] => archive::read_zip,
        [0x1f, 0x8b, 8, ..] => archive::read_gzip,
        [0xd0, 0xcf, 0x11, 0xe0, ..] => compound::read,
        [0x78, 0x9f, 0x3e, 0x22, ..] => outlook::read_tnef,
        _ if bytes.get(257..262) == Some(b"ustar") && bytes[99] == 0 => archive::read_tar,
        _ if pdf::is_pdf(bytes) => pdf::read,
        _ if bytes.trim_ascii_start().starts_with(b"{\\rt") => rtf::read,
        _ => return None,
    })
}

/// Reads a file of any kind.
pub fn read(bytes: &[u8], label: Label, place: &Place, reader: &mut Reader) {
    let inner = || Place { archives: place.archives + 1, ..place.clone() };
    if place.archives > MAX_ARCHIVE_DEPTH {
        reader.lost(place, format!("files are packed more than {MAX_ARCHIVE_DEPTH} deep"));
    } else if let Some(carrier) = by_signature(bytes) {
        // A fault in another crate's parser must cost one file, and not the scan.
        if catch_unwind(AssertUnwindSafe(|| carrier(bytes, &inner(), reader))).is_err() {
            reader.lost(place, "the file is damaged");
        }
    } else if charset::is_binary(bytes) {
        read_binary(bytes, label, &inner(), reader);
    } else if calendar::is_calendar(bytes) {
        calendar::read(&charset::decode(bytes, label.charset), &inner(), reader);
    } else if mail::is_mail(bytes) {
        mail::read_attached(bytes, &inner(), reader);
    } else if matches!(label.media_type, "text/html" | "image/svg+xml") || html::is_html(bytes) {
        html::read(&html::decode(bytes, label.charset), &place.or_named("page"), reader);
    } else {
        read_text(bytes, label.charset, &place.or_named("text"), reader);
    }
}

/// Reads plain text, and lists the encrypted block that it may hold.
pub fn read_text(bytes: &[u8], charset: Option<&str>, place: &Place, reader: &mut Reader) {
    if bytes.trim_ascii_start().starts_with(b"-----BEGIN PGP MESSAGE-----") {
        reader.opaque(place, "encrypted");
    }
    reader.add_text(place, charset::decode(bytes, charset), None);
}

fn read_binary(bytes: &[u8], label: Label, place: &Place, reader: &mut Reader) {
    let reason = match bytes {
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] | [b'G', b'I', b'F', b'8', ..] => {
            "a picture"
        }
        [b'B', b'M', _, _, _, _, 0, 0, ..] | [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => {
            "a picture"
        }
        _ if bytes.get(8..12) == Some(b"WEBP") => "a picture",
        [b'R', b'I', b'F', b'F', ..] | [b'I', b'D', b'3', ..] | [b'O', b'g', b'g', b'S', ..] => {
            "sound or video"
        }
        _ if bytes.get(4..8) == Some(b"ftyp") => "a picture, sound or video",
        [b'R', b'a', b'r', b'!', ..]
        | [b'7', b'z', 0xbc, ..]
        | [0xfd, b'7', b'z', ..]
        | [b'B', b'Z', b'h', ..] => "an archive of a kind that is not read",
        // A zip is found from its end, so anything may come before it.
        _ if archive::ends_like_zip(bytes) => return archive::read_zip(bytes, place, reader),
        // A few control characters must not keep a text from being scanned.
        _ if label.media_type.starts_with("text/") || place.depth == 0 => {
            let text = charset::decode(bytes, label.charset).replace(is_noise, "");
            reader.add_text(&place.or_named("text"), text, None);
            "binary data"
        }
        _ => {
            reader.add_text(place, prose::sentences_in(bytes), None);
            if label.media_type.contains("pkcs7-mime") {
                "signed or encrypted"
            } else {
                "binary data"
            }
        }
    };
    reader.opaque(place, reason);
}

fn is_noise(c: char) -> bool {
    c.is_control() && !c.is_whitespace()
}
