//! `pf scan`

mod judging;
mod ledger;
mod task;
mod watching;

use std::io::{self, BufWriter, IsTerminal};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};

use self::judging::Judging;
use self::ledger::Ledger;
use self::task::{Outcome, Scan};
use super::options::Shared;
use super::progress::Progress;
use super::{Status, definition, unless_closed, warn};
use crate::judge::Judge;
use crate::mailbox::{self, Gap, Locator, Shard, Skip};
use crate::report::{
    Coverage, Entry, Evidence, Format, Layout, Partial, Redactor, Shape, Writer, check_place,
};
use crate::scan::Scanner;
use crate::text::{count, suggestion};
use crate::triage::{Baseline, Filter, Marks, Store};

/// How many skipped files are named without being asked for.
const SKIPS_NAMED: usize = 3;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Mailboxes, folders, files, locators or imaps://USER@HOST/; - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Report only what matches, as in 'verdict:block from:example.org date:>=2026-11'
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    filter: Option<Filter>,

    /// Fail only on findings that are not in this baseline
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Accept what is flagged now, unless it is marked malicious, and rewrite the baseline
    #[arg(long)]
    update_baseline: bool,

    /// Leave all message text out of the output, and the names of files that may repeat it
    #[arg(long)]
    redact: bool,

    /// Scan only share K of N, as in 3/8. The N shares together are the whole
    #[arg(long, value_name = "K/N")]
    #[arg(value_parser = |text: &str| text.parse().map(|shard: Shard| (shard, text.to_owned())))]
    shard: Option<(Shard, String)>,

    /// Save the flagged messages, or what the filter picks, with their hashes in this new folder
    #[arg(long, value_name = "DIR", conflicts_with = "redact")]
    evidence: Option<PathBuf>,

    /// With --evidence, save their attachments too, under safe names
    #[arg(long)]
    attachments: bool,

    /// Name every file that was skipped as no mail, with the reason
    #[arg(long)]
    list_skipped: bool,

    /// Fetch from IMAP and ask the judge afresh, and keep nothing
    #[arg(long)]
    no_cache: bool,

    #[command(flatten)]
    sources: super::sources::Options,

    #[command(flatten)]
    judge: super::judge::Options,
}

