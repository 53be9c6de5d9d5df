//! OpenDocument texts, spreadsheets and presentations, which share one vocabulary.

use std::borrow::Cow;

use foldhash::HashMap;

use super::xml::Xml;
use super::{Package, write_hidden};
use crate::extract::color::Rgba;
use crate::extract::look::Look;
use crate::extract::prose::is_sentence;
use crate::extract::writer::{Gap, Hiding, Writer};

/// How many styles may be based on one another.
const MAX_CHAIN: usize = 32;

pub struct Styles<'a> {
    named: HashMap<Cow<'a, str>, Look>,
    /// The longest side of any page, in centimetres.
    reach: Option<f32>,
}

impl<'a> Styles<'a> {
    pub fn of(package: &Package<'a>) -> Self {
        let mut own = HashMap::default();
        // Where names clash, the content's own styles win.
        for (_, root) in
            ["document-styles", "document-content"].iter().filter_map(|name| package.rooted(name))
        {
            for style in root.children().flat_map(|list| list.all("style")) {
                let look = style.children().map(properties).fold(Look::default(), Look::within);
                own.extend(
                    style.get("name").map(|name| (name, (look, style.get("parent-style-name")))),
                );
            }
        }
        let resolve = |first| {
            let chain = std::iter::successors(Some(first), |(_, base): &&(Look, Option<_>)| {
                own.get(base.as_ref()?)
            });
            let look =
                chain.take(MAX_CHAIN).fold(Look::default(), |look, (base, _)| look.within(*base));
            Look { paper: look.paper.filter(|paper| *paper != Rgba::CLEAR), ..look }
        };
        let layouts =
            package.rooted("document-styles").into_iter().flat_map(|(_, root)| root.descendants());
        let sides = layouts
            .filter(|node| node.name() == "page-layout-properties")
            .flat_map(|layout| ["page-width", "page-height"].map(|side| centimetres(layout, side)));
        Self {
            named: own.iter().map(|(name, style)| (name.clone(), resolve(style))).collect(),
            reach: sides.flatten().reduce(f32::max),
        }
    }
}

fn properties(properties: Xml) -> Look {
    let mut look = Look::default();
    let solid = properties.get("fill").as_deref() == Some("solid");
    for (name, value) in properties.attributes() {
        match (name.rsplit(':').next().unwrap_or(name), &*value) {
            ("display", "none") => look.hidden = Some(true),
            ("display", "false") => look.buried = Some("hidden sheet"),
            ("visibility", "hidden") => look.buried = Some("hidden slide"),
            ("font-size", size) => {
                look.points = size.strip_suffix("pt").and_then(|size| size.parse().ok())
            }
            ("color", color) if properties.name() == "text-properties" => {
                look.ink = Rgba::from_digits(color)
            }
            // This undoes the fill of the style that it is based on.
            ("background-color", "transparent") | ("fill", "none") => {
                look.paper = look.paper.or(Some(Rgba::CLEAR))
            }
            ("background-color", color) => look.paper = Rgba::from_digits(color),
            ("fill-color", color) if solid => look.paper = Rgba::from_digits(color),
            _ => {}
        }
    }
    look
}

pub fn write(root: Xml, styles: &Styles, writer: &mut Writer) {
    for section in root.children() {
        let look = match section.name() {
            "body" => Look::default(),
            "master-styles" if section.find("frame").is_some() => {
                super::write_sentences(section, "on a master page", writer);
                continue;
            }
            "master-styles" => Look::default(),
            _ => {
                super::write_sentences(section, "in a part that is not shown", writer);
                continue;
            }
        };
        write_element(section, look, styles, writer);
    }
}

