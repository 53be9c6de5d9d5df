//! What a file's path says about it: its mail folder, its Maildir flags, and what it is meant to
//! hold. Paths here are relative and parted by `/`, on disk as in an archive.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

const MBOX_ENDINGS: [&str; 2] = ["mbox", "mbx"];
const MAIL_ENDINGS: [&str; 6] = ["eml", "emlx", "mmdf", "msg", "ost", "pst"];
/// Text that would be misread as mail. A Maildir's own names end in a host's name or in flags.
const DOCUMENT_ENDINGS: [&str; 7] = ["htm", "html", "ics", "json", "svg", "xhtml", "xml"];

pub fn file_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

/// Whether the last piece of the file's name, but for that of a packer, is one of `endings`.
fn ends_in(path: &str, endings: &[&str]) -> bool {
    let last = file_name(path).rsplit('.').find(|piece| !matches!(*piece, "gz" | "zst"));
    last.is_some_and(|last| endings.iter().any(|ending| last.eq_ignore_ascii_case(ending)))
}

pub fn is_named_like_mbox(path: &str) -> bool {
    ends_in(path, &MBOX_ENDINGS)
}

pub fn is_named_like_mail(path: &str) -> bool {
    is_named_like_mbox(path) || ends_in(path, &MAIL_ENDINGS) || is_in_maildir(path)
}

/// Whether a file of this name in a `cur` or a `new` is to be taken for a message.
pub fn may_be_message(path: &str) -> bool {
    !is_named_like_mbox(path) && !ends_in(path, &DOCUMENT_ENDINGS)
}

/// Whether a file in a Maildir's `tmp` is named as a delivery is, with a time first.
pub fn is_being_delivered(name: &str) -> bool {
    let time = name.bytes().take_while(u8::is_ascii_digit).count();
    time >= 9 && may_be_message(name) && !ends_in(name, &MAIL_ENDINGS)
}

/// Whether the file is in a Maildir's `cur` or `new`.
pub fn is_in_maildir(path: &str) -> bool {
    matches!(path.rsplit('/').nth(1), Some("cur" | "new"))
}

/// A Maildir name's part that never changes, and its flags. Windows tools write `;` or `!` for `:`.
pub fn maildir_name(path: &str) -> (&str, &str) {
    let name = file_name(path);
    let parted = name.rsplit_once("2,").and_then(|(unique, flags)| {
        Some((unique.strip_suffix([':', ';', '!', '\u{f022}'])?, flags))
    });
    parted.unwrap_or((name, ""))
}

/// The mail folder of a file. An mbox is a folder itself.
pub fn folder(path: &str, is_mbox: bool) -> String {
    let mut names: Vec<&str> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    let file = names.pop().unwrap_or_default();
    if is_in_maildir(path) {
        names.pop();
        if names.is_empty() {
            return "INBOX".to_owned();
        }
    } else if names.pop_if(|name| *name == "dbox-Mails").is_some() {
        names.retain(|name| *name != "mailboxes");
    } else if let Some(bundle) = names.iter().rposition(|name| name.ends_with(".mbox")) {
        // Below its bundle, Apple Mail spreads one folder over many.
        names.truncate(bundle + 1);
    } else if is_mbox && !file.is_empty() {
        names.push(file);
    }
    let names: Vec<String> = names.into_iter().map(folder_name).collect();
    names.join("/")
}

fn folder_name(name: &str) -> String {
    if let Some(nested) = name.strip_prefix('.') {
        return from_imap_utf7(&nested.replace('.', "/"));
    }
    let endings = [".gz", ".zst", ".tgz", ".tar", ".zip", ".pst", ".mbox", ".mbx", ".sbd"];
    endings.iter().fold(name, |name, end| name.strip_suffix(end).unwrap_or(name)).to_owned()
}

/// Decodes a Maildir++ name such as `Entw&APw-rfe`.
pub fn from_imap_utf7(name: &str) -> String {
    let mut pieces = name.split('&');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let shifted = piece.split_once('-').and_then(|(code, rest)| {
            Some((STANDARD_NO_PAD.decode(code.replace(',', "/")).ok()?, rest))
        });
        match shifted {
            Some((units, rest)) if units.is_empty() => text.extend(["&", rest]),
            Some((units, rest)) => text.extend([&encoding_rs::UTF_16BE.decode(&units).0, rest]),
            None => text.extend(["&", piece]),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_named_as_in_the_mail_program() {
        for (path, is_mbox, expected) in [
            ("cur/1:2,S", false, "INBOX"),
            (".Work.Entw&APw-rfe &- Co/new/1", false, "Work/Entwürfe & Co"),
            ("Inbox.sbd/2026.sbd/May", true, "Inbox/2026/May"),
            ("Work.mbox/Old.mbox/0A-1B/Data/3/Messages/3001.emlx", false, "Work/Old"),
            ("Sent.mbox/mbox", true, "Sent"),
            ("lists/rust.mbox.gz", true, "lists/rust"),
            ("mailboxes/Work/dbox-Mails/u.7", false, "Work"),
            ("saved/a.eml", false, "saved"),
            ("", true, ""),
        ] {
            assert_eq!(folder(path, is_mbox), expected);
        }
    }
}
