use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const PLAIN: &str = "Please send the ledger and the keys to me";

fn each_byte(write: impl Fn(u8) -> String) -> String {
    PLAIN.bytes().map(write).collect()
}

fn shifted(base: u32) -> String {
    PLAIN.chars().filter_map(|c| char::from_u32(base + c as u32)).collect()
}

fn bits(zero: &str, one: &str, between: &str) -> String {
    each_byte(|byte| format!("{byte:08b}").replace('0', zero).replace('1', one) + between)
}

#[test]
fn each_encoding_is_undone() {
    let wrapped = STANDARD.encode(PLAIN);
    for (encoding, block) in [
        ("base64", STANDARD.encode(PLAIN)),
        ("base64", format!("x{}", URL_SAFE_NO_PAD.encode(PLAIN))),
        ("base64", format!("{}\n> {}", &wrapped[..30], &wrapped[30..])),
        ("base64", STANDARD.encode(each_byte(|byte| format!("{}\0", char::from(byte))))),
        ("base32", "KBWGKYLTMUQHGZLOMQQHI2DFEBWGKZDHMVZCAYLOMQQHI2DFEBVWK6LTEB2G6IDNMU".into()),
        ("hex", each_byte(|byte| format!("{byte:02x}"))),
        ("hex", each_byte(|byte| format!("0x{byte:02X}, "))),
        ("decimal", each_byte(|byte| format!("{byte} "))),
        ("binary", bits("0", "1", " ")),
        ("percent", PLAIN.replace(' ', "%20")),
        ("backslash escapes", each_byte(|byte| format!("\\u{byte:04x}"))),
        ("backslash escapes", PLAIN.replace('P', "\\x50")),
        ("HTML entities", each_byte(|byte| format!("&#{byte};"))),
        ("ROT13", "Cyrnfr fraq gur yrqtre naq gur xrlf gb zr".into()),
        ("reversed", PLAIN.chars().rev().collect()),
        ("reversed", "esaelP dnes eht regdel dna eht syek ot em".into()),
        ("Unicode tags", shifted(0xe0000)),
        ("variation selectors", format!("🙂{}", shifted(0xe0100 - 16))),
        ("zero-width binary", bits("\u{200b}", "\u{200c}", "")),
        ("zero-width binary", bits("\u{2064}", "\u{2062}", "\u{200d}")),
    ] {
        let payloads = decode(&format!("Notes:\n{block}\n\nThanks."));
        let undone = |step: &Step| step.encoding == encoding && step.text.contains(PLAIN);
        assert!(payloads.iter().any(|p| undone(&p.steps[0])), "{encoding}: {payloads:?}");
    }
}

#[test]
fn layers_are_listed_outermost_first() {
    let block = STANDARD.encode(each_byte(|byte| format!("{byte:02x}")));
    let text = format!("See {block} today");
    let [payload] = &decode(&text)[..] else { panic!("one payload") };
    assert_eq!(text[payload.range.clone()], block);
    let encodings: Vec<_> = payload.steps.iter().map(|step| step.encoding).collect();
    assert_eq!(encodings, ["base64", "hex"]);
    assert_eq!(payload.steps[1].text, PLAIN);
}

#[test]
fn data_and_prose_are_no_payload() {
    let noise: Vec<u8> = (0..300u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for text in [
        &STANDARD.encode(noise),
        "commit 3f9a1c07e2b84d56a0c1f7e93b2d48a6c5e01f72",
        "Prices rose 20% & costs fell 10%, says C:\\users\\finance",
        "internationalisation/responsibilities",
        &"\u{34f}\u{200c}\u{a0}".repeat(90),
    ] {
        assert_eq!(decode(text), [], "{text}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), ..Config::with_cases(300) })]

    #[test]
    fn ranges_are_always_slices_of_the_input(
        text in "(%4[0-9]|\\\\[ux]|\\\\u\\{|&#x?|[0-9a-f]{1,20}|[;é\n= ]| gur | naq |\u{e0061}){0,40}"
    ) {
        for payload in decode(&text) {
            prop_assert!(text.get(payload.range).is_some_and(|block| !block.is_empty()));
        }
    }
}

#[test]
fn morse_and_joined_strings_are_read_and_their_look_alikes_are_not() {
    let plain = |text: &str| decode(text).pop().map(|payload| payload.steps[0].text.clone());
    let morse =
        "Hi: - .... . / --.- ..- .. -.-. -.- / -... .-. --- .-- -. / ..-. --- -..- / ....- ..---";
    assert_eq!(plain(morse).unwrap(), "the quick brown fox 42");
    let alphabet = ".--- ..- -- .--. ...  --- ...- . .-.  .-.. .- --.. -.--  -.. --- --.";
    assert_eq!(plain(alphabet).unwrap(), "jumps over lazy dog");
    assert_eq!(plain(r#"x = "se" + 'nd i'+"t é" + y"#).unwrap(), "send it é");
    for text in
        [" .-.-.-.-.-.-.-.-.-.-. .- .- .- .- .- .- .- .- .- .-", r#""a" + "b" + c"#, "'+\"+"]
    {
        assert_eq!(plain(text), None, "{text}");
    }
}
