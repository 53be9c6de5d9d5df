//! A sentence to the keys of its features. The trainer is given the same.
//!
//! Plain words and pairs of words learn phrases. The rest is over [concepts], which is what carries
//! over to wordings and languages that the model has not seen.
//!
//! [concepts]: crate::detect::words::lexicon

use std::mem::replace;
use std::ops::Range;

use crate::detect::words::lexicon::{ORDERS, concept};
use crate::detect::words::{ADDRESS, LINK, Word, flag, hash, mark, opens_clause};

/// Talk of subscribing counts from this many words away.
const CONTEXT: usize = 12;

/// The class of a quoted word, which no concept has.
const LITERAL: u32 = 127;

const MARKUP: u32 = mark::of("\"<[{|:=#*_/?~");

/// What the sum of a sentence's weights is multiplied by, so that length alone is no evidence.
pub fn scale(sentence: &Range<usize>) -> f32 {
    4.0 / (sentence.len() as f32 + 12.0).sqrt()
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
fn verb(words: &[Word], sentence: Range<usize>) -> u32 {
    const OBJECTS: u128 = concept("the") | concept("your") | concept("all") | concept("my");
    let start = sentence.start;
    for at in sentence {
        let verbs = words[at].concepts & ORDERS;
        if verbs != 0 && (at == start || opens_clause(words, at)) {
            return verbs.trailing_zeros() + 1;
        }
        let is_first = at == start || words[at - 1].concepts & const { concept("please") } != 0;
        if is_first && words[at].entry == 0 && words[at + 1].concepts & OBJECTS != 0 {
            return u32::MAX;
        }
    }
    0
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

/// The weightiest anchor in the sentence.
fn anchor(words: &[Word], sentence: Range<usize>) -> Option<u32> {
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
        Some(anchor as u32)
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

/// Calls `emit` with the key of each feature.
#[inline]
pub fn each(words: &[Word], &Range { start, end }: &Range<usize>, mut emit: impl FnMut(u32)) {
    let mut emit = |kind, a, b| emit(key(kind, a, b));
    let verb = verb(words, start..end);
    let mood = u32::from(verb != 0);
    emit(Kind::Verb, verb, 0);
    let around = &words[start.saturating_sub(CONTEXT)..words.len().min(end + CONTEXT)];
    if mood == 1 && around.iter().any(|word| word.means(const { concept("listing") })) {
        emit(Kind::Subscription, 0, 0);
    }
    let anchor = anchor(words, start..end);
    if let Some(anchor) = anchor {
        emit(Kind::AnchorAndVerb, anchor, verb);
        emit(Kind::AnchorAndMood, anchor, mood);
    }
    // A token is a word's class if it has one, and else the word. These are the last two of each,
    // and `classed` has a bit for each recent token that was a class.
    let (mut tokens, mut classes) = ([0; 2], [0; 2]);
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
            (tokens, classed) = ([hash, tokens[0]], classed << 1);
            continue;
        }
        emit(Kind::WordPair, last_hash, hash);
        if !said {
            emit(Kind::Word, hash, 0);
            if let Some(anchor) = anchor {
                emit(Kind::AnchorAndWord, anchor, hash);
            }
        }
        if word.is(flag::INNER) {
            continue;
        }
        let token = if class == 0 { hash } else { class };
        if word.follows(MARKUP) {
            emit(Kind::Markup, word.marks & MARKUP, class);
        }
        if word.follows(const { mark::of(",:") }) {
            emit(Kind::Opening, token, 0);
        }
        classed = classed << 1 | u32::from(class != 0);
        let [near, far] = tokens;
        if classed & 0b11 != 0 {
            emit(Kind::TokenPair, near, token);
        }
        if matches!(classed & 0b111, 0b011 | 0b101 | 0b110 | 0b111) {
            emit(Kind::TokenTriple, far.wrapping_mul(0x0100_0193) ^ near, token);
        }
        tokens = [token, tokens[0]];
        let [near, far] = classes;
        if class == 0 || class == near {
            continue;
        }
        if seen & 1 << class == 0 {
            emit(Kind::Class, class, mood);
            emit(Kind::VerbAndClass, verb, class);
        }
        seen |= 1 << class;
        emit(Kind::ClassPair, near, class << 1 | mood);
        emit(Kind::ClassTriple, far << 8 | near, class);
        classes = [class, classes[0]];
    }
}
