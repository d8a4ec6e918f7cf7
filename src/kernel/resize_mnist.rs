//! 28×28 to 32×32, the commonest resize. It gives the bytes of `resize.rs`, several times as fast.
//!
//! Output `x` lies at `(14x − 1) / 16` in the input, so it is a mix of two neighbours in sixteenths.
//! Rows are widened and rounded to bytes first; then columns are stretched.

use fearless_simd::prelude::*;

use super::lanes::{self, join, load, split, store};
use crate::memory::LINE;

pub const SMALL_SIDE: usize = 28;
pub const SIDE: usize = 32;
type Plane = [u8; SIDE * SIDE];

/// A byte shuffle reaches 16 bytes. Each half of an output row draws on one such window of the input.
const WINDOW: usize = 16;
const WINDOW_STARTS: [usize; 2] = [0, SMALL_SIDE - WINDOW];

/// Where output `x` lies in sixteenths, counted from one input before the first.
const fn position(x: usize) -> usize {
    14 * x + 15
}

/// The later neighbour's weight in units of 2⁻¹⁵, for the outputs at even or at odd places.
/// Outputs come `run` at a time.
const fn weights<const N: usize>(run: usize, parity: usize) -> [u8; N] {
    let mut weights = [0; N];
    let mut at = 0;
    while at < N {
        weights[at + 1] = (position((at + parity) / run % SIDE) % 16 * 8) as u8;
        at += 2;
    }
    weights
}

/// The earlier (0) or later (1) neighbour within its window, for the outputs at even or at odd places.
const fn neighbours(later: usize, parity: usize) -> [u8; LINE] {
    let mut indices = [0; LINE];
    let mut at = 0;
    while at < LINE {
        let x = at % SIDE / 2 * 2 + parity;
        let input = (position(x) / 16 + later).saturating_sub(1);
        let input = if input < SMALL_SIDE { input } else { SMALL_SIDE - 1 };
        indices[at] = (input - WINDOW_STARTS[x / WINDOW]) as u8;
        at += 1;
    }
    indices
}

static NEIGHBOURS: [[[u8; LINE]; 2]; 2] =
    [[neighbours(0, 0), neighbours(1, 0)], [neighbours(0, 1), neighbours(1, 1)]];
static COLUMN_WEIGHTS: [[u8; LINE]; 2] = [weights(1, 0), weights(1, 1)];
static ROW_WEIGHTS: Plane = weights(SIDE, 0);

/// `(a·(16 − w) + b·w + 8) >> 4`.
#[inline(always)]
fn interpolate<S: Simd>(simd: S, a: S::u16s, b: S::u16s, weights: S::u8s) -> S::u16s {
    lanes::interpolate(simd, a, b, weights.bitcast())
}

#[inline(always)]
pub fn resize<S: Simd>(simd: S, digit: &[u8], wide: &mut [Plane], mask: &mut [u8]) {
    let (digit, mask) = (&digit[..SMALL_SIDE * SMALL_SIDE], &mut mask[..SIDE * SIDE]);
    // The widened rows in 16-bit lanes: a plane for the even columns, and one for the odd. The first
    // and last rows stand twice, so that no row index needs clamping.
    let wide: &mut [Plane; 2] = wide.try_into().expect("there is room for two planes");
    for pair in 0..(SMALL_SIDE + 2) / 2 {
        let mut windows = [0; LINE];
        for (at, window) in windows.chunks_exact_mut(WINDOW).enumerate() {
            let row = (2 * pair + at / 2).clamp(1, SMALL_SIDE) - 1;
            window.copy_from_slice(&digit[row * SMALL_SIDE + WINDOW_STARTS[at % 2]..][..WINDOW]);
        }
        for at in (0..LINE).step_by(S::u8s::LEN) {
            let windows = load(simd, &windows, at);
            for parity in 0..2 {
                let earlier = windows.swizzle_dyn_within_blocks(load(simd, &NEIGHBOURS[parity][0], at));
                let later = windows.swizzle_dyn_within_blocks(load(simd, &NEIGHBOURS[parity][1], at));
                let (earlier, later) = (split::<S>(earlier)[0], split::<S>(later)[0]);
                let widened = interpolate(simd, earlier, later, load(simd, &COLUMN_WEIGHTS[parity], at));
                store::<S>(widened.to_bytes(), &mut wide[parity], pair * LINE + at);
            }
        }
    }
    // An even output row and the next one start from consecutive input rows, so a vector may span both.
    let [even, odd] = wide;
    for pair in 0..SIDE / 2 {
        for at in (0..LINE).step_by(S::u8s::LEN) {
            let (above, at) = (position(2 * pair) / 16 * SIDE + at, pair * LINE + at);
            let (below, weights) = (above + SIDE, load(simd, &ROW_WEIGHTS, at));
            let even = interpolate(
                simd,
                load(simd, even, above).bitcast(),
                load(simd, even, below).bitcast(),
                weights,
            );
            let odd = interpolate(
                simd,
                load(simd, odd, above).bitcast(),
                load(simd, odd, below).bitcast(),
                weights,
            );
            store::<S>(join::<S>(even, odd), mask, at);
        }
    }
}
