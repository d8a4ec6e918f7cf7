//! A Gaussian blur, along the rows and then down the columns, with the edges repeated outwards.
//!
//! Values are in 64ths of a level between the passes. The weights are symmetric, so the two values
//! at each distance are added first and need one product between them.

use fearless_simd::prelude::*;

use super::lanes::{load, load_wide, mul_round, store_narrow, store_wide};
use crate::image::Canvas;
use crate::memory::LineBytes;

const FRACTION_BITS: u32 = 6;
/// For the largest σ, which is 8.
const MAX_RADIUS: usize = 32;

/// The weight at each distance, in units of 2⁻¹⁵. The centre counts as a pair too, so its weight is halved.
pub(crate) struct Blur {
    weights: [u16; MAX_RADIUS + 1],
    radius: usize,
}

impl Blur {
    /// `None` if σ is too small to reach a neighbour.
    #[inline]
    pub fn new(sigma: f32) -> Option<Self> {
        let sigma = f64::from(sigma);
        let radius = Some((4.0 * sigma + 0.5) as usize).filter(|&radius| radius > 0)?;
        // The height at distance `d` is `base` to the power `d²`, and squares grow by the odd numbers.
        let base = libm::exp(-0.5 / (sigma * sigma));
        let (mut heights, mut factor, mut total) = ([1.0; MAX_RADIUS + 1], base, 1.0);
        for distance in 1..=radius {
            heights[distance] = heights[distance - 1] * factor;
            factor *= base * base;
            total += 2.0 * heights[distance];
        }
        // The centre takes what is left, so that the weights add up to exactly 1.
        let mut weights = [1 << 14; MAX_RADIUS + 1];
        for distance in 1..=radius {
            weights[distance] = (heights[distance] / total * 32768.0 + 0.5) as u16;
            weights[0] -= weights[distance];
        }
        Some(Self { weights, radius })
    }

    /// `picture` and `blurred` must each be a line longer than the canvas needs.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        canvas: Canvas,
        picture: &[u8],
        room: &mut LineBytes,
        blurred: &mut [u8],
    ) {
        // With a constant radius the compiler unrolls the loops over the weights.
        match self.radius {
            1 => blur(simd, &self.weights[..2], canvas, picture, room, blurred),
            2 => blur(simd, &self.weights[..3], canvas, picture, room, blurred),
            3 => blur(simd, &self.weights[..4], canvas, picture, room, blurred),
            4 => blur(simd, &self.weights[..5], canvas, picture, room, blurred),
            radius => blur(simd, &self.weights[..=radius], canvas, picture, room, blurred),
        }
    }
}

#[inline(always)]
fn blur<S: Simd>(
    simd: S,
    weights: &[u16],
    canvas: Canvas,
    picture: &[u8],
    room: &mut LineBytes,
    blurred: &mut [u8],
) {
    let (Canvas { height, width, channels }, lanes, radius) = (canvas, S::u16s::LEN, weights.len() - 1);
    let (stride, strip_len) = (width.next_multiple_of(lanes) + 2 * radius, (height + 2 * radius) * lanes);
    let (strip, padded) = room.room(strip_len + height * stride + lanes).split_at_mut(strip_len);
    for channel in 0..channels {
        let start = channel * canvas.plane();
        for y in 0..height {
            pad_row(simd, &picture[start + y * width..], width, radius, &mut padded[y * stride..]);
        }
        // One strip of columns at a time. The rightmost may spill into the next row, so it goes first.
        for left in (0..width.div_ceil(lanes)).rev().map(|strip| strip * lanes) {
            for y in 0..height {
                let across = weighted_sum(simd, weights, &padded[y * stride + left..], 1);
                store_wide::<S>(across, strip, (radius + y) * lanes);
            }
            let (top, bottom) = (
                load_wide(simd, strip, radius * lanes),
                load_wide(simd, strip, (radius + height - 1) * lanes),
            );
            for y in 0..radius {
                store_wide::<S>(top, strip, y * lanes);
                store_wide::<S>(bottom, strip, (radius + height + y) * lanes);
            }
            for y in 0..height {
                let down = weighted_sum(simd, weights, &strip[y * lanes..], lanes);
                let rounded = mul_round(simd, down, S::u16s::splat(simd, 1 << (15 - FRACTION_BITS)));
                store_narrow::<S>(rounded, blurred, start + y * width + left);
            }
        }
    }
}

/// Widens a row, with each end repeated `radius` times. Every store may spill over to the right.
#[inline(always)]
fn pad_row<S: Simd>(simd: S, row: &[u8], width: usize, radius: usize, padded: &mut [u16]) {
    let lanes = S::u16s::LEN;
    let [first, last] = [row[0], row[width - 1]].map(|value| u16::from(value) << FRACTION_BITS);
    for run in 0..radius.div_ceil(lanes) {
        store_wide::<S>(S::u16s::splat(simd, first), padded, run * lanes);
    }
    for run in 0..width.div_ceil(lanes) {
        store_wide::<S>(
            load(simd, row, run * lanes).widen().0 << FRACTION_BITS,
            padded,
            radius + run * lanes,
        );
    }
    for run in 0..radius.div_ceil(lanes) {
        store_wide::<S>(S::u16s::splat(simd, last), padded, radius + width + run * lanes);
    }
}

/// Over the vectors that start `step` apart from the start of `values`, with the centre in the middle.
#[inline(always)]
fn weighted_sum<S: Simd>(simd: S, weights: &[u16], values: &[u16], step: usize) -> S::u16s {
    let centre = (weights.len() - 1) * step;
    let (values, mut sum) = (&values[..2 * centre + S::u16s::LEN], S::u16s::splat(simd, 0));
    for (distance, &weight) in weights.iter().enumerate() {
        let pair = load_wide(simd, values, centre - distance * step)
            + load_wide(simd, values, centre + distance * step);
        sum += mul_round(simd, pair, S::u16s::splat(simd, weight));
    }
    sum
}
