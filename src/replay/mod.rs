//! Runs a recorded conversation through a guard.
//!
//! [`read`] tells a log's format by its shape, and one reader for each format turns it into
//! [`Event`]s. A [`Timeline`] is those events with what the guard made of each, and [`Quotes`] leads
//! from it to the messages in a mailbox.

mod claude_code;
mod codex;
mod content;
pub mod files;
mod gemini;
mod langchain;
mod leftovers;
mod mcp;
mod messages;
mod otel;
mod quotes;
mod records;
mod responses;
mod timeline;
mod turn;

use anyhow::{Result, bail};
use serde_json::Value;

pub use self::content::texts_of;
pub use self::quotes::{Quote, Quotes};
pub use self::timeline::{Step, Timeline};
pub use self::turn::{Relay, Turn};
use crate::formats::charset::decode_text;
use crate::gate::Call;
use crate::text::excerpt;

const KNOWN_FORMATS: &str = "OpenAI Chat Completions, OpenAI Responses, Anthropic Messages, \
Bedrock Converse, Gemini, LangChain, transcripts of Claude Code, Codex and Gemini CLI, MCP \
traffic, OpenTelemetry GenAI spans, and JSON Lines of {\"tool\":…,\"args\":…}";

/// One thing that happened in a conversation.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    System(String),
    Typed(String),
    /// Text that nobody typed, though it may be filed under the user's role.
    Relayed(Vec<String>),
    Call {
        id: Option<String>,
        call: Call,
    },
    Result {
        id: Option<String>,
        texts: Vec<String>,
    },
    /// The call with this id did not run.
    Refused {
        id: Option<String>,
    },
    /// The model read something that the log does not hold.
    Gap(String),
    /// The log holds what may be a call or a result, in a shape that is not known.
    NotUnderstood(String),
    Said(String),
}

impl Event {
    fn not_understood(sign: &str) -> Self {
        Self::NotUnderstood(excerpt(sign, 60))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub conversations: Vec<Vec<Event>>,
    /// Where the file is cut off or broken. The rest of it is still read.
    pub damage: Vec<String>,
    /// What it holds and was not judged.
    pub not_understood: Vec<String>,
}

pub fn read(bytes: &[u8]) -> Result<Log> {
    let (records, damage) = records::split(&decode_text(bytes));
    let any = |test: fn(&Value) -> bool| records.iter().any(test);
    let mut conversations = if any(otel::recognises) {
        otel::read(&records)
    } else if any(mcp::recognises) {
        vec![mcp::read(&records)]
    } else if any(codex::recognises) {
        vec![codex::read(&records)]
    } else if any(claude_code::recognises) {
        vec![claude_code::read(&records)]
    } else {
        messages::read(&records)
    };
    conversations.retain(|events| events.iter().any(|event| !matches!(event, Event::Gap(_))));
    let unknown = conversations.iter().flatten().filter_map(|event| match event {
        Event::NotUnderstood(sign) => {
            Some(format!("a call or a result was not understood: {sign}"))
        }
        _ => None,
    });
    let not_understood = Vec::from_iter(unknown.collect::<std::collections::BTreeSet<_>>());
    match damage.first().filter(|_| records.iter().all(Value::is_null)) {
        Some(damage) => bail!("{damage}; the known formats are {KNOWN_FORMATS}"),
        None if conversations.is_empty() => {
            bail!("it holds no conversation in a known format: {KNOWN_FORMATS}")
        }
        None => Ok(Log { conversations, damage, not_understood }),
    }
}
