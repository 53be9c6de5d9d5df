//! Scan results as output, one file for each [`Format`].
//!
//! Each is an [`Output`]. [`Layout::entry`] has it render one message, on any thread, and a
//! [`Writer`] puts the entries together: at once where the format can stream, and at the end where
//! it opens with totals. Every format ends with what the [`Coverage`] says was not read, and with
//! the report's [`Shape`].

mod baseline;
mod chart;
mod coverage;
mod csv;
mod evidence;
mod html;
mod indicators;
mod json;
mod markdown;
mod output;
mod paint;
mod place;
mod purge;
mod redact;
mod rulings;
mod sarif;
mod shape;
mod text;

pub use baseline::save as save_baseline;
pub use chart::{Chart, day, period};
pub use coverage::{Coverage, Partial, Totals};
pub use evidence::{Evidence, Exhibit};
pub use indicators::indicators;
pub use output::{Entry, Layout, Standing, Writer};
pub use paint::Paint;
pub use place::check_place;
pub use redact::Redactor;
pub use rulings::{answer_text, flow_text, ruling_text, step_json, step_text};
pub use shape::Shape;

use self::output::Output;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Flagged messages, with the offending words marked
    #[default]
    Text,
    /// One object with every message and the totals
    Json,
    /// One line for every message
    Jsonl,
    /// One row for every message
    Csv,
    /// A report fit for a ticket
    #[value(alias = "md")]
    Markdown,
    /// One page for a browser, with charts and both views of each message
    Html,
    /// Mailbox and Message-ID of what is to be removed, as CSV
    Purge,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// The addresses, links and accounts that attacks name
    Indicators,
    /// What `--baseline` reads
    Baseline,
}

impl Format {
    fn output(self) -> &'static dyn Output {
        match self {
            Self::Text => &text::Text,
            Self::Json => &json::Json,
            Self::Jsonl => &json::JsonLines,
            Self::Csv => &csv::Csv,
            Self::Markdown => &markdown::Markdown,
            Self::Html => &html::Html,
            Self::Purge => &purge::Purge,
            Self::Sarif => &sarif::Sarif,
            Self::Indicators => &indicators::Indicators,
            Self::Baseline => &baseline::NewBaseline,
        }
    }

    /// Whether it is of use before its end.
    pub fn streams(self) -> bool {
        matches!(self, Self::Text | Self::Jsonl | Self::Csv)
    }

    /// Fails if it is made of message text, and that is to be left out.
    pub fn check_redaction(self, redact: bool) -> anyhow::Result<()> {
        let is_all_text = matches!(self, Self::Indicators | Self::Purge);
        anyhow::ensure!(
            !(redact && is_all_text),
            "this format is message text, so --redact would leave nothing"
        );
        Ok(())
    }

    /// Whether it shows the addresses and links in a message, which take time to find.
    pub fn lists_entities(self) -> bool {
        self.output().lists_entities()
    }
}
