//! `pf marks`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::options::Shared;
use super::{Status, say, warn};
use crate::formats::charset::decode_text;
use crate::formats::json::to_json;
use crate::text::{count, excerpt, printable};
use crate::triage::{Conflict, Mark, Merged, Prefer, SharedMarks, Store};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print your marks and notes as JSON, with who made each and when
    Export,
    /// Add your colleagues' marks to yours, and show where you disagree
    Merge {
        /// What `pf marks export` printed
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,

        /// Settle conflicts. Without it yours stay, and the exit status is 1
        #[arg(long, value_name = "WHOSE", ignore_case = true)]
        prefer: Option<Prefer>,
    },
}

pub fn run(command: &Command, shared: &Shared) -> Result<Status> {
    let Command::Merge { files, prefer } = command else {
        let marks = SharedMarks::of(&Store::read_usual().context("the marks cannot be read")?);
        say(&to_json(&marks))?;
        warn(format_args!("exported {}", count(marks.count(), "mark")));
        return Ok(Status::Clean);
    };
    let read = |path: &PathBuf| {
        let marks = || SharedMarks::parse(&decode_text(&std::fs::read(path)?));
        marks().with_context(|| format!("{}", path.display()))
    };
    // Nothing is merged unless every file can be.
    let theirs = files.iter().map(read).collect::<Result<Vec<_>>>()?;
    let (wants_json, mut store) = (shared.wants_json()?, Store::usual(String::new()));
    store.save().context("the marks cannot be read")?;
    let merge = |marks: SharedMarks| {
        let mut merged = marks.merge_into(store.marks(), prefer.unwrap_or(Prefer::Ours));
        store.put(std::mem::take(&mut merged.changes));
        merged
    };
    let merged: Vec<Merged> = theirs.into_iter().map(merge).collect();
    store.save().context("nothing was merged")?;
    for (path, merged) in files.iter().zip(&merged) {
        let name = path.to_string_lossy();
        say(&if wants_json { to_json(merged) } else { text(&printable(&name), merged, *prefer) })?;
    }
    let is_open = prefer.is_none() && merged.iter().any(|merged| !merged.conflicts.is_empty());
    if is_open {
        warn("`pf audit PATH --filter id:…` shows a message, and --prefer settles them all");
    }
    Ok(Status::of(is_open, false))
}

fn text(name: &str, merged: &Merged, prefer: Option<Prefer>) -> String {
    let side = |mark: &Mark| {
        let colon = if mark.note.is_empty() { "" } else { ": " };
        format!("{}{}{colon}{}", mark.judgement.label(), mark.signature(), excerpt(&mark.note, 200))
    };
    let stands = if prefer == Some(Prefer::Theirs) { "theirs is taken" } else { "ours stays" };
    let conflict = |Conflict { id, ours, theirs }: &Conflict| {
        let id = printable(id);
        format!("CONFLICT {id}, {stands}\n  ours    {}\n  theirs  {}\n", side(ours), side(theirs))
    };
    let Merged { added, noted, known, conflicts, .. } = merged;
    format!(
        "{}{name}: {added} added, {noted} with a further note, {known} known, {}",
        conflicts.iter().map(conflict).collect::<String>(),
        count(conflicts.len(), "conflict"),
    )
}
