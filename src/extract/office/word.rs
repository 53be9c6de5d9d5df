//! Word: paragraphs of runs, each dressed by its own properties and by named styles.

use std::borrow::Cow;

use foldhash::HashMap;

use super::xml::Xml;
use super::{Package, field_code, write_description, write_hidden};
use crate::extract::color::Rgba;
use crate::extract::look::Look;
use crate::extract::writer::{Gap, Writer};

/// How many styles may be based on one another.
const MAX_CHAIN: usize = 32;

#[derive(Default)]
pub struct Styles<'a> {
    base: Look,
    /// The paragraph style of paragraphs that name none.
    usual: Option<Cow<'a, str>>,
    named: HashMap<Cow<'a, str>, Look>,
    /// Each table style, and whether it may shade cells.
    shaded: HashMap<Cow<'a, str>, bool>,
}

impl<'a> Styles<'a> {
    pub fn of(package: &Package<'a>) -> Self {
        let mut styles = Self::default();
        let mut own = HashMap::default();
        for (_, root) in package.files.iter().filter(|(_, root)| root.name() == "styles") {
            if let Some(defaults) = root.at(&["docDefaults", "rPrDefault", "rPr"]) {
                styles.base = run_look(defaults);
            }
            for style in root.all("style") {
                let Some(id) = style.get("styleId") else { continue };
                if style.flag("default") == Some(true)
                    && style.get("type").as_deref() == Some("paragraph")
                {
                    styles.usual = Some(id.clone());
                }
                let look = style.child("rPr").map(run_look).unwrap_or_default();
                let paper = look.paper.or_else(|| shading(style.child("pPr")?));
                styles.shaded.insert(id.clone(), style.find("shd").is_some());
                own.insert(id, (Look { paper, ..look }, value(style, "basedOn")));
            }
        }
        for (id, first) in &own {
            let chain = std::iter::successors(Some(first), |(_, base)| own.get(base.as_ref()?));
            let look =
                chain.take(MAX_CHAIN).fold(Look::default(), |look, (base, _)| look.within(*base));
            styles.named.insert(id.clone(), look);
        }
        styles
    }

    fn get(&self, name: Option<&str>) -> Look {
        name.and_then(|name| self.named.get(name)).copied().unwrap_or_default()
    }
}

fn value<'a>(properties: Xml<'a>, name: &str) -> Option<Cow<'a, str>> {
    properties.child(name)?.get("val")
}

fn shading(properties: Xml) -> Option<Rgba> {
    let shading = properties.child("shd")?;
    let solid = shading.get("val").as_deref() == Some("solid");
    Rgba::from_digits(&shading.get(if solid { "color" } else { "fill" })?)
}

fn run_look(properties: Xml) -> Look {
    let highlight = value(properties, "highlight").and_then(|name| {
        let (red, green, blue) = cssparser::color::parse_named_color(&name).ok()?;
        Some(Rgba([red, green, blue, 255]))
    });
    let unfilled = properties.at(&["textFill", "noFill"]).map(|_| Rgba::CLEAR);
    let squeezed = properties.child("w").and_then(|width| width.number::<u32>("val"));
    Look {
        buried: squeezed.filter(|percent| *percent < 10).map(|_| "squeezed to nothing"),
        hidden: properties.child("vanish").map(|vanish| vanish.flag("val").unwrap_or(true)),
        points: properties
            .child("sz")
            .and_then(|size| size.number::<f32>("val"))
            .map(|half| half / 2.0),
        ink: unfilled.or_else(|| Rgba::from_digits(&value(properties, "color")?)),
        paper: highlight.or_else(|| shading(properties)),
        guessed: false,
    }
}

pub fn write(root: Xml, styles: &Styles, writer: &mut Writer) {
    let paper = root.child("background").and_then(|page| Rgba::from_digits(&page.get("color")?));
    write_element(root, Look { paper, ..styles.base }, styles, writer);
}

fn write_element(element: Xml, outer: Look, styles: &Styles, writer: &mut Writer) {
    let mut own = Look::default();
    match element.name() {
        "" => return writer.text(element.run().unwrap_or_default(), outer.hiding().as_ref()),
        "p" => {
            let properties = element.child("pPr");
            let style = properties.and_then(|properties| value(properties, "pStyle"));
            own = styles.get(style.as_deref().or(styles.usual.as_deref()));
            own.paper = properties.and_then(shading).or(own.paper);
            writer.gap(Gap::Line);
        }
        "r" => {
            if let Some(properties) = element.child("rPr") {
                own =
                    run_look(properties).within(styles.get(value(properties, "rStyle").as_deref()));
            }
        }
        "tc" => own.paper = element.child("tcPr").and_then(shading),
        "tbl" => {
            let properties = element.child("tblPr");
            let style = properties.and_then(|properties| value(properties, "tblStyle"));
            own.paper = properties.and_then(shading);
            own.guessed = style.is_some_and(|style| styles.shaded.get(&style) == Some(&true));
        }
        "txbxContent" => own.guessed = true,
        "del" | "moveFrom" => own = Look::buried("deleted text"),
        "tab" | "ptab" => writer.gap_in(Gap::Space, outer.hiding().as_ref()),
        "br" | "cr" => writer.line_break(outer.hiding().as_ref()),
        "noBreakHyphen" => writer.text("-", outer.hiding().as_ref()),
        "instrText" | "delInstrText" => return field_code(&element.text(), writer),
        "fldSimple" => field_code(&element.get("instr").unwrap_or_default(), writer),
        "docPr" | "shape" => write_description(element, writer),
        "AlternateContent" => return write_choice(element, outer, styles, writer),
        "posOffset" | "align" | "pctWidth" | "pctHeight" => return,
        _ => {}
    }
    let look = own.within(outer);
    // White space between elements only lays out the XML.
    let holds_text = matches!(element.name(), "t" | "delText");
    for child in element.children() {
        if holds_text || !child.run().is_some_and(|text| text.trim().is_empty()) {
            write_element(child, look, styles, writer);
        }
    }
    if element.name() == "p" {
        writer.gap(Gap::Line);
    }
}

/// Word draws the first choice. The others are for older programs, and ought to say the same.
fn write_choice(choices: Xml, look: Look, styles: &Styles, writer: &mut Writer) {
    let words = |choice: Xml| -> String {
        choice
            .descendants()
            .filter(|node| node.name() == "t")
            .flat_map(Xml::children)
            .filter_map(Xml::run)
            .collect()
    };
    let mut choices = choices.children().filter(|choice| choice.run().is_none());
    let Some(first) = choices.next() else { return };
    write_element(first, look, styles, writer);
    let mut shown = None;
    for other in choices.filter(|other| words(*other) != *shown.get_or_insert_with(|| words(first)))
    {
        write_hidden(other, "only in older programs", writer);
    }
}
