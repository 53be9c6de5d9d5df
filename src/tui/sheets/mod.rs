//! Sheets: panes that open over the others. Each is a [`Page`] with [`Entry`]s to choose from.

mod allow;
mod bulk;
mod gate;
mod help;
mod mailbox;
mod message;
mod trail;

use std::ops::Range;

use super::allow::Draft;
use super::app::App;
use super::detail::Spot;
use super::page::Page;
use super::prompt::Question;
use crate::report::Format;
use crate::triage::Campaign;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sheet {
    #[default]
    Help,
    Decode,
    Headers,
    Parts,
    Pictures,
    Indicators,
    WhatIf,
    Replay,
    Changes,
    Overview,
    Campaigns,
    Trail,
    Unread,
    Export,
    Bulk,
    Allow,
}

impl Sheet {
    pub fn is_about_the_message(self) -> bool {
        matches!(
            self,
            Self::Decode
                | Self::Headers
                | Self::Parts
                | Self::Pictures
                | Self::Indicators
                | Self::WhatIf
                | Self::Allow
        )
    }
}

/// Where Enter leads.
#[derive(Clone, Debug)]
pub enum Jump {
    /// A message, and words in it.
    Row(usize, Option<String>),
    Spot(Spot),
    Query(String),
    Campaign(Campaign),
    Export(Format, &'static str),
    /// With attachments, or without.
    Evidence(bool),
    Allow(Draft),
}

impl Jump {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Row(..) => "go to the message",
            Self::Spot(_) => "go there",
            Self::Query(_) | Self::Campaign(_) => "list them",
            Self::Export(..) | Self::Evidence(_) => "choose",
            Self::Allow(_) => "give a reason and save it",
        }
    }
}

#[derive(Debug)]
pub struct Entry {
    pub rows: Range<usize>,
    pub jump: Option<Jump>,
    pub copy: Option<String>,
}

#[derive(Debug, Default)]
pub struct OpenSheet {
    pub kind: Sheet,
    pub title: String,
    pub page: Page,
    entries: Vec<Entry>,
    /// An index into `entries`. It is empty until a sheet has been laid out.
    pub cursor: Option<usize>,
    pub top: usize,
    height: usize,
    /// The page shows the state as it is.
    fresh: bool,
}

impl App {
    pub fn open(&mut self, kind: Sheet) {
        match kind {
            Sheet::Replay if self.replay.is_none() => return self.ask(Question::Log, ""),
            Sheet::Campaigns | Sheet::Overview if self.scanning => self.summarise(),
            Sheet::Trail if let Some(index) = self.list.selected() => self.find_trail(index),
            _ if (kind.is_about_the_message() || kind == Sheet::Trail)
                && self.list.selected().is_none() =>
            {
                return self.tell("No message is selected.");
            }
            _ => {}
        }
        self.sheet = Some(OpenSheet { kind, ..OpenSheet::default() });
    }

    pub fn refresh_sheet(&mut self) {
        self.sheet.iter_mut().for_each(|sheet| sheet.fresh = false);
    }
}

impl OpenSheet {
    pub fn lay_out(&mut self, app: &App, width: u16, height: usize) {
        if !self.fresh || self.page.width() != Page::new(width).width() {
            (self.page, self.entries, self.fresh) = (Page::new(width), Vec::new(), true);
            self.title = match (self.kind, app.opened()) {
                (Sheet::Help, _) => help::keys(self),
                (Sheet::Replay, _) => gate::replay(self, app),
                (Sheet::Changes, _) => gate::changes(self, app),
                (Sheet::Overview, _) => mailbox::overview(self, app),
                (Sheet::Campaigns, _) => mailbox::campaigns(self, app),
                (Sheet::Trail, _) => trail::steps(self, app),
                (Sheet::Unread, _) => mailbox::unread(self, app),
                (Sheet::Export, _) => mailbox::export(self, app),
                (Sheet::Bulk, _) => bulk::preview(self, app),
                (_, None) => "The message is not open".into(),
                (Sheet::Decode, Some(detail)) => message::decode(self, detail),
                (Sheet::Allow, Some(detail)) => allow::draft(self, detail),
                (Sheet::Headers, Some(detail)) => message::headers(self, detail),
                (Sheet::Pictures, Some(detail)) => message::pictures(self, detail),
                (Sheet::Parts, Some(detail)) => message::parts(self, detail),
                (Sheet::Indicators, Some(detail)) => message::indicators(self, detail),
                (Sheet::WhatIf, Some(detail)) => gate::what_if(self, app, detail),
            };
            self.cursor =
                Some(self.cursor.unwrap_or_default().min(self.entries.len().saturating_sub(1)));
        }
        self.height = height;
        if let Some(rows) = self.entry().map(|entry| entry.rows.clone()) {
            let top = if self.cursor == Some(0) { 0 } else { self.top };
            self.top = top.max(rows.end.saturating_sub(height)).min(rows.start);
        }
        self.top = self.top.min(self.page.rows.len().saturating_sub(height));
    }

    /// Adds an entry, whose rows `write` makes.
    fn add(&mut self, jump: Option<Jump>, copy: Option<String>, write: impl FnOnce(&mut Page)) {
        let start = self.page.end().rows.len();
        write(&mut self.page);
        self.page.gutter("", super::theme::Tone::Text);
        self.entries.push(Entry { rows: start..self.page.rows.len(), jump, copy });
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.entries.get(self.cursor?)
    }

    /// Moves between entries, or scrolls a sheet that has none.
    pub fn step(&mut self, by: isize) {
        match self.entries.len().checked_sub(1) {
            Some(last) => {
                self.cursor = self.cursor.map(|at| at.saturating_add_signed(by).min(last))
            }
            None => self.top = self.top.saturating_add_signed(by),
        }
    }

    pub fn turn_page(&mut self, by: isize) {
        let screen = self.top..self.top + self.height;
        let shown = self.entries.iter().filter(|entry| screen.contains(&entry.rows.start)).count();
        self.step(by * if shown == 0 { self.height } else { shown } as isize);
    }

    /// Chooses the entry on a line of the screen, and says whether it was chosen already.
    pub fn click(&mut self, line: usize) -> bool {
        let found = self.entries.iter().position(|entry| entry.rows.contains(&(self.top + line)));
        found.is_some_and(|at| self.cursor.replace(at) == Some(at))
    }
}
