//! One of several disjoint shares of a mailbox, for scans that are spread over machines.

use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::layout;

/// Share `K` of `N`, written `K/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    number: u64,
    count: u64,
}

impl Shard {
    /// Whether the message at `index` of the file called `name` is in this share. Folders and
    /// Maildir flags do not count, so a message keeps its share when it is read, moved or mounted
    /// elsewhere. Machines must agree on this rule, so a test pins it.
    pub fn holds(self, name: &str, index: u64) -> bool {
        let digest = Sha256::digest(layout::maildir_name(name).0);
        let start = u64::from_be_bytes(digest.as_chunks().0[0]);
        (u128::from(start) + u128::from(index)) % u128::from(self.count) + 1 == self.number.into()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(number, count)| {
            Some(Self { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        (numbers.filter(|shard| (1..=shard.count).contains(&shard.number)))
            .ok_or("write K/N with K from 1 to N, as in 3/8")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_is_fixed() {
        // SHA-256 of "abc" starts with ba7816bf8f01cfea, which is 10 modulo 16.
        let holders = |name, index| {
            let shards = (1..=16).filter(|&number| Shard { number, count: 16 }.holds(name, index));
            shards.collect::<Vec<_>>()
        };
        assert_eq!([holders("new/abc", 0), holders("cur/abc:2,S", 0)], [[11], [11]]);
        assert_eq!(holders("abc", 7), [2]);
    }
}
