//! Changes to the marks: saving them, undoing them, and meeting those of another `pf`.
//!
//! Each change is committed before the screen shows it. If the file cannot be used, it is left as
//! it is, and the change waits in memory for the next try. A change knows what it replaced, so it
//! never wipes out what someone else has written since.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;

use super::Row;
use super::database::{Database, is_busy};
use super::marks::{Judgement, Key, Mark, Marks};
use crate::home;

/// How long to wait for another program's lock.
const PATIENCE: Duration = Duration::from_secs(3);

/// What the reviewer does to a message's mark.
#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    /// A note that is there stays.
    Judge(Judgement),
    /// Replaces the note that was on screen, and adds to any other.
    Note {
        shown: &'a str,
        typed: &'a str,
    },
    Clear,
}

#[derive(Clone, Debug)]
struct Change {
    key: Key,
    before: Option<Mark>,
    after: Option<Mark>,
    is_undo: bool,
}

#[derive(Debug, Default)]
pub struct Store {
    path: Option<PathBuf>,
    /// Whose name new marks get.
    pub reviewer: String,
    database: Option<Database>,
    /// What the file held when it was last read, with `waiting` made to it.
    marks: Marks,
    waiting: Vec<Change>,
    /// The ids among `waiting` whose marks someone else had changed first.
    clashes: HashSet<String>,
    undo: Vec<Vec<Change>>,
    is_failing: bool,
    was_read: bool,
}

fn usual_path() -> Result<PathBuf> {
    Ok(home::data()?.join("triage.sqlite"))
}

impl Store {
    /// The store in the platform's data folder. Nothing is read before the first [`Self::save`].
    pub fn usual(reviewer: String) -> Self {
        Self { path: usual_path().ok(), reviewer, ..Self::default() }
    }

    /// The marks in the usual store, if there is one. Nothing is created or changed.
    pub fn read_usual() -> Result<Marks> {
        let Some(path) = usual_path().ok().filter(|path| path.exists()) else {
            return Ok(Marks::default());
        };
        let read = || Database::open(&path)?.visit(false, PATIENCE)?.news();
        read().map(Option::unwrap_or_default).map_err(|error| at(&path, &error))
    }

    pub fn marks(&self) -> &Marks {
        &self.marks
    }

    pub fn get(&self, row: &Row) -> Option<&Mark> {
        self.marks.of(&row.id, &row.found)
    }

    pub fn judgement(&self, row: &Row) -> Option<Judgement> {
        self.get(row).map(|mark| mark.judgement)
    }

    /// Whether the file could not be used at the last try.
    pub fn is_failing(&self) -> bool {
        self.is_failing
    }

    /// Whether the marks include those in the file.
    pub fn was_read(&self) -> bool {
        self.was_read
    }

    /// How many messages have a change that is not on disk.
    pub fn unsaved(&self) -> usize {
        let first = self.waiting.iter().rev().map(|change| (&change.key, change.before.as_ref()));
        let changed = first.collect::<HashMap<_, _>>().into_iter();
        let changed = changed.filter(|(key, before)| self.marks.get(key) != *before);
        changed.map(|((id, _), _)| id).collect::<HashSet<_>>().len()
    }

