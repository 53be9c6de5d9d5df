//! What `pf scan` and `pf audit` read from: files, servers, and mail that is yet to come.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::home;
use crate::mailbox::imap::{ImapAddress, Login, PASSWORD_VARIABLE, TOKEN_VARIABLE, open_account};
use crate::mailbox::{Address, Locator, Watch};

#[derive(Debug, clap::Args)]
#[group(id = "sources")]
#[command(next_help_heading = "Arriving mail and IMAP")]
pub struct Options {
    /// Go on with each message as it arrives, in a Maildir or over IMAP
    #[arg(long)]
    pub watch: bool,

    #[arg(long, value_name = "COMMAND")]
    #[arg(help = format!("Prints the IMAP password. Without it: {PASSWORD_VARIABLE}, or a prompt"))]
    password_command: Option<String>,

    #[arg(long, value_name = "COMMAND")]
    #[arg(help = format!("Prints an OAuth2 access token. Without it: {TOKEN_VARIABLE}"))]
    token_command: Option<String>,

    /// Trust the certificates in this PEM file for IMAP, beside the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

impl Options {
    /// Reads `paths`, and logs in to each server among them.
    pub fn roots(&self, paths: &[PathBuf], no_cache: bool) -> Result<Vec<Locator>> {
        let root = |path: &PathBuf| match path.to_str().and_then(ImapAddress::parse) {
            Some(address) => Ok(Address::Imap(address.context("an IMAP address")?.into()).into()),
            None => anyhow::Ok(Locator::parse(path)),
        };
        let roots = paths.iter().map(root).collect::<Result<Vec<_>>>()?;
        let login = Login {
            password_command: self.password_command.clone(),
            token_command: self.token_command.clone(),
            ca_file: self.ca_file.clone(),
        };
        for root in &roots {
            if let Address::Imap(address) = &root.address {
                let cache = home::cache().ok().filter(|_| !no_cache);
                let opened = open_account(&address.server, &login, cache.as_deref());
                opened.with_context(|| address.server.to_string())?;
            }
        }
        Ok(roots)
    }

    pub fn watch(&self, roots: &[Locator]) -> Result<Option<Watch>> {
        self.watch.then(|| Watch::start(roots)).transpose()
    }
}
