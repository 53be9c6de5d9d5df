//! Bytes written as digits: base64, base32, hex, decimal and binary.

use std::ops::Range;

use super::{Block, readable};

/// Shorter runs are too often words.
const MIN_RUN: usize = 16;
const NO_DIGIT: u8 = 0xff;

/// The value of each base64 digit, in the standard and the URL alphabet.
static BASE64: [u8; 256] = {
    let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut values = [NO_DIGIT; 256];
    let mut value = 0;
    while value < alphabet.len() {
        values[alphabet[value] as usize] = value as u8;
        value += 1;
    }
    values[b'-' as usize] = 62;
    values[b'_' as usize] = 63;
    values
};

pub(super) fn find(text: &str, blocks: &mut Vec<Block>) {
    unbroken(text.as_bytes(), blocks);
    separated(text.as_bytes(), blocks);
}

/// The next run of at least `least` bytes that pass `test`. It looks at the far end of each
/// candidate first, so most of an ordinary text is never read.
fn next_run(
    bytes: &[u8],
    mut start: usize,
    least: usize,
    test: impl Fn(u8) -> bool,
) -> Option<Range<usize>> {
    while let Some(miss) = bytes.get(start..start + least)?.iter().rposition(|&byte| !test(byte)) {
        start += miss + 1;
    }
    Some(start..start + bytes[start..].iter().take_while(|&&byte| test(byte)).count())
}

fn is_digit(byte: u8) -> bool {
    BASE64[usize::from(byte)] != NO_DIGIT
}

fn unbroken(bytes: &[u8], blocks: &mut Vec<Block>) {
    let mut at = 0;
    while let Some(first) = next_run(bytes, at, MIN_RUN, is_digit) {
        at = first.end;
        let head = &bytes[first.start..first.end.min(first.start + 64)];
        // Something may be stuck to the front, such as `0x` or the end of a path.
        let skips = [0, 1, 2, 3].into_iter().chain(memchr::memrchr(b'/', head).map(|at| at + 1));
        let mut guesses = skips.flat_map(|skip| RADIXES.iter().map(move |radix| (skip, radix)));
        let Some((skip, radix)) = guesses.find(|(skip, radix)| radix.opens_text(&head[*skip..]))
        else {
            continue;
        };
        at = wrapped_end(bytes, first.clone());
        let start = first.start + skip;
        let decoded: Vec<u8> = radix.unpack(&bytes[start..at]).collect();
        at += bytes[at..].iter().take(6).take_while(|&&byte| byte == b'=').count();
        blocks.extend(readable(&decoded).map(|text| Block::new(start..at, radix.name, text)));
    }
}

/// Where a block ends that begins with `line` and may go on after line breaks.
fn wrapped_end(bytes: &[u8], mut line: Range<usize>) -> usize {
    loop {
        let rest = &bytes[line.end..];
        let gap = rest.iter().take(12).take_while(|byte| b"\r\n\t >".contains(byte)).count();
        let length = rest[gap..].iter().take_while(|&&byte| is_digit(byte)).count();
        let breaks = rest[..gap].iter().filter(|&&byte| byte == b'\n').count();
        let ends_line = matches!(rest.get(gap + length), None | Some(b'\r' | b'\n' | b'='));
        if line.len() < MIN_RUN || breaks != 1 || length == 0 || !(ends_line || length >= MIN_RUN) {
            return line.end;
        }
        line = line.end + gap..line.end + gap + length;
    }
}

/// An encoding in which each digit stands for a whole number of bits.
///
/// The `base64` crate is of no use here: blocks come wrapped, unpadded and cut short, and most
/// candidates must be turned down after a few digits.
struct Radix {
    name: &'static str,
    bits: u32,
    value: fn(u8) -> Option<u8>,
}

const RADIXES: [Radix; 4] = [
    Radix { name: "binary", bits: 1, value: |byte| char::from(byte).to_digit(2).map(|v| v as u8) },
    Radix { name: "hex", bits: 4, value: |byte| char::from(byte).to_digit(16).map(|v| v as u8) },
    Radix {
        name: "base32",
        bits: 5,
        value: |byte| match byte {
            b'A'..=b'Z' => Some(byte - b'A'),
            b'2'..=b'7' => Some(byte - b'2' + 26),
            _ => None,
        },
    },
    Radix { name: "base64", bits: 6, value: |byte| is_digit(byte).then(|| BASE64[byte as usize]) },
];

impl Radix {
    fn unpack(&self, digits: &[u8]) -> impl Iterator<Item = u8> {
        let (mut held, mut count) = (0u32, 0);
        digits.iter().filter_map(|&digit| (self.value)(digit)).filter_map(move |value| {
            held = held << self.bits | u32::from(value);
            count += self.bits;
            count = count.checked_sub(8)?;
            Some((held >> count) as u8)
        })
    }

    /// Whether `digits` are all of this radix and decode to what could be the start of a text.
    fn opens_text(&self, digits: &[u8]) -> bool {
        if digits.len() < MIN_RUN || !digits.iter().all(|&digit| (self.value)(digit).is_some()) {
            return false;
        }
        let (mut owed, mut faults) = (0, 0);
        for byte in self.unpack(digits) {
            match (owed, byte) {
                (0, 0 | b'\t' | b'\n' | b'\r' | b' '..=b'~') => {}
                (0, 0xc2..=0xf4) => owed = byte.leading_ones() - 1,
                (1.., 0x80..=0xbf) => owed -= 1,
                _ => (owed, faults) = (0, faults + 1),
            }
            if faults > digits.len() / 32 {
                return false;
            }
        }
        true
    }
}

/// Bytes written one by one: `49 67 6e`, `0x49, 0x67`, `73 103 110`, `01001001 01100111`.
fn separated(bytes: &[u8], blocks: &mut Vec<Block>) {
    let is_part = |byte: u8| byte.is_ascii_hexdigit() || b" ,:x\n".contains(&byte);
    let mut at = 0;
    while let Some(run) = next_run(bytes, at, 32, is_part) {
        at = run.end;
        let Ok(text) = str::from_utf8(&bytes[run.clone()]) else { continue };
        if text.bytes().filter(u8::is_ascii_digit).count() < 16 {
            continue;
        }
        for (name, radix, widths) in
            [("binary", 2, 7..=8), ("decimal", 10, 2..=3), ("hex", 16, 2..=2)]
        {
            let numbers = text.split([' ', ',', ':', '\n']).map(|n| n.trim_start_matches("0x"));
            let decoded: Vec<u8> = numbers
                .filter(|number| widths.contains(&number.len()))
                .filter_map(|number| u8::from_str_radix(number, radix).ok())
                .collect();
            // Columns of figures decode to something too, but not to words with spaces.
            let letters = decoded.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
            let wordy = letters * 3 >= decoded.len() * 2 || !decoded.is_ascii();
            if let Some(text) = readable(&decoded).filter(|text| wordy && text.contains(' ')) {
                blocks.push(Block::new(run, name, text));
                break;
            }
        }
    }
}