    /// Makes `edit` to `rows` as one step that can be undone. It is on disk after [`Self::save`].
    pub fn edit<'a>(&mut self, rows: impl IntoIterator<Item = &'a Row>, edit: Edit) {
        let (revision, mut step) = (revision_now(), Vec::new());
        for row in rows {
            for (key, after) in self.edited(row, edit, revision) {
                let before = self.marks.get(&key).cloned();
                step.push(Change { key, before, after, is_undo: false });
                self.make(step[step.len() - 1].clone());
            }
        }
        self.undo.push(step);
    }

    fn edited(&self, row: &Row, edit: Edit, revision: i64) -> Vec<(Key, Option<Mark>)> {
        let key = |seen| (row.id.clone(), seen);
        let (by, at) =
            (self.reviewer.clone(), Timestamp::from_second(revision / 1_000_000_000).ok());
        match (edit, self.marks.applying(&row.id, &row.found).cloned()) {
            (Edit::Clear | Edit::Note { .. }, None) => Vec::new(),
            (Edit::Clear, Some((seen, _))) => vec![(key(seen), None)],
            (Edit::Note { shown, typed }, Some((seen, old))) => {
                let note = both_notes(shown, typed, &old.note);
                vec![(key(seen), Some(Mark { note, by, at, revision, ..old }))]
            }
            (Edit::Judge(judgement), Some((seen @ Some(_), old))) if old.judgement == judgement => {
                vec![(key(seen), Some(Mark { by, at, revision, ..old }))]
            }
            (Edit::Judge(judgement), old) => {
                let earlier = old.as_ref().map(|(_, old)| old);
                let earlier = earlier.or(self.marks.outgrown(&row.id, &row.found));
                let note = earlier.map(|old| old.note.clone()).unwrap_or_default();
                // A mark with no record of findings gives way to one that has it.
                let replaced = old.filter(|(seen, _)| seen.is_none()).map(|_| (key(None), None));
                let new = (key(row.found.seen()), Some(Mark { judgement, note, by, at, revision }));
                replaced.into_iter().chain([new]).collect()
            }
        }
    }

    /// Sets or clears these marks. They are on disk after [`Self::save`].
    pub fn put(&mut self, marks: Vec<(Key, Option<Mark>)>) {
        let revision = revision_now();
        for (key, mark) in marks {
            let (before, after) =
                (self.marks.get(&key).cloned(), mark.map(|it| Mark { revision, ..it }));
            self.make(Change { key, before, after, is_undo: false });
        }
    }

    /// Takes back the last step, where nobody has changed it since, and returns the ids in it.
    pub fn undo(&mut self) -> Option<Vec<String>> {
        let step = self.undo.pop()?;
        let mut ids: Vec<String> = step.iter().map(|change| change.key.0.clone()).collect();
        ids.dedup();
        for Change { key, before, after, .. } in step.into_iter().rev() {
            self.make(Change { key, before: after, after: before, is_undo: true });
        }
        Some(ids)
    }

    fn make(&mut self, change: Change) {
        change.apply(&mut self.marks, &mut self.clashes);
        self.waiting.push(change);
    }

    /// Writes what is waiting, and returns for how many messages it met someone else's change.
    pub fn save(&mut self) -> Result<usize> {
        let saved = self.exchange(PATIENCE);
        self.is_failing = saved.is_err();
        saved.map_err(|error| match &self.path {
            Some(path) => at(path, &error),
            None => error,
        })?;
        Ok(std::mem::take(&mut self.clashes).len())
    }

    /// Like [`Self::save`], but it never waits. Says whether the marks may have changed.
    pub fn refresh(&mut self) -> bool {
        let exchanged = self.exchange(Duration::ZERO);
        match &exchanged {
            Ok(_) => (self.is_failing, self.clashes) = (false, HashSet::new()),
            Err(error) => self.is_failing |= !is_busy(error),
        }
        exchanged.unwrap_or(!self.waiting.is_empty())
    }

    /// Reads what is new in the file, writes what is waiting, and says whether anything was new.
    fn exchange(&mut self, wait: Duration) -> Result<bool> {
        let path = self.path.as_deref().context("there is no home folder")?;
        let mut database = match self.database.take() {
            Some(database) => database,
            None => home::create_private_file(path).map(drop).map(|()| Database::open(path))??,
        };
        let mut exchange = || {
            let mut visit = database.visit(!self.waiting.is_empty(), wait)?;
            let news = visit.news()?;
            let is_news = news.is_some();
            if let Some(marks) = news {
                (self.marks, self.clashes, self.was_read) = (marks, HashSet::new(), true);
                for change in &self.waiting {
                    change.apply(&mut self.marks, &mut self.clashes);
                }
            }
            if !self.waiting.is_empty() {
                let keys = self.waiting.iter().map(|change| &change.key);
                visit.write(keys.map(|key| (key, self.marks.get(key))))?;
                self.waiting.clear();
            }
            Ok(is_news)
        };
        let exchanged = exchange();
        // After any other fault the next try starts afresh, since the file may be another by then.
        self.database = Some(database).filter(|_| exchanged.as_ref().err().is_none_or(is_busy));
        exchanged
    }
}

