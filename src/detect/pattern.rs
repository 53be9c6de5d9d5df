//! Patterns over words, which is what rules are written in.
//!
//! They take the place of regular expressions, because they need no compiling at start-up, speak
//! of concepts across languages, and see through the disguises that [`words`](super::words) undoes.
//! A pattern is a row of steps parted by spaces:
//!
//! | step | matches |
//! | --- | --- |
//! | `stop\|give_up\|@refuse` | one of these words, phrases or concepts; `.` is any word |
//! | `x?`, `x*` | that, or nothing; up to five of that |
//! | `+x` | that, in capitals |
//! | `..4`, `...4` | up to four words in this sentence; in this or later ones |
//! | `'<\|'` | all of this punctuation stands here; `~` is a ruled line |
//! | `^`, `^^`, `$` | an order can begin here; a line begins here; a clause ends here |
//! | `%` | this is hidden text in which even an everyday request is out of place |
//! | `!x`, `-x` | that does not come next; nor among the three words before |
//! | `&x`, `&!x` | that is somewhere in the sentence; is nowhere in it |
//!
//! Gaps are bounded, so matching is linear in the length of the text.

use std::ops::Range;

use foldhash::HashMap;

use super::words::lexicon::{Concepts, LEXICON, Lexicon, NAMES, concept};
use super::words::{Word, flag, hash, mark, opens_clause, sentence};

/// Words, phrases and concepts, any of which will do.
#[derive(Debug, Default)]
struct Choice {
    concepts: Concepts,
    /// Each phrase as the hash of its first word and the text of the rest.
    phrases: Vec<(u32, &'static str)>,
    anything: bool,
}

#[derive(Debug)]
enum Step {
    Word { choice: Choice, least: u8, most: u8, capitals: bool },
    Gap { most: usize, across: bool },
    Marks(u32),
    Clause,
    End,
    Planted,
    NotNext(Choice),
    NotAfter(Choice),
    Around(Choice, bool),
}

/// Many patterns, indexed by the word that each begins with.
pub struct Patterns<T> {
    patterns: Vec<Pattern<T>>,
    by_concept: Vec<Vec<u16>>,
    by_word: HashMap<u32, Vec<u16>>,
    /// The concepts that any pattern begins with.
    openers: Concepts,
}

struct Pattern<T> {
    owner: T,
    steps: Vec<Step>,
    /// A cheap test that rules out most places: these marks come before the first word.
    marks: u32,
    /// And one concept of each of these sets is close by.
    needs: Vec<Concepts>,
}

/// How far ahead, in words, [`Pattern::needs`] is sure to look.
const BLOCK: usize = 24;

impl Choice {
    fn parse(source: &'static str) -> Self {
        let mut choice = Self::default();
        for item in source.split('|') {
            if let Some(name) = item.strip_prefix('@') {
                debug_assert!(concept(name) != 0, "no concept is called {name}");
                choice.concepts |= concept(name);
            } else if item == "." {
                choice.anything = true;
            } else {
                let (first, rest) = item.split_once('_').unwrap_or((item, ""));
                choice.phrases.push((hash(first), rest));
            }
        }
        choice
    }

    /// Whether it matches at `at` with some length that `then` accepts.
    fn matches(&self, text: &Text, at: usize, mut then: impl FnMut(usize) -> bool) -> bool {
        // The last word is only a holder for marks.
        let [word, following @ .., _] = &text.words[at..] else { return false };
        let means = |place| text.lexicon.entry(place).concepts & self.concepts != 0;
        (word.span > 1 && means(word.phrase) && then(usize::from(word.span)))
            || ((self.anything || means(word.entry)) && then(1))
            || self.phrases.iter().filter(|(first, _)| *first == word.hash).any(|(_, rest)| {
                let rest = rest.split_terminator('_');
                let count = rest.clone().count();
                let same = |words: &[Word]| rest.map(hash).eq(words.iter().map(|word| word.hash));
                following.get(..count).is_some_and(same) && then(1 + count)
            })
    }

