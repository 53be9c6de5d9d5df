//! DrawingML: the shapes of PowerPoint slides, and the charts and text boxes of other documents.

use foldhash::HashMap;

use super::xml::Xml;
use super::{Package, write_description};
use crate::extract::color::Rgba;
use crate::extract::look::Look;
use crate::extract::writer::{Gap, Writer};

/// The document's named colours.
pub struct Theme<'a>(HashMap<&'a str, Rgba>);

impl<'a> Theme<'a> {
    pub fn of(package: &Package<'a>) -> Self {
        let mut colors: HashMap<_, _> =
            [("lt1", Rgba::WHITE), ("dk1", Rgba::BLACK)].into_iter().collect();
        let scheme = package.rooted("theme").and_then(|(_, root)| root.find("clrScheme"));
        for entry in scheme.into_iter().flat_map(Xml::children) {
            let digits =
                entry.children().find_map(|color| color.get("lastClr").or(color.get("val")));
            colors.extend(
                digits
                    .and_then(|digits| Rgba::from_digits(&digits))
                    .map(|color| (entry.name(), color)),
            );
        }
        let map = package.rooted("sldMaster").and_then(|(_, root)| root.child("clrMap"));
        for (role, usual) in [("bg1", "lt1"), ("tx1", "dk1"), ("bg2", "lt2"), ("tx2", "dk2")] {
            let name = map.and_then(|map| map.get(role)).unwrap_or(usual.into());
            colors.extend(colors.get(&*name).map(|&color| (role, color)));
        }
        Self(colors)
    }

    pub fn get(&self, name: &str) -> Option<Rgba> {
        self.0.get(name).copied()
    }

    /// The colour that `holder` names, with its changes of lightness and opacity.
    fn color(&self, holder: Xml) -> Option<Rgba> {
        let color = holder.children().find(|child| child.name().ends_with("Clr"))?;
        let name = color.get("lastClr").or(color.get("val"))?;
        let named = || {
            cssparser::color::parse_named_color(&name).ok().map(|(r, g, b)| Rgba([r, g, b, 255]))
        };
        let base = self.get(&name).or_else(|| Rgba::from_digits(&name)).or_else(named)?;
        let share = |name| Some(color.child(name)?.number::<f32>("val")? / 100_000.0);
        let by = share("lumMod").or(share("shade")).or(share("tint")).unwrap_or(1.0);
        let add = share("lumOff").or(share("tint").map(|tint| 1.0 - tint)).unwrap_or(0.0);
        let [red, green, blue, _] = base.shares().map(|channel| channel * by + add);
        Some(Rgba::from_shares([red, green, blue, share("alpha").unwrap_or(1.0)]))
    }

    /// The paper that the fill among `properties` makes.
    fn fill(&self, properties: Xml) -> Look {
        let paper = properties.child("solidFill").and_then(|fill| self.color(fill));
        let paper = paper.filter(|paper| paper.alpha() > 240);
        let filled = properties
            .children()
            .any(|fill| fill.name().ends_with("Fill") && fill.name() != "noFill");
        Look { paper, guessed: filled && paper.is_none(), ..Look::default() }
    }
}

pub struct Slides<'a> {
    package: &'a Package<'a>,
    theme: &'a Theme<'a>,
    size: Option<[f64; 2]>,
    /// The paper of each layout and master that has been asked for.
    backgrounds: HashMap<String, Look>,
    /// A picture or a filled shape has been drawn on the current slide.
    is_painted: bool,
}

impl<'a> Slides<'a> {
    pub fn of(package: &'a Package, theme: &'a Theme) -> Self {
        let size = package
            .rooted("presentation")
            .and_then(|(_, root)| pair(root.child("sldSz")?, ["cx", "cy"]));
        Self { package, theme, size, backgrounds: HashMap::default(), is_painted: false }
    }

    pub fn write(&mut self, path: &str, root: Xml, writer: &mut Writer) {
        let mut look = self.background(path, root);
        look.buried = (root.flag("show") == Some(false)).then_some("hidden slide");
        self.is_painted = root.name() != "sld";
        writer.gap(Gap::Paragraph);
        self.write_element(root, look, false, writer);
    }

