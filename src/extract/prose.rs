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
