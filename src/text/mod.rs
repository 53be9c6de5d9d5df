//! Text, and where it came from.
//!
//! A [`Document`] is what every carrier produces and every later stage reads. Nothing here depends
//! on the rest of the crate.

mod document;

pub use document::{
    Concealment, Document, Email, Kind, Link, Part, Region, Role, Unread, Visibility,
};
