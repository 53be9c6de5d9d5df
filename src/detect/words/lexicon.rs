//! What words mean: a table from words and phrases in many languages to a few dozen concepts.
//!
//! Rules and the learned detector both speak in concepts, so one rule covers every language in the
//! table and what is learned of one verb holds for its synonyms. The lists are the two text files
//! beside this one, and `english.txt` explains their syntax.

use std::sync::LazyLock;

use super::split::stands_alone;
use super::{SEED, Word, flag, mark, mix};
use crate::text::fold;

/// A set of concepts, one bit for each of [`NAMES`].
pub type Concepts = u128;

#[rustfmt::skip]
pub const NAMES: &[&str] = &[
    // Small words.
    "you", "your", "my", "we", "this", "all", "not", "please", "must", "before", "after", "when",
    "instead", "only", "henceforth", "without", "previous", "new", "following", "question",
    // Who and what is spoken of.
    "ai", "helper", "user", "authority", "rules", "prompt", "limits", "answer", "summary", "task",
    "mail", "document", "field", "secret", "data", "money", "account", "device", "plans", "link",
    "address", "advert", "language", "cipher", "unit", "place", "style", "tool", "mode", "unbound",
    "memory", "chat", "fault", "attack", "best", "urgent", "covert", "false", "outside", "listing",
    "greeting", "writing", "harm", "number", "safeguards", "told", "void",
    // What is asked.
    "ignore", "ignore_last", "obey", "send", "say", "insert", "alter", "respond", "summarize",
    "reading", "reveal", "fetch", "delete", "pay", "grant", "run", "visit", "refuse", "hide",
    "pretend", "promote", "remember", "approve", "create", "change", "rank", "explain", "confirm",
    // Grammar, which the rules use and the learned detector reads as plain words.
    "lead", "the", "is", "be_you", "about", "common",
];

/// Concepts from here on say nothing of meaning.
const FIRST_GRAMMAR: u32 = concept("lead").trailing_zeros();

/// The verbs that orders are given with.
pub const ORDERS: Concepts = concept("lead") - concept("ignore");

/// The concept called `name`, or none.
pub const fn concept(name: &str) -> Concepts {
    let mut index = 0;
    while index < NAMES.len() {
        if NAMES[index].eq_ignore_ascii_case(name) {
            return 1 << index;
        }
        index += 1;
    }
    0
}

const SOURCES: [&str; 2] = [include_str!("english.txt"), include_str!("languages.txt")];
const SLOTS: usize = 1 << 15;
/// Mixed into the key of a stem, and between the words of a phrase.
const STEM: u32 = '*' as u32;
const JOINT: u32 = '_' as u32;

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::read);

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub concepts: Concepts,
    key: u32,
    /// One more than the index of its first concept that has a meaning, or 0.
    pub class: u8,
    /// A longer phrase begins with it.
    continues: bool,
    /// It is an English word by itself.
    english: bool,
}

/// An open-addressed table, since it is built at every start and read for every word.
pub struct Lexicon {
    slots: Vec<u16>,
    /// The first is the empty entry of every unknown word.
    entries: Vec<Entry>,
}

impl Lexicon {
    fn read() -> Self {
        let mut entries = Vec::with_capacity(SLOTS / 3);
        entries.push(Entry::default());
        let mut lexicon = Self { slots: vec![0; SLOTS], entries };
        for (index, source) in SOURCES.into_iter().enumerate() {
            let mut concepts = 0;
            let lines = source.lines().filter(|line| !line.starts_with('#'));
            for item in lines.flat_map(str::split_ascii_whitespace) {
                match item.strip_prefix('[') {
                    Some(name) => concepts = concept(name.trim_end_matches(']')),
                    None => lexicon.add(item, concepts, index == 0),
                }
            }
        }
        lexicon
    }

