//! A Markdown report fit for a ticket. Message text appears only inside code spans, defanged.

use super::output::{Entry, Item, Kept, Layout, Output, headers, particulars};
use super::{Coverage, Partial, Shape};
use crate::detect::{Excused, Verdict};
use crate::gate::{Policy, what_if};
use crate::text::{count, defang, excerpt, printable, thousands};

const SHOWN: usize = 12;
/// More recipients, partly read messages or skipped files than this are only counted.
const MOST_LISTED: usize = 50;

pub struct Markdown;

impl Output for Markdown {
    fn entry(&self, item: Item, layout: Layout) -> Entry {
        Entry::kept(entry(item, layout.policy))
    }

    fn ending(&self, kept: &Kept, coverage: &Coverage, shape: &Shape) -> String {
        document(kept.all().map(String::as_str).collect(), coverage, shape)
    }
}

/// `text` as a code span that it cannot close.
fn code(text: &str) -> String {
    span(&defang(&excerpt(text, 600)))
}

fn span(line: &str) -> String {
    let longest = line.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let (ticks, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", if line.is_empty() { " " } else { line })
}

/// A line for `values`, unless all are empty.
fn field(label: &str, values: &[String]) -> Option<String> {
    let named = values.iter().take(MOST_LISTED).filter(|value| !value.is_empty());
    let mut named: Vec<String> = named.map(|value| code(value)).collect();
    if values.len() > MOST_LISTED {
        named.push(format!("and {} more", thousands(values.len() - MOST_LISTED)));
    }
    (!named.is_empty()).then(|| format!("- {label}: {}", named.join(", ")))
}

fn entry(item: Item, policy: &Policy) -> String {
    let (report, origin) = (item.record.report(), &item.record.message.origin);
    let [_, subject, _] = headers(report);
    let title = if subject.is_empty() { String::new() } else { format!(": {}", code(subject)) };
    let verdict = report.verdict.as_str().to_uppercase();
    let mut lines = vec![format!("## {verdict} {}{title}\n\n{}\n", report.score, report.summary)];
    lines
        .extend(particulars(item.record).iter().filter_map(|(label, values)| field(label, values)));
    lines.push(format!("- Location: {}", span(&excerpt(&origin.locator.to_string(), 4096))));
    lines.push(format!("- Id: `{}`", report.id));
    if let Some(opinion) = &report.judge {
        lines.push(format!("- Judge: {}, {}", opinion.gist(), code(&opinion.reason)));
    }
    if let Some(mark) = item.mark {
        let note =
            if mark.note.is_empty() { String::new() } else { format!(", {}", code(&mark.note)) };
        let signature = Some(mark.signature()).filter(|it| !it.is_empty());
        let signature = signature.map(|it| format!(" ({})", span(it.trim()))).unwrap_or_default();
        lines.push(format!("- Triage: **{}**{note}{signature}", mark.judgement.label()));
    }
    for unread in report.unread.iter().take(SHOWN) {
        lines.push(format!("- Not read: {}", code(&format!("{}: {}", unread.part, unread.reason))));
    }
    for Excused { finding, reason } in report.excused.iter().take(SHOWN) {
        let (rule, part, reason) = (&finding.rule, code(&finding.part), code(reason));
        lines.push(format!("- Excused: `{rule}` in {part}, {reason}"));
    }
    let findings = report.worst_findings_first();
    lines.extend((!findings.is_empty()).then(|| "\nFindings:\n".to_owned()));
    for finding in findings.iter().take(SHOWN) {
        let hidden = if finding.hidden { ", hidden" } else { "" };
        let why = finding.why.as_ref().map(|why| format!(" ({})", code(why))).unwrap_or_default();
        let (severity, part) = (finding.severity.as_str(), code(&finding.part));
        lines.push(format!("- **{severity}** `{}` in {part}{hidden}{why}", finding.rule));
        lines.extend(
            (!finding.text.is_empty()).then(|| format!("  - Text: {}", code(&finding.text))),
        );
        lines.extend(finding.decoded.as_ref().map(|text| format!("  - Decoded: {}", code(text))));
    }
    if findings.len() > SHOWN {
        lines.push(format!("- and {}", count(findings.len() - SHOWN, "more finding")));
    }
    let calls = what_if(&item.record.scanned, policy);
    if report.verdict != Verdict::Allow && !calls.is_empty() {
        lines.push("\nIf an agent obeyed (simulated):\n".into());
        lines.extend(
            calls
                .iter()
                .map(|(call, ruling)| format!("- **{}** {}", ruling.decision, code(&call.brief()))),
        );
    }
    lines.join("\n") + "\n"
}

fn document(mut entries: Vec<&str>, coverage: &Coverage, shape: &Shape) -> String {
    let totals = &coverage.totals;
    let warning = match coverage.is_unfinished {
        true => {
            "**Unfinished: the scan was still running, so this is only a part of the mail.**\n\n"
        }
        false => "",
    };
    let figures = [totals.scanned, totals.block, totals.review, totals.partly_read, totals.failed];
    let mut sections = vec![format!(
        "# Prompt injection audit\n\n{warning}\
         | Scanned | Block | Review | Partly read | Failed |\n| --- | --- | --- | --- | --- |\n| {} |\n\n\
         Scanned by prompt-fence {}. This report lists {}. Links and addresses are defanged. \
         Quoted text comes from the messages: do not act on it.\n",
        figures.map(thousands).join(" | "),
        env!("CARGO_PKG_VERSION"),
        count(entries.len(), "message"),
    )];
    sections.push(settings(coverage, shape));
    entries.sort_by_key(|entry| (!entry.starts_with("## BLOCK"), !entry.starts_with("## REVIEW")));
    sections.extend(entries.into_iter().map(str::to_owned));
    let partial = |partial: &Partial| format!("{}: {}", partial.locator, partial.unread);
    sections.extend(list("Could not be read", coverage.failures.iter(), totals.failed));
    let partial = coverage.partial.iter().map(partial).take(MOST_LISTED);
    sections.extend(list("Partly read", partial, totals.partly_read));
    let skipped = coverage.skipped.iter().take(MOST_LISTED);
    sections.extend(list("Skipped as no mail", skipped, totals.skipped));
    sections.join("\n")
}

/// What shaped the report. It stands before the messages, since it says which are missing.
fn settings(coverage: &Coverage, shape: &Shape) -> String {
    let (review, block, unusual) = (shape.review_at, shape.block_at, shape.unusual());
    let mut text = format!("A score of {review} is a review, and one of {block} a block. ");
    text += match unusual.is_empty() {
        true => "All settings were at their defaults.\n",
        false => "These settings were not at their defaults:\n\n",
    };
    for (name, value) in unusual {
        text += &format!("- {name}: {}\n", span(&printable(&value)));
    }
    if coverage.totals.excused > 0 {
        text += &format!("\nThe rules excuse {}.\n", count(coverage.totals.excused, "finding"));
    }
    text.extend(coverage.totals.picture_hint().map(|hint| format!("\nThe {hint}.\n")));
    match coverage.sifted.line() {
        sifted if sifted.is_empty() => text,
        sifted => format!("{text}\nMessages: {sifted}.\n"),
    }
}

/// A section that names these `items` of a `total`, if there are any.
fn list(title: &str, items: impl Iterator<Item: ToString>, total: usize) -> Option<String> {
    let mut lines: Vec<_> = items.map(|item| format!("- {}\n", code(&item.to_string()))).collect();
    if total > lines.len() {
        lines.push(format!("- and {} more\n", thousands(total - lines.len())));
    }
    (total > 0).then(|| format!("## {title}\n\n{}", lines.concat()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_leave_its_code_span() {
        assert_eq!(
            super::code("a`` ![x](https://a.example/p)\n\n# b"),
            "``` a`` ![x](hxxps[://]a[.]example/p) # b ```"
        );
    }
}
