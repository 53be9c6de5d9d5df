//! The bottom line: a prompt, a notice, or the keys that make sense now.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear};
use unicode_width::UnicodeWidthStr;

use super::{draw_rows, span};
use crate::text::printable;
use crate::triage::Judgement;
use crate::tui::app::App;
use crate::tui::keys::{Action, key_for};
use crate::tui::page::Page;
use crate::tui::prompt::Prompt;
use crate::tui::sheets::Sheet;
use crate::tui::theme::Tone;

const MALICIOUS: (Action, &str) = (Action::Mark(Some(Judgement::Malicious)), "malicious");
const FALSE_ALARM: (Action, &str) = (Action::Mark(Some(Judgement::FalseAlarm)), "false alarm");

pub fn draw(frame: &mut Frame, app: &mut App, area: Rect) {
    if let Some(prompt) = &app.prompt {
        return draw_prompt(frame, app, prompt, area);
    } else if let Some((text, tone)) = &app.notice {
        return draw_upwards(frame, app, text, *tone, area);
    }
    let mut hints = hints(app);
    let width =
        |(action, what): &(Action, &str)| (key_for(*action).width() + what.width() + 3) as u16;
    // The last hint is the way to all the others, so it stays.
    while hints.len() > 1 && hints.iter().map(width).sum::<u16>() > area.width {
        hints.remove(hints.len() - 2);
    }
    let mut x = area.x + 1;
    for hint in &hints {
        let button = Rect { x, width: width(hint) - 2, ..area }.intersection(area);
        let words = [
            span(&app.theme, key_for(hint.0), Tone::Accent),
            span(&app.theme, format!(" {}", hint.1), Tone::Dim),
        ];
        frame.render_widget(Line::from_iter(words), button);
        app.areas.buttons.push((button, hint.0));
        x += width(hint);
    }
}

/// The most useful first.
fn hints(app: &App) -> Vec<(Action, &'static str)> {
    let open = |sheet, what| (Action::Open(sheet), what);
    let mut hints = Vec::new();
    if let Some(sheet) = &app.sheet {
        let entry = sheet.entry();
        hints.extend(
            entry.and_then(|entry| entry.jump.as_ref()).map(|jump| (Action::Enter, jump.hint())),
        );
        match sheet.kind {
            Sheet::Campaigns => hints.extend([MALICIOUS, FALSE_ALARM, (Action::Undo, "undo")]),
            Sheet::WhatIf => hints.extend([
                (Action::TypeCall, "type a call"),
                (Action::ReloadPolicy, "reload policy"),
            ]),
            Sheet::Replay | Sheet::Changes => hints.push((Action::ReloadPolicy, "reload policy")),
            _ => {}
        }
        hints.extend(entry.filter(|entry| entry.copy.is_some()).map(|_| (Action::Copy, "copy")));
        hints.extend([
            (Action::Move(1), "down"),
            (Action::Move(-1), "up"),
            (Action::Back, "close"),
        ]);
        return hints;
    }
    if let Some(detail) = app.opened() {
        hints.extend(app.reading.then_some((Action::Back, "list")));
        hints.extend((detail.findings().len() > 1).then_some((Action::Finding(1), "next")));
        hints.extend(
            detail
                .findings()
                .take(100)
                .any(|f| !f.steps.is_empty())
                .then_some(open(Sheet::Decode, "decode")),
        );
        let has_pictures = detail.record.report().has_unread_pictures()
            || !detail.record.scanned.document.pictures.is_empty();
        hints.extend(has_pictures.then_some((Action::ReadPictures, "pictures")));
        hints.push(open(Sheet::WhatIf, "what-if"));
        hints.extend(app.list.is_mixed.then_some(open(Sheet::Trail, "followed")));
        hints.extend(app.replay.as_ref().map(|_| open(Sheet::Replay, "replay")));
        hints.extend([MALICIOUS, FALSE_ALARM]);
    }
    hints.extend([
        (Action::Filter, "filter"),
        (Action::ToggleAll, "all/flagged"),
        open(Sheet::Campaigns, "campaigns"),
    ]);
    hints.extend([
        open(Sheet::Overview, "overview"),
        open(Sheet::Export, "export"),
        (Action::Quit, "quit"),
        open(Sheet::Help, "help"),
    ]);
    hints
}

/// A text that ends on the line of `area`, and takes the lines above if it needs them.
fn draw_upwards(frame: &mut Frame, app: &App, text: &str, tone: Tone, area: Rect) {
    let mut page = Page::new(area.width - 1);
    page.gutter(" ", Tone::Text).line(text, tone);
    let height = page.rows.len().clamp(1, 6) as u16;
    let area = Rect { y: area.y + 1 - height, height, ..area };
    frame.render_widget(Clear, area);
    frame.render_widget(Block::new().style(app.theme.style(Tone::Text)), area);
    draw_rows(frame, &app.theme, &page.rows, 0, area);
}

fn draw_prompt(frame: &mut Frame, app: &App, prompt: &Prompt, area: Rect) {
    let (label, hint) = prompt.question.words();
    let (above, tone) =
        prompt.error.as_deref().map_or((hint, Tone::Dim), |error| (error, Tone::Block));
    draw_upwards(frame, app, above, tone, Rect { y: area.y - 1, ..area });
    let label = format!(" {}", printable(&label));
    let room = usize::from(area.width).saturating_sub(label.width() + 1).max(1);
    let hidden = prompt.input.visual_scroll(room);
    let x =
        (label.width() + prompt.input.visual_cursor() - hidden).min(usize::from(area.width) - 1);
    let mut skipped = 0;
    let shown: String = (prompt.input.value().chars())
        .skip_while(|c| {
            skipped += unicode_width::UnicodeWidthChar::width(*c).unwrap_or_default();
            skipped <= hidden && hidden > 0
        })
        .collect();
    let line =
        [span(&app.theme, label, Tone::Accent), span(&app.theme, printable(&shown), Tone::Text)];
    frame.render_widget(Line::from_iter(line), area);
    frame.set_cursor_position((area.x + x as u16, area.y));
}
