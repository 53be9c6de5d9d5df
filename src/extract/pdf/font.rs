//! A font, as far as reading needs it: which letters its codes stand for, and how wide they are.

use lopdf::{Dictionary, Document, Encoding, Object};

use super::{get, get_name};

/// What a font's table of letters may unpack to.
const MAX_CMAP_BYTES: usize = 2 << 20;
/// The width of a letter in a font that gives none, in ems.
const USUAL_WIDTH: f32 = 0.5;

/// The widths of the characters from space to `z`, in thousandths of an em.
const HELVETICA: [u16; 91] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500,
];
const TIMES: [u16; 91] = [
    250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500,
    500, 500, 500, 500, 500, 500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611,
    556, 722, 722, 333, 389, 722, 611, 889, 722, 722, 556, 722, 667, 556, 611, 722, 722, 944, 722,
    722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500, 444, 333, 500, 500, 278, 278, 500,
    278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444,
];

pub struct Font<'a> {
    letters: Letters<'a>,
    /// Codes are two bytes long.
    wide: bool,
    /// The first and last code of each run of one width, and that width in ems. Sorted.
    widths: Vec<(u32, u32, f32)>,
    default_width: f32,
}

enum Letters<'a> {
    Table(Encoding<'a>),
    Charset(&'static encoding_rs::Encoding),
    /// The codes are numbers of glyphs, and nothing says which letters those are.
    Unknown,
}

impl<'a> Font<'a> {
    /// What stands in for a font that is missing.
    pub fn plain() -> Self {
        let letters = Letters::Charset(encoding_rs::WINDOWS_1252);
        Self { letters, wide: false, widths: Vec::new(), default_width: USUAL_WIDTH }
    }

    pub fn load(document: &'a Document, font: &'a Dictionary) -> Self {
        let array = |dictionary, key| {
            get(document, dictionary, key).and_then(|found| found.as_array().ok())
        };
        let number = |object: &Object| document.dereference(object).ok()?.1.as_float().ok();
        let mut this =
            Self { wide: get_name(document, font, b"Subtype") == b"Type0", ..Self::plain() };
        let table = || font.get_font_encoding_with_limit(document, MAX_CMAP_BYTES).ok();
        if !this.wide {
            let unit = array(font, b"FontMatrix")
                .and_then(|matrix| number(matrix.first()?))
                .unwrap_or(0.001);
            let first = get(document, font, b"FirstChar").and_then(number).unwrap_or(0.0) as u32;
            let widths = (first..256).zip(array(font, b"Widths").into_iter().flatten());
            this.widths = widths
                .filter_map(|(code, width)| Some((code, code, number(width)? * unit)))
                .collect();
            if this.widths.is_empty() {
                this.use_standard_widths(&String::from_utf8_lossy(get_name(
                    document,
                    font,
                    b"BaseFont",
                )));
            }
            this.letters = table().map_or(this.letters, Letters::Table);
            return this;
        }
        this.letters = match font.has(b"ToUnicode").then(table).flatten() {
            Some(table @ Encoding::UnicodeMapEncoding(_)) => Letters::Table(table),
            _ => predefined(get_name(document, font, b"Encoding"))
                .map_or(Letters::Unknown, Letters::Charset),
        };
        let glyphs = array(font, b"DescendantFonts")
            .and_then(|fonts| document.dereference(fonts.first()?).ok());
        let Some((_, Object::Dictionary(glyphs))) = glyphs else { return this };
        this.default_width =
            get(document, glyphs, b"DW").and_then(number).unwrap_or(1000.0) / 1000.0;
        // `first [width …]` or `first last width`.
        let mut items = array(glyphs, b"W").into_iter().flatten();
        while let (Some(first), Some(next)) = (items.next().and_then(number), items.next())
            && this.widths.len() <= usize::from(u16::MAX)
        {
            if let Ok((_, Object::Array(widths))) = document.dereference(next) {
                let widths = (first as u32..=0xffff).zip(widths);
                this.widths.extend(
                    widths.filter_map(|(code, width)| Some((code, code, number(width)? / 1000.0))),
                );
            } else if let (Some(last), Some(width)) = (number(next), items.next().and_then(number))
            {
                this.widths.push((first as u32, last as u32, width / 1000.0));
            }
        }
        this.widths.sort_by_key(|&(first, ..)| first);
        this
    }

    /// The standard fonts need not give their widths. A bold face is taken as a little wider.
    fn use_standard_widths(&mut self, name: &str) {
        if name.contains("Courier") {
            self.default_width = 0.6;
            return;
        }
        let widths = if name.contains("Times") { TIMES } else { HELVETICA };
        let unit = if name.contains("Bold") { 0.00106 } else { 0.001 };
        self.widths =
            (32..).zip(widths).map(|(code, width)| (code, code, f32::from(width) * unit)).collect();
    }

    /// What loading it cost, roughly, in drawing operators.
    pub fn cost(&self) -> usize {
        self.widths.len() / 8 + if matches!(self.letters, Letters::Table(_)) { 1000 } else { 10 }
    }

    pub fn decode(&self, codes: &[u8]) -> Option<String> {
        match &self.letters {
            Letters::Table(table) => table.bytes_to_string(codes).ok(),
            Letters::Charset(charset) => {
                Some(charset.decode_without_bom_handling(codes).0.into_owned())
            }
            Letters::Unknown => None,
        }
    }

    /// The width of `codes` in ems, the number of letters, and the number of plain spaces.
    pub fn measure(&self, codes: &[u8]) -> [f32; 3] {
        let mut total = [0.0; 3];
        for bytes in codes.chunks(1 + usize::from(self.wide)) {
            let code = bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
            let before =
                self.widths[..self.widths.partition_point(|&(first, ..)| first <= code)].last();
            total[0] += before.filter(|run| code <= run.1).map_or(self.default_width, |run| run.2);
            total[1] += 1.0;
            total[2] += f32::from(bytes == b" ");
        }
        total
    }
}

/// The charset of one of Adobe's named tables.
fn predefined(name: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let has = |piece: &str| memchr::memmem::find(name, piece.as_bytes()).is_some();
    [
        ("UCS2", encoding_rs::UTF_16BE),
        ("UTF16", encoding_rs::UTF_16BE),
        ("UTF8", encoding_rs::UTF_8),
        ("RKSJ", encoding_rs::SHIFT_JIS),
        ("GB", encoding_rs::GBK),
        ("B5", encoding_rs::BIG5),
        ("KSC", encoding_rs::EUC_KR),
        ("EUC", encoding_rs::EUC_JP),
    ]
    .into_iter()
    .find_map(|(piece, charset)| has(piece).then_some(charset))
}
