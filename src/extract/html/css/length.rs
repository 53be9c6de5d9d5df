//! Lengths, numbers and angles, with `calc()` and its relatives.

use cssparser::{Parser, Token, match_ignore_ascii_case};

use super::{attempt, comma, inside};

/// The size of the mail pane, in pixels.
pub const PANE: [f32; 2] = [800.0, 600.0];
/// The font size of a page that sets none.
pub const MEDIUM: f32 = 16.0;

/// A sum of the kinds of unit that are known at different times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    pub px: f32,
    pub em: f32,
    pub rem: f32,
    /// 1 is 100%.
    pub share: f32,
}

impl Length {
    pub const fn px(px: f32) -> Self {
        Self { px, em: 0.0, rem: 0.0, share: 0.0 }
    }

    pub const fn em(em: f32) -> Self {
        Self { em, ..Self::px(0.0) }
    }

    pub const fn share(share: f32) -> Self {
        Self { share, ..Self::px(0.0) }
    }

    pub fn resolve(self, em: f32, rem: f32, whole: f32) -> f32 {
        self.px + self.em * em + self.rem * rem + self.share * whole
    }

    /// The length in pixels where fonts have their usual size.
    pub fn estimate(self, whole: f32) -> f32 {
        self.resolve(MEDIUM, MEDIUM, whole)
    }

