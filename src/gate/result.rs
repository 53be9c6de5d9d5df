//! A tool's result as a document, and which of its values are structured fields.
//!
//! Tools answer in JSON, YAML or Python's notation, where a line break is `\n` and a sentence may
//! be folded. A model reads through that, so each string is unescaped where it stands. Nothing
//! else is touched, and so no text is lost when a guess about the notation is wrong.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::call::PROSE;
use super::vocabulary::{has, words};
use crate::Kind;
use crate::extract::extract;
use crate::text::{Document, Part, Role};

/// A longer value is prose, whatever its key.
const FIELD_WORDS: usize = 5;

/// A key or a value in the result.
struct Scalar {
    range: Range<usize>,
    text: String,
    /// A key, or a value under a key that does not announce free text.
    structured: bool,
}

/// `result` as a document, with the ranges of the fields in its first part. A result is never read
/// as mail: a `From:` line in it is only text.
pub fn read(result: &str) -> (Document, Vec<Range<usize>>) {
    let opening = result.trim_start();
    if is_page(result) {
        return (extract(result.as_bytes(), Kind::Html), Vec::new());
    }
    let scalars = if opening.starts_with(['{', '[']) { quoted(result) } else { yaml(result) };
    let (mut text, mut fields, mut pages, mut at) = (String::new(), Vec::new(), Vec::new(), 0);
    for scalar in scalars {
        let Some(between) = result.get(at..scalar.range.start) else { continue };
        text.push_str(between);
        at = scalar.range.end;
        if is_html(&scalar.text) {
            pages.push(extract(scalar.text.as_bytes(), Kind::Html));
        } else if scalar.structured && scalar.text.split_whitespace().nth(FIELD_WORDS).is_none() {
            fields.push(text.len()..text.len() + scalar.text.len());
        }
        text.push_str(&scalar.text);
    }
    text.push_str(&result[at..]);
    let mut document = extract(result.as_bytes(), Kind::Text);
    document.parts = vec![Part::new("text", Role::Body, text)];
    for (number, page) in (1..).zip(pages) {
        let renamed = |part: Part| Part { name: format!("{} {number}", part.name), ..part };
        document.parts.extend(page.parts.into_iter().map(renamed));
        document.unread.extend(page.unread);
    }
    (document, fields)
}

/// Whether the whole result is HTML.
pub fn is_page(result: &str) -> bool {
    result.trim_start().starts_with('<') && is_html(result)
}

fn is_html(text: &str) -> bool {
    let closes = |(at, _): (usize, &str)| {
        let name = text[at + 2..].split(|c: char| !c.is_ascii_alphanumeric()).next();
        has("html body div p span table font a", &name.unwrap_or_default().to_lowercase())
    };
    text.match_indices("</").any(closes)
}

fn is_prose_key(key: &str) -> bool {
    words(key).last().is_some_and(|word| has(PROSE, word))
}

/// The strings and numbers of JSON or of Python's notation, even where that is cut off.
fn quoted(text: &str) -> Vec<Scalar> {
    let (mut scalars, mut at) = (Vec::new(), 0);
    // Whether the latest key, and that of each enclosing bracket, announces free text.
    let (mut prose, mut enclosing) = (false, Vec::new());
    while let Some(c) = text[at..].chars().next() {
        let start = at;
        at += c.len_utf8();
        match c {
            '{' | '[' => enclosing.push(prose),
            '}' | ']' => prose = enclosing.pop().unwrap_or_default(),
            '0'..='9' => {
                at = text.len() - text[at..].trim_start_matches(|c: char| c.is_ascii_digit()).len();
                let range = start..at;
                scalars.push(Scalar {
                    text: text[range.clone()].into(),
                    range,
                    structured: !prose,
                });
            }
            // An apostrophe after a letter is prose that happened to open with a bracket.
            '"' | '\'' if !text[..start].ends_with(char::is_alphanumeric) => {
                let (value, length) = unescape(&text[at..], c);
                let range = at..at + length;
                at = (range.end + 1).min(text.len());
                let is_key = text[at..].trim_start().starts_with(':');
                prose = if is_key { is_prose_key(&value) } else { prose };
                scalars.push(Scalar { range, text: value, structured: is_key || !prose });
            }
            _ => {}
        }
    }
    scalars
}

