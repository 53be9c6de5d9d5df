//! `pf` in a real pseudo-terminal, with an emulator that keeps what is on screen.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::support::{Home, PF};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

fn cells(count: u16) -> std::num::NonZeroU16 {
    count.try_into().unwrap()
}

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    pub emulator: vt100::Parser,
    /// Every byte that `pf` has written.
    pub raw: Vec<u8>,
}

impl Terminal {
    pub fn start(home: &Home, args: &[&str], size: (u16, u16)) -> Self {
        Self::run(home, PF, args, size)
    }

    pub fn run(home: &Home, program: &str, args: &[&str], (cols, rows): (u16, u16)) -> Self {
        let pair =
            native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(args);
        command.cwd(home.path(""));
        for (name, value) in home.environment() {
            command.env(name, value);
        }
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut screen, (sender, output)) = (pair.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(read @ 1..) = screen.read(&mut buffer) {
                let _ = sender.send(buffer[..read].to_vec());
            }
        });
        let (keyboard, emulator) =
            (pair.master.take_writer().unwrap(), vt100::Parser::new(cells(rows), cells(cols), 0));
        Self { child, master: pair.master, keyboard, output, emulator, raw: Vec::new() }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.emulator.screen_mut().set_size(cells(rows), cells(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn text(&self) -> String {
        let screen = self.emulator.screen();
        screen.rows(0, screen.size().1.get()).map(|row| format!("{}\n", row.trim_end())).collect()
    }

    fn read(&mut self) -> bool {
        let Ok(bytes) = self.output.recv_timeout(PATIENCE) else { return false };
        self.emulator.process(&bytes);
        self.raw.extend(bytes);
        true
    }

    /// Waits for a whole frame that shows `words`. A frame ends by hiding or placing the cursor.
    pub fn see(&mut self, words: &str) -> &mut Self {
        let is_whole = |raw: &[u8]| {
            raw.ends_with(b"\x1b[?25l")
                || raw[raw.len().saturating_sub(20)..].windows(6).any(|end| end == b"\x1b[?25h")
        };
        while !(is_whole(&self.raw) && self.text().contains(words)) {
            assert!(self.read(), "never saw {words:?} in:\n{}", self.text());
        }
        self
    }

    /// Waits for `words` outside the screen, and for the terminal to stop echoing.
    pub fn see_secret_prompt(&mut self, words: &str) -> &mut Self {
        while !self.text().contains(words) {
            assert!(self.read(), "never saw {words:?} in:\n{}", self.text());
        }
        while self
            .master
            .get_termios()
            .unwrap()
            .local_flags
            .iter_names()
            .any(|(name, _)| name == "ECHO")
        {
            std::thread::yield_now();
        }
        self
    }

    /// Waits for `pf` to end, and returns its exit code.
    pub fn finish(&mut self) -> u32 {
        while self.read() {}
        self.child.wait().unwrap().exit_code()
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let command = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(
            std::process::Command::new("sh").args(["-c", &command]).status().unwrap().success()
        );
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}
