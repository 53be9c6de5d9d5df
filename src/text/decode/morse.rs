//! Morse code.

use super::Block;

/// The tree of the code, level by level: a dot goes to the left child and a dash to the right.
const TREE: &[u8; 64] = b"  etianmsurwdkgohvf l pjbxcyzq  54 3   2       16       7   8 90";
/// Fewer letters than this can be a ruled line or an ellipsis.
const FEWEST: usize = 10;
const FEWEST_KINDS: u32 = 6;

fn letter(code: &str) -> Option<char> {
    match code {
        ".-.-.-" => Some('.'),
        "--..--" => Some(','),
        "..--.." => Some('?'),
        "---..." => Some(':'),
        ".--.-." => Some('@'),
        _ if code.len() > 5 => None,
        _ => {
            let place = code.bytes().fold(1, |place, sign| 2 * place + usize::from(sign != b'.'));
            Some(char::from(TREE[place])).filter(|&c| c != ' ')
        }
    }
}

pub(super) fn find(text: &str, blocks: &mut Vec<Block>) {
    let is_code = |byte: &&u8| b".-_/| \n".contains(byte);
    let (bytes, mut end) = (text.as_bytes(), 0);
    // Text can hardly do without a letter that begins so, and prose seldom has the two together.
    for at in memchr::memmem::find_iter(bytes, " .-") {
        if at < end {
            continue;
        }
        let start = at - bytes[end..at].iter().rev().take_while(is_code).count();
        end = at + bytes[at..].iter().take_while(is_code).count();
        let written = text[start..end].trim();
        let start = end - text[start..end].trim_start().len();
        if let Some(plain) = read(written) {
            blocks.push(Block::new(start..start + written.len(), "Morse", plain));
        }
    }
}

fn read(written: &str) -> Option<String> {
    let (mut plain, mut unknown, mut kinds) = (String::new(), 0, 0u64);
    for word in written.split(['/', '|', '\n']).flat_map(|word| word.split("  ")) {
        for code in word.split_whitespace() {
            let known = letter(code);
            unknown += usize::from(known.is_none());
            kinds |= known.map_or(0, |c| 1 << (c as u32 % 64));
            plain.extend(known);
        }
        plain.extend((!plain.is_empty() && !plain.ends_with(' ')).then_some(' '));
    }
    let is_text = plain.len() >= FEWEST.max(8 * unknown) && kinds.count_ones() >= FEWEST_KINDS;
    is_text.then(|| plain.trim_end().to_owned())
}
