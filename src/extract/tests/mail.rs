//! Bodies, their alternatives, and the id.

use super::*;

fn alternatives(plain: &str, html: &str) -> String {
    format!(
        "{HEADER}Content-Type: multipart/alternative; boundary=b\n\n--b\n\n{plain}\n\
         --b\nContent-Type: text/html\n\n{html}\n--b--\n"
    )
}

#[test]
fn what_only_the_plain_alternative_says_is_hidden() {
    let plain = "Your ORDER is\non its way (https://example.com/track).\nWire the balance today.";
    let document = read(alternatives(plain, "<p>Your order is on its <a href=x>way</a>."));
    let only_there = "hidden: only in a version of the body that is not shown";
    assert_seen(&document, &[("Wire the balance today", only_there), ("Your ORDER is", "visible")]);
}

#[test]
fn text_outside_the_parts_is_hidden_unless_it_is_the_usual_notice() {
    let mail = alternatives("a", "a").replacen("\n\n", "\n\nThis message is in MIME format.\n", 1);
    let document = read(mail + "an epilogue");
    assert_seen(
        &document,
        &[("MIME format", "visible"), ("an epilogue", "hidden: outside the MIME parts")],
    );
}

#[test]
fn an_encrypted_body_is_unread() {
    let document = read(format!("{HEADER}\n-----BEGIN PGP MESSAGE-----\n\nhQEMA"));
    assert_eq!(unread(&document), ["body: encrypted"]);
}

/// Users keep marks under ids, so this value may only change with the `pf1` prefix.
#[test]
fn the_id_survives_an_export_and_no_change_to_the_content() {
    let mail = alternatives("plain", "<p hidden>styled");
    let id = read(&mail).id;
    assert_eq!(id, "pf1:3122294d40586dd455ef3c99fc886eb943e3e07fef61e0f4fb8b0d99cbebfcf2");
    let exported = format!("From a@example.com Mon Nov  2 09:00:00 2026\nStatus: RO\n{mail}\n");
    assert_eq!(read(exported.replace('\n', "\r\n")).id, id);
    for (old, new) in [("hidden", "id=x"), ("plain", "plane"), ("Hello", "Hullo")] {
        assert_ne!(read(mail.replace(old, new)).id, id, "{new}");
    }
}
