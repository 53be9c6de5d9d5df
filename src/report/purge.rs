//! What an administrator is to remove, as CSV. `pf` itself never deletes.
//!
//! Removal tools go by mailbox and Message-ID, and the sender chooses the Message-ID. So one that is
//! missing, that other mail has too, or that could widen a search is pointed out.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::csv::row;
use super::output::{Entry, Item, Kept, Layout, Output, Standing, headers};
use super::{Coverage, Shape};
use crate::text::{count, excerpt, thousands};

const HEADER: &str = "mailbox,message_id,warning,folder,date,sender,subject,recipients,verdict,triage,id,locator,settings\n";

pub struct Purge;

/// Hashes of a message's Message-ID and of its id. Copies of one message agree in both.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity(u64, u64);

impl Identity {
    fn of(message_id: &str, id: &str) -> Self {
        let hasher = FixedState::default();
        Self(hasher.hash_one(bare(message_id).to_lowercase()), hasher.hash_one(id))
    }
}

fn bare(message_id: &str) -> &str {
    message_id.trim().trim_start_matches('<').split('>').next().unwrap_or_default()
}

struct Target {
    identity: Identity,
    mailbox: String,
    /// Fit to search for, or why there is none.
    message_id: Result<String, String>,
    /// The cells from `folder` to `locator`.
    rest: [String; 9],
}

fn searchable(written: &str) -> Result<String, String> {
    let is_safe = |byte: u8| byte.is_ascii_graphic() && !br#""'`*;,\()<"#.contains(&byte);
    match bare(written) {
        "" => Err("it has no Message-ID".into()),
        id if id.bytes().all(is_safe) && !id.contains("${") => Ok(format!("<{id}>")),
        _ => Err(format!("its Message-ID is unsafe in a search: {}", excerpt(written, 200))),
    }
}

/// Each target with its warning, which may be empty.
fn warned(kept: &Kept) -> impl Iterator<Item = (&Target, String)> {
    let listed: HashSet<Identity> = kept.all::<Target>().map(|target| target.identity).collect();
    let mut others: HashMap<u64, usize> = listed.iter().map(|identity| (identity.0, 0)).collect();
    for other in kept.all::<Identity>().filter(|other| !listed.contains(other)) {
        others.entry(other.0).and_modify(|number| *number += 1);
    }
    kept.all::<Target>().map(move |target| {
        let warning = match (&target.message_id, others[&target.identity.0]) {
            (Err(why), _) => why.clone(),
            (Ok(_), 0) => String::new(),
            (Ok(_), others) => {
                format!(
                    "its Message-ID also belongs to {} not listed here",
                    count(others, "other message")
                )
            }
        };
        (target, warning)
    })
}

impl Output for Purge {
    /// A false alarm is never listed, whatever the filter.
    fn lists(&self, standing: &Standing, shape: &Shape) -> bool {
        let is_chosen =
            shape.filter.as_ref().is_some_and(|it| !it.is_empty()) || shape.campaign.is_some();
        standing.mark.map_or(is_chosen, |mark| mark.is_malicious())
    }

    fn bystander(&self, message_id: &str, id: &str) -> Entry {
        Entry::kept(Identity::of(message_id, id))
    }

    fn opening(&self) -> &'static str {
        HEADER
    }

    fn entry(&self, item: Item, _: Layout) -> Entry {
        let (report, origin) = (item.record.report(), &item.record.message.origin);
        let [_, subject, date] = headers(report);
        let rest = [
            &*origin.folder,
            date,
            &report.senders.join(" "),
            subject,
            &report.email.as_ref().map(|email| email.to.join(", ")).unwrap_or_default(),
            report.verdict.as_str(),
            item.mark.map_or("", |mark| mark.judgement.as_str()),
            &report.id,
            &origin.locator.to_string(),
        ];
        Entry::kept(Target {
            identity: Identity::of(item.record.message_id(), &report.id),
            mailbox: origin.mailbox.clone(),
            message_id: searchable(item.record.message_id()),
            rest: rest.map(str::to_owned),
        })
    }

    fn caveat(&self, kept: &Kept) -> Option<String> {
        match warned(kept).filter(|(_, warning)| !warning.is_empty()).count() {
            0 if kept.all::<Target>().next().is_none() => Some(
                "nothing is listed: a purge takes what is marked malicious, or what a filter picks"
                    .into(),
            ),
            0 => None,
            rows => Some(format!(
                "{} of the rows cannot be removed safely by Message-ID: see the column `warning`",
                thousands(rows)
            )),
        }
    }

    /// A failure gets no row, since a tool would act on it.
    fn ending(&self, kept: &Kept, _: &Coverage, shape: &Shape) -> String {
        let settings = shape.line();
        let line = |(target, warning): (&Target, String)| {
            let [folder, date, sender, subject, to, verdict, triage, id, locator] = &target.rest;
            let message_id = target.message_id.as_deref().unwrap_or_default();
            row([
                &target.mailbox,
                message_id,
                &warning,
                folder,
                date,
                sender,
                subject,
                to,
                verdict,
                triage,
                id,
                locator,
                &settings,
            ])
        };
        warned(kept).map(line).collect()
    }
}
