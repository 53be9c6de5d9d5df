//! What `pf scan` does with each message, on whichever thread has it.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Args;
use super::judging::Judging;
use crate::cli::options::Shared;
use crate::detect::Verdict;
use crate::mailbox::{Failure, Message, Record, Task};
use crate::report::{Entry, Evidence, Exhibit, Format, Layout, Partial, Standing};
use crate::scan::{Opinion, Scanner};
use crate::triage::{Baseline, BaselineEntry, Found, Judgement, Mark, Marks, Row};

pub struct Scan<'a> {
    pub args: &'a Args,
    pub shared: &'a Shared,
    pub scanner: Scanner,
    pub judging: Option<Judging>,
    pub layout: Layout<'a>,
    pub baseline: Baseline,
    pub marks: Marks,
    pub evidence: Option<Evidence>,
    /// Mail was left to another shard.
    pub passed_over: AtomicBool,
}

/// What the thread that writes needs to know about one message.
pub struct Outcome {
    pub entry: Entry,
    pub verdict: Verdict,
    pub excused: usize,
    pub partial: Option<Partial>,
    pub has_pictures: bool,
    pub judge: Option<Opinion>,
    /// The filter lets it through.
    pub wanted: bool,
    pub judgement: Option<Judgement>,
    pub baselined: bool,
    pub fails: bool,
    /// Its id, if the baseline has that.
    pub named: Option<String>,
    /// What an update of the baseline takes in for it.
    pub accepted: Option<Box<BaselineEntry>>,
    pub exhibits: Result<Vec<Exhibit>, Failure>,
}

impl Task for Scan<'_> {
    type Output = Outcome;

    fn wants(&self, path: &str, index: u64) -> bool {
        let is_ours = self.args.shard.as_ref().is_none_or(|(shard, _)| shard.holds(path, index));
        if !is_ours {
            self.passed_over.store(true, Ordering::Relaxed);
        }
        is_ours
    }

    fn is_slow(&self) -> bool {
        self.judging.is_some()
    }

    fn process(&self, message: Message) -> Result<Outcome, Failure> {
        let mut record = Record::scan(message, &self.scanner, self.shared.kind)?;
        self.judging.iter().for_each(|judging| judging.consult(&self.scanner, &mut record));
        let (report, found) = (record.report(), &Found::of(&record.scanned));
        let mark = self.marks.of(&report.id, found).or(self.baseline.malicious_mark(&report.id));
        let (judgement, filter) = (mark.map(|mark| mark.judgement), self.args.filter.as_ref());
        let wanted = filter.is_none_or(|filter| {
            filter.matches(&Row::of(&record), judgement, filter.search(&record.scanned.document))
        });
        let is_malicious = mark.is_some_and(Mark::is_malicious);
        let baselined = !is_malicious && self.baseline.covers(&report.id, found);
        let fails = self.shared.fail_on.is_met_by(report);
        let is_flagged = fails || report.verdict != Verdict::Allow;
        let accepts = self.args.update_baseline && wanted && is_flagged;
        let accepted = accepts.then(|| BaselineEntry::of(report, found, mark)).flatten();
        let named = self.baseline.names(&report.id).then(|| report.id.clone());
        let for_people =
            matches!(self.shared.format, Format::Text | Format::Markdown | Format::Html);
        let asked_for = filter.is_some() || record.message.named;
        let notable = is_flagged || is_malicious || (for_people && asked_for);
        let is_evidence = wanted && (is_flagged || is_malicious || asked_for);
        let evidence = self.evidence.as_ref().filter(|_| is_evidence);
        let exhibits = evidence.map_or(Ok(Vec::new()), |evidence| evidence.save(&record));
        let standing = wanted.then_some(Standing { found, mark, baselined, notable });
        let entry = self.layout.entry(&mut record, standing);
        let partial = record.report().unread.first().map(|unread| Partial {
            locator: record.message.origin.locator.clone(),
            unread: format!("{}: {}", unread.part, unread.reason),
        });
        Ok(Outcome {
            entry,
            verdict: record.report().verdict,
            excused: record.report().excused.len(),
            partial,
            has_pictures: record.report().has_unread_pictures(),
            judge: record.report().judge.clone(),
            wanted,
            judgement,
            baselined,
            fails: fails && wanted && !baselined && accepted.is_none(),
            named,
            accepted: accepted.map(Box::new),
            exhibits,
        })
    }
}
