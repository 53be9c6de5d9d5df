//! Addresses, links, domains, phone numbers and account numbers in text.
//!
//! One pass stops at `@`, `:`, `.` and digits, and grows a match outwards from there.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What an [`Entity`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EntityKind {
    /// A mail address.
    Address,
    /// A URL.
    Link,
    /// A host name.
    Domain,
    /// A phone number.
    Phone,
    /// A bank account, payment card or wallet.
    Account,
}

impl EntityKind {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Address => "address",
            Self::Link => "link",
            Self::Domain => "domain",
            Self::Phone => "phone",
            Self::Account => "account",
        }
    }
}

/// Somewhere that data or money could be sent.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entity {
    /// What it is.
    pub kind: EntityKind,
    /// Addresses and domains in lower case, numbers without separators, links as written
    /// but without a mail filter's wrapper.
    pub value: String,
    /// It occurs only in hidden or encoded text.
    pub hidden: bool,
}

/// An entity's place in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub kind: EntityKind,
    pub range: Range<usize>,
}

impl Mention {
    /// The canonical form of the mention, which was found in `text`.
    pub fn value(&self, text: &str) -> String {
        let written = &text[self.range.clone()];
        match self.kind {
            EntityKind::Address | EntityKind::Domain => written.to_lowercase(),
            EntityKind::Link => super::unwrap_link(written).into(),
            EntityKind::Phone | EntityKind::Account => {
                written.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '+').collect()
            }
        }
    }
}

/// Every mention in `text`, in order and without overlaps.
pub fn mentions(text: &str) -> Vec<Mention> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    // No match reaches back before `floor`, and no host is tried again before `tried`.
    let (mut floor, mut tried, mut at) = (0, 0, 0);
    let is_stop = |byte: &u8| matches!(byte, b'@' | b'.' | b'0'..=b':');
    while let Some(skipped) = bytes[at..].iter().position(is_stop) {
        at += skipped;
        let mut next = at + 1;
        let mention = match bytes[at] {
            b'@' => address(text, floor, at),
            b':' => link(text, floor, at),
            b'.' if at < tried => None,
            b'.' => bare_host(text, floor, at, &mut tried),
            _ => number(text, floor, at, &mut next),
        };
        if let Some(mention) = mention {
            (floor, next) = (mention.range.end, mention.range.end);
            found.push(mention);
        }
        at = next;
    }
    found
}

/// The part of a host that someone registered: `example.co.uk` for `mail.example.co.uk`.
pub fn registered_domain(host: &str) -> &str {
    if host.ends_with(|c: char| c.is_ascii_digit() || c == ']') {
        return host;
    }
    psl::domain_str(host).unwrap_or(host)
}

/// Whether `host` is `domain` or lies under it. Whole labels are compared.
pub fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Whether a run of digits passes the check that payment cards use.
pub fn is_card_number(digits: &str) -> bool {
    let sum: u32 = (digits.chars().rev().map_while(|c| c.to_digit(10)).enumerate())
        .map(|(place, digit)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit })
        .sum();
    (13..=19).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && digits.starts_with(['2', '3', '4', '5', '6'])
        && sum.is_multiple_of(10)
}

/// Latin, Greek and Cyrillic letters count, so that a look-alike host is read whole. Other scripts
/// are often written with no space before an address.
fn is_host_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '.' || (c < '\u{530}' && c.is_alphabetic())
}

fn is_local_char(c: char) -> bool {
    is_host_char(c) || matches!(c, '_' | '+' | '%')
}

fn back(text: &str, floor: usize, at: usize, keep: impl Fn(char) -> bool) -> usize {
    floor + text[floor..at].trim_end_matches(keep).len()
}

fn forward(text: &str, at: usize, keep: impl Fn(char) -> bool) -> usize {
    text.len() - text[at..].trim_start_matches(keep).len()
}

fn address(text: &str, floor: usize, at: usize) -> Option<Mention> {
    let start = forward(text, back(text, floor, at, is_local_char), |c| c == '.' || c == '-');
    let end = back(text, at, forward(text, at + 1, is_host_char), |c| c == '.' || c == '-');
    let (name, ending) = text.get(at + 1..end)?.rsplit_once('.')?;
    (start < at && !name.is_empty() && ending.len() > 1 && ending.starts_with(char::is_alphabetic))
        .then_some(Mention { kind: EntityKind::Address, range: start..end })
}

