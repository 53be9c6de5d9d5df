//! Marks as a file to hand to a colleague, and the merging of such a file into one's own.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::found::Seen;
use super::marks::{Judgement, Key, Mark, Marks};

const VERSION: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Shared {
    version: u64,
    marks: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    id: String,
    #[serde(flatten, with = "Signed")]
    mark: Mark,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    findings: Seen,
}

/// A mark with who made it and when, which a report keeps apart.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Mark")]
struct Signed {
    judgement: Judgement,
    #[serde(default)]
    note: String,
    #[serde(default)]
    by: String,
    at: Option<jiff::Timestamp>,
    #[serde(skip)]
    revision: i64,
}

/// Whose judgement stands where two differ.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Prefer {
    /// The one in your store
    Ours,
    /// The one in the file; your note is kept with it
    Theirs,
}

#[derive(Debug, Serialize)]
pub struct Conflict {
    pub id: String,
    #[serde(with = "Signed")]
    pub ours: Mark,
    #[serde(with = "Signed")]
    pub theirs: Mark,
}

#[derive(Debug, Default, Serialize)]
pub struct Merged {
    pub added: usize,
    /// Marks that agreed, and gained a note.
    pub noted: usize,
    pub known: usize,
    pub conflicts: Vec<Conflict>,
    /// What the store must be told.
    #[serde(skip)]
    pub changes: Vec<(Key, Option<Mark>)>,
}

/// The note of `kept`, with that of `other` under its author's name unless it is there already.
fn with_note_of(kept: &Mark, other: &Mark) -> Mark {
    let author = if other.by.is_empty() { String::new() } else { format!("{}: ", other.by) };
    let note = match &*kept.note {
        note if note.contains(&other.note) => note.into(),
        // It has been to the colleague and back.
        note if !note.is_empty() && other.note.contains(note) => other.note.clone(),
        "" => format!("{author}{}", other.note),
        note => format!("{note}; {author}{}", other.note),
    };
    Mark { note, ..kept.clone() }
}

impl Shared {
    pub fn of(marks: &Marks) -> Self {
        let entry = |(id, seen, mark): (&String, &Seen, &Mark)| Entry {
            id: id.clone(),
            mark: mark.clone(),
            findings: seen.clone(),
        };
        let mut marks: Vec<Entry> = marks.all().map(entry).collect();
        marks.sort_by(|a, b| (&a.id, &a.findings).cmp(&(&b.id, &b.findings)));
        Self { version: VERSION, marks }
    }

    pub fn count(&self) -> usize {
        self.marks.len()
    }

    pub fn parse(text: &str) -> Result<Self> {
        let file: serde_json::Value = serde_json::from_str(text).context("it is not JSON")?;
        match file.get("version").and_then(serde_json::Value::as_u64) {
            _ if file.get("marks").is_none() => {
                bail!("it holds no marks; `pf marks export` writes them")
            }
            Some(VERSION) => {}
            _ => bail!("it has version {}, and this pf reads version {VERSION}", file["version"]),
        }
        let mut shared: Self = serde_json::from_value(file)?;
        for Entry { id, mark, findings } in &mut shared.marks {
            ensure!(id.starts_with("pf1:"), "`{id}` is no message id");
            ensure!(
                ![&*id, &mark.note, &mark.by].iter().any(|it| it.contains('\0')),
                "a mark holds a NUL"
            );
            findings.iter_mut().for_each(|digests| digests.sort_unstable());
        }
        Ok(shared)
    }

    /// Two judgements on one id conflict even if they were made on different findings, since a
    /// false alarm on more of them would outrank the other. Those that the file itself holds side by
    /// side do not.
    pub fn merge_into(self, ours: &Marks, prefer: Prefer) -> Merged {
        let (mut merged, mut all) = (Merged::default(), Marks::default());
        for Entry { id, mark, findings } in &self.marks {
            all.set((id.clone(), findings.clone()), Some(mark.clone()));
        }
        for Entry { id, mark: mut theirs, findings } in self.marks {
            let key = (id.clone(), findings);
            let agreeing = ours.get(&key).filter(|own| own.judgement == theirs.judgement);
            let is_theirs_too = |seen: &Seen, own: &Mark| {
                all.get(&(id.clone(), seen.clone())).is_some_and(|it| it.judgement == own.judgement)
            };
            let opposed: Vec<_> = (ours.under(&id).iter())
                .filter(|(seen, own)| {
                    own.judgement != theirs.judgement && !is_theirs_too(seen, own)
                })
                .collect();
            match (agreeing.map(|own| (own, with_note_of(own, &theirs))), opposed.first()) {
                (Some((own, both)), _) if *own == both => merged.known += 1,
                (Some((_, both)), _) => {
                    merged.noted += 1;
                    merged.changes.push((key, Some(both)));
                }
                (None, None) => {
                    merged.added += 1;
                    merged.changes.push((key, Some(theirs)));
                }
                (None, Some((_, own))) => {
                    merged.conflicts.push(Conflict {
                        id: id.clone(),
                        ours: own.clone(),
                        theirs: theirs.clone(),
                    });
                    if prefer == Prefer::Theirs {
                        for (seen, own) in opposed {
                            theirs = with_note_of(&theirs, own);
                            merged.changes.push(((id.clone(), seen.clone()), None));
                        }
                        merged.changes.push((key, Some(theirs)));
                    }
                }
            }
        }
        merged
    }
}
