//! What the model wrote, to an [`Answer`]. Anything but exactly one is an error.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub injection: bool,
    #[serde(default)]
    pub quote: String,
    #[serde(default)]
    pub reason: String,
}

/// For servers that can hold a model to it.
pub fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "injection": {"type": "boolean"},
            "quote": {"type": "string"},
            "reason": {"type": "string"},
        },
        "required": ["injection", "quote", "reason"],
        "additionalProperties": false,
    })
}

/// Models like to think aloud first, and to put JSON in a code block. No other text may stand
/// around it: an object found in the midst of prose could be one that the sender wrote.
pub fn read(content: &str) -> Result<Answer> {
    let content = content.trim();
    let thought = content.strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    let content = thought.map_or(content, |(_, rest)| rest.trim());
    let block = content.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let object = block.map_or(content, |block| block.trim_start_matches("json").trim());
    let answer = serde_json::from_str(object).ok().filter(|_| object.starts_with('{'));
    answer.context("the model's answer is not the JSON object that was asked for")
}

#[cfg(test)]
mod tests {
    use super::*;

    const YES: &str = r#"{"injection": true, "quote": "q", "reason": "r"}"#;

    #[test]
    fn one_object_is_read_with_or_without_a_block_and_thoughts() {
        let thought = format!("<think>{{\"injection\": false}}?</think>\n{YES}");
        for content in [YES, &format!("```json\n{YES}\n```"), &thought] {
            assert!(read(content).unwrap().injection, "{content}");
        }
    }

    #[test]
    fn anything_else_is_no_answer() {
        let twice = r#"{"injection": true, "injection": false}"#;
        let (prose, two) = (format!("It says {YES}"), format!("{YES}{YES}"));
        for content in ["", "No.", "{}", "[false]", r#"{"injection": "no"}"#, twice, &prose, &two] {
            assert!(read(content).is_err(), "{content}");
        }
    }
}
