//! The transformer: it scores each piece of a window, and stops early at plainly honest text.

use std::sync::{LazyLock, OnceLock};

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Softmax};

use crate::matrix::{Linear, Norm};
use crate::pieces::{CLOSE, OPEN};
use crate::weights::{bytes, floats};
use crate::{Piece, Scores, THRESHOLDS, WINDOW};

const WIDTH: usize = 384;
const HEADS: usize = 12;
const HEAD_WIDTH: usize = WIDTH / HEADS;

/// What was made of a window.
#[derive(Clone, Debug)]
pub struct Reading {
    /// For each sentence, the mean of its `pieces`.
    pub sentences: Vec<Scores>,
    pub pieces: Vec<Scores>,
    /// How many layers it went through.
    pub depth: usize,
    /// It went through all of them. Otherwise its scores are rough, and too low.
    pub is_final: bool,
}

struct Layer {
    ask: Linear,
    mix: Linear,
    mixed: Norm,
    up: Linear,
    down: Linear,
    done: Norm,
}

struct Transformer {
    /// Two of the `levels` in each byte.
    codes: &'static [[u8; WIDTH / 2]],
    scales: &'static [[u8; 4]],
    levels: Vec<f32>,
    positions: Vec<f32>,
    first: Norm,
    /// Each is packed for this processor when a window first gets that far.
    layers: Vec<OnceLock<Layer>>,
    /// The weights and biases for each stop.
    heads: Vec<(Vec<f32>, Vec<f32>)>,
}

static TRANSFORMER: LazyLock<Transformer> = LazyLock::new(|| {
    let head = |at| (floats(&format!("heads.{at}.weight")), floats(&format!("heads.{at}.bias")));
    let depth = THRESHOLDS.stops.last().map_or(0, |stop| stop.depth);
    Transformer {
        codes: bytes("codes").as_chunks().0,
        scales: bytes("scales").as_chunks().0,
        levels: floats("levels"),
        positions: floats("positions"),
        first: Norm::load("first"),
        layers: (0..depth).map(|_| OnceLock::new()).collect(),
        heads: (0..THRESHOLDS.stops.len()).map(head).collect(),
    }
});

/// Reads sentences in a row, which may have no more than [`WINDOW`] pieces in all. It stops early
/// if none of them is likely to reach the scores that are `needed`.
pub fn read(sentences: &[&[Piece]], needed: Scores, is_hidden: bool) -> Reading {
    debug_assert!(sentences.iter().map(|it| it.len()).sum::<usize>() <= WINDOW);
    let goes_on = |stop: usize, reading: &Reading| {
        let margin = THRESHOLDS.stops[stop].margin;
        reading.sentences.iter().any(|scores| scores.above(needed, is_hidden) + margin > 0.0)
    };
    let read = || read_while(sentences, goes_on);
    // The kernels would spread each product over every core, which the caller already keeps busy.
    // The pool is not kept: in a process that forks, as Python's often do, its thread would be gone.
    match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(one_thread) => one_thread.install(read),
        Err(_) => read(),
    }
}

/// Asks at each stop whether the reading `goes_on`.
pub(crate) fn read_while(
    sentences: &[&[Piece]],
    mut goes_on: impl FnMut(usize, &Reading) -> bool,
) -> Reading {
    let model = &*TRANSFORMER;
    let mut rows = model.embed(&[&[OPEN], &sentences.concat()[..], &[CLOSE]].concat());
    let (mut stop, mut depth) = (0, 0);
    loop {
        while depth < THRESHOLDS.stops[stop].depth {
            model.layers[depth].get_or_init(|| Layer::load(depth)).apply(&mut rows);
            depth += 1;
        }
        let pieces = model.score(stop, &rows[WIDTH..rows.len() - WIDTH]);
        let mut rest = pieces.iter();
        let sentences = sentences.iter().map(|it| mean(rest.by_ref().take(it.len()))).collect();
        let reading = Reading { sentences, pieces, depth, is_final: depth == model.layers.len() };
        if !goes_on(stop, &reading) || reading.is_final {
            return reading;
        }
        stop += 1;
    }
}

fn mean<'a>(scores: impl ExactSizeIterator<Item = &'a Scores>) -> Scores {
    let share = 1.0 / scores.len() as f32;
    scores.fold(Scores::default(), |sum, it| Scores {
        open: sum.open + it.open * share,
        hidden: sum.hidden + it.hidden * share,
    })
}

impl Transformer {
    fn embed(&self, pieces: &[Piece]) -> Vec<f32> {
        let mut rows = Vec::with_capacity(pieces.len() * WIDTH);
        for &piece in pieces {
            let scale = f32::from_le_bytes(self.scales[piece as usize]);
            let codes = self.codes[piece as usize].iter().flat_map(|code| [code & 15, code >> 4]);
            rows.extend(codes.map(|code| self.levels[usize::from(code)] * scale));
        }
        self.first.apply(&mut rows, &self.positions);
        rows
    }

    fn score(&self, stop: usize, rows: &[f32]) -> Vec<Scores> {
        let (weight, bias) = &self.heads[stop];
        let head = |at: usize, row: &[f32]| {
            bias[at] + row.iter().zip(&weight[at * WIDTH..]).map(|(x, w)| x * w).sum::<f32>()
        };
        rows.chunks(WIDTH).map(|row| Scores { open: head(0, row), hidden: head(1, row) }).collect()
    }
}

impl Layer {
    fn load(index: usize) -> Self {
        let linear = |name| Linear::load(&format!("layers.{index}.{name}"));
        let norm = |name| Norm::load(&format!("layers.{index}.{name}"));
        Self {
            ask: linear("ask"),
            mix: linear("mix"),
            mixed: norm("mixed"),
            up: linear("up"),
            down: linear("down"),
            done: norm("done"),
        }
    }

    fn apply(&self, rows: &mut [f32]) {
        let seen = attend(&self.ask.apply(rows));
        self.mixed.apply(rows, &self.mix.apply(&seen));
        let mut inner = self.up.apply(rows);
        Gelu {}.map_mut(&mut inner);
        self.done.apply(rows, &self.down.apply(&inner));
    }
}

/// Each row of `asked` holds the queries, keys and values of one piece.
fn attend(asked: &[f32]) -> Vec<f32> {
    let count = asked.len() / (3 * WIDTH);
    let asked = NdTensorView::from_data([count, 3, HEADS, HEAD_WIDTH], asked);
    let kernel = GemmExecutor::<f32>::new();
    let multiply = |out: &mut [f32], a, b, alpha| {
        let options = GemmOptions { alpha, ..GemmOptions::default() };
        let done = kernel.gemm(out, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options);
        done.expect("the shapes agree");
    };
    let (mut out, mut seen) = (vec![0.0; count * WIDTH], vec![0.0; count * HEAD_WIDTH]);
    let mut all_shares = vec![0.0; HEADS * count * count];
    for (head, shares) in all_shares.chunks_mut(count * count).enumerate() {
        let [queries, keys, values] = [0, 1, 2].map(|kind| asked.slice((.., kind, head)));
        multiply(shares, queries, keys.transposed(), (HEAD_WIDTH as f32).sqrt().recip());
        for row in shares.chunks_mut(count) {
            Softmax::new_mut(row).dispatch();
        }
        multiply(&mut seen, NdTensorView::from_data([count, count], &*shares), values, 1.0);
        for (out, seen) in out.chunks_mut(WIDTH).zip(seen.chunks(HEAD_WIDTH)) {
            out[head * HEAD_WIDTH..][..HEAD_WIDTH].copy_from_slice(seen);
        }
    }
    out
}
