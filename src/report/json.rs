//! JSON and JSON Lines. Fields are only ever added.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::json;

use super::{Item, Totals};
use crate::Report;
use crate::mailbox::Failure;
use crate::text::escape_json;
use crate::triage::Mark;

pub const OPENING: &str = r#"{"version":1,"messages":["#;

#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    path: Cow<'a, str>,
    locator: String,
    folder: &'a str,
    deleted: bool,
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    baselined: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    triage: Option<&'a Mark>,
}

/// `value` on one line that is safe to print in a terminal.
pub fn to_json(value: &impl Serialize) -> String {
    // Our types have string keys and no floats, so they always serialise.
    escape_json(serde_json::to_string(value).unwrap_or_default())
}

pub fn entry(item: Item) -> String {
    let origin = &item.record.message.origin;
    to_json(&Line {
        version: 1,
        path: origin.locator.path.to_string_lossy(),
        locator: origin.locator.to_string(),
        folder: &origin.folder,
        deleted: origin.deleted,
        report: item.record.report(),
        baselined: item.baselined,
        triage: item.mark,
    })
}

pub fn ending(totals: &Totals, failures: &[Failure]) -> String {
    let failure =
        |failure: &Failure| json!({"path": failure.path.to_string_lossy(), "cause": failure.cause});
    let failures: Vec<_> = failures.iter().map(failure).collect();
    format!("\n],\"failures\":{},\"totals\":{}}}\n", to_json(&failures), to_json(totals))
}
