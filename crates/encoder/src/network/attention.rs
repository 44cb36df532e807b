//! Multi-head attention.

use anyhow::Result;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::Softmax;

#[derive(Clone, Copy)]
pub(super) struct Attention {
    pub width: usize,
    pub heads: usize,
    /// How many tokens to either side a token sees.
    pub reach: usize,
}

impl Attention {
    pub fn apply(self, queries: &[f32], keys: &[f32], values: &[f32]) -> Result<Vec<f32>> {
        let (tokens, head_width) = (queries.len() / self.width, self.width / self.heads);
        let gemm = GemmExecutor::<f32>::new();
        let multiply = |result: &mut [f32], left: Matrix, right: Matrix, alpha| {
            let options = GemmOptions { alpha, ..GemmOptions::default() };
            gemm.gemm(result, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
        };
        let by_head =
            [queries, keys, values].map(|it| NdTensorView::from_data([tokens, self.heads, head_width], it));
        let (mut shares, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * head_width]);
        let mut result = vec![0.0; queries.len()];
        for head in 0..self.heads {
            let [queries, keys, values] = by_head.each_ref().map(|it| it.slice((.., head)));
            multiply(&mut shares, queries, keys.transposed(), (head_width as f32).sqrt().recip())?;
            for (token, row) in shares.chunks_mut(tokens).enumerate() {
                let seen = token.saturating_sub(self.reach)
                    ..tokens.min(token.saturating_add(self.reach).saturating_add(1));
                row[..seen.start].fill(0.0);
                row[seen.end..].fill(0.0);
                Softmax::new_mut(&mut row[seen]).dispatch();
            }
            multiply(&mut mixed, NdTensorView::from_data([tokens, tokens], &shares[..]), values, 1.0)?;
            for (row, mixed) in result.chunks_mut(self.width).zip(mixed.chunks(head_width)) {
                row[head * head_width..][..head_width].copy_from_slice(mixed);
            }
        }
        Ok(result)
    }
}
