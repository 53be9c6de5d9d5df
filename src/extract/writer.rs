//! The [`Writer`]: pieces of visible and hidden text to a [`Part`] that reads well.
//!
//! White space is collapsed, and neighbours hidden for one reason become one region. Hidden text
//! that would split a visible word waits for the word's end. Text that is beside the flow, such as
//! a comment or a picture's description, waits for the line's end.

use std::mem::take;
use std::rc::Rc;

use crate::text::{Concealment, Link, Part, Region, Visibility};

/// Why some text is not plainly visible.
#[derive(Clone, Debug, PartialEq)]
pub struct Hiding {
    pub visibility: Visibility,
    pub concealment: Concealment,
    pub why: Rc<str>,
    /// The text still takes up room, so its spaces part the visible words around it.
    pub takes_room: bool,
}

impl Hiding {
    pub fn new(concealment: Concealment, why: impl Into<Rc<str>>) -> Self {
        Self { visibility: Visibility::Hidden, concealment, why: why.into(), takes_room: false }
    }

    /// Hidden by a document format.
    pub fn document(why: impl Into<Rc<str>>) -> Self {
        Self::new(Concealment::Document, why)
    }

    pub fn uncertain(self) -> Self {
        Self { visibility: Visibility::Uncertain, ..self }
    }

    pub fn taking_room(self) -> Self {
        Self { takes_room: true, ..self }
    }

    pub fn is_certain(&self) -> bool {
        self.visibility == Visibility::Hidden
    }

    pub fn over(&self, range: std::ops::Range<usize>) -> Region {
        let Self { visibility, concealment, .. } = *self;
        Region { range, visibility, concealment, why: self.why.to_string() }
    }

    fn explains(&self, region: &Region) -> bool {
        (region.visibility, region.concealment, &*region.why)
            == (self.visibility, self.concealment, &*self.why)
    }
}

/// What parts two pieces of text. Of several in a row the widest is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

#[derive(Default)]
pub struct Writer {
    part: Part,
    gap: Gap,
    /// Where the visible word that is being written starts.
    word: Option<usize>,
    /// Whether the text ends in hidden words.
    after_hidden: bool,
    /// Hidden text from inside the current word.
    held: Vec<(String, Hiding)>,
    /// That word in source order, as a program that strips tags would read it.
    as_written: String,
    word_was_split: bool,
    /// How far [`Writer::cover`] has got.
    covered: usize,
    asides: Vec<(String, Hiding)>,
    /// Where the running text ends, if that is in a letter with no white space written since.
    last_letter: Option<usize>,
}

impl Writer {
    /// Adds running text, in which any white space is one space.
    pub fn text(&mut self, text: &str, hiding: Option<&Hiding>) {
        if let Some(hiding) = hiding.filter(|hiding| hiding.is_certain() && !hiding.takes_room)
            && self.word.is_some()
        {
            return self.hold(text, hiding);
        }
        let bytes = text.as_bytes();
        let mut at = 0;
        while at < bytes.len() {
            let start = at;
            while let width @ 1.. = space_width(&bytes[at..]) {
                at += width;
            }
            if at > start {
                self.space();
            }
            // A run may hold single spaces, unless the word before it has hidden text waiting.
            let (start, one_word) = (at, !self.held.is_empty());
            while let Some(&byte) = bytes.get(at) {
                if (byte <= b' ' || byte == 0xc2) && space_width(&bytes[at..]) > 0 {
                    let inner = |next: &u8| *next > b' ' && *next != 0xc2;
                    if byte != b' ' || one_word || !bytes.get(at + 1).is_some_and(inner) {
                        break;
                    }
                }
                at += 1;
            }
            if at > start {
                self.run(&text[start..at], hiding);
            }
        }
    }

    /// Adds white space that is in the source.
    pub fn space(&mut self) {
        self.gap(Gap::Space);
        self.last_letter = None;
    }

