//! Whose mailbox a message is in, by the names on the way to it.

use std::path::Path;

use super::Holder;

/// What programs call an export or a part of one, whoever it belongs to.
const GENERIC: &str = "all and archive backup bundle cur data deleted draft drafts email emails eml \
    export exported exports home imapmail inbox including items junk local folders mail mailbox mailboxes \
    maildir mails mbox mdbox message messages new outlook sdbox sent spam takeout trash";
const ENDINGS: &str = "gz zst tgz tar zip pst ost mbox mbx mmdf sbd";

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
}

fn stem(mut name: &str) -> &str {
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, end)| is_among(ENDINGS, end)) {
        name = rest;
    }
    name
}

/// A date or a number beside generic words says no more, as in `takeout-20261201T0900Z-001`.
fn is_generic(name: &str) -> bool {
    let is_number = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
    let words = name.split([' ', '-', '_']).filter(|word| !word.is_empty());
    let mut words = words.filter(|word| !is_number(word)).peekable();
    name.starts_with('.') || words.peek().is_some() && words.all(|word| is_among(GENERIC, word))
}

fn last_telling<'a>(names: impl DoubleEndedIterator<Item = &'a str>) -> Option<String> {
    names.map(stem).rfind(|name| !name.is_empty() && !is_generic(name)).map(str::to_owned)
}

/// The name of what the user named, or of the nearest folder above it whose name is not generic. A
/// `Maildir` or a `.pst` further down is a mailbox of its own.
pub fn of(file: &Holder, member: Option<&str>, is_single: bool) -> String {
    let Some(path) = file.locator.address.path() else { return file.locator.address.name().into() };
    let below: Vec<&str> = file
        .relative
        .split('/')
        .chain(member.unwrap_or("").split('/'))
        .filter(|it| !it.is_empty())
        .collect();
    let is_mailbox = |name: &&str| {
        name.eq_ignore_ascii_case("maildir") || name.to_ascii_lowercase().ends_with(".pst")
    };
    let inner =
        below.iter().position(is_mailbox).and_then(|at| last_telling(below[..=at].iter().copied()));
    let depth = Path::new(&file.relative).components().count();
    // One message is no mailbox, so it goes by its folder.
    let root =
        path.ancestors().nth(depth.max(usize::from(is_single && member.is_none()))).unwrap_or(path);
    let named = |root: &Path| {
        let text = root.to_string_lossy();
        last_telling(text.rsplit("..").next()?.split(std::path::is_separator))
    };
    inner
        .or_else(|| named(root))
        .or_else(|| named(&Path::new(".").join(root).canonicalize().ok()?))
        .unwrap_or_else(|| root.to_string_lossy().into())
}

#[cfg(test)]
mod tests {
    use crate::mailbox::{Holder, Locator};

    #[test]
    fn a_mailbox_has_the_nearest_name_that_tells_whose_it_is() {
        for (root, relative, member, is_single) in [
            ("exports/ann", "cur/1", None, true),
            ("exports/ann/Maildir", ".Sent/cur/1", None, true),
            ("exports/ann/.maildir", "new/1", None, true),
            ("exports/ann/Maildir/.Sent/cur/1", "", None, true),
            ("exports/ann/Invoice.eml", "", None, true),
            ("exports/ann.mbox.gz", "", None, false),
            (
                "exports/ann/takeout-20261201T090000Z-001.zip",
                "",
                Some("Takeout/Mail/a.mbox"),
                false,
            ),
            ("exports/ann/All mail Including Spam and Trash.mbox", "", None, false),
            ("acme", "ann/Maildir/cur/1", None, true),
            ("acme", "2026/ann.PST", None, false),
            ("acme.zip", "", Some("ann/Maildir/cur/1"), true),
            ("ann", "Projects/Bluebird.mbox", None, false),
        ] {
            let path = format!("{root}/{relative}");
            let file = Holder::named(Locator::file(path.trim_end_matches('/')));
            let file = Holder { relative: relative.into(), ..file };
            assert_eq!(super::of(&file, member, is_single), "ann", "{path}");
        }
    }
}
