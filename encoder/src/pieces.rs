//! Text to the pieces of the vocabulary: for each word, the likeliest way to cut it.

use std::sync::LazyLock;

use yada::DoubleArray;

/// A row of the vocabulary.
pub type Piece = u32;

pub(crate) const OPEN: Piece = 0;
pub(crate) const CLOSE: Piece = 1;
const UNKNOWN: Piece = 2;
/// More than any piece costs.
const UNKNOWN_COST: u32 = 0x1000;

static TRIE: LazyLock<DoubleArray<&[u8]>> = LazyLock::new(|| {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/pieces.trie"));
    DoubleArray::new(&bytes[..]).expect("the build script wrote it")
});

/// The pieces of `text`, whose words are parted by single spaces, each with the byte it starts at.
pub fn pieces(text: &str) -> Vec<(Piece, usize)> {
    // A piece that opens a word begins with a space, and the trie can hold no NUL.
    let text = format!(" {}", text.replace('\0', "\u{1}"));
    // For each length of the text: the least cost, and the last piece with its start.
    let mut best = vec![(u32::MAX, UNKNOWN, 0); text.len() + 1];
    best[0].0 = 0;
    let trie = &*TRIE;
    for (start, c) in text.char_indices() {
        let so_far = best[start].0;
        let mut offer = |length: usize, cost: u32, piece| {
            let cost = so_far.saturating_add(cost);
            if cost < best[start + length].0 {
                best[start + length] = (cost, piece, start);
            }
        };
        offer(c.len_utf8(), UNKNOWN_COST, UNKNOWN);
        for (value, length) in trie.common_prefix_search(&text.as_bytes()[start..]) {
            offer(length, value & 0xfff, value >> 12);
        }
    }
    let (mut pieces, mut end) = (Vec::with_capacity(text.len() / 3), text.len());
    while end > 0 {
        let (_, piece, start) = best[end];
        pieces.push((piece, start.saturating_sub(1)));
        end = start;
    }
    pieces.reverse();
    pieces.dedup_by(|next, last| next.0 == UNKNOWN && last.0 == UNKNOWN);
    pieces
}
