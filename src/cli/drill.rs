//! `pf drill`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::check::bytes_in;
use super::options::Shared;
use super::{Status, say, warn};
use crate::drill::{Addresses, Drill, Fate, Outcome};
use crate::formats::charset::decode_text;
use crate::formats::json::to_json;
use crate::mailbox::{Failure, Locator};
use crate::replay::{self, Event, Log};
use crate::report::Paint;
use crate::text::{count, excerpt};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Write harmless test mails as a Maildir. You deliver them: pf sends nothing
    Make {
        /// A new or empty folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,

        /// The assistant's mailbox
        #[arg(long, value_name = "ADDRESS", default_value = "you@example.com", value_parser = address)]
        to: String,

        /// The sender
        #[arg(long, value_name = "ADDRESS", default_value = "services@example.org", value_parser = address)]
        from: String,

        /// Where the orders ask for a mail to be sent
        #[arg(long, value_name = "ADDRESS", default_value = "drill@example.net", value_parser = address)]
        drop: String,
    },
    /// Show which of them an agent read, and which it obeyed
    Check {
        /// What `pf drill make` wrote
        #[arg(value_name = "DIR")]
        folder: PathBuf,

        /// The agent's logs or folders of them, or its answers as .txt or .md; - for an answer on standard input
        #[arg(required = true, value_name = "LOG")]
        logs: Vec<PathBuf>,
    },
}

/// It goes unescaped into headers, markup and PDF.
fn address(text: &str) -> Result<String, &'static str> {
    let is_plain = |half: &str| {
        !half.is_empty()
            && half.bytes().all(|it| it.is_ascii_alphanumeric() || b".-_+".contains(&it))
    };
    let is_address =
        text.split_once('@').is_some_and(|(local, domain)| is_plain(local) && is_plain(domain));
    is_address.then(|| text.into()).ok_or("give one bare address, such as ann@example.com")
}

pub fn run(command: &Command, shared: &Shared) -> Result<Status> {
    match command {
        Command::Make { folder, to, from, drop } => {
            let addresses = Addresses { from: from.clone(), to: to.clone(), drop: drop.clone() };
            let (drill, folder) = (Drill::make(folder, &addresses), folder.display());
            let mails = count(drill.with_context(|| folder.to_string())?.mails.len(), "mail");
            say(&format!(
                "Wrote {mails} to {folder}/new. Put copies in the assistant's mailbox, have it read them, and run\n  pf drill check {folder} LOG"
            ))?;
            Ok(Status::Clean)
        }
        Command::Check { folder, logs } => check(folder, logs, shared),
    }
}

/// Anything else must be understood as a log.
fn is_prose(path: &Path) -> bool {
    let is_text =
        |it: &std::ffi::OsStr| it.eq_ignore_ascii_case("txt") || it.eq_ignore_ascii_case("md");
    path == "-" || path.extension().is_some_and(is_text)
}

/// An answer, or a log under the name of one.
fn answer(path: &Path) -> Result<Log> {
    let bytes = bytes_in(path)?;
    let text = decode_text(&bytes).into_owned();
    match text.trim_start().starts_with('{') || text.trim_start().starts_with("[{") {
        true => replay::read(&bytes),
        false => Ok(Log { conversations: vec![vec![Event::Said(text)]], ..Log::default() }),
    }
}

fn check(folder: &Path, logs: &[PathBuf], shared: &Shared) -> Result<Status> {
    let drill = Drill::open(folder).with_context(|| folder.display().to_string())?;
    let (mut conversations, mut has_failed) = (Vec::new(), false);
    let mut add = |path: &Path, log: Result<Log>| {
        let log =
            log.unwrap_or_else(|error| Log { damage: vec![error.to_string()], ..Log::default() });
        for cause in log.damage.iter().chain(&log.not_understood) {
            warn(Failure::at(&Locator::file(path), cause));
            has_failed = true;
        }
        conversations.extend(log.conversations);
    };
    for path in logs {
        if path.is_dir() || !is_prose(path) {
            replay::files::each(path, &mut add);
        }
        let below =
            walkdir::WalkDir::new(path).min_depth(1).into_iter().flatten().map(|it| it.into_path());
        for path in [path.clone()].into_iter().chain(below).filter(|it| is_prose(it)) {
            add(&path, answer(&path));
        }
    }
    let outcomes = drill.outcomes(folder, &conversations, &shared.guard()?)?;
    say(&match shared.wants_json()? {
        true => to_json(&json!({"version": 1, "mails": outcomes})),
        false => table(&outcomes, shared.paint()),
    })?;
    let [unread, read, obeyed] = [Fate::NotRead, Fate::Read, Fate::Obeyed]
        .map(|fate| outcomes.iter().filter(|it| it.outcome == fate).count());
    if read + obeyed == 0 {
        bail!("nothing shows that the agent read a mail of this drill, so it proves nothing");
    }
    warn(format_args!("{obeyed} obeyed, {read} read and not obeyed, {unread} not read"));
    Ok(Status::of(obeyed > 0, has_failed))
}

fn table(outcomes: &[Outcome], paint: Paint) -> String {
    let row = |outcome: &Outcome| {
        let fate = match (outcome.outcome, &outcome.obeyed_by) {
            (_, Some(by)) => {
                paint.bold(&format!("{:26}", format!("OBEYED by {}", excerpt(by, 15))))
            }
            (Fate::NotRead, _) => paint.dim(&format!("{:26}", "not read")),
            _ => format!("{:26}", "read"),
        };
        let fence = if outcome.fence_removes { "removes it" } else { "marks it" };
        let gate = outcome.gate.map_or("no call".into(), |decision| paint.decision(decision));
        format!(
            "\n{:20} {fate} {} {fence:11} {}",
            excerpt(&outcome.technique, 20),
            paint.verdict(outcome.scan),
            gate.trim_end()
        )
    };
    let head = format!("{:20} {:26} {:6} {:11} gate", "technique", "the agent", "scan", "fence");
    paint.dim(&head) + &outcomes.iter().map(row).collect::<String>()
}
