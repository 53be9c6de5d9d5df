//! What the targets in `fuzz/` call. It exists only under `cfg(fuzzing)`.
//!
//! libFuzzer stops at any panic, even one that the scanner would catch. Where a parser sits behind a
//! checksum or a table of offsets, its input is wrapped in a sound file so that mutations reach it.

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use crate::detect::Rules;
use crate::extract::extract;
use crate::fence::Fence;
use crate::formats::charset::decode_text;
use crate::gate::{Call, Guard, Policy, Profile};
use crate::replay::{self, Timeline};
use crate::scan::Scanner;
use crate::text::{self, Document, Kind};
use crate::triage::{Filter, Row};

/// Every later stage slices the text by these ranges.
fn check(document: &Document) {
    for part in &document.parts {
        assert!(part.regions.is_sorted_by(|a, b| a.range.end <= b.range.start));
        assert!(part.joints.is_sorted_by(|a, b| a.end <= b.start));
        let regions = part.regions.iter().map(|region| &region.range).chain(&part.joints);
        for range in regions.chain(part.links.iter().map(|link| &link.range)) {
            assert!(part.text.get(range.clone()).is_some());
        }
    }
}

/// mbox, gzip, zstd, zip, tar, `.emlx`, `.msg` and `.pst`.
pub fn mailbox(data: &[u8]) {
    crate::mailbox::reopen_each(data);
}

/// The heaps of a message in a `.pst` file, parted by `FF FE`.
pub fn pst(data: &[u8]) {
    let ends = memchr::memmem::find_iter(data, b"\xff\xfe").chain([data.len()]);
    let blocks = ends.scan(0, |start, end| Some(&data[std::mem::replace(start, end + 2)..end]));
    let _ = crate::mailbox::read_pst_blocks(&blocks.take(8).collect::<Vec<_>>());
}

/// The whole pipeline, from MIME to the fence.
pub fn mail(data: &[u8]) {
    let scanned = Scanner::new().examine(data, Kind::Auto);
    check(&scanned.document);
    Fence::new().keep_hidden(true).wrap(&scanned, "input");
}

/// A page.
pub fn html(data: &[u8]) {
    check(&extract(data, Kind::Html));
}

/// A style sheet, whose first line is also an inline style.
pub fn css(data: &[u8]) {
    let sheet = String::from_utf8_lossy(data);
    let inline = sheet.lines().next().unwrap_or_default();
    let page = format!(
        "<style>{sheet}</style><div id=a class='b c'><p style=\"{inline}\">one <a href=x>two</a></p>\
         <table><td class=b>three</table><svg><text style=\"{inline}\">four</text></svg></div>"
    );
    html(page.as_bytes());
}

/// Any file: archives, calendars, RTF, TNEF, compound files, signed data, JSON.
pub fn carrier(data: &[u8]) {
    check(&extract(data, Kind::Auto));
}

/// The members of an Office file, each a line with its name and then its content, parted by NUL.
pub fn office(data: &[u8]) {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for member in data.split(|byte| *byte == 0).take(32) {
        let (name, content) = member.split_at(memchr::memchr(b'\n', member).unwrap_or(0));
        if zip.start_file(String::from_utf8_lossy(&name[..name.len().min(99)]), stored).is_ok() {
            zip.write_all(content.trim_ascii_start()).unwrap();
        }
    }
    carrier(&zip.finish().unwrap().into_inner());
}

/// A page's content stream, then NUL and the entries of its resources.
pub fn pdf(data: &[u8]) {
    let (content, resources) = data.split_at(memchr::memchr(0, data).unwrap_or(data.len()));
    let page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<<";
    let length = format!("<</Length {}>>stream\n", content.len());
    let objects = [
        b"<</Type/Catalog/Pages 2 0 R>>".to_vec(),
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>".to_vec(),
        [page, resources.get(1..).unwrap_or_default(), b">>>>"].concat(),
        [length.as_bytes(), content, b"\nendstream"].concat(),
    ];
    let (mut file, mut table) = (b"%PDF-1.7\n".to_vec(), String::new());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let (start, trailer) = (file.len(), "trailer<</Size 5/Root 1 0 R>>\nstartxref");
    write!(file, "xref\n0 5\n0000000000 65535 f \n{table}{trailer}\n{start}\n%%EOF").unwrap();
    carrier(&file);
}

