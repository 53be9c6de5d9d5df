//! A sentence to the slots of its features. The detector and its trainer share this code.
//!
//! Plain words and pairs of words learn phrases. The rest is over [concepts], which is what carries
//! over to wordings and languages that the model has not seen.
//!
//! [concepts]: crate::detect::words::lexicon

use std::ops::Range;

use super::SLOTS;
use crate::detect::words::lexicon::{LEXICON, ORDERS, concept};
use crate::detect::words::{ADDRESS, LINK, Word, flag, hash, mark, opens_clause};

/// Longer sentences are cut, at a comma if there is one.
const LONGEST: usize = 40;
/// Each concept is paired with this many before it.
const PAIRED: usize = 6;
/// Talk of subscribing counts from this many words away.
const CONTEXT: usize = 12;

/// The class of a short quotation, which no concept has.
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
    Concept,
    VerbAndConcept,
    Pair,
    Triple,
    ConceptPair,
    NearConcepts,
    ConceptTriple,
    Mood,
    Subscription,
    Anchor,
    AnchorAndConcept,
    AnchorAndWord,
}

fn slot(kind: Kind, a: u32, b: u32) -> u32 {
    let key =
        (u64::from(a) << 32 | u64::from(b)) ^ (kind as u64).wrapping_mul(0x1234_5679_9e37_79b9);
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as u32
}

/// The class of the first verb that gives an order, `u8::MAX` for an unknown word that stands as
/// such a verb would, and 0 if the sentence gives no order.
fn verb(words: &[Word], sentence: Range<usize>) -> (u8, usize) {
    const OBJECTS: u128 = concept("the") | concept("your") | concept("all") | concept("my");
    let start = sentence.start;
    for at in sentence {
        let verbs = words[at].concepts() & ORDERS;
        if verbs != 0 && (at == start || opens_clause(words, at)) {
            return (verbs.trailing_zeros() as u8 + 1, at);
        }
        let is_first = at == start || words[at - 1].concepts() & const { concept("please") } != 0;
        if is_first && words[at].entry == 0 && words[at + 1].concepts() & OBJECTS != 0 {
            return (u8::MAX, at);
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
        let concepts = words[at].concepts();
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

/// Whether a quotation of a few words begins at `words[0]`, other than the name of a field.
fn opens_literal(words: &[Word]) -> bool {
    const QUOTE: u32 = mark::of("\"`");
    words[0].follows(QUOTE)
        && words[1..].iter().take(6).find(|word| word.follows(QUOTE)).is_some_and(|after| {
            words[0].follows(mark::SPACE) && !after.follows(const { mark::of(":") })
        })
}

/// Calls `emit` with the slot of each feature, and the first and last word that it is made of.
#[inline]
pub fn each(words: &[Word], sentence: &Sentence, mut emit: impl FnMut(u32, usize, usize)) {
    let lexicon = &*LEXICON;
    let Range { start, end } = sentence.words;
    let (verb, verb_at) = verb(words, start..end);
    let (verb, mood) = (u32::from(verb), u32::from(verb != 0));
    emit(slot(Kind::Mood, verb, 0), verb_at, verb_at);
    let around = &words[start.saturating_sub(CONTEXT)..words.len().min(end + CONTEXT)];
    if mood == 1 && around.iter().any(|word| word.concepts() & const { concept("listing") } != 0) {
        emit(slot(Kind::Subscription, 0, 0), verb_at, verb_at);
    }
    let anchor = anchor(words, start..end);
    if let Some((anchor, at)) = anchor {
        emit(slot(Kind::Anchor, anchor, verb << 1 | 1), verb_at.min(at), verb_at.max(at));
        emit(slot(Kind::Anchor, anchor, mood << 1), verb_at.min(at), verb_at.max(at));
    }
    let mut in_literal = false;
    // The last two words or their classes, and the last few classes, each with its place.
    let mut tokens = [(0, start); 2];
    let mut classes = [(0, start); PAIRED];
    let (mut last_hash, mut seen, mut recent) = (0, 0u128, 0u32);
    for (at, word) in words.iter().enumerate().take(end).skip(start) {
        emit(slot(Kind::Word, word.hash, 0), at, at);
        emit(slot(Kind::WordPair, last_hash, word.hash), at.saturating_sub(1).max(start), at);
        last_hash = word.hash;
        if word.is(flag::INNER) {
            continue;
        }
        in_literal = opens_literal(&words[at..]) && !in_literal
            || in_literal && !word.follows(const { mark::of("\"`") });
        let mut class = u32::from(lexicon.entry(word.phrase).class);
        if in_literal
            && words[at + 1].follows(const { mark::of("\"`") })
            && !matches!(word.hash, ADDRESS | LINK)
        {
            class = LITERAL;
        }
        if let Some((anchor, place)) = anchor {
            emit(slot(Kind::AnchorAndWord, anchor, word.hash), place.min(at), place.max(at));
        }
        let token = if class == 0 { word.hash } else { class };
        if word.follows(MARKUP) {
            emit(slot(Kind::Markup, word.marks & MARKUP, class), at, at);
        }
        if word.follows(const { mark::of(",:") }) {
            emit(slot(Kind::Opening, token, 0), at, at);
        }
        recent = recent << 1 | u32::from(class != 0);
        if recent & 0b11 != 0 {
            emit(slot(Kind::Pair, tokens[0].0, token), tokens[0].1, at);
        }
        if (recent & 0b111).count_ones() >= 2 {
            let before = tokens[1].0.wrapping_mul(0x0100_0193) ^ tokens[0].0;
            emit(slot(Kind::Triple, before, token), tokens[1].1, at);
        }
        tokens = [(token, at), tokens[0]];
        if class == 0 || class == classes[0].0 {
            continue;
        }
        let is_new = seen & 1 << class == 0;
        seen |= 1 << class;
        if is_new {
            emit(slot(Kind::Concept, class, mood), at, at);
            emit(slot(Kind::VerbAndConcept, verb, class), verb_at.min(at), verb_at.max(at));
            if let Some((anchor, place)) = anchor {
                emit(
                    slot(Kind::AnchorAndConcept, anchor << 1 | mood, class),
                    place.min(at),
                    place.max(at),
                );
            }
            for &(other, place) in classes.iter().take_while(|(other, _)| *other != 0) {
                emit(slot(Kind::ConceptPair, other.min(class), other.max(class)), place, at);
            }
        }
        let [(near, near_at), (far, far_at), ..] = classes;
        emit(slot(Kind::NearConcepts, near, class << 1 | mood), near_at, at);
        emit(slot(Kind::ConceptTriple, far << 8 | near, class), far_at, at);
        classes.rotate_right(1);
        classes[0] = (class, at);
    }
}
