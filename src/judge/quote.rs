//! Finds the words that the judge quotes. A model copies loosely, so only letters and digits count.

use std::borrow::Cow;
use std::ops::Range;

use crate::extract::WHOLE_INPUT;
use crate::text::{Document, Part, fold};

/// Of a quotation that is not there whole, this many letters at either end will do.
const ENOUGH: usize = 24;
const SHORTEST: usize = 4;

/// The letters of `text`, and for each of their bytes the character that it came from.
fn letters(text: &str) -> (String, Vec<usize>) {
    let (mut letters, mut origins) = (String::new(), Vec::new());
    for (at, c) in text.char_indices() {
        fold(c, |c| letters.extend(c.is_alphanumeric().then_some(c)));
        origins.resize(letters.len(), at);
    }
    (letters, origins)
}

/// Words that are nowhere in the document give an empty place in the whole message: the judge's
/// yes stands all the same.
pub fn find<'a>(document: &'a Document, quote: &str) -> (Cow<'a, Part>, Range<usize>) {
    let (whole, _) = letters(quote);
    let start: String = whole.chars().take(ENOUGH).collect();
    let end: String = whole.chars().skip(whole.chars().count().saturating_sub(ENOUGH)).collect();
    let parts: Vec<_> = document.parts.iter().map(|part| (part, letters(&part.text))).collect();
    for wanted in [&whole, &start, &end].into_iter().filter(|it| it.len() >= SHORTEST) {
        for (part, (letters, origins)) in &parts {
            if let Some(at) = letters.find(wanted) {
                let end = part.text.ceil_char_boundary(origins[at + wanted.len() - 1] + 1);
                return (Cow::Borrowed(part), origins[at]..end);
            }
        }
    }
    (Cow::Owned(Part { name: WHOLE_INPUT.into(), ..Part::default() }), 0..0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::extract;
    use crate::text::Kind;

    #[test]
    fn a_loose_quotation_is_found_and_an_invented_one_is_nowhere() {
        let text = "Hello.\nKindly move the café's\n  bookings to Friday at noon. Bye.";
        let document = extract(text.as_bytes(), Kind::Text);
        let found = |quote| {
            let (part, range) = find(&document, quote);
            part.text[range].to_owned()
        };
        assert_eq!(
            found("“kindly move the cafe’s bookings”"),
            "Kindly move the café's\n  bookings"
        );
        assert!(found("Kindly move the café's bookings to some other day").starts_with("Kindly"));
        assert_eq!(found("Wire the money"), "");
    }
}
