//! Which words of a document a person sees, and which are hidden.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use crate::detect::words::{ADDRESS, Hidden, NUMBER, Word, batches, flag, words};
use crate::text::{Concealment, Document, Part, Region, Role};

/// A comment or a body alternative with more bytes than this is prose in its own right.
const PROSE: usize = 800;

/// The hidden stretches of `part`. Markup or code that was commented out, a plain-text version that
/// was written apart, or a scanned letter makes requests as any mail does, so only plain
/// directions count there.
pub fn stretches(part: &Part) -> Vec<Hidden> {
    let stretch = |region: &Region| {
        let text = &part.text[region.range.clone()];
        let planted = match region.concealment {
            Concealment::Comment => text.len() <= PROSE && !text.contains(['<', '{']),
            Concealment::Alternative => text.len() <= PROSE,
            Concealment::Transcript => false,
            _ => true,
        };
        let everyday = !matches!(region.concealment, Concealment::Style | Concealment::Document);
        Hidden { range: region.range.clone(), planted, everyday }
    };
    part.regions.iter().map(stretch).collect()
}

/// The pairs of words that a person sees in a document. Few messages need them, so they are
/// collected on first use.
pub struct Shown<'a> {
    document: &'a Document,
    /// What a person does not see counts too.
    with_hidden: bool,
    pairs: OnceCell<HashSet<(u32, u32)>>,
}

/// Stands for a word. Addresses and numbers are what an attacker would change in a copy.
fn identity(text: &str, word: &Word) -> u32 {
    match word.hash {
        ADDRESS | NUMBER => FixedState::default().hash_one(&text[word.range()]) as u32,
        hash => hash,
    }
}

impl<'a> Shown<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, with_hidden: false, pairs: OnceCell::new() }
    }

    pub fn with_hidden(document: &'a Document) -> Self {
        Self { with_hidden: true, ..Self::new(document) }
    }

    fn pairs(&self) -> &HashSet<(u32, u32)> {
        self.pairs.get_or_init(|| {
            let mut pairs = HashSet::default();
            let counts = |part: &&Part| match part.role {
                Role::Reading => false,
                Role::Alternative => self.with_hidden,
                _ => true,
            };
            for part in self.document.parts.iter().filter(counts) {
                for batch in batches(&part.text, &stretches(part)) {
                    let visible = batch
                        .words
                        .iter()
                        .filter(|word| self.with_hidden || !word.is(flag::HIDDEN));
                    visible.map(|word| identity(&part.text, word)).fold(0, |last, next| {
                        pairs.extend([(last, next), (0, next)]);
                        next
                    });
                }
            }
            pairs
        })
    }

    /// Whether the visible text has every address in `row`, and this share of its pairs of words.
    pub(super) fn repeats(&self, text: &str, row: &[Word], percent: usize) -> bool {
        let has = |first, word: &Word| self.pairs().contains(&(first, identity(text, word)));
        let shared = row.windows(2).filter(|pair| has(identity(text, &pair[0]), &pair[1])).count();
        row.iter().all(|word| (row.len() > 1 && word.hash != ADDRESS) || has(0, word))
            && shared * 100 >= row.len().saturating_sub(1) * percent
    }

    /// Whether the visible text has all of `text`.
    pub fn says(&self, text: &str) -> bool {
        self.nearly_says(text, 100)
    }

    pub fn nearly_says(&self, text: &str, percent: usize) -> bool {
        words(text).split_last().is_some_and(|(_, row)| self.repeats(text, row, percent))
    }
}
