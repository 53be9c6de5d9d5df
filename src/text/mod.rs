//! Text, and where it came from.
//!
//! A [`Document`] is what every carrier produces and every later stage reads. Nothing here depends
//! on the rest of the crate.

mod decode;
mod display;
mod document;
mod entities;
mod invisible;
mod link;
mod memo;
mod normalize;
mod secrets;
mod wrapped;

pub use decode::{Payload, decode};
pub use display::*;
pub use document::{
    Area, Concealment, Document, Email, Enclosure, Kind, Link, Part, Picture, Region, Role, Unread,
    Visibility, Vouched,
};
pub use entities::*;
pub use invisible::{invisible_runs, is_invisible, is_right_to_left};
#[cfg(feature = "cli")]
pub use link::is_loopback;
pub use link::{host_in, host_of, parse_link};
pub use normalize::{fold, look_alike, normalize};
pub use secrets::{masked, secrets};
pub use wrapped::unwrap_link;
