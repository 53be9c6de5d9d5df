//! The steps of a layer, on a matrix with one row for each piece. `rten`'s kernels do the work.

use std::mem::MaybeUninit;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::{Isa, SimdOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Quantize, Sum, SumSquareSub};

use crate::weights::{bytes, floats};

type Kernel = GemmExecutor<u8, i8, i32>;

/// A product with a matrix of whole numbers, which has a scale for each output.
pub struct Linear {
    weight: PackedBMatrix<i8>,
    scale: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn load(name: &str) -> Self {
        let (scale, bias) = (floats(&format!("{name}.scale")), floats(&format!("{name}.bias")));
        let whole: &[i8] = bytemuck::cast_slice(bytes(&format!("{name}.weight")));
        let matrix = NdTensorView::from_data([whole.len() / bias.len(), bias.len()], whole);
        Self { weight: Kernel::new().prepack_b(matrix), scale, bias }
    }

    /// Each row of `input` is brought to eight bits by its own range.
    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let weight = GemmInputB::Packed(&self.weight);
        let (width, rows) = (weight.rows(), input.len() / weight.rows());
        let (mut whole, mut buffer) = (Vec::new(), vec![MaybeUninit::uninit(); width]);
        let (mut steps, mut zeros) = (Vec::new(), Vec::new());
        for row in input.chunks(width) {
            let (least, most) = MinMax::new(row).dispatch();
            let step = (most.max(1e-6) - least.min(0.0)) / 255.0;
            let zero = (-least / step).round() as u8;
            whole.extend_from_slice(Quantize::new(row, &mut buffer, 1.0 / step, zero).dispatch());
            steps.push(step);
            zeros.push(zero);
        }
        let mut sums = vec![0; rows * weight.cols()];
        let input = GemmInputA::Unpacked(NdTensorView::from_data([rows, width], &whole[..]));
        let a_quant = Some(QuantParams { zero_point: &zeros });
        let options = GemmOptions { a_quant, ..GemmOptions::default() };
        Kernel::new().gemm(&mut sums, input, weight, options).expect("the shapes agree");
        Rescale { linear: self, sums, steps: &steps }.dispatch()
    }
}

struct Rescale<'a> {
    linear: &'a Linear,
    sums: Vec<i32>,
    steps: &'a [f32],
}

impl SimdOp for Rescale<'_> {
    type Output = Vec<f32>;

    /// A plain loop, which is compiled once for each instruction set.
    #[inline(always)]
    fn eval<I: Isa>(mut self, _: I) -> Vec<f32> {
        let Linear { scale, bias, .. } = self.linear;
        for (row, step) in self.sums.chunks_mut(bias.len()).zip(self.steps) {
            for ((sum, scale), bias) in row.iter_mut().zip(scale).zip(bias) {
                *sum = bytemuck::cast(*sum as f32 * step * scale + bias);
            }
        }
        bytemuck::cast_vec(self.sums)
    }
}

pub struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
}

impl Norm {
    pub fn load(name: &str) -> Self {
        Self { weight: floats(&format!("{name}.weight")), bias: floats(&format!("{name}.bias")) }
    }

    /// Adds `change` to `rows`, and brings each to the learned mean and spread.
    pub fn apply(&self, rows: &mut [f32], change: &[f32]) {
        rows.iter_mut().zip(change).for_each(|(x, change)| *x += change);
        for row in rows.chunks_mut(self.bias.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + 1e-12).sqrt().recip(),
                element_scale: Some(&self.weight),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
