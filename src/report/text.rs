//! Findings for a person at a terminal.

use super::output::{Entry, Item, Kept, Layout, Output, headers};
use super::{Coverage, Paint, Shape};
use crate::detect::{Excused, Finding};
use crate::mailbox::Failure;
use crate::text::{count, excerpt, printable};

/// More findings than this in one message are counted, not shown.
const SHOWN: usize = 12;
/// Characters of context on each side of the offending words.
const CONTEXT: usize = 40;

pub struct Text;

impl Output for Text {
    fn entry(&self, item: Item, layout: Layout) -> Entry {
        Entry::Text(entry(item, layout.paint) + "\n")
    }

    fn is_live(&self) -> bool {
        true
    }

    fn failure(&self, failed: &Failure, _: &Shape) -> Option<String> {
        Some(failure(failed))
    }

    fn ending(&self, _: &Kept, coverage: &Coverage, shape: &Shape) -> String {
        ending(coverage, shape)
    }
}

fn entry(item: Item, paint: Paint) -> String {
    let (report, origin) = (item.record.report(), &item.record.message.origin);
    let mut lines = vec![format!(
        "{} {:3}  {}{}",
        paint.verdict(report.verdict),
        report.score,
        paint.bold(&printable(&origin.locator.to_string())),
        if origin.deleted { " (deleted)" } else { "" },
    )];
    let known = headers(report).into_iter().filter(|header| !header.is_empty());
    let known: Vec<String> = known.map(|header| excerpt(header, 120)).collect();
    if !known.is_empty() {
        lines.push(known.join(" · "));
    }
    let provenance = item.record.provenance();
    let replies =
        provenance.reply_to.iter().take(3).map(|it| format!("Reply-To {}", excerpt(it, 80)));
    let doubts = [provenance.checks_line()].into_iter().chain(replies).filter(|it| !it.is_empty());
    lines.extend(Some(doubts.collect::<Vec<_>>().join(" · ")).filter(|line| !line.is_empty()));
    lines.push(report.summary.clone());
    if let Some(mark) = item.mark {
        let colon = if mark.note.is_empty() { "" } else { ": " };
        let judgement = paint.bold(mark.judgement.label());
        lines.push(format!("Marked {judgement}{colon}{}", printable(&mark.note)));
    }
    if let Some(opinion) = report.judge.as_ref().filter(|it| it.injection.is_some()) {
        let colon = if opinion.reason.is_empty() { "" } else { ": " };
        let gist = paint.bold(opinion.gist());
        lines.push(format!("Judge: {gist}{colon}{}", printable(&opinion.reason)));
    }
    let findings = report.worst_findings_first();
    let mut quoted: Vec<&Finding> = Vec::new();
    for finding in findings.iter().take(SHOWN) {
        let place = format!("{} {}:{}", excerpt(&finding.part, 80), finding.line, finding.column);
        let hidden = if finding.hidden { "hidden: " } else { "" };
        let why = finding.why.as_ref().map(|why| format!("  {hidden}{}", excerpt(why, 120)));
        lines.push(format!(
            "{} {}  {}{}",
            paint.severity(finding.severity),
            paint.bold(&finding.rule),
            paint.dim(&place),
            why.unwrap_or_default(),
        ));
        let same = |other: &&Finding| (&other.part, &other.text) == (&finding.part, &finding.text);
        if finding.text.is_empty() || quoted.iter().any(same) {
            continue;
        }
        quoted.push(finding);
        let (before, after) = context(item, finding);
        lines.push(format!("       {before}{}{after}", paint.marked(&excerpt(&finding.text, 240))));
        if let Some(decoded) = &finding.decoded {
            let chain: Vec<&str> = finding.steps.iter().map(|step| &*step.encoding).collect();
            let label = paint.dim(&format!("decoded ({}):", chain.join(", ")));
            lines.push(format!("       {label} {}", excerpt(decoded, 400)));
        }
    }
    if findings.len() > SHOWN {
        lines
            .push(format!("and {}; --json has all", count(findings.len() - SHOWN, "more finding")));
    }
    for Excused { finding, reason } in report.excused.iter().take(SHOWN) {
        let (label, rule) = (paint.dim("excused"), paint.bold(&finding.rule));
        let place = format!("{} {}:{}", excerpt(&finding.part, 80), finding.line, finding.column);
        lines.push(format!("{label} {rule}  {}  {}", paint.dim(&place), excerpt(reason, 120)));
        lines.extend(
            (!finding.text.is_empty()).then(|| format!("       {}", excerpt(&finding.text, 240))),
        );
    }
    for unread in report.unread.iter().take(SHOWN) {
        let (part, reason) = (excerpt(&unread.part, 80), excerpt(&unread.reason, 160));
        lines.push(format!("{} {part}: {reason}", paint.dim("unread")));
    }
    lines.join("\n  ") + "\n"
}

fn failure(failure: &Failure) -> String {
    format!("FAILED  {}\n", printable(&failure.to_string()))
}

/// What was not read or left out, for a report that is kept without what went to standard error.
fn ending(coverage: &Coverage, shape: &Shape) -> String {
    let mut text: String = coverage.failures.iter().map(failure).collect();
    if coverage.totals.partly_read > 0 {
        let messages = count(coverage.totals.partly_read, "message");
        text += &format!("PARTLY READ  {messages}; --fail-on incomplete lists them\n");
    }
    if coverage.totals.excused > 0 {
        let findings = count(coverage.totals.excused, "finding");
        text += &format!("EXCUSED  {findings}; --filter is:excused lists them\n");
    }
    for (label, line) in [("SETTINGS", shape.line()), ("SIFTED", coverage.sifted.line())] {
        text.extend((!line.is_empty()).then(|| format!("{label}  {}\n", printable(&line))));
    }
    text
}

/// The rest of the finding's line, cut short on both sides.
fn context(item: Item, finding: &Finding) -> (String, String) {
    let text = item.record.scanned.part_of(finding).map_or("", |(_, part)| &part.text);
    let near = |chars: &mut dyn Iterator<Item = char>| {
        let mut near: Vec<char> = chars.take_while(|c| *c != '\n').take(CONTEXT + 1).collect();
        if let Some(last) = near.get_mut(CONTEXT) {
            *last = '…';
        }
        near.into_iter()
    };
    let before = near(&mut text.get(..finding.start).unwrap_or_default().chars().rev());
    let after = near(&mut text.get(finding.end..).unwrap_or_default().chars());
    let (before, after): (String, String) = (before.rev().collect(), after.collect());
    (printable(before.trim_start()).into(), printable(after.trim_end()).into())
}
