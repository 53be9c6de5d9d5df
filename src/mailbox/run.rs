//! Runs a [`Task`] over every message on several threads, and hands the results over in order.
//!
//! Each thread takes the next batch from a shared feed, works on it, and delivers every batch that
//! is next in line. A small file is read by the thread that takes it. A large one is streamed by the
//! feed, so that all threads share one big mbox.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::read::Messages;
use super::{Failure, Locator, MailFile, Message, Walk, messages};

/// A file larger than this is streamed by the feed.
const SMALL_FILE: u64 = 1 << 20;
const BATCH_BYTES: u64 = 1 << 18;
const BATCH_JOBS: usize = 32;
/// How many finished batches may wait for a slow one.
const WINDOW: usize = 64;
const STACK_BYTES: usize = 16 << 20;

/// What to do with each message.
pub trait Task: Sync {
    type Output: Send;

    /// The results for a file that need not be read again.
    fn recall(&self, _file: &MailFile) -> Option<Vec<Self::Output>> {
        None
    }

    fn process(&self, message: Message) -> Result<Self::Output, Failure>;
}

enum Job<T> {
    File(MailFile),
    Message(Result<Message, Failure>),
    Recalled(Vec<T>),
}

struct Feed {
    walk: Walk,
    streaming: Option<Messages>,
    batches: usize,
}

impl Feed {
    /// The next batch and its number. An empty batch is the end.
    fn batch<T: Task>(&mut self, task: &T) -> (usize, Vec<Job<T::Output>>) {
        let (mut jobs, mut bytes) = (Vec::new(), 0);
        while jobs.len() < BATCH_JOBS && bytes < BATCH_BYTES {
            if let Some(message) = self.streaming.as_mut().and_then(Iterator::next) {
                bytes += message.as_ref().map_or(0, |message| message.bytes.len() as u64);
                jobs.push(Job::Message(message));
                continue;
            }
            self.streaming = None;
            match self.walk.next() {
                None => break,
                Some(Err(failure)) => jobs.push(Job::Message(Err(failure))),
                Some(Ok(file)) => match (task.recall(&file), file.stamp) {
                    (Some(results), _) => jobs.push(Job::Recalled(results)),
                    (None, Some(stamp)) if stamp.size <= SMALL_FILE => {
                        bytes += stamp.size;
                        jobs.push(Job::File(file));
                    }
                    (None, _) => self.streaming = Some(messages(file)),
                },
            }
        }
        self.batches += 1;
        (self.batches - 1, jobs)
    }
}

struct Outlet<T, S> {
    sink: S,
    waiting: BTreeMap<usize, Vec<Result<T, Failure>>>,
    next: usize,
    stopped: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives `sink` the result for each message under `roots`, in the same order for any `jobs`, until
/// it breaks.
pub fn run<T: Task>(
    roots: Vec<Locator>,
    jobs: usize,
    task: &T,
    sink: impl FnMut(Result<T::Output, Failure>) -> ControlFlow<()> + Send,
) {
    let feed = Mutex::new(Feed { walk: Walk::new(roots), streaming: None, batches: 0 });
    let outlet = Mutex::new(Outlet { sink, waiting: BTreeMap::new(), next: 0, stopped: false });
    let delivered = Condvar::new();
    let work = || {
        loop {
            let (number, batch) = lock(&feed).batch(task);
            if batch.is_empty() {
                return;
            }
            let results = process(task, batch);
            let mut guard = lock(&outlet);
            let out = &mut *guard;
            out.waiting.insert(number, results);
            while let Some(results) = out.waiting.remove(&out.next) {
                out.next += 1;
                out.stopped =
                    out.stopped || results.into_iter().try_for_each(&mut out.sink).is_break();
            }
            delivered.notify_all();
            let guard = delivered.wait_while(guard, |out| out.waiting.len() > WINDOW);
            if guard.unwrap_or_else(PoisonError::into_inner).stopped {
                return;
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs {
            // With fewer threads than asked for, the same work still gets done.
            let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        }
        work();
    });
}

fn process<T: Task>(task: &T, batch: Vec<Job<T::Output>>) -> Vec<Result<T::Output, Failure>> {
    let mut results = Vec::with_capacity(batch.len());
    for job in batch {
        match job {
            Job::File(file) => results.extend(messages(file).map(|found| task.process(found?))),
            Job::Message(found) => results.push(found.and_then(|found| task.process(found))),
            Job::Recalled(known) => results.extend(known.into_iter().map(Ok)),
        }
    }
    results
}
