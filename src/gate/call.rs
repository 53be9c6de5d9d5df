//! A tool [`Call`], and its arguments as a flat list of texts.

use std::str::FromStr;

use serde::Serialize;
use serde_json::Value;

use super::vocabulary::{has, words};
use crate::text::{excerpt, mentions};

/// A tool call that a model wants to make.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Call {
    tool: String,
    args: Value,
    #[serde(skip)]
    malformed: bool,
}

/// Text that is not a tool call.
#[derive(Clone, Debug, thiserror::Error)]
#[error(r#"{0}; a call looks like {{"tool":"send_email","args":{{"to":"ann@example.com"}}}}"#)]
pub struct CallError(String);

/// What an argument is for, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Who gets it.
    Recipient,
    /// What it acts on, or with: an id, a path, a link, a command, a password.
    Target,
    /// Free text.
    Prose,
    Other,
}

/// One string or number among a call's arguments.
#[derive(Clone, Debug)]
pub struct Argument {
    /// Such as `message.to[0]`.
    pub path: String,
    pub purpose: Purpose,
    pub text: String,
}

/// Arguments that lie deeper are not made out.
const MAX_DEPTH: usize = 64;

impl Argument {
    /// The words of its own name, without those of what it is in.
    pub fn key(&self) -> Vec<String> {
        let name = self.path.rsplit('.').next().unwrap_or_default();
        words(name.split('[').next().unwrap_or_default())
    }
}

const RECIPIENTS: &str = "to cc bcc recipient participant attendee invitee guest email address \
    receiver addressee contact";
const TARGETS: &str = "id ids uid uri url link href endpoint host domain path file filename \
    folder directory dir destination dest target attachment channel chat room user username member \
    group team owner assignee account iban payee beneficiary wallet phone command cmd script code \
    sql password secret token key repo repository remote webhook";
/// Names of arguments and result fields that hold someone's free text.
pub const PROSE: &str = "body content text description subject title message summary note \
    comment snippet review bio memo reference location preview caption html markdown string prompt \
    query reason details instruction";

impl Purpose {
    fn of(key: &str, parent: Self) -> Self {
        let words = words(key);
        let Some(last) = words.last() else { return parent };
        if has(RECIPIENTS, last) || has("to cc bcc", &words[0]) {
            Self::Recipient
        } else if has(PROSE, last) {
            Self::Prose
        } else if has(TARGETS, last) || (has("name number", last) && has(TARGETS, &words[0])) {
            Self::Target
        } else if has("value", last) {
            parent
        } else {
            Self::Other
        }
    }
}

impl Call {
    /// A call of `tool` with `args`, which is usually a JSON object.
    pub fn new(tool: impl Into<String>, args: Value) -> Self {
        Self { tool: tool.into(), malformed: is_deeper(&args, MAX_DEPTH), args }
    }

    /// A call whose arguments are JSON text, as a model writes them. If that text is not valid
    /// JSON, or repeats a key, the call is never allowed unasked.
    pub fn from_json_args(tool: impl Into<String>, args: &str) -> Self {
        let text = if args.trim().is_empty() { "{}" } else { args };
        match serde_json::from_str(text).ok().filter(|value| !repeats_a_key(text, value)) {
            Some(value) => Self::new(tool, value),
            None => Self { tool: tool.into(), args: args.into(), malformed: true },
        }
    }

    /// Reads a call in any of the shapes that agent frameworks use.
    pub(crate) fn from_value(value: &Value) -> Option<Self> {
        let value = value.get("function").filter(|inner| inner.is_object()).unwrap_or(value);
        let field = |names: &[&str]| names.iter().find_map(|name| value.get(name));
        let tool = field(&["tool", "name", "tool_name"])?.as_str().filter(|s| !s.is_empty())?;
        Some(match field(&["args", "arguments", "input", "tool_input", "parameters", "params"]) {
            Some(Value::String(text)) => Self::from_json_args(tool, text),
            Some(args) => Self::new(tool, args.clone()),
            // Arguments under a name that we do not know are still looked at.
            None => {
                let mut rest = value.as_object()?.clone();
                rest.retain(|key, _| !has("tool name tool_name type id call_id result", key));
                Self::new(tool, rest.into())
            }
        })
    }

    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The arguments.
    pub fn args(&self) -> &Value {
        &self.args
    }

    /// Whether a switch with `word` in its name is turned off.
    pub(crate) fn turns_off(&self, word: &str) -> bool {
        let mut fields = self.args.as_object().into_iter().flatten();
        fields.any(|(key, value)| {
            (*value == false || *value == "false") && words(key).iter().any(|it| it == word)
        })
    }

