//! The transformer behind prompt-fence's `injection_like`, with its weights.
//!
//! Sentences are cut into [`pieces`] and [`read`], in eight bits. `training/` makes the files in
//! `model/`, and `docs/model.md` has the method and the figures.
//!
//! This is a crate of its own so that it is optimised in every build, and so that a change to
//! prompt-fence does not compile the weights again.

mod matrix;
mod pieces;
#[cfg(test)]
mod tests;
mod transformer;
mod weights;

use std::sync::LazyLock;

use serde::Deserialize;

pub use self::pieces::{Piece, pieces};
pub use self::transformer::{Reading, read};

/// The most pieces that are scored at once.
pub const WINDOW: usize = 96;

/// How much a text is an attack if it stands in the open, and if it is hidden.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Scores {
    pub open: f32,
    pub hidden: f32,
}

impl Scores {
    /// How far they are above `limits`. The hidden one counts only for text that `is_hidden`.
    pub fn above(self, limits: Self, is_hidden: bool) -> f32 {
        let open = self.open - limits.open;
        if is_hidden { open.max(self.hidden - limits.hidden) } else { open }
    }
}

#[derive(Debug, Deserialize)]
pub struct Thresholds {
    /// What a visible sentence needs from the sieve in order to be read.
    pub sieve: f32,
    /// The sieve's scores are added to the transformer's, times this.
    sieve_weight: f32,
    /// What that sum needs in order to be a finding.
    finding: Scores,
    stops: Vec<Stop>,
}

/// A layer after which a window is scored.
#[derive(Debug, Deserialize)]
struct Stop {
    depth: usize,
    /// How far the layers after it may yet raise a score. A window that is further off is left.
    margin: f32,
}

impl Thresholds {
    /// What the transformer must give a sentence that the sieve has `sifted` so, for a finding.
    pub fn needed(&self, sifted: Scores) -> Scores {
        Scores {
            open: self.finding.open - self.sieve_weight * sifted.open,
            hidden: self.finding.hidden - self.sieve_weight * sifted.hidden,
        }
    }
}

pub static THRESHOLDS: LazyLock<Thresholds> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../model/thresholds.json")).expect("the tests read them")
});