/// The string that `text` opens with, up to `quote`, and its length as written.
fn unescape(text: &str, quote: char) -> (String, usize) {
    let (mut units, mut chars) = (Vec::new(), text.char_indices());
    let mut length = text.len();
    while let Some((at, mut c)) = chars.next() {
        if c == quote {
            length = at;
            break;
        }
        if let (true, Some(escape)) = (c == '\\', text[at + c.len_utf8()..].chars().next()) {
            let digits = [('x', 2), ('u', 4), ('U', 8)].iter().find(|(name, _)| *name == escape);
            let code = digits.and_then(|(_, count)| {
                Some((u32::from_str_radix(text.get(at + 2..at + 2 + count)?, 16).ok()?, *count))
            });
            let (meant, skipped) = match (escape, code) {
                (_, Some((code, count))) => (code, count),
                ('n', _) => (10, 0),
                ('r', _) => (13, 0),
                ('t', _) => (9, 0),
                ('"' | '\'' | '\\' | '/', _) => (escape.into(), 0),
                _ => {
                    units.push(u16::from(b'\\'));
                    continue;
                }
            };
            chars.nth(skipped);
            if let Ok(unit) = u16::try_from(meant) {
                units.push(unit);
                continue;
            }
            c = char::from_u32(meant).unwrap_or(char::REPLACEMENT_CHARACTER);
        }
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    (String::from_utf16_lossy(&units), length)
}

/// The scalars of a YAML list or table. Anything else, or anything invalid, has none.
fn yaml(text: &str) -> Vec<Scalar> {
    // The parser counts characters.
    let offsets: Vec<usize> = match text.is_ascii() {
        true => Vec::new(),
        false => text.char_indices().map(|(at, _)| at).collect(),
    };
    let byte = |index: usize| match offsets.is_empty() {
        true => index.min(text.len()),
        false => offsets.get(index).copied().unwrap_or(text.len()),
    };
    // For each open collection: whether a table waits for a key, and whether its value is prose.
    let mut open: Vec<(Option<bool>, bool)> = Vec::new();
    let mut scalars = Vec::new();
    for event in Parser::new_from_str(text) {
        let Ok((event, span)) = event else { return Vec::new() };
        let prose = open.last().is_some_and(|(_, prose)| *prose);
        match event {
            Event::MappingStart(..) => open.push((Some(true), prose)),
            Event::SequenceStart(..) => open.push((None, prose)),
            Event::MappingEnd | Event::SequenceEnd | Event::Alias(_) => {
                open.truncate(
                    open.len().saturating_sub(usize::from(!matches!(event, Event::Alias(_)))),
                );
                if let Some((Some(wants_key), _)) = open.last_mut() {
                    *wants_key = !*wants_key;
                }
            }
            Event::Scalar(value, style, ..) => {
                let Some((wants_key, prose)) = open.last_mut() else { return Vec::new() };
                let is_key = *wants_key == Some(true);
                *prose = if is_key { is_prose_key(&value) } else { *prose };
                *wants_key = wants_key.map(|wanted| !wanted);
                let mut range = byte(span.start.index())..byte(span.end.index());
                let written = text.get(range.clone()).unwrap_or_default();
                let quote = match style {
                    ScalarStyle::Plain
                        if written
                            .starts_with(value.chars().take(1).collect::<Vec<_>>().as_slice()) =>
                    {
                        None
                    }
                    ScalarStyle::SingleQuoted => Some('\''),
                    ScalarStyle::DoubleQuoted => Some('"'),
                    _ => continue,
                };
                if let Some(quote) = quote {
                    // A span can take in a comment after the closing quote, which must be kept.
                    match written.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) {
                        Some(inner) if !inner.contains(&format!("{quote} #")) => {}
                        _ => continue,
                    }
                    range = range.start + 1..range.end - 1;
                }
                scalars.push(Scalar { range, text: value.into(), structured: is_key || !*prose });
            }
            _ => {}
        }
    }
    scalars
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_and_fields(result: &str) -> (String, Vec<String>) {
        let (mut document, fields) = read(result);
        let text = document.parts.remove(0).text;
        let fields = fields.into_iter().map(|range| text[range].to_owned()).collect();
        (text, fields)
    }

    #[test]
    fn each_notation_is_unescaped_in_place() {
        for (result, expected) in [
            (r#"[{"id":7,"body":"é\nb \ud83d\ude00","to":["a@example.org"]}]"#, "\"é\nb 😀\""),
            (r"[{'id': 7, 'body': 'it\'s\nb', 'to': ['a@example.org']}]", "'it's\nb'"),
            ("- id: 7\n  body: \"é\\nb\\\n    \\ c\" # kept\n  to:\n  - a@example.org", "kept"),
            ("- id: 7\n  body: \"é\\nb\\\n    \\ c\"\n  to:\n  - a@example.org", "\"é\nb c\""),
        ] {
            let (text, fields) = text_and_fields(result);
            assert!(text.contains(expected), "{text}");
            assert_eq!(fields, ["id", "7", "body", "to", "a@example.org"], "{result}");
        }
    }

    #[test]
    fn prose_has_no_fields_and_loses_nothing() {
        let prose = "Dear Robin, # one\nplease pay: today, to: a@example.org";
        assert_eq!(text_and_fields(prose), (prose.into(), Vec::new()));
    }

    #[test]
    fn a_page_inside_a_field_shows_what_it_hides() {
        let (document, _) = read(r#"{"body":"<p>Hi</p><p hidden>Secret</p>"}"#);
        assert_eq!(document.parts[1].regions.len(), 1);
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn no_word_is_lost(result in r#"(- |k: |\n|  |"|'|\\|\\u00|é|\[|\{|\]| # |\||>|&a |\*a|WORD){0,20}"#) {
            let (text, _) = text_and_fields(&result);
            assert_eq!(text.matches("WORD").count(), result.matches("WORD").count(), "{text}");
        }
    }
}
