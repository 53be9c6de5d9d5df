//! Where the password or the token comes from. It is held in memory only.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::Server;

pub const PASSWORD_VARIABLE: &str = "PF_IMAP_PASSWORD";
pub const TOKEN_VARIABLE: &str = "PF_IMAP_TOKEN";

#[derive(Clone, Debug, Default)]
pub struct Login {
    pub password_command: Option<String>,
    pub token_command: Option<String>,
    /// Certificates to trust beside the system's.
    pub ca_file: Option<PathBuf>,
}

/// It has no `Debug`, so that nothing can print it.
#[derive(Clone)]
pub enum Secret {
    Password(String),
    Token(String),
}

impl Secret {
    pub fn text(&self) -> &str {
        let (Self::Password(text) | Self::Token(text)) = self;
        text
    }
}

impl Login {
    /// A command comes before the environment, and that before the prompt.
    pub(super) fn secret(&self, server: &Server) -> Result<Secret> {
        let variable = |name| std::env::var(name).ok().filter(|text| !text.is_empty());
        Ok(match (&self.password_command, &self.token_command) {
            (Some(_), Some(_)) => bail!("there is both a password-command and a token-command"),
            (Some(command), _) => Secret::Password(first_line_of(command, server).context("--password-command")?),
            (_, Some(command)) => Secret::Token(first_line_of(command, server).context("--token-command")?),
            _ => match (variable(PASSWORD_VARIABLE), variable(TOKEN_VARIABLE)) {
                (Some(_), Some(_)) => bail!("both {PASSWORD_VARIABLE} and {TOKEN_VARIABLE} are set"),
                (Some(password), _) => Secret::Password(password),
                (_, Some(token)) => Secret::Token(token),
                _ => Secret::Password(
                    rpassword::prompt_password(format!("Password for {server}: ")).ok().with_context(|| {
                        format!("there is no terminal to ask on: set {PASSWORD_VARIABLE}, or use --password-command")
                    })?,
                ),
            },
        })
    }

    /// A token runs out, so its command is asked again for a later connection.
    pub(super) fn renewed(&self, secret: &Secret, server: &Server) -> Result<Secret> {
        if self.token_command.is_some() { self.secret(server) } else { Ok(secret.clone()) }
    }
}

fn first_line_of(command: &str, server: &Server) -> Result<String> {
    let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
    let output = Command::new(shell)
        .args([flag, command])
        .envs([("PF_IMAP_USER", &server.user), ("PF_IMAP_HOST", &server.host)])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "it failed with {}", output.status);
    let text = String::from_utf8(output.stdout).ok().context("what it printed is not UTF-8")?;
    Ok(text.lines().next().filter(|line| !line.is_empty()).context("it printed nothing")?.into())
}