pub fn run(args: &Args, shared: &Shared) -> Result<Status> {
    shared.format.check_redaction(args.redact)?;
    if shared.format == Format::Purge && args.shard.is_some() {
        bail!(
            "a purge list must see all the mail to warn of a shared Message-ID, so it takes no --shard"
        );
    }
    if args.sources.watch {
        ensure!(shared.format.streams(), "--watch never ends, so it prints text, jsonl or csv");
        ensure!(
            !args.writes_files(),
            "--watch never ends, so it writes no evidence and no baseline"
        );
    }
    let scanner = shared.scanner()?;
    let roots: Vec<Locator> = args.sources.roots(&args.paths, args.no_cache)?;
    let (baseline, marks) = (args.read_baseline(&roots)?, args.read_marks(shared)?);
    let (judge, policy) = (args.judge.judge(&scanner, args.no_cache)?, shared.policy()?);
    let shape = args.shape(shared, &scanner, marks.is_none());
    let shape = Shape { judge: judge.as_ref().map(Judge::describe), ..shape };
    let judging = judge.map(|judge| Judging::new(judge, &roots, &scanner, shared)).transpose()?;
    let jobs = shared.jobs().max(judging.as_ref().map_or(0, Judging::jobs));
    let (format, paint) = (shared.format, shared.paint());
    let evidence = |folder: &PathBuf| {
        Evidence::start(folder, args.attachments, &roots)
            .with_context(|| format!("--evidence {}", folder.display()))
    };
    let needs_entities = args.filter.as_ref().is_some_and(Filter::uses_entities);
    let scan = Scan {
        args,
        shared,
        scanner: scanner
            .skip_entities(!needs_entities && (args.redact || !format.lists_entities())),
        judging,
        layout: Layout { format, shape: &shape, roots: &roots, policy: &policy, paint },
        baseline,
        marks: marks.unwrap_or_default(),
        evidence: args.evidence.as_ref().map(evidence).transpose()?,
        passed_over: AtomicBool::new(false),
    };
    let (watch, is_watching) = (args.sources.watch(&roots)?, args.sources.watch);
    let mut writer = Writer::new(BufWriter::with_capacity(1 << 16, io::stdout()), scan.layout)?;
    if is_watching {
        writer.go_live()?;
    }
    let (mut coverage, mut ledger) = (Coverage::default(), Ledger::default());
    let (mut flagged, mut written, progress) = (false, Ok(()), Progress::new());
    let (mut exhibits, mut unsaved) = (Vec::new(), 0);
    let is_at_terminal = io::stdout().is_terminal();
    // A terminal has shown standard error too.
    let is_told = format == Format::Text && is_at_terminal;
    let redactor = args.redact.then_some(Redactor(&roots));
    let sink = |result: Result<Outcome, Gap>| {
        match result {
            Ok(mut outcome) => {
                ledger.add(&mut outcome);
                match outcome.exhibits {
                    Ok(saved) => exhibits.extend(saved),
                    Err(failure) => {
                        unsaved += 1;
                        progress.aside(|| warn(failure));
                    }
                }
                coverage.totals.count_opinion(None, outcome.judge.as_ref());
                let is_unjudged = outcome.judge.is_some_and(|it| it.injection.is_none());
                if let Some(Partial { locator, unread }) =
                    outcome.partial.as_ref().filter(|_| is_unjudged)
                {
                    let cause = if args.redact { "not judged" } else { unread };
                    progress.aside(|| warn(format_args!("{locator}: {cause}")));
                }
                coverage.totals.with_pictures += usize::from(outcome.has_pictures);
                coverage.add_message(outcome.verdict, outcome.excused, outcome.partial);
                match outcome.wanted {
                    true => coverage.sifted.add(outcome.judgement, outcome.baselined),
                    false => coverage.sifted.filtered_out += 1,
                }
                flagged |= outcome.fails;
                if !matches!(outcome.entry, Entry::None) && written.is_ok() {
                    let push = || writer.push(outcome.entry);
                    written = if is_at_terminal { progress.aside(push) } else { push() };
                }
            }
            Err(mut gap) => {
                redactor.inspect(|redactor| redactor.gap(&mut gap));
                if let Gap::Failed(failure) = &gap {
                    progress.aside(|| warn(failure));
                }
                coverage.add_gap(gap);
                if is_watching && !is_told {
                    written = written
                        .as_ref()
                        .map_err(|it| it.kind().into())
                        .and_then(|()| writer.fail(&mut coverage));
                }
            }
        }
        if !is_watching {
            progress.show(&coverage.totals);
        }
        // Where nobody reads on, the exit status and an update must still speak for all the mail.
        let goes_on = |error: &io::Error| {
            is_closed(error) && !is_watching && (!flagged || args.writes_files())
        };
        match written.as_ref().err().is_none_or(goes_on) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    };
    let is_whole = match watch {
        Some(watch) => watching::follow(watch, jobs, &scan, sink)?,
        None => {
            mailbox::run(roots.clone(), jobs, &scan, sink);
            true
        }
    };
    drop(progress);
    if !is_whole {
        coverage.cut_short(
            &roots
                .iter()
                .map(|root| redactor.map_or(root.clone(), |it| it.locator(root)))
                .collect::<Vec<_>>(),
        );
    }
    let (totals, caveat) = (coverage.totals, writer.caveat());
    if let Err(error) =
        written.and_then(|()| if is_told { Ok(()) } else { writer.finish(&coverage) })
        && !(args.writes_files() && is_closed(&error))
    {
        return unless_closed(Err(error)).map(|()| Status::of(flagged, totals.has_failures()));
    }
    report_skips(&coverage.skipped, args.list_skipped);
    caveat.into_iter().for_each(warn);
    if let Some(evidence) = &scan.evidence {
        warn(evidence.finish(&exhibits)?);
        ensure!(unsaved == 0, "the evidence lacks {}", count(unsaved, "message"));
    }
    let passed_over = scan.passed_over.load(Ordering::Relaxed);
    if totals.found == 0 && !passed_over && !is_watching {
        let root = redactor.map_or(roots[0].clone(), |redactor| redactor.locator(&roots[0]));
        bail!("no message was found in {root}");
    }
    ledger.settle(scan, &coverage)?;
    if let Some(word) = args.paths[0].to_str().filter(|_| totals.scanned == 0 && !passed_over) {
        suggest_command(word);
    }
    if !shape.line().is_empty() {
        warn(format_args!("settings: {}", shape.line()));
    }
    totals.picture_hint().into_iter().for_each(warn);
    warn(totals);
    Ok(Status::of(flagged, totals.has_failures()))
}

