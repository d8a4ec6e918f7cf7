//! 28×28 to 32×32, byte for byte as Pillow's bilinear filter does it.
//!
//! Output `x` lies at `(14x − 1) / 16` in the input, so it is a mix of two neighbours in sixteenths.
//! Rows are widened and rounded to bytes first; then columns are stretched.

use fearless_simd::prelude::*;

use super::lanes::{LINE, join, load, split, store};
use crate::image::{PLANE, Plane, SIDE, SMALL_SIDE, SmallDigit};

/// A byte shuffle reaches 16 bytes. Each half of an output row draws on one such window of the input.
const WINDOW: usize = 16;
const WINDOW_STARTS: [usize; 2] = [0, SMALL_SIDE - WINDOW];

/// Where output `x` lies in sixteenths, counted from one input before the first.
const fn place(x: usize) -> usize {
    14 * x + 15
}

/// The weight of the later neighbour, for outputs that come `run` at a time.
const fn weights<const N: usize>(run: usize) -> [u8; N] {
    let mut weights = [0; N];
    let mut at = 0;
    while at < N {
        weights[at] = (place(at / run % SIDE) % 16) as u8;
        at += 1;
    }
    weights
}

/// Each output's earlier (0) or later (1) neighbour, within its window.
const fn neighbours(later: usize) -> [u8; LINE] {
    let mut indices = [0; LINE];
    let mut at = 0;
    while at < LINE {
        let x = at % SIDE;
        let input = (place(x) / 16 + later).saturating_sub(1);
        let input = if input < SMALL_SIDE { input } else { SMALL_SIDE - 1 };
        indices[at] = (input - WINDOW_STARTS[x / WINDOW]) as u8;
        at += 1;
    }
    indices
}

static NEIGHBOURS: [[u8; LINE]; 2] = [neighbours(0), neighbours(1)];
static COLUMN_WEIGHTS: [u8; LINE] = weights(1);
static ROW_WEIGHTS: Plane = weights(SIDE);

#[inline(always)]
fn interpolate<S: Simd>(earlier: S::u8s, later: S::u8s, weights: S::u8s) -> S::u8s {
    let ([a0, a1], [b0, b1], [w0, w1]) = (split::<S>(earlier), split::<S>(later), split::<S>(weights));
    // `b − a` may wrap; the sum comes back into range.
    join::<S>(((a0 << 4) + (b0 - a0) * w0 + 8) >> 4, ((a1 << 4) + (b1 - a1) * w1 + 8) >> 4)
}

#[inline(always)]
pub fn resize<S: Simd>(simd: S, digit: &SmallDigit, mask: &mut Plane) {
    // The first and last rows stand twice, so that no row index needs clamping.
    let mut wide = [0; (SMALL_SIDE + 2) * SIDE];
    for (row, windows) in wide.chunks_exact_mut(SIDE).enumerate() {
        let input = &digit[(row.clamp(1, SMALL_SIDE) - 1) * SMALL_SIDE..];
        for (window, start) in windows.chunks_exact_mut(WINDOW).zip(WINDOW_STARTS) {
            window.copy_from_slice(&input[start..start + WINDOW]);
        }
    }
    for rows in wide.chunks_exact_mut(LINE) {
        for at in (0..LINE).step_by(S::u8s::LEN) {
            let windows = load(simd, rows, at);
            let earlier = windows.swizzle_dyn_within_blocks(load(simd, &NEIGHBOURS[0], at));
            let later = windows.swizzle_dyn_within_blocks(load(simd, &NEIGHBOURS[1], at));
            store::<S>(interpolate::<S>(earlier, later, load(simd, &COLUMN_WEIGHTS, at)), rows, at);
        }
    }
    // An even output row and the next one start from consecutive input rows, so a vector may span both.
    for at in (0..PLANE).step_by(S::u8s::LEN) {
        let above = place(at / SIDE) / 16 * SIDE + at % SIDE;
        let (earlier, later) = (load(simd, &wide, above), load(simd, &wide, above + SIDE));
        store::<S>(interpolate::<S>(earlier, later, load(simd, &ROW_WEIGHTS, at)), mask, at);
    }
}