    /// Adds text whose line breaks count.
    pub fn lines(&mut self, text: &str, hiding: Option<&Hiding>) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.line_break(hiding);
                self.last_letter = None;
            }
            self.text(line, hiding);
        }
    }

    /// Adds text on lines of its own.
    pub fn block(&mut self, text: &str, hiding: Option<&Hiding>) {
        let last_letter = self.last_letter.take();
        self.gap(Gap::Line);
        self.lines(text, hiding);
        self.gap(Gap::Line);
        // A comment between two halves of a word does not keep them apart.
        self.last_letter = last_letter.filter(|_| hiding.is_some());
    }

    /// Adds hidden text that is beside the flow.
    pub fn aside(&mut self, text: &str, hiding: &Hiding) {
        if text.trim().is_empty() {
            return;
        }
        if self.gap >= Gap::Line || self.part.text.is_empty() {
            self.block(text, Some(hiding));
        } else {
            self.asides.push((text.to_owned(), hiding.clone()));
        }
    }

    /// Ends the line. A second break in a row leaves an empty one.
    pub fn line_break(&mut self, hiding: Option<&Hiding>) {
        self.gap_in(if self.gap >= Gap::Line { Gap::Paragraph } else { Gap::Line }, hiding);
    }

    /// Adds a gap that belongs to text which may be hidden.
    pub fn gap_in(&mut self, gap: Gap, hiding: Option<&Hiding>) {
        match hiding {
            Some(hiding) if hiding.is_certain() && !hiding.takes_room && self.word.is_some() => {
                self.hold(if gap >= Gap::Line { "\n" } else { " " }, hiding);
            }
            _ => self.gap(gap),
        }
    }

    pub fn gap(&mut self, gap: Gap) {
        self.word = None;
        if !self.held.is_empty() {
            self.release_held();
        }
        if gap >= Gap::Line && !self.asides.is_empty() {
            for (text, hiding) in take(&mut self.asides) {
                self.block(&text, Some(&hiding));
            }
        }
        self.gap = self.gap.max(gap);
    }

    /// Whether the text ends in a visible word that more letters would continue.
    pub fn is_in_word(&self) -> bool {
        self.word.is_some()
    }

    /// Where the next text will start, for [`Writer::link`].
    pub fn position(&self) -> usize {
        self.part.text.len()
    }

    /// Records a link whose text is all that was written since `start`.
    pub fn link(&mut self, url: &str, start: usize, image: bool, hidden: bool) {
        let end = self.part.text.len();
        let range = end - self.part.text[start..].trim_start().len()..end;
        self.part.links.push(Link {
            url: crate::text::unwrap_link(url).into(),
            range,
            image,
            hidden,
        });
    }

    /// Gives `hiding` to the visible text that was written since `start`.
    pub fn cover(&mut self, start: usize, hiding: &Hiding) {
        let Part { text, regions, .. } = &mut self.part;
        let mut at = start.max(std::mem::replace(&mut self.covered, text.len()));
        let later = regions.split_off(regions.partition_point(|region| region.range.end <= at));
        for region in later.into_iter().map(Some).chain([None]) {
            let end = region.as_ref().map_or(text.len(), |region| region.range.start);
            if text.get(at..end).is_some_and(|open| !open.trim().is_empty()) {
                regions.push(hiding.over(at..end));
            }
            at = region.as_ref().map_or(at, |region| region.range.end);
            regions.extend(region);
        }
    }

    pub fn finish(mut self) -> Part {
        self.gap(Gap::Line);
        self.part
    }

    fn hold(&mut self, text: &str, hiding: &Hiding) {
        if self.held.is_empty() {
            self.as_written = self.part.text[self.word.unwrap_or_default()..].to_owned();
        }
        self.as_written.push_str(text);
        match self.held.last_mut() {
            Some((held, last)) if last == hiding => held.push_str(text),
            _ => self.held.push((text.to_owned(), hiding.clone())),
        }
    }

    fn release_held(&mut self) {
        let (held, as_written) = (take(&mut self.held), take(&mut self.as_written));
        let last_letter = self.last_letter.take();
        for (text, hiding) in &held {
            self.text(text, Some(hiding));
        }
        // Visible and hidden letters may spell something together that neither does alone.
        if take(&mut self.word_was_split)
            && let Some((_, hiding)) = held.iter().find(|(text, _)| !text.trim().is_empty())
        {
            self.space();
            self.text(&as_written, Some(hiding));
        }
        self.last_letter = last_letter;
    }

    /// Writes text that neither starts nor ends with white space.
    fn run(&mut self, run: &str, hiding: Option<&Hiding>) {
        let hidden = hiding.is_some_and(Hiding::is_certain);
        if let Some(hiding) = hiding.filter(|_| hidden && self.word.is_some()) {
            self.hold(run, hiding);
            if run.contains(' ') {
                self.space();
            }
            return;
        }
        if !self.held.is_empty() {
            self.as_written.push_str(run);
            self.word_was_split |= run.starts_with(char::is_alphanumeric);
        }
        let Part { text, regions, joints, .. } = &mut self.part;
        let end = text.len();
        match take(&mut self.gap) {
            _ if text.is_empty() => {}
            Gap::None if hidden == self.after_hidden => {}
            Gap::None | Gap::Space => text.push(' '),
            Gap::Line => text.push('\n'),
            Gap::Paragraph => text.push_str("\n\n"),
        }
        let start = text.len();
        text.push_str(run);
        if let Some(end) = self.last_letter.filter(|&end| end < start)
            && run.starts_with(char::is_alphabetic)
        {
            joints.push(end..start);
        }
        self.last_letter = run.ends_with(char::is_alphabetic).then_some(text.len());
        self.after_hidden = hidden;
        if !hidden {
            let last_word = run.bytes().rposition(|byte| byte == b' ').map(|at| start + at + 1);
            self.word = last_word.or(self.word).or(Some(start));
        }
        match (hiding, regions.last_mut()) {
            (None, _) => {}
            (Some(hiding), Some(last)) if last.range.end == end && hiding.explains(last) => {
                last.range.end = text.len();
            }
            (Some(hiding), _) => regions.push(hiding.over(start..text.len())),
        }
    }
}

/// The length of the white space character that `bytes` start with, if they do.
fn space_width(bytes: &[u8]) -> usize {
    match bytes {
        [b' ' | b'\t' | b'\n' | b'\r' | 0x0c, ..] => 1,
        [0xc2, 0xa0, ..] => 2,
        _ => 0,
    }
}
