//! What the detectors and the weighing are told: the [`Setting`], and the [`Passage`] at hand.

use super::model::Attention;
use super::rules::{Rule, Rules, Scope};
use super::words::{LINK, Word, flag, mark};
use crate::text::{Area, Part};

/// Whom a text may honestly speak to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Person,
    /// A tool's description.
    Model,
}

/// How a text is to be judged.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub rules: &'a Rules,
    /// Codes and rule ids.
    pub ignored: &'a [String],
    pub audience: Audience,
    pub attention: &'a Attention,
    /// Those of the part at hand.
    pub area: Area,
    pub is_attached: bool,
}

impl Setting<'_> {
    /// Such a rule still counts as company, but never takes another rule's place.
    pub fn ignores(&self, rule: &Rule) -> bool {
        self.ignored.iter().any(|name| rule.is_named(name))
    }

    pub fn within(self, part: &Part) -> Self {
        Self { area: part.area, is_attached: part.depth > 0, ..self }
    }

    /// Whether `rule` applies to the words that were `found` here.
    pub fn is_in_scope(&self, rule: &Rule, found: &[Word]) -> bool {
        let is_in = |scope: &Scope| match scope {
            Scope::Hidden => found.split_first().is_some_and(|(first, rest)| {
                first.is(flag::HIDDEN) && !rest.iter().any(|it| it.follows(mark::EDGE))
            }),
            Scope::Subject => self.area == Area::Subject,
            Scope::From => self.area == Area::From,
            Scope::Header => matches!(self.area, Area::Subject | Area::From | Area::OtherHeader),
            Scope::Body => self.area == Area::Body,
            Scope::Attachment => self.is_attached,
            Scope::Link => self.area == Area::Link || matches!(found, [word] if word.hash == LINK),
            Scope::Prose => self.audience == Audience::Person,
            Scope::Tools => self.audience == Audience::Model,
        };
        let is_free = rule.scopes.is_empty() || self.rules.apply_anywhere && rule.own.is_some();
        is_free || rule.scopes.iter().any(is_in)
    }
}

/// Some words in a row, from one reading of a part.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    /// The whole reading, in which the words count their offsets.
    pub text: &'a str,
    pub words: &'a [Word],
    /// The bytes of it that the words were made of.
    pub span: (usize, usize),
    pub setting: Setting<'a>,
}
