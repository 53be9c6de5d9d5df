//! Sheets about the selected message: its payloads, headers, parts and indicators.

use mail_parser::MessageParser;

use super::{Jump, OpenSheet};
use crate::mailbox::Provenance;
use crate::replay::Quote;
use crate::report::indicators as named_by_orders;
use crate::text::{Role, count, excerpt};
use crate::tui::detail::Detail;
use crate::tui::page::{Page, fit};
use crate::tui::theme::Tone;

const MOST_ENTRIES: usize = 500;

pub fn decode(sheet: &mut OpenSheet, detail: &Detail) -> String {
    let mut payloads: Vec<_> =
        detail.findings().filter(|finding| !finding.steps.is_empty()).take(50).collect();
    payloads
        .sort_by_key(|finding| (Some(*finding) != detail.current(), &finding.part, finding.start));
    let mut seen = Vec::new();
    for finding in payloads {
        if seen.contains(&&finding.steps) {
            continue;
        }
        seen.push(&finding.steps);
        sheet.page.heading(&format!("{}, line {}", excerpt(&finding.part, 60), finding.line));
        let steps = (1..)
            .zip(&finding.steps)
            .map(|(number, step)| (format!("{number}. {}", step.encoding), &step.text));
        let last = finding.steps.len();
        for (at, (label, text)) in
            [("As written".into(), &finding.text)].into_iter().chain(steps).enumerate()
        {
            sheet.add(detail.spot_of(finding).map(Jump::Spot), Some(text.clone()), |page| {
                page.line(&label, Tone::Strong).gutter("  ", Tone::Text);
                page.line(
                    &excerpt(text, if at == last { 1000 } else { 300 }),
                    if at == last { Tone::Decoded } else { Tone::Text },
                );
            });
        }
    }
    if seen.is_empty() {
        sheet.page.line("No finding in this message was encoded.", Tone::Text);
    }
    "Decoding".into()
}

pub fn headers(sheet: &mut OpenSheet, detail: &Detail) -> String {
    let (message, report) = (&detail.record.message, detail.record.report());
    let parsed =
        report.email.as_ref().and_then(|_| MessageParser::new().parse_headers(&message.bytes));
    let raw = parsed.iter().flat_map(|parsed| parsed.headers()).filter_map(|header| {
        let value = message.bytes.get(header.offset_start as usize..header.offset_end as usize)?;
        Some((header.name().to_owned(), String::from_utf8_lossy(value).into_owned()))
    });
    let headers: Vec<(String, String)> = raw.take(MOST_ENTRIES).collect();
    provenance(&mut sheet.page, detail.record.provenance());
    let ours = [
        ("Mailbox".into(), message.origin.mailbox.clone()),
        ("Locator".into(), message.origin.locator.to_string()),
        ("Id".into(), report.id.clone()),
    ];
    for (name, value) in headers.iter().chain(&ours) {
        sheet.add(None, Some(value.trim().into()), |page| {
            page.field(&format!("{} ", excerpt(name, 60)), 14, &excerpt(value, 1000), Tone::Text);
        });
    }
    "Headers".into()
}

fn provenance(page: &mut Page, provenance: &Provenance) {
    for (name, check) in provenance.named_checks() {
        page.write(&format!("{name} "), Tone::Strong).write(&check.to_string(), check.into());
        page.write("   ", Tone::Text);
    }
    page.end();
    match &provenance.server {
        _ if provenance.checks.iter().any(|check| check.verified) => {
            page.line("As your server recorded them. pf repeats no check.", Tone::Dim);
        }
        Some(server) => {
            let server = excerpt(server, 80);
            let advice = format!(
                "A sender can forge these. If {server} is your server, pass it to --authserv."
            );
            page.line(&advice, Tone::Review);
        }
        None => {}
    }
    for (label, value) in
        [("Sent by", provenance.sent_by()), ("Replies go to", provenance.reply_to.join(", "))]
    {
        if !value.is_empty() {
            page.field(label, 14, &excerpt(&value, 300), Tone::Strong);
        }
    }
    page.blank();
}

