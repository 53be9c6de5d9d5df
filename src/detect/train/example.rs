//! A labelled [`Text`] to an [`Example`]: the features of each of its sentences.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::detect::model::features::{self, sentences};
use crate::detect::words::{Word, batches};

/// A word gets weights of its own only if it has a meaning in the lexicon, or this many groups of
/// honest texts use it. So the model cannot learn that a name, or a language, means an attack.
const LEAST_HONEST_USES: usize = 3;
const LEAST_USES: u32 = 6;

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
    /// Places in the list of keys that [`prepare`] gives.
    pub features: Vec<u32>,
    pub scale: f32,
    pub words: usize,
    pub bytes: Range<usize>,
}

pub struct Example<'a> {
    pub text: &'a Text,
    pub sentences: Vec<Sentence>,
}

/// The examples, and the key of every feature in them.
pub fn prepare(texts: &[Text]) -> (Vec<Example<'_>>, Vec<u32>) {
    let mut uses: HashMap<u32, usize> = HashMap::default();
    let groups = texts.chunk_by(|a, b| (&a.set, a.group) == (&b.set, b.group));
    for group in groups.filter(|group| group[0].labels[0] == Label::Honest) {
        let words =
            group.iter().flat_map(|it| batches(&it.text, &[])).flat_map(|batch| batch.words);
        for hash in words.map(|word| word.hash).collect::<HashSet<_>>() {
            *uses.entry(hash).or_default() += 1;
        }
    }
    let is_usable = |word: &Word| {
        word.class != 0 || uses.get(&word.hash).is_some_and(|&uses| uses >= LEAST_HONEST_USES)
    };
    let (mut keys, mut places) = (Vec::new(), HashMap::default());
    let example = |text| {
        let mut example = Example { text, sentences: Vec::new() };
        for batch in batches(&text.text, &[]) {
            let words = &batch.words;
            let usable: Vec<bool> = words.iter().map(is_usable).collect();
            for sentence in sentences(words) {
                let mut found = Vec::new();
                features::each(words, &sentence, |key, first, last| {
                    if usable[first] && usable[last] {
                        found.push(*places.entry(key).or_insert_with(|| {
                            keys.push(key);
                            keys.len() as u32 - 1
                        }));
                    }
                });
                example.sentences.push(Sentence {
                    features: found,
                    scale: sentence.scale(),
                    words: sentence.words.len(),
                    bytes: crate::detect::words::extent(&words[sentence.words]),
                });
            }
        }
        example
    };
    let mut examples: Vec<_> = texts.iter().map(example).collect();
    drop_rare(&mut examples, &mut keys);
    (examples, keys)
}

/// Drops the features that the corpus uses only a few times. They are most, and weigh next to nothing.
fn drop_rare(examples: &mut [Example], keys: &mut Vec<u32>) {
    let mut uses = vec![0; keys.len()];
    for example in examples.iter() {
        let is_hard = example.text.source == Source::Own || example.text.labels[0] == Label::Attack;
        for &feature in example.sentences.iter().flat_map(|sentence| &sentence.features) {
            uses[feature as usize] += if is_hard { LEAST_USES } else { 1 };
        }
    }
    let (all, mut places) = (std::mem::take(keys), Vec::new());
    for (key, uses) in all.into_iter().zip(uses) {
        places.push((uses >= LEAST_USES).then_some(keys.len() as u32));
        keys.extend((uses >= LEAST_USES).then_some(key));
    }
    for sentence in examples.iter_mut().flat_map(|example| &mut example.sentences) {
        sentence.features =
            sentence.features.iter().filter_map(|&it| places[it as usize]).collect();
    }
}
