//! Tells a mail program's indexes and settings from files that someone may read.
//!
//! A name alone shows nothing, since anyone can choose one. The file must also start as such a file
//! does, lie where its program puts it, or hold no words.

use memchr::memmem;

use super::layout::file_name;
use crate::extract::is_sentence;
use crate::formats::charset::likeliest;

/// What shows that a file is what its name says, even if there are sentences in it.
enum Sign {
    None,
    /// These bytes are near its start.
    Mark(&'static str),
    /// Its path holds this.
    Below(&'static str),
    /// It is in an archive, or has this mark.
    Exported(&'static str),
}

/// Names in lower case. A `*` at either end stands for any text.
const NAMES: &[(&str, Sign)] = &[
    ("._*", Sign::Mark("\0\x05\x16\x07")),
    (".ds_store", Sign::None),
    (".dovecot.lda-dupes", Sign::None),
    (".gitkeep", Sign::None),
    (".keep", Sign::None),
    (".mbsyncstate*", Sign::None),
    (".mh_sequences", Sign::None),
    (".pf-drill", Sign::None),
    (".subscriptions", Sign::None),
    (".uidvalidity", Sign::None),
    ("archive_browser.html", Sign::Exported("Google")),
    ("courierimap*", Sign::None),
    ("courierpop*", Sign::None),
    ("desktop.ini", Sign::Mark("[.ShellClassInfo]")),
    ("dovecot-acl*", Sign::None),
    ("dovecot-keywords", Sign::None),
    ("dovecot-quota", Sign::None),
    ("dovecot-uid*", Sign::None),
    ("dovecot.index*", Sign::None),
    ("dovecot.list.index*", Sign::None),
    ("dovecot.mailbox.log*", Sign::None),
    ("dovecot.map.index*", Sign::None),
    ("dovecot.svbin", Sign::None),
    ("envelope index*", Sign::None),
    ("filterlog.html", Sign::Below("Mail/")),
    ("folders.db", Sign::None),
    ("info.plist", Sign::Mark("<plist")),
    ("junklog.html", Sign::Below("Mail/")),
    ("maildirfolder", Sign::None),
    ("maildirsize", Sign::None),
    ("msgfilterrules.dat", Sign::Mark("version=\"")),
    ("nstmp", Sign::None),
    ("popstate.dat", Sign::Mark("# POP3 State File")),
    ("prefs.js", Sign::None),
    ("rules.dat", Sign::Mark("version=\"")),
    ("subscriptions", Sign::Mark("V\t2\n")),
    ("table_of_contents", Sign::None),
    ("thumbs.db", Sign::None),
    ("*.cmeta", Sign::None),
    ("*.emlxpart", Sign::Below("Messages/")),
    ("*.ev-summary", Sign::None),
    ("*.ibex.index", Sign::None),
    ("*.ibex.index.data", Sign::None),
    ("*.msf", Sign::Mark("<mdb:mork")),
    ("*-errors.xml", Sign::Exported("<Errors")),
    ("*-metadata.csv", Sign::Exported("Rfc822MessageId")),
    ("*-metadata.xml", Sign::Exported("<Root")),
    ("*-results-count.csv", Sign::Exported("SuccessCount")),
];

/// Whether the file at `path`, which starts with `head`, is an index or a setting.
pub fn is_bookkeeping(path: &str, head: &[u8], is_member: bool) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let Some((_, sign)) = NAMES.iter().find(|(pattern, _)| matches(pattern, &name)) else {
        return false;
    };
    let has = |mark: &str| memmem::find(head, mark.as_bytes()).is_some();
    let is_shown = match sign {
        Sign::None => false,
        Sign::Mark(mark) => has(mark),
        Sign::Below(folder) => path.contains(folder),
        Sign::Exported(mark) => is_member || has(mark),
    };
    is_shown || !(has("%PDF-") || has_words(head))
}

fn matches(pattern: &str, name: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => name.ends_with(end),
        (_, Some(start)) => name.starts_with(start),
        _ => name == pattern,
    }
}

/// Whether `head` is text, with markup or a sentence in it.
fn has_words(head: &[u8]) -> bool {
    let text = likeliest(head, None);
    let controls = text.chars().filter(|c| c.is_control() && !c.is_whitespace()).count();
    let is_binary = controls * 25 > text.len();
    !is_binary && (text.contains('<') || text.lines().any(is_sentence))
}
