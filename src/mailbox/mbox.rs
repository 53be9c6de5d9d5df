//! Splits an mbox into messages, one line at a time.

use std::io::{self, BufRead};

/// Whether `line` is the `From ` line that opens a message. Prose that starts with "From " is not.
pub fn is_separator(line: &[u8]) -> bool {
    let Some(rest) = line.strip_prefix(b"From ") else { return false };
    let is_time = |word: &[u8]| {
        matches!(word, [b'0'..=b'9', b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9', ..])
    };
    let is_year = |word: &[u8]| word.len() == 4 && word.iter().all(u8::is_ascii_digit);
    let words = || rest.split(u8::is_ascii_whitespace);
    words().any(is_time) && words().any(is_year)
}

/// The messages of an mbox, each with the offset and the number of its `From ` line.
pub struct Mbox<R> {
    reader: R,
    /// Where the message that is being read began.
    start: u64,
    position: u64,
    lines: u64,
    done: bool,
}

impl<R: BufRead> Mbox<R> {
    /// `reader` stands on a `From ` line, `position` bytes into the file.
    pub fn new(reader: R, position: u64) -> Self {
        Self { reader, start: position, position, lines: 0, done: false }
    }
}

impl<R: BufRead> Iterator for Mbox<R> {
    type Item = io::Result<(u64, u64, Vec<u8>)>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut message = Vec::new();
        let first_line = self.lines.max(1);
        while !self.done {
            let (kept, line_start) = (message.len(), self.position);
            match self.reader.read_until(b'\n', &mut message) {
                Ok(0) => {
                    self.done = true;
                    return Some(Ok((self.start, first_line, message)));
                }
                Ok(length) => self.position += length as u64,
                Err(error) => {
                    self.done = true;
                    return Some(Err(error));
                }
            }
            self.lines += 1;
            let line = &message[kept..];
            let quotes = line.iter().take_while(|byte| **byte == b'>').count();
            if is_separator(line) {
                message.truncate(kept);
                if line_start > self.start {
                    return Some(Ok((
                        std::mem::replace(&mut self.start, line_start),
                        first_line,
                        message,
                    )));
                }
            } else if quotes > 0 && line[quotes..].starts_with(b"From ") {
                message.remove(kept);
            }
        }
        None
    }
}
