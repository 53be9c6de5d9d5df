//! Splits an mbox into messages: mboxo, mboxrd, and the two that go by `Content-Length`.

use std::io::BufRead;

use memchr::memmem::{self, Finder};

use super::labels::field;
use super::stream::Stream;
use crate::extract::{MAX_MESSAGE_BYTES, is_mail};

/// How much it takes to tell a separator: its own line, and the header fields after it.
const LOOKAHEAD: usize = 4096;
/// A longer `Content-Length` is not believed, so that a false one cannot fill the memory.
const MAX_DECLARED: usize = 64 << 20;

/// Whether `bytes` start with the `From ` line that opens a message. Prose that starts with "From "
/// does not, even if it names a time and a year.
pub fn is_separator(bytes: &[u8]) -> bool {
    let bytes = &bytes[..bytes.len().min(LOOKAHEAD)];
    let (line, next) = split_line(bytes);
    let Some(rest) = line.strip_prefix(b"From ") else { return false };
    let words = || rest.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is_time = |word: &[u8]| {
        matches!(word, [b'0'..=b'9', b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9', ..])
    };
    let is_year = |word: &[u8]| word.len() == 4 && word.iter().all(u8::is_ascii_digit);
    match words().count() {
        // Thunderbird writes no date.
        0 | 1 => is_mail(next),
        2..=10 => words().any(is_time) && words().any(is_year) && starts_with_field(next),
        _ => false,
    }
}

fn starts_with_field(bytes: &[u8]) -> bool {
    let name = bytes.iter().take_while(|byte| byte.is_ascii_graphic() && **byte != b':').count();
    (name > 0 && bytes.get(name) == Some(&b':')) || bytes.starts_with(b">From ")
}

fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1))
}

/// How many bytes come before the first separator of an mbox: a byte order mark, or empty lines.
pub fn lead(head: &[u8]) -> usize {
    head.len() - head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start().len()
}

/// A message, and the number of lines that it took up with its separator.
pub struct Entry {
    pub bytes: Vec<u8>,
    pub lines: u64,
}

pub struct Mbox(Finder<'static>);

impl Mbox {
    pub fn new() -> Self {
        Self(Finder::new("\nFrom "))
    }

    /// Takes the message on whose separator `stream` stands. One that is over the size limit is cut
    /// just past it, so that the scanner says so.
    pub fn next(&self, stream: &mut Stream) -> Option<Entry> {
        let (length, mut ended) = self.measure(stream, MAX_MESSAGE_BYTES + 2 * LOOKAHEAD);
        let raw = stream.peek(length).get(..length).filter(|raw| !raw.is_empty())?;
        let mut message = split_line(raw).1;
        if let Some(gap) = [&b"\r\n\r\n"[..], b"\n\n"].iter().find(|gap| message.ends_with(gap)) {
            message = &message[..message.len() - gap.len() / 2];
        }
        let mut entry = Entry { bytes: unquoted(message), lines: count_lines(raw) };
        stream.consume(length);
        while !ended {
            let length;
            (length, ended) = self.measure(stream, 1 << 20);
            entry.lines += count_lines(&stream.peek(length)[..length]);
            stream.consume(length);
        }
        Some(entry)
    }

    /// The distance to the next separator or the end, and whether that is within about `most`.
    fn measure(&self, stream: &mut Stream, most: usize) -> (usize, bool) {
        let (mut from, mut declared) = (0, None);
        while from < most {
            let bytes = stream.peek(from + LOOKAHEAD);
            let Some(found) = self.0.find(&bytes[from..]) else {
                if bytes.len() < from + LOOKAHEAD {
                    return (bytes.len(), true);
                }
                from = bytes.len() - self.0.needle().len();
                continue;
            };
            from += found + 1;
            let bytes = stream.peek(from + LOOKAHEAD);
            if is_separator(&bytes[from..]) {
                let end = *declared.get_or_insert_with(|| declared_end(&bytes[..from]));
                let end = end.filter(|end| *end > from).and_then(|end| boundary_at(stream, end));
                return (end.unwrap_or(from), true);
            }
        }
        (from, false)
    }
}

/// Where a message says that its body ends.
fn declared_end(message: &[u8]) -> Option<usize> {
    let header = super::labels::header(message);
    let length: usize = str::from_utf8(field(header, "content-length")?).ok()?.parse().ok()?;
    (length <= MAX_DECLARED).then(|| header.len() + length)
}

/// The start of the next message, if only line ends lie between `at` and it.
fn boundary_at(stream: &mut Stream, at: usize) -> Option<usize> {
    let after = stream.peek(at + 2 * LOOKAHEAD).get(at..)?;
    let gap = after.iter().take(4).take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
    (after.len() == gap || is_separator(&after[gap..])).then_some(at + gap)
}

/// Takes one `>` off each line that is `>From `, `>>From ` and so on.
fn unquoted(message: &[u8]) -> Vec<u8> {
    let (mut bytes, mut copied) = (Vec::with_capacity(message.len()), 0);
    for at in memmem::find_iter(message, ">From ") {
        if matches!(message[..at].iter().rfind(|byte| **byte != b'>'), None | Some(b'\n')) {
            bytes.extend_from_slice(&message[copied..at]);
            copied = at + 1;
        }
    }
    bytes.extend_from_slice(&message[copied..]);
    bytes
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
