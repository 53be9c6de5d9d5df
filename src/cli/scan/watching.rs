//! `pf scan --watch`, until a signal ends it.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::cli::{Status, warn};
use crate::mailbox::{Gap, Task, Watch, run_listed};

/// Gives `sink` the mail that is there, and then each arrival. Says whether all that was listed got there.
pub fn follow<T: Task>(
    mut watch: Watch,
    jobs: usize,
    task: &T,
    mut sink: impl FnMut(Result<T::Output, Gap>) -> ControlFlow<()> + Send,
) -> Result<bool> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // A second signal does not wait for the count.
        signal_hook::flag::register_conditional_shutdown(
            signal,
            Status::Failed as i32,
            Arc::clone(&stop),
        )?;
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    let (mut is_whole, mut is_first) = (true, true);
    while is_whole && (is_first || watch.wait(&stop)) {
        run_listed(
            |found| watch.list(found),
            jobs,
            task,
            |result| {
                is_whole = !stop.load(Ordering::Relaxed) && sink(result).is_continue();
                if is_whole { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        if std::mem::take(&mut is_first) && is_whole {
            warn("watching for new mail; Ctrl-C ends it");
        }
    }
    Ok(is_whole)
}