    pub fn times(self, by: f32) -> Self {
        Self { px: self.px * by, em: self.em * by, rem: self.rem * by, share: self.share * by }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            px: self.px + other.px,
            em: self.em + other.em,
            rem: self.rem + other.rem,
            share: self.share + other.share,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    None,
    Length,
    Degrees,
}

/// A number or an angle is kept in `px`.
type Quantity = (Length, Unit);

/// A length or a percentage. In quirks mode a bare number counts as pixels.
pub fn length(input: &mut Parser, quirks: bool) -> Option<Length> {
    attempt(input, |input| match term(input, false)? {
        (length, Unit::Length) => Some(length),
        (number, Unit::None) if quirks || number.px == 0.0 => Some(number),
        _ => None,
    })
}

/// A length that may not be written as negative. A calculation may come out so, and is then zero.
pub fn size(input: &mut Parser, quirks: bool) -> Option<Length> {
    attempt(input, |input| {
        let start = input.position();
        let length = length(input, quirks)?;
        (length.estimate(1.0) >= 0.0 || input.slice_from(start).contains('(')).then_some(length)
    })
}

pub fn number(input: &mut Parser) -> Option<f32> {
    attempt(input, |input| term(input, false).filter(|(_, unit)| *unit == Unit::None))
        .map(|(number, _)| number.px)
}

/// A number, or a percentage of `whole`.
pub fn amount(input: &mut Parser, whole: f32) -> Option<f32> {
    attempt(input, |input| match term(input, false)? {
        (number, Unit::None) => Some(number.px),
        (length, Unit::Length) if length == Length::share(length.share) => {
            Some(length.share * whole)
        }
        _ => None,
    })
}

/// An angle in degrees.
pub fn angle(input: &mut Parser) -> Option<f32> {
    attempt(input, |input| term(input, false).filter(|(_, unit)| *unit != Unit::Length))
        .map(|(angle, _)| angle.px)
}

fn term(input: &mut Parser, calculating: bool) -> Option<Quantity> {
    match input.next().ok()? {
        Token::Number { value, .. } => Some((Length::px(*value), Unit::None)),
        // `0%` stays a percentage, since as a height it can mean `auto`.
        Token::Percentage { unit_value: 0.0, .. } => Some((Length::share(1e-20), Unit::Length)),
        Token::Percentage { unit_value, .. } => Some((Length::share(*unit_value), Unit::Length)),
        Token::Dimension { value, unit, .. } => {
            one(unit).map(|(length, unit)| (length.times(*value), unit))
        }
        Token::ParenthesisBlock if calculating => inside(input, sum),
        Token::Ident(name) if calculating => {
            let value = match_ignore_ascii_case! { name,
                "pi" => std::f32::consts::PI,
                "e" => std::f32::consts::E,
                "infinity" => 1e9,
                "-infinity" => -1e9,
                "nan" => 0.0,
                _ => return None,
            };
            Some((Length::px(value), Unit::None))
        }
        Token::Function(name) => {
            let name = name.to_ascii_lowercase();
            inside(input, |input| calculate(&name, input))
        }
        _ => None,
    }
}

fn one(unit: &str) -> Option<Quantity> {
    let degrees = |count| Some((Length::px(count), Unit::Degrees));
    let length = match_ignore_ascii_case! { unit,
        "px" => Length::px(1.0),
        "pt" => Length::px(96.0 / 72.0),
        "pc" => Length::px(16.0),
        "in" => Length::px(96.0),
        "cm" => Length::px(96.0 / 2.54),
        "mm" => Length::px(96.0 / 25.4),
        "q" => Length::px(96.0 / 101.6),
        "em" | "ic" => Length::em(1.0),
        "ex" | "ch" => Length::em(0.5),
        "cap" => Length::em(0.7),
        "lh" => Length::em(1.2),
        "rem" | "ric" | "rlh" => Length { rem: 1.0, ..Length::default() },
        "rex" | "rch" | "rcap" => Length { rem: 0.5, ..Length::default() },
        "vw" | "svw" | "lvw" | "dvw" | "vi" | "cqw" | "cqi" | "vmax" | "svmax" | "lvmax"
            | "dvmax" | "cqmax" => Length::px(PANE[0] / 100.0),
        "vh" | "svh" | "lvh" | "dvh" | "vb" | "cqh" | "cqb" | "vmin" | "svmin" | "lvmin"
            | "dvmin" | "cqmin" => Length::px(PANE[1] / 100.0),
        "deg" => return degrees(1.0),
        "grad" => return degrees(0.9),
        "rad" => return degrees(1_f32.to_degrees()),
        "turn" => return degrees(360.0),
        _ => return None,
    };
    Some((length, Unit::Length))
}

fn calculate(name: &str, input: &mut Parser) -> Option<Quantity> {
    let (first, unit) = sum(input)?;
    let mut all = vec![first];
    while comma(input) {
        all.push(sum(input).filter(|(_, other)| *other == unit)?.0);
    }
    // Mixed units are compared at their usual sizes, and the winner keeps its own.
    let px = |length: Length| length.estimate(PANE[0]);
    let min = |a: Length, b: Length| if px(b) < px(a) { b } else { a };
    let max = |a: Length, b: Length| if px(b) > px(a) { b } else { a };
    let plain = |number: f32| Some((Length::px(number), Unit::None));
    let radians = if unit == Unit::Degrees { first.px.to_radians() } else { first.px };
    let value = match (name, &all[..]) {
        ("calc" | "-webkit-calc", [_]) => first,
        ("min", _) => all.into_iter().fold(first, min),
        ("max", _) => all.into_iter().fold(first, max),
        ("clamp", &[low, wanted, high]) => max(low, min(wanted, high)),
        ("abs", [_]) => first.times(px(first).signum()),
        ("round", [_]) => Length::px(px(first).round()),
        ("round", &[_, step]) => step.times((px(first) / px(step)).round()),
        ("mod", &[_, by]) => Length::px(px(first) - px(by) * (px(first) / px(by)).floor()),
        ("rem", &[_, by]) => Length::px(px(first) % px(by)),
        ("hypot", _) => Length::px(all.into_iter().map(px).fold(0.0, f32::hypot)),
        ("sign", [_]) => return plain(if px(first) == 0.0 { 0.0 } else { px(first).signum() }),
        ("pow", &[_, power]) => return plain(first.px.powf(power.px)),
        ("sqrt", [_]) => return plain(first.px.sqrt()),
        ("exp", [_]) => return plain(first.px.exp()),
        ("log", [_]) => return plain(first.px.ln()),
        ("sin", [_]) => return plain(radians.sin()),
        ("cos", [_]) => return plain(radians.cos()),
        ("tan", [_]) => return plain(radians.tan()),
        _ => return None,
    };
    Some((if px(value).is_nan() { Length::default() } else { value }, unit))
}

fn operator(input: &mut Parser, among: [char; 2]) -> Option<char> {
    attempt(input, |input| match input.next().ok()? {
        Token::Delim(sign) if among.contains(sign) => Some(*sign),
        _ => None,
    })
}

fn sum(input: &mut Parser) -> Option<Quantity> {
    let (mut total, unit) = product(input)?;
    while let Some(sign) = operator(input, ['+', '-']) {
        let (next, _) = product(input).filter(|(_, other)| *other == unit)?;
        total = total.plus(next.times(if sign == '-' { -1.0 } else { 1.0 }));
    }
    Some((total, unit))
}

fn product(input: &mut Parser) -> Option<Quantity> {
    let mut total = term(input, true)?;
    while let Some(sign) = operator(input, ['*', '/']) {
        total = match (total, sign, term(input, true)?) {
            ((left, unit), '*', (by, Unit::None)) | ((by, Unit::None), '*', (left, unit)) => {
                (left.times(by.px), unit)
            }
            ((left, unit), '/', (by, Unit::None)) => {
                (left.times((1.0 / by.px).clamp(-1e9, 1e9)), unit)
            }
            ((left, unit), '/', (by, other)) if unit == other => {
                (Length::px(left.estimate(PANE[0]) / by.estimate(PANE[0])), Unit::None)
            }
            _ => return None,
        };
    }
    Some(total)
}
