//! A Gaussian blur, along the rows and then down the columns, with the edges repeated outwards.
//!
//! Values are in 64ths of a level between the passes. The weights are symmetric, so the two values
//! at each distance are added first and need one product between them.
//!
//! A plane is blurred in strips that are one vector wide, each from top to bottom. So every inner loop is
//! a plain one, and what lies between the passes stays in the first-level cache.

use fearless_simd::prelude::*;

use super::lanes::{add_bytes, load_wide, mul_round, store_narrow, store_wide};
use crate::image::Canvas;
use crate::memory::{LINE, LineBytes};

const FRACTION_BITS: u32 = 6;
/// For the largest σ, which is 8.
const MAX_RADIUS: usize = 32;

/// A byte shuffle reaches 16 bytes: eight pixels, and this many on either side.
const SHUFFLE_RADIUS: usize = 4;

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
    let (is_near, stride) = (radius <= SHUFFLE_RADIUS, 2 * radius + width.next_multiple_of(lanes));
    let (strip_len, padded_len) =
        ((height + 2 * radius) * lanes, if is_near { 0 } else { (height + 1) * stride });
    let (strip, padded) = room.room::<u16>(strip_len + padded_len).split_at_mut(strip_len);
    for start in (0..channels).map(|channel| channel * canvas.plane()) {
        let plane = &picture[start..];
        if !is_near {
            pad_rows(&plane[..canvas.plane()], width, radius, padded, stride);
        }
        // The rightmost strip may spill into the next row, so it goes first.
        for left in (0..width.div_ceil(lanes)).rev().map(|strip| strip * lanes) {
            let sums = &mut strip[radius * lanes..][..height * lanes];
            if is_near {
                along_rows_near(simd, weights, plane, width, left, sums);
            } else {
                for (row, sums) in padded[left..].chunks_exact(stride).zip(sums.chunks_exact_mut(lanes)) {
                    store_wide::<S>(weighted_sum(simd, weights, row, 1), sums, 0);
                }
            }
            down_columns(simd, weights, strip, &mut blurred[start + left..], width);
        }
    }
}

/// Widens the rows to 64ths, with each end repeated `radius` times.
#[inline(always)]
fn pad_rows(plane: &[u8], width: usize, radius: usize, padded: &mut [u16], stride: usize) {
    let widened = |byte: u8| u16::from(byte) << FRACTION_BITS;
    for (bytes, row) in plane.chunks_exact(width).zip(padded.chunks_exact_mut(stride)) {
        row[..radius].fill(widened(bytes[0]));
        row[radius..].iter_mut().zip(bytes).for_each(|(value, &byte)| *value = widened(byte));
        row[radius + width..].fill(widened(bytes[width - 1]));
    }
}

/// The first pass for a small radius, which needs no padded copy. Each block of eight lanes loads a window of
/// 16 pixels, and a shuffle picks out the two at each distance. Its indices stop at the row's ends.
#[inline(always)]
fn along_rows_near<S: Simd>(
    simd: S,
    weights: &[u16],
    plane: &[u8],
    width: usize,
    left: usize,
    sums: &mut [u16],
) {
    let lanes = S::u16s::LEN;
    let xs = S::u16s::from_fn(simd, |lane| lane as u16) + left as u16;
    let window_starts = (xs & !7).saturating_sub(S::u16s::splat(simd, SHUFFLE_RADIUS as u16));
    let mut pairs = [xs.to_bytes(); SHUFFLE_RADIUS + 1];
    for (distance, pair) in (0..).zip(&mut pairs[..weights.len()]) {
        let before = xs.saturating_sub(S::u16s::splat(simd, distance)) - window_starts;
        let after = (xs + distance).min(width as u16 - 1) - window_starts;
        // Lanes past the row's end are never used, but their indices must stay in the window too.
        *pair = (before | ((after & 15) << 8)).to_bytes();
    }
    // A row's first window can't start before the row does, so it lies closer to the second.
    let closer = if left == 0 { SHUFFLE_RADIUS } else { 0 };
    let mut rest = &plane[left + closer - SHUFFLE_RADIUS..];
    for sums in sums.chunks_exact_mut(lanes) {
        let (row, mut windows) = (&rest[..lanes + 2 * SHUFFLE_RADIUS], [0; LINE]);
        for (block, window) in windows.as_chunks_mut::<16>().0[..lanes / 8].iter_mut().enumerate() {
            window.copy_from_slice(&row[if block == 0 { 0 } else { 8 * block - closer }..][..16]);
        }
        let (windows, mut sum) = (S::u8s::from_slice(simd, &windows[..2 * lanes]), S::u16s::splat(simd, 0));
        for (&weight, pair) in weights.iter().zip(pairs) {
            let to_64ths = S::u8s::splat(simd, 1 << FRACTION_BITS).bitcast();
            let pair = add_bytes(simd, windows.swizzle_dyn_within_blocks(pair).bitcast(), to_64ths);
            sum += mul_round(simd, pair, S::u16s::splat(simd, weight));
        }
        store_wide::<S>(sum, sums, 0);
        rest = rest.get(width..).unwrap_or_default();
    }
}

/// The second pass. `strip` has room to repeat its first and last rows.
#[inline(always)]
fn down_columns<S: Simd>(simd: S, weights: &[u16], strip: &mut [u16], mut blurred: &mut [u8], width: usize) {
    let (lanes, radius) = (S::u16s::LEN, weights.len() - 1);
    let end = strip.len() - radius * lanes;
    let (first, last) = (load_wide(simd, strip, radius * lanes), load_wide(simd, strip, end - lanes));
    for at in (0..radius).map(|y| y * lanes) {
        store_wide::<S>(first, strip, at);
        store_wide::<S>(last, strip, end + at);
    }
    let (one_64th, mut rows) = (S::u16s::splat(simd, 1 << (15 - FRACTION_BITS)), &*strip);
    while rows.len() >= (2 * radius + 1) * lanes {
        store_narrow::<S>(mul_round(simd, weighted_sum(simd, weights, rows, lanes), one_64th), blurred, 0);
        (rows, blurred) = (&rows[lanes..], blurred.get_mut(width..).unwrap_or_default());
    }
}

/// Over the vectors that start `step` apart from the start of `values`, with the centre in the middle.
#[inline(always)]
fn weighted_sum<S: Simd>(simd: S, weights: &[u16], values: &[u16], step: usize) -> S::u16s {
    let (lanes, radius) = (S::u16s::LEN, weights.len() - 1);
    let (mut span, mut sum) = (&values[..2 * radius * step + lanes], S::u16s::splat(simd, 0));
    // From both ends inwards, with an assertion that lets the compiler drop every bounds check.
    for &weight in weights[1..].iter().rev() {
        assert!(span.len() >= 2 * step + lanes);
        sum += mul_round(
            simd,
            load_wide(simd, span, 0) + load_wide(simd, span, span.len() - lanes),
            S::u16s::splat(simd, weight),
        );
        span = &span[step..span.len() - step];
    }
    let centre = load_wide(simd, span, 0);
    sum + mul_round(simd, centre + centre, S::u16s::splat(simd, weights[0]))
}