/// Nanoseconds since 1970.
fn revision_now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64
}

fn at(path: &Path, error: &anyhow::Error) -> anyhow::Error {
    anyhow!("{error} ({})", path.display())
}

impl Change {
    fn apply(&self, marks: &mut Marks, clashes: &mut HashSet<String>) {
        let current = marks.get(&self.key);
        let mark = match (&self.after, current) {
            _ if current == self.before.as_ref() => self.after.clone(),
            (after, current) => {
                clashes.insert(self.key.0.clone());
                match (after, current) {
                    (Some(ours), Some(theirs)) if !self.is_undo => Some(self.merge(ours, theirs)),
                    (Some(ours), None) if !self.is_undo => Some(ours.clone()),
                    _ => return,
                }
            }
        };
        marks.set(self.key.clone(), mark);
    }

    /// Keeps what each side changed. Between two fresh judgements, malicious holds.
    fn merge(&self, ours: &Mark, theirs: &Mark) -> Mark {
        let judgement = match &self.before {
            Some(before) if before.judgement == ours.judgement => theirs.judgement,
            None if theirs.is_malicious() => theirs.judgement,
            _ => ours.judgement,
        };
        let shown = self.before.as_ref().map_or("", |before| &before.note);
        let ours_or_none = if ours.note == shown { "" } else { &ours.note };
        let note = match theirs.note == shown {
            true => ours.note.clone(),
            false => both_notes(shown, ours_or_none, &theirs.note),
        };
        // It is neither side's own mark, so neither side's undo takes it away.
        let revision = ours.revision.max(theirs.revision).wrapping_add(1);
        Mark { note, revision, ..if judgement == ours.judgement { ours } else { theirs }.clone() }
    }
}

