//! A [`Look`] is how a document format dresses a run of text, and so whether it can be read.

use super::color::Rgba;
use super::writer::Hiding;
use crate::text::Concealment;

/// Letters smaller than this many points are specks.
const TINY: f32 = 2.6;
/// Letters smaller than this may be read on paper.
const SMALL: f32 = 4.0;

/// What is not set is taken from the enclosing look.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    /// Why all that is inside is hidden, whatever it sets.
    pub buried: Option<&'static str>,
    /// The format's own switch for hidden text.
    pub hidden: Option<bool>,
    pub points: Option<f32>,
    /// `None` is automatic, which programs draw so that it stands out.
    pub ink: Option<Rgba>,
    pub paper: Option<Rgba>,
    /// Something unknown may lie between the paper and the text.
    pub guessed: bool,
}

impl Look {
    pub fn buried(why: &'static str) -> Self {
        Self { buried: Some(why), ..Self::default() }
    }

    /// This look, inside or based on `outer`.
    pub fn within(self, outer: Self) -> Self {
        Self {
            buried: outer.buried.or(self.buried),
            hidden: self.hidden.or(outer.hidden),
            points: self.points.or(outer.points),
            ink: self.ink.or(outer.ink),
            paper: self.paper.or(outer.paper),
            guessed: self.guessed || outer.guessed && self.paper.is_none(),
        }
    }

    pub fn hiding(&self) -> Option<Hiding> {
        if let Some(why) = self.buried.or((self.hidden == Some(true)).then_some("hidden text")) {
            return Some(Hiding::document(why));
        }
        let small = self.points.filter(|points| *points < SMALL).map(|points| {
            let hiding = Hiding::document(format!("{} pt text", (points * 10.0).round() / 10.0));
            if points < TINY { hiding } else { hiding.uncertain() }
        });
        let lost = self.ink.and_then(|ink| {
            let hiding = ink.lost_on(self.paper.unwrap_or(Rgba::WHITE), Concealment::Document)?;
            Some(if self.guessed && ink.alpha() >= 20 { hiding.uncertain() } else { hiding })
        });
        [small, lost].into_iter().flatten().max_by_key(Hiding::is_certain)
    }
}
