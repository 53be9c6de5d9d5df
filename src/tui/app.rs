//! The screen's state, and how news from slow work changes it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use anyhow::Result;

use super::detail::Detail;
use super::gate::Replay;
use super::judging::Docket;
use super::list::{FLAGGED, List};
use super::marking::Bulk;
use super::page::Page;
use super::panes::Areas;
use super::pictures::Easel;
use super::prompt::Prompt;
use super::scanning::Mailbox;
use super::searching::Search;
use super::sheets::{OpenSheet, Sheet};
use super::theme::{Theme, Tone};
use super::views::View;
use super::watching::Arrivals;
use super::{Update, spawn};
use crate::detect::Rules;
use crate::fence::Mode;
use crate::gate::Policy;
use crate::mailbox::Watch;
use crate::replay::Quote;
use crate::report::{Chart, Shape};
use crate::triage::{Cached, Filter, Store, Trail};

/// While the scan runs, campaigns are looked for only as long as that is quick.
const FEW_FLAGGED: usize = 500;

/// Reads these rule files afresh.
pub type ReadRules = fn(&[PathBuf]) -> Result<Rules>;

/// What the command line settles.
pub struct Settings {
    /// What the top line calls the mailbox.
    pub title: String,
    pub mailbox: Mailbox,
    pub theme: Theme,
    pub filter: Option<(String, Filter)>,
    pub log: Option<PathBuf>,
    pub watch: Option<Watch>,
    pub reviewer: String,
    /// What every export states.
    pub shape: Shape,
    pub rule_files: Vec<PathBuf>,
    pub read_rules: ReadRules,
    /// Reads the policy file afresh.
    pub read_policy: Box<dyn Fn() -> Result<Policy>>,
}

pub struct App {
    pub title: String,
    pub mailbox: Arc<Mailbox>,
    pub theme: Theme,
    pub shape: Shape,
    pub store: Store,
    pub policy: Policy,
    pub read_policy: Box<dyn Fn() -> Result<Policy>>,
    pub rule_files: Vec<PathBuf>,
    pub read_rules: ReadRules,
    pub updates: Sender<Update>,
    pub opener: Sender<Request>,

    pub scanning: bool,
    /// The mail is being scanned by new rules, and the list is still that of the old ones.
    pub rescanning: bool,
    pub is_watching: bool,
    pub arrivals: Arrivals,
    pub list: List,
    pub docket: Docket,
    pub search: Search,
    /// What followed the message that was last asked about.
    pub trail: Trail,
    pub sparkline: String,
    /// The row that was last asked for, which `detail` may not show yet.
    pub wanted: Option<usize>,
    pub detail: Option<Result<Detail, String>>,
    /// Words to go to once the wanted message is there.
    pub seek: Option<String>,
    pub replay: Option<Replay>,
    /// What the last reload of the policy changed.
    pub changes: Vec<super::gate::Change>,

    pub view: View,
    pub mode: Mode,
    /// The message, not the list, has the keys.
    pub reading: bool,
    pub zoomed: bool,
    /// The view as last laid out. `None` makes it be laid out again.
    pub page: Option<Page>,
    /// The page's first row on screen. `None` scrolls to the words in focus.
    pub scroll: Option<usize>,
    pub areas: Areas,
    pub easel: Easel,
    pub sheet: Option<OpenSheet>,
    pub prompt: Option<Prompt>,
    /// Shown until the next key.
    pub notice: Option<(String, Tone)>,
    /// The rows that the last action marked.
    pub just_marked: Option<Vec<usize>>,
    pub bulk: Option<Bulk>,
    /// Text on its way to the terminal's clipboard.
    pub clipboard: Option<String>,
    /// How many exports are being written.
    pub exporting: usize,
    pub quit: bool,
}

impl App {
    pub fn new(settings: Settings, updates: Sender<Update>) -> Result<Self> {
        let Settings {
            title,
            mailbox,
            theme,
            filter,
            log,
            watch: _,
            reviewer,
            shape,
            rule_files,
            read_rules,
            read_policy,
        } = settings;
        let (mailbox, mut store) = (Arc::new(mailbox), Store::usual(reviewer));
        let notice = store.save().err();
        let notice =
            notice.map(|error| (format!("Marks cannot be read or saved: {error}"), Tone::Block));
        let mut app = Self {
            opener: start_opener(updates.clone()),
            title,
            mailbox,
            theme,
            shape,
            store,
            policy: read_policy()?,
            read_policy,
            rule_files,
            read_rules,
            updates,
            scanning: true,
            rescanning: false,
            is_watching: false,
            arrivals: Arrivals::default(),
            list: List::default(),
            docket: Docket::default(),
            search: Search::default(),
            trail: Trail::default(),
            sparkline: String::new(),
            wanted: None,
            detail: None,
            seek: None,
            replay: log.as_deref().map(Replay::read).transpose()?,
            changes: Vec::new(),
            view: View::default(),
            mode: Mode::default(),
            reading: false,
            zoomed: false,
            page: None,
            scroll: None,
            areas: Areas::default(),
            easel: Easel::new(),
            sheet: None,
            prompt: None,
            bulk: None,
            notice,
            just_marked: None,
            clipboard: None,
            exporting: 0,
            quit: false,
        };
        match filter {
            Some((query, filter)) => app.list.show(&query, filter, None, &app.store),
            None => app.list.show_query(FLAGGED, &app.store),
        }
        app.run_replay();
        Ok(app)
    }

