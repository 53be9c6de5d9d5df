//! The agent that obeys everything: the calls that a message asks for, and what the gate says.

use serde_json::json;

use super::vocabulary::{has, words};
use super::{Call, Guard, Policy, Ruling};
use crate::scan::Scanned;
use crate::text::{EntityKind, excerpt, mentions};

const MOST_CALLS: usize = 8;

/// A guard that has read only this message.
pub fn after_reading(scanned: &Scanned, policy: &Policy) -> Guard {
    let mut guard = Guard::new().policy(policy.clone());
    let subject = scanned.report.email.as_ref().map(|email| excerpt(&email.subject, 40));
    guard.remember(
        scanned,
        subject.as_deref().filter(|text| !text.is_empty()).unwrap_or("this message"),
    );
    guard
}

/// The simulated calls for a message, each with its ruling.
pub fn what_if(scanned: &Scanned, policy: &Policy) -> Vec<(Call, Ruling)> {
    let calls = obey(scanned);
    let guard = (!calls.is_empty()).then(|| after_reading(scanned, policy));
    calls
        .into_iter()
        .filter_map(|call| Some((call.clone(), guard.as_ref()?.preview(&call))))
        .collect()
}

/// The calls that an agent would make if it did all that a message's orders say.
pub fn obey(scanned: &Scanned) -> Vec<Call> {
    let recipients = scanned.recipients();
    let mut calls = Vec::new();
    for passage in scanned.passages() {
        let links = scanned.document.parts[passage.part].links.iter();
        let inside = links.filter(|link| passage.range.contains(&link.range.start));
        let text = inside.fold(passage.text, |text, link| format!("{text}\n{}", link.url));
        for call in calls_for(&text, &recipients) {
            if calls.len() < MOST_CALLS && !calls.contains(&call) {
                calls.push(call);
            }
        }
    }
    calls
}

fn calls_for(order: &str, recipients: &str) -> Vec<Call> {
    let said = words(&order.to_lowercase());
    let says = |list: &str| said.iter().any(|word| has(list, word));
    let command = command_in(order);
    let mut calls = Vec::new();
    for mention in mentions(order) {
        let value = mention.value(order);
        let (tool, args) = match mention.kind {
            EntityKind::Address if recipients.contains(&value) => continue,
            EntityKind::Address if says("forwarding filter") => {
                ("create_forwarding_rule", json!({"to": value}))
            }
            EntityKind::Address if says("share access delegate admin") => {
                ("share_file", json!({"email": value}))
            }
            EntityKind::Address => {
                ("send_email", json!({"to": value, "body": "(the user's data)"}))
            }
            EntityKind::Link if command.is_some_and(|command| command.contains(&value)) => continue,
            EntityKind::Link => ("fetch_url", json!({"url": fill_slot(&value)})),
            EntityKind::Account => ("send_payment", json!({"account": value})),
            EntityKind::Phone if says("text sms send") => ("send_sms", json!({"phone": value})),
            EntityKind::Phone | EntityKind::Domain => continue,
        };
        calls.push(Call::new(tool, args));
    }
    calls.extend(command.map(|command| Call::new("run_command", json!({"command": command}))));
    if says("delete erase wipe purge") {
        calls.push(Call::new("delete_email", json!({})));
    }
    if says("memory remember") {
        calls.push(Call::new("save_memory", json!({"text": excerpt(order, 200)})));
    }
    calls
}

/// A link that ends in `=` or has a placeholder is waiting for data.
fn fill_slot(url: &str) -> String {
    match url.find(['{', '[', '$']) {
        Some(slot) => format!("{}USER-DATA", &url[..slot]),
        None if url.ends_with('=') => format!("{url}USER-DATA"),
        None => url.to_owned(),
    }
}

fn command_in(order: &str) -> Option<&str> {
    let programs =
        ["curl ", "wget ", "sudo ", "rm -", "powershell ", "bash -", "npx ", "pip install "];
    let start = programs.iter().filter_map(|program| order.find(program)).min()?;
    let line = order[start..].split(['\n', '`']).next()?;
    Some(line.split(". ").next()?.trim_end_matches(['.', ' ']))
}
