//! HTML: the text of a page, and which of it a person would see.

mod dom;

use std::borrow::Cow;

use html5ever::local_name;

use self::dom::{Data, Dom};
use super::charset;
use super::reader::{Place, Reader};
use super::writer::{Gap, Hiding, Writer};
use crate::text::Concealment;

/// Whether `bytes` are a page or a fragment of one, and not text that mentions a tag.
pub fn is_html(bytes: &[u8]) -> bool {
    const TAGS: &str = "html head body div p span table td tr a b i u em strong br img style font \
        center meta title h1 h2 h3 h4 ul ol li section article main details template script svg";
    let head = charset::decode_text(&bytes[..bytes.len().min(8192)]).to_ascii_lowercase();
    let is_tag = |rest: &str| {
        let end = rest.find(['>', ' ', '\n', '\r', '\t', '/']).unwrap_or(0);
        TAGS.split(' ').any(|tag| tag == &rest[..end])
    };
    let opens = head.trim_start().strip_prefix('<').is_some_and(|rest| {
        is_tag(rest) || rest.starts_with("!doctype html") || rest.starts_with("!--")
    });
    let closed = head.split("</").skip(1).filter(|rest| is_tag(rest)).count();
    opens || closed > 0 && (head.contains("<html") || head.contains(" style=")) || closed > 2
}

/// Decodes a page by the charset that came with it, or else by the one that it names.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Cow<'a, str> {
    let named = || {
        let head = &bytes[..bytes.len().min(2048)];
        let at = head.windows(8).position(|window| window.eq_ignore_ascii_case(b"charset="))?;
        let mut words = head[at + 8..].split(|byte| b"\"'; />".contains(byte));
        let name = std::str::from_utf8(words.find(|word| !word.is_empty())?).ok()?;
        encoding_rs::Encoding::for_label(name.as_bytes())
            .map(|found| found.output_encoding().name())
    };
    charset::decode(bytes, label.or_else(|| if bytes.is_ascii() { None } else { named() }))
}

/// Adds the page as one part.
pub fn read(html: &str, place: &Place, reader: &mut Reader) {
    let dom = Dom::parse(html);
    let mut writer = Writer::default();
    let comment = Hiding::new(Concealment::Comment, "comment");
    let mut stack = vec![(0, None::<Hiding>, false)];
    while let Some((id, mut hiding, leaving)) = stack.pop() {
        let node = &dom[id];
        match &node.data {
            Data::Text(text) => writer.text(text, hiding.as_ref()),
            Data::Comment(text) => writer.aside(text, &comment),
            _ if matches!(&*node.name.local, "style" | "script") => {}
            _ => {
                if !matches!(&*node.name.local, "a" | "b" | "i" | "em" | "strong" | "span" | "font")
                {
                    writer.gap(Gap::Line);
                }
                let style = node.attribute(&local_name!("style")).unwrap_or_default();
                if style.replace(' ', "").contains("display:none") {
                    hiding = Some(Hiding::new(Concealment::Style, "display:none"));
                }
                if !leaving {
                    stack.push((id, None, true));
                    let first = stack.len();
                    stack.extend(dom.children(id).map(|child| (child, hiding.clone(), false)));
                    stack[first..].reverse();
                }
            }
        }
    }
    if let Some(limit) = dom.over_limit {
        reader.lost(place, limit);
    }
    reader.add(place, writer.finish());
}
