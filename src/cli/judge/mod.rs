//! `pf judge`, and the options that name a judge to `pf scan` and `pf audit`.

mod check;

use std::num::{NonZeroU16, NonZeroU32};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Status;
use super::options::Shared;
use crate::home;
use crate::judge::{Judge, KEY_VARIABLE, Server};
use crate::scan::Scanner;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Try a model on 100 built-in examples, to see whether it is good enough
    Check(Named),
}

/// Which model, and how to talk to it.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Judge")]
pub struct Named {
    /// Also ask a language model at this OpenAI-compatible API, which is sent the text of the mail.
    /// A key is read from PF_JUDGE_KEY
    #[arg(long, value_name = "URL")]
    judge: Option<String>,

    /// The model's name on that server
    #[arg(long, value_name = "NAME")]
    judge_model: Option<String>,

    /// How many requests may be open at once
    #[arg(long, value_name = "N", default_value = "4")]
    judge_jobs: NonZeroU16,

    /// How long one request may take
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    judge_timeout: NonZeroU32,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Judge")]
pub struct Options {
    #[command(flatten)]
    named: Named,

    /// Judge only this share of the mail: what is flagged, then what the encoder ranks highest
    #[arg(long, value_name = "PERCENT", default_value = "100", value_parser = percentage)]
    judge_top: f64,

    /// Ask no judge, though the config file names one
    #[arg(long)]
    no_judge: bool,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse().ok();
    number.filter(|it| (0.0..=100.0).contains(it)).ok_or("expected a number from 0 to 100")
}

impl Named {
    fn server(&self) -> Result<Option<Server>> {
        let Some(address) = &self.judge else {
            ensure!(self.judge_model.is_none(), "--judge-model needs --judge URL");
            return Ok(None);
        };
        let model = self.judge_model.as_ref().context("--judge needs --judge-model NAME")?;
        let key = std::env::var_os(KEY_VARIABLE).map(|key| key.to_string_lossy().into_owned());
        let timeout = Duration::from_secs(self.judge_timeout.get().into());
        let jobs = usize::from(self.judge_jobs.get()).min(512);
        Server::new(address, model, key, jobs, timeout).map(Some).context("--judge")
    }
}

impl Options {
    pub fn judge(&self, scanner: &Scanner, no_cache: bool) -> Result<Option<Judge>> {
        let Some(server) = (if self.no_judge { None } else { self.named.server()? }) else {
            return Ok(None);
        };
        let ignores = |name: &str| scanner.ignored.iter().any(|it| it == name);
        let is_unranked = ignores("all")
            || ignores("injection_like")
            || ignores("injection_like.instruction") && ignores("injection_like.hidden_request");
        ensure!(
            !is_unranked || self.judge_top % 100.0 == 0.0,
            "--judge-top goes by the encoder's ranking, which --ignore has turned off"
        );
        let folder = home::cache().ok().filter(|_| !no_cache);
        Judge::new(server, folder.as_deref(), self.judge_top).map(Some)
    }
}

pub fn run(Args { command: Command::Check(named) }: &Args, shared: &Shared) -> Result<Status> {
    let server = named.server()?.context("name the model with --judge URL --judge-model NAME")?;
    check::run(&Judge::new(server, None, 100.0)?, shared)
}
