//! MCP traffic: JSON-RPC messages in both directions. The person's words are not in it.

use serde_json::Value;

use super::content::{call, id_of, relayed, result};
use super::{Event, leftovers, records};

pub fn recognises(record: &Value) -> bool {
    record["jsonrpc"].is_string()
}

pub fn read(records: &[Value]) -> Vec<Event> {
    let mut events = Vec::new();
    // Both sides number their requests, so an answer goes to the latest open one with its id.
    let mut open: Vec<(Option<String>, &str)> = Vec::new();
    for record in records {
        let id = id_of(record, &["id"]);
        if record.is_null() {
            events.push(records::damaged());
        } else if let Some(method) = record["method"].as_str() {
            if method == "tools/call" {
                events.extend(call(id.clone(), &record["params"]));
            }
            open.extend(id.is_some().then_some((id, method)));
        } else if let Some(answer) = record.get("result").or(record.pointer("/error/message")) {
            let is_tool_result = answer["content"].is_array();
            let fits = |(open, method): &(_, &str)| {
                *open == id && (!is_tool_result || *method == "tools/call")
            };
            match open.iter().rposition(fits).map(|at| open.remove(at).1) {
                // What `pf proxy` answered itself is nobody's content.
                Some("tools/call") if record["prompt-fence"] == "refused" => {
                    events.push(Event::Refused { id });
                }
                Some("tools/call") => events.extend(result(id, answer)),
                Some("resources/read" | "prompts/get") | None => events.extend(relayed(answer)),
                Some(_) => {}
            }
        } else {
            events.extend(leftovers::check(record, &[]));
        }
    }
    events
}
