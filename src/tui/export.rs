//! Writes what is listed to a file, in any of the report formats.

use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::scanning::Mailbox;
use crate::gate::Policy;
use crate::home;
use crate::report::{
    Coverage, Entry, Evidence, Format, Layout, Paint, Redactor, Shape, Standing, Writer,
    save_baseline,
};
use crate::text::count;
use crate::triage::{Baseline, BaselineEntry, Cached, Found, Marks};

/// Each format with its name and its usual file.
pub const FORMATS: [(Format, &str, &str); 8] = [
    (Format::Markdown, "Markdown report, for a ticket", "pf-report.md"),
    (Format::Csv, "CSV", "pf-messages.csv"),
    (Format::Jsonl, "JSON Lines", "pf-messages.jsonl"),
    (Format::Indicators, "Indicators", "pf-indicators.tsv"),
    (Format::Baseline, "Baseline, for pf scan --baseline", "pf-baseline.json"),
    (Format::Sarif, "SARIF", "pf-report.sarif"),
    (Format::Html, "HTML report, for a browser", "pf-report.html"),
    (Format::Purge, "Purge list, for an administrator", "pf-purge.csv"),
];

pub struct Export {
    pub path: PathBuf,
    pub format: Format,
    pub shape: Shape,
    pub rows: Vec<Arc<Cached>>,
    /// The rows that are not listed.
    pub others: Vec<Arc<Cached>>,
    pub marks: Marks,
    pub coverage: Coverage,
    pub policy: Policy,
}

/// A path as a person types it, with `~` for the home folder.
pub fn typed_path(text: &str) -> PathBuf {
    let in_home = text.trim().strip_prefix("~/").zip(std::env::home_dir());
    in_home.map_or_else(|| text.trim().into(), |(rest, home)| home.join(rest))
}

impl Export {
    /// Writes the file in one step, and says what was written.
    pub fn run(mut self, mailbox: &Mailbox) -> Result<String> {
        let (format, shape, policy) = (self.format, &self.shape, &self.policy);
        let layout =
            Layout { format, shape, roots: &mailbox.roots, policy, paint: Paint::default() };
        if format == Format::Purge {
            let is_listed = |cached: &Arc<Cached>| {
                let (found, mark) =
                    (&cached.row.found, self.marks.of(&cached.row.id, &cached.row.found));
                layout.lists(&Standing { found, mark, baselined: false, notable: true })
            };
            self.others.extend(self.rows.extract_if(.., |cached| !is_listed(cached)));
        }
        let revisited = mailbox.revisit(&self.rows, |mut record| {
            let found = &Found::of(&record.scanned);
            let mark = self.marks.of(&record.report().id, found);
            let standing = Standing { found, mark, baselined: false, notable: true };
            (layout.entry(&mut record, Some(standing)), mark.map(|mark| mark.judgement))
        });
        let mut entries = Vec::new();
        for result in revisited {
            match result {
                Ok((entry, judgement)) => {
                    self.coverage.sifted.add(judgement, false);
                    entries.push(entry);
                }
                Err(failure) => self.coverage.add_gap(failure.into()),
            }
        }
        if shape.redact {
            Redactor(&mailbox.roots).coverage(&mut self.coverage);
        }
        let (path, missed) = (self.path.display(), self.rows.len() - entries.len());
        let told = match format {
            Format::Baseline => self.write_baseline(entries),
            _ => self.write_report(entries, layout),
        };
        let told = told.with_context(|| format!("{path} was not written"))?;
        match missed {
            0 if self.coverage.is_unfinished => bail!("{told}, marked as unfinished"),
            0 => Ok(told),
            missed => bail!("{told}, but {missed} had moved or changed since the scan"),
        }
    }

    fn write_report(&self, entries: Vec<Entry>, layout: Layout) -> io::Result<String> {
        let mut told =
            format!("Wrote {} to {}", count(entries.len(), "message"), self.path.display());
        home::replace_private_file(&self.path, |file| {
            let mut writer = Writer::new(BufWriter::new(file), layout)?;
            let others =
                self.others.iter().map(|it| layout.bystander(&it.row.message_id, &it.row.id));
            entries.into_iter().chain(others).try_for_each(|entry| writer.push(entry))?;
            told.extend(writer.caveat().map(|caveat| format!(", and {caveat}")));
            writer.finish(&self.coverage)
        })?;
        Ok(told)
    }

    /// Adds to the baseline that is there, since what is listed is seldom all that it should cover.
    fn write_baseline(&self, entries: Vec<Entry>) -> io::Result<String> {
        let mut baseline = Baseline::load(&self.path).unwrap_or_default();
        let listed = entries.len();
        let known = entries.into_iter().filter_map(|entry| match entry {
            Entry::Kept(share) => share.downcast::<BaselineEntry>().ok().map(|entry| *entry),
            _ => None,
        });
        // Only a reviewer's own mark overrules a malicious one in the file.
        let accepted: Vec<_> = known
            .filter(|new| new.is_marked() || baseline.malicious_mark(&new.id).is_none())
            .collect();
        let mut told =
            format!("Wrote {} to {}", count(accepted.len(), "message"), self.path.display());
        if accepted.len() < listed {
            told += &format!(", without the {} marked malicious", listed - accepted.len());
        }
        baseline.update(accepted, &self.marks, |_| false);
        save_baseline(&self.path, &baseline, &self.coverage, &self.shape).map(|()| told)
    }
}

/// Saves the messages of `rows`, and says what was saved.
pub fn save_evidence(
    evidence: &Evidence,
    rows: &[Arc<Cached>],
    mailbox: &Mailbox,
) -> Result<String> {
    let (mut exhibits, mut failures) = (Vec::new(), Vec::new());
    for saved in mailbox.revisit(rows, |record| evidence.save(&record)) {
        saved
            .flatten()
            .map_or_else(|failure| failures.push(failure), |saved| exhibits.extend(saved));
    }
    let told = evidence.finish(&exhibits)?;
    match failures.first() {
        Some(first) => bail!("{told}, but not {}. {first}", count(failures.len(), "other")),
        None => Ok(told),
    }
}
