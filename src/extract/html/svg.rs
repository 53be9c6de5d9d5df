//! What is particular to SVG: where text is drawn at all, and which shape lies behind it.

use html5ever::{LocalName, local_name, ns};

use super::css::property::{self, Value};
use super::dom::{Dom, Node, NodeId};
use super::paint::{Paint, Paper};
use crate::extract::color::Rgba;

/// How many nodes before a text are searched for a shape behind it.
const SEARCH: usize = 64;

/// Whether the element's content is only drawn where something refers to it.
pub fn is_definition(tag: &str) -> bool {
    matches!(tag, "defs" | "symbol" | "clipPath" | "mask" | "pattern" | "marker")
}

fn number(node: &Node, name: LocalName) -> Option<f32> {
    node.attribute(&name)
        .filter(|list| list.len() < 1024)?
        .split([' ', ','])
        .next()?
        .trim_end_matches("px")
        .parse()
        .ok()
}

fn position(node: &Node) -> [f32; 2] {
    [local_name!("x"), local_name!("y")].map(|name| number(node, name).unwrap_or(0.0))
}

fn ancestors(dom: &Dom, id: NodeId) -> impl Iterator<Item = &Node> {
    std::iter::successors(Some(&dom[id]), |node| Some(&dom[node.parent]))
        .take_while(|node| node.name.ns == ns!(svg))
        .take(SEARCH)
}

/// The left, top, width and height of the picture that holds the element, in its own units.
pub fn view(dom: &Dom, id: NodeId) -> Option<[f32; 4]> {
    let root = ancestors(dom, id).find(|node| node.name.local == local_name!("svg"))?;
    let Some(view) = root.attribute(&local_name!("viewBox")).filter(|view| view.len() < 128) else {
        let size = [local_name!("width"), local_name!("height")].map(|name| number(root, name));
        return Some([0.0, 0.0, size[0]?, size[1]?]);
    };
    let mut numbers = view.split([' ', ',']).take(16).filter_map(|number| number.parse().ok());
    Some([numbers.next()?, numbers.next()?, numbers.next()?, numbers.next()?])
}

/// How many pixels one of the picture's own units takes.
pub fn zoom(dom: &Dom, id: NodeId) -> f32 {
    let shown = number(&dom[id], local_name!("width"));
    match view(dom, id) {
        Some([_, _, width, _]) if width > 0.0 => shown.unwrap_or(width.max(300.0)) / width,
        _ => 1.0,
    }
}

/// Whether a text is placed well outside its picture.
pub fn is_outside(dom: &Dom, id: NodeId) -> bool {
    let moved = ancestors(dom, id).any(|node| node.attribute(&local_name!("transform")).is_some());
    let [x, y] = position(&dom[id]);
    view(dom, id).filter(|_| !moved).is_some_and(|[left, top, width, height]| {
        x < left - width || x > left + width || y < top - height / 4.0 || y > top + height * 1.25
    })
}

/// Sets the paper of a text from the shapes that were drawn before it.
pub fn find_paper(dom: &Dom, id: NodeId, paint: &mut Paint) {
    let at = position(&dom[id]);
    let earlier = ancestors(dom, id).flat_map(|node| {
        let some = |id: NodeId| (id != 0).then(|| &dom[id]);
        std::iter::successors(some(node.previous), move |node| some(node.previous))
    });
    for node in earlier.take(SEARCH).filter(|node| node.name.ns == ns!(svg)) {
        match (&*node.name.local, plain_fill(dom, node)) {
            ("rect", Some(fill)) => {
                let size = [local_name!("width"), local_name!("height")]
                    .map(|name| number(node, name).unwrap_or(f32::INFINITY));
                let corner = position(node);
                if (0..2).all(|axis| (0.0..=size[axis]).contains(&(at[axis] - corner[axis]))) {
                    paint.behind = paint.behind.map(|under| fill.over(under));
                    return;
                }
            }
            ("image", _) => return paint.paper = Paper::Unknown("over a picture"),
            ("rect" | "circle" | "ellipse" | "path" | "polygon" | "use" | "g", _) => {
                paint.paper = Paper::Guessed;
            }
            _ => {}
        }
    }
}

/// The fill of a shape that sets it in the plainest way.
fn plain_fill(dom: &Dom, node: &Node) -> Option<Rgba> {
    let styled =
        |name| matches!(name, "style" | "class" | "transform" | "opacity" | "fill-opacity");
    if node.attributes().iter().take(SEARCH).any(|attribute| styled(&*attribute.name.local)) {
        return None;
    }
    let mut found = None;
    let parent = &dom[node.parent];
    let unstyled =
        parent.name.local == local_name!("svg") && parent.attribute(&local_name!("fill")).is_none();
    let text = node
        .attribute(&local_name!("fill"))
        .or(unstyled.then_some("black"))
        .filter(|text| text.len() < SEARCH)?;
    property::parse("fill", text, false, |_, value| {
        if let Value::Color(color) = value {
            found = Some(color.or_current(Rgba::BLACK));
        }
    });
    found
}
