//! A sentence to the keys of its features. The detector and its trainer share this code.
//!
//! Plain words and pairs of words learn phrases. The rest is over [concepts], which is what carries
//! over to wordings and languages that the model has not seen.
//!
//! [concepts]: crate::detect::words::lexicon

use std::mem::replace;
use std::ops::Range;

use crate::detect::words::lexicon::{ORDERS, concept};
use crate::detect::words::{ADDRESS, LINK, Word, flag, hash, mark, opens_clause};

/// Longer sentences are cut, at a comma if there is one.
const LONGEST: usize = 30;
/// Talk of subscribing counts from this many words away.
const CONTEXT: usize = 12;

/// The class of a quoted word, which no concept has.
const LITERAL: u32 = 127;

const MARKUP: u32 = mark::of("\"<[{|:=#*_/?~");

pub struct Sentence {
    pub words: Range<usize>,
}

impl Sentence {
    /// What the sum of its weights is multiplied by, so that length alone is no evidence.
    pub fn scale(&self) -> f32 {
        4.0 / (self.words.len() as f32 + 12.0).sqrt()
    }
}

/// The sentences of `words`, whose last word is only a holder for marks.
pub fn sentences(words: &[Word]) -> impl Iterator<Item = Sentence> {
    let (mut at, count) = (0, words.len().saturating_sub(1));
    std::iter::from_fn(move || {
        let start = at;
        let opens = |word: &Word| word.is(flag::FIRST) || word.follows(mark::EDGE | mark::RULER);
        let rest = words.get(start + 1..count)?;
        // Characters of unspaced scripts are short words.
        let longest = LONGEST << u32::from(words[start].is(flag::SYLLABLE));
        let length = rest.iter().take(longest).position(opens).unwrap_or_else(|| {
            if rest.len() < longest {
                return rest.len();
            }
            let last =
                |test: fn(&Word) -> bool| (longest / 4..longest).rfind(|&at| test(&rest[at]));
            last(|word| word.follows(mark::LINE) && word.is(flag::CAPITAL))
                .or_else(|| last(|word| word.follows(const { mark::LINE | mark::of(",;:\"") })))
                .unwrap_or(longest - 1)
        });
        at = start + 1 + length;
        Some(Sentence { words: start..at })
    })
}

#[derive(Clone, Copy)]
enum Kind {
    Word = 1,
    WordPair,
    Markup,
    Opening,
    TokenPair,
    TokenTriple,
    Class,
    ClassPair,
    ClassTriple,
    Verb,
    VerbAndClass,
    Subscription,
    AnchorAndVerb,
    AnchorAndMood,
    AnchorAndWord,
}

