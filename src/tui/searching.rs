//! The search in the text of all mail. Rows keep no text, so the messages are read again.

use std::ops::ControlFlow;
use std::sync::mpsc::channel;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::anyhow;

use super::app::App;
use super::{Update, in_batches, spawn};
use crate::text::count;
use crate::triage::Hits;

/// Results go to the screen at most this often.
const INTERVAL: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Search {
    /// The list's revision that it is for. Dropping it ends the work.
    revision: Arc<usize>,
    /// How many of the rows it has taken on.
    rows: usize,
    /// How many messages are still to be read.
    pub left: usize,
    /// How many could not be.
    pub missed: usize,
}

pub struct Found {
    search: Weak<usize>,
    /// Each row's index, with `None` if its message was not there to be read.
    rows: Vec<(usize, Option<Hits>)>,
}

impl App {
    /// Whether the list may still lack messages that hold the filter's words.
    pub fn is_searching(&self) -> bool {
        self.search.left > 0 || self.scanning && self.list.filter.searches()
    }

    /// Starts a search of the rows that the filter needs it for. It waits for the scan to end.
    pub fn follow_filter(&mut self) {
        if *self.search.revision != self.list.revision {
            self.search = Search { revision: self.list.revision.into(), ..Search::default() };
        }
        if self.search.rows == self.list.rows.len() || self.scanning {
            return;
        }
        let filter = self.list.filter.clone();
        let all = self.list.rows.iter().enumerate().skip(self.search.rows);
        let wanted =
            all.filter(|(at, it)| self.list.is_in_scope(*at) && filter.must_search(&it.row));
        let (indexes, rows): (Vec<usize>, Vec<_>) =
            wanted.map(|(at, it)| (at, Arc::clone(it))).unzip();
        (self.search.rows, self.search.left) =
            (self.list.rows.len(), self.search.left + rows.len());
        if rows.is_empty() {
            return;
        }
        let (search, (done, arriving)) = (Arc::downgrade(&self.search.revision), channel());
        let (mailbox, updates) = (Arc::clone(&self.mailbox), self.updates.clone());
        spawn(move || {
            let hits = |at: usize, message: crate::mailbox::Message| {
                let read = || {
                    filter.search(
                        &mailbox
                            .scanner_for(&rows[at].row)
                            .extract(&message.bytes, message.kind_for(mailbox.kind)),
                    )
                };
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)).ok()
            };
            mailbox.reread(&rows, hits, |at, hits| {
                match done.send((indexes[at], hits.ok().flatten())) {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(_) => ControlFlow::Break(()),
                }
            });
        });
        in_batches(arriving, INTERVAL, move |rows| {
            search.strong_count() > 0
                && updates.send(Update::Searched(Found { search: search.clone(), rows })).is_ok()
        });
    }

    pub fn searched(&mut self, Found { search, rows }: Found) {
        if search.upgrade().is_none_or(|revision| *revision != self.list.revision) {
            return;
        }
        self.search.left -= rows.len();
        self.search.missed += rows.iter().filter(|(_, hits)| hits.is_none()).count();
        self.list
            .add_hits(rows.into_iter().filter_map(|(at, hits)| Some((at, hits?))), &self.store);
        if self.search.left == 0 && self.search.missed > 0 {
            let messages = count(self.search.missed, "message");
            self.report(Err(anyhow!(
                "{messages} had moved or changed, and could not be searched."
            )));
        }
    }
}
