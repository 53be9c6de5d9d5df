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
    /// It describes tools, and so may honestly speak to a model.
    pub is_for_a_model: bool,
    /// In reading order: headers, bodies, attachments.
    pub parts: Vec<Part>,
    pub unread: Vec<Unread>,
    pub email: Option<Email>,
    /// Only for input that is itself a mail.
    pub vouched: Option<Vouched>,
    /// For JSON and the like: the mails, pages and files in its strings.
    pub enclosures: Vec<Enclosure>,
    /// Its strings that are left out, because they repeat what an enclosure hides.
    pub withheld: Vec<String>,
    /// Only if they were asked for. They are then not among the `unread`.
    pub pictures: Vec<Picture>,
}

/// A picture whose text is for someone else to read.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `ocr` reads them"))]
pub struct Picture {
    pub name: String,
    pub depth: usize,
    /// A file in a usual format.
    pub bytes: Vec<u8>,
}

/// What the topmost `Authentication-Results` says, if that is a DMARC pass for the only author.
/// It proves something only if the server is the reader's own.
#[derive(Clone, Debug, PartialEq)]
pub struct Vouched {
    /// Both are in lower case.
    pub server: String,
    pub sender: String,
}

/// Content that came inside a string, and is shown as it would be on its own.
#[derive(Clone, Debug, Default)]
pub struct Enclosure {
    /// What stands in the string's place, and before the names of its parts.
    pub name: String,
    pub email: Option<Email>,
    /// The strings that it was made of, where one of them does not tell on its own what it is.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the hook looks at them"))]
    pub strings: Vec<String>,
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
    /// The recipients in `Bcc` and the `Resent-` fields, as written.
    #[serde(skip)]
    pub(crate) also_to: Vec<String>,
    /// The bare, lower-case addresses in `Reply-To`.
    #[serde(skip)]
    pub(crate) reply_to: Vec<String>,
    /// The lower-case addresses that servers say they delivered it to.
    #[serde(skip)]
    pub(crate) delivered_to: Vec<String>,
    /// The `Message-ID` as written, or nothing.
    #[serde(skip)]
    pub(crate) message_id: String,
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
    /// It is a picture that `--ocr` would try.
    #[serde(skip)]
    pub(crate) is_picture: bool,
}

impl Unread {
    /// Content with no text that we can get at: a picture, an encrypted file.
    pub(crate) fn opaque(part: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { part: part.into(), reason: reason.into(), lost_text: false, is_picture: false }
    }

    /// Text lost to a limit or to damage. This becomes an `unscannable` finding.
    pub(crate) fn lost(part: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { lost_text: true, ..Self::opaque(part, reason) }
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
    /// What another program makes of bytes that we read otherwise. Nobody is shown it, and only
    /// what it adds to the other parts counts.
    Reading,
}

/// What a part is to the author of a rule, however it was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Area {
    Subject,
    From,
    OtherHeader,
    #[default]
    Body,
    Attachment,
    /// No part is this, but the target of a link in one.
    Link,
}

/// One run of extracted text. Findings count their offsets in `text`.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// Unique within the document: `subject`, `body (HTML)`, `report.docx > comments`.
    pub name: String,
    pub role: Role,
    pub area: Area,
    /// It is in attached mail, or in an attachment that holds mail, which someone else wrote.
    pub is_forwarded: bool,
    /// How many attachments or archives enclose it.
    pub depth: usize,
    /// Visible and hidden text together, in document order, with `\n` for line ends.
    pub text: String,
    /// The stretches that are not plainly visible: sorted, not empty and not overlapping.
    pub regions: Vec<Region>,
    /// Targets of links and pictures, which are not in `text`.
    pub links: Vec<Link>,
    /// Gaps between two letters that only the layout makes. A program that strips tags has none.
    pub joints: Vec<Range<usize>>,
    /// Which of the document's enclosures it is in.
    pub enclosure: Option<usize>,
    /// For JSON and the like: `text` with its strings still escaped, as a model is to get it.
    pub escaped: Option<String>,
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
    /// Unpainted over a picture, as a scanner leaves the words that it made out.
    Transcript,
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

impl Document {
    /// What one of its strings comes to, if that cannot be told from the string alone.
    #[cfg(feature = "cli")]
    pub fn made_of(&self, string: &str) -> Option<Self> {
        if self.withheld.iter().any(|withheld| withheld == string) {
            return Some(Self::default());
        }
        let holds = |enclosure: &Enclosure| enclosure.strings.iter().any(|own| own == string);
        let index = self.enclosures.iter().position(holds)?;
        let Enclosure { name, email, .. } = &self.enclosures[index];
        let alone = |part: &Part| Part {
            name: part.name_within(name).to_owned(),
            enclosure: None,
            ..part.clone()
        };
        let parts = self.parts.iter().filter(|part| part.enclosure == Some(index)).map(alone);
        Some(Self { parts: parts.collect(), email: email.clone(), ..Self::default() })
    }
}

impl Part {
    /// Its name inside the enclosure called `enclosure`.
    pub fn name_within(&self, enclosure: &str) -> &str {
        let within = self.name.strip_prefix(enclosure).and_then(|rest| rest.strip_prefix(" > "));
        within.unwrap_or(&self.name)
    }

    /// Cuts the text off at about `length` bytes, with all that points into the rest.
    pub fn truncate(&mut self, length: usize) {
        let end = self.text.floor_char_boundary(length);
        self.text.truncate(end);
        self.text.shrink_to_fit();
        self.regions.retain(|region| region.range.start < end);
        if let Some(last) = self.regions.last_mut() {
            last.range.end = last.range.end.min(end);
        }
        self.links.retain(|link| link.range.end <= end);
        self.joints.retain(|joint| joint.end <= end);
        self.escaped = None;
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
