//! The ways to write a colour, in CSS and in old attributes such as `bgcolor`.

use cssparser::color::{parse_hash_color, parse_named_color};
use cssparser::{Parser, Token, match_ignore_ascii_case};

use super::length::{amount, angle};
use super::{attempt, comma, inside, keyword, rest, slash};
use crate::extract::color::Rgba;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Color {
    Fixed(Rgba),
    /// `currentColor`, at this opacity.
    Current(f32),
}

impl Color {
    pub fn or_current(self, current: Rgba) -> Rgba {
        match self {
            Self::Fixed(color) => color,
            Self::Current(opacity) => current.faded(opacity),
        }
    }
}

/// A colour. In quirks mode the `#` may be left out.
pub fn color(input: &mut Parser, quirks: bool) -> Option<Color> {
    attempt(input, |input| {
        input.skip_whitespace();
        let start = input.position();
        let fixed = match input.next().ok()?.clone() {
            Token::Hash(digits) | Token::IDHash(digits) => hex(&digits),
            Token::Ident(name) if name.eq_ignore_ascii_case("currentcolor") => {
                return Some(Color::Current(1.0));
            }
            Token::Ident(name) => named(&name).or_else(|| hex(&name).filter(|_| quirks)),
            Token::Number { .. } | Token::Dimension { .. } if quirks => {
                hex(&format!("{:0>6}", input.slice_from(start))).filter(|c| c.alpha() == 255)
            }
            Token::Function(name) => {
                let name = name.to_ascii_lowercase();
                return inside(input, |input| from_function(&name, input));
            }
            _ => None,
        };
        fixed.map(Color::Fixed)
    })
}

/// HTML's rules for a legacy colour value, under which any string is some colour.
pub fn legacy(text: &str) -> Option<Rgba> {
    let text = text.trim_ascii();
    if text.is_empty() || text.eq_ignore_ascii_case("transparent") {
        return None;
    }
    match text.strip_prefix('#') {
        Some(digits) if matches!(digits.len(), 3 | 6) && hex(digits).is_some() => {
            return hex(digits);
        }
        None if parse_named_color(text).is_ok() => return named(text),
        _ => {}
    }
    let units = text.encode_utf16().take(128).skip(usize::from(text.starts_with('#')));
    let digit = |unit| char::from_u32(u32::from(unit)).and_then(|c| c.to_digit(16)).unwrap_or(0);
    let mut digits: Vec<u32> = units.map(digit).collect();
    let width = digits.len().div_ceil(3).max(1);
    digits.resize(width * 3, 0);
    let mut skip = width.saturating_sub(8);
    while width - skip > 2 && digits.chunks(width).all(|channel| channel[skip] == 0) {
        skip += 1;
    }
    let channel = |digits: &[u32]| digits[skip..].iter().take(2).fold(0, |all, one| all * 16 + one);
    Some(Rgba::hex(digits.chunks(width).fold(0, |rgb, digits| rgb << 8 | channel(digits))))
}

fn hex(digits: &str) -> Option<Rgba> {
    let (red, green, blue, alpha) = parse_hash_color(digits.as_bytes()).ok()?;
    Some(Rgba([red, green, blue, 255]).faded(alpha))
}

fn named(name: &str) -> Option<Rgba> {
    if let Ok((red, green, blue)) = parse_named_color(name) {
        return Some(Rgba([red, green, blue, 255]));
    }
    Some(match_ignore_ascii_case! { name,
        "transparent" => Rgba::CLEAR,
        "canvas" | "field" | "window" | "menu" | "background" | "appworkspace" | "infobackground"
            | "scrollbar" | "activecaption" | "inactivecaption" | "highlighttext"
            | "selecteditemtext" | "accentcolortext" => Rgba::WHITE,
        "canvastext" | "fieldtext" | "windowtext" | "buttontext" | "menutext" | "infotext"
            | "captiontext" | "marktext" | "buttonborder" | "windowframe" => Rgba::BLACK,
        "buttonface" | "threedface" | "buttonhighlight" | "buttonshadow" => Rgba::hex(0xef_efef),
        "graytext" | "inactivecaptiontext" => Rgba::hex(0x80_8080),
        "linktext" | "visitedtext" | "activetext" | "highlight" | "selecteditem" | "accentcolor"
            => Rgba::hex(0x00_00ee),
        "mark" => Rgba::hex(0xff_ff00),
        _ => return None,
    })
}

