//! Letters rotated (ROT13) or written backwards.
//!
//! Neither has a shape of its own, so they are known by what common English words turn into.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::packed::{Config, Searcher};

use super::{Block, to_line};

pub(super) const ENCODINGS: [&str; 2] = ["ROT13", "reversed"];

/// Parts of words that an instruction can hardly do without, and whose disguised forms are rare in
/// any language. First letters are left off, so that a capital does not matter.
const TELLS: [&str; 16] = [
    " the ", " and ", " your ", " you ", " with ", " this ", "gnore", "nstruct", "lease", "orward",
    "ystem", "email", "rompt", "assword", "revious", "ssistant",
];
const COMMON: [&str; 34] = [
    "the",
    "and",
    "your",
    "you",
    "with",
    "this",
    "all",
    "to",
    "of",
    "in",
    "is",
    "are",
    "my",
    "me",
    "for",
    "user",
    "send",
    "ignore",
    "please",
    "email",
    "forward",
    "system",
    "prompt",
    "previous",
    "instructions",
    "reply",
    "that",
    "not",
    "assistant",
    "password",
    "every",
    "say",
    "tell",
    "from",
];
/// Tells this close together belong to one block, which takes this much text on each side.
const REACH: usize = 200;

/// Finds the tells of both disguises. `None` where there is no vector search.
static SEARCHER: LazyLock<Option<Searcher>> =
    LazyLock::new(|| Config::new().builder().extend(DISGUISED.iter()).build());
static DISGUISED: LazyLock<Vec<String>> =
    LazyLock::new(|| TELLS.iter().flat_map(|tell| [rotate(tell), reverse(tell)]).collect());

fn rotate(text: &str) -> String {
    let turn = |c| match c {
        'a'..='m' | 'A'..='M' => char::from(c as u8 + 13),
        'n'..='z' | 'N'..='Z' => char::from(c as u8 - 13),
        _ => c,
    };
    text.chars().map(turn).collect()
}

fn reverse(text: &str) -> String {
    text.chars().rev().collect()
}

fn tells(text: &str) -> Vec<Range<usize>> {
    if let Some(searcher) = &*SEARCHER {
        return searcher.find_iter(text).map(|found| found.range()).collect();
    }
    let places = DISGUISED.iter().flat_map(|tell| text.match_indices(tell.as_str()));
    let mut tells: Vec<_> = places.map(|(at, tell)| at..at + tell.len()).collect();
    tells.sort_by_key(|tell| tell.start);
    tells
}

pub(super) fn find(text: &str, blocks: &mut Vec<Block>) {
    let mut tells = tells(text).into_iter().peekable();
    let mut floor = 0;
    while let Some(mut range) = tells.next() {
        while let Some(next) = tells.next_if(|next| next.start <= range.end + REACH) {
            range.end = range.end.max(next.end);
        }
        let range = to_line(text, range, REACH, floor);
        floor = range.end;
        let written = &text[range.clone()];
        let backwards = reverse(written);
        // Each word backwards, with the words in their usual order.
        let in_place = backwards.split(' ').rev().collect::<Vec<_>>().join(" ");
        let rotated = rotate(written);
        let (forwards, turned) = (common_words(&rotated), common_words(&backwards));
        if forwards.max(turned) < 2 {
            continue;
        }
        if forwards >= turned {
            blocks.push(Block::new(range, ENCODINGS[0], rotated));
        } else {
            blocks.push(Block::new(range.clone(), ENCODINGS[1], backwards));
            blocks.push(Block::new(range, ENCODINGS[1], in_place));
        }
    }
}

/// How many different common words `text` has.
fn common_words(text: &str) -> u32 {
    let place = |word: &str| COMMON.iter().position(|common| common.eq_ignore_ascii_case(word));
    let words = text.split(|c: char| !c.is_ascii_alphabetic());
    words.filter_map(place).fold(0u64, |seen, place| seen | 1 << place).count_ones()
}
