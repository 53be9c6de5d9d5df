//! `pf completions` and `pf man`, both made from the command line's own definition.

use std::io::{self, Write};

use anyhow::Result;
use clap_mangen::Man;

use super::{Status, definition, unless_closed};

pub fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition(), "pf", &mut script);
    print(&script)
}

/// One page, with a section for each subcommand.
pub fn man() -> Result<Status> {
    let (command, mut page) = (definition(), Vec::new());
    let man = Man::new(command.clone());
    let sections = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ];
    sections.into_iter().try_for_each(|render| render(&man, &mut page))?;
    for subcommand in command.get_subcommands() {
        let (name, mut text) = (subcommand.get_name(), Vec::new());
        let man =
            Man::new(subcommand.clone().bin_name(format!("pf {name}")).disable_help_flag(true));
        let sections = [
            Man::render_synopsis_section,
            Man::render_description_section,
            Man::render_options_section,
        ];
        sections.into_iter().try_for_each(|render| render(&man, &mut text))?;
        writeln!(page, ".SH \"PF {}\"", name.to_uppercase())?;
        for line in String::from_utf8_lossy(&text).lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    man.render_extra_section(&mut page)?;
    print(&page)
}

fn print(text: &[u8]) -> Result<Status> {
    unless_closed(io::stdout().write_all(text)).map(|()| Status::Clean)
}
