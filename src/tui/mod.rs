//! The audit screen.
//!
//! Everything that happens arrives as an [`Update`] on one channel, so an idle screen sleeps. Keys
//! become actions ([`keys`], [`input`]), actions change the [`App`], and [`panes`] draws it. Slow
//! work runs on threads that know no terminal and report back on the same channel.

mod allow;
mod app;
mod detail;
mod export;
mod gate;
mod input;
mod judging;
mod keys;
mod list;
mod marking;
mod page;
mod panes;
mod pictures;
mod prompt;
mod rules;
mod scanning;
mod searching;
mod sheets;
mod terminal;
mod theme;
mod views;
mod watching;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use anyhow::Result;

use self::app::App;
pub use self::app::Settings;
pub use self::scanning::Mailbox;
pub use self::theme::Theme;
use crate::mailbox::{Failure, Gap, STACK_BYTES};
use crate::replay::Quote;
use crate::report::Coverage;
use crate::triage::Cached;

/// How long quitting waits for the scan to stop and the cache to be saved.
const LAST_WAIT: Duration = Duration::from_secs(3);

pub enum Update {
    Terminal(crossterm::event::Event),
    Quit,
    Rows(Vec<Result<Arc<Cached>, Gap>>),
    Scanned,
    Arrived(watching::Listing),
    Added(Vec<Result<Arc<Cached>, Gap>>),
    Rescanned(Arc<Mailbox>, Vec<Result<Arc<Cached>, Gap>>),
    Judged(Arc<Mailbox>, judging::Rows),
    Looked(Arc<Mailbox>, usize, Result<Arc<Cached>>),
    Opened(usize, Result<Box<detail::Detail>, Failure>),
    Searched(searching::Found),
    Linked(Vec<Quote>),
    Rejudged(Vec<gate::Change>),
    Exported(Result<String>),
    Done(Result<String>),
}

/// Runs `work` on a thread with room for the parsers.
fn spawn(work: impl FnOnce() + Send + 'static) {
    let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
}

/// Hands `send` all that has arrived, at most once in each `interval`, until it returns false.
fn in_batches<T: Send + 'static>(
    arriving: Receiver<T>,
    interval: Duration,
    send: impl Fn(Vec<T>) -> bool + Send + 'static,
) {
    spawn(move || {
        while let Ok(first) = arriving.recv()
            && send([first].into_iter().chain(arriving.try_iter()).collect())
        {
            std::thread::sleep(interval);
        }
    });
}

/// How things stood when the screen closed.
pub struct Ending {
    pub coverage: Coverage,
    /// For how many messages marks were lost, and why.
    pub unsaved: Option<(usize, anyhow::Error)>,
}

/// Shows the screen until the reviewer quits.
pub fn run(mut settings: Settings) -> Result<Ending> {
    let (updates, arriving) = channel();
    let (stop, (running, stopped)) = (Arc::new(AtomicBool::new(false)), channel::<()>());
    // The scan starts first: listing a large folder takes as long as everything else together.
    let (mailbox, results, stop_scan) =
        (settings.mailbox.clone(), updates.clone(), Arc::clone(&stop));
    let mut watch = settings.watch.take();
    let is_watching = watch.is_some();
    spawn(move || {
        mailbox.scan(watch.as_mut(), &results, &stop_scan);
        drop(running);
        watch.into_iter().for_each(|watch| watching::follow(watch, &results, &stop_scan));
    });
    let mut app = App { is_watching, ..App::new(settings, updates.clone())? };
    let shown = show(&mut app, &updates, &arriving);
    stop.store(true, Ordering::Relaxed);
    // A signal or a lost terminal leaves nobody to ask.
    let unsaved = app.last_save();
    shown?;
    let _ = stopped.recv_timeout(LAST_WAIT);
    app.list.coverage.totals.not_judged += app.docket.open;
    Ok(Ending { coverage: Coverage { is_unfinished: app.scanning, ..app.list.coverage }, unsaved })
}

fn show(app: &mut App, updates: &Sender<Update>, arriving: &Receiver<Update>) -> Result<()> {
    let mut terminal = terminal::Terminal::take(updates)?;
    while !app.quit {
        terminal.0.draw(|frame| panes::draw(frame, app))?;
        // Each key gets its frame, since the next key may act on what that frame lays out.
        app.update(arriving.recv()?);
        app.follow_selection();
        if let Some(text) = app.clipboard.take() {
            terminal.copy(&text)?;
        }
    }
    Ok(())
}
