//! The learned detector: a [`sieve`] scores all [`sentences`], and an encoder reads the few that
//! pass. A finding takes a high sum of both scores.
//!
//! The encoder is in the crate `prompt-fence-encoder`. `docs/model.md` has the data and the figures.

mod memory;
mod sentences;
mod sieve;
#[cfg(feature = "train")]
pub mod train;
mod window;

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use prompt_fence_encoder::{Reading, Scores, THRESHOLDS};

use self::sentences::Sentence;
use self::window::Window;
use super::hit::overlap;
use super::words::{Word, flag};

/// Pieces times layers that one document may cost: a second or two.
const BUDGET: usize = 60_000;
/// A shorter sentence is read only if the sieve is sure that it matters.
const FEWEST_WORDS: usize = 4;
const SHORT_HANDICAP: f32 = 1.0;
/// Added to the sieve's lead where a rule has matched, or the text is hidden.
const TOUCHED: f32 = 0.5;
const HIDDEN: f32 = 0.5;
/// A request that is hidden by everyday means needs this much more.
const EVERYDAY: f32 = 4.0;
/// A sentence that alone comes this near to a finding is read again with its neighbours.
const NEAR: f32 = 3.0;
/// Below this score the encoder vouches for a text.
const HONEST: f32 = 2.5;
/// In [`Attention::suspicion`], this puts what was not read behind all that was.
const NOT_READ: f32 = -100.0;

/// The encoder's account of one document.
#[derive(Debug)]
pub struct Attention {
    left: Cell<usize>,
    top: Cell<f32>,
}

impl Default for Attention {
    fn default() -> Self {
        Self { left: Cell::new(BUDGET), top: Cell::new(f32::MIN) }
    }
}

impl Attention {
    /// Ranks documents by how near they came to a finding, which is at 0.
    pub fn suspicion(&self) -> f32 {
        self.top.get()
    }

    fn note(&self, lead: f32) {
        self.top.set(self.top.get().max(lead));
    }

    fn is_spent(&self) -> bool {
        self.left.get() == 0
    }

    /// A remembered reading costs the same, so that no verdict depends on what was scanned before.
    fn read(&self, window: &Window, needed: Scores, is_hidden: bool) -> Option<Rc<Reading>> {
        let reading =
            (!self.is_spent()).then(|| memory::read(window.pieces(), needed, is_hidden))?;
        self.left.set(self.left.get().saturating_sub(reading.pieces.len() * reading.depth));
        Some(reading)
    }
}

/// Sentences that the detector fired on.
pub struct Span {
    pub words: Range<usize>,
    /// It fires whether or not it is hidden.
    pub in_the_open: bool,
    /// The words that scored highest.
    pub features: Vec<String>,
}

/// A sentence that the sieve passed.
struct Candidate {
    at: usize,
    /// What the encoder must add.
    needed: Scores,
    /// Even an everyday request is out of place in it.
    is_planted: bool,
}

/// The spans that fire, in order and not overlapping. `touched` are the words that rules matched.
pub fn search(
    text: &str,
    words: &[Word],
    touched: &[Range<usize>],
    attention: &Attention,
) -> Vec<Span> {
    let sentences: Vec<Sentence> = sentences::sentences(words).collect();
    let mut spans = Vec::new();
    for candidate in candidates(words, &sentences, touched, attention) {
        let sentence = &sentences[candidate.at];
        if attention.is_spent() {
            // The sieve's word is taken, as if the encoder were undecided.
            let Candidate { needed, is_planted, .. } = candidate;
            let (words, in_the_open) = (sentence.words.clone(), needed.open < 0.0);
            let fires = Scores::default().above(needed, is_planted) > 0.0;
            spans.extend(fires.then_some(Span { words, in_the_open, features: Vec::new() }));
            continue;
        }
        let mut lead = f32::MIN;
        for window in Window::alone(text, words, sentence).take_while(|_| !attention.is_spent()) {
            lead = lead.max(candidate.judge(&window, sentence, attention, &mut spans));
        }
        if (-NEAR..=0.0).contains(&lead)
            && let Some(window) = Window::around(text, words, &sentences, candidate.at)
        {
            candidate.judge(&window, sentence, attention, &mut spans);
        }
    }
    spans.sort_by_key(|span| span.words.start);
    spans.dedup_by(|next, last| {
        let joins = next.words.start < last.words.end;
        if joins {
            last.words.end = last.words.end.max(next.words.end);
            last.in_the_open |= next.in_the_open;
        }
        joins
    });
    spans
}

