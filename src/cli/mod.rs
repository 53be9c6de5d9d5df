//! The `pf` command.

use std::process::ExitCode;

/// Runs the command line.
pub fn main() -> ExitCode {
    eprintln!("pf: no subcommand is built");
    ExitCode::from(2)
}
