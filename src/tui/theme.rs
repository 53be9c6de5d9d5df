//! Themes: TOML files that give each [`Tone`] a style.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use ratatui::style::{Modifier, Style};

use crate::detect::{Severity, Verdict};
use crate::formats::authentication::{Check, Outcome};
use crate::formats::charset::decode_text;
use crate::gate::Decision;
use crate::home;
use crate::text::{suggestion, toml_error};

pub const BUILT_IN: [(&str, &str); 4] = [
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("high-contrast", include_str!("../../themes/high-contrast.toml")),
    ("colour-blind", include_str!("../../themes/colour-blind.toml")),
];

/// What a piece of text is for. The theme says how that looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Text,
    Dim,
    Strong,
    Border,
    Accent,
    Selected,
    Block,
    Review,
    Allow,
    Hidden,
    Finding,
    Focus,
    Decoded,
}

/// Each tone's key in a theme and its style without colour, in the order of [`Tone`].
const TONES: [(&str, &str); 13] = [
    ("text", ""),
    ("dim", "dim"),
    ("strong", "bold"),
    ("border", ""),
    ("accent", "bold"),
    ("selected", "reverse"),
    ("block", "bold"),
    ("review", "bold"),
    ("allow", ""),
    ("hidden", "italic"),
    ("finding", "underline"),
    ("focus", "bold reverse"),
    ("decoded", "italic"),
];

impl From<Check> for Tone {
    fn from(check: Check) -> Self {
        match check.result {
            _ if check.has_failed() => Self::Block,
            Some(_) if !check.verified => Self::Review,
            Some(Outcome::Pass) => Self::Allow,
            _ => Self::Dim,
        }
    }
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Block => Self::Block,
            Verdict::Review => Self::Review,
            Verdict::Allow => Self::Allow,
        }
    }
}

impl From<Decision> for Tone {
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::Block => Self::Block,
            Decision::Confirm => Self::Review,
            Decision::Allow => Self::Allow,
        }
    }
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::High => Self::Block,
            Severity::Medium => Self::Review,
            Severity::Low => Self::Text,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Theme {
    pub name: String,
    styles: [Style; TONES.len()],
}

impl Theme {
    pub fn without_colour() -> Self {
        Self {
            name: String::new(),
            styles: TONES.map(|(_, plain)| style(plain).unwrap_or_default()),
        }
    }

    /// A theme in the user's `themes` folder, a built-in one, or a file.
    pub fn named(name: &str) -> Result<Self> {
        let own = home::config().map(|folder| folder.join("themes").join(format!("{name}.toml")));
        let file = own.ok().filter(|path| path.is_file());
        let spelled = name.to_lowercase().replace("color", "colour").replace('_', "-");
        let built_in = BUILT_IN.iter().find(|(known, _)| *known == spelled);
        let read = |path: &Path| {
            let theme = || Self::parse(name, &decode_text(&std::fs::read(path)?));
            theme().with_context(|| format!("theme {}", path.display()))
        };
        match (file, built_in) {
            (Some(path), _) => read(&path),
            (None, Some((name, text))) => Self::parse(name, text),
            (None, None) if Path::new(name).is_file() => read(Path::new(name)),
            (None, None) => bail!(
                "there is no theme `{name}`: {}",
                suggestion(name, BUILT_IN.map(|(name, _)| name))
            ),
        }
    }

    /// A tone that the file leaves out has no colour.
    fn parse(name: &str, text: &str) -> Result<Self> {
        let file: toml::Table = text.parse().map_err(|error| anyhow!(toml_error(text, &error)))?;
        if file.get("version").is_some_and(|version| version.as_integer() != Some(1)) {
            bail!("this pf reads version 1");
        }
        let mut theme = Self { name: name.into(), ..Self::without_colour() };
        for (key, value) in
            file.get("styles").and_then(toml::Value::as_table).context("it has no [styles]")?
        {
            let Some(tone) = TONES.iter().position(|(known, _)| known.eq_ignore_ascii_case(key))
            else {
                bail!(
                    "there is no style `{key}`: {}",
                    suggestion(key, TONES.map(|(known, _)| known))
                );
            };
            let parsed = value.as_str().context("expected words in quotes").and_then(style);
            theme.styles[tone] = parsed.with_context(|| format!("`{key}`"))?;
        }
        Ok(theme)
    }

    /// The next built-in theme.
    pub fn next(&self) -> Result<Self> {
        let at = BUILT_IN.iter().position(|(name, _)| *name == self.name);
        Self::named(BUILT_IN[at.map_or(0, |at| (at + 1) % BUILT_IN.len())].0)
    }

    pub fn style(&self, tone: Tone) -> Style {
        self.styles[tone as usize]
    }
}

/// Reads words such as `bold #ffffff on red`.
fn style(text: &str) -> Result<Style> {
    let (mut style, mut behind) = (Style::new(), false);
    for word in text.to_lowercase().split_whitespace() {
        let colour =
            || word.parse().map_err(|_| anyhow!("`{word}` is no colour name, number or #rrggbb"));
        style = match word {
            "bold" => style.add_modifier(Modifier::BOLD),
            "dim" => style.add_modifier(Modifier::DIM),
            "italic" => style.add_modifier(Modifier::ITALIC),
            "underline" => style.add_modifier(Modifier::UNDERLINED),
            "reverse" => style.add_modifier(Modifier::REVERSED),
            "on" => style,
            _ if behind => style.bg(colour()?),
            _ => style.fg(colour()?),
        };
        behind = word == "on";
    }
    Ok(style)
}

#[cfg(test)]
mod tests {
    use ratatui::style::Color;

    use super::*;

    #[test]
    fn every_built_in_theme_tells_the_verdicts_apart() {
        for (name, text) in BUILT_IN {
            let theme = Theme::parse(name, text).unwrap();
            let [block, review, allow] =
                [Tone::Block, Tone::Review, Tone::Allow].map(|tone| theme.style(tone));
            assert!(block != review && review != allow && allow != block, "{name}");
        }
    }

    #[test]
    fn a_users_theme_may_be_partial_and_its_errors_are_named() {
        let theme = Theme::parse("own", "styles.decoded = 'bold red on #000010'").unwrap();
        assert_eq!(theme.style(Tone::Decoded), Style::new().bold().red().bg(Color::Rgb(0, 0, 16)));
        let error = Theme::parse("own", "styles.blok = 'red'").unwrap_err();
        assert!(error.to_string().contains("did you mean `block`"), "{error}");
    }
}
