//! Transfer encodings, decoded as leniently as mail programs do.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Decodes a base64 body, and returns with it any text that follows, such as a list's footer.
pub fn base64_body(body: &[u8]) -> (Vec<u8>, &[u8]) {
    let mut packed = Vec::with_capacity(body.len());
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', body).chain([body.len()]) {
        let line = body[start..end].trim_ascii();
        let is_prose = |line: &[u8]| {
            let spaces = memchr::memchr_iter(b' ', line).count();
            spaces > 0 && !line.split(|&byte| byte == b' ').all(|group| group.len() % 4 == 0)
        };
        if matches!(line, [b'-', b'-', ..] | [b'_', b'_', ..] | [b'<', ..]) || is_prose(line) {
            // Decoders that skip what is not base64 read on, so prose must not end the data.
            let rest = &body[start..];
            let resumes = rest.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).any(|line| {
                line.len() >= 24 && line.iter().all(|&byte| byte == b'=' || sextet(byte).is_some())
            });
            return (base64(if resumes { body } else { &packed }), rest);
        }
        packed.extend_from_slice(line);
        start = end + 1;
    }
    (base64(&packed), &[])
}

/// Decodes base64, skipping what does not belong and starting afresh after padding.
pub fn base64(text: &[u8]) -> Vec<u8> {
    if let Ok(bytes) = STANDARD.decode(text) {
        return bytes;
    }
    let mut bytes = Vec::with_capacity(text.len() / 4 * 3);
    let (mut buffer, mut bits) = (0_u32, 0);
    for &byte in text {
        if let Some(value) = sextet(byte) {
            (buffer, bits) = (buffer << 6 | u32::from(value), bits + 6);
            if bits >= 8 {
                bits -= 8;
                bytes.push((buffer >> bits) as u8);
            }
        } else if byte == b'=' {
            bits = 0;
        }
    }
    bytes
}

fn sextet(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' => Some(62),
        b'/' => Some(63),
        _ => None,
    }
}

/// Decodes quoted-printable. An `=` that starts no escape stands for itself.
pub fn quoted_printable(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    while let Some(at) = memchr::memchr(b'=', text) {
        bytes.extend_from_slice(&text[..at]);
        text = &text[at + 1..];
        let padding = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
        if let Some(byte) = hex_pair(text) {
            bytes.push(byte);
            text = &text[2..];
        } else if matches!(text.get(padding), None | Some(b'\n')) {
            text = text.get(padding + 1..).unwrap_or_default();
        } else {
            bytes.push(b'=');
        }
    }
    bytes.extend_from_slice(text);
    bytes
}

/// The byte that the first two characters of `text` spell.
pub fn hex_pair(text: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*text.get(at)?).to_digit(16);
    Some((digit(0)? * 16 + digit(1)?) as u8)
}

/// Decodes the file between `begin` and `end`, and returns with it the text that follows.
pub fn uuencoded(body: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let mut rest = body.trim_ascii_start().strip_prefix(b"begin ")?;
    rest = &rest[memchr::memchr(b'\n', rest)? + 1..];
    let mut bytes = Vec::with_capacity(body.len());
    for line in rest.split_inclusive(|&byte| byte == b'\n') {
        if line.iter().any(u8::is_ascii_lowercase) {
            break;
        }
        rest = &rest[line.len()..];
        let value = |at: usize| line.get(at).map_or(0, |byte| byte.saturating_sub(32) & 63);
        bytes.extend((0..usize::from(value(0))).map(|index| {
            let (at, shift) = (1 + index / 3 * 4 + index % 3, index % 3 * 2);
            value(at) << (2 + shift) | value(at + 1) >> (4 - shift)
        }));
    }
    Some((bytes, rest.strip_prefix(b"end").unwrap_or(rest)))
}
