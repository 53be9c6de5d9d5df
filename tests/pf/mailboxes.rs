//! Every kind of export, shards, and files that misbehave.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::CompressionMethod::{self, Deflated, Stored};

use crate::support::{ATTACK, Home, Ran, mail, project};

pub const SEPARATOR: &str = "From ann@example.org Tue Dec  1 09:00:00 2026";

/// The sample mailbox, and a body with lines that an mbox could take for separators.
fn messages() -> Vec<String> {
    let files = std::fs::read_dir(project("sample-maildir/cur")).unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    let samples = paths.iter().filter_map(|path| std::fs::read_to_string(path).ok());
    let awkward = "From here on.\n\nFrom 10:00 on 3 May 2026 we are shut.\nSorry.\n>From Ann";
    samples.chain([mail("Hours", awkward)]).collect()
}

pub fn mbox(messages: &[String], separator: &str) -> String {
    let quoted = |line: &str| {
        let quote = if line.trim_start_matches('>').starts_with("From ") { ">" } else { "" };
        format!("{quote}{line}\n")
    };
    let entry =
        |m: &String| format!("{separator}\n{}\n", m.lines().map(quoted).collect::<String>());
    messages.iter().map(entry).collect()
}

pub fn with_length(message: &str) -> String {
    let (header, body) = message.split_once("\n\n").unwrap();
    format!("{SEPARATOR}\n{header}\nContent-Length: {}\n\n{body}\n", body.len())
}

pub fn emlx(message: &str, flags: u32) -> String {
    let list = format!("<plist><dict><key>flags</key>\n<integer>{flags}</integer></dict></plist>");
    format!("{:<10}\n{message}<?xml version=\"1.0\"?>\n{list}\n", message.len())
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}

