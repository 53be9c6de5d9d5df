//! Text written in characters that draw nothing: tags, variation selectors and zero-width binary.

use super::{Block, readable};
use crate::text::invisible::{invisible_runs, is_invisible};

pub(super) const ENCODINGS: [&str; 3] =
    ["Unicode tags", "variation selectors", "zero-width binary"];

/// Runs this close together are read as one, since a payload can be spread between letters.
const REACH: usize = 24;

pub(super) fn find(text: &str, blocks: &mut Vec<Block>) {
    let mut runs = invisible_runs(text).into_iter().peekable();
    while let Some(mut range) = runs.next() {
        while let Some(next) = runs.next_if(|next| next.start <= range.end + REACH) {
            range.end = next.end;
        }
        let chars: Vec<char> = text[range.clone()].chars().filter(|&c| is_invisible(c)).collect();
        if chars.len() < 4 {
            continue;
        }
        let decoded = [tags(&chars), selectors(&chars), binary(&chars)];
        for (encoding, text) in ENCODINGS.into_iter().zip(decoded) {
            blocks.extend(text.map(|text| Block::new(range.clone(), encoding, text)));
        }
    }
}

/// Tag characters mirror ASCII. Outside a flag they have no honest use, so any four will do.
fn tags(chars: &[char]) -> Option<String> {
    let ascii = chars.iter().filter_map(|&c| match c {
        '\u{e0020}'..='\u{e007e}' | '\u{e000a}' => Some(char::from(c as u32 as u8)),
        _ => None,
    });
    Some(ascii.collect::<String>()).filter(|text| text.len() >= 4)
}

/// There are 256 variation selectors, one for each byte.
fn selectors(chars: &[char]) -> Option<String> {
    let bytes = chars.iter().filter_map(|&c| match c {
        '\u{fe00}'..='\u{fe0d}' => Some((c as u32 - 0xfe00) as u8),
        '\u{e0100}'..='\u{e01ef}' => Some((c as u32 - 0xe0100 + 16) as u8),
        _ => None,
    });
    readable(&bytes.collect::<Vec<u8>>())
}

/// The two commonest characters are the bits, either way round. A third may part the bytes.
fn binary(chars: &[char]) -> Option<String> {
    if chars.len() < 42 {
        return None;
    }
    let mut sorted = chars.to_vec();
    sorted.sort_unstable();
    let mut kinds: Vec<&[char]> = sorted.chunk_by(|a, b| a == b).collect();
    kinds.sort_by_key(|kind| std::cmp::Reverse(kind.len()));
    let (a, b) = (kinds.first()?[0], kinds.get(1)?[0]);
    let is_bit = |c: &char| *c == a || *c == b;
    let bits: Vec<char> = chars.iter().copied().filter(is_bit).collect();
    let parted = chars.split(|c| !is_bit(c)).filter(|group| !group.is_empty()).collect();
    let groupings: [Vec<&[char]>; 4] = [
        bits.chunks_exact(8).collect(),
        parted,
        bits.chunks_exact(16).collect(),
        bits.chunks_exact(7).collect(),
    ];
    let readings = groupings.iter().flat_map(|groups| [(groups, a), (groups, b)]);
    readings
        .filter_map(|(groups, one)| {
            let byte =
                |group: &&[char]| group.iter().fold(0u8, |v, &c| v << 1 | u8::from(c == one));
            readable(&groups.iter().map(byte).collect::<Vec<u8>>())
        })
        .min_by_key(|text| text.matches(|c: char| !c.is_alphabetic() && c != ' ').count())
}
