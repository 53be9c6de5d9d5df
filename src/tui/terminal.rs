//! Takes over the terminal, and gives it back on every way out.

use std::io::{self, BufWriter, Stdout};
use std::sync::mpsc::Sender;

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
    Event, MouseEventKind,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;

use super::{Update, spawn};

/// Dropping it restores the terminal, so an error or a panic does that too.
pub struct Terminal(pub ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>);

impl Terminal {
    /// Starts sending input and signals to `updates`. Both threads sleep until there is some.
    pub fn take(updates: &Sender<Update>) -> io::Result<Self> {
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
            let mut signals =
                signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT])?;
            let updates = updates.clone();
            spawn(move || signals.forever().for_each(|_| drop(updates.send(Update::Quit))));
        }
        let taken = Self(ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
            1 << 16,
            io::stdout(),
        )))?);
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)?;
        let updates = updates.clone();
        spawn(move || {
            while let Ok(event) = event::read() {
                if !matches!(&event, Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved) {
                    let _ = updates.send(Update::Terminal(event));
                }
            }
            let _ = updates.send(Update::Quit);
        });
        Ok(taken)
    }

    /// Asks the terminal to set the clipboard (OSC 52), which also works over SSH.
    pub fn copy(&self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = execute!(
            io::stdout(),
            DisableBracketedPaste,
            DisableMouseCapture,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}
