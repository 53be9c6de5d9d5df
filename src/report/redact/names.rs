//! Locators without the names that may be a sender's words.
//!
//! Mail programs name files and folders after subjects, senders, labels and attachments, in more
//! ways than can be undone. So a name stays only if it plainly says nothing, or if the user typed it
//! for a whole mailbox and the message does not echo it.

use std::path::{Component, Path, PathBuf};

use crate::mailbox::imap::ImapAddress;
use crate::mailbox::{Address, Locator};
use crate::text::normalize;

/// What stands for anything that was left out.
pub const HIDDEN: &str = "redacted";

/// What mail programs call their own files and folders.
const PLAIN: &str = "all archive attachments box bz cur data deleted draft drafts eml emlx gz htm \
    html imapmail inbox items json junk mail mailbox maildir mbox mbx message messages msf msg new \
    ost outbox partial pdf pst sent spam takeout tar tgz tmp trash txt xz zip zst";

/// `locator` under one of `roots`, of a message whose header has `said` this. The name of its own
/// file gives way to `stand_in`.
pub fn redact(locator: &Locator, roots: &[Locator], said: &str, stand_in: &str) -> Locator {
    let said = normalize(said).text;
    let member = locator.member.as_ref().map(|member| {
        let member = path(Path::new(member), 0, &said, stand_in);
        member.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    });
    if let Address::Imap(address) = &locator.address {
        let stays = address.folder.split('/').all(is_plain);
        let folder = if stays { address.folder.clone() } else { HIDDEN.into() };
        return Address::Imap(ImapAddress { folder, ..*address.clone() }.into()).into();
    }
    let Some(own) = locator.address.path() else { return Locator { member, ..locator.clone() } };
    let above =
        roots.iter().filter_map(|root| root.address.path()).filter(|it| own.starts_with(it));
    let typed = above.map(|root| root.components().count()).max().unwrap_or_default();
    // A shell's `*` names single messages without the user seeing what they are called.
    let is_mailbox = !locator.is_whole_file() || own.is_dir();
    let typed =
        if is_mailbox { typed } else { typed.min(own.components().count().saturating_sub(1)) };
    let stand_in = if locator.is_whole_file() { stand_in } else { HIDDEN };
    Locator { address: Address::File(path(own, typed, &said, stand_in)), member, ..*locator }
}

/// `path`, of which the user `typed` this many components.
fn path(path: &Path, typed: usize, said: &str, stand_in: &str) -> PathBuf {
    let (mut redacted, last) = (PathBuf::new(), path.components().count().saturating_sub(1));
    for (place, component) in path.components().enumerate() {
        let name = component.as_os_str().to_string_lossy();
        let is_in_maildir = ["cur", "new", "tmp"].iter().any(|folder| redacted.ends_with(folder));
        let stays = !matches!(component, Component::Normal(_))
            || is_in_maildir && is_delivery(&name)
            || (place < typed || is_plain(&name)) && !echoes(&name, said);
        if stays {
            redacted.push(component);
            continue;
        }
        let ending = name.rsplit_once('.').filter(|(_, ending)| is_plain_word(ending));
        let ending = ending.map(|(_, ending)| format!(".{ending}")).unwrap_or_default();
        redacted.push(format!("{}{ending}", if place == last { stand_in } else { HIDDEN }));
    }
    redacted
}

/// A Maildir's own name for a message: the time, then a token and the host.
fn is_delivery(name: &str) -> bool {
    let time = name.bytes().take_while(u8::is_ascii_digit).count();
    let is_saved = name.rsplit('.').next().is_some_and(is_plain_word);
    time >= 9
        && !is_saved
        && name[time..].starts_with('.')
        && name.bytes().all(|byte| byte.is_ascii_graphic())
}

fn is_plain_word(word: &str) -> bool {
    PLAIN.split(' ').any(|plain| plain.eq_ignore_ascii_case(word))
}

/// Whether `name` is made of plain words, with at most one number and one single letter.
fn is_plain(name: &str) -> bool {
    let name = name.split(":2,").next().filter(|stem| name.len() <= stem.len() + 9).unwrap_or(name);
    let runs = |of: fn(&char) -> bool| name.split(move |c| !of(&c)).filter(|run| !run.is_empty());
    let others: Vec<&str> = runs(char::is_ascii_alphabetic).filter(|w| !is_plain_word(w)).collect();
    name.is_ascii() && others.concat().len() <= 1 && runs(char::is_ascii_digit).count() <= 1
}

/// Whether a word of `name` that says something is also in `said`.
fn echoes(name: &str, said: &str) -> bool {
    let stem = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(name, |(s, _)| s);
    let stem = normalize(stem).text;
    let mut words = stem.split(|c: char| !c.is_alphanumeric());
    words.any(|word| word.len() > 3 && !is_plain_word(word) && said.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_only_if_it_says_nothing_or_was_typed_for_a_mailbox() {
        for (root, locator, expected) in [
            ("ann", "ann/cur/1796115600.M7P2.host:2,S", "ann/cur/1796115600.M7P2.host:2,S"),
            ("ann", "ann/.Sent/Messages/71.partial.emlx", "ann/.Sent/Messages/71.partial.emlx"),
            ("ann.mbox", "ann.mbox#index=2&offset=90", "ann.mbox#index=2&offset=90"),
            ("ann", "ann/Re_ Sinyaya ptitsa.eml", "ann/X.eml"),
            ("ann", "ann/Merger/cur/計画.eml", "ann/redacted/cur/X.eml"),
            ("ann", "ann/.Merger/cur/Plan.Bluejay", "ann/redacted/cur/X"),
            ("ann", "ann/new/202603020900.Merger.eml", "ann/new/X.eml"),
            ("ann", "ann/482913.eml", "ann/X.eml"),
            ("ann", "ann/4111 1111 1111.eml", "ann/X.eml"),
            ("ann", "ann/Merger.mbox#index=2", "ann/redacted.mbox#index=2"),
            ("ann/Merger.eml", "ann/Merger.eml", "ann/X.eml"),
            ("../BLUEBIRD.mbox", "../BLUEBIRD.mbox#index=1", "../redacted.mbox#index=1"),
            (
                "ann.zip",
                "ann.zip#member=Mail/Merger/Plan.eml",
                "ann.zip#member=Mail/redacted/X.eml",
            ),
        ] {
            let [root, locator] = [root, locator].map(|text| Locator::parse(Path::new(text)));
            let redacted = redact(&locator, &[root], "Project Bluebird: code 482913", "X");
            assert_eq!(redacted.to_string().replace('\\', "/"), expected);
        }
    }
}
