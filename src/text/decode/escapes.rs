//! Characters written as escapes among plain ones: `%41`, `\u0041`, `\x41` and `&#65;`.

use html5ever::data::NAMED_ENTITIES;

use super::{Block, readable, to_line};

pub(super) const ENCODINGS: [&str; 3] = ["percent", "backslash escapes", "HTML entities"];

/// Escapes this close together belong to one block, which takes this much text on each side.
const REACH: usize = 160;

pub(super) fn find(text: &str, blocks: &mut Vec<Block>) {
    let bytes = text.as_bytes();
    let mut escapes = memchr::memchr3_iter(b'%', b'\\', b'&', bytes)
        .filter_map(|at| Some((at, escape(&bytes[at..])?)))
        .peekable();
    let mut floor = 0;
    while let Some((start, first)) = escapes.next() {
        let (mut end, mut weight) = (start + first.length, first.weight());
        while let Some((at, next)) = escapes.next_if(|(at, _)| *at <= end + REACH) {
            end = at + next.length;
            weight += next.weight();
        }
        if weight >= 3 {
            let range = to_line(text, start..end, REACH, floor);
            floor = range.end;
            let decoded = readable(&unescape(&bytes[range.clone()]));
            blocks.extend(decoded.map(|text| Block::new(range, first.encoding, text)));
        }
    }
}

struct Escape {
    encoding: &'static str,
    length: usize,
    value: u32,
    /// The value is a byte of UTF-8 and not a character.
    is_byte: bool,
}

impl Escape {
    /// How much it suggests that words are being escaped. Punctuation is escaped everywhere.
    fn weight(&self) -> usize {
        match char::from_u32(self.value) {
            Some(c) if c.is_ascii_alphabetic() => 3,
            Some(' ' | '<' | '|' | '[' | '%') | None => 1,
            Some(c) => usize::from(c.is_alphabetic() || c >= '\u{200b}'),
        }
    }
}

/// The escape at the start of `bytes`.
fn escape(bytes: &[u8]) -> Option<Escape> {
    let [percent, backslash, entity] = ENCODINGS;
    let number = |from: usize, count: usize, radix: u32| {
        let digits = bytes.get(from..from + count).filter(|digits| !digits.is_empty())?;
        digits.iter().try_fold(0u32, |value, &digit| {
            value.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?)
        })
    };
    let count = |from: usize, test: fn(&u8) -> bool| {
        bytes[from..].iter().take(32).take_while(|byte| test(byte)).count()
    };
    let closed = |end: usize, by: u8| end + usize::from(bytes.get(end) == Some(&by));
    let (encoding, length, value, is_byte) = match bytes {
        [b'%', b'u', ..] => (percent, 6, number(2, 4, 16)?, false),
        [b'%', ..] => (percent, 3, number(1, 2, 16)?, true),
        [b'\\', b'x', ..] => (backslash, 4, number(2, 2, 16)?, true),
        [b'\\', b'0'..=b'3', ..] => (backslash, 4, number(1, 3, 8)?, true),
        [b'\\', b'U', ..] => (backslash, 10, number(2, 8, 16)?, false),
        [b'\\', b'u', b'{', ..] => {
            let digits = count(3, u8::is_ascii_hexdigit);
            (backslash, closed(3 + digits, b'}'), number(3, digits, 16)?, false)
        }
        [b'\\', b'u', ..] => match (number(2, 4, 16)?, bytes.get(6..8), number(8, 4, 16)) {
            (high @ 0xd800..0xdc00, Some(b"\\u"), Some(low @ 0xdc00..0xe000)) => {
                (backslash, 12, 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), false)
            }
            (value, ..) => (backslash, 6, value, false),
        },
        [b'&', b'#', b'x' | b'X', ..] => {
            let digits = count(3, u8::is_ascii_hexdigit);
            (entity, closed(3 + digits, b';'), number(3, digits, 16)?, false)
        }
        [b'&', b'#', ..] => {
            let digits = count(2, u8::is_ascii_digit);
            (entity, closed(2 + digits, b';'), number(2, digits, 10)?, false)
        }
        [b'&', ..] => {
            let end = 1 + count(1, u8::is_ascii_alphanumeric);
            let name = bytes.get(1..=end).filter(|name| name.ends_with(b";"))?;
            (entity, end + 1, NAMED_ENTITIES.get(str::from_utf8(name).ok()?)?.0, false)
        }
        _ => return None,
    };
    Some(Escape { encoding, length, value, is_byte })
}

fn unescape(mut bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    while let Some(&byte) = bytes.first() {
        let escape = escape(bytes);
        match &escape {
            Some(escape) if escape.is_byte => out.push(escape.value as u8),
            Some(escape) => {
                let c = char::from_u32(escape.value).unwrap_or(' ');
                out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
            }
            None => out.push(byte),
        }
        bytes = &bytes[escape.map_or(1, |escape| escape.length)..];
    }
    out
}
