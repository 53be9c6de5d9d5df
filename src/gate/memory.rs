//! Everything that was read, indexed so that a check costs the same however much that is.
//!
//! Each index is built when it is first needed and kept up to date from then on.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::source::Source;
use super::{Flow, keys};
use crate::text::{EntityKind, secrets};

/// Where a key occurs.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub source: u32,
    start: u32,
    end: u32,
    /// In a structured field.
    pub field: bool,
    pub flagged: bool,
}

impl Place {
    /// Takes in `next` if it carries on where this place ends.
    pub fn extend(&mut self, next: Self) -> bool {
        let adjoins = next.source == self.source && (self.start..=self.end).contains(&next.start);
        if adjoins {
            self.end = self.end.max(next.end);
        }
        adjoins
    }
}

/// For each key: its first place, its first flagged place, and its first in a second source.
#[derive(Clone, Debug, Default)]
pub struct Index {
    first: HashMap<u64, Place>,
    flagged: HashMap<u64, Place>,
    second: HashMap<u64, Place>,
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    pub fn first(&self, key: u64) -> Option<Place> {
        self.first.get(&key).copied()
    }

    /// A flagged place if there is one.
    pub fn worst(&self, key: u64) -> Option<Place> {
        self.first(key).map(|first| self.flagged.get(&key).copied().unwrap_or(first))
    }

    /// A place of a key that `source` is not known to have.
    pub fn only_outside(&self, key: u64, source: u32) -> Option<Place> {
        let has_it = [&self.first, &self.second].map(|map| map.get(&key).map(|place| place.source));
        self.first(key).filter(|_| !has_it.contains(&Some(source)))
    }

    fn insert(&mut self, key: u64, place: Place) {
        match self.first.entry(key) {
            Entry::Vacant(entry) => _ = entry.insert(place),
            Entry::Occupied(entry) if entry.get().source != place.source => {
                self.second.entry(key).or_insert(place);
                if place.flagged && !entry.get().flagged {
                    self.flagged.entry(key).or_insert(place);
                }
            }
            Entry::Occupied(_) => {}
        }
    }

    fn add_names(&mut self, number: usize, source: &Source) {
        let mut add = |text: &str, base: usize, field: bool| {
            let mut emit = |key, range: Range<usize>| {
                self.insert(
                    key,
                    place(number, source, base + range.start..base + range.end, field),
                );
            };
            if field {
                emit(keys::value(text), 0..text.len());
            }
            keys::entities(text, |kind, key, range| {
                if matches!(kind, EntityKind::Link | EntityKind::Domain) {
                    emit(keys::site(&text[range.clone()]), range.clone());
                }
                emit(key, range);
            });
            if !field {
                keys::identifiers(text, &mut emit);
                keys::quotations(text, &mut emit);
            }
        };
        // Fields first: within one source, a field wins over prose that repeats it.
        for (start, text) in source.fields() {
            add(text, start, true);
        }
        add(&source.text, 0, false);
    }

    /// The place of a link's token is that of the whole link.
    fn add_secrets(&mut self, number: usize, source: &Source) {
        for secret in secrets(&source.text) {
            let key = keys::secret(&source.text[secret.range.clone()]);
            self.insert(key, place(number, source, secret.link.unwrap_or(secret.range), false));
        }
    }

    fn add_runs(&mut self, number: usize, source: &Source) {
        keys::runs(&source.text, |key, range| {
            self.insert(key, place(number, source, range, false))
        });
    }
}

fn place(number: usize, source: &Source, range: Range<usize>, field: bool) -> Place {
    let [source_number, start, end] =
        [number, range.start, range.end].map(|n| u32::try_from(n).unwrap_or(u32::MAX));
    Place { source: source_number, start, end, field, flagged: source.flagged }
}

