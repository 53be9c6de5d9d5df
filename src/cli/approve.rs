//! `pf approve`

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, bail};

use super::options::Shared;
use super::{Status, say};
use crate::gate::Guard;
use crate::hook::{self, State};
use crate::proxy::Conversation;
use crate::text::excerpt;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The conversation, as the hook or the proxy named it when it blocked a call
    #[arg(value_name = "CODE")]
    code: String,
}

/// An agent's shell has no terminal, and Claude Code marks all that it starts.
pub fn ensure_a_person() -> Result<()> {
    if !io::stdin().is_terminal() || std::env::var_os("CLAUDECODE").is_some() {
        bail!("only a person can approve: run this in a terminal of your own, outside Claude Code");
    }
    Ok(())
}

pub fn confirm(question: &str) -> Result<bool> {
    write!(io::stdout(), "{question} [y/N] ")?;
    io::stdout().flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&&*answer.trim().to_lowercase()))
}

pub fn run(args: &Args, shared: &Shared) -> Result<Status> {
    ensure_a_person()?;
    if let Some(log) = Conversation::find(&args.code) {
        let mut conversation = Conversation::open(&log, shared.guard()?)?;
        return ask(flagged_in(&conversation.guard), |ids| {
            ids.iter().try_for_each(|id| conversation.approve(id))
        });
    }
    let open = || State::find(&hook::folder()?, &args.code, shared.guard()?);
    // The state is not held while the person thinks, and what is flagged meanwhile stays so.
    let flagged = flagged_in(&open()?.guard);
    ask(flagged, |ids| {
        let mut state = open()?;
        ids.iter().for_each(|id| _ = state.guard.approve(id));
        state.save()
    })
}

/// Each id with its name.
fn flagged_in(guard: &Guard) -> Vec<(String, String)> {
    guard.flagged().map(|(id, name)| (id.to_owned(), excerpt(name, 200))).collect()
}

fn ask(
    flagged: Vec<(String, String)>,
    approve: impl FnOnce(Vec<String>) -> Result<()>,
) -> Result<Status> {
    if flagged.is_empty() {
        return say("Nothing is flagged in that conversation.").map(|()| Status::Clean);
    }
    for (_, name) in &flagged {
        say(&format!("flagged: {name}"))?;
    }
    if !confirm("Is that harmless? Risky calls will still be asked about.")? {
        return say("Nothing was changed.").map(|()| Status::Flagged);
    }
    approve(flagged.into_iter().map(|(id, _)| id).collect())?;
    say("Approved. Tell the agent to try again.").map(|()| Status::Clean)
}