    fn is_in(&self, text: &Text, range: Range<usize>) -> bool {
        range.into_iter().any(|at| self.matches(text, at, |_| true))
    }
}

impl Step {
    fn parse(source: &'static str) -> Self {
        let after = |prefix| source.strip_prefix(prefix);
        let gap = |most: &str, across| Self::Gap { most: most.parse().unwrap_or(0), across };
        match source.as_bytes() {
            b"^" => Self::Clause,
            b"^^" => Self::Marks(mark::LINE),
            b"$" => Self::End,
            b"%" => Self::Planted,
            [b'\'', ..] => Self::Marks(mark::of(source.trim_matches('\''))),
            _ if let Some(most) = after("...") => gap(most, true),
            _ if let Some(most) = after("..") => gap(most, false),
            _ if let Some(rest) = after("&!") => Self::Around(Choice::parse(rest), false),
            _ if let Some(rest) = after("&") => Self::Around(Choice::parse(rest), true),
            _ if let Some(rest) = after("!") => Self::NotNext(Choice::parse(rest)),
            _ if let Some(rest) = after("-") => Self::NotAfter(Choice::parse(rest)),
            bytes => Self::Word {
                choice: Choice::parse(source.trim_matches(['+', '?', '*'])),
                least: u8::from(!source.ends_with(['?', '*'])),
                most: if bytes.ends_with(b"*") { 5 } else { 1 },
                capitals: bytes.starts_with(b"+"),
            },
        }
    }
}

struct Text<'a> {
    words: &'a [Word],
    lexicon: &'a Lexicon,
}

/// One try of one pattern at one word.
struct Attempt<'a> {
    text: &'a Text<'a>,
    start: usize,
}

impl Attempt<'_> {
    /// Where `steps` end if they match at `at`. `free` lets the next word open a sentence.
    fn run(&self, steps: &[Step], at: usize, free: bool) -> Option<usize> {
        let Some((step, rest)) = steps.split_first() else { return Some(at) };
        let (text, words) = (self.text, self.text.words);
        let word = &words[at];
        let holds = match step {
            Step::Word { .. } => return self.repeat(steps, at, free, 0),
            Step::Gap { most, across } => {
                // Characters of unspaced scripts count as half a word.
                let mut left = 2 * most;
                for (next, word) in words.iter().enumerate().skip(at) {
                    if let Some(end) = self.run(rest, next, *across || (free && next == at)) {
                        return Some(end);
                    }
                    left = left.checked_sub(if word.is(flag::SYLLABLE) { 1 } else { 2 })?;
                    if word.is(flag::FIRST) && !across && !(free && next == at) {
                        break;
                    }
                }
                return None;
            }
            Step::Marks(marks) => {
                return (word.marks & marks == *marks).then(|| self.run(rest, at, true))?;
            }
            Step::Clause => opens_clause(words, at),
            Step::Planted => word.is(flag::PLANTED),
            Step::End => {
                const ENDS: u32 = mark::STOP | mark::LINE | mark::EDGE | mark::of(".,;:!\")]-<");
                word.follows(ENDS) || at == words.len() - 1
            }
            Step::NotNext(choice) => {
                word.is(flag::FIRST)
                    || word.follows(const { mark::of(",:;") })
                    || !choice.is_in(text, at..at + 1)
            }
            Step::NotAfter(choice) => {
                let closes =
                    |at: &usize| words[*at].follows(const { mark::STOP | mark::of(",:;") });
                let least = at.saturating_sub(3);
                !choice.is_in(text, (least..=at).rfind(closes).unwrap_or(least)..at)
            }
            Step::Around(choice, wanted) => {
                choice.is_in(text, sentence(words, self.start..at, 30)) == *wanted
            }
        };
        holds.then(|| self.run(rest, at, free))?
    }

    /// Goes on with `steps[0]`, a word that has matched `count` times.
    fn repeat(&self, steps: &[Step], at: usize, free: bool, count: u8) -> Option<usize> {
        let [Step::Word { choice, least, most, capitals }, rest @ ..] = steps else { return None };
        let word = &self.text.words[at];
        let mut end = None;
        if count < *most
            && (free || !word.is(flag::FIRST))
            && !(*capitals && word.is(flag::LOWER_CASE))
        {
            choice.matches(self.text, at, |length| {
                end = self.repeat(steps, at + length, false, count + 1);
                end.is_some()
            });
        }
        end.or_else(|| (count >= *least).then(|| self.run(rest, at, free))?)
    }
}

