//! The judge behind the screen. It starts when the scan has ended, with what ranks highest.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use anyhow::{Context, Result};

use super::app::App;
use super::scanning::Mailbox;
use super::{Update, in_batches, spawn};
use crate::judge::{Judge, rank};
use crate::mailbox::{self, Record};
use crate::scan::Opinion;
use crate::triage::{Cached, Row};

/// Opinions go to the screen at most this often.
const INTERVAL: Duration = Duration::from_millis(100);

/// Rows of the list, each with its index.
pub type Rows = Vec<(usize, Arc<Cached>)>;

/// The messages that wait for the judge, the next one last. Dropping it ends the work.
#[derive(Default)]
pub struct Docket {
    queue: Arc<Mutex<Rows>>,
    /// How many were handed over and are not back.
    pub open: usize,
}

fn judged(mailbox: &Mailbox, judge: &Judge, cached: &Cached) -> Arc<Cached> {
    let origin = &cached.row.origin;
    let read = |message| Record::scan(message, &mailbox.scanner_for(&cached.row), mailbox.kind);
    let record = mailbox::open(&origin.locator).and_then(read);
    let row = match record.ok().filter(|record| record.report().id == cached.row.id) {
        Some(mut record) => {
            record.message.origin = origin.clone();
            judge.consult(&mailbox.scanner, &mut record.scanned);
            Row { was_looked_at: cached.row.was_looked_at, ..Row::of(&record) }
        }
        None => {
            let (model, reason) = (judge.model().into(), "it has changed since the scan".into());
            let opinion = Opinion { model, injection: None, reason, disagrees: false };
            Row { judge: Some(opinion.into()), ..cached.row.clone() }
        }
    };
    Arc::new(Cached { row, stamp: cached.stamp, digest: cached.digest })
}

/// Works through `queue` on one thread.
fn work(mailbox: Arc<Mailbox>, queue: Weak<Mutex<Rows>>, done: Sender<(usize, Arc<Cached>)>) {
    spawn(move || {
        let next = || queue.upgrade()?.lock().ok()?.pop();
        while let Some(((index, cached), judge)) = next().zip(mailbox.judge.as_ref()) {
            let _ = done.send((index, judged(&mailbox, judge, &cached)));
        }
    });
}

impl App {
    /// Hands the judge its share of the list, and these sorted rows `again`.
    pub fn start_judging(&mut self, again: &[usize]) {
        let Some(judge) = self.mailbox.judge.clone() else { return };
        let ranked = self.list.rows.iter().enumerate();
        let ranked =
            ranked.filter_map(|(at, it)| Some((rank(it.row.verdict, it.row.suspicion)?, at)));
        let mut ranked: Vec<(f32, usize)> = ranked.collect();
        let least = judge.least_rank(ranked.iter().map(|it| it.0).collect());
        ranked.retain(|(rank, at)| *rank >= least || again.binary_search(at).is_ok());
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.hand_over(ranked.into_iter().map(|it| it.1), judge.jobs());
    }

    /// Hands the judge the rows from `first` on. If it reads only a share, that is those under review.
    pub fn judge_arrivals(&mut self, first: usize) {
        let Some(judge) = self.mailbox.judge.clone() else { return };
        let is_wanted = |at: &usize| {
            let row = self.list.row(*at);
            rank(row.verdict, row.suspicion).is_some() && (judge.reads_all() || row.is_flagged())
        };
        let wanted: Vec<usize> = (first..self.list.rows.len()).filter(is_wanted).collect();
        if !wanted.is_empty() {
            self.hand_over(wanted.into_iter(), 1);
        }
    }

    /// Puts the selected message first in line.
    pub fn ask_judge(&mut self) -> Result<String> {
        let judge = self.mailbox.judge.clone();
        let judge =
            judge.context("No judge is named: start with --judge URL --judge-model NAME.")?;
        let index = self.list.selected().context("No message is selected.")?;
        self.hand_over([index].into_iter(), 1);
        Ok(format!("Asking {}…", judge.model()))
    }

    fn hand_over(&mut self, indexes: impl ExactSizeIterator<Item = usize>, threads: usize) {
        self.docket.open += indexes.len();
        let rows = indexes.map(|index| (index, Arc::clone(&self.list.rows[index])));
        if let Ok(mut queue) = self.docket.queue.lock() {
            queue.extend(rows);
        }
        let (done, arriving) = channel();
        for _ in 0..threads {
            work(Arc::clone(&self.mailbox), Arc::downgrade(&self.docket.queue), done.clone());
        }
        let (mailbox, updates) = (Arc::clone(&self.mailbox), self.updates.clone());
        in_batches(arriving, INTERVAL, move |rows| {
            updates.send(Update::Judged(Arc::clone(&mailbox), rows)).is_ok()
        });
    }

    pub fn judged(&mut self, mailbox: &Arc<Mailbox>, rows: Rows) {
        // The rules were reloaded meanwhile.
        if !Arc::ptr_eq(mailbox, &self.mailbox) {
            return;
        }
        self.docket.open = self.docket.open.saturating_sub(rows.len());
        if rows.iter().any(|(index, _)| Some(*index) == self.wanted) {
            (self.wanted, self.notice) = (None, None);
        }
        if rows.iter().any(|(index, new)| new.row.found != self.list.row(*index).found) {
            // What was about to be marked may now have other findings.
            self.withdraw_bulk();
        }
        let flagged = self.list.flagged.len();
        self.list.replace(rows, &self.store);
        if flagged != self.list.flagged.len() {
            self.summarise();
        }
    }
}