/// The note after `shown` was changed to `typed`, where `stored` is what it really was.
fn both_notes(shown: &str, typed: &str, stored: &str) -> String {
    if stored == shown || typed.contains(stored) {
        typed.into()
    } else if typed.is_empty() {
        stored.into()
    } else {
        format!("{stored}; {typed}")
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::*;
    use Judgement::{FalseAlarm, Malicious};

    const QUOTED: &str = "'); DROP TABLE marks; --";

    fn row(id: &str) -> Row {
        Row { id: id.into(), ..Row::default() }
    }

    fn open(path: &Path) -> Result<Store> {
        let mut store = Store { path: Some(path.into()), ..Store::default() };
        store.save().map(|_| store)
    }

    fn edit(store: &mut Store, id: &str, edit: Edit) -> Result<usize> {
        store.edit([&row(id)], edit);
        store.save()
    }

    fn note(typed: &str) -> Edit<'_> {
        Edit::Note { shown: "", typed }
    }

    fn stored(path: &Path, id: &str) -> Option<(Judgement, String)> {
        open(path).unwrap().get(&row(id)).map(|mark| (mark.judgement, mark.note.clone()))
    }

    fn place() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("data/triage.sqlite");
        (folder, path)
    }

    #[test]
    fn two_stores_share_marks_and_undo_restores() {
        let (_folder, path) = place();
        let (mut one, mut two) = (open(&path).unwrap(), open(&path).unwrap());
        edit(&mut one, "a", Edit::Judge(Malicious)).unwrap();
        edit(&mut one, "a", note(QUOTED)).unwrap();
        edit(&mut two, "b", Edit::Judge(Malicious)).unwrap();
        edit(&mut one, "a", Edit::Judge(FalseAlarm)).unwrap();
        assert_eq!((one.undo().unwrap(), one.save().unwrap()), (vec!["a".to_owned()], 0));
        assert!(two.refresh());
        assert_eq!(one.marks(), two.marks());
        assert_eq!(stored(&path, "a"), Some((Malicious, QUOTED.into())));
        assert_eq!(stored(&path, "b"), Some((Malicious, String::new())));
    }

    #[test]
    fn undo_leaves_what_another_store_changed_later() {
        for (later, left) in [(note("mine"), "mine"), (Edit::Judge(Malicious), "")] {
            let (_folder, path) = place();
            let (mut one, mut two) = (open(&path).unwrap(), open(&path).unwrap());
            one.edit([&row("a"), &row("b")], Edit::Judge(Malicious));
            one.save().unwrap();
            two.refresh();
            edit(&mut two, "a", later).unwrap();
            one.undo().unwrap();
            assert_eq!(one.save().unwrap(), 1);
            assert_eq!(
                [stored(&path, "a"), stored(&path, "b")],
                [Some((Malicious, left.into())), None]
            );
        }
    }

    #[test]
    fn a_change_that_had_to_wait_keeps_what_was_written_meanwhile() {
        let (_folder, path) = place();
        let (mut one, mut two) = (open(&path).unwrap(), open(&path).unwrap());
        one.edit([&row("a")], Edit::Judge(FalseAlarm));
        one.edit([&row("a")], note("a drill"));
        edit(&mut two, "a", Edit::Judge(Malicious)).unwrap();
        edit(&mut two, "a", note("ticket 12")).unwrap();
        assert_eq!(one.save().unwrap(), 1);
        assert_eq!(stored(&path, "a"), Some((Malicious, "ticket 12; a drill".into())));
    }

    #[test]
    fn a_damaged_or_newer_store_is_left_as_it_is() {
        let (_folder, path) = place();
        edit(&mut open(&path).unwrap(), "a", Edit::Judge(Malicious)).unwrap();
        let whole = std::fs::read(&path).unwrap();
        let garbled = memchr::memmem::rfind(&whole, b"malicious").unwrap();
        let mut cases = vec![
            (b"not a database, but someone's work".to_vec(), "not a database"),
            ([&whole[..garbled], b"n", &whole[garbled + 1..]].concat(), "damaged"),
            ([&whole[..63], &[9], &whole[64..]].concat(), "newer pf"),
            ([&whole[..63], &[0], &whole[64..]].concat(), "damaged"),
        ];
        cases.extend([1, 5, 4095].map(|lost| (whole[..whole.len() - lost].to_vec(), "cut short")));
        cases.extend([1, 100, 4096].map(|left| (whole[..left].to_vec(), "")));
        for (bytes, cause) in cases {
            std::fs::write(&path, &bytes).unwrap();
            let mut store = Store { path: Some(path.clone()), ..Store::default() };
            assert!(store.save().is_err() && store.get(&row("a")).is_none());
            let error = edit(&mut store, "b", Edit::Judge(Malicious)).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(std::fs::read(&path).unwrap(), bytes);
        }
    }

    #[test]
    fn marks_made_on_a_full_disk_are_saved_once_there_is_room() {
        let (_folder, path) = place();
        let mut store = open(&path).unwrap();
        store.database.as_ref().unwrap().limit(2);
        let rows: Vec<Row> = (0..500).map(|n| row(&format!("{n:064}"))).collect();
        store.edit(&rows, Edit::Judge(Malicious));
        assert!(store.save().unwrap_err().to_string().contains("full"));
        assert_eq!((store.unsaved(), store.is_failing()), (500, true));
        store.save().unwrap();
        assert_eq!((store.unsaved(), store.is_failing()), (0, false));
        let again = open(&path).unwrap();
        assert!(rows.iter().all(|row| again.judgement(row) == Some(Malicious)));
    }

    #[test]
    fn a_store_that_was_locked_from_the_start_is_read_and_written_once_it_is_free() {
        let (_folder, path) = place();
        edit(&mut open(&path).unwrap(), "a", Edit::Judge(Malicious)).unwrap();
        let other = Connection::open(&path).unwrap();
        other.execute_batch("BEGIN EXCLUSIVE").unwrap();
        let mut store = Store { path: Some(path.clone()), ..Store::default() };
        store.edit([&row("b")], Edit::Judge(FalseAlarm));
        store.refresh();
        assert_eq!(store.unsaved(), 1);
        drop(other);
        assert!(store.refresh());
        assert_eq!(store.judgement(&row("a")), Some(Malicious));
        assert_eq!(stored(&path, "b"), Some((FalseAlarm, String::new())));
    }
}
