//! One page that needs nothing else: no script, no link and no remote request.
//!
//! The templates in `templates/` escape every value. A message's markup never reaches them, only its text.

mod view;

use askama::Template;

use self::view::{Section, sections};
use super::output::{Entry, Item, Kept, Layout, Output, headers, particulars};
use super::{Chart, Coverage, Shape, day, period};
use crate::detect::{Finding, Verdict};
use crate::gate::what_if;
use crate::text::{count, defang, excerpt, thousands};
use crate::triage::{Reach, Row, campaigns};

const MOST_FINDINGS: usize = 12;
/// More recipients, campaigns or unread files than this are only counted.
const MOST_LISTED: usize = 50;
/// This many messages start unfolded.
const OPEN: usize = 10;
const BARS: usize = 60;

pub struct Html;

/// A stranger's words on one line, with nothing to click.
fn quote(text: &str) -> String {
    defang(&excerpt(text, 600))
}

/// The first of `items`, and how many more there are of the `total`.
fn some_of(items: impl Iterator<Item: ToString>, total: usize) -> Vec<String> {
    let mut listed: Vec<String> =
        items.take(MOST_LISTED).map(|it| quote(&it.to_string())).collect();
    listed.extend(
        (total > listed.len()).then(|| format!("and {} more", thousands(total - listed.len()))),
    );
    listed
}

