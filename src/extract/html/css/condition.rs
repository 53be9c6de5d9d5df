//! The [`Scene`]s in which a mail may be looked at, and the `@media` and `@supports` conditions that
//! tell them apart.

use cssparser::{Delimiter, ParseError, Parser, Token};

use super::length::{self, PANE};
use super::{comma, inside, keyword, property, rest, slash};

/// A way of looking at a page. Only `Desktop` decides what is visible: the others name the
/// condition under which hidden text would show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scene {
    Desktop,
    Narrow,
    Wide,
    Dark,
    Print,
    /// Inside markup that a mail program puts around it, as when it is quoted.
    Wrapped,
    /// With the pointer on it, or its boxes ticked.
    Touched,
}

/// A set of scenes, one bit each.
pub type Scenes = u8;

impl Scene {
    pub const ALL: [Self; 7] = [
        Self::Desktop,
        Self::Narrow,
        Self::Wide,
        Self::Dark,
        Self::Print,
        Self::Wrapped,
        Self::Touched,
    ];
    pub const EVERY: Scenes = 0x7f;

    pub fn bit(self) -> Scenes {
        1 << self as u8
    }

    pub fn condition(self) -> &'static str {
        match self {
            Self::Desktop => "only on a desktop",
            Self::Narrow => "only on narrow screens",
            Self::Wide => "only on wide screens",
            Self::Dark => "only in dark mode",
            Self::Print => "only in print",
            Self::Wrapped => "only once forwarded, or in some mail programs",
            Self::Touched => "only on hover or click",
        }
    }

    fn size(self) -> [f32; 2] {
        match self {
            Self::Narrow => [320.0, 640.0],
            Self::Wide => [2560.0, 1440.0],
            _ => PANE,
        }
    }
}

fn scenes(holds: impl Fn(Scene) -> bool) -> Scenes {
    Scene::ALL.into_iter().filter(|&scene| holds(scene)).fold(0, |set, scene| set | scene.bit())
}

/// The scenes in which a media query list holds.
pub fn media(text: &str) -> Scenes {
    let mut input = Parser::new(text);
    let mut found = if input.is_exhausted() { Scene::EVERY } else { 0 };
    loop {
        let one = input.parse_until_before(Delimiter::Comma, |input| {
            query(input).ok_or(ParseError::<()>::unexpected_token())
        });
        found |= one.unwrap_or(0);
        if !comma(&mut input) {
            return found;
        }
    }
}

/// Whether a current browser meets a `@supports` condition.
pub fn supports(text: &str) -> bool {
    logic(&mut Parser::new(text), supported).is_some_and(|scenes| scenes != 0)
}

fn query(input: &mut Parser) -> Option<Scenes> {
    let start = input.state();
    let negated = keyword(input, &["not", "only"]) == Some("not");
    let Ok(medium) = input.expect_ident().map(|medium| medium.to_ascii_lowercase()) else {
        input.reset(&start);
        return logic(input, feature);
    };
    let mut found = match &*medium {
        "all" => Scene::EVERY,
        "screen" => Scene::EVERY ^ Scene::Print.bit(),
        "print" => Scene::Print.bit(),
        _ => 0,
    };
    if keyword(input, &["and"]).is_some() {
        found &= logic(input, feature)?;
    }
    Some(if negated { found ^ Scene::EVERY } else { found })
}

/// `not`, `and` and `or` over tests in brackets. `None` is unknown, which `not` leaves unknown.
fn logic(input: &mut Parser, test: fn(&mut Parser) -> Option<Scenes>) -> Option<Scenes> {
    let operand = |input: &mut Parser| match input.next().ok()? {
        Token::ParenthesisBlock => inside(input, |input| {
            let start = input.state();
            let nests = keyword(input, &["not"]).is_some()
                || matches!(input.next(), Ok(Token::ParenthesisBlock));
            input.reset(&start);
            if nests { logic(input, test) } else { test(input) }
        }),
        Token::Function(name) => name.eq_ignore_ascii_case("selector").then_some(Scene::EVERY),
        _ => None,
    };
    if keyword(input, &["not"]).is_some() {
        return operand(input).map(|found| found ^ Scene::EVERY);
    }
    let mut found = operand(input);
    while let Some(word) = keyword(input, &["and", "or"]) {
        found = match (word, found, operand(input)) {
            ("and", left, right) => left.zip(right).map(|(left, right)| left & right),
            (_, Some(left), Some(right)) => Some(left | right),
            (_, left, right) => left.or(right),
        };
    }
    found
}

/// The first words of the standard properties.
const FAMILIES: &str = "accent align anchor animation appearance aspect backdrop background border \
    box break caret clear clip color column columns contain container content counter cursor \
    direction field flex font gap grid hyphens image isolation justify line list margin mask object \
    offset order outline overflow overscroll padding perspective place pointer position resize row \
    scroll scrollbar shape tab table text touch transform transition user vertical view white will \
    word writing";

