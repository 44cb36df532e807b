//! The parts that every architecture is made of.

use anyhow::Result;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, MinMax, Silu, Sum, SumSquare};
use serde::Deserialize;

use super::weights::Weights;

/// Weights use 7 bits of their byte, since AVX2's multiplication of bytes overflows with 8.
const WEIGHT_STEPS: f32 = 63.0;
const INPUT_STEPS: f32 = 127.0;
/// Inputs are unsigned bytes, and this one stands for zero.
const INPUT_ZERO: f32 = 128.0;

/// A matrix product in integers, with one scale for each output and one for each token.
pub(super) struct Linear {
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    /// What each output gets from inputs that are all zero.
    offsets: Vec<i32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn load(weights: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        let (mut steps, mut scales, mut offsets) = (Vec::with_capacity(inputs * outputs), vec![], vec![]);
        for row in weights.read(&format!("{name}.weight"), outputs, inputs)?.chunks(inputs) {
            let scale = largest(row) / WEIGHT_STEPS;
            steps.extend(row.iter().map(|value| low_byte(value / scale).cast_signed()));
            scales.push(scale);
            let sum: i32 = steps[steps.len() - inputs..].iter().map(|&step| i32::from(step)).sum();
            offsets.push(sum * INPUT_ZERO as i32);
        }
        let matrix = NdTensorView::from_data([outputs, inputs], &steps[..]);
        let packed = GemmExecutor::<u8, i8, i32>::new().prepack_b(matrix.transposed());
        Ok(Self { weights: packed, scales, offsets, bias: bias(weights, name, outputs)? })
    }

    pub fn apply(&self, state: &[f32]) -> Result<Vec<f32>> {
        let (inputs, outputs) = (self.weights.rows(), self.weights.cols());
        let token_scales: Vec<_> = state.chunks(inputs).map(|row| largest(row) / INPUT_STEPS).collect();
        let mut steps = Vec::with_capacity(state.len());
        for (row, scale) in state.chunks(inputs).zip(&token_scales) {
            let inverse = scale.recip();
            steps.extend(row.iter().map(|value| low_byte(value * inverse + INPUT_ZERO)));
        }
        let mut sums = vec![0; token_scales.len() * outputs];
        GemmExecutor::<u8, i8, i32>::new().gemm(
            &mut sums,
            GemmInputA::Unpacked(NdTensorView::from_data([token_scales.len(), inputs], &steps[..])),
            GemmInputB::Packed(&self.weights),
            GemmOptions::default(),
        )?;
        let mut result = Vec::with_capacity(sums.len());
        for (row, token_scale) in sums.chunks(outputs).zip(token_scales) {
            let columns = row.iter().zip(&self.offsets).zip(&self.scales).zip(&self.bias);
            result
                .extend(columns.map(|(((sum, offset), scale), bias)| {
                    (sum - offset) as f32 * scale * token_scale + bias
                }));
        }
        Ok(result)
    }
}

fn largest(values: &[f32]) -> f32 {
    let (least, greatest) = MinMax::new(values).dispatch();
    greatest.max(-least).max(1e-12)
}

/// The low byte of the nearest integer. Adding 1.5 × 2²³ leaves it in the float's last bits, which
/// compiles to vector instructions where `round` and `as` do not.
fn low_byte(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}

fn bias(weights: &Weights, name: &str, width: usize) -> Result<Vec<f32>> {
    let name = format!("{name}.bias");
    if weights.has(&name) { weights.read(&name, 1, width) } else { Ok(vec![0.0; width]) }
}

pub(super) struct LayerNorm {
    scales: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn load(weights: &Weights, name: &str, config: &super::Config) -> Result<Self> {
        Ok(Self {
            scales: weights.read(&format!("{name}.weight"), 1, config.hidden_size)?,
            bias: bias(weights, name, config.hidden_size)?,
            epsilon: config.layer_norm_eps.unwrap_or(1e-5),
        })
    }

    pub fn apply(&self, mut state: Vec<f32>) -> Vec<f32> {
        let width = self.scales.len();
        for row in state.chunks_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            row.iter_mut().for_each(|value| *value -= mean);
            let inverse_spread =
                (SumSquare::new(row).dispatch() / width as f32 + self.epsilon).sqrt().recip();
            for ((value, scale), bias) in row.iter_mut().zip(&self.scales).zip(&self.bias) {
                *value = *value * inverse_spread * scale + bias;
            }
        }
        state
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Activation {
    Gelu,
    Silu,
}

impl Activation {
    pub fn apply(self, values: &mut [f32]) {
        match self {
            Self::Gelu => Gelu {}.map_mut(values),
            Self::Silu => Silu {}.map_mut(values),
        }
    }
}

pub(super) fn add(mut state: Vec<f32>, other: &[f32]) -> Vec<f32> {
    state.iter_mut().zip(other).for_each(|(value, other)| *value += other);
    state
}
