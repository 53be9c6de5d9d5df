//! HTML: the text of a page, and which of it a person would see.
//!
//! [`dom`] parses it and [`css`] finds each element's style. [`sight`] carries that down the tree,
//! with [`paint`] for colours and [`layout`] for positions, and judges each run of text. [`flow`]
//! walks the tree and writes the part. SVG is read the same way, with help from [`svg`].

mod css;
mod dom;
mod flow;
mod layout;
mod native;
mod paint;
mod shortcut;
mod sight;
mod source;
mod svg;

use std::borrow::Cow;

use html5ever::local_name;

use self::css::sheet::Sheet;
use self::dom::Dom;
use super::charset;
use super::limits::MAX_STYLE_STEPS;
use super::reader::{Place, Reader};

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
        is_tag(rest)
            || rest.starts_with("!doctype html")
            || rest.starts_with("!--")
            || rest.starts_with(['?', '!']) && (rest.contains("<svg") || rest.contains("<html"))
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
    let sheet = style_sheets(&dom);
    let mut steps = MAX_STYLE_STEPS - reader.style_steps;
    let part = flow::write(&dom, &sheet, &mut steps);
    reader.style_steps = MAX_STYLE_STEPS - steps;
    let spent = (steps == 0).then(|| "there are too many style rules times elements".to_owned());
    for limit in [dom.over_limit, sheet.over_limit, spent].into_iter().flatten() {
        reader.lost(place, limit);
    }
    reader.add(place, part);
}

fn style_sheets(dom: &Dom) -> Sheet {
    let mut sheet = Sheet::new(dom.quirks);
    for (id, node) in (0..).zip(&dom.nodes) {
        let media = || node.attribute(&local_name!("media")).unwrap_or_default();
        if node.name.local == local_name!("link")
            && let Some(url) = node.attribute(&local_name!("href"))
        {
            sheet.import(url, media());
        }
        if node.name.local != local_name!("style") {
            continue;
        }
        let kind = node.attribute(&local_name!("type")).unwrap_or_default();
        let mut ancestors =
            std::iter::successors(Some(node), |node| (node.parent != 0).then(|| &dom[node.parent]));
        if (kind.is_empty() || kind.eq_ignore_ascii_case("text/css"))
            && ancestors.all(|node| node.name.local != local_name!("template"))
        {
            sheet.add(dom.raw_text(id), media());
        }
    }
    sheet
}
