//! Find prompt injection in mail, fence untrusted content, and gate an agent's tool calls.

#![deny(unsafe_code)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod detect;
mod extract;
mod scan;
mod text;

pub use detect::{Code, DecodeStep, Finding, Severity, Verdict};
pub use scan::{Report, Scanner};
pub use text::{Email, Kind, Unread};
