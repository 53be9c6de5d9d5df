//! The filter language: `verdict:block,review from:"Billing Team" -triage:false-alarm invoice`.
//!
//! Terms must all hold. Commas give alternatives, `-` negates, and quotes keep spaces.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::names::Name;
use super::search::{Hits, folded, search};
use super::sender::Sender;
use super::{Judgement, Row};
use crate::detect::{Code, Verdict};
use crate::formats::authentication::{METHODS, Outcome};
use crate::text::{Document, suggestion};

const FIELDS: [&str; 19] = [
    "verdict", "code", "from", "sender", "to", "mailbox", "subject", "folder", "text", "names",
    "date", "triage", "score", "judge", "spf", "dkim", "dmarc", "is", "id",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    query: String,
    terms: Vec<Term>,
    /// What is looked for in the whole text of a message.
    words: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
struct Term {
    negated: bool,
    any_of: Vec<Test>,
}

#[derive(Clone, Debug, PartialEq)]
enum Test {
    /// Words in the subject, the sender, the folder or the payload.
    Summary(String),
    /// One of the filter's `words`.
    Text(usize),
    To(String),
    Recipient(Sender),
    Mailbox(String),
    Names(Name),
    /// One of the three checks, with a result. `None` stands for any that is not verified.
    Check(usize, Option<Outcome>),
    Hidden,
    Verdict(Verdict),
    Code(Code),
    From(String),
    Sender(Sender),
    Subject(String),
    Folder(String),
    Id(String),
    /// Dates as numbers: 20261224.
    Date(RangeInclusive<u32>),
    Score(RangeInclusive<u32>),
    Triage(Option<Judgement>),
    /// What the judge answered, if it was asked.
    Judge(Option<Option<bool>>),
    Disputed,
    Flagged,
    Excused,
    Incomplete,
    Deleted,
}

/// What is wrong with a filter, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("column {column}: {problem}")]
pub struct FilterError {
    /// In characters, from 1.
    pub column: usize,
    pub problem: String,
}

impl FromStr for Filter {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Self, FilterError> {
        let error = |piece: &str, problem| {
            let at = piece.as_ptr().addr() - text.as_ptr().addr();
            FilterError { column: text[..at].chars().count() + 1, problem }
        };
        if text.matches('"').count() % 2 == 1 {
            let at = text.rfind('"').unwrap_or_default();
            return Err(error(&text[at..], "this quote is never closed".into()));
        }
        let (mut terms, mut words) = (Vec::new(), Vec::new());
        for word in split_unquoted(text, char::is_whitespace).filter(|word| !word.is_empty()) {
            let rest = word.strip_prefix('-').filter(|rest| !rest.is_empty());
            let (negated, word) = (rest.is_some(), rest.unwrap_or(word));
            let is_field = |(name, values): &(&str, &str)| {
                name.bytes().all(|byte| byte.is_ascii_alphabetic()) && !values.starts_with("//")
            };
            let Some((name, values)) = word.split_once(':').filter(is_field) else {
                // Or a sender could get out of a report by putting the word anywhere.
                let text = (!negated).then(|| test("text", unquote(word), &mut words));
                let text = text.transpose().map_err(|problem| error(word, problem))?;
                let any_of = [Test::Summary(unquote(word))].into_iter().chain(text).collect();
                terms.push(Term { negated, any_of });
                continue;
            };
            let Some(field) = FIELDS.into_iter().find(|field| field.eq_ignore_ascii_case(name))
            else {
                let hint = suggestion(name, FIELDS);
                return Err(error(name, format!("there is no field `{name}`: {hint}")));
            };
            let any_of = split_unquoted(values, |c| c == ',').map(|value| {
                test(field, unquote(value), &mut words).map_err(|problem| error(value, problem))
            });
            terms.push(Term { negated, any_of: any_of.collect::<Result<_, _>>()? });
        }
        Ok(Self { query: text.trim().into(), terms, words })
    }
}

fn split_unquoted(text: &str, is_gap: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |c| {
        quoted ^= c == '"';
        !quoted && is_gap(c)
    })
}

fn unquote(text: &str) -> String {
    text.replace('"', "").to_lowercase()
}

