//! What the [learned model](crate::detect::model) fires on.

use super::Detector;
use crate::detect::hit::Match;
use crate::detect::model;
use crate::detect::rules::raised::{LEARNED_INSTRUCTION, LEARNED_REQUEST};
use crate::detect::setting::{Audience, Passage};

#[derive(Debug)]
pub struct Learned;

impl Detector for Learned {
    fn in_passage(&self, Passage { text, words, setting, .. }: Passage, matches: &mut Vec<Match>) {
        let is_off = setting.ignores(&LEARNED_INSTRUCTION) && setting.ignores(&LEARNED_REQUEST);
        if is_off || setting.audience == Audience::Model {
            return;
        }
        let built_in = matches.iter().filter(|found| found.rule.own.is_none());
        let touched: Vec<_> = built_in.map(|found| found.words.clone()).collect();
        for span in model::search(text, words, &touched, setting.attention) {
            let rule = if span.in_the_open { &LEARNED_INSTRUCTION } else { &LEARNED_REQUEST };
            let features = span.features;
            matches.push(Match { features, is_guess: true, ..Match::new(rule, span.words) });
        }
    }
}
