//! The options that every subcommand takes.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::detect::{Rules, Thresholds, Verdict};
use crate::fence::Fence;
use crate::gate::{Decision, Guard, Policy, Profile};
use crate::home;
use crate::ocr::Ocr;
use crate::report::{Format, Paint, Shape};
use crate::scan::{Report, Scanner};
use crate::text::Kind;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// What the input is
    #[arg(
        long = "type",
        value_name = "TYPE",
        global = true,
        default_value = "auto",
        ignore_case = true
    )]
    #[arg(value_parser = named::<Kind>(&["auto", "email", "html", "text", "tools"]))]
    pub kind: Kind,

    /// What makes the exit status 1
    #[arg(long, value_name = "LEVEL", global = true, default_value = "review", ignore_case = true)]
    pub fail_on: FailOn,

    /// Add the rules and allows in this TOML file; may be given more than once
    #[arg(long, value_name = "FILE", global = true)]
    pub rules: Vec<PathBuf>,

    /// Your own mail servers, as Authentication-Results names them, with commas between
    #[arg(long, value_name = "NAMES", global = true, value_delimiter = ',')]
    authserv: Vec<String>,

    /// Codes or rule ids to ignore, with commas between; `all` turns detection off
    #[arg(long, value_name = "NAMES", global = true, value_delimiter = ',')]
    ignore: Vec<String>,

    /// The score that gets `review`
    #[arg(long, value_name = "SCORE", global = true, default_value = "25")]
    pub review_at: u32,

    /// The score that gets `block`
    #[arg(long, value_name = "SCORE", global = true, default_value = "50")]
    pub block_at: u32,

    /// The gate's policy, in TOML or JSON
    #[arg(long, value_name = "FILE", global = true)]
    pub policy: Option<PathBuf>,

    /// The gate's profile [default: the policy's, or strict]
    #[arg(long, global = true, ignore_case = true)]
    #[arg(value_parser = named::<Profile>(&["strict", "intent"]))]
    pub profile: Option<Profile>,

    /// Read the text in pictures with tesseract, and QR codes
    #[arg(long, global = true)]
    ocr: bool,

    /// The languages for that, by tesseract's names, with commas between
    #[arg(long, value_name = "NAMES", global = true, value_delimiter = ',', default_value = "eng")]
    pub ocr_languages: Vec<String>,

    /// Keep one-time codes and sign-in links from the model: in pf fence, pf mcp and pf hook
    #[arg(long, global = true)]
    pub mask_secrets: bool,

    /// How many threads to scan with [default: one for each core]
    #[arg(short, long, value_name = "N", global = true)]
    jobs: Option<NonZeroUsize>,

    /// The output format
    #[arg(long, global = true, default_value = "text", ignore_case = true)]
    pub format: Format,

    /// The same as --format json
    #[arg(long, global = true)]
    pub json: bool,

    /// Use no colour (also --no-color, or NO_COLOR in the environment)
    #[arg(long, global = true, alias = "no-color")]
    no_colour: bool,

    /// Take defaults from this file, not from prompt-fence/config.toml in the config folder
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,

    /// Read no config file
    #[arg(long, global = true, conflicts_with = "config")]
    pub no_config: bool,

    /// `--format` was on the command line, not only in the config file.
    #[arg(skip)]
    pub format_typed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    /// A review or a block; for calls, a confirm or a block
    Review,
    /// Only a block
    Block,
    /// Like review, and also anything that was not read in full
    Incomplete,
}

impl FailOn {
    pub fn is_met_by_decision(self, decision: Decision) -> bool {
        decision >= if self == Self::Block { Decision::Block } else { Decision::Confirm }
    }

    pub fn is_met_by(self, report: &Report) -> bool {
        match self {
            Self::Review => report.verdict != Verdict::Allow,
            Self::Block => report.verdict == Verdict::Block,
            Self::Incomplete => report.verdict != Verdict::Allow || !report.complete,
        }
    }
}

/// Reads one of the library's enums by its JSON names, so that the library needs no clap.
pub fn named<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| -> Result<T, serde::de::value::Error> {
        T::deserialize(name.to_lowercase().into_deserializer())
    })
}

fn warn_if_empty(what: &str, path: &Path) {
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
        super::warn(format_args!("{what} {} is empty, so the defaults apply", path.display()));
    }
}

impl Shared {
    pub fn scanner(&self) -> Result<Scanner> {
        self.rules.iter().for_each(|path| warn_if_empty("rules", path));
        self.scanner_with(super::rule_files::read_all(&self.rules)?)
    }

