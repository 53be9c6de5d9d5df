//! Turns the vocabulary into a trie, so that a run need not.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use yada::builder::DoubleArrayBuilder;

/// These open the vocabulary, and no text may spell them.
const SPECIAL: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=model/pieces.tsv");
    let vocabulary = fs::read_to_string("model/pieces.tsv")?;
    let mut keys = Vec::new();
    for (piece, line) in (0..).zip(vocabulary.lines()).skip(SPECIAL) {
        let (text, score) = line.split_once('\t').ok_or("a piece has no score")?;
        // `pieces.rs` takes these apart again.
        let cost = (score.parse::<f32>()? * -100.0).round() as u32;
        keys.push((text.replace('▁', " "), piece << 12 | cost.min(0xfff)));
    }
    keys.sort();
    let trie = DoubleArrayBuilder::build(&keys)?;
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("pieces.trie"), trie)?)
}
