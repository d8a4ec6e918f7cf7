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

/// Rows are widened this much at a time, so that they are still in the first-level cache for the sums.
const BAND_BYTES: usize = 12 << 10;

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
        // With a constant radius, the compiler unrolls the loops over the weights and keeps them in registers.
        let [a, b, c, d, e, ..] = self.weights;
        match self.radius {
            1 => blur(simd, &[a, b], canvas, picture, room, blurred),
            2 => blur(simd, &[a, b, c], canvas, picture, room, blurred),
            3 => blur(simd, &[a, b, c, d], canvas, picture, room, blurred),
            4 => blur(simd, &[a, b, c, d, e], canvas, picture, room, blurred),
            radius => blur(simd, &self.weights[..=radius], canvas, picture, room, blurred),
        }
    }
}

/// Works on strips that are one vector wide, from top to bottom, so that every inner loop is a plain one.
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
    // The rightmost strip may spill into the next row, so it goes first.
    let strips = (0..width.div_ceil(lanes)).rev().map(|strip| strip * lanes);
    // Rows start on whole vectors, with a gap before each for its left edge and the last one's right edge.
    let edge = radius.next_multiple_of(8);
    let gap = (2 * edge).next_multiple_of(lanes);
    let (stride, strip_len) = (gap + width.next_multiple_of(lanes), (height + 2 * radius) * lanes);
    let band_height = (BAND_BYTES / size_of::<u16>() / stride).min(height);
    let sums_len = strips.len() * strip_len;
    let (sums, wide) = room.room::<u16>(sums_len + (band_height + 2) * stride).split_at_mut(sums_len);

    for channel in 0..channels {
        let (plane, blurred) =
            (&picture[channel * canvas.plane()..], &mut blurred[channel * canvas.plane()..]);
        for top in (0..height).step_by(band_height) {
            let (band, rows) = (&plane[top * width..], band_height.min(height - top));
            for left in strips.clone() {
                for (y, row) in wide[gap + left..].chunks_exact_mut(stride).take(rows).enumerate() {
                    store_wide::<S>(load(simd, band, y * width + left).widen().0 << FRACTION_BITS, row, 0);
                }
            }
            for (row, bytes) in
                wide[gap - edge..].chunks_exact_mut(stride).zip(band.chunks_exact(width)).take(rows)
            {
                row[..edge].fill(u16::from(bytes[0]) << FRACTION_BITS);
                row[edge + width..][..edge].fill(u16::from(bytes[width - 1]) << FRACTION_BITS);
            }
            for (left, strip) in strips.clone().zip(sums.chunks_exact_mut(strip_len)) {
                let sums = strip[(radius + top) * lanes..][..rows * lanes].chunks_exact_mut(lanes);
                for (row, sums) in wide[gap + left - radius..].chunks_exact(stride).zip(sums) {
                    store_wide::<S>(weighted_sum(simd, weights, row, 1), sums, 0);
                }
            }
        }

        for (left, strip) in strips.clone().zip(sums.chunks_exact_mut(strip_len)) {
            let (first, last) = (
                load_wide(simd, strip, radius * lanes),
                load_wide(simd, strip, (radius + height - 1) * lanes),
            );
            for y in 0..radius {
                store_wide::<S>(first, strip, y * lanes);
                store_wide::<S>(last, strip, (radius + height + y) * lanes);
            }
            for (y, rows) in strip.windows((2 * radius + 1) * lanes).step_by(lanes).enumerate() {
                let one_64th = S::u16s::splat(simd, 1 << (15 - FRACTION_BITS));
                let levels = mul_round(simd, weighted_sum(simd, weights, rows, lanes), one_64th);
                store_narrow::<S>(levels, blurred, y * width + left);
            }
        }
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
