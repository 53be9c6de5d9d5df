//! The four views of one message, each as a [`Page`].

use std::ops::Range;

use super::detail::Detail;
use super::page::Page;
use super::theme::Tone;
use crate::detect::Finding;
use crate::fence::{Fence, Mode, without_invisible};
use crate::text::{Part, Role, Visibility, count, excerpt, thousands, with_invisible_counted};

/// Of a longer stretch with no finding in it, only the two ends are shown.
const LONGEST_STRETCH: usize = 200_000;
const MOST_ROWS: usize = 50_000;
const MOST_LINKS: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    Person,
    #[default]
    XRay,
    Model,
    Source,
}

pub const VIEWS: [(View, &str); 4] = [
    (View::Person, "Person"),
    (View::XRay, "X-ray"),
    (View::Model, "Model"),
    (View::Source, "Source"),
];

/// The page, and the row of the words in focus.
pub fn render(detail: &Detail, view: View, mode: Mode, width: u16) -> (Page, Option<usize>) {
    let mut writer = Writer { page: Page::new(width), detail, focus_row: None };
    let (page, scanned) = (&mut writer.page, &detail.record.scanned);
    match view {
        View::Person => writer.person(),
        View::XRay => writer.x_ray(),
        View::Model => {
            page.line(&format!("Fenced in {} mode. 3 changes the mode.", mode.as_str()), Tone::Dim)
                .blank();
            let text = Fence::new().mode(mode).wrap(scanned, "mail").text;
            let (open, rest) = text.split_once('\n').unwrap_or_default();
            let (body, close) = rest.rsplit_once('\n').unwrap_or_default();
            write_long(page.line(open, Tone::Accent), body, Tone::Text);
            page.end().line(close, Tone::Accent);
        }
        View::Source => {
            write_long(page, &String::from_utf8_lossy(&detail.record.message.bytes), Tone::Text)
        }
    }
    (writer.page, writer.focus_row)
}

fn write_long(page: &mut Page, text: &str, tone: Tone) {
    if text.len() <= LONGEST_STRETCH {
        page.write(text, tone);
        return;
    }
    let (head, tail) = (
        text.floor_char_boundary(LONGEST_STRETCH / 2),
        text.floor_char_boundary(text.len() - 2000),
    );
    let note = format!("⟨{} bytes were scanned and are not shown⟩", thousands(tail - head));
    page.line(&text[..head], tone).line(&note, Tone::Review).write(&text[tail..], tone);
}

struct Writer<'a> {
    page: Page,
    detail: &'a Detail,
    focus_row: Option<usize>,
}

