//! A tool's output in its own shape, with its texts changed.

use std::collections::HashSet;

use serde_json::Value;

use crate::text::Document;

/// Puts `change` of each text in its place. `document` is what the output was read as.
pub fn replace_texts(
    output: &mut Value,
    document: &Document,
    change: &mut dyn FnMut(&str) -> String,
) {
    let enclosed = document.enclosures.iter().flat_map(|enclosure| &enclosure.strings);
    replace(output, true, &enclosed.map(String::as_str).collect(), change);
}

/// A lone word under any other key is a type, an id or data, which must stay as it is unless it is
/// one of the `enclosed` mails. So must the bytes of a picture or a file, which the model's client decodes.
fn replace(
    value: &mut Value,
    is_text: bool,
    enclosed: &HashSet<&str>,
    change: &mut dyn FnMut(&str) -> String,
) {
    match value {
        Value::String(text) if !text.is_empty() => {
            let is_word = text.bytes().all(|byte| byte.is_ascii_graphic());
            if is_text || !is_word || enclosed.contains(&**text) {
                *text = change(text);
            }
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| replace(item, is_text, enclosed, change))
        }
        Value::Object(fields) => {
            let kind = fields.get("type").and_then(Value::as_str);
            let holds_bytes = matches!(kind, Some("base64" | "image" | "audio"));
            for (key, field) in fields {
                let is_bytes =
                    matches!(&**key, "base64" | "blob") || (holds_bytes && key == "data");
                let is_text = matches!(&**key, "text" | "content" | "result" | "stdout" | "stderr");
                if !(is_bytes && field.is_string()) {
                    replace(field, is_text, enclosed, change);
                }
            }
        }
        _ => {}
    }
}
