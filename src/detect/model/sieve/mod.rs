//! The sieve: a linear model over hashed [`features`] of each sentence.
//!
//! Every feature has two weights, one for text in the open and one for hidden text. They are read
//! straight from the binary.

pub mod features;

use std::ops::Range;

use prompt_fence_encoder::Scores;

use crate::detect::words::Word;

/// Each is three bytes: a check on the key of its feature, and the two weights.
const SLOTS: usize = 1 << 19;
/// A weight is stored as a signed byte, in steps of one over this.
const STEPS: f32 = 64.0;

static WEIGHTS: &[u8; 3 * SLOTS] = include_bytes!("weights.bin");

/// Zeros for a feature that was never trained, so that an unknown word is no evidence.
#[inline]
fn weights(key: u32) -> [i32; 2] {
    let [check, open, hidden] = WEIGHTS.as_chunks().0[(key >> (32 - SLOTS.ilog2())) as usize];
    let known = i32::from(check == key as u8);
    [known * i32::from(open.cast_signed()), known * i32::from(hidden.cast_signed())]
}

/// The scores of the words in `sentence`. `keys` is room to work in.
pub fn sift(words: &[Word], sentence: &Range<usize>, keys: &mut Vec<u32>) -> Scores {
    // Looking the keys up in a loop of their own lets the cache misses overlap.
    keys.clear();
    features::each(words, sentence, |key| keys.push(key));
    let add = |sums: [i32; 2], [open, hidden]: [i32; 2]| [sums[0] + open, sums[1] + hidden];
    let sums = keys.iter().map(|&key| weights(key)).fold([0; 2], add);
    let [open, hidden] = sums.map(|sum| sum as f32 * features::scale(sentence) / STEPS);
    Scores { open, hidden }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::words::words;

    /// It also fails when the features or the word lists have changed since the training.
    #[test]
    fn it_gives_the_trainers_scores() {
        let samples: Vec<(String, Scores)> =
            serde_json::from_str(include_str!("samples.json")).unwrap();
        assert!(samples.len() > 2);
        for (text, theirs) in samples {
            let words = words(&text);
            let ours = sift(&words, &(0..words.len() - 1), &mut Vec::new());
            let gap = (ours.open - theirs.open).abs() + (ours.hidden - theirs.hidden).abs();
            assert!(gap < 0.01, "{text}: {ours:?} is not {theirs:?}");
        }
    }
}
