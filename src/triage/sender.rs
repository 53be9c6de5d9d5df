//! What `from:`, `sender:` and `to:` ask for. An address or a domain is compared whole, and only with real addresses,
//! since a sender can put any text in a display name or in front of a domain of their own.

use super::Row;
use crate::text::is_within;

/// Endings of domains that are kept for private use, and so are on no public list.
const PRIVATE: [&str; 9] =
    ["corp", "example", "home", "internal", "invalid", "lan", "local", "localhost", "test"];

#[derive(Clone, Debug, PartialEq)]
pub enum Sender {
    /// A local part and a domain. One of them may be empty, and then stands for any.
    Address(String, String),
    /// A domain, with those below it.
    Domain(String),
}

impl Sender {
    /// `None` if `value`, which is in lower case, is only some text.
    pub fn named_by(value: &str) -> Option<Self> {
        let value = value.rsplit('<').next().unwrap_or(value).trim_matches(['>', ' ']);
        if let Some((local, domain)) = value.rsplit_once('@') {
            return Some(Self::Address(local.into(), domain.into()));
        }
        let (_, ending) = value.rsplit_once('.').filter(|_| !value.contains(' '))?;
        let is_public = psl::suffix(value.as_bytes()).is_some_and(|suffix| suffix.is_known());
        (is_public || PRIVATE.contains(&ending))
            .then(|| Self::Domain(value.trim_start_matches('.').into()))
    }

    /// Whether `row` is from this sender. To be `alone`, it must name no other author.
    pub fn wrote(&self, row: &Row, alone: bool) -> bool {
        let matching = row.senders.iter().filter(|address| self.is(address)).count();
        matching > 0 && (!alone || matching == row.senders.len())
    }

    pub fn is(&self, address: &str) -> bool {
        let Some((own_local, own_domain)) = address.rsplit_once('@') else { return false };
        match self {
            Self::Address(local, domain) => {
                (local.is_empty() || *local == own_local.replace('"', ""))
                    && (domain.is_empty() || domain == own_domain)
            }
            Self::Domain(domain) => is_within(own_domain, domain),
        }
    }
}