fn test(field: &str, value: String, words: &mut Vec<String>) -> Result<Test, String> {
    let choose = |choices: Vec<(&str, Test)>| {
        let wanted = value.replace('-', "_");
        let found = choices.iter().find(|(name, _)| name.replace('-', "_") == wanted);
        found.map(|(_, test)| test.clone()).ok_or_else(|| {
            let hint = suggestion(&value, choices.iter().map(|(name, _)| *name));
            format!("`{value}` is no value of {field}: {hint}")
        })
    };
    match field {
        _ if value.is_empty() => Err(format!("{field} needs a value")),
        "verdict" => choose(
            [Verdict::Block, Verdict::Review, Verdict::Allow]
                .map(|verdict| (verdict.as_str(), Test::Verdict(verdict)))
                .into(),
        ),
        "code" => choose(Code::ALL.iter().map(|code| (code.as_str(), Test::Code(*code))).collect()),
        "triage" => choose(vec![
            ("malicious", Test::Triage(Some(Judgement::Malicious))),
            ("false-alarm", Test::Triage(Some(Judgement::FalseAlarm))),
            ("none", Test::Triage(None)),
        ]),
        "judge" => choose(vec![
            ("yes", Test::Judge(Some(Some(true)))),
            ("no", Test::Judge(Some(Some(false)))),
            ("disagrees", Test::Disputed),
            ("failed", Test::Judge(Some(None))),
            ("none", Test::Judge(None)),
        ]),
        "is" => choose(vec![
            ("flagged", Test::Flagged),
            ("hidden", Test::Hidden),
            ("excused", Test::Excused),
            ("incomplete", Test::Incomplete),
            ("deleted", Test::Deleted),
        ]),
        "date" => range(&value, days).map(Test::Date).ok_or_else(|| {
            format!("`{value}` is no date: try 2026-12, >=2026-12-01 or 2026-11..2026-12")
        }),
        "score" => range(&value, |number| number.parse().ok().map(|number| number..=number))
            .map(Test::Score)
            .ok_or_else(|| format!("`{value}` is no score: try >=50 or 25..49")),
        "from" => Ok(Sender::named_by(&value).map_or(Test::From(value), Test::Sender)),
        "sender" => (Sender::named_by(&value).map(Test::Sender))
            .ok_or_else(|| format!("`{value}` is no address or domain: from: takes any text")),
        "to" => Ok(Sender::named_by(&value).map_or(Test::To(value), Test::Recipient)),
        "mailbox" => Ok(Test::Mailbox(value)),
        "names" => Ok(Test::Names(Name::of(&value))),
        "text" if words.len() == Hits::MOST_WORDS => {
            Err(format!("at most {} words can be searched for", Hits::MOST_WORDS))
        }
        "text" => {
            words.push(folded(&value));
            Ok(Test::Text(words.len() - 1))
        }
        _ if let Some(method) = METHODS.iter().position(|method| *method == field) => {
            let results = Outcome::NAMED.map(|(name, it)| (name, Test::Check(method, Some(it))));
            choose(results.into_iter().chain([("unverified", Test::Check(method, None))]).collect())
        }
        "subject" => Ok(Test::Subject(value)),
        "folder" => Ok(Test::Folder(value)),
        _ => Ok(Test::Id(value)),
    }
}

/// Reads `a`, `a..b`, `a..`, `..b`, `>a`, `>=a`, `<a` or `<=a`, where `span` reads one value.
fn range(text: &str, span: fn(&str) -> Option<RangeInclusive<u32>>) -> Option<RangeInclusive<u32>> {
    let value = text.trim_start_matches(['<', '>', '=']);
    match (&text[..text.len() - value.len()], value.split_once("..")) {
        ("", Some((low, high))) => {
            let low = if low.is_empty() { 0 } else { *span(low)?.start() };
            let high = if high.is_empty() { u32::MAX } else { *span(high)?.end() };
            (low <= high).then_some(low..=high)
        }
        ("" | "=", None) => span(value),
        (">=", None) => Some(*span(value)?.start()..=u32::MAX),
        (">", None) => Some(span(value)?.end().checked_add(1)?..=u32::MAX),
        ("<=", None) => Some(0..=*span(value)?.end()),
        ("<", None) => Some(0..=span(value)?.start().checked_sub(1)?),
        _ => None,
    }
}