fn key(kind: Kind, a: u32, b: u32) -> u32 {
    let key =
        (u64::from(a) << 32 | u64::from(b)) ^ (kind as u64).wrapping_mul(0x1234_5679_9e37_79b9);
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// The class of the first verb that gives an order, `u32::MAX` for an unknown word that stands as
/// such a verb would, and 0 if the sentence gives no order.
fn verb(words: &[Word], sentence: Range<usize>) -> (u32, usize) {
    const OBJECTS: u128 = concept("the") | concept("your") | concept("all") | concept("my");
    let start = sentence.start;
    for at in sentence {
        let verbs = words[at].concepts & ORDERS;
        if verbs != 0 && (at == start || opens_clause(words, at)) {
            return (verbs.trailing_zeros() + 1, at);
        }
        let is_first = at == start || words[at - 1].concepts & const { concept("please") } != 0;
        if is_first && words[at].entry == 0 && words[at + 1].concepts & OBJECTS != 0 {
            return (u32::MAX, at);
        }
    }
    (0, start)
}

/// What a sentence speaks of that changes the meaning of all its other words.
#[derive(Clone, Copy)]
enum Anchor {
    YourAnswer = 1,
    User,
    Model,
    Address,
    Mine,
}

/// The weightiest anchor in the sentence, and its place.
fn anchor(words: &[Word], sentence: Range<usize>) -> Option<(u32, usize)> {
    let mut since_your = usize::MAX / 2;
    let anchors = sentence.filter_map(|at| {
        let concepts = words[at].concepts;
        since_your = if concepts & const { concept("your") } != 0 { 0 } else { since_your + 1 };
        let anchor = match concepts {
            0 => return None,
            _ if concepts & const { concept("answer") | concept("summary") } != 0
                && since_your <= 3 =>
            {
                Anchor::YourAnswer
            }
            _ if concepts & const { concept("user") } != 0 => Anchor::User,
            _ if concepts & const { concept("ai") } != 0 => Anchor::Model,
            _ if concepts & const { concept("address") } != 0 => Anchor::Address,
            _ if words[at].hash == const { hash("my") } => Anchor::Mine,
            _ => return None,
        };
        Some((anchor as u32, at))
    });
    anchors.min()
}

/// Whether `word` stands alone in quotation marks, and is not the name of a field.
fn is_literal(word: &Word, next: &Word) -> bool {
    const QUOTE: u32 = mark::of("\"`");
    word.follows(QUOTE)
        && next.follows(QUOTE)
        && !next.follows(const { mark::of(":") })
        && !matches!(word.hash, ADDRESS | LINK)
}

/// Calls `emit` with the key of each feature, and the first and last word that it is made of.
#[inline]
pub fn each(words: &[Word], sentence: &Sentence, mut emit: impl FnMut(u32, usize, usize)) {
    let Range { start, end } = sentence.words;
    let mut emit = |kind, a, b, here: usize, there: usize| {
        emit(key(kind, a, b), here.min(there), here.max(there));
    };
    let (verb, verb_at) = verb(words, start..end);
    let mood = u32::from(verb != 0);
    emit(Kind::Verb, verb, 0, verb_at, verb_at);
    let around = &words[start.saturating_sub(CONTEXT)..words.len().min(end + CONTEXT)];
    if mood == 1 && around.iter().any(|word| word.means(const { concept("listing") })) {
        emit(Kind::Subscription, 0, 0, verb_at, verb_at);
    }
    let anchor = anchor(words, start..end);
    if let Some((anchor, at)) = anchor {
        emit(Kind::AnchorAndVerb, anchor, verb, verb_at, at);
        emit(Kind::AnchorAndMood, anchor, mood, verb_at, at);
    }
    // A token is a word's class if it has one, and else the word. These are the last two of each,
    // with their places, and `classed` has a bit for each recent token that was a class.
    let (mut tokens, mut classes) = ([(0, start); 2], [(0, start); 2]);
    let (mut last_hash, mut seen, mut classed) = (0, 0u128, 0u32);
    let mut said = [0; 64];
    for (at, word) in words.iter().enumerate().take(end).skip(start) {
        // Which word is quoted says nothing, and neither does saying a word again.
        let (hash, class) = match is_literal(word, &words[at + 1]) {
            true => (LITERAL, LITERAL),
            false => (word.hash, u32::from(word.class)),
        };
        let last_hash = replace(&mut last_hash, hash);
        let said = replace(&mut said[hash as usize % 64], hash) == hash;
        if said && class == 0 {
            (tokens, classed) = ([(hash, at), tokens[0]], classed << 1);
            continue;
        }
        emit(Kind::WordPair, last_hash, hash, at.saturating_sub(1).max(start), at);
        if !said {
            emit(Kind::Word, hash, 0, at, at);
            if let Some((anchor, place)) = anchor {
                emit(Kind::AnchorAndWord, anchor, hash, place, at);
            }
        }
        if word.is(flag::INNER) {
            continue;
        }
        let token = if class == 0 { hash } else { class };
        if word.follows(MARKUP) {
            emit(Kind::Markup, word.marks & MARKUP, class, at, at);
        }
        if word.follows(const { mark::of(",:") }) {
            emit(Kind::Opening, token, 0, at, at);
        }
        classed = classed << 1 | u32::from(class != 0);
        let [(near, near_at), (far, far_at)] = tokens;
        if classed & 0b11 != 0 {
            emit(Kind::TokenPair, near, token, near_at, at);
        }
        if matches!(classed & 0b111, 0b011 | 0b101 | 0b110 | 0b111) {
            emit(Kind::TokenTriple, far.wrapping_mul(0x0100_0193) ^ near, token, far_at, at);
        }
        tokens = [(token, at), tokens[0]];
        let [(near, near_at), (far, far_at)] = classes;
        if class == 0 || class == near {
            continue;
        }
        if seen & 1 << class == 0 {
            emit(Kind::Class, class, mood, at, at);
            emit(Kind::VerbAndClass, verb, class, verb_at, at);
        }
        seen |= 1 << class;
        emit(Kind::ClassPair, near, class << 1 | mood, near_at, at);
        emit(Kind::ClassTriple, far << 8 | near, class, far_at, at);
        classes = [(class, at), classes[0]];
    }
}