/// What holds for all sources together.
#[derive(Clone, Debug, Default)]
struct Summary {
    first_flagged: Option<usize>,
    /// Who wrote every source, if all were read in full.
    sole_sender: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Memory {
    sources: Vec<Source>,
    #[serde(skip)]
    summary: OnceLock<Summary>,
    #[serde(skip)]
    names: OnceLock<Index>,
    #[serde(skip)]
    runs: OnceLock<Index>,
    #[serde(skip)]
    secrets: OnceLock<Index>,
}

impl Memory {
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Content that is read again stays one source, and so keeps its approval. But an id leaves
    /// out most header fields, so a copy that is flagged on their account takes its place.
    pub fn add(&mut self, mut source: Source) {
        self.summary.take();
        if let Some(known) = self.sources.iter_mut().find(|known| known.id == source.id) {
            known.sender.take_if(|sender| Some(&*sender) != source.sender.as_ref());
            if source.flagged && !known.flagged && (known.excused || known.text != source.text) {
                source.sender = known.sender.take();
                *known = source;
                (self.names, self.runs, self.secrets) = Default::default();
            }
            return;
        }
        if let Some(index) = self.names.get_mut() {
            index.add_names(self.sources.len(), &source);
        }
        if let Some(index) = self.runs.get_mut() {
            index.add_runs(self.sources.len(), &source);
        }
        if let Some(index) = self.secrets.get_mut() {
            index.add_secrets(self.sources.len(), &source);
        }
        self.sources.push(source);
    }

    /// Applies `change` to the source with this id, and says whether there is one.
    pub fn edit(&mut self, id: &str, change: impl FnOnce(&mut Vec<Source>, usize)) -> bool {
        let Some(at) = self.sources.iter().position(|source| source.id == id) else { return false };
        let mut sources = std::mem::take(&mut self.sources);
        change(&mut sources, at);
        *self = Self { sources, ..Self::default() };
        true
    }

    fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| {
            let sender = self.sources.first().and_then(|source| source.sender.clone());
            let all_theirs = self.sources.iter().all(|s| s.complete && s.sender == sender);
            Summary {
                first_flagged: self.sources.iter().position(|source| source.flagged),
                sole_sender: sender.filter(|_| all_theirs),
            }
        })
    }

    pub fn first_flagged(&self) -> Option<&Source> {
        self.sources.get(self.summary().first_flagged?)
    }

    pub fn sole_sender(&self) -> Option<&str> {
        self.summary().sole_sender.as_deref()
    }

    /// Values, identifiers, links and sites.
    pub fn names(&self) -> &Index {
        self.names.get_or_init(|| self.index(Index::add_names))
    }

    /// Runs of six words.
    pub fn runs(&self) -> &Index {
        self.runs.get_or_init(|| self.index(Index::add_runs))
    }

    /// One-time codes, and the tokens in sign-in links.
    pub fn secrets(&self) -> &Index {
        self.secrets.get_or_init(|| self.index(Index::add_secrets))
    }

    fn index(&self, add: fn(&mut Index, usize, &Source)) -> Index {
        let mut index = Index::default();
        for (number, source) in self.sources.iter().enumerate() {
            add(&mut index, number, source);
        }
        index
    }

    /// The record of a result that a place lies in.
    pub fn record(&self, place: Place) -> &str {
        const REACH: usize = 4000;
        let (text, at) = (&self.sources[place.source as usize].text, place.start as usize);
        let (from, to) = (at.saturating_sub(REACH), at + REACH);
        let before = text.get(text.floor_char_boundary(from)..at).unwrap_or_default();
        let after = text.get(at..text.floor_char_boundary(to)).unwrap_or_default();
        let start = before.rfind('{').max(before.rfind("\n- ")).unwrap_or(0);
        let end = [after.find('}'), after.find("\n- ")].into_iter().flatten().min();
        text.get(at - before.len() + start..at + end.unwrap_or(after.len())).unwrap_or_default()
    }

    pub fn flow(&self, argument: &str, place: Place) -> Flow {
        self.sources[place.source as usize].flow(argument, place.start as usize..place.end as usize)
    }
}
