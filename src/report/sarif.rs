//! SARIF 2.1.0, within the limits of GitHub code scanning.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::output::{Entry, Item, Kept, Layout, Output};
use super::{Coverage, Shape};
use crate::detect::{Finding, Severity};
use crate::formats::json::to_json;
use crate::mailbox::{Address, Locator, Message};
use crate::text::{count, defang, excerpt, thousands};
use crate::triage;

/// GitHub keeps no more results of a run, and would choose them with no regard to messages.
const MOST_RESULTS: usize = 5000;
/// Placing a finding searches the whole message, so only this many of its findings are placed.
const MOST_PLACED: usize = 50;
/// More skipped files than this are only counted.
const MOST_SKIPPED: usize = 1000;
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Sarif;

impl Output for Sarif {
    fn tells_findings_apart(&self) -> bool {
        true
    }

    fn entry(&self, item: Item, layout: Layout) -> Entry {
        Entry::kept(alerts(item, layout.shape))
    }

    fn caveat(&self, kept: &Kept) -> Option<String> {
        overflow(&alerts_in(kept))
    }

    fn ending(&self, kept: &Kept, coverage: &Coverage, shape: &Shape) -> String {
        document(&alerts_in(kept), coverage, shape)
    }
}

fn alerts_in(kept: &Kept) -> Vec<&Alert> {
    kept.all::<Vec<Alert>>().flatten().collect()
}

fn level(severity: Severity) -> (&'static str, &'static str) {
    match severity {
        Severity::High => ("error", "8.0"),
        Severity::Medium => ("warning", "5.5"),
        Severity::Low => ("note", "2.0"),
    }
}

/// One result, before it is known how many others have its fingerprint and whether there is room.
struct Alert {
    /// An object without its closing brace.
    json: String,
    uri: String,
    hash: String,
    severity: Severity,
    /// It is the worst finding of its message.
    leads: bool,
}

fn alerts(item: Item, shape: &Shape) -> Vec<Alert> {
    let (report, message) = (item.record.report(), &item.record.message);
    let uri = uri(&message.origin.locator.address, shape);
    let worst = report.findings.iter().enumerate().min_by_key(|(_, f)| Reverse(f.severity));
    let alert = |(place, (finding, digest)): (usize, (&Finding, &Option<triage::Digest>))| {
        let mut text = format!("The text {}.", finding.code.meaning());
        let quoted = finding.decoded.as_ref().unwrap_or(&finding.text);
        for detail in [finding.why.as_ref(), Some(quoted)].into_iter().flatten() {
            if !detail.is_empty() {
                text += &format!(" “{}”", plain(detail));
            }
        }
        text.extend(item.mark.map(|mark| format!(" Marked {}.", mark.judgement.label())));
        // A dismissed alert must not stand for other words that were put in the same place.
        let key = match digest {
            Some(digest) => format!("{digest}\n{}", finding.rule),
            None => format!("{}\n{}\n{}\n{}", report.id, finding.rule, finding.part, finding.start),
        };
        let words = if place < MOST_PLACED { finding.text.as_str() } else { "" };
        let mut result = json!({
            "level": level(finding.severity).0,
            "ruleId": finding.rule,
            "message": {"text": text},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri},
                "region": region(message, words),
            }}],
            "properties": {
                "id": report.id,
                "locator": message.origin.locator.to_string(),
                "verdict": report.verdict,
                "where": finding.part,
            },
        });
        if let Some(mark) = item.mark {
            result["properties"]["triage"] = json!(mark);
        }
        let mut json = to_json(&result);
        json.pop();
        Alert {
            json,
            uri: uri.clone(),
            hash: hex::encode(&Sha256::digest(key)[..8]),
            severity: finding.severity,
            leads: worst.is_some_and(|(worst, _)| worst == place),
        }
    };
    report.findings.iter().zip(item.digests).enumerate().map(alert).collect()
}

/// The results that there is room for: first one for each message, then the worst of the rest.
///
/// GitHub takes results with one rule, file and fingerprint for one alert, so repeats are counted.
fn results(alerts: &[&Alert]) -> Vec<String> {
    let mut repeats: HashMap<(&str, &str), usize> = HashMap::new();
    let mut numbered = Vec::with_capacity(alerts.len());
    for &alert in alerts {
        let repeat = repeats.entry((&alert.uri, &alert.hash)).or_default();
        *repeat += 1;
        numbered.push((alert, *repeat));
    }
    if numbered.len() > MOST_RESULTS {
        numbered.sort_by_key(|(alert, _)| Reverse((alert.leads, alert.severity)));
    }
    let result = |(Alert { json, hash, .. }, repeat): (&Alert, usize)| {
        let fingerprints = json!({"primaryLocationLineHash": format!("{hash}:{repeat}")});
        format!("{json},\"partialFingerprints\":{fingerprints}}}")
    };
    numbered.into_iter().take(MOST_RESULTS).map(result).collect()
}

