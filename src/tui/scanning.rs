//! The scan behind the screen, with its cache, and second visits to messages that it found.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::Update;
use crate::judge::Judge;
use crate::mailbox::{
    self, Address, Failure, Gap, Holder, Locator, Message, Record, Scan, Skip, Task,
};
use crate::scan::Scanner;
use crate::text::Kind;
use crate::triage::{Cache, Cached, Found, Row};

/// Results go to the screen at most this often.
const INTERVAL: Duration = Duration::from_millis(60);
/// For more messages than this, reading the mailbox through beats opening each one.
const OPENED_SINGLY: usize = 200;

/// What is being audited.
#[derive(Clone, Debug)]
pub struct Mailbox {
    pub roots: Vec<Locator>,
    pub scanner: Scanner,
    pub judge: Option<Arc<Judge>>,
    pub kind: Kind,
    pub jobs: usize,
    /// The folder for the cache, if one is used.
    pub cache: Option<PathBuf>,
}

struct Summarise<'a> {
    mailbox: &'a Mailbox,
    cache: &'a Cache,
}

impl Task for Summarise<'_> {
    type Output = Arc<Cached>;

    fn recall(&self, file: &Holder) -> Option<Vec<Result<Arc<Cached>, Gap>>> {
        self.cache.recall(file)
    }

    fn process(&self, message: Message) -> Result<Arc<Cached>, Failure> {
        let (digest, stamp) = (Cache::digest(&message), message.stamp);
        let row = match self.cache.moved(digest) {
            Some(row) => Row { origin: message.origin, ..row.clone() },
            None => Row::of(&Record::scan(message, &self.mailbox.scanner, self.mailbox.kind)?),
        };
        Ok(Arc::new(Cached { row, stamp, digest }))
    }
}

impl Mailbox {
    /// Scans everything, unless `stop` is set first, and then saves the cache.
    pub fn scan(&self, updates: &Sender<Update>, stop: &AtomicBool) {
        let cache = self
            .cache
            .as_ref()
            .map(|folder| Cache::load(folder, &self.roots, &self.scanner, self.kind));
        let cache = cache.unwrap_or_default();
        let (mut rows, mut unsure, mut finished) = (Vec::new(), Vec::new(), true);
        let mut skipped_members = Vec::new();
        let (results, arriving) = channel();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                // The first result goes at once, and no later one waits on a slow neighbour.
                let mut due = Instant::now();
                while let Ok(first) = arriving.recv() {
                    let mut batch = vec![first];
                    let ended = loop {
                        let Some(left) = due.checked_duration_since(Instant::now()) else {
                            break false;
                        };
                        match arriving.recv_timeout(left) {
                            Ok(result) => batch.push(result),
                            Err(error) => break error == RecvTimeoutError::Disconnected,
                        }
                    };
                    if updates.send(Update::Rows(batch)).is_err() || ended {
                        break;
                    }
                    due = Instant::now() + INTERVAL;
                }
            });
            let results = results;
            mailbox::run(
                self.roots.clone(),
                self.jobs,
                &Summarise { mailbox: self, cache: &cache },
                |result| {
                    match &result {
                        Ok(row) => rows.push(Arc::clone(row)),
                        Err(Gap::Failed(failure)) => unsure.push(failure.locator.address.clone()),
                        Err(Gap::Skipped(skip)) if skip.locator.is_whole_file() => {}
                        Err(Gap::Skipped(skip)) => skipped_members.push(Skip::clone(skip)),
                    }
                    finished = results.send(result).is_ok() && !stop.load(Ordering::Relaxed);
                    if finished { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                },
            );
        });
        let _ = updates.send(Update::Scanned);
        if self.cache.is_none() {
            return;
        }
        // A file that failed or was left half read must be read again next time.
        unsure.extend(
            rows.last().filter(|_| !finished).map(|last| last.row.origin.locator.address.clone()),
        );
        let unsure: foldhash::HashSet<Address> = unsure.into_iter().collect();
        for cached in
            rows.iter_mut().filter(|cached| unsure.contains(&cached.row.origin.locator.address))
        {
            Arc::make_mut(cached).stamp = None;
        }
        if let Err(error) = cache.save(&rows, &skipped_members, finished) {
            let _ = updates.send(Update::Done(Err(error)));
        }
        cache.sweep_others();
    }

    /// Reads one row's message again.
    pub fn open(&self, row: &Row) -> Result<Record, Failure> {
        let mut record =
            Record::scan(mailbox::open(&row.origin.locator)?, &self.scanner, self.kind)?;
        record.message.origin = row.origin.clone();
        let changed = || Failure::at(&row.origin.locator.whole(), "it has changed since the scan");
        self.as_listed(record, row).ok_or_else(changed)
    }

    /// `record` with the judge's opinion, if it is what `row` was made of. A mark on the row must be
    /// a mark on what is shown.
    fn as_listed(&self, mut record: Record, row: &Row) -> Option<Record> {
        if let Some(opinion) = row.judge.as_deref() {
            let found = Vec::from_iter(row.objection.as_deref().cloned());
            self.scanner.hear(&mut record.scanned, opinion.clone(), found);
        }
        (record.report().id == row.id && Found::of(&record.scanned) == row.found).then_some(record)
    }

    /// `then` of each row's message, in the order of `rows`.
    pub fn revisit<T: Send>(
        &self,
        rows: &[Arc<Cached>],
        then: impl Fn(Record) -> T + Sync,
    ) -> Vec<Result<T, Failure>> {
        if rows.len() <= OPENED_SINGLY {
            return rows.iter().map(|cached| self.open(&cached.row).map(&then)).collect();
        }
        let places: HashMap<(&Locator, &str), usize> = rows
            .iter()
            .map(|cached| (&cached.row.origin.locator, &*cached.row.id))
            .zip(0..)
            .collect();
        let mut found: Vec<Option<T>> = rows.iter().map(|_| None).collect();
        let wanted = |record: Record| {
            let place = *places.get(&(&record.message.origin.locator, &*record.report().id))?;
            Some((place, then(self.as_listed(record, &rows[place].row)?)))
        };
        self.each(wanted, |result| {
            result.into_iter().for_each(|(place, value)| found[place] = Some(value))
        });
        // What was not where it had been may have been renamed.
        let or_opened = |(value, cached): (Option<T>, &Arc<Cached>)| {
            value.map_or_else(|| self.open(&cached.row).map(&then), Ok)
        };
        found.into_iter().zip(rows).map(or_opened).collect()
    }

    /// Gives `sink` the `then` of every message. Failures are left out: the scan has listed them.
    pub fn each<T: Send>(&self, then: impl Fn(Record) -> T + Sync, mut sink: impl FnMut(T) + Send) {
        let task = Scan { scanner: self.scanner.clone(), kind: self.kind, then };
        mailbox::run(self.roots.clone(), self.jobs, &task, |result| {
            result.into_iter().for_each(&mut sink);
            ControlFlow::Continue(())
        });
    }
}