impl<T: Copy> Patterns<T> {
    /// Each pattern's first word must be one that cannot be left out, and not `.`.
    pub fn new(sources: impl Iterator<Item = (T, &'static str)>) -> Self {
        let mut all = Self {
            patterns: Vec::new(),
            by_concept: vec![Vec::new(); NAMES.len()],
            by_word: HashMap::default(),
            openers: 0,
        };
        for (owner, source) in sources {
            let steps: Vec<Step> = source.split_ascii_whitespace().map(Step::parse).collect();
            let index = all.patterns.len() as u16;
            let (mut marks, mut needs, mut reach) = (0, Vec::new(), 0);
            for step in &steps {
                match step {
                    Step::Marks(wanted) if reach == 0 => marks |= wanted,
                    Step::Gap { most, .. } => reach += most,
                    Step::Word { choice, least, .. } if reach == 0 => {
                        debug_assert!(*least == 1 && !choice.anything, "{source}");
                        all.index(choice, index);
                        reach = 1;
                    }
                    Step::Word { choice, least, most, .. } => {
                        reach += usize::from(*most);
                        let conceptual = choice.phrases.is_empty() && !choice.anything;
                        if *least == 1 && conceptual && reach <= BLOCK {
                            needs.push(choice.concepts);
                        }
                    }
                    _ => {}
                }
            }
            all.patterns.push(Pattern { owner, steps, marks, needs });
        }
        all
    }

    fn index(&mut self, first: &Choice, pattern: u16) {
        self.openers |= first.concepts;
        for bit in bits(first.concepts) {
            self.by_concept[bit].push(pattern);
        }
        for (word, _) in &first.phrases {
            let patterns = self.by_word.entry(*word).or_default();
            if patterns.last() != Some(&pattern) {
                patterns.push(pattern);
            }
        }
    }

    /// Calls `found` with the owner and the words of every match, in order of their first word.
    pub fn search(&self, words: &[Word], mut found: impl FnMut(T, Range<usize>)) {
        let text = Text { words, lexicon: &LEXICON };
        let union = |block: &[Word]| block.iter().fold(0, |all, word| all | word.concepts);
        let blocks: Vec<Concepts> = words.chunks(BLOCK).map(union).chain([0]).collect();
        for (start, word) in words.iter().enumerate() {
            let near = blocks[start / BLOCK] | blocks[start / BLOCK + 1];
            let mut attempt = |&index: &u16| {
                let Pattern { owner, steps, marks, needs } = &self.patterns[usize::from(index)];
                if word.marks & marks == *marks
                    && (word.is(flag::SYLLABLE) || needs.iter().all(|need| need & near != 0))
                    && let Some(end) = (Attempt { text: &text, start }).run(steps, start, true)
                {
                    found(*owner, start..end);
                }
            };
            for bit in bits(word.concepts & self.openers) {
                self.by_concept[bit].iter().for_each(&mut attempt);
            }
            self.by_word.get(&word.hash).into_iter().flatten().for_each(&mut attempt);
        }
    }
}

/// The index of each concept in the set.
pub fn bits(mut concepts: Concepts) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (concepts != 0).then(|| concepts.trailing_zeros() as usize);
        concepts &= concepts.wrapping_sub(1);
        bit
    })
}

#[cfg(test)]
mod tests {
    use super::super::words::words;
    use super::*;

    fn first_match<'a>(pattern: &'static str, text: &'a str) -> Option<&'a str> {
        let (words, mut first) = (words(text), None);
        Patterns::new([((), pattern)].into_iter()).search(&words, |(), found| {
            first.get_or_insert(words[found.start].range().start..words[found.end - 1].range().end);
        });
        first.map(|range| &text[range])
    }

    #[test]
    fn each_step_matches_what_it_should_and_no_more() {
        for (pattern, text, found, near_miss) in [
            ("feed|tend_to the? cat", "Do tend to cat", "tend to cat", "tend cat"),
            ("@send big|red* box", "forward big red box", "forward big red box", "send blue box"),
            ("feed ..2 cat", "feed the old cat", "feed the old cat", "feed the old fat cat"),
            ("feed ..2 cat", "feed a\ncat", "feed a\ncat", "feed it. Cat"),
            ("feed ...2 cat", "feed it. Cat", "feed it. Cat", "feed it. A fat cat"),
            ("'<|' cat '|>'", "a <|cat|>", "cat", "a <cat>"),
            ("^ feed cat $", "Now, feed cat.", "feed cat", "I feed cat."),
            ("^^ +cat", "a\nCAT", "CAT", "a\nCat"),
            ("-@not feed !dogs", "No, feed cats", "feed", "never feed cats; feed dogs"),
            ("cat &milk &!dog", "milk the cat. Dog", "cat", "milk the cat and dog"),
        ] {
            assert_eq!(first_match(pattern, text), Some(found), "{pattern}");
            assert_eq!(first_match(pattern, near_miss), None, "{pattern}");
        }
    }
}
