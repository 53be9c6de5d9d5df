//! The scan behind the screen, with its cache, and second visits to messages that it found.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::Update;
use crate::judge::Judge;
use crate::mailbox::{
    self, Address, Failure, Gap, Holder, Locator, Message, Origin, Record, Scan, Skip, Task, Watch,
};
use crate::scan::{Eyes, Scanner};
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
    pub ocr_languages: Vec<String>,
    /// For single messages, once the reviewer has asked for one.
    pub eyes: Arc<OnceLock<Arc<dyn Eyes>>>,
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

/// Reads only the files that hold wanted messages.
struct Reread<'a, F> {
    places: HashMap<&'a Locator, usize>,
    files: foldhash::HashSet<&'a Address>,
    then: F,
}

impl<T: Send, F: Fn(usize, Message) -> T + Sync> Task for Reread<'_, F> {
    type Output = Option<(usize, T)>;

    fn recall(&self, file: &Holder) -> Option<Vec<Result<Self::Output, Gap>>> {
        (!self.files.contains(&file.locator.address)).then(Vec::new)
    }

    fn process(&self, message: Message) -> Result<Self::Output, Failure> {
        let place = self.places.get(&message.origin.locator).copied();
        Ok(place.map(|at| (at, (self.then)(at, message))))
    }
}

impl Mailbox {
    /// Scans everything, unless `stop` is set first, and then saves the cache.
    pub fn scan(&self, watch: Option<&mut Watch>, updates: &Sender<Update>, stop: &AtomicBool) {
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
            mailbox::run_listed(
                |found| match watch {
                    Some(watch) => watch.list(found),
                    None => mailbox::source::list(&self.roots, found),
                },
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

    /// Scans mail that has arrived since.
    pub fn scan_listed(&self, listing: Vec<Result<Holder, Gap>>) -> Vec<Result<Arc<Cached>, Gap>> {
        let (task, mut results) =
            (Summarise { mailbox: self, cache: &Cache::default() }, Vec::new());
        mailbox::run_listed(
            |found| listing.into_iter().try_for_each(found),
            self.jobs,
            &task,
            |result| {
                results.push(result);
                ControlFlow::Continue(())
            },
        );
        results
    }

    /// The scanner that `row` was made with.
    pub fn scanner_for(&self, row: &Row) -> Cow<'_, Scanner> {
        let mut scanner = Cow::Borrowed(&self.scanner);
        if row.was_looked_at {
            scanner.to_mut().eyes = self.eyes.get().cloned();
        }
        scanner
    }

    /// `message` scanned as `row` was, with the judge's opinion of it.
    pub fn scanned_like(&self, message: Message, row: &Row) -> Result<Record, Failure> {
        let mut record = Record::scan(message, &self.scanner_for(row), self.kind)?;
        // The file's name stays as it is now, in case a mail program has renamed it.
        let locator = std::mem::take(&mut record.message.origin.locator);
        record.message.origin = Origin { locator, ..row.origin.clone() };
        if let Some(opinion) = row.judge.as_deref() {
            let found = Vec::from_iter(row.objection.as_deref().cloned());
            self.scanner.hear(&mut record.scanned, opinion.clone(), found);
        }
        Ok(record)
    }

    /// Reads one row's message again.
    pub fn open(&self, row: &Row) -> Result<Record, Failure> {
        self.as_listed(mailbox::open(&row.origin.locator)?, row)
    }

    /// `message` scanned, with the judge's opinion, if it is what `row` was made of. A mark on the row
    /// must be a mark on what is shown.
    fn as_listed(&self, message: Message, row: &Row) -> Result<Record, Failure> {
        let record = self.scanned_like(message, row)?;
        match record.report().id == row.id && Found::of(&record.scanned) == row.found {
            true => Ok(record),
            false => Err(Failure::at(&row.origin.locator.whole(), "it has changed since the scan")),
        }
    }

    /// `then` of each row's message, in the order of `rows`.
    pub fn revisit<T: Send>(
        &self,
        rows: &[Arc<Cached>],
        then: impl Fn(Record) -> T + Sync,
    ) -> Vec<Result<T, Failure>> {
        let mut found = Vec::with_capacity(rows.len());
        let scan = |at: usize, message| self.as_listed(message, &rows[at].row).map(&then);
        self.reread(rows, scan, |at, result| {
            found.push((at, result.flatten()));
            ControlFlow::Continue(())
        });
        found.sort_by_key(|(at, _)| *at);
        found.into_iter().map(|(_, result)| result).collect()
    }

    /// Gives `sink` the `then` of each row's message, with its place in `rows`, in any order.
    pub fn reread<T: Send>(
        &self,
        rows: &[Arc<Cached>],
        then: impl Fn(usize, Message) -> T + Sync,
        mut sink: impl FnMut(usize, Result<T, Failure>) -> ControlFlow<()> + Send,
    ) {
        let (mut is_done, mut flow) = (vec![false; rows.len()], ControlFlow::Continue(()));
        if rows.len() > OPENED_SINGLY {
            let locators = || rows.iter().map(|cached| &cached.row.origin.locator);
            let files = locators().map(|locator| &locator.address).collect();
            let task = Reread { places: locators().zip(0..).collect(), files, then: &then };
            mailbox::run(self.roots.clone(), self.jobs, &task, |result| {
                if let Ok(Some((at, value))) = result
                    && !std::mem::replace(&mut is_done[at], true)
                {
                    flow = sink(at, Ok(value));
                }
                flow
            });
        }
        // What was not where it had been may have been renamed.
        let mut rest = (0..rows.len()).filter(|at| flow.is_continue() && !is_done[*at]);
        let _ = rest.try_for_each(|at| {
            sink(at, mailbox::open(&rows[at].row.origin.locator).map(|message| then(at, message)))
        });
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