pub fn parts(sheet: &mut OpenSheet, detail: &Detail) -> String {
    let (document, findings) = (&detail.record.scanned.document, &detail.record.report().findings);
    let names = sheet.page.width() * 2 / 5;
    for (index, part) in document.parts.iter().enumerate().take(MOST_ENTRIES) {
        let found = findings.iter().filter(|finding| finding.part == part.name).count();
        let branch = if part.depth == 0 {
            String::new()
        } else {
            format!("{}└ ", "  ".repeat(part.depth.min(8) - 1))
        };
        sheet.add(Some(Jump::Spot((index, 0..0))), None, |page| {
            let tone = if part.role == Role::Header { Tone::Text } else { Tone::Strong };
            page.write(&fit(&format!("{branch}{}", part.name), names), tone);
            page.write(&format!(" {:>13}", count(part.text.len(), "byte")), Tone::Dim);
            if !part.regions.is_empty() {
                page.write(&format!("  {} hidden", part.regions.len()), Tone::Hidden);
            }
            if found > 0 {
                page.write(&format!("  {}", count(found, "finding")), Tone::Block);
            }
        });
    }
    for unread in document.unread.iter().take(MOST_ENTRIES) {
        sheet.add(None, None, |page| {
            page.write(&fit(&unread.part, names), Tone::Text)
                .write(&format!(" not read: {}", unread.reason), Tone::Review);
        });
    }
    "Parts".into()
}

/// One entry for each picture, which is drawn beside them.
pub fn pictures(sheet: &mut OpenSheet, detail: &Detail) -> String {
    let document = &detail.record.scanned.document;
    for picture in &document.pictures {
        let found = document.parts.iter().enumerate().find(|(_, part)| part.name == picture.name);
        let jump = found.map(|(index, _)| Jump::Spot((index, 0..0)));
        sheet.add(jump, found.map(|(_, part)| part.text.clone()), |page| {
            page.line(&excerpt(&picture.name, 200), Tone::Strong);
            let Some((_, part)) = found else {
                page.line("No text.", Tone::Dim).blank();
                return;
            };
            for (range, region) in
                part.stretches().filter(|(range, _)| !part.text[range.clone()].trim().is_empty())
            {
                region
                    .into_iter()
                    .for_each(|it| _ = page.line(&format!("hidden: {}", it.why), Tone::Dim));
                page.line(
                    &excerpt(&part.text[range], 1500),
                    region.map_or(Tone::Text, |_| Tone::Hidden),
                );
            }
            page.blank();
        });
    }
    for unread in document.unread.iter().take(MOST_ENTRIES) {
        sheet.page.line(
            &excerpt(&format!("Not read: {}: {}", unread.part, unread.reason), 300),
            Tone::Review,
        );
    }
    if sheet.page.rows.is_empty() {
        sheet.page.line(
            "It carries no picture with room for words. Remote ones are never fetched.",
            Tone::Text,
        );
    }
    count(document.pictures.len(), "picture")
}

pub fn indicators(sheet: &mut OpenSheet, detail: &Detail) -> String {
    let scanned = &detail.record.scanned;
    let named = named_by_orders(scanned);
    let others = scanned
        .report
        .entities
        .iter()
        .filter(|entity| !named.contains(entity))
        .take(MOST_ENTRIES)
        .collect();
    for (title, entities, tone) in [
        ("Named by an order", named.clone(), Tone::Block),
        ("Elsewhere in the message", others, Tone::Text),
    ] {
        for (at, entity) in entities.into_iter().take(MOST_ENTRIES).enumerate() {
            if at == 0 {
                sheet.page.heading(title);
            }
            sheet.add(
                Quote::find(scanned, &entity.value).map(Jump::Spot),
                Some(entity.value.clone()),
                |page| {
                    page.write(&format!("{:9}", entity.kind.as_str()), Tone::Dim).hang(9);
                    page.write(&excerpt(&entity.value, 400), tone)
                        .write(if entity.hidden { "  hidden" } else { "" }, Tone::Hidden);
                },
            );
        }
    }
    if sheet.entries.is_empty() {
        sheet.page.line("This message names no address, link or number.", Tone::Text);
    }
    "Indicators".into()
}
