//! Sheets about the whole mailbox: the overview, campaigns, what was not read, and exports.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{Jump, OpenSheet};
use crate::report::{Chart, day, period};
use crate::text::{count, excerpt, thousands};
use crate::triage::{Campaign, Reach};
use crate::tui::app::App;
use crate::tui::export::FORMATS;
use crate::tui::page::{Page, fit};
use crate::tui::theme::Tone;

const TOP: usize = 5;
const MOST_ENTRIES: usize = 2000;

pub fn overview(sheet: &mut OpenSheet, app: &App) -> String {
    let list = &app.list;
    let chart = Chart::new(app.flagged_times(), sheet.page.width());
    if !chart.counts.is_empty() {
        let thickness = (sheet.page.width() / chart.counts.len()).min(6);
        let per_bar = count(chart.days_per_bar as usize, "day");
        sheet.page.heading(&format!(
            "Flagged mail: a bar is {per_bar}, the highest {}",
            thousands(chart.highest())
        ));
        sheet
            .page
            .rows
            .extend(chart.rows(4, thickness).into_iter().map(|bars| vec![(bars, Tone::Review)]));
        let (first, last) = (day(chart.first), day(chart.last));
        let room = (chart.counts.len() * thickness).saturating_sub(first.len() + 1);
        sheet
            .page
            .line(&if first == last { first } else { format!("{first} {last:>room$}") }, Tone::Dim);
    }
    let flagged = || list.flagged.iter().map(|index| list.row(*index));
    let senders = top(flagged().map(|row| row.sender()).filter(|sender| !sender.is_empty()));
    let techniques = top(flagged().flat_map(|row| &row.codes).map(|code| code.as_str()));
    let mailboxes = top(flagged().filter(|_| list.is_mixed).map(|row| &*row.origin.mailbox));
    for (title, field, counts) in [
        ("Techniques", "code", techniques),
        ("Senders", "from", senders),
        ("Mailboxes", "mailbox", mailboxes),
    ] {
        let ranked = counts.into_iter().map(|(name, number)| {
            let query = format!("is:flagged {field}:\"{}\"", name.replace('"', ""));
            (
                name,
                number,
                Jump::Query(query.replace('"', if name.contains([' ', ',']) { "\"" } else { "" })),
            )
        });
        ranking(sheet, title, ranked.collect());
    }
    let campaigns = list.campaigns.iter().take(TOP);
    ranking(
        sheet,
        "Campaigns",
        campaigns.map(|c| (&*c.label, c.members.len(), Jump::Campaign(c.clone()))).collect(),
    );
    if list.flagged.is_empty() {
        sheet.page.line("Nothing is flagged.", Tone::Text);
    }
    format!(
        "Overview: {} flagged of {}",
        thousands(list.flagged.len()),
        thousands(list.coverage.totals.scanned)
    )
}

fn top<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(&'a str, usize)> {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|(name, number)| (Reverse(*number), *name));
    counts.truncate(TOP);
    counts
}

fn ranking(sheet: &mut OpenSheet, title: &str, ranked: Vec<(&str, usize, Jump)>) {
    let Some(most) = ranked.first().map(|(_, number, _)| *number) else { return };
    let names = sheet.page.heading(title).width() * 3 / 5;
    let bars = sheet.page.width().saturating_sub(names + 9).min(30);
    for (name, number, jump) in ranked {
        sheet.add(Some(jump), Some(name.into()), |page| {
            page.write(&fit(name, names), Tone::Text)
                .write(&format!("{:>7} ", thousands(number)), Tone::Strong);
            page.write(&"■".repeat((number * bars).div_ceil(most)), Tone::Review);
        });
    }
}

pub fn campaigns(sheet: &mut OpenSheet, app: &App) -> String {
    for campaign in app.list.campaigns.iter().take(MOST_ENTRIES) {
        sheet.add(Some(Jump::Campaign(campaign.clone())), Some(campaign.label.clone()), |page| {
            describe(page, campaign, app)
        });
    }
    if app.list.campaigns.is_empty() {
        sheet.page.line("No two flagged messages share a payload or a drop address.", Tone::Text);
    }
    count(app.list.campaigns.len(), "campaign")
}

