//! The list of messages. Only the rows on screen are touched.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Padding;

use super::{boxed, draw_rows, draw_scrollbar, place, span};
use crate::detect::Code;
use crate::report::day;
use crate::text::{count, thousands};
use crate::triage::{Campaign, Judgement, Row};
use crate::tui::app::App;
use crate::tui::detail::conceals;
use crate::tui::list::FLAGGED;
use crate::tui::page::{Page, fit};
use crate::tui::theme::Tone;

pub fn draw(frame: &mut Frame, app: &mut App, area: Rect) {
    let (list, theme) = (&app.list, &app.theme);
    let campaign = list.scope.iter().map(|Campaign { label, .. }| {
        match label.starts_with(char::is_alphabetic) {
            true => label.clone(),
            false => format!("campaign {label}"),
        }
    });
    let scope: Vec<String> =
        campaign.chain((!list.query.is_empty()).then(|| list.query.clone())).collect();
    let scope = if scope.is_empty() { "all".into() } else { scope.join(" ") };
    let place_of =
        list.cursor.filter(|_| !list.shown.is_empty()).map(|at| format!("{}/", thousands(at + 1)));
    let picked =
        Some(list.picked.len()).filter(|n| *n > 0).map(|n| format!("{} picked · ", thousands(n)));
    let status = format!(
        " {}{} · {}{} ",
        picked.unwrap_or_default(),
        list.order.describe().0,
        place_of.unwrap_or_default(),
        thousands(list.shown.len())
    );
    let scope = fit(&scope, usize::from(area.width).saturating_sub(status.len() + 14));
    let title = [
        span(theme, " Messages ", if app.reading { Tone::Text } else { Tone::Accent }),
        span(theme, format!("{} ", scope.trim_end()), Tone::Dim),
    ];
    let block = boxed(theme).padding(Padding::ZERO).title(Line::from_iter(title));
    let inner =
        place(frame, block.title(Line::from(span(theme, status, Tone::Dim)).right_aligned()), area);

    let (list, height) = (&mut app.list, usize::from(inner.height));
    if let Some(cursor) = list.cursor {
        list.top = list.top.min(cursor).max((cursor + 1).saturating_sub(height));
    }
    list.top = list.top.min(list.shown.len().saturating_sub(height));
    app.areas.list = inner;

    let list = &app.list;
    for (line, (at, index)) in inner.rows().zip(list.shown.iter().enumerate().skip(list.top)) {
        let is_selected = Some(at) == list.cursor;
        let cells = cells(app, *index, is_selected, usize::from(inner.width));
        frame.render_widget(
            Line::from_iter(cells.into_iter().map(|(text, tone)| span(&app.theme, text, tone))),
            line,
        );
        if is_selected {
            frame.buffer_mut().set_style(line, app.theme.style(Tone::Selected));
        }
    }
    if list.shown.is_empty() {
        let mut page = Page::new(inner.width);
        page.gutter(" ", Tone::Text).line(&why_empty(app), Tone::Text);
        draw_rows(frame, &app.theme, &page.rows, 0, inner);
    }
    draw_scrollbar(frame, &app.theme, area, list.top, list.shown.len());
}

fn why_empty(app: &App) -> String {
    let totals = &app.list.coverage.totals;
    let unread = match totals.partly_read + totals.failed {
        0 => String::new(),
        unread => format!(" {} could not be read in full: ! lists them.", thousands(unread)),
    };
    match &*app.list.query {
        _ if app.scanning || app.is_searching() => "Nothing so far.".into(),
        _ if totals.scanned == 0 => format!("No message was found.{unread}"),
        FLAGGED => format!(
            "Nothing was flagged in {}. a lists them all.{unread}",
            count(totals.scanned, "message")
        ),
        _ => "No message matches. / changes the filter, and Esc clears it.".into(),
    }
}

fn cells(app: &App, index: usize, is_selected: bool, width: usize) -> Vec<(String, Tone)> {
    let (list, row) = (&app.list, app.list.row(index));
    let marker = match (is_selected, list.picked.contains(&index)) {
        (true, true) => "▶●",
        (true, false) => "▶ ",
        (false, true) => " ●",
        (false, false) => "  ",
    };
    let mark = app.store.get(row);
    let (judged, judged_tone) = match mark.map(|mark| mark.judgement) {
        Some(Judgement::Malicious) => ("bad", Tone::Block),
        Some(Judgement::FalseAlarm) => ("ok", Tone::Allow),
        None if app.store.marks().outgrown(&row.id, &row.found).is_some() => ("new", Tone::Review),
        None => ("", Tone::Text),
    };
    let noted = if mark.is_some_and(|mark| !mark.note.is_empty()) { "*" } else { "" };
    let date = row.timestamp.map(day).unwrap_or_default();
    let date = if width < 100 { fit(date.get(..6).unwrap_or_default(), 7) } else { fit(&date, 13) };
    let copies = list.campaign_size(index).map(|size| format!("×{size}")).unwrap_or_default();
    let mailbox = if list.is_mixed { (width / 9).min(16) } else { 0 };
    let rest = width.saturating_sub(22 + date.len() + mailbox);
    let (sender, codes) =
        ((rest / 4).min(28), if width < 70 { 0 } else { (rest * 3 / 10).min(56) });
    let folder = if width < 150 { 0 } else { 16 };
    let column = |text: &str, cells: usize| {
        fit(text, cells.saturating_sub(1)) + if cells > 0 { " " } else { "" }
    };
    vec![
        (marker.into(), Tone::Accent),
        (format!("{:6}", row.verdict.as_str().to_uppercase()), row.verdict.into()),
        (format!("{:>4} ", row.score), Tone::Text),
        (date, Tone::Dim),
        (column(&row.origin.mailbox, mailbox), Tone::Accent),
        (column(row.sender_name(), sender), Tone::Text),
        (
            column(&row.subject, rest - sender - codes - folder),
            if mark.is_some() { Tone::Dim } else { Tone::Text },
        ),
        (column(&row.origin.folder, folder), Tone::Dim),
        (column(&techniques(row, codes), codes), Tone::Dim),
        (fit(&copies, 5), Tone::Accent),
        (fit(&format!("{judged}{noted}"), 4), judged_tone),
    ]
}

/// As many whole words as fit in `cells`.
fn techniques(row: &Row, cells: usize) -> String {
    let states = [
        (row.origin.deleted, "deleted"),
        (row.unread.is_some() && !row.is_flagged(), "partly read"),
    ];
    let states = states.into_iter().filter_map(|(holds, word)| holds.then_some(word));
    let mut codes = row.codes.clone();
    codes.sort_by_key(|code| !conceals(*code));
    let mut text = String::new();
    for word in states.chain(codes.into_iter().map(short_name)) {
        if !text.is_empty() && text.len() + word.len() + 3 >= cells {
            return text + "…";
        }
        text.extend([if text.is_empty() { "" } else { ", " }, word]);
    }
    text
}

fn short_name(code: Code) -> &'static str {
    match code {
        Code::RoleHijack => "role",
        Code::FakeBoundary => "boundary",
        Code::AddressedToAi => "to AI",
        Code::FalseAuthority => "authority",
        Code::MemoryPoisoning => "memory",
        Code::PromptLeak => "leak",
        Code::ActionRequest => "action",
        Code::Exfiltration => "exfil",
        Code::EncodedPayload => "encoded",
        Code::SmuggledText => "smuggled",
        Code::HiddenText => "hidden",
        Code::InvisibleChars => "invisible",
        Code::BidiOverride => "bidi",
        Code::InjectionLike => "learned",
        code => code.as_str(),
    }
}
