//! JSON and JSON Lines. Fields are only ever added.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::json;

use super::output::{Entry, Item, Kept, Layout, Output, Standing};
use super::{Coverage, Shape};
use crate::formats::json::to_json;
use crate::mailbox::{Failure, Provenance, Skip, report_on};
use crate::scan::Report;
use crate::triage::Mark;

pub struct Json;

impl Output for Json {
    fn lists(&self, _: &Standing, _: &Shape) -> bool {
        true
    }

    fn lists_entities(&self) -> bool {
        true
    }

    fn opening(&self) -> &'static str {
        r#"{"version":1,"messages":["#
    }

    fn entry(&self, item: Item, _: Layout) -> Entry {
        Entry::Text(format!("\n{}", entry(item, None)))
    }

    fn separator(&self) -> &'static str {
        ","
    }

    fn ending(&self, _: &Kept, coverage: &Coverage, shape: &Shape) -> String {
        ending(coverage, shape)
    }
}

pub struct JsonLines;

impl Output for JsonLines {
    fn lists(&self, _: &Standing, _: &Shape) -> bool {
        true
    }

    fn lists_entities(&self) -> bool {
        true
    }

    fn entry(&self, item: Item, layout: Layout) -> Entry {
        Entry::Text(entry(item, Some(layout.shape)) + "\n")
    }

    fn failure(&self, failed: &Failure, shape: &Shape) -> Option<String> {
        Some(failure(failed, shape) + "\n")
    }

    fn ending(&self, _: &Kept, coverage: &Coverage, shape: &Shape) -> String {
        coverage.failures.iter().map(|failed| failure(failed, shape) + "\n").collect()
    }
}

#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    path: Cow<'a, str>,
    locator: String,
    mailbox: &'a str,
    folder: &'a str,
    deleted: bool,
    message_id: Option<&'a str>,
    provenance: &'a Provenance,
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    baselined: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    triage: Option<&'a Mark>,
    #[serde(skip_serializing_if = "str::is_empty")]
    marked_by: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    marked_at: Option<jiff::Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings: Option<&'a Shape>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<&'a str>,
}

/// A line that stands alone has the `shape` of its report, unless that is the usual one.
fn entry(item: Item, shape: Option<&Shape>) -> String {
    let origin = &item.record.message.origin;
    to_json(&Line {
        version: 1,
        path: origin.locator.address.text(),
        locator: origin.locator.to_string(),
        mailbox: &origin.mailbox,
        message_id: Some(item.record.message_id()).filter(|id| !id.is_empty()),
        provenance: item.record.provenance(),
        folder: &origin.folder,
        deleted: origin.deleted,
        report: item.record.report(),
        baselined: item.baselined,
        triage: item.mark,
        marked_by: item.mark.map_or("", |mark| &mark.by),
        marked_at: item.mark.and_then(|mark| mark.at),
        settings: shape.filter(|shape| !shape.unusual().is_empty()),
        failure: None,
    })
}

/// A line with all the fields of a message, so that no reader trips on it or takes it for clean.
fn failure(failure: &Failure, shape: &Shape) -> String {
    to_json(&Line {
        version: 1,
        path: failure.locator.address.text(),
        locator: failure.locator.to_string(),
        mailbox: "",
        message_id: None,
        provenance: &Provenance::default(),
        folder: "",
        deleted: false,
        report: &report_on(failure),
        baselined: false,
        triage: None,
        marked_by: "",
        marked_at: None,
        settings: Some(shape).filter(|shape| !shape.unusual().is_empty()),
        failure: Some(&failure.cause),
    })
}

pub fn failures(coverage: &Coverage) -> String {
    let failure =
        |failure: &Failure| json!({"path": failure.locator.to_string(), "cause": failure.cause});
    to_json(&coverage.failures.iter().map(failure).collect::<Vec<_>>())
}

fn ending(coverage: &Coverage, shape: &Shape) -> String {
    let skip = |skip: &Skip| json!({"path": skip.locator.to_string(), "reason": skip.reason});
    format!(
        "\n],\"failures\":{},\"skipped\":{},\"totals\":{},\"sifted\":{},\"settings\":{}}}\n",
        failures(coverage),
        to_json(&coverage.skipped.iter().map(skip).collect::<Vec<_>>()),
        to_json(&coverage.totals),
        to_json(&coverage.sifted),
        to_json(shape),
    )
}
