//! The open sheet, over the other panes.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, Clear, Padding};

use super::{draw_rows, draw_scrollbar, place, span};
use crate::tui::app::App;
use crate::tui::page::fit;
use crate::tui::sheets::Sheet;
use crate::tui::theme::Tone;

pub fn draw(frame: &mut Frame, app: &mut App, room: Rect) {
    let Some(mut sheet) = app.sheet.take() else { return };
    let width = if room.width < 100 { room.width } else { (room.width - 12).min(124) };
    let has_picture = sheet.kind == Sheet::Pictures
        && app.opened().is_some_and(|it| !it.record.scanned.document.pictures.is_empty());
    let beside = if has_picture { width / 2 } else { 0 };
    sheet.lay_out(app, width - 5 - beside, usize::from(room.height - 2));
    let rows = if has_picture { usize::MAX } else { sheet.page.rows.len() + 2 };
    let height = rows.min(usize::from(room.height)) as u16;
    let area = room.centered(Constraint::Length(width), Constraint::Length(height));
    let theme = &app.theme;
    let title = span(
        theme,
        format!(" {} ", fit(&sheet.title, usize::from(width) - 6).trim_end()),
        Tone::Accent,
    );
    let block =
        Block::bordered().style(theme.style(Tone::Text)).border_style(theme.style(Tone::Accent));
    let behind = Style::reset().patch(theme.style(Tone::Text)).patch(theme.style(Tone::Border));
    frame.buffer_mut().set_style(room, behind.dim());
    frame.render_widget(Clear, area);
    let inner = place(frame, block.title(title).padding(Padding::new(2, 1, 0, 0)), area);
    let easel = Rect { x: inner.right() + 1 - beside, width: beside.saturating_sub(1), ..inner };
    let inner = Rect { width: inner.width - beside, ..inner };
    draw_rows(frame, theme, &sheet.page.rows, sheet.top, inner);
    let line = sheet.entry().and_then(|entry| entry.rows.start.checked_sub(sheet.top));
    if let Some(line) = line.and_then(|line| inner.rows().nth(line)) {
        frame.buffer_mut().set_string(line.x - 2, line.y, "▶", theme.style(Tone::Accent));
        frame.buffer_mut().set_style(
            Rect { x: line.x - 2, width: line.width + 3, ..line },
            theme.style(Tone::Selected),
        );
    }
    draw_scrollbar(frame, theme, area, sheet.top, sheet.page.rows.len());
    if let Some(number) = sheet.cursor.filter(|_| has_picture) {
        app.draw_picture(frame, number, easel);
    }
    app.areas.buttons.clear();
    (app.areas.sheet, app.sheet) = (inner, Some(sheet));
}
