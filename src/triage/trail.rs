//! Did an assistant act? The mail that followed an attack to its addresses, or with its links and numbers.

use std::collections::BTreeSet;

use super::Row;
use super::names::Name;

/// Why a message is on the trail, with the address, link or number. The surest sign comes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// It went to an address that the orders name.
    SentTo(String),
    Holds(String),
    /// It went to the attack's `From` or `Reply-To`, as any answer would.
    Answers(String),
}

#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// When the first copy of the attack arrived.
    pub since: Option<i64>,
    /// What was looked for.
    pub drops: Vec<String>,
    pub senders: Vec<String>,
    /// Indexes into the rows.
    pub steps: Vec<(Sign, usize)>,
}

/// What followed `attack`, which are the sorted indexes of its copies among `rows`.
///
/// A sender can set the date ahead, so the earliest sign of any copy counts, and mail without a date
/// is taken to be later.
pub fn trail(rows: &[&Row], attack: &[usize]) -> Trail {
    // A forwarded copy has the same orders, and is on the trail itself.
    let drops: BTreeSet<&String> = attack.iter().flat_map(|at| rows[*at].drops()).collect();
    let sent_to = |row: &Row, addresses: &BTreeSet<&String>| {
        row.addressees().map(str::to_owned).find(|address| addresses.contains(address))
    };
    let copies = attack.iter().map(|at| rows[*at]).filter(|row| sent_to(row, &drops).is_none());
    let copies: Vec<&Row> = copies.collect();
    let mut senders: BTreeSet<&String> =
        copies.iter().flat_map(|row| row.senders.iter().chain(&row.reply_to)).collect();
    // Mail that forges its reader's own address would put all of their inbox on the trail.
    let readers: foldhash::HashSet<&str> = copies.iter().flat_map(|row| row.addressees()).collect();
    senders.retain(|sender| !readers.contains(sender.as_str()));
    let since = copies.iter().flat_map(|row| [row.timestamp, row.received]).flatten().min();
    let names: Vec<(Name, &String)> = drops.iter().map(|drop| (Name::of(drop), *drop)).collect();
    let step = |(index, row): (usize, &&Row)| {
        let holds = || names.iter().find(|(name, _)| row.names.hold(*name));
        let sign = match sent_to(row, &drops) {
            _ if row
                .timestamp
                .max(row.received)
                .zip(since)
                .is_some_and(|(at, since)| at < since) =>
            {
                None
            }
            Some(drop) => Some(Sign::SentTo(drop)),
            None if attack.binary_search(&index).is_ok() => {
                sent_to(row, &senders).map(Sign::Answers)
            }
            None => (holds().map(|(_, drop)| Sign::Holds((*drop).clone())))
                .or_else(|| sent_to(row, &senders).map(Sign::Answers)),
        };
        Some((sign?, index))
    };
    let mut steps: Vec<_> = rows.iter().enumerate().filter_map(step).collect();
    steps.sort_by_cached_key(|(sign, index)| (sign.clone(), rows[*index].timestamp));
    let owned = |set: BTreeSet<&String>| set.into_iter().cloned().collect();
    Trail { since, drops: owned(drops), senders: owned(senders), steps }
}