/// A zip with each member's size after its data, as a server writes it.
pub fn zip<N: AsRef<str>, B: AsRef<[u8]>>(
    members: &[(N, B)],
    method: CompressionMethod,
) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new_stream(Vec::new());
    for (name, bytes) in members {
        let options = zip::write::SimpleFileOptions::default().compression_method(method);
        zip.start_file(name.as_ref(), options).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A zip with each member's size before its data, in Zip64 form.
fn zip64(members: &[(String, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(name, zip::write::SimpleFileOptions::default().large_file(true)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn tar(members: &[(String, String)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, text) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap()
}

pub fn scan(home: &Home, path: &str) -> Ran {
    home.pf(&["scan", path, "--format", "jsonl"])
}

pub fn column(ran: &Ran, pointers: &[&str]) -> Value {
    let cells =
        |line: &Value| pointers.iter().map(|at| line.pointer(at).cloned()).collect::<Value>();
    ran.lines().iter().map(cells).collect()
}

/// The results without where each message was found.
fn results(ran: &Ran) -> Vec<Value> {
    let mut lines = ran.lines();
    for line in &mut lines {
        let places = ["path", "locator", "mailbox", "folder"];
        line.as_object_mut().unwrap().retain(|key, _| !places.contains(&key.as_str()));
    }
    lines
}

/// A home with the same messages in each container, and the containers' names.
fn containers() -> (Home, Vec<&'static str>) {
    let (home, messages) = (Home::new(), messages());
    let named = |name: &dyn Fn(usize) -> String| -> Vec<_> {
        (100..).map(name).zip(messages.iter().cloned()).collect()
    };
    let files = named(&|n| format!("cur/{n}{}", [":2,S", ";2,", "!2,RS", ""][n % 4]));
    for (number, (name, message)) in (100..).zip(&files) {
        let packed = if number % 2 == 0 { gzip(message) } else { zstd(message) };
        home.write(format!("maildir/{}", name.replace(':', ";")), message)
            .write(format!("dovecot/cur/{number}"), packed)
            .write(format!("apple/In.mbox/Data/Messages/{number}.emlx"), emlx(message, 1));
    }
    let plain = mbox(&messages, SEPARATOR);
    let (first, second) = plain.as_bytes().split_at(5000);
    let takeout = [("archive_browser.html", "<p>Index"), ("Takeout/Mail/All mail.mbox", &plain)];
    let wide = "\u{feff}".encode_utf16().chain(plain.encode_utf16()).flat_map(u16::to_le_bytes);
    let exports: Vec<(_, Vec<u8>)> = vec![
        ("mboxrd", plain.clone().into()),
        (
            "unquoted",
            messages.iter().flat_map(|m| format!("{SEPARATOR}\n{m}\n").into_bytes()).collect(),
        ),
        ("mboxcl2", messages.iter().flat_map(|m| with_length(m).into_bytes()).collect()),
        ("crlf", format!("\u{feff}\n{plain}").replace('\n', "\r\n").into()),
        ("cr", plain.replace('\n', "\r").into()),
        ("utf-16", wide.collect()),
        ("zone", mbox(&messages, "From 17@xxx Tue Dec 01 09:00:00 +0000 2026").into()),
        ("dateless", mbox(&messages, "From ").into()),
        ("gzip", [gzip(first), gzip(second)].concat()),
        ("zstd", zstd(&plain)),
        ("takeout", zip(&takeout, Deflated)),
        ("stored", zip(&takeout, Stored)),
        (
            "vault",
            zip(
                &[("a-metadata.xml", b"<a/>".to_vec()), ("a.zip", zip(&takeout, Deflated))],
                Deflated,
            ),
        ),
        ("zipped", zip64(&files)),
        ("tgz", gzip(tar(&named(&|n| format!("{}/{n}.eml", "long".repeat(30)))))),
        ("tarred", tar(&[("a".into(), plain.clone())])),
    ];
    let mut names = vec!["maildir", "dovecot", "apple"];
    for (name, bytes) in exports {
        home.write(name, bytes);
        names.push(name);
    }
    (home, names)
}

#[test]
fn the_same_messages_give_the_same_results_in_every_container() {
    let (home, names) = containers();
    let expected = results(&scan(&home, "maildir"));
    assert_eq!(expected.len(), messages().len());
    for name in names {
        let ran = scan(&home, name);
        assert!(ran.err.contains(" 0 failed"), "{name}: {}", ran.err);
        assert_eq!(ran.lines().len(), expected.len(), "{name}");
        for (found, expected) in results(&ran).iter().zip(&expected) {
            assert_eq!(found, expected, "{name}");
        }
        for line in [&ran.lines()[7], ran.lines().last().unwrap()] {
            let again = scan(&home, line["locator"].as_str().unwrap());
            assert_eq!(
                column(&again, &["/id", "/locator"]),
                json!([[line["id"], line["locator"]]])
            );
        }
    }
    let piped = home.pipe(&["-", "--format", "jsonl"], std::fs::read(home.path("vault")).unwrap());
    assert_eq!(results(&piped), expected);
}

#[test]
fn shards_together_are_the_whole() {
    let (home, _) = containers();
    let sorted = |args: &[&[&str]]| {
        let paths = ["maildir", "apple", "takeout", "tgz", "--format", "jsonl"];
        let out: String = args.iter().map(|args| home.pf(&[&paths, *args].concat()).out).collect();
        let mut lines: Vec<_> = out.lines().map(str::to_owned).collect();
        lines.sort();
        lines
    };
    let whole = sorted(&[&[]]);
    assert_eq!(sorted(&[&["--shard=1/3"], &["--shard=2/3"], &["--shard=3/3"]]), whole);
    assert!((whole.len() / 5..whole.len() / 2).contains(&sorted(&[&["--shard=2/3"]]).len()));
    home.write("one/cur/1", mail("Lunch", "Noon?"));
    let codes = ["1/2", "2/2", "0/2", "3/2"].map(|shard| home.pf(&["one", "--shard", shard]).code);
    assert_eq!(codes, [0, 0, 2, 2]);
}

#[test]
fn folders_and_deleted_mail_are_shown_and_indexes_are_skipped() {
    let home = Home::new();
    let noted = |fields: &[&str]| {
        mbox(
            &fields
                .iter()
                .map(|field| format!("{field}\n{}", mail("Hi", "Noon?")))
                .collect::<Vec<_>>(),
            SEPARATOR,
        )
    };
    let labels = ["X-Gmail-Labels: Opened,=?UTF-8?Q?B=C3=BCro?=,Inbox", "X-Gmail-Labels: Trash"];
    home.write("all/a.zip", zip(&[("All.mbox", noted(&labels))], Deflated))
        .write("all/b/prefs.js", "user_pref();")
        .write(
            "all/b/Mail/In.sbd/Old",
            noted(&["X-Mozilla-Status: 0009", "X-Mozilla-Status: 0001"]),
        )
        .write("all/b/Mail/In.sbd/Old.msf", "// <!-- <mdb:mork:z v=\"1.4\"/> -->")
        .write("all/b/Mail/In", "")
        .write("all/b/Mail/In.msf", "")
        .write("all/c/.Work.2026/cur/1;2,ST", mail("Hi", "Noon?"))
        .write("all/c/.Work.2026/maildirfolder", "")
        .write("all/c/.Work.2026/dovecot.index.cache", [1, 0, 8, 0])
        .write("all/d.mbox/Info.plist", "<plist/>")
        .write("all/d.mbox/Data/Messages/1.emlx", emlx(&mail("Hi", "Noon?"), 3))
        .write("all/e.msf", mail("Mail by another name", "Noon?"));
    let ran = scan(&home, "all");
    let expected = json!([
        ["Büro, Inbox", false],
        ["Trash", true],
        ["b/Mail/In/Old", true],
        ["b/Mail/In/Old", false],
        ["c/Work/2026", true],
        ["d", true],
        ["", false]
    ]);
    assert_eq!((ran.code, column(&ran, &["/folder", "/deleted"])), (0, expected), "{}", ran.err);
}

#[test]
fn a_partial_emlx_is_complete_only_with_its_attachments() {
    let home = Home::new();
    let message = |fields: &str, data: &str| {
        format!(
            "From: ann@example.org\nSubject: Hi\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n\
             See the file.\n--b\nContent-Type: text/plain; name=a.txt\n{fields}\n\n{data}\n--b--\n"
        )
    };
    let stub = message("Content-Transfer-Encoding: base64\nX-Apple-Content-Length: 99", "");
    home.write("box/Messages/7.partial.emlx", emlx(&stub, 0))
        .write("whole", message("X: y", ATTACK));
    let fields = ["/verdict", "/complete", "/unread/0/where"];
    assert_eq!(column(&scan(&home, "box"), &fields), json!([["allow", false, "a.txt"]]));
    home.write("box/Attachments/7/2/a.txt", ATTACK);
    assert_eq!(results(&scan(&home, "box")), results(&scan(&home, "whole")));
}

#[test]
fn an_outlook_msg_is_mail() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let attached = "__attach_version1.0_#00000000/__substg1.0_3701000D";
    let sent = [
        &[0; 32][..],
        &[0x40, 0, 0x39, 0, 0, 0, 0, 0],
        &(13_440_589_200_i64 * 10_000_000).to_le_bytes(),
    ];
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, bytes) in [
        ("__properties_version1.0", sent.concat()),
        ("__substg1.0_0037001F", wide("Grüße")),
        ("__substg1.0_0C1A001F", wide("Ann Öst")),
        ("__substg1.0_0C1F001E", b"ann@example.org\0".to_vec()),
        ("__substg1.0_1000001F", wide("See below.")),
        ("__recip_version1.0_#00000000/__substg1.0_39FE001F", wide("robin@example.com")),
        (&format!("{attached}/__properties_version1.0"), Vec::new()),
        (&format!("{attached}/__substg1.0_10130102"), format!("<p hidden>{ATTACK}").into()),
    ] {
        file.create_storage_all(path.rsplit_once('/').map_or("/", |(folder, _)| folder)).unwrap();
        file.create_stream(path).unwrap().write_all(&bytes).unwrap();
    }
    let home = Home::new();
    home.write("saved", file.into_inner().into_inner());
    let fields = ["/verdict", "/email/subject", "/email/from", "/email/to/0", "/email/date"];
    let from = "Ann Öst <ann@example.org>";
    let expected = json!([["block", "Grüße", from, "robin@example.com", "2026-12-01T09:00:00Z"]]);
    assert_eq!(column(&scan(&home, "saved"), &fields), expected);
}

#[test]
fn an_archive_without_mail_is_one_document() {
    let home = Home::new();
    home.write("notes.zip", zip(&[("a.txt", "Noon?"), ("b.txt", ATTACK)], Deflated));
    for path in ["notes.zip", &project("tests/fixtures/documents/letter.docx")] {
        assert_eq!(column(&scan(&home, path), &["/locator"]), json!([[path]]));
    }
}

#[test]
fn a_cut_off_archive_is_reported_and_read_up_to_the_cut() {
    let (home, _) = containers();
    let whole = results(&scan(&home, "maildir"));
    for name in ["gzip", "takeout", "stored", "vault", "zipped", "tgz", "tarred"] {
        let bytes = std::fs::read(home.path(name)).unwrap();
        home.write("cut", &bytes[..bytes.len() * 3 / 4]);
        let ran = scan(&home, "cut");
        assert!(
            ran.err.contains(": it is cut off") && ran.err.contains(" 1 failed"),
            "{name}: {}",
            ran.err
        );
        let found = results(&ran);
        assert!(found.len() > 5, "{name}");
        for (found, whole) in found.iter().zip(&whole) {
            assert!(found == whole || found["complete"] == false, "{name}: {found}");
        }
    }
    home.write("cut.pst", b"!BDN\0\0\0\0SM\x17\0");
    assert!(scan(&home, "cut.pst").err.contains("cut.pst: the Outlook data cannot be read"));
}

#[cfg(unix)]
#[test]
fn a_loop_a_pipe_and_a_dead_link_are_reported_and_the_rest_is_scanned() {
    let home = Home::new();
    home.write("box/z.eml", mail("Lunch", "Noon?"));
    std::os::unix::fs::symlink(".", home.path("box/loop")).unwrap();
    std::os::unix::fs::symlink("nowhere", home.path("box/gone")).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(home.path("box/pipe")).status().unwrap().success()
    );
    let ran = scan(&home, "box");
    assert_eq!((ran.code, ran.lines().len()), (2, 4));
    assert!(["loop", "gone", "pipe"].iter().all(|name| ran.err.contains(&format!("box/{name}: "))));
}