fn describe(page: &mut Page, campaign: &Campaign, app: &App) {
    let rows = || campaign.members.iter().map(|index| app.list.row(*index));
    let reach = Reach::of(rows());
    let (size, marked) =
        (campaign.members.len(), rows().filter(|row| app.store.get(row).is_some()).count());
    let dates = reach.dates.map(|dates| period(dates) + " · ");
    let mailboxes = match reach.mailboxes[..] {
        _ if !app.list.is_mixed => String::new(),
        [only] => format!("only {} · ", excerpt(only, 40)),
        ref all => format!("{} mailboxes · ", thousands(all.len())),
    };
    page.write(&format!("{:7}", format!("×{}", thousands(size))), Tone::Accent);
    page.line(fit(&campaign.label, page.width() - 7).trim_end(), Tone::Strong)
        .gutter("       ", Tone::Text);
    page.write(
        &format!("{mailboxes}{} · {}", count(reach.senders, "sender"), dates.unwrap_or_default()),
        Tone::Dim,
    );
    page.write(
        &format!("triaged {marked}/{size}"),
        if marked == size { Tone::Allow } else { Tone::Dim },
    );
}

pub fn unread(sheet: &mut OpenSheet, app: &App) -> String {
    let (list, totals) = (&app.list, &app.list.coverage.totals);
    if totals.partly_read > 0 {
        sheet.add(Some(Jump::Query("is:incomplete".into())), None, |page| {
            page.write(
                &format!("List the {} that were partly read", thousands(totals.partly_read)),
                Tone::Accent,
            );
        });
    }
    for failure in list.coverage.failures.iter().take(MOST_ENTRIES) {
        sheet.add(None, Some(failure.locator.to_string()), |page| {
            page.write("failed  ", Tone::Block).hang(8).write(&failure.to_string(), Tone::Text);
        });
    }
    let partly = list
        .rows
        .iter()
        .enumerate()
        .filter_map(|(index, cached)| Some((index, &cached.row, cached.row.unread.as_ref()?)));
    for (index, row, why) in partly.take(MOST_ENTRIES) {
        sheet.add(Some(Jump::Row(index, None)), None, |page| {
            let half = (page.width() - 8) / 2;
            page.write("partly  ", Tone::Review).write(&fit(&row.subject, half - 1), Tone::Text);
            page.write(" ", Tone::Text).write(fit(why, half).trim_end(), Tone::Dim);
        });
    }
    if totals.failed.max(totals.partly_read) > MOST_ENTRIES {
        sheet
            .page
            .line("There are more. `pf scan --fail-on incomplete` prints them all.", Tone::Dim);
    } else if sheet.entries.is_empty() && !app.scanning {
        sheet.page.line("Every message that was found was read in full.", Tone::Allow);
    }
    if app.scanning {
        sheet.page.line("The scan is still running.", Tone::Review);
    }
    for skip in list.coverage.skipped.iter().take(MOST_ENTRIES) {
        sheet.add(None, Some(skip.locator.to_string()), |page| {
            page.write("skipped ", Tone::Dim).hang(8).write(&skip.to_string(), Tone::Dim);
        });
    }
    format!(
        "Not fully read: {} failed, {} partly, {} skipped",
        thousands(totals.failed),
        thousands(totals.partly_read),
        thousands(totals.skipped)
    )
}

pub fn export(sheet: &mut OpenSheet, app: &App) -> String {
    for (format, name, file) in FORMATS {
        sheet.add(Some(Jump::Export(format, file)), None, |page| {
            page.write(&fit(name, 36), Tone::Text).write(file, Tone::Dim);
        });
    }
    let which = if app.list.picked.is_empty() { "the messages" } else { "the picked messages" };
    for (what, with_attachments) in [(which, false), ("with their attachments", true)] {
        sheet.add(Some(Jump::Evidence(with_attachments)), None, |page| {
            page.write(&fit(&format!("Evidence: {what}"), 36), Tone::Text)
                .write("pf-evidence/", Tone::Dim);
        });
    }
    if app.scanning {
        sheet.page.blank().line(
            "The scan is still running, so this export will be marked as unfinished.",
            Tone::Review,
        );
    }
    format!(
        "Export {} as listed{}",
        count(app.list.shown.len(), "message"),
        if app.shape.redact { ", redacted" } else { "" }
    )
}
