//! Triage in the screen: marks, notes and undo.

use anyhow::Result;

use super::app::App;
use super::prompt::Question;
use crate::text::count;
use crate::triage::{Judgement, Mark};

impl App {
    /// Marks `rows`, or clears their marks. A note that is there stays.
    pub fn mark(&mut self, rows: &[usize], judgement: Option<Judgement>) {
        let what = count(rows.len(), "message");
        let told = match judgement {
            _ if rows.is_empty() => return self.tell("No message is selected."),
            Some(judgement) => {
                format!("Marked {what}: {}. M adds a note, u undoes.", judgement.label())
            }
            None => format!("Cleared the mark on {what}. u undoes."),
        };
        self.just_marked = Some(rows.to_vec());
        self.change_marks(rows, told, |old| {
            judgement.map(|judgement| Mark {
                judgement,
                note: old.map(|old| old.note.clone()).unwrap_or_default(),
            })
        });
    }

    /// Straight after a mark, the note is for what was marked, even if that has left the list.
    pub fn ask_for_note(&mut self) {
        let rows = self.just_marked.take().unwrap_or_else(|| self.list.targets());
        match rows.iter().find_map(|index| self.store.get(&self.list.row(*index).id)).cloned() {
            Some(mark) => self.ask(Question::Note(rows), &mark.note),
            None => self.tell("A note goes with a mark: press m or f first."),
        }
    }

    pub fn note(&mut self, rows: &[usize], note: &str) {
        let noted = |old: Option<&Mark>| old.map(|old| Mark { note: note.into(), ..*old });
        self.change_marks(rows, "Saved the note.".into(), noted);
    }

    fn change_marks(
        &mut self,
        rows: &[usize],
        told: String,
        change: impl Fn(Option<&Mark>) -> Option<Mark>,
    ) {
        let ids = rows.iter().map(|index| &self.list.row(*index).id);
        let changes = ids.map(|id| (id.clone(), change(self.store.get(id)))).collect();
        let saved = self.store.set(changes);
        self.after_marks(saved, told);
    }

    pub fn undo(&mut self) {
        let Some((ids, saved)) = self.store.undo() else {
            return self.tell("There is nothing to undo.");
        };
        self.after_marks(
            saved,
            format!("Undid the last change to {}.", count(ids.len(), "message")),
        );
        let list = &mut self.list;
        list.cursor = list
            .shown
            .iter()
            .position(|index| Some(&list.row(*index).id) == ids.first())
            .or(list.cursor);
    }

    fn after_marks(&mut self, saved: Result<()>, told: String) {
        self.unsaved = saved.is_err();
        self.report(
            saved.map(|()| told).map_err(|error| error.context("Marks are not being saved")),
        );
        self.list.marks_changed(&self.store);
        self.refresh_sheet();
    }

    /// Takes in what another `pf` has marked.
    pub fn refresh_marks(&mut self) {
        if self.store.refresh().unwrap_or_default() {
            self.list.marks_changed(&self.store);
        }
    }
}
