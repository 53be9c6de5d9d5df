//! Text with tones, wrapped to a width. Everything written here is made printable first.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::theme::Tone;
use crate::text::printable;

pub type Row = Vec<(String, Tone)>;

#[derive(Clone, Debug, Default)]
pub struct Page {
    pub rows: Vec<Row>,
    width: usize,
    /// What each new row starts with.
    gutter: Option<(&'static str, Tone)>,
    /// The cells used in the last row, while that is still open.
    used: Option<usize>,
}

impl Page {
    pub fn new(width: u16) -> Self {
        Self { width: usize::from(width).max(12), ..Self::default() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Ends the row, and starts those that follow with `gutter`.
    pub fn gutter(&mut self, gutter: &'static str, tone: Tone) -> &mut Self {
        self.gutter = Some((gutter, tone)).filter(|_| !gutter.is_empty());
        self.end()
    }

    /// Starts the rows that the present one wraps into with spaces.
    pub fn hang(&mut self, cells: usize) -> &mut Self {
        const SPACES: &str = "                        ";
        self.gutter = Some((&SPACES[..cells.min(SPACES.len()).min(self.width / 2)], Tone::Text));
        self
    }

    pub fn write(&mut self, text: &str, tone: Tone) -> &mut Self {
        for (number, line) in text.split('\n').enumerate() {
            if number > 0 && self.used.take().is_none() && !self.ends_blank() {
                self.open();
                self.end();
            }
            for word in printable(line.trim_end_matches('\r')).split_inclusive(' ') {
                self.put_word(word, tone);
            }
        }
        self
    }

    pub fn line(&mut self, text: &str, tone: Tone) -> &mut Self {
        self.write(text, tone).end()
    }

    /// A label in a column of its own, and its value.
    pub fn field(&mut self, label: &str, cells: usize, value: &str, tone: Tone) -> &mut Self {
        self.write(&format!("{label:cells$}"), Tone::Dim)
            .hang(cells)
            .write(value, tone)
            .gutter("", Tone::Text)
    }

    /// A title on a rule across the page.
    pub fn heading(&mut self, title: &str) -> &mut Self {
        self.blank().write("── ", Tone::Border).write(title, Tone::Accent).write(" ", Tone::Text);
        let rest = self.width.saturating_sub(self.used.unwrap_or_default());
        self.line(&"─".repeat(rest), Tone::Border)
    }

    pub fn end(&mut self) -> &mut Self {
        self.used = None;
        self
    }

    /// One empty row, unless there is one already.
    pub fn blank(&mut self) -> &mut Self {
        if !self.ends_blank() {
            self.rows.push(Row::new());
        }
        self.end()
    }

    fn ends_blank(&self) -> bool {
        let is_blank = |(text, _): &(String, Tone)| text.trim_matches([' ', '┃']).is_empty();
        self.rows.last().is_none_or(|row| row.iter().all(is_blank))
    }

    /// The row that the next word would start on, or the one before.
    pub fn cursor(&self) -> usize {
        self.rows.len() - usize::from(self.used.is_some())
    }

    fn open(&mut self) -> usize {
        self.rows
            .push(self.gutter.map(|(text, tone)| (text.to_owned(), tone)).into_iter().collect());
        *self.used.insert(self.margin())
    }

    fn margin(&self) -> usize {
        self.gutter.map_or(0, |(text, _)| text.width())
    }

    fn put_word(&mut self, word: &str, tone: Tone) {
        let needed = word.trim_end().width();
        if needed > self.width - self.margin() {
            return word
                .graphemes(true)
                .for_each(|grapheme| self.put(grapheme, grapheme.width(), tone));
        }
        self.put(word, needed, tone);
    }

    fn put(&mut self, text: &str, needed: usize, tone: Tone) {
        let used = match self.used {
            Some(used) if needed == 0 || used + needed <= self.width => used,
            _ => self.open(),
        };
        self.used = Some(used + text.width());
        match self.rows.last_mut() {
            Some(row) if row.last().is_none_or(|(_, last)| *last != tone) => {
                row.push((text.into(), tone))
            }
            row => row
                .and_then(|row| row.last_mut())
                .into_iter()
                .for_each(|(last, _)| last.push_str(text)),
        }
    }
}

/// Printable `text` in exactly `cells` cells.
pub fn fit(text: &str, cells: usize) -> String {
    let text = printable(text);
    let (mut fitted, mut used) = (String::new(), 0);
    let is_cut = text.width() > cells;
    for grapheme in text.graphemes(true) {
        if used + grapheme.width() + usize::from(is_cut) > cells {
            break;
        }
        fitted.push_str(grapheme);
        used += grapheme.width();
    }
    if is_cut && cells > 0 {
        fitted.push('…');
        used += 1;
    }
    fitted + &" ".repeat(cells.saturating_sub(used))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(page: &Page) -> Vec<String> {
        let text = |row: &Row| {
            row.iter().map(|(text, _)| &**text).collect::<String>().trim_end().to_owned()
        };
        page.rows.iter().map(text).collect()
    }

    #[test]
    fn wraps_words_wide_text_and_gutters() {
        let mut page = Page::new(12);
        page.line("one two three\n\n\n\nfour\x1b", Tone::Text);
        page.gutter("┃ ", Tone::Hidden).line("日本語のテキスト", Tone::Hidden);
        assert_eq!(texts(&page), ["one two", "three", "", "four␛", "┃ 日本語のテ", "┃ キスト"]);
    }

    #[test]
    fn fits_wide_text_to_the_cell() {
        assert_eq!([fit("日本語", 4), fit("ab", 4), fit("abcde", 0)], ["日… ", "ab  ", ""]);
    }
}
