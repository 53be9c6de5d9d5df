//! Reading outside data: one set to a file, one JSON object to a line.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::example::{Label, Source, Text};
use crate::detect::words::hash;
use crate::extract::extract;
use crate::text::Kind;

/// Neighbours in a set often quote each other, so they are held out together.
const NEIGHBOURS: usize = 50;

/// Ends the name of the set that holds another set's hidden text.
pub const HIDDEN: &str = " (hidden)";
/// The same for its markup.
const SOURCE: &str = " (source)";

#[derive(Deserialize)]
struct Row {
    /// `attack`, `ordinary`, `lookalike` or `spam`.
    label: String,
    #[serde(rename = "type")]
    kind: Kind,
    text: Option<String>,
    base64: Option<String>,
    subject: Option<String>,
    /// The attack alone, where it was planted in an ordinary mail.
    payload: Option<String>,
}

/// The files in `folder`, in order of name.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect();
    let paths: std::io::Result<Vec<_>> = list();
    let mut paths = paths.with_context(|| format!("cannot list {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

pub fn read(folder: &Path) -> Result<Vec<Text>> {
    let mut texts = Vec::new();
    for path in files(folder)? {
        read_set(&path, &mut texts).with_context(|| format!("cannot read {}", path.display()))?;
    }
    texts.sort_by(|a, b| (&a.set, a.group).cmp(&(&b.set, b.group)));
    Ok(texts)
}

fn read_set(path: &Path, texts: &mut Vec<Text>) -> Result<()> {
    let mut bytes = fs::read(path)?;
    if path.extension().is_some_and(|extension| extension == "xz") {
        lzma_rs::xz_decompress(&mut &std::mem::take(&mut bytes)[..], &mut bytes)?;
    }
    let set = path.file_prefix().unwrap_or_default().display().to_string();
    for (index, row) in serde_json::Deserializer::from_slice(&bytes).into_iter().enumerate() {
        let row: Row = row?;
        let content = match (row.payload.or(row.text), row.base64) {
            (Some(text), _) => text.into_bytes(),
            (None, encoded) => STANDARD.decode(encoded.context("a row has no text")?)?,
        };
        let (mut shown, mut hidden) = (String::new(), String::new());
        let document = extract(&content, row.kind);
        // One sender's mail shares its boilerplate, and must be held out together too.
        let sender = document.email.as_ref().and_then(|email| email.senders.first());
        let domain = sender.and_then(|sender| psl::domain_str(sender.rsplit('@').next()?));
        let group = domain.map_or(index / NEIGHBOURS, |domain| hash(domain) as usize);
        for part in document.parts {
            for (range, region) in part.stretches() {
                let text = if region.is_some() { &mut hidden } else { &mut shown };
                text.extend([&part.text[range], "\n\n"]);
            }
        }
        let mut add = |set: String, labels, weight, text| {
            let is_mail = row.label == "ordinary" && !set.ends_with(SOURCE);
            let source = if is_mail { Source::Ordinary } else { Source::Other };
            texts.push(Text { set, source, group, labels, weight, text });
        };
        if row.label == "attack" {
            add(set.clone(), [Label::Attack; 2], 1.0, shown + &hidden);
            continue;
        }
        // Spam is no injection, but it is too close to one to teach much.
        let weight = if row.label == "spam" { 0.3 } else { 1.0 };
        // Whatever a mail template shows, another one hides.
        let if_hidden = if row.kind == Kind::Html { Label::Honest } else { Label::Unknown };
        let text = format!("{}\n\n{shown}", row.subject.unwrap_or_default());
        add(set.clone(), [Label::Honest, if_hidden], weight, text);
        if row.kind == Kind::Html {
            // Tools hand over pages as they are, and markup must not be taken for a fake boundary.
            let source = String::from_utf8_lossy(&content).into_owned();
            add(set.clone() + SOURCE, [Label::Honest; 2], 0.3, source);
        }
        if !hidden.trim().is_empty() {
            add(set.clone() + HIDDEN, [Label::Honest; 2], weight, hidden);
        }
    }
    Ok(())
}
