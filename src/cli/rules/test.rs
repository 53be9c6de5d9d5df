//! `pf rules test`

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::json;

use super::examples::{self, Example};
use crate::cli::options::Shared;
use crate::cli::{Status, rule_files, say, warn};
use crate::detect::{Finding, Verdict};
use crate::formats::charset::decode_text;
use crate::formats::json::to_json;
use crate::mailbox::{self, Failure, Gap, Locator, Message, Record, Task};
use crate::report::Paint;
use crate::scan::{Report, Scanner};
use crate::text::{Kind, count, excerpt, printable, thousands};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The rule file
    file: PathBuf,
    /// Mail to scan with the file and without it
    #[arg(value_name = "MAILBOX")]
    mailboxes: Vec<PathBuf>,
}

/// What the file does to one message.
#[derive(Serialize)]
struct Change {
    locator: String,
    subject: String,
    before: Verdict,
    after: Verdict,
    /// Rule ids that are newly found, and newly excused.
    found: BTreeSet<String>,
    excused: BTreeSet<String>,
}

#[derive(Default, Serialize)]
struct Tally {
    scanned: usize,
    failed: usize,
    newly_flagged: usize,
    newly_allowed: usize,
}

struct Compare {
    without: Scanner,
    with: Scanner,
    kind: Kind,
}

impl Task for Compare {
    type Output = Option<Change>;

    fn process(&self, message: Message) -> Result<Option<Change>, Failure> {
        let record = Record::scan(message, &self.with, self.kind)?;
        let (subject, Record { message, scanned, .. }) = (record.title(), record);
        let (locator, after) = (message.origin.locator.to_string(), scanned.report);
        // A rule file adds findings or excuses them, so here it did neither.
        if after.findings.is_empty() && after.excused.is_empty() {
            return Ok(None);
        }
        let before = Record::scan(message, &self.without, self.kind)?.scanned.report;
        let id = |finding: &Finding| finding.rule.clone();
        let found = |report: &Report| BTreeSet::from_iter(report.findings.iter().map(id));
        let excused =
            |report: &Report| BTreeSet::from_iter(report.excused.iter().map(|it| id(&it.finding)));
        let (found, excused) =
            (&found(&after) - &found(&before), &excused(&after) - &excused(&before));
        let (before, after) = (before.verdict, after.verdict);
        let differs = before != after || !found.is_empty() || !excused.is_empty();
        Ok(differs.then_some(Change { locator, subject, before, after, found, excused }))
    }
}

pub fn run(args: &Args, shared: &Shared) -> Result<Status> {
    let (wants_json, paint) = (shared.wants_json()?, shared.paint());
    let is_other = |path: &&PathBuf| path.canonicalize().ok() != args.file.canonicalize().ok();
    let others: Vec<PathBuf> = shared.rules.iter().filter(is_other).cloned().collect();
    let (without, bytes) = (rule_files::read_all(&others)?, rule_files::bytes_of(&args.file)?);
    let with = without.clone().with_file(&args.file.to_string_lossy(), &bytes)?;
    let rules = with.find_file(&decode_text(&bytes)).unwrap_or_default();
    let examples: Vec<Example> = rules.iter().flat_map(|it| examples::run(it, &with)).collect();

    let scanner = shared.scanner_with(with.clone())?.skip_entities(true);
    let compare =
        Compare { without: scanner.clone().rules(without), with: scanner, kind: shared.kind };
    let (changes, tally) = compare.run(&args.mailboxes, shared.jobs())?;
    let wrong = examples.iter().filter(|example| !example.ok);
    if wants_json {
        let answer =
            json!({"version": 1, "examples": examples, "changes": changes, "totals": tally});
        say(&to_json(&answer))?;
    } else {
        let mut lines: Vec<String> = wrong.clone().map(|it| example_line(it, paint)).collect();
        lines.extend(changes.iter().map(|change| change.lines(paint)));
        lines.extend((!lines.is_empty()).then(String::new));
        let (rules, tried) = (count(rules.len(), "rule"), count(examples.len(), "example"));
        lines.push(format!("{rules}, {tried}, {} wrong", wrong.clone().count()));
        lines.extend((!args.mailboxes.is_empty()).then(|| tally.line(changes.len())));
        say(&lines.join("\n"))?;
    }
    Ok(Status::of(wrong.count() > 0, tally.failed > 0))
}

impl Compare {
    fn run(&self, paths: &[PathBuf], jobs: usize) -> Result<(Vec<Change>, Tally)> {
        let (mut changes, mut tally) = (Vec::new(), Tally::default());
        let roots: Vec<Locator> = paths.iter().map(|path| Locator::parse(path)).collect();
        let Some(first) = roots.first().cloned() else { return Ok((changes, tally)) };
        mailbox::run(roots, jobs, self, |result| {
            match result {
                Ok(change) => {
                    tally.scanned += 1;
                    changes.extend(change);
                }
                Err(Gap::Failed(failure)) => {
                    tally.failed += 1;
                    warn(failure);
                }
                Err(Gap::Skipped(_)) => {}
            }
            ControlFlow::Continue(())
        });
        if tally.scanned + tally.failed == 0 {
            bail!("no message was found in {first}");
        }
        changes.sort_by_key(|change| change.before == change.after);
        for Change { before, after, .. } in changes.iter().filter(|it| it.before != it.after) {
            tally.newly_flagged += usize::from(*before == Verdict::Allow);
            tally.newly_allowed += usize::from(*after == Verdict::Allow);
        }
        Ok((changes, tally))
    }
}

fn example_line(example: &Example, paint: Paint) -> String {
    let fault = if example.must_fire { "does not fire on" } else { "fires on" };
    format!("WRONG  {} {fault}: {}", paint.bold(example.rule), excerpt(example.text, 200))
}

impl Change {
    fn lines(&self, paint: Paint) -> String {
        let (before, after) = (paint.verdict(self.before), paint.verdict(self.after));
        let locator = paint.bold(&printable(&self.locator));
        let mut text = format!("{before} → {after}  {locator}\n  {}", self.subject);
        for (label, ids) in [("finds", &self.found), ("excuses", &self.excused)] {
            let ids = Vec::from_iter(ids.iter().map(String::as_str)).join(", ");
            text.extend((!ids.is_empty()).then(|| format!("\n  {} {ids}", paint.dim(label))));
        }
        text
    }
}

impl Tally {
    fn line(&self, changed: usize) -> String {
        let others = changed - self.newly_flagged - self.newly_allowed;
        let [scanned, failed, flagged, allowed, others] =
            [self.scanned, self.failed, self.newly_flagged, self.newly_allowed, others]
                .map(thousands);
        format!(
            "{scanned} scanned, {failed} failed: {flagged} newly flagged, {allowed} no longer \
             flagged, {others} otherwise changed"
        )
    }
}
