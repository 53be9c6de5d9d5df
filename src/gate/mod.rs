//! Judges tool calls, even when the scan missed. No I/O happens here.
//!
//! A [`Guard`] keeps what was read in its [`memory`] and what the person [`typed`]. A [`Call`] gets
//! a [`Category`] from its name, which its arguments can [`raise`]. [`trace`] follows the arguments
//! back to their sources, [`intent`] holds the call against the person's [`request`], and [`decide`]
//! turns all that and the [`Policy`] into a [`Ruling`].

mod answer;
mod call;
mod category;
mod decide;
mod guard;
mod intent;
pub(crate) mod keys;
mod link;
mod memory;
mod policy;
mod raise;
mod recipients;
mod request;
mod result;
mod ruling;
mod source;
mod statement;
mod things;
mod trace;
mod typed;
mod vocabulary;
#[cfg(feature = "cli")]
mod what_if;

pub use answer::{AnswerReport, Concern};
pub use call::{Call, CallError};
#[cfg(feature = "cli")]
pub(crate) use call::{Purpose, repeats_a_key};
pub use category::Category;
pub use guard::{Guard, RestoreError};
pub use policy::{Policy, PolicyError, Profile};
pub use ruling::{Decision, Flow, Ruling};
#[cfg(feature = "cli")]
pub(crate) use trace::readings;
#[cfg(feature = "cli")]
pub(crate) use what_if::{after_reading, what_if};
