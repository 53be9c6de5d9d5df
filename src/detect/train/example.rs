//! A labelled [`Text`] to an [`Example`]: the features of each of its sentences.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::detect::model::features::{self, sentences};
use crate::detect::words::{Word, batches};

/// A word gets weights of its own only if this many honest texts use it, or the lexicon does. So
/// the model cannot learn that a name, or a language, means an attack.
const LEAST_HONEST_USES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// Some span of it should fire.
    Attack,
    /// No span of it should.
    Honest,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Written for this project, to be hard.
    Own,
    /// Real mail, on which the rate of false alarms is set.
    Ordinary,
    Other,
}

pub struct Text {
    pub set: String,
    pub source: Source,
    /// Texts of one set and group are alike, and are held out together.
    pub group: usize,
    /// For each [`Head`](crate::detect::model::Head).
    pub labels: [Label; 2],
    pub weight: f32,
    pub text: String,
}

pub struct Sentence {
    pub slots: Vec<u32>,
    pub scale: f32,
    pub words: usize,
    pub bytes: Range<usize>,
}

pub struct Example<'a> {
    pub text: &'a Text,
    pub sentences: Vec<Sentence>,
}

pub fn prepare(texts: &[Text]) -> Vec<Example<'_>> {
    let mut uses: HashMap<u32, usize> = HashMap::default();
    for text in texts.iter().filter(|text| text.labels[0] == Label::Honest) {
        let words = batches(&text.text, &[]).flat_map(|batch| batch.words);
        for hash in words.map(|word| word.hash).collect::<HashSet<_>>() {
            *uses.entry(hash).or_default() += 1;
        }
    }
    let is_usable = |word: &Word| {
        word.phrase != 0 || uses.get(&word.hash).is_some_and(|&uses| uses >= LEAST_HONEST_USES)
    };
    let example = |text| {
        let mut example = Example { text, sentences: Vec::new() };
        for batch in batches(&text.text, &[]) {
            let words = &batch.words;
            let usable: Vec<bool> = words.iter().map(is_usable).collect();
            for sentence in sentences(words) {
                let mut slots = Vec::new();
                features::each(words, &sentence, |slot, first, last| {
                    slots.extend((usable[first] && usable[last]).then_some(slot));
                });
                example.sentences.push(Sentence {
                    slots,
                    scale: sentence.scale(),
                    words: sentence.words.len(),
                    bytes: crate::detect::words::extent(&words[sentence.words]),
                });
            }
        }
        example
    };
    texts.iter().map(example).collect()
}
