//! Runs a [`Task`] over every message on several threads, and hands the results over in order.
//!
//! The calling thread lists the sources and cuts the work into batches. A small file is read by the
//! worker that takes it. A large one is read here, so that all workers share one big mbox. Whoever
//! finishes the batch that is next in line delivers it. One job, or one batch, needs no thread.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc::sync_channel;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::container::Sink;
use super::source::Listed;
use super::{Failure, Gap, Holder, Locator, Message, source};

/// A file larger than this is read by the calling thread.
const SMALL_FILE: u64 = 1 << 20;
const BATCH_BYTES: u64 = 1 << 18;
const BATCH_JOBS: usize = 32;
/// How many finished batches may wait for a slow one.
const WINDOW: usize = 64;
/// Room for the parsers, on any thread that scans.
pub const STACK_BYTES: usize = 16 << 20;

/// What to do with each message.
pub trait Task: Sync {
    type Output: Send;

    /// The results for a file that need not be read again.
    fn recall(&self, _file: &Holder) -> Option<Vec<Result<Self::Output, Gap>>> {
        None
    }

    /// Whether to process the message at `index` of the file at `path`. A lone one has index 0.
    fn wants(&self, _path: &str, _index: u64) -> bool {
        true
    }

    /// It may wait on each message, so no thread should hold several while another has none.
    fn is_slow(&self) -> bool {
        false
    }

    fn process(&self, message: Message) -> Result<Self::Output, Failure>;
}

enum Job<T> {
    File(Holder),
    Message(Result<Message, Gap>),
    Recalled(Vec<Result<T, Gap>>),
}

type Batch<T> = Vec<Job<<T as Task>::Output>>;

/// Gives `full` each batch that fills up, and returns the last one.
fn feed<T: Task>(
    list: impl FnOnce(&mut Listed) -> ControlFlow<()>,
    task: &T,
    mut full: impl FnMut(Batch<T>) -> ControlFlow<()>,
) -> Batch<T> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    let mut push = |job, size: u64| {
        batch.push(job);
        bytes += size;
        if batch.len() < BATCH_JOBS && bytes < BATCH_BYTES && !task.is_slow() {
            return Continue(());
        }
        bytes = 0;
        full(std::mem::take(&mut batch))
    };
    let mut found = |listed: Result<Holder, Gap>| match listed {
        Err(gap) => push(Job::Message(Err(gap)), 0),
        Ok(file) => match (task.recall(&file), file.stamp) {
            (Some(results), _) => push(Job::Recalled(results), 0),
            (None, Some(stamp)) if stamp.size <= SMALL_FILE && !task.is_slow() => {
                push(Job::File(file), stamp.size)
            }
            (None, _) => read(file, task, &mut |found| {
                let size = found.as_ref().map_or(0, |message| message.bytes.len());
                push(Job::Message(found), size as u64)
            }),
        },
    };
    let _ = list(&mut found);
    batch
}

fn read(holder: Holder, task: &impl Task, sink: &mut Sink) -> ControlFlow<()> {
    source::of(&holder.locator.address).read(holder, &|name, index| task.wants(name, index), sink)
}

fn process<T: Task>(task: &T, batch: Batch<T>) -> Vec<Result<T::Output, Gap>> {
    let process = |found: Result<Message, Gap>| Ok(task.process(found?)?);
    let mut results = Vec::with_capacity(batch.len());
    for job in batch {
        match job {
            Job::File(file) => {
                let _ = read(file, task, &mut |found| {
                    results.push(process(found));
                    Continue(())
                });
            }
            Job::Message(found) => results.push(process(found)),
            Job::Recalled(known) => results.extend(known),
        }
    }
    results
}

struct Outlet<T, S> {
    sink: S,
    waiting: BTreeMap<usize, Vec<Result<T, Gap>>>,
    next: usize,
    stopped: bool,
}

/// Runs when its owner is done, even by a panic.
struct Finally<F: Fn()>(F);

impl<F: Fn()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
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
    sink: impl FnMut(Result<T::Output, Gap>) -> ControlFlow<()> + Send,
) {
    run_listed(|found| source::list(&roots, found), jobs, task, sink);
}

/// The same for the holders that `list` gives.
pub fn run_listed<T: Task>(
    list: impl FnOnce(&mut Listed) -> ControlFlow<()>,
    jobs: usize,
    task: &T,
    sink: impl FnMut(Result<T::Output, Gap>) -> ControlFlow<()> + Send,
) {
    let outlet = Mutex::new(Outlet { sink, waiting: BTreeMap::new(), next: 0, stopped: false });
    let delivered = Condvar::new();
    let finish = |number: usize, batch: Batch<T>| {
        // The others must not wait for a batch that will never come.
        let _on_panic = Finally(|| {
            if std::thread::panicking() {
                lock(&outlet).stopped = true;
                delivered.notify_all();
            }
        });
        let results = if lock(&outlet).stopped { Vec::new() } else { process(task, batch) };
        let mut guard = lock(&outlet);
        let out = &mut *guard;
        out.waiting.insert(number, results);
        while let Some(results) = out.waiting.remove(&out.next) {
            out.next += 1;
            out.stopped = out.stopped || results.into_iter().try_for_each(&mut out.sink).is_break();
        }
        delivered.notify_all();
        drop(delivered.wait_while(guard, |out| out.waiting.len() > WINDOW && !out.stopped));
    };
    let (sender, receiver) = sync_channel(2 * jobs.min(WINDOW));
    let receiver = Mutex::new(receiver);
    let work = || {
        // Whatever ends a worker, the queue is emptied, so that the caller is never left waiting.
        let _drain = Finally(|| while lock(&receiver).recv().is_ok() {});
        while let Ok((number, batch)) = { lock(&receiver).recv() } {
            finish(number, batch);
        }
    };
    std::thread::scope(|scope| {
        let (sender, mut workers, mut number) = (sender, 0, 0);
        let last = feed(list, task, |batch| {
            if jobs > 1 && workers < jobs {
                // With fewer threads than asked for, the same work still gets done.
                let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                workers += usize::from(builder.spawn_scoped(scope, work).is_ok());
            }
            match workers {
                0 => finish(number, batch),
                _ => _ = sender.send((number, batch)),
            }
            number += 1;
            if lock(&outlet).stopped { Break(()) } else { Continue(()) }
        });
        drop(sender);
        finish(number, last);
    });
}
