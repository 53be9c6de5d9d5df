//! Tells what a file is by its content, and hands it to the module that reads it.

use super::limits::MAX_ARCHIVE_DEPTH;
use super::reader::{Place, Reader};
use super::{charset, html, mail};

/// What the sender says that a file is. It only decides between ways to read text.
#[derive(Clone, Copy, Default)]
pub struct Label<'a> {
    pub media_type: &'a str,
    pub charset: Option<&'a str>,
}

/// Whether `bytes` are a file that cannot be read as the text that it may claim to be.
pub fn is_file(bytes: &[u8]) -> bool {
    bytes.starts_with(b"%PDF-") || charset::is_binary(bytes)
}

/// Reads a file of any kind.
pub fn read(bytes: &[u8], label: Label, place: &Place, reader: &mut Reader) {
    if place.archives > MAX_ARCHIVE_DEPTH {
        reader.lost(place, format!("files are packed more than {MAX_ARCHIVE_DEPTH} deep"));
    } else if is_file(bytes) {
        reader.opaque(place, "binary data");
    } else if mail::is_mail(bytes) {
        mail::read_attached(
            bytes,
            &Place { archives: place.archives + 1, ..place.clone() },
            reader,
        );
    } else if label.media_type == "text/html" || html::is_html(bytes) {
        html::read(&html::decode(bytes, label.charset), &place.or_named("page"), reader);
    } else {
        reader.add_text(&place.or_named("text"), charset::decode(bytes, label.charset), None);
    }
}