    pub fn scanner_with(&self, rules: Rules) -> Result<Scanner> {
        let mut scanner =
            Scanner::new().rules(rules).review_at(self.review_at).block_at(self.block_at);
        if self.ocr {
            scanner.eyes = Some(Arc::new(Ocr::new(&self.ocr_languages).context("--ocr")?));
        }
        scanner.servers = self.authserv.iter().map(|name| name.trim().to_lowercase()).collect();
        self.ignore
            .iter()
            .map(String::as_str)
            .try_fold(scanner, Scanner::ignore)
            .context("--ignore")
    }

    /// What these options do to a report.
    pub fn shape(&self, scanner: &Scanner) -> Shape {
        Shape {
            rules: scanner.rules.clone(),
            ignore: scanner.ignored.clone(),
            review_at: self.review_at,
            block_at: self.block_at,
            kind: self.kind,
            fail_on: match self.fail_on {
                FailOn::Review => "review",
                FailOn::Block => "block",
                FailOn::Incomplete => "incomplete",
            },
            policy: self.policy.as_ref().map(|path| path.display().to_string()),
            profile: self.profile,
            ocr: self.ocr.then(|| self.ocr_languages.join(",")),
            ..Shape::default()
        }
    }

    /// Reads the policy file afresh.
    pub fn policy(&self) -> Result<Policy> {
        let read = |path: &PathBuf| {
            let policy = || anyhow::Ok(Policy::from_bytes(&std::fs::read(path)?)?);
            policy().with_context(|| format!("policy {}", path.display()))
        };
        let mut policy = self.policy.as_ref().map(read).transpose()?.unwrap_or_default();
        policy.profile = self.profile.unwrap_or(policy.profile);
        let own =
            [self.policy.clone(), self.config.clone(), home::config().ok(), home::data().ok()];
        let own = own.into_iter().flatten().chain(self.rules.iter().cloned());
        let own = own.filter_map(|path| std::path::absolute(path).ok());
        policy.protected = own.map(|path| path.to_string_lossy().into()).collect();
        Ok(policy)
    }

    /// A guard that has read nothing.
    pub fn guard(&self) -> Result<Guard> {
        self.policy.iter().for_each(|path| warn_if_empty("policy", path));
        Ok(Guard::new().policy(self.policy()?).fence(self.fence()?))
    }

    pub fn fence(&self) -> Result<Fence> {
        Ok(Fence::new().scanner(self.scanner()?).mask_secrets(self.mask_secrets))
    }

    /// The words that give another `pf` these settings. Paths are written in full, since it runs elsewhere.
    pub fn as_arguments(&self) -> Result<Vec<String>> {
        self.policy()?;
        let mut options: Vec<(&str, String)> = Vec::new();
        let files = [
            ("policy", self.policy.as_slice()),
            ("config", self.config.as_slice()),
            ("rules", &self.rules),
        ];
        for (option, paths) in files {
            for path in paths {
                options.push((option, std::path::absolute(path)?.to_string_lossy().into()));
            }
        }
        let ignored = self.scanner()?.ignored;
        options.extend(self.profile.map(|profile| ("profile", profile.as_str().into())));
        options.extend((!ignored.is_empty()).then(|| ("ignore", ignored.join(","))));
        // A usual value may be there to overrule the config file.
        let was_typed =
            |option: &str| std::env::args_os().any(|it| it.to_string_lossy().contains(option));
        let usual = Thresholds::default();
        for (option, score, usual) in
            [("review-at", self.review_at, usual.review), ("block-at", self.block_at, usual.block)]
        {
            options
                .extend((score != usual || was_typed(option)).then(|| (option, score.to_string())));
        }
        let switches = [(self.mask_secrets, "--mask-secrets"), (self.no_config, "--no-config")];
        let switches = switches.into_iter().filter(|it| it.0).map(|it| it.1.to_owned());
        Ok(options
            .into_iter()
            .flat_map(|(option, value)| [format!("--{option}"), value])
            .chain(switches)
            .collect())
    }

    pub fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().ok();
        self.jobs.or_else(cores).map_or(1, NonZeroUsize::get).min(512)
    }

    pub fn wants_colour(&self) -> bool {
        !self.no_colour && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }

    pub fn paint(&self) -> Paint {
        Paint { colour: self.wants_colour() && std::io::stdout().is_terminal() }
    }

    /// For the commands that print only text or JSON: whether JSON is wanted.
    pub fn wants_json(&self) -> Result<bool> {
        match self.format {
            Format::Json | Format::Jsonl => Ok(true),
            Format::Text => Ok(false),
            _ if self.format_typed => bail!("this command prints text, json or jsonl"),
            _ => Ok(false),
        }
    }
}
