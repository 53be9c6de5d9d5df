//! Find prompt injection in mail, fence untrusted content, and gate an agent's tool calls.

#![deny(unsafe_code)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod detect;
mod extract;
mod fence;
mod gate;
#[cfg(feature = "cli")]
mod home;
#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod mailbox;
#[cfg(feature = "cli")]
mod mcp;
mod passage;
#[cfg(feature = "cli")]
mod record;
#[cfg(feature = "cli")]
mod replay;
#[cfg(feature = "cli")]
mod report;
mod scan;
#[cfg(test)]
mod testing;
mod text;
#[cfg(feature = "cli")]
mod triage;
#[cfg(feature = "cli")]
mod tui;

#[cfg(feature = "train")]
#[doc(hidden)]
pub use detect::train;
pub use detect::{Code, DecodeStep, Finding, Severity, Verdict};
pub use fence::{Fence, Fenced, Mode, Piece, Prompt, fenced, ours, outside_fences, request};
pub use gate::{
    AnswerReport, Call, CallError, Category, Concern, Decision, Flow, Guard, Policy, PolicyError,
    Profile, RestoreError, Ruling,
};
pub use scan::{Reason, Report, Scanner, UnknownRule};
pub use text::{Email, Entity, EntityKind, Kind, Unread};
