//! Changes of layout and type. Most are plain loops, which the compiler vectorises for each
//! instruction set. None fuses a multiply with an add, so floats have the same bits everywhere.

use fearless_simd::{prelude::*, u8x16};

use crate::image::{Layout, PLANE, Picture, SMALL_SIDE, SmallDigit, VALUES};

/// A run of values that is a whole number of NHWC pixels and of the widest vectors.
const RUN: usize = 48;

/// `(x − mean) · (1 / std)` for each channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Normalization {
    pub mean: [f32; 3],
    pub std: [f32; 3],
}

#[inline(always)]
pub fn interleave(picture: &Picture, pixels: &mut Picture) {
    for (at, pixel) in pixels.as_chunks_mut::<3>().0.iter_mut().enumerate() {
        *pixel = [picture[at], picture[PLANE + at], picture[2 * PLANE + at]];
    }
}

#[inline(always)]
pub fn deinterleave(pixels: &Picture, picture: &mut Picture) {
    for (at, &pixel) in pixels.as_chunks::<3>().0.iter().enumerate() {
        [picture[at], picture[PLANE + at], picture[2 * PLANE + at]] = pixel;
    }
}

/// `byte / 255` to the last bit, without a division. One product with `1 / 255` is off for half the bytes.
#[inline(always)]
fn unit(byte: u8) -> f32 {
    f32::from(byte) * 3.0 * (1.0 / 765.0)
}

#[inline(always)]
pub fn to_floats(
    bytes: &Picture,
    layout: Layout,
    normalization: Option<&Normalization>,
    floats: &mut [f32; VALUES],
) {
    let Some(Normalization { mean, std }) = normalization else {
        for (float, &byte) in floats.iter_mut().zip(bytes) {
            *float = unit(byte);
        }
        return;
    };
    let gain = std.map(f32::recip);
    match layout {
        Layout::Nchw => {
            for channel in 0..3 {
                for at in channel * PLANE..(channel + 1) * PLANE {
                    floats[at] = (unit(bytes[at]) - mean[channel]) * gain[channel];
                }
            }
        }
        Layout::Nhwc => {
            let mean: [f32; RUN] = std::array::from_fn(|at| mean[at % 3]);
            let gain: [f32; RUN] = std::array::from_fn(|at| gain[at % 3]);
            for (floats, bytes) in floats.chunks_exact_mut(RUN).zip(bytes.chunks_exact(RUN)) {
                for at in 0..RUN {
                    floats[at] = (unit(bytes[at]) - mean[at]) * gain[at];
                }
            }
        }
    }
}

/// Swaps a digit's rows and columns, as four 16×16 tiles that overlap.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, digit: &SmallDigit, transposed: &mut SmallDigit) {
    const LAST: usize = SMALL_SIDE - 16;
    for (top, left) in [(0, 0), (0, LAST), (LAST, 0), (LAST, LAST)] {
        let mut rows = [u8x16::splat(simd, 0); 16];
        for (at, row) in rows.iter_mut().enumerate() {
            *row = u8x16::from_slice(simd, &digit[(top + at) * SMALL_SIDE + left..][..16]);
        }
        // Each round moves one bit of the row number into the column number.
        for _ in 0..4 {
            let before = rows;
            for at in 0..8 {
                (rows[2 * at], rows[2 * at + 1]) = before[at].interleave(before[at + 8]);
            }
        }
        for (at, row) in rows.iter().enumerate() {
            row.store_slice(&mut transposed[(left + at) * SMALL_SIDE + top..][..16]);
        }
    }
}
