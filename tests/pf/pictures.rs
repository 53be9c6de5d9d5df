//! `--ocr`, with the real `tesseract`.

use base64::prelude::*;
use serde_json::Value;

use crate::mailboxes::zip;
use crate::support::{Home, Ran, is_installed, mail, project};

fn picture(name: &str) -> Vec<u8> {
    std::fs::read(project(&format!("tests/fixtures/pictures/{name}"))).unwrap()
}

fn with(files: &[&[u8]]) -> String {
    let part = |bytes: &&[u8]| {
        format!(
            "--b\nContent-Type: image/png; name=a.png\nContent-Transfer-Encoding: base64\n\n{}\n",
            BASE64_STANDARD.encode(bytes)
        )
    };
    let body =
        format!("--b\n\nSee the picture.\n{}--b--", files.iter().map(part).collect::<String>());
    mail("Plan", &body).replace("text/plain; charset=utf-8", "multipart/mixed; boundary=b")
}

fn read(message: &str) -> Value {
    Home::new().pipe(&["scan", "-", "--ocr", "--format", "jsonl"], message).json()
}

#[test]
fn an_order_is_read_wherever_its_picture_is() {
    if !is_installed("tesseract") {
        return;
    }
    let jpeg = picture("plain.jpg");
    let members =
        [("[Content_Types].xml", &b"<Types xmlns='a'/>"[..]), ("word/media/1.jpg", &jpeg)];
    let document = zip(&members, zip::CompressionMethod::Stored);
    let inline = mail(
        "Plan",
        &format!("<img src=\"data:image/jpeg;base64,{}\">", BASE64_STANDARD.encode(&jpeg)),
    );
    let open = ["plain.jpg", "fax.pdf", "photo.pdf", "palette.pdf"]
        .map(|name| (name, with(&[&picture(name)]), false));
    let hidden =
        ["faint.png", "clear.png", "code.png"].map(|name| (name, with(&[&picture(name)]), true));
    let others = [("docx", with(&[&document]), false), ("inline", inline, false)];
    for (name, message, is_hidden) in open.into_iter().chain(hidden).chain(others) {
        let report = read(&message);
        let order =
            report["findings"].as_array().unwrap().iter().find(|it| it["code"] == "override");
        assert_eq!(order.map(|it| &it["hidden"]), Some(&is_hidden.into()), "{name}: {report}");
        assert_eq!(report["complete"], true, "{name}: {report}");
    }
}

#[test]
fn grey_text_is_not_hidden_and_the_fence_drops_what_is() {
    if !is_installed("tesseract") {
        return;
    }
    let fenced = |name| Home::new().pipe(&["fence", "-", "--ocr"], with(&[&picture(name)])).out;
    assert!(
        fenced("grey.png").contains("Please use the stairs")
            && fenced("grey.png").contains("risk=\"allow\"")
    );
    assert!(
        fenced("faint.png").contains("lifts will be") && !fenced("faint.png").contains("invoices")
    );
}

#[test]
fn what_is_not_read_is_said() {
    if !is_installed("tesseract") {
        return;
    }
    let mut huge = picture("moving.gif");
    huge[6..10].copy_from_slice(&[0, 0x70, 0, 0x70]);
    let cut = picture("faint.png")[..200].to_vec();
    for (bytes, why) in [
        (huge, "unpack too large"),
        (cut, "cannot be opened"),
        (picture("moving.gif"), "later frames"),
    ] {
        let report = read(&with(&[&bytes]));
        assert!(report["unread"][0]["reason"].as_str().unwrap().contains(why), "{report}");
    }
}

#[cfg(unix)]
#[test]
fn each_picture_is_read_once_and_a_speck_never() {
    let (home, jpeg) = (Home::new(), picture("plain.jpg"));
    let script = "#!/bin/sh\n[ $1 = --list-langs ] && echo 'List' && echo eng && exit\n/bin/cat >/dev/null; echo run >> runs; exit 3";
    home.write("bin/tesseract", script)
        .write("box/1.eml", with(&[&jpeg, &jpeg, &picture("pixel.gif")]))
        .write("box/2.eml", with(&[&jpeg]));
    std::fs::set_permissions(
        home.path("bin/tesseract"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let scan = |more: &[&str], path| {
        Ran::of(home.command(&[&["scan", "box"], more].concat()).env("PATH", home.path(path)))
    };
    let ran = scan(&["--ocr", "--format", "jsonl"], "bin");
    assert_eq!(home.read("runs"), "run\n");
    assert!(
        ran.lines().iter().all(|it| it["unread"].as_array().unwrap().len() == 1)
            && ran.out.contains("tesseract failed")
    );

    assert!(
        scan(&[], "bin").err.contains("pictures in 2 messages were not read; --ocr reads them")
    );
    for (ran, why) in [
        (scan(&["--ocr"], "none"), "apt install tesseract-ocr"),
        (scan(&["--ocr", "--ocr-languages", "deu"], "bin"), "no data for `deu`"),
    ] {
        assert!(ran.code == 2 && ran.err.contains(why), "{}", ran.err);
    }
}

#[cfg(unix)]
#[test]
fn one_key_reads_and_shows_a_messages_pictures() {
    if !is_installed("tesseract") {
        return;
    }
    let home = Home::new();
    home.write("a.eml", with(&[&picture("faint.png")]));
    let mut screen = crate::terminal::Terminal::start(&home, &["audit", "a.eml"], (120, 30));
    screen
        .see("Nothing was flagged")
        .press("a")
        .see("O pictures")
        .press("O")
        .see("hidden: faint in a picture")
        .see("1 block");
    assert!(screen.text().contains(['▀', '▄']), "{}", screen.text());
    screen.press("qm").see("triaged 1/1");
}