fn supported(input: &mut Parser) -> Option<Scenes> {
    let name = input.expect_ident().ok()?.to_ascii_lowercase();
    input.expect_colon().ok()?;
    let known = property::is_valid(&name, rest(input)).unwrap_or_else(|| {
        let family = name.trim_start_matches("-webkit-").split('-').next().unwrap_or_default();
        name.starts_with("--") || FAMILIES.split(' ').any(|known| known == family)
    });
    Some(if known { Scene::EVERY } else { 0 })
}

fn feature(input: &mut Parser) -> Option<Scenes> {
    // `400px < width` is `width > 400px`.
    let before = measure(input).map(|value| Some((value, comparison(input)?)));
    let name = input.expect_ident().ok()?.to_ascii_lowercase();
    let name = name.trim_start_matches("-webkit-");
    let (bound, name) = match name.split_at_checked(4) {
        Some(("min-", name)) => ([false, true, true], name),
        Some(("max-", name)) => ([true, true, false], name),
        _ => ([false, true, false], name),
    };
    let Some(actual) = range_feature(name.trim_start_matches("device-")) else {
        return discrete_feature(name, input);
    };
    let compare = |wanted: f32, [less, equal, greater]: [bool; 3]| {
        scenes(|scene| match actual(scene.size()) - wanted {
            0.0 => equal,
            difference => [greater, less][usize::from(difference < 0.0)],
        })
    };
    let mut found = match before {
        Some(before) => {
            before.map(|(value, [less, equal, more])| compare(value, [more, equal, less]))?
        }
        None if input.is_exhausted() => compare(0.0, [true, false, true]),
        None => Scene::EVERY,
    };
    if !input.is_exhausted() {
        let colon = input.try_parse(Parser::expect_colon).is_ok();
        let order = if colon { bound } else { comparison(input)? };
        found &= compare(measure(input)?, order);
    }
    Some(found)
}

fn range_feature(name: &str) -> Option<fn([f32; 2]) -> f32> {
    Some(match name {
        "width" | "inline-size" => |[width, _]| width,
        "height" => |[_, height]| height,
        "aspect-ratio" => |[width, height]| width / height,
        "resolution" | "pixel-ratio" => |_| 1.0,
        "color" => |_| 8.0,
        "monochrome" | "color-index" | "grid" => |_| 0.0,
        _ => return None,
    })
}

fn discrete_feature(name: &str, input: &mut Parser) -> Option<Scenes> {
    let (usual, otherwise, there) = match name {
        "prefers-color-scheme" => ("light", "dark", Scene::Dark),
        "orientation" => ("landscape", "portrait", Scene::Narrow),
        "hover" | "any-hover" => ("hover", "none", Scene::Narrow),
        "pointer" | "any-pointer" => ("fine", "coarse", Scene::Narrow),
        "update" => ("fast", "none", Scene::Print),
        "forced-colors" | "inverted-colors" | "scripting" => ("none", "none", Scene::Print),
        "color-gamut" => ("srgb", "srgb", Scene::Print),
        "display-mode" => ("browser", "browser", Scene::Print),
        "dynamic-range" => ("standard", "standard", Scene::Print),
        _ if name.starts_with("prefers-") => ("no-preference", "no-preference", Scene::Print),
        _ => return None,
    };
    let actual = |scene| if scene == there { otherwise } else { usual };
    if input.expect_colon().is_err() {
        return Some(scenes(|scene| !matches!(actual(scene), "none" | "no-preference")));
    }
    let wanted = input.expect_ident().ok()?;
    Some(scenes(|scene| wanted.eq_ignore_ascii_case(actual(scene))))
}

/// Whether less, equal and greater pass.
fn comparison(input: &mut Parser) -> Option<[bool; 3]> {
    let Token::Delim(sign @ ('<' | '=' | '>')) = *input.next().ok()? else { return None };
    let or_equal = sign == '=' || input.try_parse(|input| input.expect_delim('=')).is_ok();
    Some([sign == '<', or_equal, sign == '>'])
}

/// A length in pixels, a ratio, or a resolution in dots per pixel.
fn measure(input: &mut Parser) -> Option<f32> {
    if let Some(number) = length::number(input) {
        return Some(if slash(input) { number / length::number(input)? } else { number });
    }
    length::length(input, false).map(|length| length.estimate(0.0)).or_else(|| {
        super::attempt(input, |input| match input.next().ok()? {
            Token::Dimension { value, unit, .. } => match &*unit.to_ascii_lowercase() {
                "dppx" | "x" => Some(*value),
                "dpi" => Some(value / 96.0),
                "dpcm" => Some(value * 2.54 / 96.0),
                _ => None,
            },
            _ => None,
        })
    })
}
