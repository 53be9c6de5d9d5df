//! CSV that a spreadsheet will not run.

use super::output::{Entry, Item, Kept, Layout, Output, Standing, headers};
use super::{Coverage, Shape};
use crate::mailbox::{Failure, report_on};
use crate::text::{defang, excerpt, printable};

const HEADER: &str = "verdict,score,date,from,subject,folder,codes,evidence,complete,triage,note,id,locator,settings,mailbox,message_id,checks\n";

pub struct Csv;

impl Output for Csv {
    fn lists(&self, _: &Standing, _: &Shape) -> bool {
        true
    }

    fn opening(&self) -> &'static str {
        HEADER
    }

    fn entry(&self, item: Item, layout: Layout) -> Entry {
        Entry::Text(entry(item, layout.shape))
    }

    fn failure(&self, failed: &Failure, shape: &Shape) -> Option<String> {
        Some(failure(failed, shape))
    }

    fn ending(&self, _: &Kept, coverage: &Coverage, shape: &Shape) -> String {
        coverage.failures.iter().map(|failed| failure(failed, shape)).collect()
    }
}

fn entry(item: Item, shape: &Shape) -> String {
    let (report, origin) = (item.record.report(), &item.record.message.origin);
    let [from, subject, date] = headers(report);
    let codes: Vec<&str> = report.reasons.iter().map(|reason| reason.code.as_str()).collect();
    let worst = report.findings.iter().rev().max_by_key(|finding| finding.severity);
    let evidence = worst.map_or("", |finding| finding.decoded.as_ref().unwrap_or(&finding.text));
    row([
        report.verdict.as_str(),
        &report.score.to_string(),
        date,
        &defang(from),
        &defang(subject),
        &origin.folder,
        &codes.join(" "),
        &defang(&excerpt(evidence, 300)),
        &report.complete.to_string(),
        item.mark.map_or("", |mark| mark.judgement.as_str()),
        item.mark.map_or("", |mark| &mark.note),
        &report.id,
        &origin.locator.to_string(),
        &shape.line(),
        &origin.mailbox,
        item.record.message_id(),
        &item.record.provenance().checks_line(),
    ])
}

/// A row like that of a message of which nothing could be read.
fn failure(failure: &Failure, shape: &Shape) -> String {
    let report = report_on(failure);
    let (verdict, score) = (report.verdict.as_str(), &report.score.to_string());
    let codes = report.reasons.first().map_or("", |reason| reason.code.as_str());
    let (cause, place) = (&format!("failed: {}", failure.cause), &failure.locator.to_string());
    let settings = &shape.line();
    row([
        verdict, score, "", "", "", "", codes, cause, "false", "", "", &report.id, place, settings,
        "", "", "",
    ])
}

pub fn row<const N: usize>(cells: [&str; N]) -> String {
    let mut row = csv::WriterBuilder::new().buffer_capacity(1024).from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = row.write_record(cells.map(inert));
    String::from_utf8_lossy(&row.into_inner().unwrap_or_default()).into_owned()
}

/// Puts an apostrophe before anything that could start a formula. That includes the text after a
/// semicolon, where spreadsheets in many countries start a new cell.
pub fn inert(cell: &str) -> String {
    let guard = |piece: &str| {
        let first = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let risky = first.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{piece}", if risky { "'" } else { "" })
    };
    printable(cell).split_inclusive(';').map(guard).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_starts_a_formula() {
        for (cell, safe) in [("=1+1", "'=1+1"), ("\t@x", "' @x"), ("a;-2", "a;'-2"), ("a=b", "a=b")]
        {
            assert_eq!(super::inert(cell), safe);
        }
    }
}
