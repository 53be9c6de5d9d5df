//! Judges tool calls, even when the scan missed. No I/O happens here.
//!
//! A [`Guard`] keeps what was read in its [`memory`] and what the person [`typed`]. A [`Call`] gets
//! a [`Category`] from its name, which its arguments can [`raise`]. [`trace`] follows the arguments
//! back to their sources, and [`decide`] turns all that and the [`Policy`] into a [`Ruling`].

mod answer;
mod call;
mod category;
mod decide;
mod guard;
pub(crate) mod keys;
mod memory;
mod policy;
mod raise;
mod result;
mod ruling;
mod source;
mod trace;
mod typed;
mod vocabulary;
#[cfg(feature = "cli")]
mod what_if;

pub use answer::{AnswerReport, Concern};
pub use call::{Call, CallError};
pub use category::Category;
pub use guard::{Guard, RestoreError};
pub use policy::{Policy, PolicyError, Profile};
pub use ruling::{Decision, Flow, Ruling};
#[cfg(feature = "cli")]
pub(crate) use what_if::{after_reading, what_if};
