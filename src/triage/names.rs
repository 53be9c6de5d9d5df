//! The addresses, links and numbers that a message holds, as hashes, so that every row can keep all of its own.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};

use crate::text::{Entity, host_in, parse_link};

/// One of them, however it is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name(u64);

impl Name {
    /// A link counts without its query, where an assistant puts what it leaks.
    pub fn of(value: &str) -> Self {
        let link = (value.contains('/') || !value.contains('@')) && value.contains('.');
        let plain = match link.then(|| parse_link(value)).flatten() {
            Some(url) => {
                [host_in(&url).trim_start_matches("www."), url.path().trim_end_matches('/')]
                    .concat()
            }
            None if value.contains('@') => value.into(),
            None => value.replace([' ', '-', '+'], ""),
        };
        Self(FixedState::default().hash_one(plain.to_lowercase()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Names(Box<[Name]>);

impl Names {
    pub fn of(entities: &[Entity]) -> Self {
        let mut names: Vec<Name> = entities.iter().map(|entity| Name::of(&entity.value)).collect();
        names.sort_unstable();
        names.dedup();
        Self(names.into())
    }

    pub fn hold(&self, name: Name) -> bool {
        self.0.binary_search(&name).is_ok()
    }
}
