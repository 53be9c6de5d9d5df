//! How much of the mail a report speaks for: the counts, and all that was not read.

use serde::Serialize;

use crate::detect::Verdict;
use crate::mailbox::{Failure, Gap, Locator, Skip};
use crate::scan::Opinion;
use crate::text::{count, thousands};
use crate::triage::Judgement;

/// How many partly read messages are named. The rest are only counted.
const MOST_NAMED: usize = 1000;

/// The closing count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub found: usize,
    pub scanned: usize,
    pub partly_read: usize,
    pub failed: usize,
    pub block: usize,
    pub review: usize,
    /// Findings, not messages.
    pub excused: usize,
    /// Files and folders that are no mail. They are not among the `found`.
    pub skipped: usize,
    /// Those of the partly read that have a picture which nobody tried to read.
    #[serde(skip_serializing_if = "is_zero")]
    pub with_pictures: usize,
    /// Messages that the judge answered for, those of them that it would clear, and the others
    /// that it was asked about.
    #[serde(skip_serializing_if = "is_zero")]
    pub judged: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub disputed: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub not_judged: usize,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Totals {
    pub fn has_failures(&self) -> bool {
        self.failed + self.not_judged > 0
    }

    /// How many messages have unread pictures, and what to do about it.
    pub fn picture_hint(&self) -> Option<String> {
        let messages = count(self.with_pictures, "message");
        (self.with_pictures > 0)
            .then(|| format!("pictures in {messages} were not read; --ocr reads them"))
    }

    /// Counts the judge's `new` opinion of a message in place of its `old` one.
    pub fn count_opinion(&mut self, old: Option<&Opinion>, new: Option<&Opinion>) {
        let change = |count: &mut usize, test: fn(&Opinion) -> bool| {
            *count =
                *count + usize::from(new.is_some_and(test)) - usize::from(old.is_some_and(test));
        };
        change(&mut self.judged, |it| it.injection.is_some());
        change(&mut self.disputed, |it| it.disagrees);
        change(&mut self.not_judged, |it| it.injection.is_none());
    }
}

impl std::fmt::Display for Totals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [found, scanned, partly_read, failed, block, review] =
            [self.found, self.scanned, self.partly_read, self.failed, self.block, self.review]
                .map(thousands);
        write!(
            f,
            "{found} found, {scanned} scanned, {partly_read} partly read, {failed} failed: "
        )?;
        write!(f, "{block} block, {review} review")?;
        if self.excused > 0 {
            write!(f, ", {} excused", count(self.excused, "finding"))?;
        }
        if self.judged + self.not_judged > 0 {
            let [judged, disputed, not] =
                [self.judged, self.disputed, self.not_judged].map(thousands);
            write!(f, "; {judged} judged, {disputed} disputed, {not} not judged")?;
        }
        Ok(())
    }
}

/// What the filter, the baseline and the marks made of the messages that were scanned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Sifted {
    pub filtered_out: usize,
    /// This and the two that follow count among the messages that the filter let through.
    pub baselined: usize,
    pub malicious: usize,
    pub false_alarm: usize,
}

impl Sifted {
    pub fn add(&mut self, judgement: Option<Judgement>, baselined: bool) {
        self.baselined += usize::from(baselined);
        self.malicious += usize::from(judgement == Some(Judgement::Malicious));
        self.false_alarm += usize::from(judgement == Some(Judgement::FalseAlarm));
    }

    /// The counts that are not zero, on one line.
    pub fn line(&self) -> String {
        let counts = [
            (self.filtered_out, "left out by the filter"),
            (self.baselined, "covered by the baseline"),
            (self.malicious, "marked malicious"),
            (self.false_alarm, "marked false alarm"),
        ];
        let counts = counts.into_iter().filter(|(number, _)| *number > 0);
        let counts = counts.map(|(number, what)| format!("{} {what}", thousands(number)));
        counts.collect::<Vec<_>>().join(", ")
    }
}

/// A message that was not read in full.
#[derive(Clone, Debug)]
pub struct Partial {
    pub locator: Locator,
    /// The first part that was not read, and why.
    pub unread: String,
}

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub totals: Totals,
    pub sifted: Sifted,
    pub failures: Vec<Failure>,
    pub skipped: Vec<Skip>,
    /// The first of the messages that were partly read.
    pub partial: Vec<Partial>,
    /// The scan did not reach its end.
    pub is_unfinished: bool,
}

impl Coverage {
    pub fn add_message(&mut self, verdict: Verdict, excused: usize, partial: Option<Partial>) {
        let totals = &mut self.totals;
        totals.found += 1;
        totals.scanned += 1;
        totals.excused += excused;
        totals.partly_read += usize::from(partial.is_some());
        totals.block += usize::from(verdict == Verdict::Block);
        totals.review += usize::from(verdict == Verdict::Review);
        if self.partial.len() < MOST_NAMED {
            self.partial.extend(partial);
        }
    }

    /// For a message that was counted, and of which something else is now `unread`.
    pub fn change_partial(&mut self, locator: &Locator, was: bool, unread: &Option<String>) {
        self.totals.partly_read += usize::from(unread.is_some());
        self.totals.partly_read -= usize::from(was);
        self.partial.retain(|partial| partial.locator != *locator);
        let named = unread.clone().filter(|_| self.partial.len() < MOST_NAMED);
        self.partial.extend(named.map(|unread| Partial { locator: locator.clone(), unread }));
    }

    pub fn add_gap(&mut self, gap: Gap) {
        match gap {
            Gap::Failed(failure) => {
                self.totals.found += 1;
                self.totals.failed += 1;
                self.failures.push(failure);
            }
            Gap::Skipped(skip) => {
                self.totals.skipped += 1;
                self.skipped.push(*skip);
            }
        }
    }

    /// Notes that the scan of `roots` is not at its end, as a failure, which every format shows.
    pub fn cut_short(&mut self, roots: &[Locator]) {
        self.is_unfinished = true;
        for root in roots {
            self.add_gap(
                Failure::at(root, "the scan had not finished, so mail may be missed").into(),
            );
        }
    }

    /// How many partly read messages are not named.
    pub fn unnamed(&self) -> usize {
        self.totals.partly_read - self.partial.len()
    }
}
