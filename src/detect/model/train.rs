//! Gives the trainer its texts as the encoder will get them. `training/` runs it as `pf-sentences`.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize, Serializer};

use super::sentences::{sentences, spell};
use super::sieve::features;
use crate::detect::context::stretches;
use crate::detect::words::{batches, flag};
use crate::extract::extract;
use crate::text::{Kind, Role};

#[derive(Deserialize)]
struct Row {
    #[serde(rename = "type")]
    kind: Kind,
    text: Option<String>,
    base64: Option<String>,
}

/// Sentences in a row that are all hidden, or all in the open.
#[derive(Default, Serialize)]
struct Run {
    planted: bool,
    sentences: Vec<String>,
    /// For each sentence, what the sum of its weights is multiplied by.
    scales: Vec<f32>,
    /// For each sentence, how many of the `features` are its own.
    counts: Vec<usize>,
    /// Their keys, as four bytes each with the lowest first.
    #[serde(serialize_with = "in_base64")]
    features: Vec<u8>,
}

fn in_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(bytes))
}

/// For each JSON line on standard input, writes one with its runs.
pub fn main() -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for row in serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter() {
        let row: Row = row?;
        let content = match (row.text, row.base64) {
            (Some(text), _) => text.into_bytes(),
            (None, encoded) => STANDARD.decode(encoded.context("a row has no text")?)?,
        };
        writeln!(out, "{}", serde_json::to_string(&runs(&content, row.kind))?)?;
    }
    Ok(out.flush()?)
}

fn runs(content: &[u8], kind: Kind) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for part in extract(content, kind).parts.iter().filter(|part| part.role != Role::Reading) {
        for batch in batches(&part.text, &stretches(part)) {
            for sentence in sentences(&batch.words) {
                let words = &batch.words;
                if sentence.opens_run {
                    let planted = words[sentence.words.start].is(flag::PLANTED);
                    runs.push(Run { planted, ..Run::default() });
                }
                let Some(run) = runs.last_mut() else { continue };
                let (mut spelling, before) = (String::new(), run.features.len());
                spell(&part.text, words, sentence.words.clone(), &mut spelling);
                features::each(words, &sentence.words, |key| {
                    run.features.extend_from_slice(&key.to_le_bytes())
                });
                run.sentences.push(spelling);
                run.scales.push(features::scale(&sentence.words));
                run.counts.push((run.features.len() - before) / 4);
            }
        }
    }
    runs
}
