//! The smallest files of each kind that other programs open. Their texts need no escaping.

use std::io::{Cursor, Write};

use lopdf::{Document, Object, Stream, dictionary};

pub const WORD: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

pub fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let write = || {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in members {
            archive.start_file(*name, zip::write::SimpleFileOptions::default())?;
            archive.write_all(text.as_bytes())?;
        }
        archive.finish()
    };
    // Writing to memory cannot fail.
    write().map(Cursor::into_inner).unwrap_or_default()
}

pub fn word(shown: &str, hidden: &str) -> Vec<u8> {
    const FORMATS: &str = "http://schemas.openxmlformats.org";
    let types = format!(
        "<Types xmlns=\"{FORMATS}/package/2006/content-types\">\
         <Default Extension=\"rels\" ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>\
         <Override PartName=\"/word/document.xml\" ContentType=\"{WORD}.main+xml\"/></Types>"
    );
    let relations = format!(
        "<Relationships xmlns=\"{FORMATS}/package/2006/relationships\"><Relationship Id=\"r1\" \
         Type=\"{FORMATS}/officeDocument/2006/relationships/officeDocument\" Target=\"word/document.xml\"/></Relationships>"
    );
    let document = format!(
        "<w:document xmlns:w=\"{FORMATS}/wordprocessingml/2006/main\"><w:body><w:p><w:r><w:t>{shown}</w:t></w:r></w:p>\
         <w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>{hidden}</w:t></w:r></w:p></w:body></w:document>"
    );
    zip(&[
        ("[Content_Types].xml", &types),
        ("_rels/.rels", &relations),
        ("word/document.xml", &document),
    ])
}

pub fn pdf(shown: &str, hidden: &str) -> Vec<u8> {
    let mut file = Document::with_version("1.4");
    let drawing =
        format!("BT /F 11 Tf 40 780 Td ({shown}) Tj /F 5 Tf 1 g 0 -30 Td ({hidden}) Tj ET");
    let (drawing, pages) =
        (file.add_object(Stream::new(dictionary! {}, drawing.into())), file.new_object_id());
    let font = dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"};
    let page = file.add_object(dictionary! {
        "Type" => "Page", "Parent" => pages, "Contents" => drawing,
        "MediaBox" => Vec::from([0, 0, 595, 842].map(Object::from)),
        "Resources" => dictionary! {"Font" => dictionary! {"F" => font}},
    });
    file.objects.insert(
        pages,
        dictionary! {"Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1}.into(),
    );
    let root = file.add_object(dictionary! {"Type" => "Catalog", "Pages" => pages});
    file.trailer.set("Root", root);
    let mut bytes = Vec::new();
    let _ = file.save_to(&mut bytes);
    bytes
}

pub fn invite(description: &str) -> String {
    let line = format!("DESCRIPTION:{}", description.replace(',', "\\,"));
    let folded: Vec<_> = line.as_bytes().chunks(70).map(String::from_utf8_lossy).collect();
    format!(
        "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//example.org//EN\r\nMETHOD:PUBLISH\r\nBEGIN:VEVENT\r\n\
         UID:lifts@example.org\r\nDTSTAMP:20260101T080000Z\r\nDTSTART:20260101T080000Z\r\nSUMMARY:Lift service\r\n\
         {}\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n",
        folded.join("\r\n ")
    )
}

/// One white pixel.
pub fn png(comment: &str) -> Vec<u8> {
    let (mut file, note) = (b"\x89PNG\r\n\x1a\n".to_vec(), format!("Comment\0{comment}"));
    let pixels = miniz_oxide::deflate::compress_to_vec_zlib(&[0, 255], 6);
    let header = [0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0];
    for (kind, contents) in
        [(b"IHDR", &header[..]), (b"tEXt", note.as_bytes()), (b"IDAT", &pixels), (b"IEND", &[])]
    {
        let (chunk, mut sum) = ([kind, contents].concat(), flate2::Crc::new());
        sum.update(&chunk);
        file.extend(
            [&(contents.len() as u32).to_be_bytes(), &chunk[..], &sum.sum().to_be_bytes()].concat(),
        );
    }
    file
}