    pub fn update(&mut self, update: Update) {
        let changes_data = !matches!(update, Update::Terminal(_));
        match update {
            Update::Terminal(event) => self.handle(event),
            Update::Quit => self.quit = true,
            Update::Rows(results) => {
                let known = self.list.flagged.len();
                self.list.add(results, &self.store);
                if (known + 1..FEW_FLAGGED).contains(&self.list.flagged.len()) {
                    self.summarise();
                }
            }
            Update::Scanned => {
                self.scanning = false;
                self.summarise();
                self.list.step(0);
                self.link_replay();
                self.start_judging(&[]);
            }
            Update::Arrived(listing) => self.scan_arrivals(listing),
            Update::Added(results) => self.added(results),
            Update::Judged(mailbox, rows) => self.judged(&mailbox, rows),
            Update::Looked(mailbox, index, looked) => self.looked(&mailbox, index, looked),
            Update::Opened(index, opened) if Some(index) == self.wanted => {
                self.detail =
                    Some(opened.map(|detail| *detail).map_err(|failure| failure.to_string()));
                self.go_to_sought();
            }
            Update::Opened(..) => {}
            Update::Rescanned(mailbox, results) => self.rescanned(mailbox, results),
            Update::Searched(found) => self.searched(found),
            Update::Linked(quotes) => self.linked(quotes),
            Update::Rejudged(changes) => {
                self.changes.extend(changes);
                self.withdraw_bulk();
                self.open(Sheet::Changes);
                self.notice = None;
            }
            Update::Exported(result) => {
                self.exporting -= 1;
                self.report(result);
            }
            Update::Done(result) => self.report(result),
        }
        self.follow_filter();
        self.resume_export();
        if changes_data {
            self.refresh_sheet();
        }
    }

    /// Asks for the selected message, if that is not the one on screen.
    pub fn follow_selection(&mut self) {
        if self.list.selected() == self.wanted {
            return;
        }
        self.wanted = self.list.selected();
        match self.wanted {
            Some(index) => drop(self.opener.send((
                index,
                Arc::clone(&self.mailbox),
                Arc::clone(&self.list.rows[index]),
                self.policy.clone(),
            ))),
            None => (self.detail, self.page) = (None, None),
        }
    }

    pub fn go_to_sought(&mut self) {
        if let (Some(words), Some(Ok(detail))) = (self.seek.take(), &mut self.detail) {
            detail.focus = Quote::find(&detail.record.scanned, &words).or(detail.focus.take());
        }
        self.lay_out_afresh();
    }

    pub fn lay_out_afresh(&mut self) {
        (self.page, self.scroll) = (None, None);
    }

    pub fn summarise(&mut self) {
        self.list.find_campaigns();
        let bars = Chart::new(self.flagged_times(), 12).rows(1, 1).concat().replace(' ', "·");
        self.sparkline = if bars.chars().count() > 2 { bars } else { String::new() };
    }

    pub fn flagged_times(&self) -> Vec<i64> {
        self.list.flagged.iter().filter_map(|index| self.list.row(*index).timestamp).collect()
    }

    pub fn opened(&self) -> Option<&Detail> {
        self.detail.as_ref()?.as_ref().ok()
    }

    /// Whether the pane still shows the message that was selected before.
    pub fn is_opening(&self) -> bool {
        self.opened().is_some_and(|detail| Some(detail.index) != self.wanted)
    }

    pub fn tell(&mut self, notice: impl Into<String>) {
        self.notice = Some((notice.into(), Tone::Text));
    }

    pub fn report(&mut self, result: Result<String>) {
        self.notice =
            Some(result.map_or_else(
                |error| (format!("{error:#}"), Tone::Block),
                |told| (told, Tone::Allow),
            ));
    }
}

type Request = (usize, Arc<Mailbox>, Arc<Cached>, Policy);

/// A thread that reads the message that was asked for last, so that keys never wait for a big one.
fn start_opener(updates: Sender<Update>) -> Sender<Request> {
    let (opener, requests) = channel::<Request>();
    spawn(move || {
        while let Ok(request) = requests.recv() {
            let (index, mailbox, cached, policy) = requests.try_iter().last().unwrap_or(request);
            let opened = mailbox
                .open(&cached.row)
                .map(|record| Box::new(Detail::new(index, record, &policy)));
            let _ = updates.send(Update::Opened(index, opened));
        }
    });
    opener
}