/// What does not fit, if anything.
fn overflow(alerts: &[&Alert]) -> Option<String> {
    let results = alerts.len().checked_sub(MOST_RESULTS).filter(|results| *results > 0)?;
    let (results, most) = (count(results, "result"), thousands(MOST_RESULTS));
    let messages = match alerts.iter().filter(|a| a.leads).count().saturating_sub(MOST_RESULTS) {
        0 => "though each message has one".into(),
        messages => format!("with all those of {}", count(messages, "message")),
    };
    Some(format!(
        "left out {results}, {messages}: GitHub keeps {most} of a run; use --shard or --format jsonl"
    ))
}

/// A SARIF message gives brackets and braces a meaning, and viewers render some markup.
fn plain(text: &str) -> String {
    let text = defang(&excerpt(text, 200)).replace('\\', "\\\\").replace('<', "‹");
    text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

/// Relative to the current folder where possible. Links are resolved, unless the name of their
/// target would undo a redaction.
fn uri(address: &Address, shape: &Shape) -> String {
    let Some(path) = address.path() else { return address.text().into() };
    let real = if shape.redact { std::path::absolute(path) } else { path.canonicalize() };
    let real = real.unwrap_or_else(|_| path.into());
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let path = real.strip_prefix(here).unwrap_or(&real);
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let scheme = if path.is_absolute() { "file:///" } else { "" };
    format!("{scheme}{}", percent_encode(text.trim_start_matches('/').as_bytes(), ESCAPED))
}

/// Where the first line of `words` stands in the file. If it is encoded there, the message's start.
fn region(message: &Message, words: &str) -> Value {
    let whole = words.lines().next().unwrap_or_default();
    let opening = &whole[..whole.floor_char_boundary(24)];
    let find = |words: &'_ str| memchr::memmem::find(&message.bytes, words.as_bytes());
    let (at, words) = [whole, opening]
        .into_iter()
        .find_map(|words| Some((find(words)?, words)))
        .unwrap_or((0, ""));
    let before = &message.bytes[..at];
    let line = message.lines_before + 1 + memchr::memchr_iter(b'\n', before).count() as u64;
    let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let column = String::from_utf8_lossy(&before[start..]).chars().count() + 1;
    let end = column + words.chars().count().max(1);
    json!({"startLine": line, "startColumn": column, "endLine": line, "endColumn": end})
}

fn note(level: &str, text: &str) -> Value {
    json!({"level": level, "message": {"text": text}})
}

/// One notification for each thing that was not read.
fn notes(coverage: &Coverage, shape: &Shape) -> Vec<Value> {
    let about = |level, locator: &Locator, why: &str| {
        let mut note = note(level, &format!("{}: {}", plain(&locator.to_string()), plain(why)));
        let place = json!({"artifactLocation": {"uri": uri(&locator.address, shape)}});
        note["locations"] = json!([{"physicalLocation": place}]);
        note["properties"] = json!({"locator": locator.to_string()});
        note
    };
    let mut notes = Vec::new();
    for failure in &coverage.failures {
        notes.push(about("error", &failure.locator, &failure.cause));
    }
    for partial in &coverage.partial {
        notes.push(about("warning", &partial.locator, &format!("partly read: {}", partial.unread)));
    }
    if coverage.unnamed() > 0 {
        let more = count(coverage.unnamed(), "more message");
        notes.push(note("warning", &format!("partly read: {more}; use --format jsonl")));
    }
    for skip in coverage.skipped.iter().take(MOST_SKIPPED) {
        notes.push(about("note", &skip.locator, &format!("skipped: {}", skip.reason)));
    }
    if coverage.skipped.len() > MOST_SKIPPED {
        let more = count(coverage.skipped.len() - MOST_SKIPPED, "more file");
        notes.push(note("note", &format!("skipped: {more}; use --format json")));
    }
    notes
}

fn document(alerts: &[&Alert], coverage: &Coverage, shape: &Shape) -> String {
    let mut notes = notes(coverage, shape);
    notes.extend(overflow(alerts).map(|text| note("error", &text)));
    let rules = shape.rules.all().map(|rule| {
        let (level, score) = level(rule.severity);
        json!({
            "id": rule.id,
            "shortDescription": {"text": format!("Text that {}", rule.code.meaning())},
            "fullDescription": {"text": excerpt(&rule.description, 1000)},
            "help": {"text": format!("{} Run `pf rules {}` for examples.", rule.description, rule.id)},
            "defaultConfiguration": {"level": level},
            "properties": {"tags": ["security", "prompt-injection", rule.code], "security-severity": score},
        })
    });
    let tool = json!({"driver": {
        "name": "prompt-fence",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Vec<_>>(),
    }});
    let invocations = json!([{
        "executionSuccessful": coverage.failures.is_empty(),
        "toolExecutionNotifications": notes,
    }]);
    format!(
        "{{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\",\"version\":\"2.1.0\",\
         \"runs\":[{{\"tool\":{},\n\"columnKind\":\"unicodeCodePoints\",\"invocations\":{},\n\
         \"properties\":{},\n\"results\":[\n{}\n]}}]}}\n",
        to_json(&tool),
        to_json(&invocations),
        to_json(&json!({"settings": shape, "sifted": coverage.sifted})),
        results(alerts).join(",\n"),
    )
}
