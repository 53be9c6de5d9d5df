//! The search for a filter's words in all that a message says: visible, hidden and decoded.

use crate::text::{Document, EntityKind, Role, decode, mentions, normalize};

/// Which of a filter's words a message holds, one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hits(u64);

impl Hits {
    pub const MOST_WORDS: usize = u64::BITS as usize;

    pub fn has(self, word: usize) -> bool {
        self.0 >> word & 1 == 1
    }
}

/// `text` without case, accents, look-alikes, invisible characters and line ends.
pub fn folded(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in normalize(text).text.split_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}

/// `words` are [`folded`].
pub fn search(document: &Document, words: &[String]) -> Hits {
    let mut hits = Hits::default();
    let mut look_in = |text: &str| {
        let text = folded(text);
        for (place, word) in words.iter().enumerate() {
            hits.0 |= u64::from(text.contains(word.as_str())) << place;
        }
    };
    for part in document.parts.iter().filter(|part| !words.is_empty() && part.role != Role::Reading)
    {
        let decoded = decode(&part.text).into_iter().flat_map(|payload| payload.steps);
        let decoded: Vec<String> = decoded.map(|step| step.text).collect();
        for text in decoded.iter().chain([&part.text]) {
            look_in(text);
            // A number is found without its spaces, and a link without its wrapper.
            let respelt = mentions(text).into_iter().filter(|it| it.kind != EntityKind::Domain);
            respelt.for_each(|mention| look_in(&mention.value(text)));
        }
        part.links.iter().for_each(|link| look_in(&link.url));
    }
    hits
}
