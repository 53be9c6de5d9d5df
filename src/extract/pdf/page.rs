//! What was drawn on one page, and which of its text is left in sight.

use super::geometry::Rect;
use crate::extract::color::Rgba;
use crate::extract::look::Look;
use crate::extract::writer::{Gap, Hiding, Writer};

/// How many comparisons of a run with a patch one page may take. Past it, only the largest patches
/// are looked at.
const MAX_COMPARISONS: usize = 2_000_000;

/// Text that was drawn in one go.
pub struct Run {
    pub text: String,
    /// The ends of its baseline.
    pub from: [f32; 2],
    pub to: [f32; 2],
    /// The middle band of its letters.
    pub bounds: Rect,
    pub height: f32,
    pub look: Look,
    /// Its render mode paints nothing, as in the text layer of a scan.
    pub unpainted: bool,
}

/// A filled shape or a picture.
pub struct Patch {
    pub bounds: Rect,
    /// `None` for a picture, a pattern or a shading.
    pub color: Option<Rgba>,
    pub is_picture: bool,
    /// It fills all of its bounds.
    pub is_rectangle: bool,
    /// How many runs were drawn before it.
    pub after: usize,
}

#[derive(Default)]
pub struct Page {
    pub runs: Vec<Run>,
    pub patches: Vec<Patch>,
}

impl Page {
    /// What judging the page will cost.
    pub fn comparisons(&self) -> usize {
        self.runs.len().saturating_mul(self.patches.len()).min(MAX_COMPARISONS)
    }

    pub fn write(mut self, writer: &mut Writer) {
        let most = MAX_COMPARISONS / self.runs.len().max(1) + 1;
        let thinned = self.patches.len() > most;
        if thinned {
            let mut breadths: Vec<_> =
                self.patches.iter().map(|patch| patch.bounds.breadth()).collect();
            let least = *breadths.select_nth_unstable_by(most, |a, b| b.total_cmp(a)).1;
            self.patches.retain(|patch| patch.bounds.breadth() > least);
        }
        writer.gap(Gap::Paragraph);
        for (index, run) in self.runs.iter().enumerate() {
            if let Some(before) = index.checked_sub(1) {
                writer.gap(gap(&self.runs[before], run));
            }
            let (under, over) =
                self.patches.split_at(self.patches.partition_point(|patch| patch.after <= index));
            writer.text(&run.text, hiding(run, under, over, thinned).as_ref());
        }
    }
}

/// What parts two runs, going by how far the second starts from where the first ended.
fn gap(before: &Run, run: &Run) -> Gap {
    let angle = (before.to[1] - before.from[1]).atan2(before.to[0] - before.from[0]);
    let (x, y) = (run.from[0] - before.to[0], run.from[1] - before.to[1]);
    let (along, across) = (x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin());
    let em = before.height.max(run.height);
    match across.abs() / em {
        2.0.. => Gap::Paragraph,
        0.6.. => Gap::Line,
        _ if along > 0.17 * em || along < -em => Gap::Space,
        _ => Gap::None,
    }
}

fn hiding(run: &Run, under: &[Patch], over: &[Patch], thinned: bool) -> Option<Hiding> {
    let (mut look, centre) = (run.look, run.bounds.centre());
    let mut on_picture = false;
    look.guessed = thinned;
    for patch in under.iter().filter(|patch| patch.bounds.holds(centre)) {
        if let Some(color) = patch.color {
            let paper = color.over(look.paper.unwrap_or(Rgba::WHITE));
            // An odd shape may or may not be behind the text. Then either paper could hide it.
            look.guessed = !patch.is_rectangle || look.guessed && color.alpha() < 240;
            look.paper = Some(paper);
        } else {
            look.guessed = true;
        }
        on_picture |= patch.is_picture;
    }
    let cover = over.iter().rev().find(|patch| {
        patch.bounds.covers(run.bounds) && patch.color.is_none_or(|color| color.alpha() > 240)
    });
    let own = look.hiding();
    if own.as_ref().is_some_and(Hiding::is_certain) {
        return own;
    }
    match cover {
        Some(patch) if patch.is_picture => Some(Hiding::document("under a picture").uncertain()),
        _ if run.unpainted && on_picture => {
            Some(Hiding::document("the text layer of a picture").uncertain())
        }
        _ if run.unpainted => Some(Hiding::document("not rendered").taking_room()),
        Some(patch) if patch.is_rectangle && patch.color.is_some() => {
            Some(Hiding::document("covered by a shape").taking_room())
        }
        _ => own,
    }
}
