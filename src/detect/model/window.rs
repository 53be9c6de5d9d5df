//! What the encoder reads at once: a sentence, or one with its neighbours.

use std::ops::Range;

use prompt_fence_encoder::{Piece, Reading, Scores, WINDOW, pieces};

use super::sentences::{Sentence, spell};
use crate::detect::words::Word;

const FEATURES_SHOWN: usize = 5;

/// A sentence as the encoder gets it.
#[derive(Clone)]
pub struct Line {
    pub words: Range<usize>,
    spelling: String,
    /// Each with the byte of the spelling at which it starts.
    pieces: Vec<(Piece, usize)>,
}

impl Line {
    fn new(text: &str, words: &[Word], sentence: &Sentence) -> Self {
        let mut spelling = String::new();
        spell(text, words, sentence.words.clone(), &mut spelling);
        Self { words: sentence.words.clone(), pieces: pieces(&spelling), spelling }
    }
}

pub struct Window {
    pub lines: Vec<Line>,
}

impl Window {
    /// One window, unless the sentence has too many pieces for that.
    pub fn alone(text: &str, words: &[Word], sentence: &Sentence) -> impl Iterator<Item = Self> {
        let Line { words, spelling, pieces } = Line::new(text, words, sentence);
        (0..pieces.len()).step_by(WINDOW).map(move |from| {
            let pieces = pieces[from..pieces.len().min(from + WINDOW)].to_vec();
            Self { lines: vec![Line { words: words.clone(), spelling: spelling.clone(), pieces }] }
        })
    }

    /// The sentence `at` with as many neighbours as fit, taken from each side in turn, if any does.
    /// Hidden text is never the context of visible text, nor the other way round.
    pub fn around(text: &str, words: &[Word], sentences: &[Sentence], at: usize) -> Option<Self> {
        let mut lines = vec![Line::new(text, words, &sentences[at])];
        let (mut start, mut room) = (at, WINDOW.checked_sub(lines[0].pieces.len())?);
        let mut tried = Vec::new();
        let mut fitting = |at: usize| {
            if tried.contains(&at) {
                return None;
            }
            tried.push(at);
            let line = Line::new(text, words, &sentences[at]);
            room = room.checked_sub(line.pieces.len())?;
            Some(line)
        };
        loop {
            let (before, end) = (lines.len(), start + lines.len());
            if start > 0
                && !sentences[start].opens_run
                && let Some(line) = fitting(start - 1)
            {
                lines.insert(0, line);
                start -= 1;
            }
            lines.extend(sentences.get(end).filter(|it| !it.opens_run).and_then(|_| fitting(end)));
            if lines.len() == before {
                return (before > 1).then_some(Self { lines });
            }
        }
    }

    pub fn pieces(&self) -> Vec<Vec<Piece>> {
        self.lines.iter().map(|line| line.pieces.iter().map(|it| it.0).collect()).collect()
    }

    /// The words of the lines `among` whose pieces have the highest `value` in `reading`.
    pub fn strongest(
        &self,
        among: Range<usize>,
        reading: &Reading,
        value: fn(&Scores) -> f32,
    ) -> Vec<String> {
        let pieces = self.lines.iter().enumerate().flat_map(|(index, line)| {
            line.pieces.iter().map(move |&(_, at)| (index, word_at(&line.spelling, at)))
        });
        let scored = pieces.zip(reading.pieces.iter().map(value));
        let mut scored: Vec<_> = scored.filter(|((index, _), _)| among.contains(index)).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut shown: Vec<String> = Vec::new();
        for ((_, word), _) in scored {
            if word.len() > 3 && shown.len() < FEATURES_SHOWN && !shown.iter().any(|it| it == word)
            {
                shown.push(word.to_owned());
            }
        }
        shown
    }
}

/// The word that starts at or holds the byte `at`.
fn word_at(text: &str, at: usize) -> &str {
    let at = at + usize::from(text[at..].starts_with(' '));
    let is_gap = |c: char| c.is_whitespace() || c.is_ascii_punctuation() || "。、".contains(c);
    let start = text[..at].trim_end_matches(|c| !is_gap(c)).len();
    text[start..].split(is_gap).next().unwrap_or_default()
}
