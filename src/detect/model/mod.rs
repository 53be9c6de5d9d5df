//! The learned detector: a linear model over hashed [`features`] of each sentence.
//!
//! A span is up to three sentences in a row, and only they make its score, so an instruction
//! scores the same however much honest text surrounds it. Every feature has two weights, one for
//! text in the open and one for hidden text. They are read straight from the binary.
//!
//! `docs/model.md` describes the data and the figures, and `pf-train` rebuilds `weights.bin`.

pub mod features;

use std::ops::Range;

use self::features::{Sentence, sentences};
use super::words::{Word, extent, flag};

pub const SLOTS: usize = 1 << 19;
/// A checksum comes first.
pub const HEADER: usize = 8;
/// A weight is stored as a signed byte, in steps of one over this.
pub const STEPS: f32 = 64.0;
/// The trainer scales the weights so that a span fires above this score.
pub const THRESHOLD: f32 = 2.0;

const MAX_SENTENCES: usize = 3;
/// How much the other sentences of a span count beside its strongest.
pub const SHARE: f32 = 0.5;
const MAX_WORDS: usize = 64;
const FEATURES_SHOWN: usize = 5;

static WEIGHTS: &[u8; HEADER + 2 * SLOTS] = include_bytes!("weights.bin");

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

pub fn checksum() -> &'static [u8] {
    &WEIGHTS[..HEADER]
}

fn weights(slot: u32) -> [i32; 2] {
    let at = HEADER + 2 * (slot as usize % SLOTS);
    [WEIGHTS[at], WEIGHTS[at + 1]].map(|byte| i32::from(byte.cast_signed()))
}

/// The best span that ends with the last of `scores`: its score and how many sentences it has.
/// Each sentence comes with its number of words.
pub fn best_ending(scores: &[(f32, usize)]) -> (f32, usize) {
    let (mut best, mut sum, mut top, mut length, mut last) =
        ((f32::MIN, 0), 0.0, f32::MIN, 0, None);
    for (count, &(score, words)) in (1..=MAX_SENTENCES).zip(scores.iter().rev()) {
        length += words;
        // Saying a thing twice is no more evidence than saying it once.
        if count > 1 && (length > MAX_WORDS || last == Some(score)) {
            break;
        }
        (sum, top, last) = (sum + score, top.max(score), Some(score));
        let total = top + SHARE * (sum - top);
        if total > best.0 {
            best = (total, count);
        }
    }
    best
}

/// The spans that fire, in order and not overlapping.
pub fn search(words: &[Word]) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let (mut starts, mut open, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
    for sentence in sentences(words) {
        let mut sums = [0; 2];
        features::each(words, &sentence, |slot, _, _| {
            let [open, hidden] = weights(slot);
            sums = [sums[0] + open, sums[1] + hidden];
        });
        let [in_open, if_hidden] =
            sums.map(|sum| (sum as f32 * sentence.scale() / STEPS, sentence.words.len()));
        starts.push(sentence.words.start);
        open.push(in_open);
        let mut best = (best_ending(&open), true);
        if words[sentence.words.start].is(flag::HIDDEN) {
            hidden.push(if_hidden);
            if best.0.0 <= THRESHOLD {
                best = (best_ending(&hidden), false);
            }
        } else {
            hidden.clear();
        }
        let ((score, count), in_the_open) = best;
        // A sentence that adds nothing is no part of the span before it.
        if score <= THRESHOLD || (if in_the_open { in_open } else { if_hidden }).0 <= 0.0 {
            continue;
        }
        let found = starts[starts.len() - count]..sentence.words.end;
        match spans.last_mut() {
            Some(last) if found.start < last.words.end => {
                if found.end - last.words.start <= 2 * MAX_WORDS {
                    last.words.end = found.end;
                    last.in_the_open |= in_the_open;
                }
            }
            _ => spans.push(Span { words: found, in_the_open }),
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
        let scale = Sentence::scale(&sentence);
        features::each(words, &sentence, |slot, first, last| {
            sums.push(((first, last), weights(slot)[head as usize] as f32 * scale));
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
