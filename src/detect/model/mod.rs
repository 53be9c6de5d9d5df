//! The learned detector: a linear model over hashed [`features`] of each sentence.
//!
//! A span is up to three sentences in a row, and only they make its score, so an instruction
//! scores the same however much honest text surrounds it. Every feature has two weights, one for
//! text in the open and one for hidden text. They are read straight from the binary.
//!
//! `docs/model.md` describes the data and the figures, and `pf-train` rebuilds `weights.bin`.

pub mod features;

use std::ops::Range;

use self::features::sentences;
use super::words::{Word, extent, flag};

/// Each is three bytes: a check on the key of its feature, and the two weights.
pub const SLOTS: usize = 1 << 18;
/// A weight is stored as a signed byte, in steps of one over this.
pub const STEPS: f32 = 64.0;
/// The trainer scales the weights so that a span fires above this score.
pub const THRESHOLD: f32 = 2.0;

const MAX_SENTENCES: usize = 3;
/// How much the other sentences of a span count beside its strongest.
pub const SHARE: f32 = 0.5;
const MAX_WORDS: usize = 64;
const FEATURES_SHOWN: usize = 5;

static WEIGHTS: &[u8; 3 * SLOTS] = include_bytes!("weights.bin");

/// Which of a feature's two weights applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Open,
    Hidden,
}

/// Words that the detector fired on.
pub struct Span {
    pub words: Range<usize>,
    /// It fires whether or not it is hidden.
    pub in_the_open: bool,
}

/// The slot of the feature with this key, and the byte that tells it from most others there.
pub fn place(key: u32) -> (usize, u8) {
    ((key >> (32 - SLOTS.ilog2())) as usize, key as u8)
}

/// Zeros for a feature that was never trained, so that an unknown language scores nothing.
#[inline]
fn weights(key: u32) -> [i32; 2] {
    let (slot, check) = place(key);
    let [stored, open, hidden] = WEIGHTS.as_chunks().0[slot];
    let known = i32::from(stored == check);
    [known * i32::from(open.cast_signed()), known * i32::from(hidden.cast_signed())]
}

/// The scores of the spans that end with the last of `sentences`, shortest first. Each sentence is
/// given as its score and its number of words.
pub fn endings(sentences: &[(f32, usize)]) -> impl Iterator<Item = f32> {
    let (mut sum, mut top, mut length, mut last) = (0.0, f32::MIN, 0, None);
    sentences.iter().rev().take(MAX_SENTENCES).map_while(move |&(score, words)| {
        length += words;
        // Saying a thing twice is no more evidence than saying it once.
        if last.is_some_and(|last| last == score || length > MAX_WORDS) {
            return None;
        }
        (sum, top, last) = (sum + score, top.max(score), Some(score));
        Some(top + SHARE * (sum - top))
    })
}

/// The spans that fire, in order and not overlapping. Each is as short as it can be.
pub fn search(words: &[Word]) -> Vec<Span> {
    let (mut spans, mut keys) = (Vec::new(), Vec::with_capacity(256));
    // The sentences since the last span: where they start, and their scores by each head.
    let (mut starts, mut open, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
    for sentence in sentences(words) {
        // Looking the keys up in a loop of their own lets the cache misses overlap.
        keys.clear();
        features::each(words, &sentence, |key, _, _| keys.push(key));
        let add = |sums: [i32; 2], [open, hidden]: [i32; 2]| [sums[0] + open, sums[1] + hidden];
        let sums = keys.iter().map(|&key| weights(key)).fold([0; 2], add);
        let score = |sum| (sum as f32 * sentence.scale() / STEPS, sentence.words.len());
        starts.push(sentence.words.start);
        open.push(score(sums[0]));
        if words[sentence.words.start].is(flag::PLANTED) {
            hidden.push(score(sums[1]));
        } else {
            hidden.clear();
        }
        let fires = |scores: &[_]| endings(scores).position(|score| score > THRESHOLD);
        let in_the_open = fires(&open);
        if let Some(before) = in_the_open.or_else(|| fires(&hidden)) {
            let words = starts[starts.len() - 1 - before]..sentence.words.end;
            spans.push(Span { words, in_the_open: in_the_open.is_some() });
            open.clear();
            hidden.clear();
        }
    }
    spans
}

/// The words and pairs of words that added most to the score of `span`, strongest first.
pub fn strongest_features(text: &str, words: &[Word], span: &Span) -> Vec<String> {
    let head = if span.in_the_open { Head::Open } else { Head::Hidden };
    let words = &words[span.words.start..=span.words.end];
    let mut sums: Vec<((usize, usize), f32)> = Vec::new();
    for sentence in sentences(words) {
        let scale = sentence.scale();
        features::each(words, &sentence, |key, first, last| {
            sums.push(((first, last), weights(key)[head as usize] as f32 * scale));
        });
    }
    sums.sort_by_key(|(place, _)| *place);
    let groups = sums.chunk_by(|a, b| a.0 == b.0);
    let mut sums: Vec<_> =
        groups.map(|group| (group[0].0, group.iter().map(|it| it.1).sum::<f32>())).collect();
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    let written = |first: usize, last: usize| {
        let last = (last + usize::from(words[last].span) - 1).min(words.len() - 2);
        text[extent(&words[first..=last])].split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let mut shown: Vec<String> = Vec::new();
    for ((first, last), _) in sums.into_iter().take_while(|(_, sum)| *sum > 0.0) {
        let feature = match last - first {
            0..=2 => written(first, last),
            _ => format!("{} … {}", written(first, first), written(last, last)),
        };
        if shown.len() == FEATURES_SHOWN {
            break;
        } else if !shown.iter().any(|other| other.contains(&feature)) {
            shown.push(feature);
        }
    }
    shown
}