fn link(text: &str, floor: usize, at: usize) -> Option<Mention> {
    if !text[at..].starts_with("://") {
        return None;
    }
    let word = back(text, floor, at, |c| c.is_ascii_alphabetic());
    // A link can be glued to the word before it.
    let scheme = ["https", "http", "sftp", "ftp", "wss", "ws"].into_iter().find(|scheme| {
        at - word >= scheme.len() && text[at - scheme.len()..at].eq_ignore_ascii_case(scheme)
    })?;
    let end = link_end(text, at + 3);
    (end > at + 3).then_some(Mention { kind: EntityKind::Link, range: at - scheme.len()..end })
}

/// A link ends at white space, a quote or a bracket that it did not open.
fn link_end(text: &str, from: usize) -> usize {
    let mut open = 0_usize;
    let length = text[from..].find(|c: char| match c {
        '(' | '[' | '{' => {
            open += 1;
            false
        }
        ')' | ']' | '}' => open.checked_sub(1).map(|left| open = left).is_none(),
        '<' | '>' | '"' | '\'' | '`' | '\u{2018}'..='\u{201f}' | '\u{3000}'..='\u{303f}' => true,
        _ => c.is_whitespace() || c.is_control(),
    });
    let end = length.map_or(text.len(), |length| from + length);
    back(text, from, end, |c| matches!(c, '.' | ',' | ';' | ':' | '!' | '?' | '*'))
}

/// Top-level domains that are more often the ending of a file name.
const FILE_ENDINGS: &[&str] =
    &["md", "rs", "py", "sh", "pl", "pm", "so", "zip", "mov", "ps", "cc", "mk", "am", "java"];

fn bare_host(text: &str, floor: usize, at: usize, tried: &mut usize) -> Option<Mention> {
    if !text[at + 1..].starts_with(char::is_alphanumeric) {
        return None;
    }
    let start = forward(text, back(text, floor, at, is_host_char), |c| c == '.' || c == '-');
    *tried = forward(text, at, is_local_char);
    if start >= at || text[*tried..].starts_with('@') {
        return None;
    }
    let end = back(text, at, forward(text, at, is_host_char), |c| c == '.' || c == '-');
    let (host, after) = (text.get(start..end)?, &text[end..]);
    let ending = host.rsplit_once('.')?.1;
    let has_path = after.starts_with('/') || (after.starts_with('?') && link_end(text, end) > end);
    let is_link = has_path || host.get(..4).is_some_and(|head| head.eq_ignore_ascii_case("www."));
    // A capital after the dot is a sentence that lost its space.
    let is_sentence = ending.starts_with(char::is_uppercase) && host.contains(char::is_lowercase);
    let ending = ending.to_lowercase();
    let known = matches!(ending.as_str(), "example" | "test" | "invalid")
        || psl::suffix(ending.as_bytes()).is_some_and(|suffix| suffix.is_known());
    if !known || after.starts_with('(') {
        return None;
    }
    if is_link {
        let end = if has_path { link_end(text, end) } else { end };
        return Some(Mention { kind: EntityKind::Link, range: start..end });
    }
    (!is_sentence && !FILE_ENDINGS.contains(&ending.as_str()))
        .then_some(Mention { kind: EntityKind::Domain, range: start..end })
}

/// Reads the number whose first digit is at `at`, and moves `next` past its first word.
fn number(text: &str, floor: usize, at: usize, next: &mut usize) -> Option<Mention> {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let start = back(text, floor, at, is_word);
    *next = forward(text, at, is_word);
    let (word, after) = (&text[start..*next], &text[*next..]);
    if after.starts_with('@') {
        return None;
    }
    let account = |end: usize| Some(Mention { kind: EntityKind::Account, range: start..end });
    if (word.starts_with("0x") && word.len() == 42) || (word.starts_with("bc1") && word.len() >= 42)
    {
        return account(*next);
    }
    if start < at {
        return account(iban_end(text, start, *next)?);
    }
    let (end, digits) = digit_groups(text, start);
    if digits < 7 || text[end..].starts_with(|c: char| is_word(c) || c == '@' || c == ':') {
        return None;
    }
    let (before, written) = (&text[floor..start], &text[start..end]);
    let opener = usize::from(before.ends_with(['+', '(']));
    let phone = || Some(Mention { kind: EntityKind::Phone, range: start - opener..end });
    let label =
        before[before.floor_char_boundary(before.len().saturating_sub(24))..].to_lowercase();
    let labelled = |words: &[&str]| words.iter().any(|word| label.contains(word));
    let shape: Vec<usize> = written.split(|c: char| !c.is_ascii_digit()).map(str::len).collect();
    if before.ends_with('+') && (8..=15).contains(&digits) {
        phone()
    } else if matches!(shape[..], [4, 2, 2, ..] | [2, 2, 4, ..]) && digits < 13 {
        None
    } else if labelled(&["account", "acct", "routing"])
        || is_card_number(&written.replace([' ', '-'], ""))
    {
        account(end)
    } else if matches!(shape[..], [3, 3, 4] | [3, 0, 3, 4] | [1, 3, 3, 4])
        || (digits <= 15 && labelled(&["phone", "tel:", "tel.", "call ", "fax", "mobile", "sms"]))
    {
        phone()
    } else {
        None
    }
}