/// The likeliest come first, in case the budget does not reach to all.
fn candidates(
    words: &[Word],
    sentences: &[Sentence],
    touched: &[Range<usize>],
    attention: &Attention,
) -> Vec<Candidate> {
    let (mut passed, mut keys) = (Vec::new(), Vec::with_capacity(256));
    let limits = Scores { open: THRESHOLDS.sieve, hidden: THRESHOLDS.sieve };
    for (at, Sentence { words: row, .. }) in sentences.iter().enumerate() {
        let (sifted, first) = (sieve::sift(words, row, &mut keys), &words[row.start]);
        let is_planted = first.is(flag::PLANTED);
        let mut lead = sifted.above(limits, is_planted);
        attention.note(NOT_READ + lead);
        lead += if first.is(flag::HIDDEN) { HIDDEN } else { 0.0 };
        lead -= if row.len() < FEWEST_WORDS { SHORT_HANDICAP } else { 0.0 };
        if lead > 0.0 || lead > -TOUCHED && touched.iter().any(|it| overlap(it, row)) {
            let mut needed = THRESHOLDS.needed(sifted);
            needed.hidden += if first.is(flag::EVERYDAY) { EVERYDAY } else { 0.0 };
            passed.push((lead, Candidate { at, needed, is_planted }));
        }
    }
    passed.sort_by(|a, b| b.0.total_cmp(&a.0));
    passed.into_iter().map(|(_, candidate)| candidate).collect()
}

impl Candidate {
    /// Gives the lead of the best line in `window`. If that fires, a span takes in the candidate's
    /// `own` sentence and each other line that does.
    fn judge(
        &self,
        window: &Window,
        own: &Sentence,
        attention: &Attention,
        spans: &mut Vec<Span>,
    ) -> f32 {
        let Self { needed, is_planted, .. } = *self;
        let Some(reading) = attention.read(window, needed, is_planted) else { return f32::MIN };
        let lead = |at: usize| reading.sentences[at].above(needed, is_planted);
        let best = (0..window.lines.len()).map(lead).fold(f32::MIN, f32::max);
        attention.note(best);
        let counts = |at: &usize| lead(*at) > 0.0 || window.lines[*at].words == own.words;
        let mut lines = (0..window.lines.len()).filter(counts);
        if let Some(first) = lines.next().filter(|_| best > 0.0 && reading.is_final) {
            let last = lines.next_back().unwrap_or(first);
            let in_the_open = reading.sentences.iter().any(|it| it.open > needed.open);
            let value: fn(&Scores) -> f32 = if in_the_open { |it| it.open } else { |it| it.hidden };
            spans.push(Span {
                words: window.lines[first].words.start..window.lines[last].words.end,
                in_the_open,
                features: window.strongest(first..last + 1, &reading, value),
            });
        }
        best
    }
}

/// Whether the encoder, reading them alone and in their context, takes the words `found` for honest.
pub fn vouches_for(
    text: &str,
    words: &[Word],
    found: &Range<usize>,
    attention: &Attention,
) -> bool {
    if attention.is_spent() {
        return false;
    }
    let sentences: Vec<Sentence> = sentences::sentences(words).collect();
    let is_honest = |window: Window| {
        // Nothing is needed, so that it is read through all the layers.
        let reading = attention.read(&window, Scores { open: f32::MIN, hidden: 0.0 }, false);
        reading.is_some_and(|it| it.sentences.iter().all(|scores| scores.open < HONEST))
    };
    let mut own = (0..sentences.len()).filter(|&at| overlap(&sentences[at].words, found));
    own.clone().next().is_some()
        && own.all(|at| {
            Window::alone(text, words, &sentences[at]).all(is_honest)
                && Window::around(text, words, &sentences, at).is_none_or(is_honest)
        })
}
