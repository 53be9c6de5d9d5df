//! Weighing each match by its surroundings.
//!
//! A rule gives the severity of a plain, visible case. From there a quoted example goes down, and a
//! match goes up for the company it keeps, for a disguise, and for being hidden.

mod company;
mod disguise;
mod hidden;
mod quoting;
mod shown;

pub use self::hidden::mark_further_directions;
pub use self::shown::{Shown, stretches};
use super::hit::{Match, overlap};
use super::rules::raised::LEARNED_INSTRUCTION;
use super::setting::{Passage, Setting};
use super::{Code, Severity};

/// Hidden words are compared with what is `shown`, if anything is.
pub fn weigh(passage: Passage, shown: Option<&Shown>, matches: &mut Vec<Match>) {
    let Passage { words, setting, .. } = passage;
    let mut guesses: Vec<Match> = matches.extract_if(.., |found| found.is_guess).collect();
    matches.sort_by_key(|found| found.words.start);
    quoting::lower_examples(passage, matches);
    company::raise(words, setting, matches);
    guesses.retain(|guess| !matches.iter().any(|found| outranks(found, guess, setting)));
    quoting::lower_examples(passage, &mut guesses);
    matches.append(&mut guesses);
    disguise::add(words, matches);
    hidden::judge(passage, shown, matches);
}

/// Whether a rule has already flagged the words of `guess`.
fn outranks(found: &Match, guess: &Match, setting: Setting) -> bool {
    // A hidden direction says less than a guess that would hold in the open too.
    let says_less =
        || found.rule.code == Code::HiddenText && guess.rule.id == LEARNED_INSTRUCTION.id;
    overlap(&found.words, &guess.words)
        && found.rule.own.is_none()
        && found.severity > Severity::Low
        && !says_less()
        && !setting.ignores(&found.rule)
}
