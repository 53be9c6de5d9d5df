//! The ways to hide text on a PDF page.

use super::*;

/// A PDF of one page. It has no table of offsets, which viewers rebuild.
pub fn pdf(content: &str) -> String {
    let stream = |more: &str, data: &str| {
        format!("<<{more}/Length {}>>\nstream\n{data}\nendstream", data.len())
    };
    let objects = [
        "<</Type/Catalog/Pages 2 0 R/OCProperties<</D<</OFF[6 0 R]>>>>>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 600 800]>>".to_owned(),
        "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F 5 0 R>>/Properties<</L 6 0 R>>\
         /ExtGState<</G<</ca 0>>>>/XObject<</I 7 0 R/X 8 0 R/Loop 9 0 R>>>>>>"
            .to_owned(),
        stream("", content),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
        "<</Type/OCG>>".to_owned(),
        stream("/Subtype/Image", "x"),
        stream("/Subtype/Form/BBox[0 0 600 800]", SHOW),
        stream("/Subtype/Form", "/Loop Do /Loop Do /Loop Do /Loop Do"),
    ];
    let body: String =
        (1..).zip(objects).map(|(id, object)| format!("{id} 0 obj\n{object}\nendobj\n")).collect();
    format!("%PDF-1.7\n{body}trailer\n<</Root 1 0 R/Size 10>>\n%%EOF\n")
}

const SHOW: &str = "BT /F 12 Tf 100 700 Td [(two) -300 (wo) 20 (rds)] TJ ET";

#[test]
fn what_hides_text_and_what_does_not() {
    let (box_, picture) = ("90 690 200 30 re f", "q 600 0 0 800 0 0 cm /I Do Q");
    for (before, after, expected) in [
        ("", "", "visible"),
        ("1 g", "", "hidden: #ffffff on #ffffff"),
        ("0 0 0 0 k", "", "hidden: #ffffff on #ffffff"),
        ("q 1 g Q", "", "visible"),
        (&format!("{box_} 1 g"), "", "visible"),
        (box_, "", "hidden: #000000 on #000000"),
        ("", &format!("1 g {box_}"), "hidden: covered by a shape"),
        ("3 Tr", "", "hidden: not rendered"),
        ("1 g 1 Tr", "", "visible"),
        ("/G gs", "", "hidden: transparent text"),
        (".1 0 0 .1 0 0 cm", "", "hidden: 1.2 pt text"),
        ("1 0 0 1 900 0 cm", "", "hidden: off the page"),
        ("0 0 10 10 re W n", "", "hidden: clipped to nothing"),
        ("/OC /L BDC", "EMC", "hidden: in a layer that is switched off"),
        (&format!("{picture} 3 Tr"), "", "uncertain: the text layer of a picture"),
        (&format!("{picture} 1 g"), "", "uncertain: #ffffff on #ffffff"),
    ] {
        for show in [SHOW, "/X Do"] {
            let content = format!("{before} {show} {after}");
            assert_eq!(seen(&read(pdf(&content)), "two words"), expected, "{content}");
        }
    }
}

#[test]
fn a_page_that_cannot_be_parsed_is_not_called_read() {
    let nested = format!("/Type/Page/A{}{}/", "[".repeat(300), "]".repeat(300));
    let document = read(pdf(SHOW).replace("/Type/Page/", &nested));
    assert!(document.unread.iter().any(|unread| unread.lost_text));
}

#[test]
fn reading_goes_on_past_faults_and_inline_pictures() {
    let content = "} ) nonsense BI /W 1 ID (\x01EI\x02 EI % (remark\nBT /#46 12 Tf 9 9 Td (a\\(\\142(c)\\\nd) Tj <65 6>Tj";
    assert_seen(&read(pdf(content)), &[("a(b(c)de", "visible")]);
}

#[test]
fn a_scan_is_unread() {
    assert_eq!(unread(&read(pdf("600 0 0 800 0 0 cm /I Do"))), ["document: a scanned page"]);
}

#[test]
fn a_form_that_draws_itself_ends() {
    let document = read(pdf(&format!("{SHOW} /Loop Do")));
    assert_lost(&document, "nested more than");
    assert_seen(&document, &[("two words", "visible")]);
}

#[test]
fn a_pdf_that_is_cut_short_is_lost() {
    assert_lost(&read(&fixture("letter.pdf")[..300]), "damaged");
}