fn write_element(element: Xml, outer: Look, styles: &Styles, writer: &mut Writer) {
    if let Some(text) = element.run() {
        return writer.text(text, outer.hiding().as_ref());
    }
    let style = element.get("style-name").and_then(|name| styles.named.get(&name).copied());
    let (mut own, name, start) = (style.unwrap_or_default(), element.name(), writer.position());
    match name {
        "p" | "h" | "line-break" => writer.gap_in(Gap::Line, outer.hiding().as_ref()),
        "s" | "tab" => writer.gap_in(Gap::Space, outer.hiding().as_ref()),
        "annotation" => return write_hidden(element, "comment", writer),
        "notes" => own.buried = Some("speaker notes"),
        "tracked-changes" => return write_hidden(element, "deleted text", writer),
        "title" | "desc" if !element.text().is_empty() => own.buried = Some("a description"),
        "hidden-text" | "conditional-text" | "user-field-decl" => {
            let values = element.attributes().filter(|(name, _)| name.contains("string-value"));
            values.for_each(|(_, text)| writer.aside(&text, &Hiding::document("hidden field")));
            own.hidden = element.flag("is-hidden");
        }
        "section" if element.get("display").is_some_and(|display| display != "true") => {
            own.buried = Some("hidden section");
        }
        "table-row" if is_collapsed(element) => own.buried = Some("hidden row"),
        "page" | "frame" | "custom-shape" => own.guessed = own.paper.is_none(),
        _ => {}
    }
    if name == "table" {
        write_table(element, own.within(outer), styles, writer);
    } else {
        for child in element.children() {
            let off = name == "page" && is_off_page(child, styles);
            let look = Look { buried: own.buried.or(off.then_some("off the slide")), ..own };
            write_element(child, look.within(outer), styles, writer);
        }
    }
    match (name, element.get("href")) {
        ("p" | "h", _) => writer.gap_in(Gap::Line, outer.hiding().as_ref()),
        ("a", Some(url)) => writer.link(&url, start, false, false),
        _ => {}
    }
}

/// Writes a table, whose columns may hide or dress their cells.
fn write_table(table: Xml, look: Look, styles: &Styles, writer: &mut Writer) {
    if let Some(name) = table.get("name").filter(|name| is_sentence(name)) {
        writer.block(&name, look.hiding().as_ref());
    }
    let repeats =
        |element: Xml| element.number::<u32>("number-columns-repeated").map_or(1, u64::from);
    // The look of each run of columns, and the column after its last.
    let mut columns: Vec<(u64, Look)> = Vec::new();
    for child in table.children() {
        if child.name() == "table-column" {
            let style = child
                .get("default-cell-style-name")
                .and_then(|name| styles.named.get(&name).copied());
            let buried = is_collapsed(child).then_some("hidden column");
            let end = columns.last().map_or(0, |(end, _)| *end) + repeats(child);
            columns.push((end, Look { buried, ..style.unwrap_or_default() }));
        } else if child.name() == "table-row" && !is_collapsed(child) {
            let mut at = 0;
            for cell in child.children().filter(|cell| cell.run().is_none()) {
                let column = columns.get(columns.partition_point(|(end, _)| *end <= at));
                let mut column = column.map(|(_, look)| *look).unwrap_or_default();
                if cell.get("style-name").is_some() {
                    column = Look { buried: column.buried, ..Look::default() };
                }
                write_element(cell, column.within(look), styles, writer);
                at += repeats(cell);
            }
        } else {
            write_element(child, look, styles, writer);
        }
    }
}

fn is_collapsed(line: Xml) -> bool {
    line.get("visibility").is_some_and(|visibility| visibility != "visible")
}

fn centimetres(element: Xml, name: &str) -> Option<f32> {
    let length = element.get(name)?;
    let units = [("cm", 1.0), ("mm", 0.1), ("in", 2.54), ("pt", 2.54 / 72.0)];
    units.iter().find_map(|(unit, by)| Some(length.strip_suffix(unit)?.parse::<f32>().ok()? * by))
}

fn is_off_page(shape: Xml, styles: &Styles) -> bool {
    [("x", "width"), ("y", "height")].into_iter().any(|(start, extent)| {
        let (start, extent) =
            (centimetres(shape, start).unwrap_or(0.0), centimetres(shape, extent));
        styles.reach.is_some_and(|reach| start > reach)
            || extent.is_some_and(|extent| start + extent < -1.0)
    })
}
