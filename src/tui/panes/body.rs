//! The selected message, in one of its four views.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{boxed, draw_rows, draw_scrollbar, place, span};
use crate::tui::app::App;
use crate::tui::keys::{Action, key_for};
use crate::tui::page::Page;
use crate::tui::theme::Tone;
use crate::tui::views::{self, VIEWS};

pub fn draw(frame: &mut Frame, app: &mut App, area: Rect) {
    let (mut tabs, mut x) = (Line::default(), area.x + 1);
    for (view, name) in VIEWS {
        let key = key_for(Action::View(view));
        let tab = match view == app.view {
            true => span(
                &app.theme,
                format!("[{key} {name}]"),
                if app.reading { Tone::Accent } else { Tone::Strong },
            ),
            false => span(&app.theme, format!(" {key} {name} "), Tone::Dim),
        };
        app.areas.buttons.push((Rect::new(x, area.y, tab.width() as u16, 1), Action::View(view)));
        x += tab.width() as u16;
        tabs.push_span(tab);
    }
    let mut block = boxed(&app.theme).title(tabs);
    if app.is_opening() {
        block = block.title_bottom(span(&app.theme, " opening… ", Tone::Dim));
    }
    let inner = place(frame, block, area);
    let height = usize::from(inner.height);
    app.areas.body = inner;

    let mut page = Page::new(inner.width);
    match (&app.detail, app.page.take()) {
        (Some(Ok(_)), Some(laid_out)) if laid_out.width() == page.width() => page = laid_out,
        (Some(Ok(detail)), _) => {
            let focus;
            (page, focus) = views::render(detail, app.view, app.mode, inner.width);
            // Words that are on the first screen, with room to be read, need no scrolling.
            let wanted =
                focus.filter(|row| row + 4 > height).map(|row| row.saturating_sub(height / 4));
            app.scroll = wanted.or(app.scroll);
        }
        (Some(Err(error)), _) => {
            page.line(&format!("It cannot be opened: {error}"), Tone::Block);
        }
        (None, _) if app.list.shown.is_empty() => {}
        (None, _) => _ = page.line("Press j to start on the worst so far.", Tone::Dim),
    }
    let first = app.scroll.unwrap_or_default().min(page.rows.len().saturating_sub(height));
    draw_rows(frame, &app.theme, &page.rows, first, inner);
    draw_scrollbar(frame, &app.theme, area, first, page.rows.len());
    (app.page, app.scroll) = (Some(page), Some(first));
}
