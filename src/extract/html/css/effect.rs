//! Transforms, filters, clips and pictures, each boiled down to the few numbers that decide whether
//! text survives them.

use cssparser::{Parser, Token};

use super::color::color;
use super::length::{Length, PANE, amount, angle, length, number};
use super::property::{Value, Values, values};
use super::{attempt, comma, function, inside, keyword, skip_rest};
use crate::extract::color::Rgba;

/// A run of `item`s, with or without commas between them.
fn list<T>(input: &mut Parser, item: impl Fn(&mut Parser) -> Option<T>) -> Vec<T> {
    std::iter::from_fn(|| item(input).inspect(|_| _ = comma(input))).collect()
}

/// The scale along each axis, negative where the text is turned over, and the shift along each.
pub fn transform(input: &mut Parser, quirks: bool) -> Option<Values> {
    let (mut scale, mut shift) = ([1.0_f32; 2], [Length::default(); 2]);
    while let Some(name) = function(input) {
        let (by, moved) = inside(input, |input| transform_step(&name, input, quirks))?;
        for axis in 0..2 {
            shift[axis] = shift[axis].plus(moved[axis].times(scale[axis]));
            scale[axis] *= by[axis];
        }
    }
    values([Value::Pair(scale), Value::Length(shift[0]), Value::Length(shift[1])])
}

fn transform_step(name: &str, input: &mut Parser, quirks: bool) -> Option<([f32; 2], [Length; 2])> {
    let still = Length::default();
    if let Some(axis) = name.strip_prefix("translate") {
        let shift = match (axis, &list(input, |input| length(input, quirks))[..]) {
            ("" | "x", &[x]) => [x, still],
            ("y", &[y]) => [still, y],
            ("z", [_]) => [still; 2],
            ("", &[x, y]) | ("3d", &[x, y, _]) => [x, y],
            _ => return None,
        };
        return Some(([1.0; 2], shift));
    }
    let cos = |degrees: f32| degrees.to_radians().cos();
    let numbers = list(input, |input| amount(input, 1.0).or_else(|| angle(input)));
    let scale = match (name, &numbers[..]) {
        ("scale", &[both]) => [both; 2],
        ("scale", &[x, y]) | ("scale3d", &[x, y, _]) => [x, y],
        ("scalex", &[x]) => [x, 1.0],
        ("scaley", &[y]) => [1.0, y],
        ("rotatex", &[turn]) | ("rotate3d", &[_, 0.0, 0.0, turn]) => [1.0, cos(turn)],
        ("rotatey", &[turn]) | ("rotate3d", &[0.0, _, 0.0, turn]) => [cos(turn), 1.0],
        ("skew" | "skewx" | "skewy", &[slant]) => [cos(slant).abs(), 1.0],
        ("skew", &[x, y]) => [cos(x + y).abs(), 1.0],
        ("rotate" | "rotatez" | "scalez", [_]) | ("rotate3d", [_, _, _, _]) => [1.0; 2],
        ("perspective", _) => length(input, quirks).map_or([1.0; 2], |_| [1.0; 2]),
        ("matrix", &[a, b, c, d, x, y])
        | ("matrix3d", &[a, b, _, _, c, d, _, _, _, _, _, _, x, y, _, _]) => {
            let across = a.hypot(b);
            let down = if across > 0.0 { (a * d - b * c).abs() / across } else { 0.0 };
            return Some(([across, down], [Length::px(x), Length::px(y)]));
        }
        _ => return None,
    };
    Some((scale, [still; 2]))
}

/// The `rotate` property, as a scale.
pub fn rotate(input: &mut Parser, _: bool) -> Option<Values> {
    let before = keyword(input, &["x", "y", "z"]);
    let cos = list(input, angle).pop()?.to_radians().cos();
    values([Value::Pair(match before.or_else(|| keyword(input, &["x", "y", "z"])) {
        Some("x") => [1.0, cos],
        Some("y") => [cos, 1.0],
        _ => [1.0; 2],
    })])
}

/// Opacity, blur, and what each colour channel is multiplied by and then has added.
pub fn filter(input: &mut Parser, _: bool) -> Option<Values> {
    let (mut opacity, mut blur, mut tone) = (1.0, Length::default(), [1.0, 0.0]);
    while !input.is_exhausted() {
        if input.try_parse(Parser::expect_url).is_ok() {
            continue;
        }
        let name = function(input)?;
        inside(input, |input| {
            let mut strength = || amount(input, 1.0).unwrap_or(1.0);
            let mut retone = |by: f32, add: f32| tone = [tone[0] * by, tone[1] * by + add];
            match &*name {
                "opacity" => opacity *= strength().min(1.0),
                "brightness" => retone(strength(), 0.0),
                "contrast" => Some(strength()).map(|by| retone(by, 0.5 - by / 2.0))?,
                "invert" => Some(strength().min(1.0)).map(|by| retone(1.0 - 2.0 * by, by))?,
                "blur" => blur = blur.plus(length(input, false).unwrap_or_default()),
                "grayscale" | "sepia" | "saturate" | "hue-rotate" | "drop-shadow" => {
                    skip_rest(input);
                }
                _ => return None,
            }
            Some(())
        })?;
    }
    values([Value::Number(opacity), Value::Length(blur), Value::Pair(tone)])
}

