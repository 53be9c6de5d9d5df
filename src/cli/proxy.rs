//! `pf proxy`

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::approve::{confirm, ensure_a_person};
use super::check::bytes_in;
use super::options::Shared;
use super::{Status, say, warn};
use crate::formats::charset::decode_text;
use crate::formats::json::to_json;
use crate::proxy::{Conversation, Pins, Proxy};
use crate::text::{count, printable};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The server's command and its arguments
    #[arg(last = true, value_name = "COMMAND", required_unless_present = "print_config")]
    command: Vec<String>,

    /// Share a conversation under this name [default: with the other proxies of this client]
    #[arg(long, value_name = "NAME")]
    session: Option<String>,

    /// Keep the conversation in this file, which pf replay opens. It goes on from what is there
    #[arg(long, value_name = "FILE", conflicts_with = "session")]
    log: Option<PathBuf>,

    /// Let the model see one-time codes and sign-in links
    #[arg(long)]
    show_secrets: bool,

    /// Show the server's tools that are withheld, and ask whether to accept each
    #[arg(long)]
    review_tools: bool,

    /// Print this client configuration with each of its stdio servers behind the proxy
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    print_config: Option<PathBuf>,
}

pub fn run(args: &Args, shared: &Shared) -> Result<Status> {
    if let Some(path) = &args.print_config {
        let wrapped = wrapped(path, args, shared).with_context(|| path.display().to_string())?;
        return say(&serde_json::to_string_pretty(&wrapped)?).map(|()| Status::Clean);
    }
    let pins = Pins::of(&args.command)?;
    if args.review_tools {
        return review(&pins);
    }
    ensure!(
        !(args.show_secrets && shared.mask_secrets),
        "--show-secrets contradicts --mask-secrets, or that key in the config file"
    );
    let mut guard = shared.guard()?;
    guard.fence.mask_secrets = !args.show_secrets;
    let log = args.log.clone().map_or_else(|| Conversation::place(args.session.as_deref()), Ok)?;
    let conversation = Conversation::open(&log, guard)?;
    let (program, arguments) = args.command.split_first().context("name the server after --")?;
    let server =
        Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let server = server.with_context(|| format!("{program} could not be started"))?;
    warn(format_args!("the log is {}", conversation.path.display()));
    let status = Proxy::new(conversation, pins).serve(server, warn)?;
    ensure!(status.code().is_none_or(|code| code == 0), "the server ended with {status}");
    Ok(Status::Clean)
}

fn review(pins: &Pins) -> Result<Status> {
    ensure_a_person()?;
    let withheld = pins.withheld()?;
    say(&format!("That command has {} withheld.", count(withheld.len(), "tool")))?;
    for (name, pin) in withheld {
        let Some((tool, why)) = pin.withheld else { continue };
        let before =
            pin.accepted.map(|old| format!("\nwas: {}", to_json(&old))).unwrap_or_default();
        say(&format!(
            "\n{}: {}{before}\nnow: {}",
            printable(&name),
            printable(&why),
            to_json(&tool)
        ))?;
        if confirm("Accept it? The model sees it once the client lists the tools again.")? {
            pins.approve(name, tool)?;
        }
    }
    Ok(Status::of(!pins.withheld()?.is_empty(), false))
}

fn wrapped(path: &Path, args: &Args, shared: &Shared) -> Result<Value> {
    let mut config: Value =
        serde_json::from_str(&decode_text(&bytes_in(path)?)).context("it is not plain JSON")?;
    let mut words = vec!["proxy".to_owned()];
    words.extend(shared.as_arguments()?);
    words.extend(args.session.iter().flat_map(|name| ["--session".into(), name.clone()]));
    if let Some(log) = &args.log {
        words.extend(["--log".into(), std::path::absolute(log)?.to_string_lossy().into()]);
    }
    words.extend(args.show_secrets.then(|| "--show-secrets".into()));
    words.push("--".into());
    if wrap_servers(&mut config, &std::env::current_exe()?.to_string_lossy(), &words) == 0 {
        bail!("it has no `mcpServers` or `servers`");
    }
    Ok(config)
}

/// Gives how many servers there are, at any depth.
fn wrap_servers(config: &mut Value, program: &str, words: &[String]) -> usize {
    let mut found = 0;
    for (key, value) in config.as_object_mut().into_iter().flatten() {
        if !["mcpServers", "servers", "context_servers"].contains(&&**key) {
            found += wrap_servers(value, program, words);
            continue;
        }
        for (name, server) in value.as_object_mut().into_iter().flatten() {
            found += 1;
            let own = server.get("args").map_or(Some(Vec::new()), |args| args.as_array().cloned());
            let Some((command, own)) = server["command"].as_str().map(String::from).zip(own) else {
                warn(format_args!("{name} is not a stdio server, and stays unprotected"));
                continue;
            };
            if Path::new(&command).file_stem().is_some_and(|stem| stem == "pf")
                || command == program
            {
                continue;
            }
            server["args"] =
                words.iter().chain([&command]).map(|it| Value::from(&**it)).chain(own).collect();
            server["command"] = program.into();
        }
    }
    found
}
