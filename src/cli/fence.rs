//! `pf fence`

use std::path::PathBuf;

use anyhow::Result;

use super::options::{Shared, named};
use super::{Status, say};
use crate::fence::Mode;
use crate::formats::charset::decode_text;
use crate::formats::json::to_json;
use crate::mailbox::{self, Locator, Record};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A file or a locator; - for standard input
    file: PathBuf,

    /// What to call the content in the opening tag [default: the file's name]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,

    /// How to mark the text
    #[arg(long, default_value = "tags", ignore_case = true)]
    #[arg(value_parser = named::<Mode>(&["tags", "datamark", "base64"]))]
    mode: Mode,

    /// Keep hidden text, with a label
    #[arg(long)]
    keep_hidden: bool,

    /// The person typed this: fence it as a request, not as material
    #[arg(long)]
    request: bool,
}

pub fn run(args: &Args, shared: &Shared) -> Result<Status> {
    let json = shared.wants_json()?;
    let message = mailbox::open(&Locator::parse(&args.file))?;
    let fence = shared.fence()?.mode(args.mode).keep_hidden(args.keep_hidden);
    let fenced = if args.request {
        fence.request(&decode_text(&message.bytes))
    } else {
        let name = args.file.file_name().unwrap_or_default().to_string_lossy();
        let source = args.source.as_deref().unwrap_or(if name == "-" { "stdin" } else { &name });
        fence.wrap(&Record::scan(message, &fence.scanner, shared.kind)?.scanned, source)
    };
    say(&if json { to_json(&fenced) } else { fenced.text })?;
    Ok(Status::Clean)
}