/// The width and height that `clip` leaves.
pub fn clip(input: &mut Parser, quirks: bool) -> Option<Values> {
    function(input).filter(|name| name == "rect")?;
    inside(input, |input| values([Value::Pair(rectangle(input, quirks)?)]))
}

fn rectangle(input: &mut Parser, quirks: bool) -> Option<[f32; 2]> {
    let edge = |input: &mut Parser| match keyword(input, &["auto"]) {
        Some(_) => Some(None),
        None => length(input, quirks).map(|edge| Some(edge.estimate(PANE[1]))),
    };
    let [top, right, bottom, left] = list(input, edge).try_into().ok()?;
    Some([
        right.unwrap_or(PANE[0]) - left.unwrap_or(0.0),
        bottom.unwrap_or(PANE[1]) - top.unwrap_or(0.0),
    ])
}

/// The width and height that `clip-path` leaves of a box the size of the pane.
pub fn clip_path(input: &mut Parser, _: bool) -> Option<Values> {
    const BOXES: [&str; 4] = ["margin-box", "border-box", "padding-box", "content-box"];
    keyword(input, &BOXES);
    let left = match function(input) {
        Some(name) => inside(input, |input| shape(&name, input).inspect(|_| skip_rest(input)))?,
        None => PANE,
    };
    keyword(input, &BOXES);
    values([Value::Pair(left)])
}

fn shape(name: &str, input: &mut Parser) -> Option<[f32; 2]> {
    if name == "rect" {
        return rectangle(input, false);
    }
    if keyword(input, &["nonzero", "evenodd"]).is_some() {
        comma(input);
    }
    let lengths = match name {
        "path" => {
            let data = input.expect_string().ok()?;
            let numbers = data.split(|c: char| !c.is_ascii_digit() && c != '.');
            let reach = numbers.filter_map(|number| number.parse().ok()).fold(0.0, f32::max);
            return Some([reach; 2]);
        }
        _ => list(input, |input| length(input, false)),
    };
    let [x, y] = PANE.map(|whole| move |length: Length| length.estimate(whole));
    Some(match (name, &lengths[..]) {
        ("inset", _) => {
            let [top, right, bottom, left] = super::property::sides(&lengths)?;
            [PANE[0] - x(left) - x(right), PANE[1] - y(top) - y(bottom)]
        }
        ("circle", &[radius]) => [2.0 * y(radius); 2],
        ("ellipse", &[across, down]) => [2.0 * x(across), 2.0 * y(down)],
        ("xywh", &[left, top, across, down]) => {
            [x(across).min(PANE[0] - x(left)), y(down).min(PANE[1] - y(top))]
        }
        ("polygon", _) => {
            let corners = lengths.as_chunks().0.iter().map(|&[across, down]| (x(across), y(down)));
            let edges = corners.clone().zip(corners.cycle().skip(1));
            let twice_area: f32 = edges.map(|(from, to)| from.0 * to.1 - to.0 * from.1).sum();
            [(twice_area.abs() / 2.0).sqrt(); 2]
        }
        ("circle" | "ellipse" | "shape", []) => PANE,
        _ => return None,
    })
}

/// A picture, or a gradient as its two most different colours.
pub fn image(input: &mut Parser) -> Option<Value> {
    attempt(input, |input| match input.next().ok()?.clone() {
        Token::UnquotedUrl(url) if url.is_empty() => Some(Value::Initial),
        Token::UnquotedUrl(_) => Some(Value::Word("picture")),
        Token::Ident(word) if word.eq_ignore_ascii_case("none") => Some(Value::Initial),
        Token::Function(name) => match &*name.to_ascii_lowercase() {
            name if name.starts_with("-moz-") || name.starts_with("-o-") => None,
            name if name.ends_with("gradient") => inside(input, gradient),
            name if name == "url"
                || name.ends_with("image-set")
                || name.ends_with("cross-fade") =>
            {
                Some(Value::Word("picture"))
            }
            _ => None,
        },
        _ => None,
    })
}

fn gradient(input: &mut Parser) -> Option<Value> {
    let mut stops = Vec::new();
    while !input.is_exhausted() {
        match color(input, false) {
            Some(stop) => stops.push(stop.or_current(Rgba::BLACK)),
            None => _ = input.next(),
        }
    }
    let Some(&first) = stops.first() else { return Some(Value::Word("picture")) };
    let distance = |stop: &Rgba| {
        stop.0.iter().zip(first.0).map(|(one, other)| u32::from(one.abs_diff(other))).sum::<u32>()
    };
    Some(Value::Gradient([first, stops.into_iter().max_by_key(distance)?]))
}

/// The colour of the first shadow that is sharp and near enough to be read as the text.
pub fn text_shadow(input: &mut Parser, _: bool) -> Option<Values> {
    let shadows = list(input, |input| {
        let before = color(input, false);
        let lengths: Vec<_> = std::iter::from_fn(|| length(input, false)).collect();
        let ink = before.or_else(|| color(input, false));
        let legible = lengths.iter().all(|length| length.estimate(0.0).abs() <= 4.0);
        (lengths.len() >= 2).then_some(ink.filter(|_| legible))
    });
    values([shadows.into_iter().flatten().next().map_or(Value::Initial, Value::Color)])
}

/// The `scale` property.
pub fn scale(input: &mut Parser, _: bool) -> Option<Values> {
    let x = amount(input, 1.0)?;
    let y = amount(input, 1.0).unwrap_or(x);
    number(input);
    values([Value::Pair([x, y])])
}
