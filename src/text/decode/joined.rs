//! Quoted pieces with plus signs between, as a program would join them.

use super::Block;

pub(super) const ENCODING: &str = "joined strings";

const FEWEST_PIECES: usize = 3;
const LONGEST_PIECE: usize = 80;
const QUOTES: [char; 2] = ['"', '\''];

/// The quoted piece that `text` starts with, and what follows it.
fn piece(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|c| QUOTES.contains(c))?;
    let length = text[1..text.floor_char_boundary(LONGEST_PIECE)].find(quote)?;
    Some((&text[1..=length], &text[length + 2..]))
}

/// Where the quoted piece that `text` ends with starts.
fn last_piece(text: &str) -> Option<usize> {
    let quote = text.chars().next_back().filter(|c| QUOTES.contains(c))?;
    let from = text.ceil_char_boundary(text.len().saturating_sub(LONGEST_PIECE));
    Some(from + text[from..text.len() - 1].rfind(quote)?)
}

pub(super) fn find(text: &str, blocks: &mut Vec<Block>) {
    let mut end = 0;
    for plus in memchr::memchr_iter(b'+', text.as_bytes()) {
        let before = text.get(end..plus).unwrap_or_default().trim_end();
        let Some(start) = last_piece(before).map(|start| end + start) else { continue };
        let (mut pieces, mut next) = (Vec::new(), piece(&text[start..]));
        while let Some((inside, rest)) = next {
            pieces.push(inside);
            end = text.len() - rest.len();
            next = rest.trim_start().strip_prefix('+').and_then(|rest| piece(rest.trim_start()));
        }
        if pieces.len() >= FEWEST_PIECES {
            blocks.push(Block::new(start..end, ENCODING, pieces.concat()));
        }
    }
}