impl Writer<'_> {
    fn person(&mut self) {
        let document = &self.detail.record.scanned.document;
        if let Some(email) = &document.email {
            let date = email.date.as_deref().unwrap_or_default().replace('T', " ");
            let fields = [
                ("From", &email.from),
                ("To", &email.to.join(", ")),
                ("Date", &date),
                ("Subject", &email.subject),
            ];
            for (label, value) in fields.into_iter().filter(|(_, value)| !value.is_empty()) {
                self.page.field(label, 9, &excerpt(&without_invisible(value), 400), Tone::Strong);
            }
        }
        for (index, part) in document.parts.iter().enumerate() {
            match part.role {
                Role::Header if part.depth == 0 && document.email.is_some() => continue,
                Role::Alternative | Role::Reading => continue,
                Role::Body if part.depth == 0 => self.page.blank(),
                _ => self.page.heading(&part.name),
            };
            for (range, region) in part.stretches() {
                if region.is_none_or(|region| region.visibility == Visibility::Uncertain) {
                    self.stretch(index, part, range, Tone::Text, false);
                }
            }
        }
    }

    fn x_ray(&mut self) {
        let document = &self.detail.record.scanned.document;
        for (index, part) in document.parts.iter().enumerate() {
            if part.role == Role::Header && part.regions.is_empty() {
                self.page
                    .gutter("", Tone::Text)
                    .write(&format!("{:8} ", excerpt(&part.name, 60)), Tone::Dim)
                    .hang(9);
                self.stretch(index, part, 0..part.text.len(), Tone::Strong, true);
                continue;
            }
            self.page.gutter("", Tone::Text).heading(&part.name);
            for (range, region) in part.stretches() {
                let is_blank = part.text[range.clone()].trim().is_empty();
                match region {
                    _ if is_blank => continue,
                    Some(region) => {
                        let state = if region.visibility == Visibility::Hidden {
                            "hidden"
                        } else {
                            "uncertain"
                        };
                        self.page
                            .gutter("┃ ", Tone::Hidden)
                            .line(&format!("{state}: {}", region.why), Tone::Dim);
                    }
                    None => _ = self.page.gutter("", Tone::Text),
                }
                let text = &part.text[range.clone()];
                let start = range.end - text.trim_start_matches('\n').len();
                self.stretch(
                    index,
                    part,
                    start..range.end,
                    region.map_or(Tone::Text, |_| Tone::Hidden),
                    true,
                );
            }
            self.links(part);
        }
        self.page.gutter("", Tone::Text);
        for unread in &document.unread {
            self.page
                .heading(&unread.part)
                .line(&format!("Not read: {}", unread.reason), Tone::Review);
        }
    }

    fn links(&mut self, part: &Part) {
        self.page.gutter("", Tone::Text);
        for (number, link) in part.links.iter().take(MOST_LINKS).enumerate() {
            if number == 0 {
                self.page.blank();
            }
            let tone = if link.hidden { Tone::Hidden } else { Tone::Dim };
            self.page.field(
                if link.image { "picture" } else { "link" },
                9,
                &excerpt(&link.url, 300),
                tone,
            );
        }
        if part.links.len() > MOST_LINKS {
            self.page.line(
                &format!("and {}", count(part.links.len() - MOST_LINKS, "more link")),
                Tone::Dim,
            );
        }
    }

    /// Writes `range` of a part with its findings marked. `reveal` spells out what is invisible.
    fn stretch(
        &mut self,
        index: usize,
        part: &Part,
        range: Range<usize>,
        tone: Tone,
        reveal: bool,
    ) {
        let focus =
            self.detail.focus.clone().filter(|(part, _)| *part == index).map(|(_, range)| range);
        let touches = |other: &Range<usize>| {
            other.start < range.end && range.start < other.end.max(other.start + 1)
        };
        if self.page.rows.len() > MOST_ROWS && !focus.as_ref().is_some_and(touches) {
            if self
                .page
                .rows
                .last()
                .is_some_and(|row| row.last().is_none_or(|(_, tone)| *tone != Tone::Review))
            {
                self.page.end().line("⟨more was scanned and is not shown⟩", Tone::Review);
            }
            return;
        }
        let in_range = |finding: &&Finding| {
            finding.part == part.name && touches(&(finding.start..finding.end))
        };
        let findings: Vec<&Finding> = self.detail.findings().take(500).filter(in_range).collect();
        let marks = findings.iter().map(|finding| finding.start..finding.end).chain(focus.clone());
        let mut cuts: Vec<usize> =
            marks.flat_map(|mark| [mark.start, mark.end]).filter(|at| range.contains(at)).collect();
        cuts.extend([range.start, range.end]);
        cuts.sort_unstable();
        cuts.dedup();
        for cut in cuts.windows(2) {
            let Some(text) = part.text.get(cut[0]..cut[1]) else { continue };
            if focus.as_ref().is_some_and(|focus| focus.start <= cut[0]) {
                self.focus_row.get_or_insert(self.page.cursor());
            }
            let tone = match &focus {
                Some(focus) if focus.contains(&cut[0]) => Tone::Focus,
                _ if findings
                    .iter()
                    .any(|finding| (finding.start..finding.end).contains(&cut[0])) =>
                {
                    Tone::Finding
                }
                _ => tone,
            };
            write_long(
                &mut self.page,
                &if reveal { with_invisible_counted(text) } else { without_invisible(text) },
                tone,
            );
            let ending_here = findings.iter().filter(|finding| reveal && finding.end == cut[1]);
            if let Some(decoded) = ending_here.filter_map(|finding| finding.decoded.as_ref()).next()
            {
                self.page.write(&format!(" → “{}”", excerpt(decoded, 2000)), Tone::Decoded);
            }
        }
    }
}
