//! How deep and how many. Past a limit the rest is listed as lost, and what was read is kept.
//!
//! What an input may cost in all is a matter for its [`Budget`](super::budget::Budget).

/// The largest message that is read in full.
pub const MAX_MESSAGE_BYTES: usize = 256 << 20;
/// In one picture whose text is read.
pub const MAX_PIXELS: usize = 52_000_000;
/// Multiparts and attached mail inside one another.
pub const MAX_MIME_DEPTH: usize = 50;
/// MIME parts in one message.
pub const MAX_MIME_PARTS: usize = 10_000;
/// Parameters of one MIME field that are encoded or in pieces (RFC 2231).
pub const MAX_MIME_PARAMETERS: usize = 500;
/// Other ways of reading inside one another, such as another charset in another MIME part.
pub const MAX_READING_DEPTH: usize = 8;
/// Archives and documents inside one another.
pub const MAX_ARCHIVE_DEPTH: usize = 8;
/// Open HTML elements. Browsers flatten the tree at the same depth.
pub const MAX_HTML_DEPTH: u16 = 512;
/// Attributes of one tag.
pub const MAX_HTML_ATTRIBUTES: usize = 256;
/// Selectors in one page's style sheets.
pub const MAX_STYLE_RULES: usize = 100_000;
/// One selector, with those that it is nested in written out.
pub const MAX_SELECTOR_BYTES: usize = 2048;
/// Files in all the archives and documents of one input.
pub const MAX_MEMBERS: usize = 10_000;
/// Open XML elements, RTF groups, or brackets of JSON.
pub const MAX_XML_DEPTH: usize = 200;
/// Arrays and dictionaries inside one another in a PDF.
pub const MAX_PDF_NESTING: usize = 64;
/// The operands of one PDF operator, with all that is inside them.
pub const MAX_PDF_OPERANDS: usize = 1 << 18;
/// PDF forms and soft masks that draw one another.
pub const MAX_PDF_FORM_DEPTH: usize = 32;
