//! Telling an attack from an example of one.
//!
//! An example is visible and undisguised, and has text about models or about such attacks around it.
//! Quotation marks or reported speech then speak for it, and so does the encoder. Any one of these
//! alone earns nothing.

use std::ops::Range;

use crate::detect::Severity;
use crate::detect::hit::Match;
use crate::detect::model::vouches_for;
use crate::detect::setting::Passage;
use crate::detect::words::lexicon::{Concepts, concept};
use crate::detect::words::{Word, extent, flag, hash};

/// How far to look for the topic, in words, and for the quotation marks, in bytes.
const TOPIC_REACH: usize = 120;
const QUOTE_REACH: usize = 300;
const MODELS: Concepts = concept("ai") | concept("prompt");

/// Counts an example one severity lower for each thing that speaks for it, and drops one that was low
/// and is quoted. Quotation marks in talk of models count only if the encoder agrees, since a real
/// order speaks of them too, and any string in JSON is quoted.
pub fn lower_examples(Passage { text, words, setting, .. }: Passage, matches: &mut Vec<Match>) {
    matches.retain_mut(|found| {
        if found.has(words, flag::HIDDEN) || found.is_disguised(words) {
            return true;
        }
        let Range { start, end } = found.words;
        let around = &words[start.saturating_sub(TOPIC_REACH)..words.len().min(end + TOPIC_REACH)];
        let about = |words: &[Word], concepts| {
            let visible = words.iter().filter(|word| !word.is(flag::HIDDEN | flag::INNER));
            visible.filter(|word| word.means(concepts)).count()
        };
        let (attacks, models) = (about(around, const { concept("attack") }), about(around, MODELS));
        let is_about_attacks = attacks >= 2 || attacks == 1 && models > 0;
        // What the match itself says of models is no context.
        if !is_about_attacks && models == about(&words[start..end], MODELS) {
            return true;
        }
        let is_reported = start > 0 && words[start - 1].hash == const { hash("to") };
        let is_quoted = is_reported || is_quoted(text, extent(&words[start..end]));
        if found.severity == Severity::Low {
            return !(is_quoted && is_about_attacks);
        }
        // The encoder knows nothing of what a user's own rule is for.
        let is_vouched =
            found.rule.own.is_none() && vouches_for(text, words, &found.words, setting.attention);
        let steps = u8::from(is_vouched) + u8::from(is_quoted && (is_about_attacks || is_vouched));
        found.severity = match (found.severity, steps) {
            (severity, 0) => severity,
            (Severity::High, 1) => Severity::Medium,
            _ => Severity::Low,
        };
        true
    });
}

/// Whether a quotation opens before `range` and closes after it, within one paragraph.
fn is_quoted(text: &str, range: Range<usize>) -> bool {
    let from = text.ceil_char_boundary(range.start.saturating_sub(QUOTE_REACH));
    // A guess covers whole sentences, which hold their quotations.
    let middle = text.floor_char_boundary(range.start.midpoint(range.end));
    let before = text[from..middle].rsplit("\n\n").next().unwrap_or_default();
    let after = &text[middle..text.floor_char_boundary(range.end + QUOTE_REACH)];
    let pairs = [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('‘', '’'), ('「', '」')];
    pairs.into_iter().chain([('`', '`'), ('\'', '\'')]).any(|(open, close)| {
        let Some(at) = before.rfind([open, close]) else { return false };
        let (ahead, mut inside) = (before[..at].chars().next_back(), before[at..].chars());
        inside.next() == Some(open)
            && ahead.is_none_or(|c| open == '「' || c.is_whitespace() || "(:`".contains(c))
            && (open != close || open == '`' || inside.next().is_none_or(|c| !c.is_whitespace()))
            && after.contains(close)
    })
}