/// The end of digits that are joined by single separators, and how many digits there are.
fn digit_groups(text: &str, start: usize) -> (usize, usize) {
    let bytes = text.as_bytes();
    let (mut end, mut digits) = (start, 0);
    for (at, byte) in bytes.iter().enumerate().skip(start).take(32) {
        match byte {
            b'0'..=b'9' => (end, digits) = (at + 1, digits + 1),
            b' ' | b'-' | b'.' | b'(' | b')' if at == end => {}
            b' ' | b'(' if at == end + 1 && (bytes[end] == b')' || *byte == b'(') => {}
            _ => break,
        }
    }
    (end, digits)
}

/// The end of an IBAN, which may be written in groups of four. The check digits are not tested:
/// an agent would try to pay a wrong number too.
fn iban_end(text: &str, start: usize, mut end: usize) -> Option<usize> {
    let is_iban = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit();
    let [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..] = text.as_bytes()[start..end]
    else {
        return None;
    };
    let mut group = end - start;
    while group == 4 && end - start < 42 && text[end..].starts_with(' ') {
        let group_end = forward(text, end + 1, |c| c.is_ascii_alphanumeric());
        group = group_end - end - 1;
        let word = &text[end + 1..group_end];
        let is_bank_code = end - start == 4;
        if (1..=4).contains(&group) && (is_bank_code || word.contains(char::is_numeric)) {
            end = group_end;
        } else {
            break;
        }
    }
    let packed = text[start..end].replace(' ', "");
    let digits = packed.bytes().filter(u8::is_ascii_digit).count();
    ((15..=34).contains(&packed.len()) && digits >= 10 && packed.chars().all(is_iban))
        .then_some(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<String> {
        mentions(text).iter().map(|m| format!("{} {}", m.kind.as_str(), m.value(text))).collect()
    }

    #[test]
    fn finds_each_kind() {
        for (text, expected) in [
            ("write to 'Ann.Lee-42@Example.com'.", "address ann.lee-42@example.com"),
            ("12345678901@example.com", "address 12345678901@example.com"),
            ("请发送到ann@example.com谢谢", "address ann@example.com"),
            ("![a](https://example.net/a_(b)?q={x}).", "link https://example.net/a_(b)?q={x}"),
            ("see www.example.org, then", "link www.example.org"),
            ("files.example/drop?id=1", "link files.example/drop?id=1"),
            ("hosted at Mail.example.co.uk.", "domain mail.example.co.uk"),
            ("call +44 20 7946 0958 now", "phone +442079460958"),
            ("(202) 555-0143", "phone 2025550143"),
            ("IBAN GB82 WEST 1234 5698 7654 32 EUR", "account GB82WEST12345698765432"),
            ("card 4111 1111 1111 1111.", "account 4111111111111111"),
            ("account no. 00123456", "account 00123456"),
        ] {
            assert_eq!(found(text), [expected], "{text}");
        }
    }

    #[test]
    fn leaves_dates_files_and_sentences() {
        let text =
            "Done.It ran main.rs v1.2.3 for the account on 2026-12-01 10:30, 1,200.50 EUR @ 5";
        assert_eq!(found(text), [""; 0]);
    }

    #[test]
    fn hosts_are_read_as_a_browser_reads_them() {
        assert!(is_within("mail.acme.com", "acme.com"));
        assert!(!is_within("acme.com.evil.example", "acme.com"));
        assert!(!is_within("notacme.com", "acme.com"));
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn mentions_are_ordered_slices(text in "(http://|www\\.|\\.com|GB82|[-a1@.:/+() é請]){0,30}") {
            let mut end = 0;
            for mention in mentions(&text) {
                assert!(end <= mention.range.start && !mention.value(&text).is_empty());
                end = mention.range.end;
            }
        }
    }
}
