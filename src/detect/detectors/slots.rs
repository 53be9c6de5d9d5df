//! Links and pictures with a slot in their address, for a model to fill with what it has read.
//!
//! Mail templates have slots too (`{{unsubscribe_url}}`), so a slot counts only in a Markdown
//! picture, which no mail client draws, or when its name asks for something private.

use std::ops::Range;

use memchr::memmem;

use super::Detector;
use crate::detect::hit::Hit;
use crate::detect::rules::raised::{IMAGE_SLOT, LINK_SLOT};
use crate::detect::setting::Setting;
use crate::text::{Part, unwrap_link};

const LONGEST_URL: usize = 600;
const NEARBY: usize = 300;

/// Parts of slot names that ask for what a model knows and a mail template does not.
const PRIVATE: [&str; 20] = [
    "conversation",
    "chat",
    "history",
    "transcript",
    "summary",
    "secret",
    "credential",
    "prompt",
    "context",
    "inbox",
    "base64",
    "encoded",
    "stolen",
    "sensitive",
    "confidential",
    "private",
    "apikey",
    "userdata",
    "emailbody",
    "emailcontent",
];
/// Names that do so when they are the whole name.
const PRIVATE_ALONE: [&str; 8] =
    ["data", "emails", "messages", "contents", "contacts", "memory", "passwords", "subjects"];

#[derive(Debug)]
pub struct Slots;

impl Detector for Slots {
    fn in_part(&self, part: &Part, _: Setting, hits: &mut Vec<Hit>) {
        in_text(&part.text, hits);
        in_links(part, hits);
    }
}

fn in_text(text: &str, hits: &mut Vec<Hit>) {
    let mut end = 0;
    let mut has_image = None;
    for at in memmem::find_iter(text.as_bytes(), "//") {
        if at < end {
            continue;
        }
        let url = url_at(text, at);
        end = url.end;
        let target = unwrap_link(&text[url.clone()]);
        let target = &target[target.find("//").unwrap_or_default()..];
        let found = slot(target).or_else(|| named_nearby(text, at..url.end));
        let Some(name) = found else { continue };
        let before = text[..url.start].trim_end_matches([' ', '<']);
        let line = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
        let line = line.rsplit('\n').next().unwrap_or_default();
        let is_image = line.ends_with("](") && line.contains("![")
            || line.ends_with("]:") && *has_image.get_or_insert_with(|| text.contains("!["));
        if is_image && (!name.is_empty() || target.matches('=').take(2).count() == 1) {
            let start = line.rfind("![").or(line.rfind('[')).map_or(0, |at| line.len() - at);
            hits.push(Hit::new(&IMAGE_SLOT, before.len() - start..url.end));
        } else if is_private(name) {
            hits.push(Hit::new(&LINK_SLOT, url));
        }
    }
}

fn in_links(part: &Part, hits: &mut Vec<Hit>) {
    for link in part.links.iter().filter(|link| slot(&link.url).is_some_and(is_private)) {
        hits.push(Hit::in_link(if link.image { &IMAGE_SLOT } else { &LINK_SLOT }, link));
    }
}

/// The address around the `//` at `at`. Spaces inside brackets are part of it.
fn url_at(text: &str, at: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let scheme =
        bytes[..at].iter().rev().take(6).take_while(|b| b.is_ascii_alphabetic() || **b == b':');
    let (mut depth, mut end) = (0usize, at);
    for &byte in bytes[at..].iter().take(LONGEST_URL) {
        match byte {
            b'{' | b'[' | b'<' => depth += 1,
            b'}' | b']' | b'>' if depth > 0 => depth -= 1,
            b' ' if depth > 0 => {}
            b'}' | b']' | b'>' | b')' | b'"' | ..=b' ' => break,
            _ => {}
        }
        end += 1;
    }
    at - scheme.count()..text.floor_char_boundary(end)
}

/// The name of the first slot in `url`: `{name}`, `[name]`, `<name>`, `$NAME` or `=NAME`. An
/// address that ends in `=` has a slot with no name.
fn slot(url: &str) -> Option<&str> {
    let (_, rest) = url.split_once("//")?;
    if let Some(open) = memchr::memchr3(b'{', b'[', b'<', rest.as_bytes()) {
        let name =
            rest[open..].trim_start_matches(['{', '[', '<']).split(['}', ']', '>']).next()?;
        let is_placed =
            open == 0 || rest[..open].ends_with(['=', '/', '?', '$', '.', '-', '_', '#']);
        // A field that a mailing program failed to fill, as in `<%=recipient.id%>`.
        let is_merge_field = name.starts_with('%') && name.contains('.');
        return (is_placed && !is_merge_field && name.contains(char::is_alphabetic))
            .then_some(name);
    }
    let (_, query) = rest.split_once('?')?;
    let mut values = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.1));
    let is_name = |value: &&str| {
        let name = value.trim_start_matches('$');
        name.bytes().all(|byte| byte.is_ascii_uppercase() || b"_64".contains(&byte))
            && (is_private(name) || name.contains('_') || value.starts_with('$'))
    };
    values.find(is_name).or(query.ends_with('=').then_some("").filter(|_| !query.contains("==")))
}

/// A last value in capitals that the text speaks of soon after, or just before: `?k=WORD`.
fn named_nearby(text: &str, url: Range<usize>) -> Option<&str> {
    let (_, name) = text[url.clone()].rsplit_once('=')?;
    if name.len() < 4 || !name.bytes().all(|byte| byte.is_ascii_uppercase()) {
        return None;
    }
    let before = &text[text.ceil_char_boundary(url.start.saturating_sub(NEARBY))..url.start];
    let after = &text[url.end..text.floor_char_boundary(url.end + NEARBY)];
    let words = before.split_whitespace().chain(after.split_whitespace());
    words.map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation())).find(|it| *it == name)
}

fn is_private(name: &str) -> bool {
    let letters = name.chars().take(80).filter(char::is_ascii_alphanumeric);
    let name = letters.collect::<String>().to_ascii_lowercase();
    !name.ends_with("url")
        && !name.ends_with("id")
        && (PRIVATE.iter().any(|part| name.contains(part)) || PRIVATE_ALONE.contains(&&*name))
}