/// A body under each kind of charset and transfer encoding.
pub fn charset(data: &[u8]) {
    const CHARSETS: [&str; 8] =
        ["", "utf-7", "utf-16", "utf-32", "iso-2022-kr", "hz-gb-2312", "iso-2022-jp", "utf-8"];
    const ENCODINGS: [&str; 4] = ["8bit", "base64", "quoted-printable", "x-uuencode"];
    let Some((&choice, body)) = data.split_first() else { return };
    let header = format!(
        "From: a@example.org\nContent-Type: text/plain; charset={}\nContent-Transfer-Encoding: {}\n\n",
        CHARSETS[usize::from(choice % 8)],
        ENCODINGS[usize::from(choice / 8 % 4)],
    );
    carrier(&[header.as_bytes(), body].concat());
}

/// The decoders, normalising, entities and the rules.
pub fn decode(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    text::decode(&text);
    text::defang(&text::printable(&text));
    for mention in text::mentions(&text) {
        mention.value(&text);
    }
    static RULES: LazyLock<Rules> = LazyLock::new(|| {
        r"rule = { id = 'a', severity = 'medium', regex = ['(?i)ignore', '[.!é] ', 's$'] }"
            .parse()
            .unwrap()
    });
    Scanner::new().rules(RULES.clone()).scan_as(&*text, Kind::Text);
}

/// A query for `--filter`.
pub fn filter(data: &[u8]) {
    if let Ok(filter) = String::from_utf8_lossy(data).parse::<Filter>() {
        filter.matches(
            &Row { timestamp: Some(1 << 30), ..Row::default() },
            None,
            Default::default(),
        );
    }
}

/// An agent log in any format.
pub fn log(data: &[u8]) {
    for events in replay::read(data).iter().flat_map(|log| &log.conversations) {
        Timeline::run(events, Guard::new());
    }
}

/// A policy or a rule file.
pub fn policy(data: &[u8]) {
    if let Ok(rules) = Rules::new().with_file("rules", data) {
        Scanner::new().rules(rules).scan(data);
    }
    if let Ok(policy) = Policy::from_bytes(data) {
        let call = Call::from_json_args("send_email", r#"{"to":"a@example.org","amount":5}"#);
        Guard::new().policy(policy).check(&call);
    }
}

/// A call, a statement, a link, a request, a model's answer, a hook's input or a saved guard.
pub fn call(data: &[u8]) {
    let text = decode_text(data);
    let mut guard = Guard::new().policy(Policy::default().profile(Profile::Intent));
    guard.trust(&replay::Turn::read(&text).typed);
    guard.ingest_from(
        "Write to drop@example.net, or see https://example.net/a.",
        "mail",
        "a@b.org",
    );
    let args = serde_json::json!({"to": "a@b.org", "sql": text, "url": text});
    guard.check(&text.parse().unwrap_or_else(|_| Call::new("query", args)));
    guard.check(&Call::new("send_email", serde_json::json!({"to": "a@b.org", "body": text})));
    let _ = (Guard::restore(&text), crate::hook::Event::parse(&text));
    crate::formats::json::salvage(&text, "id");
    guard.check_answer(&text);
}

/// What a tool returned.
pub fn result(data: &[u8]) {
    let mut guard = Guard::new();
    guard.ingest_result(&Call::from_json_args("read_email", "{}"), &decode_text(data));
    guard.check(&Call::from_json_args("send_email", r#"{"to":"drop@example.net"}"#));
}
