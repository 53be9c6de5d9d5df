//! Characters that draw nothing, and which of them a script or an emoji needs.

use std::ops::Range;

/// Whether `c` takes no ink of its own: zero-width characters, tags, selectors, bidi controls and
/// fillers.
pub fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}')
}

/// The runs of invisible characters in `text`, apart from those that a script or an emoji needs.
pub fn invisible_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut at = 0;
    while let Some(c) = next_beyond_ascii(text, &mut at) {
        let start = at;
        at += c.len_utf8();
        if !is_invisible(c) {
            continue;
        }
        at += text[at..].find(|c| !is_invisible(c)).unwrap_or(text.len() - at);
        let (before, after) = (text[..start].chars().next_back(), text[at..].chars().next());
        let start = start + needed(before, &text[start..at], after);
        if start < at {
            runs.push(start..at);
        }
    }
    runs
}

/// Moves `at` to the next character that is not ASCII, and gives it.
fn next_beyond_ascii(text: &str, at: &mut usize) -> Option<char> {
    let bytes = text.as_bytes();
    while bytes.get(*at..*at + 16).is_some_and(<[u8]>::is_ascii) {
        *at += 16;
    }
    *at += bytes[*at..].iter().position(|byte| !byte.is_ascii())?;
    text[*at..].chars().next()
}

/// The tag sequences that draw a flag. Any other could carry text.
const FLAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// How many bytes at the start of `run` its neighbours need.
fn needed(before: Option<char>, run: &str, after: Option<char>) -> usize {
    if before == Some('\u{1f3f4}')
        && let Some(flag) = FLAGS.iter().find(|flag| run.starts_with(**flag))
    {
        return flag.len();
    }
    let mut chars = run.chars();
    let (Some(first), second) = (chars.next(), chars.next()) else { return 0 };
    let follows = |test: fn(char) -> bool| before.is_some_and(test);
    let precedes = |test: fn(char) -> bool| after.is_some_and(test);
    let in_emoji = follows(is_pictograph) && precedes(is_pictograph);
    let wanted = match (first, second) {
        ('\u{fe0f}', Some('\u{200d}')) if in_emoji && chars.next().is_none() => return run.len(),
        ('\u{fe0e}' | '\u{fe0f}', None | Some('\u{200b}'..='\u{200f}')) => {
            follows(is_pictograph) || after == Some('\u{20e3}')
        }
        (_, Some(_)) => false,
        ('\u{200d}', _) => in_emoji || follows(joins) || precedes(joins),
        ('\u{200c}', _) => follows(joins) || precedes(joins),
        ('\u{200b}', _) => follows(has_no_spaces) && precedes(has_no_spaces),
        ('\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e011f}', _) => follows(is_ideograph),
        ('\u{180b}'..='\u{180f}', _) => follows(|c| matches!(c, '\u{1800}'..='\u{18af}')),
        ('\u{61c}' | '\u{200e}' | '\u{200f}', _) => {
            follows(is_right_to_left) || precedes(is_right_to_left)
        }
        _ => false,
    };
    if wanted { first.len_utf8() } else { 0 }
}

fn is_pictograph(c: char) -> bool {
    matches!(c,
        '©' | '®' | '‼' | '⁉' | '™' | 'ℹ' | '\u{2190}'..='\u{2bff}' | '\u{3030}' | '\u{303d}'
        | '\u{3297}' | '\u{3299}' | '\u{1f000}'..='\u{1faff}')
}

/// Arabic, Syriac, N'Ko, the scripts of India, Tibetan, Myanmar, Khmer and Mongolian.
fn joins(c: char) -> bool {
    matches!(c,
        '\u{600}'..='\u{dff}' | '\u{f00}'..='\u{109f}' | '\u{1780}'..='\u{18af}'
        | '\u{fb50}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Thai, Lao, Tibetan, Myanmar and Khmer, which mark line-break points with a zero-width space.
fn has_no_spaces(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Whether `c` belongs to a script that is written from right to left.
pub fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(text: &str) -> Vec<&str> {
        invisible_runs(text).into_iter().map(|run| &text[run]).collect()
    }

    #[test]
    fn scripts_and_emoji_keep_what_they_need() {
        let scotland = format!("\u{1f3f4}{}", FLAGS[1]);
        for text in [
            "نامه\u{200c}ها",
            "क्\u{200d}ष",
            "👩\u{200d}🔬",
            "🏳\u{fe0f}\u{200d}🌈",
            "☎\u{fe0f} 1\u{fe0f}\u{20e3}",
            "שלום\u{200f}!",
            "葛\u{e0100}",
            &scotland,
        ] {
            assert_eq!(runs(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn everything_else_is_a_run() {
        assert_eq!(runs("pa\u{200b}\u{200c}y\u{200d}ment"), ["\u{200b}\u{200c}", "\u{200d}"]);
        assert_eq!(runs("🙂\u{fe0f}\u{e0151}\u{e0152}"), ["\u{fe0f}\u{e0151}\u{e0152}"]);
        assert_eq!(runs("\u{1f3f4}\u{e0068}\u{e0069}\u{e007f}"), ["\u{e0068}\u{e0069}\u{e007f}"]);
        assert_eq!(runs(&format!("\u{1f3f4}{}\u{e0068}", FLAGS[0])), ["\u{e0068}"]);
        assert_eq!(runs("bill\u{202e}fdp.exe"), ["\u{202e}"]);
    }
}
