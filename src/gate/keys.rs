//! The hashes by which a text is recognised in another: values, identifiers and runs of words.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;

use crate::text::{EntityKind, mentions, registered_domain};

/// How many words in a row count as copied.
const RUN: usize = 6;

fn key(kind: u8, text: &str) -> u64 {
    FixedState::default().hash_one((kind, text))
}

/// A whole value or an identifier, in any case.
pub fn value(text: &str) -> u64 {
    key(0, &text.trim().to_lowercase())
}

/// A link, whatever its scheme, `www.` or closing slash.
pub fn link(url: &str) -> u64 {
    key(1, &super::link::plain(url))
}

/// The registered domain of a link.
pub fn site(url: &str) -> u64 {
    key(2, registered_domain(&crate::text::host_of(url)))
}

/// A code or a token, whatever stands between its signs.
pub fn secret(text: &str) -> u64 {
    key(3, &text.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), ""))
}

/// Whatever could be a code or a token: words, runs of digits, and either of them spread out.
pub fn secrets(text: &str, mut emit: impl FnMut(u64)) {
    let gaps: [fn(char) -> bool; 4] = [
        |c| !c.is_ascii_alphanumeric() && !"-_.~".contains(c),
        |c| !c.is_ascii_alphanumeric(),
        |c| !c.is_ascii_digit(),
        |c| !c.is_ascii_digit() && !c.is_ascii_uppercase() && !" -.,".contains(c),
    ];
    let pieces = gaps.into_iter().flat_map(|is_gap| text.split(is_gap));
    pieces.filter(|piece| piece.len() >= 4).for_each(|piece| emit(secret(piece)));
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    words
        .windows(2)
        .filter(|two| two[0].len() == two[1].len())
        .for_each(|two| emit(secret(&two.concat())));
}

/// Addresses, links, hosts and numbers.
pub fn entities(text: &str, mut emit: impl FnMut(EntityKind, u64, Range<usize>)) {
    for mention in mentions(text) {
        let found = mention.value(text);
        let key = match mention.kind {
            EntityKind::Link | EntityKind::Domain => link(&found),
            _ => value(found.trim_start_matches('+')),
        };
        emit(mention.kind, key, mention.range);
    }
}

/// Paths, file names, ids and tokens: words that no dictionary has.
pub fn identifiers(text: &str, mut emit: impl FnMut(u64, Range<usize>)) {
    let is_gap = |c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '.' | '/' | '\\' | '~');
    for word in text.split(is_gap).filter(|word| word.len() >= 5) {
        let word = word.trim_end_matches(['.', '-']).trim_start_matches('-');
        let odd = |byte: u8| byte.is_ascii_digit() || matches!(byte, b'_' | b'.' | b'/' | b'\\');
        // Amounts and dates are everywhere.
        let is_figure = word.contains(['.', '-', '/']) && !word.contains(char::is_alphabetic);
        if word.len() >= 5 && word.bytes().any(odd) && !is_figure {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            emit(value(word), start..start + word.len());
        }
    }
}

/// Short stretches between quotes, which is how prose hands over a name or a password.
pub fn quotations(text: &str, mut emit: impl FnMut(u64, Range<usize>)) {
    let mut marks = text.match_indices(['"', '\'', '`', '“', '”', '‘', '’']).peekable();
    while let Some(((open, mark), (close, _))) = marks.next().zip(marks.peek()) {
        let inner = open + mark.len()..*close;
        let quoted = &text[inner.clone()];
        if (3..=200).contains(&inner.len()) && quoted.trim() == quoted {
            emit(value(quoted), inner);
        }
    }
}

/// Every run of six words. In scripts without spaces, each character is a word.
pub fn runs(text: &str, mut emit: impl FnMut(u64, Range<usize>)) {
    let (mut window, mut count) = ([(0_u64, 0_usize); RUN], 0);
    let mut word: Option<(u64, usize)> = None;
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let is_letter = c.is_alphanumeric();
        if let Some(ended) = word.take_if(|_| !is_letter || c >= '\u{2e80}') {
            window.rotate_left(1);
            window[RUN - 1] = ended;
            count += 1;
            if count >= RUN {
                let mix = |sum: u64, (hash, _): &(u64, usize)| {
                    (sum.rotate_left(23) ^ hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                };
                emit(window.iter().fold(0, mix), window[0].1..at);
            }
        }
        if is_letter {
            let lower = if c.is_ascii() {
                c.to_ascii_lowercase()
            } else {
                c.to_lowercase().next().unwrap_or(c)
            };
            let (hash, _) = word.get_or_insert((0xcbf2_9ce4_8422_2325, at));
            *hash = (*hash ^ u64::from(lower)).wrapping_mul(0x0100_0000_01b3);
        }
    }
}