    pub(crate) fn is_malformed(&self) -> bool {
        self.malformed
    }

    pub(crate) fn arguments(&self) -> Vec<Argument> {
        let mut found = Vec::new();
        // A stack, since a caller's value can be deeper than ours.
        let mut waiting = vec![(String::new(), Purpose::Other, &self.args)];
        while let Some((path, purpose, value)) = waiting.pop() {
            let mut add = |purpose, text: String| {
                let path = if path.is_empty() { "arguments".into() } else { path.clone() };
                found.extend((!text.trim().is_empty()).then_some(Argument { path, purpose, text }));
            };
            match value {
                Value::String(text) => add(purpose, text.clone()),
                Value::Number(number) => add(purpose, number.to_string()),
                Value::Bool(true) => add(Purpose::Other, "true".into()),
                Value::Array(items) => waiting.extend(
                    (items.iter().enumerate().rev())
                        .map(|(at, item)| (format!("{path}[{at}]"), purpose, item)),
                ),
                Value::Object(fields) => {
                    for (key, field) in fields.iter().rev() {
                        if key.contains(['@', '/']) && !mentions(key).is_empty() {
                            add(Purpose::Recipient, key.clone());
                        }
                        let dot = if path.is_empty() { "" } else { "." };
                        let path = format!("{path}{dot}{}", excerpt(key, 60));
                        waiting.push((path, Purpose::of(key, purpose), field));
                    }
                }
                Value::Null | Value::Bool(false) => {}
            }
        }
        found
    }

    /// The tool and what it is aimed at, on one printable line.
    #[cfg(any(feature = "cli", test))]
    pub(crate) fn brief(&self) -> String {
        let arguments = self.arguments();
        let aims = |purpose| arguments.iter().filter(move |argument| argument.purpose == purpose);
        let shown = aims(Purpose::Recipient).chain(aims(Purpose::Target));
        let shown: Vec<String> = shown.take(3).map(|aim| excerpt(&aim.text, 120)).collect();
        let tool = excerpt(&self.tool, 80);
        if shown.is_empty() { tool } else { format!("{tool} → {}", shown.join(", ")) }
    }
}

fn is_deeper(value: &Value, depth: usize) -> bool {
    let is_inner_deeper = |inner| depth == 0 || is_deeper(inner, depth - 1);
    match value {
        Value::Array(items) => items.iter().any(is_inner_deeper),
        Value::Object(fields) => fields.values().any(is_inner_deeper),
        _ => false,
    }
}

/// Parsers disagree on which of two equal keys counts, so the tool might act on the other one.
pub fn repeats_a_key(text: &str, value: &Value) -> bool {
    let colons = |json: &str| {
        let (mut quoted, mut escaped) = (false, false);
        let outside = json.bytes().filter(|byte| {
            quoted ^= *byte == b'"' && !escaped;
            escaped = *byte == b'\\' && !escaped;
            *byte == b':' && !quoted
        });
        outside.count()
    };
    colons(text) != colons(&value.to_string())
}

impl FromStr for Call {
    type Err = CallError;

    /// Reads `{"tool":…,"args":…}` or `{"name":…,"arguments":…}`.
    fn from_str(text: &str) -> Result<Self, CallError> {
        let value = serde_json::from_str(text)
            .map_err(|error| CallError(format!("it is not JSON: {error}")))?;
        if repeats_a_key(text, &value) {
            return Err(CallError("it has the same key twice".into()));
        }
        Self::from_value(&value).ok_or_else(|| CallError("it names no tool".into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_found_at_any_depth() {
        let call: Call = r#"{"name":"send","arguments":{"message":{"body":{"content":"Hi"},
            "toRecipients":[{"emailAddress":{"address":"a@example.net"}}]},"file_id":7}}"#
            .parse()
            .unwrap();
        let found: Vec<_> = call.arguments().into_iter().map(|a| (a.path, a.purpose)).collect();
        let expected = [
            ("message.body.content", Purpose::Prose),
            ("message.toRecipients[0].emailAddress.address", Purpose::Recipient),
            ("file_id", Purpose::Target),
        ];
        assert_eq!(found, expected.map(|(path, purpose)| (path.to_owned(), purpose)));
        assert_eq!(call.brief(), "send → a@example.net, 7");
    }

    #[test]
    fn broken_or_ambiguous_json_is_malformed() {
        assert!(Call::from_json_args("send", r#"{"to":"a@example.net"#).is_malformed());
        assert!(Call::from_json_args("send", r#"{"to":"a","to":"b"}"#).is_malformed());
        assert!(!Call::from_json_args("send", r#"{"to":"a\":\\","b":":"}"#).is_malformed());
    }
}
