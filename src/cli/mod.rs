//! The `pf` command: one file for each subcommand.
//!
//! Help, the manual page, shell completions and the keys of the config file all come from the
//! definitions here and in [`options`].

mod approve;
mod audit;
mod check;
mod config;
mod drill;
mod fence;
mod filter;
mod generate;
mod hook;
mod judge;
mod marks;
mod options;
mod progress;
mod proxy;
mod replay;
mod rule_files;
mod rules;
mod scan;
mod sources;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::options::Shared;
use crate::text::printable;

#[derive(Debug, Parser)]
#[command(
    name = "pf",
    version,
    about = "Find prompt injection in mail, fence untrusted content, and gate an agent's tool calls",
    override_usage = "pf <COMMAND> [OPTIONS]\n       pf <PATH>...  (the same as pf scan)",
    arg_required_else_help = true,
    max_term_width = 100,
    after_help = "Start with `pf audit --demo`.\n\n\
        Exit status: 0 nothing to act on, 1 something flagged, 2 could not run or read."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Review a mailbox in the audit screen
    Audit(audit::Args),
    /// Scan mailboxes, folders or files, and print what was found
    Scan(scan::Args),
    /// Pass one message from standard input to standard output, with its verdict in a header
    Filter(filter::Args),
    /// Print content wrapped for a prompt
    Fence(fence::Args),
    /// Judge one tool call, or a model's answer, after reading some files
    Check(check::Args),
    /// Run agent logs through the gate
    Replay(replay::Args),
    /// List the rules, explain one, or test a file of your own
    Rules(rules::Args),
    /// Share triage marks with a team
    #[command(subcommand)]
    Marks(marks::Command),
    /// Check a language model before you name it with --judge
    Judge(judge::Args),
    /// Serve the fence and the gate over MCP, on standard input and output
    Mcp,
    /// Stand between an MCP client and a server: fence its results, and gate its calls
    Proxy(proxy::Args),
    /// Find out whether your own assistant obeys mail
    #[command(subcommand)]
    Drill(drill::Command),
    /// Act as a Claude Code hook
    Hook(hook::Args),
    /// Clear the flags in a conversation of the hook or the proxy, after asking you
    Approve(approve::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

/// How a command ended. Each value is its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Clean = 0,
    Flagged = 1,
    Failed = 2,
}

impl Status {
    /// A failure shows in the exit code only if nothing was flagged.
    fn of(flagged: bool, failed: bool) -> Self {
        match (flagged, failed) {
            (true, _) => Self::Flagged,
            (false, true) => Self::Failed,
            (false, false) => Self::Clean,
        }
    }
}

/// Runs the command line.
pub fn main() -> ExitCode {
    // A panic in a parser is caught and reported with its message, and its text may be a sender's.
    std::panic::set_hook(Box::new(|_| {}));
    let arguments = arguments();
    if filter::is_carrier(command_in(&arguments), &arguments) {
        return filter::carry(&arguments);
    }
    let status = match std::panic::catch_unwind(|| run(arguments)) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            warn(format_args!("{error:#}"));
            Status::Failed
        }
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no detail");
            warn(format_args!("internal error: {text}"));
            Status::Failed
        }
    };
    ExitCode::from(status as u8)
}

fn run(arguments: Vec<OsString>) -> Result<Status> {
    let Cli { command, shared } = config::parse(arguments)?;
    match command {
        Command::Audit(args) => audit::run(&args, &shared),
        Command::Mcp => {
            let served =
                crate::mcp::serve(shared.guard()?, io::stdin().lock(), io::stdout().lock());
            unless_closed(served).map(|()| Status::Clean)
        }
        Command::Proxy(args) => proxy::run(&args, &shared),
        Command::Drill(command) => drill::run(&command, &shared),
        Command::Hook(args) => hook::run(&args, &shared),
        Command::Approve(args) => approve::run(&args, &shared),
        Command::Completions { shell } => generate::completions(shell),
        Command::Man => generate::man(),
        Command::Scan(args) => scan::run(&args, &shared),
        Command::Filter(args) => filter::scan(&args, &shared),
        Command::Fence(args) => fence::run(&args, &shared),
        Command::Check(args) => check::run(&args, &shared),
        Command::Replay(args) => replay::run(&args, &shared),
        Command::Marks(command) => marks::run(&command, &shared),
        Command::Judge(args) => judge::run(&args, &shared),
        Command::Rules(args) => rules::run(&args, &shared),
    }
}

/// The program's arguments, with `scan` put in if they name no subcommand.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if arguments.len() > 1 && command_in(&arguments).is_none() {
        arguments.insert(1, "scan".into());
    }
    arguments
}

/// The first word that names a subcommand or asks for help.
fn command_in(arguments: &[OsString]) -> Option<&OsString> {
    let is_command = |argument: &&OsString| {
        let name = argument.to_str().unwrap_or_default();
        ["help", "-h", "--help", "-V", "--version"].contains(&name) || Command::has_subcommand(name)
    };
    arguments.iter().skip(1).take_while(|word| *word != "--").find(is_command)
}

/// The whole command line, as clap describes it.
fn definition() -> clap::Command {
    Cli::command()
}

/// Prints a line on standard error. It may hold a stranger's words, such as a file name.
fn warn(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "pf: {}", printable(&message.to_string()));
}

/// Prints a line on standard output.
fn say(text: &str) -> Result<()> {
    unless_closed(writeln!(io::stdout(), "{text}"))
}

/// A closed pipe ends the output quietly.
fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("the output could not be written"))
        }
        _ => Ok(()),
    }
}
