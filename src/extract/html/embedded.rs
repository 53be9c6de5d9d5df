//! Files that are written out inside a page: `data:` URLs, and the pages of frames.

use data_url::DataUrl;
use html5ever::local_name;

use super::dom::Dom;
use crate::extract::label::{Form, Label};
use crate::extract::reader::{Place, Reader};
use crate::formats::{charset, sniff};

/// The bytes and the type of the file that `url` spells out, if it is a `data:` URL.
pub fn from_data_url(url: &str) -> Option<(Vec<u8>, String)> {
    let url = DataUrl::process(url).ok()?;
    let mut bytes = Vec::new();
    // What comes before a fault is kept, as a browser draws it too.
    let _ = url.decode(|piece| {
        bytes.extend_from_slice(piece);
        Ok::<_, ()>(())
    });
    Some((bytes, format!("{}/{}", url.mime_type().type_, url.mime_type().subtype)))
}

pub fn read(dom: &Dom, place: &Place, reader: &mut Reader) {
    for (id, node) in (0..).zip(&dom.nodes) {
        if node.name.local == local_name!("style") {
            urls_in(dom.raw_text(id)).for_each(|url| read_url(url, place, reader));
        }
        for attribute in node.attributes().iter().filter(|attribute| attribute.value.len() > 8) {
            let value = &*attribute.value;
            match attribute.name.local {
                local_name!("style") | local_name!("srcset") => {
                    urls_in(value).for_each(|url| read_url(url, place, reader));
                }
                local_name!("srcdoc") => reader.another_way("in a frame", place, |reader| {
                    reader.read_as(Form::Page, value.as_bytes(), None, place);
                }),
                _ if matches!(value.as_bytes()[0], b'd' | b'D' | ..=b' ') => {
                    read_url(value, place, reader)
                }
                _ => {}
            }
        }
    }
}

/// The `data:` URLs in some CSS, or in a list of pictures.
fn urls_in(text: &str) -> impl Iterator<Item = &str> {
    let mut done = 0;
    memchr::memchr_iter(b':', text.as_bytes()).filter_map(move |colon| {
        let start = colon.checked_sub(4).filter(|&start| start >= done)?;
        text.get(start..colon).filter(|scheme| scheme.eq_ignore_ascii_case("data"))?;
        let quote = text[..start].chars().next_back().filter(|c| matches!(c, '"' | '\''));
        done = text[start..].find(quote.unwrap_or(')')).map_or(text.len(), |length| start + length);
        Some(&text[start..done])
    })
}

fn read_url(url: &str, place: &Place, reader: &mut Reader) {
    let Some((bytes, media_type)) = from_data_url(url) else { return };
    let inner = place.file(&media_type).unpacked();
    if charset::is_binary(&bytes) && !sniff::has_signature(&bytes) {
        reader.sealed(&bytes, &inner, sniff::opaque_kind(&bytes).unwrap_or("binary data"));
    }
    if reader.admit_member(place) {
        reader.another_way("in a file inside the page", place, |reader| {
            reader.read(&bytes, Label { media_type: &media_type, ..Label::default() }, &inner);
        });
    }
}
