//! The top line: the mailbox, the counts, and how far the triage is.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::span;
use crate::text::thousands;
use crate::tui::app::App;
use crate::tui::page::fit;
use crate::tui::theme::Tone;

pub fn draw(frame: &mut Frame, app: &App, area: Rect) {
    let (list, totals) = (&app.list, &app.list.coverage.totals);
    let counted = |number, word: &str, tone| {
        (format!("{} {word}", thousands(number)), if number == 0 { Tone::Dim } else { tone })
    };
    let mut facts = vec![
        counted(
            totals.scanned,
            if app.scanning || app.rescanning { "scanning…" } else { "scanned" },
            Tone::Text,
        ),
        counted(totals.block, "block", Tone::Block),
        counted(totals.review, "review", Tone::Review),
    ];
    facts.extend(
        (totals.partly_read > 0).then(|| counted(totals.partly_read, "partly read", Tone::Text)),
    );
    facts.extend((totals.excused > 0).then(|| counted(totals.excused, "excused", Tone::Dim)));
    facts.extend((totals.failed > 0).then(|| counted(totals.failed, "failed", Tone::Block)));
    let slow_work = [
        (app.search.left, "to search…", Tone::Text),
        (app.search.missed, "not searched", Tone::Block),
        (app.docket.open, "to judge…", Tone::Text),
        (totals.disputed, "disputed", Tone::Text),
        (totals.not_judged, "not judged", Tone::Block),
    ];
    facts.extend(slow_work.iter().filter(|it| it.0 > 0).map(|it| counted(it.0, it.1, it.2)));
    facts.extend(app.is_watching.then(|| ("watching".into(), Tone::Allow)));
    let done = if list.triaged == list.flagged.len() { Tone::Allow } else { Tone::Text };
    let triaged = format!("triaged {}/{}", thousands(list.triaged), thousands(list.flagged.len()));
    let triaged = if app.store.is_failing() {
        (format!("{triaged} NOT SAVED "), Tone::Block)
    } else {
        (triaged + " ", done)
    };

    // The mailbox's name and the chart give way to the counts.
    let needed =
        4 + facts.iter().chain([&triaged]).map(|(text, _)| text.width() + 2).sum::<usize>();
    let spare = usize::from(area.width).saturating_sub(needed);
    let name = fit(&app.title, spare).trim_end().to_owned();
    if spare >= name.width() + app.sparkline.width() + 2 {
        facts.push((app.sparkline.clone(), Tone::Review));
    }
    facts.splice(0..0, (spare > 4).then_some((name, Tone::Strong)));
    let facts = facts.into_iter().flat_map(|(text, tone)| {
        [span(&app.theme, "  ", Tone::Text), span(&app.theme, text, tone)]
    });
    frame.render_widget(
        Line::from_iter([span(&app.theme, " pf", Tone::Accent)].into_iter().chain(facts)),
        area,
    );
    frame.render_widget(Line::from(span(&app.theme, triaged.0, triaged.1)).right_aligned(), area);
}
