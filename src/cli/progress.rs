//! A one-line count on standard error, when that is a terminal.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use crate::report::Totals;
use crate::text::thousands;

const INTERVAL: Duration = Duration::from_millis(150);

pub struct Progress {
    /// When to draw next. `None` where there is no terminal.
    due: Option<Instant>,
    drawn: bool,
    shares_terminal: bool,
}

impl Progress {
    pub fn new() -> Self {
        let due = io::stderr().is_terminal().then(|| Instant::now() + INTERVAL);
        Self { due, drawn: false, shares_terminal: io::stdout().is_terminal() }
    }

    pub fn show(&mut self, totals: &Totals) {
        if self.due.is_some_and(|due| due <= Instant::now()) {
            let (scanned, flagged) = (totals.scanned, totals.block + totals.review);
            let line = format!("\r{} scanned, {} flagged…", thousands(scanned), thousands(flagged));
            let _ = io::stderr().write_all(line.as_bytes());
            (self.due, self.drawn) = (Some(Instant::now() + INTERVAL), true);
        }
    }

    /// Keeps off the terminal for as long as results are coming to it.
    pub fn make_way_for_output(&mut self) {
        if self.shares_terminal {
            self.clear();
            self.due = self.due.map(|_| Instant::now() + INTERVAL);
        }
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.drawn) {
            let _ = io::stderr().write_all(b"\r\x1b[2K");
        }
    }
}