    /// A slide's paper is its own, or else its layout's, or else its master's.
    fn background(&mut self, path: &str, root: Xml) -> Look {
        let base = match root.name() {
            "sld" => "sldLayout",
            "sldLayout" => "sldMaster",
            _ => "",
        };
        let mut related = self
            .package
            .related(path)
            .filter_map(|(_, path)| Some((*self.package.by_path.get(&*path)?, path)));
        let mut look = related.find(|(root, _)| root.name() == base).map_or_else(
            Look::default,
            |(root, path)| {
                let known = self.backgrounds.get(&path).copied();
                let look = known.unwrap_or_else(|| self.background(&path, root));
                *self.backgrounds.entry(path).or_insert(look)
            },
        );
        if let Some(own) = root.at(&["cSld", "bg"]) {
            let paper = own.child("bgRef").and_then(|reference| self.theme.color(reference));
            let own = own
                .child("bgPr")
                .map_or(Look { paper, ..Look::default() }, |fill| self.theme.fill(fill));
            look = own.within(look);
        }
        look.guessed |= root.name() != "sld" && root.descendants().any(|shape| self.paints(shape));
        look
    }

    fn paints(&self, shape: Xml) -> bool {
        let fill = || shape.child("spPr").map(|properties| self.theme.fill(properties));
        shape.name() == "pic"
            || shape.name() == "sp" && fill().is_some_and(|fill| fill != Look::default())
    }

    /// Positions `in_group` are in the group's own units, and are not judged.
    fn write_element(&mut self, element: Xml, outer: Look, in_group: bool, writer: &mut Writer) {
        let mut own = Look::default();
        match element.name() {
            "t" | "v" => {
                writer.text(&element.text(), outer.hiding().as_ref());
                return writer.gap(if element.name() == "v" { Gap::Space } else { Gap::None });
            }
            "p" | "br" => writer.gap(Gap::Line),
            "r" | "fld" => {
                if let Some(properties) = element.child("rPr") {
                    own.points = properties.number("sz").map(|size: f32| size / 100.0);
                    own.ink = properties.child("solidFill").and_then(|fill| self.theme.color(fill));
                    own.ink = own.ink.or(properties.child("noFill").map(|_| Rgba::CLEAR));
                    own.paper =
                        properties.child("highlight").and_then(|paper| self.theme.color(paper));
                }
            }
            "sp" | "pic" | "grpSp" | "graphicFrame" | "cxnSp" => {
                own = self.shape(element, in_group)
            }
            "tbl" => own.guessed = true,
            "tc" => {
                own = element.child("tcPr").map(|cell| self.theme.fill(cell)).unwrap_or_default()
            }
            "cNvPr" => write_description(element, writer),
            _ => {}
        }
        for child in element.children() {
            self.write_element(
                child,
                own.within(outer),
                in_group || element.name() == "grpSp",
                writer,
            );
        }
        self.is_painted = self.is_painted || self.paints(element);
    }

    fn shape(&self, shape: Xml, in_group: bool) -> Look {
        let properties = shape.child("spPr").or(shape.child("grpSpPr"));
        let mut look = properties.map(|properties| self.theme.fill(properties)).unwrap_or_default();
        look.guessed |= look.paper.is_none() && (self.is_painted || shape.child("style").is_some());
        let frame = properties.unwrap_or(shape).child("xfrm").filter(|_| !in_group);
        let outside = || {
            let (at, extent) = (
                pair(frame?.child("off")?, ["x", "y"])?,
                pair(frame?.child("ext")?, ["cx", "cy"])?,
            );
            let size = self.size?;
            Some((0..2).any(|axis| at[axis] >= size[axis] || at[axis] + extent[axis] < 0.0))
        };
        if shape.children().find_map(|child| child.child("cNvPr")?.flag("hidden")) == Some(true) {
            look.buried = Some("hidden shape");
        } else if outside() == Some(true) {
            look.buried = Some("off the slide");
        }
        look
    }
}

fn pair(element: Xml, [x, y]: [&str; 2]) -> Option<[f64; 2]> {
    Some([element.number(x)?, element.number(y)?])
}
