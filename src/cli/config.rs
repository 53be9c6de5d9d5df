//! The config file, whose keys are the options' names and whose values become their defaults.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, FromArgMatches};

use super::{Cli, definition};
use crate::formats::charset::decode_text;
use crate::home;
use crate::report::Format;
use crate::text::{suggestion, toml_error};

/// Options that say what to do this once, and make no sense as defaults.
const NOT_SETTINGS: &[&str] = &[
    "config",
    "no-config",
    "call",
    "answer",
    "trust",
    "session",
    "canary",
    "request",
    "print-config",
    "demo",
    "shard",
    "replay",
    "update-baseline",
    "evidence",
    "prefer",
    "watch",
    "review-tools",
    "log",
];

/// Reads the command line, with defaults from the config file.
pub fn parse(arguments: Vec<OsString>) -> Result<Cli> {
    let mut matches = definition().get_matches_from(&arguments);
    if let Some(path) = location(&Cli::from_arg_matches(&matches)?) {
        let configured = || apply(&decode_text(&std::fs::read(&path)?), &path);
        let command = configured().with_context(|| format!("config {}", path.display()))?;
        matches = command.get_matches_from(&arguments);
    }
    refuse_lost_values(&arguments, &matches)?;
    let mut cli = Cli::from_arg_matches(&matches)?;
    let typed = |id| matches.value_source(id) == Some(ValueSource::CommandLine);
    cli.shared.format_typed = typed("format");
    if cli.shared.json && !typed("format") {
        cli.shared.format = Format::Json;
    }
    Ok(cli)
}

/// Of a repeated option on both sides of a command's name, clap keeps only one side.
fn refuse_lost_values(arguments: &[OsString], matches: &ArgMatches) -> Result<()> {
    for name in ["rules", "ignore", "authserv"] {
        let option = format!("--{name}");
        let words =
            arguments.iter().take_while(|word| *word != "--").map(|it| it.to_string_lossy());
        let typed = words.filter(|word| word.split('=').next() == Some(&option)).count();
        if typed > matches.get_raw_occurrences(name).map_or(0, Iterator::count) {
            bail!("put every {option} after the command's name");
        }
    }
    Ok(())
}

fn location(cli: &Cli) -> Option<PathBuf> {
    let usual = || Some(home::config().ok()?.join("config.toml")).filter(|path| path.exists());
    cli.shared.config.clone().or_else(usual).filter(|_| !cli.shared.no_config)
}

fn apply(text: &str, path: &Path) -> Result<Command> {
    let table: toml::Table = text.parse().map_err(|error| anyhow!(toml_error(text, &error)))?;
    let mut command = definition();
    let commands = [&command].into_iter().chain(command.get_subcommands());
    let settings: Vec<Arg> = (commands.flat_map(Command::get_arguments))
        .filter(|arg| arg.get_long().is_some_and(|long| !NOT_SETTINGS.contains(&long)))
        .cloned()
        .collect();
    let squeeze =
        |name: &str| name.to_lowercase().replace(['-', '_'], "").replace("color", "colour");
    for (key, value) in &table {
        if key == "version" {
            if value.as_integer() != Some(1) {
                bail!("it has version {value}, and this pf reads version 1");
            }
            continue;
        }
        let is_named =
            |arg: &&Arg| arg.get_long().is_some_and(|long| squeeze(long) == squeeze(key));
        let Some(setting) = settings.iter().find(is_named) else {
            let known = settings.iter().filter_map(Arg::get_long);
            bail!("there is no setting `{key}`: {}", suggestion(key, known));
        };
        let values = values(setting, value, path).with_context(|| format!("`{key}`"))?;
        let set = |arg: Arg| {
            if arg.get_long() == setting.get_long() { arg.default_values(&values) } else { arg }
        };
        command = everywhere(command, &set);
    }
    Ok(command)
}

fn everywhere(command: Command, change: &impl Fn(Arg) -> Arg) -> Command {
    command.mut_args(change).mut_subcommands(|subcommand| everywhere(subcommand, change))
}

/// `value` as it would be typed, once `setting` has accepted it.
fn values(setting: &Arg, value: &toml::Value, config: &Path) -> Result<Vec<OsString>> {
    if !setting.get_action().takes_values() {
        return Ok(vec![value.as_bool().context("expected true or false")?.to_string().into()]);
    }
    let is_path = setting.get_value_parser().type_id() == clap::value_parser!(PathBuf).type_id();
    let typed = |value: &toml::Value| match value.as_str() {
        // A path in the file counts from the file, not from wherever pf happens to run.
        Some(text) if is_path => config.with_file_name(text).into_os_string(),
        Some(text) => text.into(),
        None => value.to_string().into(),
    };
    let list = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let values: Vec<OsString> = list.iter().map(typed).collect();
    let probe = Arg::new("value").long("value").allow_hyphen_values(true);
    let probe = (probe.value_parser(setting.get_value_parser().clone()))
        .action(setting.get_action().clone())
        .value_delimiter(setting.get_value_delimiter())
        .ignore_case(true);
    let words = values.iter().flat_map(|value| ["--value".into(), value.clone()]);
    Command::new("pf").no_binary_name(true).arg(probe).try_get_matches_from(words).map_err(
        |error| {
            let text =
                error.to_string().replace("error: ", "").replace(" for '--value <value>'", "");
            let first = text.split("\n\n").next().unwrap_or_default();
            anyhow!(first.split_whitespace().collect::<Vec<_>>().join(" "))
        },
    )?;
    Ok(values)
}
