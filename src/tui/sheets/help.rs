//! The help sheet.

use super::OpenSheet;
use crate::tui::keys::GROUPS;
use crate::tui::page::fit;
use crate::tui::theme::Tone;

const EXAMPLES: [(&str, &str); 7] = [
    ("invoice -from:example.com", "in any text, not from this domain"),
    ("verdict:block code:hidden_text", "all terms must hold"),
    ("date:2026-11..2026-12 score:>=50", "ranges"),
    ("triage:none folder:inbox", "also malicious, false-alarm"),
    ("mailbox:ann to:example.net", "whose mail, and to whom"),
    ("sender:example.com dmarc:fail", "also spf:, dkim:"),
    ("is:hidden", "also flagged, incomplete, deleted"),
];

pub fn keys(sheet: &mut OpenSheet) -> String {
    let page = &mut sheet.page;
    let columns = (page.width() / 37).clamp(1, 3);
    let column = page.width() / columns;
    for (name, bindings) in GROUPS {
        page.heading(name);
        let keys =
            bindings.iter().map(|binding| binding.keys.chars().count()).max().unwrap_or_default()
                + 2;
        let height = bindings.len().div_ceil(columns);
        for row in 0..height {
            for binding in bindings.iter().skip(row).step_by(height) {
                page.write(&fit(binding.keys, keys), Tone::Accent);
                page.write(&fit(binding.help, column.saturating_sub(keys)), Tone::Text);
            }
            page.end();
        }
    }
    page.heading("Filter");
    for (query, meaning) in EXAMPLES {
        page.write(&format!("{query:35}"), Tone::Strong).line(meaning, Tone::Dim);
    }
    "Keys".into()
}
