//! `pf audit`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};

use super::options::Shared;
use super::{Status, rule_files, warn};
use crate::home;
use crate::judge::Judge;
use crate::mailbox::{Address, Locator, source};
use crate::report::Shape;
use crate::text::count;
use crate::tui::{self, Ending, Mailbox, Settings, Theme};

static SAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/sample-maildir");
const SAMPLE_LOG: &str = include_str!("../../examples/agent-log.json");
const SAMPLE_POLICY: &str = include_str!("../../examples/policy.toml");

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Mailboxes, folders, files, locators or imaps://USER@HOST/; - for standard input
    #[arg(value_name = "PATH", required_unless_present = "demo")]
    paths: Vec<PathBuf>,

    /// Open the built-in sample, with its agent log and policy
    #[arg(long, conflicts_with = "paths")]
    demo: bool,

    /// An agent log, to replay with r
    #[arg(long, value_name = "LOG")]
    replay: Option<PathBuf>,

    /// Start with this filter [default: verdict:block,review]
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    filter: Option<String>,

    /// dark, light, high-contrast, colour-blind, one in the config folder's themes, or a file
    #[arg(long, value_name = "NAME", default_value = "dark")]
    theme: String,

    /// Scan everything afresh, and keep no results
    #[arg(long)]
    no_cache: bool,

    /// Leave all message text out of exports
    #[arg(long)]
    redact: bool,

    /// The name that your marks get [default: your login name]
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,

    #[command(flatten)]
    sources: super::sources::Options,

    #[command(flatten)]
    judge: super::judge::Options,
}

pub fn run(args: &Args, shared: &Shared) -> Result<Status> {
    if !io::stdout().is_terminal() {
        bail!("the audit screen needs a terminal; `pf scan` does the same scan without one");
    }
    let (mut shared, mut log) = (shared.clone(), args.replay.clone());
    let mut roots: Vec<Locator> = args.sources.roots(&args.paths, args.no_cache)?;
    roots.iter().try_for_each(|root| source::of(&root.address).check(root))?;
    // The screen reads a message again to show it, so what has no file is given one for now.
    let needs_files = args.demo || roots.iter().any(|root| root.address == Address::Stdin);
    let spool =
        needs_files.then(tempfile::tempdir).transpose().context("there is no temporary folder")?;
    if let Some(folder) = spool.as_ref().map(tempfile::TempDir::path) {
        for root in roots.iter_mut().filter(|root| root.address == Address::Stdin) {
            let path = folder.join("stdin");
            io::copy(&mut io::stdin(), &mut home::create_private_file(&path)?)?;
            root.address = Address::File(path);
        }
        if args.demo {
            roots.push(Locator::file(unpack_sample(folder, &mut log, &mut shared.policy)?));
        }
    }
    let names: Vec<_> = args.paths.iter().map(|path| title(path)).collect();
    let filter =
        args.filter.as_ref().map(|query| query.parse().map(|filter| (query.clone(), filter)));
    let scanner = shared.scanner()?;
    let watch = args.sources.watch(&roots)?;
    let judge = args.judge.judge(&scanner, args.no_cache)?;
    let shape = Shape { judge: judge.as_ref().map(Judge::describe), ..shared.shape(&scanner) };
    let Ending { coverage, unsaved } = tui::run(Settings {
        title: match names.len() {
            0 => "sample".into(),
            1..=3 => names.join(" "),
            more => format!("{} and {} more", names[0], more - 1),
        },
        mailbox: Mailbox {
            roots,
            scanner,
            judge: judge.map(Arc::new),
            ocr_languages: shared.ocr_languages.clone(),
            eyes: Arc::default(),
            kind: shared.kind,
            jobs: shared.jobs(),
            cache: home::cache().ok().filter(|_| !args.no_cache && !needs_files),
        },
        theme: if shared.wants_colour() {
            Theme::named(&args.theme)?
        } else {
            Theme::without_colour()
        },
        filter: filter.transpose().context("--filter")?,
        log,
        watch,
        reviewer: args.reviewer.clone().or_else(login_name).unwrap_or_default(),
        shape: Shape { redact: args.redact, fail_on: Shape::default().fail_on, ..shape },
        rule_files: shared.rules.clone(),
        read_rules: rule_files::read_all,
        read_policy: Box::new(move || shared.policy()),
    })?;
    if coverage.is_unfinished {
        warn("the scan was stopped before its end, so this count is only a part of the mail");
    }
    coverage.totals.picture_hint().into_iter().for_each(warn);
    warn(coverage.totals);
    if let Some((messages, error)) = &unsaved {
        warn(format_args!("the marks on {} were not saved: {error}", count(*messages, "message")));
    }
    let failed = coverage.is_unfinished || coverage.totals.has_failures() || unsaved.is_some();
    Ok(Status::of(false, failed))
}

fn login_name() -> Option<String> {
    ["USER", "LOGNAME", "USERNAME"].iter().find_map(|name| std::env::var(name).ok())
}

fn unpack_sample(
    folder: &Path,
    log: &mut Option<PathBuf>,
    policy: &mut Option<PathBuf>,
) -> Result<PathBuf> {
    for (file, name, text) in
        [(log, "agent-log.json", SAMPLE_LOG), (policy, "policy.toml", SAMPLE_POLICY)]
    {
        std::fs::write(folder.join(name), text)?;
        file.get_or_insert(folder.join(name));
    }
    let maildir = folder.join("sample");
    SAMPLE.extract(&maildir)?;
    Ok(maildir)
}

/// A path as a person writes it, with `~` for the home folder.
fn title(path: &Path) -> String {
    match std::env::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => Path::new("~").join(rest).display().to_string(),
        None => path.display().to_string(),
    }
}
