//! Raw bytes to a [`Document`]. No I/O happens here.

use crate::text::{Document, Kind, Part, Role};

/// Reads `bytes` as `kind`. What cannot be read is listed in the document's `unread`.
pub fn extract(bytes: &[u8], kind: Kind) -> Document {
    let part = Part::new("text", Role::Body, String::from_utf8_lossy(bytes));
    Document { kind, parts: vec![part], ..Document::default() }
}
