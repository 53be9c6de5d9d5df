//! Holds this crate to what the trainer computed, with PyTorch and Hugging Face's tokenizer.

use super::*;

#[derive(Deserialize)]
struct Sample {
    sentences: Vec<String>,
    pieces: Vec<Vec<Piece>>,
    stops: Vec<Vec<Scores>>,
}

fn samples() -> Vec<Sample> {
    let lines = include_str!("../model/samples.jsonl").lines();
    let samples: Vec<_> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(samples.len() > 5);
    samples
}

#[track_caller]
fn assert_near(ours: &[Scores], theirs: &[Scores], most: f32) {
    let is_near = |(a, b): (&Scores, &Scores)| {
        (a.open - b.open).abs() < most && (a.hidden - b.hidden).abs() < most
    };
    assert_eq!(ours.len(), theirs.len());
    assert!(ours.iter().zip(theirs).all(is_near), "{ours:?} is not {theirs:?}");
}

#[test]
fn text_is_cut_into_the_trainers_pieces() {
    for sample in samples() {
        for (sentence, theirs) in sample.sentences.iter().zip(&sample.pieces) {
            let ours: Vec<_> = pieces(sentence).iter().map(|it| it.0).collect();
            assert_eq!(&ours, theirs, "{sentence}");
        }
    }
}

/// The trainer does not round what passes between the layers to eight bits.
#[test]
fn the_transformer_gives_the_trainers_scores_at_every_stop() {
    for sample in samples() {
        let window: Vec<&[Piece]> = sample.pieces.iter().map(Vec::as_slice).collect();
        let reading = transformer::read_while(&window, |stop, reading| {
            assert_near(&reading.sentences, &sample.stops[stop], 0.35);
            true
        });
        assert!(reading.is_final);
    }
}

#[test]
fn any_text_has_pieces_that_start_at_its_characters() {
    for text in ["", " ", "\0a\0", "\u{10ffff}é \u{301}", "▁ ▁▁", "a  b"] {
        let cut = pieces(text);
        assert!(cut.iter().all(|&(_, at)| text.is_char_boundary(at)), "{text:?}");
        let row: Vec<_> = cut.iter().map(|it| it.0).collect();
        assert!(read(&[&row], Scores::default(), true).sentences[0].open.is_finite());
    }
}

#[test]
fn the_model_takes_at_most_33_mb() {
    let weights = include_bytes!("../model/weights.safetensors").len();
    assert!(weights + include_bytes!(concat!(env!("OUT_DIR"), "/pieces.trie")).len() <= 33_000_000);
}