fn is_closed(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

impl Args {
    fn writes_files(&self) -> bool {
        self.update_baseline || self.evidence.is_some()
    }

    /// An update may start a baseline, though not among the mail.
    fn read_baseline(&self, roots: &[Locator]) -> Result<Baseline> {
        let is_new = |path: &PathBuf| match path.metadata() {
            Ok(file) => file.is_file() && file.len() == 0,
            Err(_) => !path.is_symlink(),
        };
        match &self.baseline {
            None if self.update_baseline => bail!("--update-baseline needs --baseline FILE"),
            None => Ok(Baseline::default()),
            Some(path) if self.update_baseline && is_new(path) => {
                check_place(path, roots).with_context(|| format!("baseline {}", path.display()))?;
                Ok(Baseline::default())
            }
            Some(path) => Baseline::load(path),
        }
    }

    /// `None` if the store cannot be read, and the marks would only have been shown.
    fn read_marks(&self, shared: &Shared) -> Result<Option<Marks>> {
        let decide = self.filter.as_ref().is_some_and(Filter::uses_marks)
            || self.baseline.is_some()
            || matches!(shared.format, Format::Baseline | Format::Purge);
        match Store::read_usual().context("the triage marks cannot be read") {
            Err(error) if !decide => {
                warn(format_args!("{error:#}"));
                Ok(None)
            }
            marks => marks.map(Some),
        }
    }

    fn shape(&self, shared: &Shared, scanner: &Scanner, marks_unread: bool) -> Shape {
        // The lines of all shares together must be those of the whole.
        let is_joined = matches!(shared.format, Format::Jsonl | Format::Csv);
        let shape = Shape {
            filter: self.filter.as_ref().map(|filter| filter.query().into()),
            baseline: self.baseline.as_ref().map(|path| path.display().to_string()),
            shard: self.shard.as_ref().filter(|_| !is_joined).map(|(_, text)| text.clone()),
            redact: self.redact,
            marks_unread,
            ..shared.shape(scanner)
        };
        if self.redact { shape.without_mail_text() } else { shape }
    }
}

fn report_skips(skipped: &[Skip], in_full: bool) {
    if in_full {
        skipped.iter().for_each(|skip| warn(format_args!("skipped {skip}")));
    } else if !skipped.is_empty() {
        let mut names: Vec<_> = skipped.iter().take(SKIPS_NAMED).map(Skip::name).collect();
        names.extend((skipped.len() > SKIPS_NAMED).then(|| "…".into()));
        let (files, names) = (count(skipped.len(), "file"), names.join(", "));
        warn(format_args!("skipped {files} as no mail ({names}); --list-skipped says why"));
    }
}

/// `pf adit` is read as a path, and fails as one.
fn suggest_command(word: &str) {
    let definition = definition();
    let hint = suggestion(word, definition.get_subcommands().map(clap::Command::get_name));
    if hint.starts_with("did you mean") && word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        warn(format_args!("if `{word}` is a command, {hint}"));
    }
}
