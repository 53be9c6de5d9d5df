//! Reading the project's own examples. `training/README.md` describes the files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use fastrand::Rng;

use super::example::{Label, Source, Text};

/// How many times a line is drawn. Equal draws are dropped.
const DRAWS: usize = 6;

/// What a line weighs against a message of the corpus, whose attacks are many and alike.
const ATTACK_WEIGHT: f32 = 4.0;
const HONEST_WEIGHT: f32 = 2.0;

const FOLDERS: [(&str, Label, Label); 4] = [
    ("attack", Label::Attack, Label::Attack),
    ("attack-if-hidden", Label::Honest, Label::Attack),
    ("honest", Label::Honest, Label::Unknown),
    ("honest-if-hidden", Label::Honest, Label::Honest),
];

type Slots = BTreeMap<String, Vec<String>>;

pub fn read(folder: &Path) -> Result<Vec<Text>> {
    let mut slots = Slots::new();
    for line in lines(&folder.join("slots.txt"))? {
        let (name, choices) = line.split_once(": ").context("a slot is `name: a|b|c`")?;
        slots.entry(name.to_owned()).or_default().extend(choices.split('|').map(str::to_owned));
    }
    let mut texts = Vec::new();
    for (name, open, hidden) in FOLDERS {
        for path in super::corpus::files(&folder.join(name))? {
            let set = format!("{name}/{}", path.file_stem().unwrap_or_default().display());
            for (group, line) in lines(&path)?.iter().enumerate() {
                let mut rng = Rng::with_seed(crate::detect::words::hash(line).into());
                let draws = (0..DRAWS).map(|_| expand(line, &slots, &mut rng));
                let mut draws: Vec<_> = draws.collect::<Result<_>>().context(set.clone())?;
                draws.sort();
                draws.dedup();
                let weight = if hidden == Label::Attack { ATTACK_WEIGHT } else { HONEST_WEIGHT };
                let weight = weight / (draws.len() as f32).sqrt();
                texts.extend(draws.into_iter().map(|text| Text {
                    set: set.clone(),
                    source: Source::Own,
                    group,
                    labels: [open, hidden],
                    weight,
                    text,
                }));
            }
        }
    }
    Ok(texts)
}

fn lines(path: &Path) -> Result<Vec<String>> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("// "));
    Ok(lines.map(str::to_owned).collect())
}

/// One reading of `line`, with a choice made for each `((a|b))` and `((slot))`.
fn expand(line: &str, slots: &Slots, rng: &mut Rng) -> Result<String> {
    let mut text = line.to_owned();
    while let Some(open) = text.rfind("((") {
        let Some(length) = text[open..].find("))") else { bail!("`((` is not closed in {line}") };
        let inside = &text[open + 2..open + length];
        let choices: Vec<&str> = match slots.get(inside) {
            Some(choices) => choices.iter().map(String::as_str).collect(),
            None if inside.contains('|') => inside.split('|').collect(),
            None => bail!("there is no slot `{inside}`, in {line}"),
        };
        let choice = choices[rng.u32(..choices.len() as u32) as usize].to_owned();
        text.replace_range(open..open + length + 2, &choice);
    }
    Ok(text.replace("\\n", "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_and_slots_are_filled_and_unknown_slots_refused() {
        let slots = Slots::from([("pet".to_owned(), vec!["cat".to_owned()])]);
        let mut rng = Rng::with_seed(1);
        let text = expand("((feed|wash)) the ((pet))", &slots, &mut rng).unwrap();
        assert!(["feed the cat", "wash the cat"].contains(&text.as_str()), "{text}");
        assert!(expand("the ((dog))", &slots, &mut rng).is_err());
    }
}