/// The days of a year, a month or a day.
fn days(text: &str) -> Option<RangeInclusive<u32>> {
    let numbers: Vec<u32> =
        text.split(['-', '/']).map(|n| n.parse().ok()).collect::<Option<_>>()?;
    let (first, more) = match numbers[..] {
        [year @ 1000..=9999] => (year * 10_000, 9999),
        [year @ 1000..=9999, month @ 1..=12] => (year * 10_000 + month * 100, 99),
        [year @ 1000..=9999, month @ 1..=12, day @ 1..=31] => {
            (year * 10_000 + month * 100 + day, 0)
        }
        _ => return None,
    };
    Some(first..=first + more)
}

impl Filter {
    /// As it was typed.
    pub fn query(&self) -> &str {
        &self.query
    }

    /// `hits` are what [`search`](Self::search) found in the row's message.
    pub fn matches(&self, row: &Row, judgement: Option<Judgement>, hits: Hits) -> bool {
        self.terms.iter().all(|term| term.holds(row, judgement, hits))
    }

    pub fn search(&self, document: &Document) -> Hits {
        search(document, &self.words)
    }

    /// Whether it takes more than the row to tell if it matches, under any mark.
    pub fn must_search(&self, row: &Row) -> bool {
        let is_open = |term: &&Term| {
            term.any_of.iter().any(|it| matches!(it, Test::Text(_) | Test::Triage(_)))
        };
        let mut settled = self.terms.iter().filter(|term| !is_open(term));
        self.searches() && settled.all(|term| term.holds(row, None, Hits::default()))
    }

    pub fn searches(&self) -> bool {
        !self.words.is_empty()
    }

    /// Whether the report's entities are needed to apply it.
    pub fn uses_entities(&self) -> bool {
        self.terms.iter().flat_map(|term| &term.any_of).any(|test| matches!(test, Test::Names(_)))
    }

    /// Whether the reviewer's marks are needed to apply it.
    pub fn uses_marks(&self) -> bool {
        self.terms.iter().flat_map(|term| &term.any_of).any(|test| matches!(test, Test::Triage(_)))
    }
}

impl Term {
    fn holds(&self, row: &Row, judgement: Option<Judgement>, hits: Hits) -> bool {
        self.any_of.iter().any(|test| test.holds(row, judgement, hits, self.negated))
            != self.negated
    }
}

impl Test {
    fn holds(&self, row: &Row, judgement: Option<Judgement>, hits: Hits, hides: bool) -> bool {
        match self {
            Self::Text(word) => hits.has(*word),
            Self::To(text) => row.to.contains(text),
            Self::Recipient(wanted) => row.addressees().any(|address| wanted.is(address)),
            Self::Mailbox(name) => row.origin.mailbox.to_lowercase() == *name,
            Self::Names(name) => row.names.hold(*name),
            Self::Check(method, wanted) => match (row.checks[*method], wanted) {
                (check, None) => !check.verified,
                // No sender can claim a way into `pass`, or out of a report.
                (check, Some(result)) => {
                    check.result == Some(*result)
                        && (check.verified || !hides && *result != Outcome::Pass)
                }
            },
            Self::Hidden => row.hides_text,
            Self::Summary(text) => {
                let payload = row.payload.iter().flat_map(|p| p.drops.iter().chain([&p.excerpt]));
                let fields = [&row.subject, &row.from, &row.origin.folder];
                fields.into_iter().chain(payload).any(|field| contains(field, text))
            }
            Self::Verdict(verdict) => row.verdict == *verdict,
            Self::Code(code) => row.codes.contains(code),
            Self::From(text) => contains(&row.from, text),
            Self::Sender(sender) => sender.wrote(row, hides),
            Self::Subject(text) => contains(&row.subject, text),
            Self::Folder(text) => contains(&row.origin.folder, text),
            Self::Id(start) => {
                row.id.starts_with(start) || row.id[4.min(row.id.len())..].starts_with(start)
            }
            Self::Date(days) => row.date().is_some_and(|date| {
                let [year, month, day] = [date.year.into(), date.month.into(), u32::from(date.day)];
                days.contains(&(year * 10_000 + month * 100 + day))
            }),
            Self::Score(scores) => scores.contains(&row.score),
            Self::Triage(wanted) => judgement == *wanted,
            Self::Judge(wanted) => row.judge.as_ref().map(|it| it.injection) == *wanted,
            Self::Disputed => row.judge.as_ref().is_some_and(|it| it.disagrees),
            Self::Flagged => row.is_flagged(),
            Self::Excused => row.excused > 0,
            Self::Incomplete => row.unread.is_some(),
            Self::Deleted => row.origin.deleted,
        }
    }
}

