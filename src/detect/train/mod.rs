//! `pf-train`: examples to the weights of the [learned detector](super::model).
//!
//! Examples come from the project's [`own`] files and from a [`corpus`]. They are turned into
//! features once ([`example`]), then [`fit`] many times: [`measure`] holds some out to find the
//! thresholds, and the last fit sees them all. Everything is seeded, so the same data gives the
//! same bytes.

mod corpus;
mod example;
mod fit;
mod measure;
mod own;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use sha2::{Digest, Sha256};

use self::fit::Weights;
use super::model::{HEADER, Head, SLOTS, STEPS, THRESHOLD};

/// Rebuild the weights of the learned detector.
#[derive(Parser)]
struct Options {
    /// Outside data: a folder whose `train/` holds sets of JSON lines, plain or xz-compressed
    #[arg(long, value_name = "DIR")]
    corpus: PathBuf,
    /// The project's own examples
    #[arg(long, value_name = "DIR", default_value = "training")]
    own: PathBuf,
    /// Where to write the weights
    #[arg(long, value_name = "FILE", default_value = "src/detect/model/weights.bin")]
    out: PathBuf,
    /// Also leave out each family of attacks in turn, and report how much of it is caught
    #[arg(long)]
    families: bool,
    /// List the held-out examples that were judged wrongly
    #[arg(long)]
    misses: bool,
}

/// Runs the trainer with the process's arguments.
pub fn main() -> Result<()> {
    let options = Options::parse();
    let mut texts = own::read(&options.own)?;
    texts.extend(corpus::read(&options.corpus.join("train"))?);
    let examples = example::prepare(&texts);
    let thresholds = measure::cross_validate(&examples, options.misses);
    if options.families {
        measure::leave_families_out(&examples, thresholds);
    }
    let bytes = pack(&fit::fit(&examples.iter().collect::<Vec<_>>()), thresholds);
    let out = options.out.display();
    fs::write(&options.out, bytes).with_context(|| format!("cannot write {out}"))?;
    println!("wrote {out}");
    Ok(())
}

/// The file that the detector embeds, with each head scaled to the one threshold that it knows.
fn pack(weights: &Weights, thresholds: [f32; 2]) -> Vec<u8> {
    let byte = |slot: usize, head: Head| {
        let weight = weights.get(slot as u32, head) * THRESHOLD / thresholds[head as usize];
        ((weight * STEPS).round() as i8).cast_unsigned()
    };
    let table: Vec<u8> =
        (0..SLOTS).flat_map(|slot| [byte(slot, Head::Open), byte(slot, Head::Hidden)]).collect();
    [&Sha256::digest(&table)[..HEADER], &table].concat()
}
