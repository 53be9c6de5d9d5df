//! `pf hook`

use std::io::{self, IsTerminal};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow, bail};
use serde_json::{Map, json};

use super::check::bytes_in;
use super::options::Shared;
use super::{Status, say};
use crate::formats::json::to_json;
use crate::hook::{self, EVENTS, Event};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the settings to paste into Claude Code's settings.json
    #[arg(long)]
    print_config: bool,
}

pub fn run(args: &Args, shared: &Shared) -> Result<Status> {
    if args.print_config {
        return say(&settings(shared)?).map(|()| Status::Clean);
    } else if io::stdin().is_terminal() {
        bail!(
            "Claude Code runs this command; `pf hook --print-config` prints the settings for that"
        );
    }
    let input = String::from_utf8_lossy(&bytes_in("-".as_ref())?).into_owned();
    let input = input.trim_start_matches('\u{feff}');
    let event = Event::parse(input).inspect_err(|_| hook::note_failure(input))?;
    let answer = AssertUnwindSafe(|| event.answer(shared.guard()?, &hook::folder()?));
    let answer = catch_unwind(answer).unwrap_or_else(|_| Err(anyhow!("internal error")));
    let answer = answer.unwrap_or_else(|error| {
        hook::note_failure(input);
        event.fail_closed(&error)
    });
    if !answer.is_null() {
        say(&to_json(&answer))?;
    }
    Ok(Status::Clean)
}

/// Paths are written in full: a hook that is not found lets every call through.
fn settings(shared: &Shared) -> Result<String> {
    let quote = |word: String| {
        let is_plain =
            word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-,".contains(&byte));
        if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    let program = [std::env::current_exe()?.to_string_lossy().into(), "hook".into()];
    let command =
        program.into_iter().chain(shared.as_arguments()?).map(quote).collect::<Vec<_>>().join(" ");
    let handlers =
        json!([{"hooks": [{"type": "command", "command": command, "onFailure": "block"}]}]);
    let hooks: Map<_, _> =
        EVENTS.iter().map(|event| (event.to_string(), handlers.clone())).collect();
    Ok(serde_json::to_string_pretty(&json!({"hooks": hooks}))?)
}
