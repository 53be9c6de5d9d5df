//! Mail that arrives while the screen is open. It is scanned by the rules that are in force by then.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;

use super::app::App;
use super::{Update, spawn};
use crate::mailbox::{Gap, Holder, Watch};
use crate::text::count;
use crate::triage::Cached;

pub type Listing = Vec<Result<Holder, Gap>>;

#[derive(Default)]
pub struct Arrivals {
    /// They wait while another scan runs.
    waiting: Listing,
    pub are_being_scanned: bool,
}

/// Sends on what arrives, until `stop` is set.
pub fn follow(mut watch: Watch, updates: &Sender<Update>, stop: &AtomicBool) {
    while watch.wait(stop) {
        let mut listing = Vec::new();
        let _ = watch.list(&mut |listed| {
            listing.push(listed);
            ControlFlow::Continue(())
        });
        if !listing.is_empty() && updates.send(Update::Arrived(listing)).is_err() {
            break;
        }
    }
}

impl App {
    pub fn scan_arrivals(&mut self, listing: Listing) {
        self.arrivals.waiting.extend(listing);
        if self.rescanning || self.arrivals.are_being_scanned || self.arrivals.waiting.is_empty() {
            return;
        }
        self.arrivals.are_being_scanned = true;
        let listing = std::mem::take(&mut self.arrivals.waiting);
        let (mailbox, updates) = (Arc::clone(&self.mailbox), self.updates.clone());
        spawn(move || drop(updates.send(Update::Added(mailbox.scan_listed(listing)))));
    }

    pub fn added(&mut self, mut results: Vec<Result<Arc<Cached>, Gap>>) {
        // A scan by new rules may have come upon them first.
        let key = |cached: &Arc<Cached>| (cached.digest, cached.row.origin.locator.clone());
        let mut new: foldhash::HashSet<_> = results.iter().flatten().map(key).collect();
        let digests: foldhash::HashSet<_> = new.iter().map(|(digest, _)| *digest).collect();
        for old in self.list.rows.iter().filter(|old| digests.contains(&old.digest)) {
            new.remove(&key(old));
        }
        results.retain(|result| result.as_ref().map_or(true, |cached| new.contains(&key(cached))));
        let (rows, flagged) = (self.list.rows.len(), self.list.flagged.len());
        self.list.add(results, &self.store);
        if self.list.flagged.len() > flagged {
            self.summarise();
            self.list.step(0);
            self.tell(format!(
                "New mail: {} flagged.",
                count(self.list.flagged.len() - flagged, "message")
            ));
        }
        self.judge_arrivals(rows);
        self.arrivals.are_being_scanned = false;
        self.scan_arrivals(Vec::new());
    }
}
