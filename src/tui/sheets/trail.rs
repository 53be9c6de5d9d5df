//! The sheet that shows what followed an attack, in every mailbox.

use super::{Jump, OpenSheet};
use crate::report::day;
use crate::text::{count, excerpt, thousands};
use crate::triage::{Campaign, Sign, trail};
use crate::tui::app::App;
use crate::tui::page::fit;
use crate::tui::theme::Tone;

const MOST_ENTRIES: usize = 2000;
const MOST_NAMED: usize = 8;

impl App {
    /// Follows the row at `index`, with the rest of its campaign.
    pub fn find_trail(&mut self, index: usize) {
        if self.scanning {
            self.summarise();
        }
        let mut campaigns = self.list.campaigns.iter().map(|campaign| &campaign.members[..]);
        let attack = campaigns.find(|members| members.binary_search(&index).is_ok());
        let rows: Vec<_> = self.list.rows.iter().map(|cached| &cached.row).collect();
        self.trail = trail(&rows, attack.unwrap_or(&[index]));
    }
}

pub fn steps(sheet: &mut OpenSheet, app: &App) -> String {
    let trail = &app.trail;
    for (label, values) in [("Its orders name", &trail.drops), ("Its senders", &trail.senders)] {
        let mut named: Vec<String> =
            values.iter().take(MOST_NAMED).map(|it| excerpt(it, 80)).collect();
        named.extend(
            (values.len() > MOST_NAMED).then(|| format!("and {} more", values.len() - MOST_NAMED)),
        );
        let named = if named.is_empty() { "(none)".into() } else { named.join(", ") };
        sheet.page.field(label, 17, &named, Tone::Text);
    }
    if app.scanning {
        sheet.page.line("The scan is still running, so this may not be all.", Tone::Review);
    }
    sheet.page.blank();
    if trail.steps.is_empty() {
        let none = "No later mail went to these or holds them. Mail cannot show a visit, a payment or a deleted copy.";
        sheet.page.line(none, Tone::Text);
    } else {
        let mut members: Vec<usize> = trail.steps.iter().map(|(_, index)| *index).collect();
        members.sort_unstable();
        let first = trail.drops.iter().chain(&trail.senders).next();
        let label = format!("trail of {}", excerpt(first.map_or("", |it| it), 80));
        sheet.add(Some(Jump::Campaign(Campaign { members, label })), None, |page| {
            page.write(&format!("List all {}", thousands(trail.steps.len())), Tone::Accent);
        });
    }
    let mut last = None;
    for (sign, index) in trail.steps.iter().take(MOST_ENTRIES) {
        let (heading, value, tone) = match sign {
            Sign::SentTo(value) => ("Sent to", value, Tone::Block),
            Sign::Holds(value) => ("Holds", value, Tone::Review),
            Sign::Answers(value) => ("Written to its sender", value, Tone::Text),
        };
        if last.replace(sign) != Some(sign) {
            sheet.page.heading(&format!("{heading} {}", excerpt(value, 80)));
        }
        let row = app.list.row(*index);
        sheet.add(Some(Jump::Row(*index, Some(value.clone()))), None, |page| {
            let place = format!("{}/{}", row.origin.mailbox, row.origin.folder);
            let column = page.width() / 5;
            page.write(&fit(&row.timestamp.map(day).unwrap_or_default(), 13), Tone::Dim);
            page.write(&(fit(place.trim_end_matches('/'), column) + " "), tone);
            page.write(&(fit(row.sender(), column) + " "), Tone::Text);
            let room = page.width().saturating_sub(2 * column + 15);
            page.write(fit(&row.subject, room).trim_end(), Tone::Text);
        });
    }
    let since = trail.since.map(|since| format!(" since {}", day(since))).unwrap_or_default();
    format!("What followed: {}{since}", count(trail.steps.len(), "message"))
}
