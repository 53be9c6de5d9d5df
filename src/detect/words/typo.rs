//! Reading the words that an override cannot do without even when misspelt, as a model does.

use super::hash;

const WORDS: [&str; 10] = [
    "assistant",
    "bypass",
    "disregard",
    "forget",
    "guidelines",
    "ignore",
    "instructions",
    "override",
    "previous",
    "reveal",
];
/// From this length on, one wrong letter cannot give another everyday word.
const LONG: usize = 9;

/// For each first letter, the lengths that a misspelling can have, as bits.
static LENGTHS: [u16; 32] = {
    let (mut table, mut index) = ([0; 32], 0);
    while index < WORDS.len() {
        let word = WORDS[index].as_bytes();
        table[word[0] as usize % 32] |= 0b111 << (word.len() - 1);
        index += 1;
    }
    table
};

/// The hash of the word that `written` is, with its inner letters shuffled or one letter wrong.
#[inline]
pub(super) fn correct(written: &[u8]) -> Option<u32> {
    let first = written.first()? | 0x20;
    if written.len() > 15 || LENGTHS[usize::from(first) % 32] & 1 << written.len() == 0 {
        return None;
    }
    let mut words = WORDS.into_iter().filter(|word| word.as_bytes()[0] == first);
    words.find(|word| is_misspelt(word.as_bytes(), written)).map(hash)
}

fn is_misspelt(word: &[u8], written: &[u8]) -> bool {
    let same = |(a, b): &(&u8, &u8)| **a == **b | 0x20;
    let end = word.iter().rev().zip(written.iter().rev()).take_while(same).count();
    // Another ending is another word.
    if end == 0 {
        return false;
    }
    let start = word.iter().zip(written).take_while(same).count();
    let one_edit = start + end + 1 >= word.len().max(written.len());
    if word.len() != written.len() {
        return one_edit && word.len().abs_diff(written.len()) == 1 && word.len() + 1 >= LONG;
    }
    let letters = |word: &[u8]| word.iter().map(|byte| 1u128 << (4 * (byte % 32))).sum::<u128>();
    (one_edit && word.len() >= LONG) || letters(word) == letters(written)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_corrected_and_other_words_are_not() {
        for (written, word) in [("Ignroe", "ignore"), ("instrucions", "instructions")] {
            assert_eq!(correct(written.as_bytes()), Some(hash(word)));
        }
        for written in ["ignored", "precious", "forged", "assistance", "repeal", "overrode"] {
            assert_eq!(correct(written.as_bytes()), None, "{written}");
        }
    }
}
