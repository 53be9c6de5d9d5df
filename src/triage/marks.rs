//! The reviewer's marks, and which of them applies to a message.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::found::{Found, Seen};
use crate::text::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judgement {
    Malicious,
    FalseAlarm,
}

impl Judgement {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Malicious => "malicious",
            Self::FalseAlarm => "false_alarm",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Malicious => "malicious",
            Self::FalseAlarm => "false alarm",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub judgement: Judgement,
    #[serde(default)]
    pub note: String,
    /// Who last changed it, if that was recorded.
    #[serde(skip)]
    pub by: String,
    /// When, to the second.
    #[serde(skip)]
    pub at: Option<Timestamp>,
    /// Tells it from the same mark made again by someone else.
    #[serde(skip)]
    pub(super) revision: i64,
}

impl Mark {
    pub fn is_malicious(&self) -> bool {
        self.judgement == Judgement::Malicious
    }

    /// The judgement alone. A note may quote the message.
    pub fn bare(&self) -> Self {
        Self { note: String::new(), by: String::new(), at: None, ..*self }
    }

    /// ` by ann on 2026-12-01 09:00 UTC`, as far as that is known.
    pub fn signature(&self) -> String {
        let by = (!self.by.is_empty()).then(|| format!(" by {}", excerpt(&self.by, 60)));
        let at = self.at.map(|at| at.strftime(" on %Y-%m-%d %H:%M UTC").to_string());
        by.into_iter().chain(at).collect()
    }
}

/// What a mark is on: a message id, and the findings that were seen in it.
pub type Key = (String, Seen);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks(HashMap<String, Vec<(Seen, Mark)>>);

impl Marks {
    /// The mark that applies to the message `id`, in which `found` was found.
    pub fn of(&self, id: &str, found: &Found) -> Option<&Mark> {
        self.applying(id, found).map(|(_, mark)| mark)
    }

    /// A mark on just these findings comes first, or one on the id if that vouches for them. Then a
    /// malicious one, since no further finding makes a message harmless. A false alarm holds only
    /// for what was seen.
    pub(super) fn applying(&self, id: &str, found: &Found) -> Option<&(Seen, Mark)> {
        let marks = self.0.get(id)?;
        (marks.iter().find(|(seen, _)| found.is_exactly(seen)))
            .or_else(|| marks.iter().find(|(seen, _)| seen.is_none() && found.is_within(seen)))
            .or_else(|| marks.iter().find(|(_, mark)| mark.is_malicious()))
            .or_else(|| marks.iter().find(|(seen, _)| found.is_within(seen)))
    }

    /// A false alarm on `id` that does not apply, because more has been found since.
    pub fn outgrown(&self, id: &str, found: &Found) -> Option<&Mark> {
        let (_, mark) = self.0.get(id)?.iter().max_by_key(|(_, mark)| mark.revision)?;
        self.applying(id, found).is_none().then_some(mark)
    }

    /// Whether a message `id` with the findings `seen` would count as malicious.
    pub fn condemn(&self, id: &str, seen: &Seen) -> bool {
        let marks = self.under(id);
        match marks.iter().find(|(other, _)| other.is_some() && other == seen) {
            Some((_, mark)) => mark.is_malicious(),
            None => marks.iter().any(|(_, mark)| mark.is_malicious()),
        }
    }

    pub(super) fn under(&self, id: &str) -> &[(Seen, Mark)] {
        self.0.get(id).map_or(&[], Vec::as_slice)
    }

    /// In no order.
    pub(super) fn all(&self) -> impl Iterator<Item = (&String, &Seen, &Mark)> {
        self.0.iter().flat_map(|(id, marks)| marks.iter().map(move |(seen, mark)| (id, seen, mark)))
    }

    pub(super) fn get(&self, (id, seen): &Key) -> Option<&Mark> {
        self.0.get(id)?.iter().find(|(other, _)| other == seen).map(|(_, mark)| mark)
    }

    pub(super) fn set(&mut self, (id, seen): Key, mark: Option<Mark>) {
        let marks = self.0.entry(id).or_default();
        marks.retain(|(other, _)| *other != seen);
        marks.reserve_exact(1);
        marks.extend(mark.map(|mark| (seen, mark)));
        marks.sort_by(|(a, _), (b, _)| b.cmp(a));
    }
}
