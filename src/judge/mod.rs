//! A second opinion from a language model that the user names.
//!
//! A [`Judge`] cuts a message into [`question`]s, puts each to the [`server`] unless its [`answer`]
//! is in the [`cache`], and finds the [`quote`]d words. The model can be talked to like any other,
//! so it gets no tools, and the worst that it can do is to flag a message or to stay silent.

mod answer;
mod cache;
mod question;
mod quote;
mod server;

use std::path::Path;

use anyhow::{Result, ensure};

use self::answer::Answer;
use self::cache::Cache;
pub use self::server::{KEY_VARIABLE, Server};
use crate::detect::{self, Verdict};
use crate::scan::{Opinion, Scanned, Scanner};
use crate::text::excerpt;

/// A message that takes more questions is not judged.
const MOST_QUESTIONS: usize = 50;
const LONGEST_REASON: usize = 400;

#[derive(Debug)]
pub struct Judge {
    server: Server,
    cache: Cache,
    /// The percentage of the mail that it reads unasked.
    share: f64,
}

/// Where a message stands in line for the judge: flagged ones first, then as the encoder has it.
/// What is blocked is past needing an opinion.
pub fn rank(verdict: Verdict, suspicion: f32) -> Option<f32> {
    match verdict {
        Verdict::Allow => Some(suspicion),
        Verdict::Review => Some(f32::MAX),
        Verdict::Block => None,
    }
}

impl Judge {
    /// Answers are kept in `folder`, or else only for this run.
    pub fn new(server: Server, folder: Option<&Path>, share: f64) -> Result<Self> {
        Ok(Self { server, cache: Cache::open(folder)?, share })
    }

    pub fn model(&self) -> &str {
        self.server.model()
    }

    /// For a report's list of settings.
    pub fn describe(&self) -> String {
        match self.reads_all() {
            true => self.model().into(),
            false => format!("{}, top {}%", self.model(), self.share),
        }
    }

    /// How many questions may be open at once.
    pub fn jobs(&self) -> usize {
        self.server.jobs()
    }

    pub fn reads_all(&self) -> bool {
        self.share >= 100.0
    }

    /// The least [`rank`] that is within its share of `ranks`. Messages that tie are all within it.
    pub fn least_rank(&self, mut ranks: Vec<f32>) -> f32 {
        ranks.sort_by(|a, b| b.total_cmp(a));
        let count = (ranks.len() as f64 * self.share / 100.0).ceil() as usize;
        count.checked_sub(1).and_then(|last| ranks.get(last)).copied().unwrap_or(f32::INFINITY)
    }

    /// Asks about `scanned`, and adds the opinion to its report.
    pub fn consult(&self, scanner: &Scanner, scanned: &mut Scanned) {
        let (injection, reason, found) = match self.objection(scanned) {
            Ok(Answer { injection: false, reason, .. }) => (Some(false), reason, None),
            Ok(Answer { quote, reason, .. }) => (Some(true), reason, Some(quote)),
            Err(error) => (None, format!("{error:#}"), None),
        };
        let found = found.map(|words| {
            let (part, range) = quote::find(&scanned.document, &words);
            detect::judged(&part, range)
        });
        let (model, reason) = (self.model().to_owned(), excerpt(&reason, LONGEST_REASON));
        let opinion = Opinion { model, injection, reason, disagrees: false };
        scanner.hear(scanned, opinion, Vec::from_iter(found));
    }

    /// The first yes. A no counts only if every question got one.
    fn objection(&self, scanned: &Scanned) -> Result<Answer> {
        let questions = question::all(&scanned.document, MOST_QUESTIONS + 1);
        ensure!(
            questions.len() <= MOST_QUESTIONS,
            "it would take more than {MOST_QUESTIONS} requests"
        );
        ensure!(!questions.is_empty() || scanned.report.complete, "no text could be read from it");
        let mut so_far: Option<Result<Answer>> = None;
        for text in &questions {
            match self.ask(text) {
                Ok(answer) if answer.injection => return Ok(answer),
                Ok(_) if so_far.is_some() => {}
                other => so_far = Some(other),
            }
        }
        so_far
            .unwrap_or_else(|| Ok(Answer { reason: "It has no text.".into(), ..Answer::default() }))
    }

    fn ask(&self, text: &str) -> Result<Answer> {
        let key = [self.server.url(), self.model(), question::INSTRUCTIONS, text];
        self.cache.get_or(&key, || {
            answer::read(&self.server.complete(question::INSTRUCTIONS, &question::prompt(text))?)
        })
    }
}