#[derive(Template)]
#[template(path = "message.html")]
struct Body<'a> {
    summary: &'a str,
    particulars: Vec<(&'static str, String)>,
    person: Vec<Section>,
    model: Vec<Section>,
    findings: Vec<&'a Finding>,
    more_findings: usize,
    /// Each decision with its call.
    calls: Vec<(&'static str, String)>,
}

struct Message {
    /// For grouping. Only its verdict, score, date and mailbox are shown.
    row: Row,
    subject: String,
    from: String,
    mark: &'static str,
    /// A rendered [`Body`].
    body: String,
}

struct Bar {
    x: usize,
    height: usize,
    title: String,
}

struct Timeline {
    bars: Vec<Bar>,
    width: usize,
    caption: String,
    first: String,
    last: String,
}

struct Campaign {
    label: String,
    size: usize,
    /// The place of its first message on the page.
    first: usize,
    mailboxes: String,
    senders: usize,
    dates: String,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    is_unfinished: bool,
    totals: [(&'static str, String); 5],
    listed: String,
    settings: Vec<String>,
    timeline: Option<Timeline>,
    campaigns: Vec<Campaign>,
    /// Each with the number of its campaign, if it has one.
    messages: Vec<(&'a Message, Option<usize>)>,
    unread: Vec<(&'static str, Vec<String>)>,
}

impl Output for Html {
    fn groups_messages(&self) -> bool {
        true
    }

    fn entry(&self, item: Item, layout: Layout) -> Entry {
        let (record, report) = (item.record, item.record.report());
        let [from, subject, _] = headers(report).map(quote);
        let mut row = item.row.cloned().unwrap_or_default();
        row.origin = record.message.origin.clone();
        let mark = item.mark.map_or("", |mark| mark.judgement.label());
        Entry::kept(Message { row, subject, from, mark, body: body(item, layout) })
    }

    fn ending(&self, kept: &Kept, coverage: &Coverage, shape: &Shape) -> String {
        page(kept.all().collect(), coverage, shape).to_string()
    }
}

fn body(Item { record, mark, .. }: Item, layout: Layout) -> String {
    let report = record.report();
    let written = |(label, values): (&'static str, Vec<String>)| match label {
        // It is what an administrator searches for, so it stays exact.
        "Message-ID" => (label, excerpt(&values.concat(), 1000)),
        _ => (label, some_of(values.iter(), values.len()).join(", ")),
    };
    let mut particulars: Vec<_> = particulars(record).into_iter().map(written).collect();
    particulars.push(("Location", excerpt(&record.message.origin.locator.to_string(), 4096)));
    particulars.push(("Id", report.id.clone()));
    let judged = report.judge.iter();
    particulars.extend(judged.map(|it| ("Judge", format!("{} {}", it.gist(), quote(&it.reason)))));
    particulars
        .extend(mark.map(|it| ("Triage", format!("{}{}", it.judgement.label(), it.signature()))));
    particulars.extend(mark.filter(|it| !it.note.is_empty()).map(|it| ("Note", quote(&it.note))));
    let unread = report.unread.iter().take(MOST_FINDINGS);
    particulars
        .extend(unread.map(|it| ("Not read", quote(&format!("{}: {}", it.part, it.reason)))));
    let excused = report.excused.iter().take(MOST_FINDINGS);
    particulars.extend(
        excused.map(|it| ("Excused", quote(&format!("{} {}", it.finding.rule, it.reason)))),
    );

    let mut findings = report.worst_findings_first();
    findings.truncate(MOST_FINDINGS);
    let calls = (report.verdict != Verdict::Allow).then(|| what_if(&record.scanned, layout.policy));
    let calls = calls.into_iter().flatten();
    let (person, model) = sections(&record.scanned);
    Body {
        summary: &report.summary,
        particulars,
        person,
        model,
        more_findings: report.findings.len() - findings.len(),
        findings,
        calls: calls
            .map(|(call, ruling)| (ruling.decision.as_str(), quote(&call.brief())))
            .collect(),
    }
    .to_string()
}

fn timeline(times: Vec<i64>) -> Option<Timeline> {
    let chart = Some(Chart::new(times, BARS)).filter(|chart| !chart.counts.is_empty())?;
    let (highest, width) = (chart.highest(), 1200 / chart.counts.len());
    let bar = |(at, number): (usize, &usize)| Bar {
        x: at * width,
        height: (number * 120).div_ceil(highest),
        title: format!(
            "{}: {}",
            day(chart.first + at as i64 * chart.days_per_bar * 86_400),
            count(*number, "message")
        ),
    };
    Some(Timeline {
        bars: chart.counts.iter().enumerate().map(bar).collect(),
        width: width - 2,
        caption: format!(
            "A bar is {}, and the highest {}.",
            count(chart.days_per_bar as usize, "day"),
            count(highest, "message")
        ),
        first: day(chart.first),
        last: day(chart.last),
    })
}

fn page<'a>(mut listed: Vec<&'a Message>, coverage: &Coverage, shape: &Shape) -> Page<'a> {
    listed.sort_by_key(|it| std::cmp::Reverse((it.row.verdict, it.row.score, it.row.timestamp)));
    let rows = || listed.iter().map(|message| &message.row);
    let mut messages: Vec<_> = listed.iter().map(|message| (*message, None)).collect();
    let mut described = Vec::new();
    for (number, campaign) in (1..).zip(campaigns(rows().enumerate())) {
        campaign.members.iter().for_each(|at| messages[*at].1 = Some(number));
        let reach = Reach::of(campaign.members.iter().map(|at| &listed[*at].row));
        let names = some_of(reach.mailboxes.iter(), reach.mailboxes.len()).join(", ");
        described.push(Campaign {
            label: if shape.redact { String::new() } else { defang(&campaign.label) },
            size: campaign.members.len(),
            first: campaign.members[0],
            mailboxes: format!("{}: {names}", reach.mailboxes.len()),
            senders: reach.senders,
            dates: reach.dates.map(period).unwrap_or_default(),
        });
    }
    let totals = &coverage.totals;
    let partial = coverage.partial.iter().map(|it| format!("{}: {}", it.locator, it.unread));
    let mut unread = vec![
        ("Could not be read", some_of(coverage.failures.iter(), totals.failed)),
        ("Partly read", some_of(partial, totals.partly_read)),
        ("Skipped as no mail", some_of(coverage.skipped.iter(), totals.skipped)),
    ];
    unread.retain(|(_, items)| !items.is_empty());
    let settings = [
        shape.line(),
        coverage.sifted.line(),
        totals.picture_hint().map(|it| format!("The {it}")).unwrap_or_default(),
    ]
    .into_iter()
    .filter(|it| !it.is_empty());
    Page {
        is_unfinished: coverage.is_unfinished,
        totals: [
            ("scanned", totals.scanned),
            ("block", totals.block),
            ("review", totals.review),
            ("partly read", totals.partly_read),
            ("failed", totals.failed),
        ]
        .map(|(label, number)| (label, thousands(number))),
        listed: count(listed.len(), "message"),
        settings: settings.map(|line| excerpt(&line, 4096)).collect(),
        timeline: timeline(rows().filter_map(|row| row.timestamp).collect()),
        campaigns: described,
        messages,
        unread,
    }
}