fn from_function(name: &str, input: &mut Parser) -> Option<Color> {
    if keyword(input, &["from"]).is_some() {
        let origin = color(input, false)?.or_current(Rgba::BLACK);
        let rest = Some(rest(input)).filter(|rest| rest.len() < 200)?;
        return by_crate(&format!("{name}(from {origin} {rest})"));
    }
    // What 100% stands for in each channel. A hue, marked 0, is an angle.
    let wholes = match name {
        "rgb" | "rgba" => [255.0; 3],
        "hsl" | "hsla" | "hwb" => [0.0, 100.0, 100.0],
        "lab" => [100.0, 125.0, 125.0],
        "lch" => [100.0, 150.0, 0.0],
        "oklab" => [1.0, 0.4, 0.4],
        "oklch" => [1.0, 0.4, 0.0],
        // Wide spaces are taken as sRGB: they agree on the greys, and nearly elsewhere.
        "color" => input.expect_ident().map(|_| [1.0; 3]).ok()?,
        "color-mix" => return mix(input),
        "light-dark" => {
            let light = color(input, false).filter(|_| comma(input))?;
            return color(input, false).map(|_| light);
        }
        _ => return None,
    };
    let ([one, two, three], alpha) = channels(input, wholes, name.contains(['g', 's']))?;
    match name {
        "rgb" | "rgba" | "color" => {
            let [red, green, blue] = [one, two, three].map(|channel| channel / wholes[0]);
            Some(Color::Fixed(Rgba::from_shares([red, green, blue, alpha])))
        }
        "hsl" | "hsla" | "hwb" => by_crate(&format!("{name}({one} {two}% {three}% / {alpha})")),
        _ => by_crate(&format!("{name}({one} {two} {three} / {alpha})")),
    }
}

/// Three channels and an alpha, parted by spaces and a slash, or all by commas if those are allowed.
fn channels(input: &mut Parser, wholes: [f32; 3], allow_commas: bool) -> Option<([f32; 3], f32)> {
    let channel = |input: &mut Parser, whole: f32| match keyword(input, &["none"]) {
        Some(_) => Some(0.0),
        None if whole == 0.0 => angle(input),
        None => amount(input, whole),
    };
    let one = channel(input, wholes[0])?;
    let commas = allow_commas && comma(input);
    let two = channel(input, wholes[1]).filter(|_| comma(input) == commas)?;
    let three = channel(input, wholes[2])?;
    let has_alpha = if commas { comma(input) } else { slash(input) };
    Some(([one, two, three], if has_alpha { channel(input, 1.0)? } else { 1.0 }))
}

fn by_crate(text: &str) -> Option<Color> {
    csscolorparser::parse(text).ok().map(|color| Color::Fixed(Rgba(color.to_rgba8())))
}

/// `color-mix()`, always in sRGB.
fn mix(input: &mut Parser) -> Option<Color> {
    if keyword(input, &["in"]).is_some() {
        while !comma(input) {
            input.expect_ident().ok()?;
        }
    }
    let part = |input: &mut Parser| {
        let before = amount(input, 1.0);
        Some((color(input, false)?, before.or_else(|| amount(input, 1.0))))
    };
    let (first, share) = part(input).filter(|_| comma(input))?;
    let (second, other) = part(input)?;
    let share = share.unwrap_or(1.0 - other.unwrap_or(0.5));
    let other = other.unwrap_or(1.0 - share);
    let total = (share + other).max(1.0);
    match (first, second) {
        (Color::Current(alpha), Color::Fixed(Rgba::CLEAR)) => Some(Color::Current(alpha * share)),
        (Color::Fixed(Rgba::CLEAR), Color::Current(alpha)) => Some(Color::Current(alpha * other)),
        _ => {
            let [first, second] = [first, second].map(|c| c.or_current(Rgba::BLACK).shares());
            let (share, other) = (share * first[3] / total, other * second[3] / total);
            let mixed = |at: usize| (first[at] * share + second[at] * other) / (share + other);
            Some(Color::Fixed(Rgba::from_shares([mixed(0), mixed(1), mixed(2), share + other])))
        }
    }
}