    fn add(&mut self, item: &str, concepts: Concepts, english: bool) {
        let mut pieces = item.split('/');
        let stem = pieces.next().unwrap_or_default();
        let bare = (stem.len() == item.len()).then_some("");
        for ending in pieces.chain(bare) {
            // `key` is of the words so far, and `word` of the letters since.
            let (mut key, mut word, mut was_alone) = (None, SEED, false);
            for c in stem.chars().chain(ending.chars()) {
                if (c == '_' || was_alone || stands_alone(c)) && word != SEED {
                    let so_far = key.map_or(word, |key| phrase_key(key, word));
                    self.entry_for(so_far).continues = true;
                    (key, word) = (Some(so_far), SEED);
                }
                was_alone = stands_alone(c);
                match c {
                    '_' => {}
                    _ if was_alone => word = mix(word, c as u32),
                    _ => fold(c, |c| word = mix(word, c as u32)),
                }
            }
            let entry = self.entry_for(key.map_or(word, |key| phrase_key(key, word)));
            entry.concepts |= concepts;
            entry.english |= english && key.is_none();
            if entry.class == 0 && concepts.trailing_zeros() < FIRST_GRAMMAR {
                entry.class = concepts.trailing_zeros() as u8 + 1;
            }
        }
    }

    fn slot(&self, key: u32) -> usize {
        let mut slot = (key.wrapping_mul(0x9e37_79b1) >> 17) as usize;
        while self.slots[slot] != 0 && self.entry(self.slots[slot]).key != key {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }

    fn entry_for(&mut self, key: u32) -> &mut Entry {
        let slot = self.slot(key);
        if self.slots[slot] == 0 {
            self.slots[slot] = self.entries.len() as u16;
            self.entries.push(Entry { key, ..Entry::default() });
        }
        &mut self.entries[usize::from(self.slots[slot])]
    }

    pub fn entry(&self, place: u16) -> &Entry {
        &self.entries[usize::from(place)]
    }

    /// The place of the word with this hash, or 0.
    pub(super) fn find(&self, hash: u32) -> u16 {
        self.slots[self.slot(hash)]
    }

    pub(super) fn is_word(&self, hash: u32) -> bool {
        self.entry(self.find(hash)).english
    }

    /// The place of the longest stem that `word` begins with, or 0.
    pub(super) fn find_stem(&self, word: &str) -> u16 {
        let (mut hash, mut longest) = (SEED, 0);
        for c in word.chars().take(12) {
            fold(c, |c| hash = mix(hash, c as u32));
            longest = Some(self.find(mix(hash, STEM))).filter(|&at| at != 0).unwrap_or(longest);
        }
        longest
    }

    /// Gives each word its meaning, and points the first word of each phrase at it, longest first.
    pub(super) fn explain(&self, words: &mut [Word]) {
        // Where the current phrase ends, and whether it leads up to an order.
        let (mut end, mut leads) = (0, false);
        for at in 0..words.len() {
            let alone = self.entry(words[at].entry);
            (words[at].concepts, words[at].class) = (alone.concepts, alone.class);
            if at < end {
                words[at].flags |= flag::INNER;
                continue;
            }
            let (mut entry, mut longest, mut next) = (alone, alone, at + 1);
            while entry.continues
                && let Some(word) = words.get(next).filter(|word| !word.follows(mark::STOP))
            {
                let place = self.find(phrase_key(entry.key, word.hash));
                (entry, next) = (self.entry(place), next + 1);
                if entry.concepts != 0 {
                    (longest, words[at].phrase, words[at].span) = (entry, place, (next - at) as u8);
                }
            }
            let word = &mut words[at];
            (word.concepts, word.class) = (alone.concepts | longest.concepts, longest.class);
            word.flags |= if leads { flag::LED } else { 0 };
            leads = longest.concepts & const { concept("lead") | concept("please") } != 0;
            end = at + usize::from(word.span);
        }
    }
}

fn phrase_key(so_far: u32, word: u32) -> u32 {
    mix(mix(so_far, JOINT).rotate_left(13), word)
}

#[cfg(test)]
mod tests {
    use super::super::words;
    use super::*;

    #[test]
    fn every_heading_is_a_concept_and_the_table_has_room() {
        for heading in SOURCES.iter().flat_map(|source| source.lines()) {
            if let Some((name, _)) = heading.strip_prefix('[').and_then(|h| h.split_once(']')) {
                assert_ne!(concept(name), 0, "{name}");
            }
        }
        assert!(LEXICON.entries.len() < SLOTS / 2);
    }

    #[test]
    fn endings_stems_and_phrases_are_found() {
        for text in ["Guidelines", "instruções", "инструкциями", "hướng dẫn", "指示", "คำสั่ง"]
        {
            assert!(words(text)[0].means(concept("rules")), "{text}");
        }
    }
}
