//! Working through results: from a pile of flags to a finished report.
//!
//! A [`Row`] is the little that is kept in memory about each message. A [`Filter`] picks rows,
//! [`campaigns`] groups them, the [`Store`] remembers the reviewer's [`Marks`], the [`Cache`]
//! remembers rows, and a [`Baseline`] tells CI what is already known. A mark or an entry of a
//! baseline covers what was [`Found`] in a message when it was made.

mod baseline;
mod cache;
mod campaign;
mod database;
mod filter;
mod found;
mod likeness;
mod marks;
mod names;
mod row;
mod search;
mod sender;
mod store;
mod team;
mod trail;

pub use baseline::{Baseline, Entry as BaselineEntry, Updated};
pub use cache::{Cache, Cached};
pub use campaign::{Campaign, Reach, campaigns};
pub use filter::Filter;
pub use found::{Digest, Found, digests, is_outside_the_id};
pub use likeness::{Differences, usual};
pub use marks::{Judgement, Mark, Marks};
pub use row::Row;
pub use search::Hits;
pub use store::{Edit, Store};
pub use team::{Conflict, Merged, Prefer, Shared as SharedMarks};
pub use trail::{Sign, Trail, trail};
