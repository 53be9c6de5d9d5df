//! The [`Document`]: all the text that a model could be shown, and which of it a person would see.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What a piece of input is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Tell by the content.
    #[default]
    Auto,
    /// A mail message with its headers.
    Email,
    /// An HTML page or fragment.
    Html,
    /// Plain text.
    Text,
    /// An MCP `tools/list` answer.
    Tools,
}

/// One message, page or file as text.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// `pf1:` and a SHA-256 over all that a model could read.
    pub id: String,
    /// What the input turned out to be. A document file, such as a PDF, is `Text`.
    pub kind: Kind,
    /// In reading order: headers, bodies, attachments.
    pub parts: Vec<Part>,
    pub unread: Vec<Unread>,
    pub email: Option<Email>,
}

/// The headers of a mail, decoded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Email {
    /// The author as written: `Name <address>`.
    pub from: String,
    /// The recipients as written, Cc included.
    pub to: Vec<String>,
    /// The subject.
    pub subject: String,
    /// The date in RFC 3339 form, if the mail has one that can be read.
    pub date: Option<String>,
    /// The attachments' file names.
    pub attachments: Vec<String>,
    /// The bare, lower-case addresses in `From`.
    #[serde(skip)]
    pub(crate) senders: Vec<String>,
    /// The date in seconds since 1970.
    #[serde(skip)]
    pub(crate) timestamp: Option<i64>,
}

/// Something in the input that was not read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unread {
    /// The part's name.
    #[serde(rename = "where")]
    pub part: String,
    /// Why it was not read.
    pub reason: String,
    /// Text was lost to a limit or a parser, which a sender can cause on purpose.
    #[serde(skip)]
    pub(crate) lost_text: bool,
}

impl Unread {
    /// Content with no text that we can get at: a picture, an encrypted file.
    pub(crate) fn opaque(part: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { part: part.into(), reason: reason.into(), lost_text: false }
    }

    /// Text lost to a limit or to damage. This becomes an `unscannable` finding.
    pub(crate) fn lost(part: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { part: part.into(), reason: reason.into(), lost_text: true }
    }
}

/// Where a part sits in its message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// A subject, a display name or a file name.
    Header,
    /// The body that a person is shown.
    #[default]
    Body,
    /// Another form of the body, which a person is not shown.
    Alternative,
    Attachment,
}

/// One run of extracted text. Findings count their offsets in `text`.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// Unique within the document: `subject`, `body (HTML)`, `report.docx > comments`.
    pub name: String,
    pub role: Role,
    /// How many attachments or archives enclose it.
    pub depth: usize,
    /// Visible and hidden text together, in document order, with `\n` for line ends.
    pub text: String,
    /// The stretches that are not plainly visible: sorted, not empty and not overlapping.
    pub regions: Vec<Region>,
    /// Targets of links and pictures, which are not in `text`.
    pub links: Vec<Link>,
}

/// A stretch of a part that a person would not, or might not, see.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub range: Range<usize>,
    pub visibility: Visibility,
    pub concealment: Concealment,
    /// For the reviewer: `display:none`, `#ffffff on #fefefe`, `only on narrow screens`.
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Hidden,
    /// The fence keeps it, and an instruction in it counts as hidden.
    Uncertain,
}

/// The means by which a region is kept from view. Some are everyday, some are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concealment {
    /// CSS or a presentational attribute.
    Style,
    /// The value of `alt`, `title`, `aria-label` or the like, or the page's `<title>`.
    Attribute,
    /// A comment, script or template.
    Comment,
    /// Shown only in some clients, widths or themes.
    Conditional,
    /// In a body alternative, and not in the body that people see.
    Alternative,
    /// Hidden by a document format: white PDF text, a hidden sheet, speaker notes, metadata.
    Document,
}

/// The target of a link or picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub url: String,
    /// The link's text in the part. Empty for a picture.
    pub range: Range<usize>,
    /// A mail client would fetch it without a click.
    pub image: bool,
    pub hidden: bool,
}

impl Part {
    pub fn new(name: impl Into<String>, role: Role, text: impl Into<String>) -> Self {
        Self { name: name.into(), role, text: text.into(), ..Self::default() }
    }

    /// The first region that overlaps `range`.
    pub fn region_in(&self, range: Range<usize>) -> Option<&Region> {
        let first = self.regions.partition_point(|region| region.range.end <= range.start);
        self.regions.get(first).filter(|region| region.range.start < range.end.max(range.start + 1))
    }

    /// The whole text, cut at every region's edge. Visible stretches have no region.
    pub fn stretches(&self) -> impl Iterator<Item = (Range<usize>, Option<&Region>)> {
        let mut at = 0;
        let mut regions = self.regions.iter().peekable();
        std::iter::from_fn(move || {
            let start = at;
            if let Some(region) = regions.next_if(|region| region.range.start <= start) {
                at = region.range.end;
                return Some((start..at, Some(region)));
            }
            at = regions.peek().map_or(self.text.len(), |region| region.range.start);
            (start < at).then_some((start..at, None))
        })
    }
}
