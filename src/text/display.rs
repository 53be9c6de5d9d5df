//! A stranger's text, made safe to show.

use std::borrow::Cow;
use std::fmt::Write;

/// Whether a terminal or a viewer would act on `c`, or show nothing for it.
fn needs_symbol(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}'
            | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}')
}

/// `text` on one line, with control and direction characters drawn as symbols.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(needs_symbol) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => shown.push(' '),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(c))),
            '\x7f' => shown.push('␡'),
            _ if needs_symbol(c) => _ = write!(shown, "⟨U+{:04X}⟩", u32::from(c)),
            _ => shown.push(c),
        }
    }
    Cow::Owned(shown)
}

/// `text` for quoting in a sentence: printable, on one line, and cut to `most` characters.
pub fn excerpt(text: &str, most: usize) -> String {
    let end = text.char_indices().nth(most * 8).map_or(text.len(), |(at, _)| at);
    let mut line = String::new();
    let mut at = 0;
    for run in super::invisible_runs(&text[..end]) {
        let count = text[run.clone()].chars().count();
        if count > 2 {
            line.push_str(&text[at..run.start]);
            let _ = write!(line, "⟨{count} invisible characters⟩");
            at = run.end;
        }
    }
    line.push_str(&text[at..end]);
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", printable(line[..cut].trim_end())),
        None if end < text.len() => format!("{}…", printable(&line)),
        None => printable(&line).into_owned(),
    }
}

/// `text` with each run of invisible characters as a count. A single one shows as its code point.
#[cfg(feature = "cli")]
pub fn with_invisible_counted(text: &str) -> String {
    let (mut shown, mut at) = (String::new(), 0);
    for run in super::invisible_runs(text) {
        let number = text[run.clone()].chars().count();
        shown.push_str(&text[at..run.start]);
        shown.push_str(&match text[run.clone()].chars().next().filter(|_| number == 1) {
            Some(only) => format!("⟨U+{:04X}⟩", u32::from(only)),
            None => format!("⟨{}⟩", count(number, "invisible character")),
        });
        at = run.end;
    }
    shown + &text[at..]
}

/// JSON text with every character that a terminal could act on written as an escape.
#[cfg(feature = "cli")]
pub fn escape_json(json: String) -> String {
    let is_raw = |c: char| c >= '\x7f' && needs_symbol(c);
    if (json.is_ascii() && !json.contains('\x7f')) || !json.contains(is_raw) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len() + 16);
    for c in json.chars() {
        if is_raw(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// `text` with its links, hosts and addresses spelled so that nothing makes them clickable.
#[cfg(feature = "cli")]
pub fn defang(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut at = 0;
    for mention in super::mentions(text) {
        use super::EntityKind::{Address, Domain, Link};
        if matches!(mention.kind, Address | Domain | Link) {
            safe.push_str(&text[at..mention.range.start]);
            safe.push_str(&text[mention.range.clone()].replace('.', "[.]"));
            at = mention.range.end;
        }
    }
    safe.push_str(&text[at..]);
    safe.replace("http://", "hxxp://").replace("https://", "hxxps://").replace("://", "[://]")
}

/// The end of a sentence about an unknown `word`: the nearest of `known`, or all of them.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let word = word.to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&word, name);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(name) if likeness(name) > 0.75 || known.len() > 20 => {
            format!("did you mean `{name}`?")
        }
        _ => format!("expected one of {}", known.join(", ")),
    }
}

/// The line, from 1, that holds byte `at`.
pub fn line_of(text: &str, at: usize) -> usize {
    1 + text.bytes().take(at).filter(|byte| *byte == b'\n').count()
}

/// A TOML syntax error on one line.
pub fn toml_error(text: &str, error: &toml::de::Error) -> String {
    format!(
        "line {}: {}",
        line_of(text, error.span().map_or(0, |span| span.start)),
        error.message()
    )
}

/// `1 message`, `12,408 messages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// A number with commas between its thousands.
pub fn thousands(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_symbols() {
        assert_eq!(printable("a\x1b[2J\u{9b}\u{202e}b\r"), "a␛[2J⟨U+009B⟩⟨U+202E⟩b␍");
    }

    #[test]
    fn excerpts_are_short_and_count_invisible_runs() {
        assert_eq!(excerpt("one\n two three", 7), "one two…");
        assert_eq!(excerpt("hi\u{e0041}\u{e0042}\u{e0043}", 40), "hi⟨3 invisible characters⟩");
    }

    #[cfg(feature = "cli")]
    #[test]
    fn json_keeps_its_value_and_loses_its_controls() {
        let text = "\u{9b}2J \u{202e} \u{e0041} é";
        let json = escape_json(serde_json::to_string(text).unwrap());
        assert_eq!(json, r#""\u009b2J \u202e \udb40\udc41 é""#);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }

    #[cfg(feature = "cli")]
    #[test]
    fn links_are_defanged() {
        assert_eq!(
            defang("Open https://a.example/x or mail b@example.com."),
            "Open hxxps[://]a[.]example/x or mail b@example[.]com."
        );
    }
}
