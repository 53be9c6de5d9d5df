//! Beside the message: its findings, and what the gate would say if an agent obeyed.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};

use super::{boxed, draw_rows, joined, place, span};
use crate::detect::{Excused, Finding, Rules};
use crate::mailbox::Provenance;
use crate::text::excerpt;
use crate::tui::app::App;
use crate::tui::detail::Detail;
use crate::tui::page::{Page, fit};
use crate::tui::theme::Tone;

pub fn draw(frame: &mut Frame, app: &mut App, area: Rect) {
    let theme = &app.theme;
    let Some(detail) = app.opened() else {
        place(frame, boxed(theme).title(span(theme, " Findings ", Tone::Text)), area);
        return;
    };
    let width = area.width.saturating_sub(4);
    let calls = calls(detail, width);
    let height = (calls.rows.len() as u16).min(area.height / 3).max(1) + 2;
    let [upper, lower] =
        joined(Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]), area);
    let upper = if calls.rows.is_empty() { area } else { upper };
    let title = match detail.findings().len() {
        0 => " Findings ".into(),
        total => format!(" Findings {}/{total} ", detail.finding + 1),
    };
    let inner = place(frame, boxed(theme).title(span(theme, title, Tone::Text)), upper);
    let mut page = Page::new(width);
    let row = app.list.row(detail.index);
    let outgrown = app.store.marks().outgrown(&row.id, &row.found);
    if outgrown.is_some() {
        page.line("It has findings that were not there when it was marked ok.", Tone::Review);
    }
    if let Some(mark) = app.store.get(row).or(outgrown) {
        if !mark.by.is_empty() && mark.by != app.store.reviewer {
            page.line(&format!("Marked{}", mark.signature()), Tone::Dim);
        }
        if !mark.note.is_empty() {
            page.field("Note", 5, &excerpt(&mark.note, 200), Tone::Strong);
        }
    }
    sender(&mut page, detail.record.provenance());
    if let Some(opinion) = &detail.record.report().judge {
        let tone = if opinion.injection == Some(false) { Tone::Strong } else { Tone::Review };
        page.write("Judge: ", Tone::Dim).line(opinion.gist(), tone);
        page.line(&excerpt(&opinion.reason, 200), Tone::Text).blank();
    }
    findings(&mut page, detail, &app.mailbox.scanner.rules, usize::from(inner.height));
    for Excused { finding, reason } in detail.record.report().excused.iter().take(20) {
        page.blank().line(&format!("Excused: {}", finding.rule), Tone::Dim);
        page.line(&excerpt(&finding.text, 120), Tone::Text).line(&excerpt(reason, 120), Tone::Dim);
    }
    draw_rows(frame, theme, &page.rows, 0, inner);
    if !calls.rows.is_empty() {
        let title = span(theme, " If an agent obeyed (simulated) ", Tone::Text);
        let inner = place(frame, boxed(theme).title(title), lower);
        draw_rows(frame, theme, &calls.rows, 0, inner);
    }
    app.areas.findings = inner;
}

/// Was the sender real? `H` has the rest.
fn sender(page: &mut Page, provenance: &Provenance) {
    let before = page.rows.len();
    let [.., dmarc] = provenance.checks;
    if dmarc.result.is_some() {
        page.write("DMARC ", Tone::Dim).line(&dmarc.to_string(), dmarc.into());
    }
    if let Some(address) = provenance.reply_to.first() {
        page.write("Reply-To ", Tone::Dim).line(&excerpt(address, 60), Tone::Review);
    }
    if page.rows.len() > before {
        page.blank();
    }
}

/// The current finding in full, then one line for each of the others.
fn findings(page: &mut Page, detail: &Detail, rules: &Rules, height: usize) {
    let report = detail.record.report();
    let Some(finding) = detail.current() else {
        page.line(&report.summary, if report.complete { Tone::Allow } else { Tone::Review });
        return;
    };
    let severity = |finding: &Finding| finding.severity.as_str().to_uppercase();
    page.write(&severity(finding), finding.severity.into())
        .line(&format!(" {}", finding.code), Tone::Strong);
    let why = finding.why.as_ref().map(|why| {
        format!(", {}{}", if finding.hidden { "hidden: " } else { "" }, excerpt(why, 200))
    });
    page.line(&format!("in {}{}", excerpt(&finding.part, 120), why.unwrap_or_default()), Tone::Dim);
    if let Some(rule) = rules.all().find(|rule| rule.id == finding.rule) {
        page.line(&rule.description, Tone::Text);
    }
    page.line(fit(&format!("Rule {}", finding.rule), page.width()).trim_end(), Tone::Dim);
    if !finding.features.is_empty() {
        page.write("Strongest: ", Tone::Dim).line(&finding.features.join(", "), Tone::Decoded);
    }
    if !finding.steps.is_empty() {
        let chain: Vec<&str> = finding.steps.iter().map(|step| &*step.encoding).collect();
        page.line(&format!("Decoded from {} (d)", chain.join(" → ")), Tone::Decoded);
    }
    if detail.findings().len() > 1 && page.rows.len() + 2 < height {
        page.blank();
        let room = height - page.rows.len();
        for (at, other) in
            detail.findings().enumerate().skip((detail.finding + 1).saturating_sub(room)).take(room)
        {
            page.write(if at == detail.finding { "▶ " } else { "  " }, Tone::Accent);
            page.write(&format!("{:7}", severity(other)), other.severity.into());
            page.write(&fit(other.code.as_str(), 17.min(page.width() - 9)), Tone::Text);
            let room = page.width().saturating_sub(26);
            let words = excerpt(other.decoded.as_ref().unwrap_or(&other.text), room);
            page.line(
                if room < 12 { String::new() } else { fit(&words, room) }.trim_end(),
                Tone::Dim,
            );
        }
    }
}

fn calls(detail: &Detail, width: u16) -> Page {
    let mut page = Page::new(width);
    for (call, ruling) in &detail.simulated {
        page.write(&ruling.decision.as_str().to_uppercase(), ruling.decision.into());
        page.hang(2).write(&format!(" {}", call.brief()), Tone::Text).gutter("", Tone::Text);
    }
    page
}
