//! `pf check`

use std::io::{self, BufRead, IsTerminal, Read};
use std::mem::take;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::options::Shared;
use super::{Status, say, warn};
use crate::formats::charset::decode_text;
use crate::formats::json::to_json;
use crate::gate::{Call, Decision, Guard};
use crate::hook::{self, State};
use crate::mailbox::{self, Gap, Locator, Record, Scan};
use crate::report::{answer_text, ruling_text};

const PIPE_WAIT: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("subject").args(["call", "answer"]).required(true)))]
pub struct Args {
    /// What the agent has read: files, mailboxes or locators [default: standard input, if piped]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The call to judge, as {"tool":…,"args":…} or {"name":…,"arguments":…}
    #[arg(long, value_name = "JSON")]
    call: Option<String>,

    /// A file with the model's answer, to check in place of a call; - for standard input
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,

    /// Keep what was read, typed and called under this name, for later checks
    #[arg(long, value_name = "NAME")]
    session: Option<String>,

    /// What the person typed
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    trust: Vec<String>,

    /// A file with the system prompt, which the answer must not repeat
    #[arg(long, value_name = "FILE", conflicts_with = "call")]
    system_prompt: Option<PathBuf>,

    /// A token from the system prompt, which the answer must not hold
    #[arg(long, value_name = "TOKEN", conflicts_with = "call")]
    canary: Vec<String>,

    /// Report every link in the answer
    #[arg(long, conflicts_with = "call")]
    any_link: bool,
}

pub fn run(args: &Args, shared: &Shared) -> Result<Status> {
    let json = shared.wants_json()?;
    let call: Option<Call> = args.call.as_deref().map(str::parse).transpose().context("--call")?;
    let open = |name| State::open(&hook::folder()?, &format!("check {name}"), shared.guard()?);
    let mut state = args.session.as_ref().map(open).transpose()?;
    state.iter().filter_map(|state| state.damage.as_ref()).for_each(warn);
    let guard =
        state.as_mut().map_or_else(|| shared.guard(), |state| Ok(take(&mut state.guard)))?;
    let mut guard = guard.report_any_link(args.any_link);
    args.trust.iter().for_each(|text| guard.trust(text));
    let files = args.files_or_pipe(&mut guard);
    let failed = read(&files, shared, &mut guard)?;
    let mut ruling = call.as_ref().map(|call| guard.check(call));
    if let Some(state) = &mut state {
        state.guard = guard.clone();
        state.save()?;
        hook::expire(&hook::folder()?);
    }
    let decision = if let Some((call, ruling)) = call.zip(ruling.as_mut()) {
        let is_uncounted = state.is_none() && ruling.decision == Decision::Allow;
        if let Some((key, cap)) = guard.caps_on(&call).first().filter(|_| is_uncounted) {
            (ruling.decision, ruling.rule) = (Decision::Confirm, "caps".into());
            ruling.reason = format!(
                "The policy has a cap of {cap} for `{key}`, and without --session earlier calls are not known. Allow it?"
            );
        }
        say(&if json { to_json(&ruling) } else { ruling_text(&call, ruling, shared.paint()) })?;
        ruling.decision
    } else {
        guard.system_prompt(
            &args.system_prompt.as_deref().map(text_in).transpose()?.unwrap_or_default(),
        );
        args.canary.iter().for_each(|token| guard.watch_for(token));
        let report = guard
            .check_answer(&args.answer.as_deref().map(text_in).transpose()?.unwrap_or_default());
        say(&if json { to_json(&report) } else { answer_text(&report, shared.paint()) })?;
        report.decision
    };
    Ok(Status::of(shared.fail_on.is_met_by_decision(decision), failed))
}

impl Args {
    /// The files that were named, or else standard input if anything comes through it.
    fn files_or_pipe(&self, guard: &mut Guard) -> Vec<PathBuf> {
        let is_stdin = |path: &PathBuf| path == Path::new("-");
        let is_taken = self.answer.iter().chain(&self.system_prompt).any(is_stdin);
        if !self.files.is_empty() || is_taken || io::stdin().is_terminal() {
            return self.files.clone();
        }
        // A caller may have left its own idle pipe there, which would never end.
        let (sender, first) = mpsc::channel();
        std::thread::spawn(move || {
            sender.send(io::stdin().lock().fill_buf().map(<[u8]>::is_empty).ok())
        });
        match first.recv_timeout(PIPE_WAIT) {
            Ok(Some(true)) => return Vec::new(),
            Ok(_) => return vec!["-".into()],
            Err(_) => guard.ingest_unknown(),
        }
        warn(
            "standard input is open and silent, and counts as unknown content: give `-` to wait for it, or close it",
        );
        Vec::new()
    }
}

/// Has the guard read `files`, and says whether any failed. One that did still counts as read.
fn read(files: &[PathBuf], shared: &Shared, guard: &mut Guard) -> Result<bool> {
    let (mut failed, task) =
        (false, Scan { scanner: shared.scanner()?, kind: shared.kind, then: |record| record });
    mailbox::run(
        files.iter().map(|path| Locator::parse(path)).collect(),
        shared.jobs(),
        &task,
        |result| {
            match result {
                Ok(Record { message, scanned, .. }) => {
                    guard.remember(&scanned, &message.origin.locator.to_string())
                }
                Err(Gap::Skipped(_)) => {}
                Err(Gap::Failed(failure)) => {
                    warn(failure);
                    guard.ingest_unknown();
                    failed = true;
                }
            }
            ControlFlow::Continue(())
        },
    );
    Ok(failed)
}

fn text_in(path: &Path) -> Result<String> {
    Ok(decode_text(&bytes_in(path).with_context(|| path.display().to_string())?).into())
}

pub fn bytes_in(path: &Path) -> io::Result<Vec<u8>> {
    if path != Path::new("-") {
        return std::fs::read(path);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
