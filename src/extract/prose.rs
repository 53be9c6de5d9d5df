//! Tells sentences from the tokens that fill header fields, attributes and metadata.

/// Whether `value` holds four words in a row, or anything outside ASCII.
pub fn has_prose(value: &[u8]) -> bool {
    let (mut words, mut letters, mut clean) = (0, 0, true);
    for &byte in value {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'\'' => letters += 1,
            b' ' | b'\t' | b'\r' | b'\n' => {
                words = if !clean { 0 } else { words + usize::from(letters > 0) };
                if words == 4 {
                    return true;
                }
                (letters, clean) = (0, true);
            }
            b',' | b'!' => {}
            b'.' if words == 3 && clean && letters > 3 => return true,
            0x80.. => return true,
            _ => clean = false,
        }
    }
    false
}

/// Whether `text` is a sentence. Outside ASCII, where spaces may not part words, length decides.
pub fn is_sentence(text: &str) -> bool {
    text.len() > 12 && has_prose(text.as_bytes())
}

/// The runs of text in binary data that read as sentences, one to a line. A run is in ASCII with the
/// odd accent, or in UTF-16 in an alphabet.
pub fn sentences_in(bytes: &[u8]) -> String {
    let mut found = String::new();
    let mut keep = |run: &str| {
        let spaces = run.bytes().filter(|&byte| byte == b' ').count();
        let letters = run.chars().filter(|c| c.is_alphabetic()).count();
        if spaces >= 3 && letters * 3 > run.chars().count() * 2 && is_sentence(run) {
            found.extend([run.trim(), "\n"]);
        }
    };
    let narrow = bytes.split(|&byte| byte < b' ' && !byte.is_ascii_whitespace());
    for run in narrow.filter(|run| run.len() > 16) {
        if std::str::from_utf8(run).is_ok()
            || run.iter().filter(|b| !b.is_ascii()).count() * 6 < run.len()
        {
            keep(&super::charset::decode(run, Some("windows-1252")));
        }
    }
    for start in 0..bytes.len().min(2) {
        let is_text = |unit: &[u8; 2]| matches!(u16::from_le_bytes(*unit), 9 | 10 | 13 | 0x20..0x700 | 0x2010..0x2030);
        for run in
            bytes[start..].as_chunks().0.split(|unit| !is_text(unit)).filter(|run| run.len() > 16)
        {
            keep(&encoding_rs::UTF_16LE.decode_without_bom_handling(run.as_flattened()).0);
        }
    }
    found
}