/// Whether `text` holds `lower`, in any case.
fn contains(text: &str, lower: &str) -> bool {
    if !text.is_ascii() || lower.is_empty() {
        return text.to_lowercase().contains(lower);
    }
    text.as_bytes().windows(lower.len()).any(|window| window.eq_ignore_ascii_case(lower.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_combine() {
        let row = Row {
            from: "Billing Team <billing@example.org>".into(),
            subject: "Äußerst dringend, Invoice".into(),
            timestamp: Some(1_797_000_000), // 2026-12-11
            verdict: Verdict::Block,
            score: 85,
            codes: vec![Code::HiddenText],
            ..Row::default()
        };
        let matches = |text: &str| {
            text.parse::<Filter>().unwrap().matches(
                &row,
                Some(Judgement::FalseAlarm),
                Hits::default(),
            )
        };
        for yes in [
            "",
            "Verdict:review,BLOCK invoice",
            "from:\"billing team\" code:hidden-text",
            "subject:\"äußerst dringend,\"",
            "date:2026-12 date:>2026-11 date:<=2026-12-11 date:2026..",
            "score:>=85 -score:..84 triage:false_alarm -is:incomplete",
        ] {
            assert!(matches(yes), "{yes}");
        }
        for no in ["verdict:allow", "-invoice", "date:>2026-12", "triage:none", "invoice lunch"] {
            assert!(!matches(no), "{no}");
        }
    }

    #[test]
    fn an_address_or_a_domain_is_compared_whole_and_only_with_addresses() {
        let matches = |query: &str, name: &str, senders: &[&str]| {
            let senders = senders.iter().map(|sender| sender.to_string()).collect();
            let row = Row { from: name.into(), senders, ..Row::default() };
            query.parse::<Filter>().unwrap().matches(&row, None, Hits::default())
        };
        let boss = "boss@example.com";
        for value in
            ["Boss@Example.com", "\"Boss <boss@example.com>\"", "@example.com", "example.com"]
        {
            let (shows, hides) = (format!("from:{value}"), format!("-from:{value}"));
            assert!(matches(&shows, "", &[boss]) && !matches(&hides, "", &[boss]), "{value}");
            for other in
                ["boss@example.com.evil.example", "boss@myexample.com", "example.com@a.test"]
            {
                assert!(
                    matches(&hides, boss, &[other]) && !matches(&shows, boss, &[other]),
                    "{other}"
                );
            }
            assert!(matches(&hides, boss, &[]) && matches(&hides, "", &[boss, "x@evil.example"]));
        }
        assert!(matches("-from:boss@example.com", "", &["bigboss@example.com"]));
        assert!(matches("from:example.com from:boss@", "", &["boss@mail.example.com"]));
        assert!(matches("from:john.doe", "John.Doe", &["j@example.com"]));
    }

    #[test]
    fn errors_say_where() {
        for (text, expected) in [
            ("é verdic:block", "column 3: there is no field `verdic`: did you mean `verdict`?"),
            (
                "verdict:block,reveiw",
                "column 15: `reveiw` is no value of verdict: did you mean `review`?",
            ),
            ("from:\"Ann", "column 6: this quote is never closed"),
            ("a from:", "column 8: from needs a value"),
        ] {
            assert_eq!(text.parse::<Filter>().unwrap_err().to_string(), expected);
        }
        assert!("date:2026-13".parse::<Filter>().is_err());
    }
}
