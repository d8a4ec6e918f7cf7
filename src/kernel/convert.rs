//! Changes of layout and type, as plain loops that the compiler vectorises for each instruction set.
//! None fuses a multiply with an add, so floats have the same bits everywhere.

use std::array::from_fn;

use fearless_simd::Simd;

use super::past_cache::PastCache;
use super::rows::covering;
use crate::image::Rows;
use crate::memory::LINE;

/// A run of values that is a whole number of NHWC pixels and of the widest vectors.
const RUN: usize = 48;

/// `(x − mean) · (1 / std)` for each channel. Grey has the same three times.
#[derive(Clone, Copy)]
pub(crate) struct Normalization {
    pub mean: [f32; 3],
    pub std: [f32; 3],
}

#[inline(always)]
pub fn planes(picture: &[u8], len: usize) -> [&[u8]; 3] {
    [&picture[..len], &picture[len..][..len], &picture[2 * len..][..len]]
}

#[inline(always)]
pub fn planes_mut(picture: &mut [u8], len: usize) -> [&mut [u8]; 3] {
    let (red, rest) = picture.split_at_mut(len);
    let (green, blue) = rest.split_at_mut(len);
    [red, green, &mut blue[..len]]
}

#[inline(always)]
pub fn interleave(picture: &[u8], pixels: &mut [u8]) {
    let pixels = pixels.as_chunks_mut::<3>().0;
    let [red, green, blue] = planes(picture, pixels.len());
    for at in 0..pixels.len() {
        pixels[at] = [red[at], green[at], blue[at]];
    }
}

/// From rows of pixels, which may be a crop, to planes.
#[inline(always)]
pub fn deinterleave(rows: Rows, picture: &mut [u8]) {
    match rows.len / 3 {
        64.. => deinterleave_runs::<64>(rows, picture),
        32.. => deinterleave_runs::<32>(rows, picture),
        _ => deinterleave_runs::<1>(rows, picture),
    }
}

#[inline(always)]
fn deinterleave_runs<const N: usize>(Rows { bytes, count, len, stride }: Rows, picture: &mut [u8]) {
    let width = len / 3;
    let mut planes = planes_mut(picture, count * width);
    for row in 0..count {
        for start in covering(width, N) {
            let pixels = bytes[row * stride + 3 * start..][..3 * N].as_chunks::<3>().0;
            let mut runs = [[0; N]; 3];
            for at in 0..N {
                [runs[0][at], runs[1][at], runs[2][at]] = pixels[at];
            }
            for (plane, run) in planes.iter_mut().zip(&runs) {
                plane[row * width + start..][..N].copy_from_slice(run);
            }
        }
    }
}

/// Pillow's `convert("L")`: the luma of ITU-R 601, in units of 2⁻¹⁶.
#[inline(always)]
pub fn to_grey(picture: &[u8], grey: &mut [u8]) {
    let [red, green, blue] = planes(picture, grey.len());
    for at in 0..grey.len() {
        let sum = 19595 * u32::from(red[at]) + 38470 * u32::from(green[at]) + 7471 * u32::from(blue[at]);
        grey[at] = ((sum + (1 << 15)) >> 16) as u8;
    }
}

/// `byte / 255` to the last bit, without a division. One product with `1 / 255` is off for half the bytes.
#[inline(always)]
fn unit(byte: u8) -> f32 {
    f32::from(byte) * 3.0 * (1.0 / 765.0)
}

/// How a picture's bytes become floats.
#[derive(Clone, Copy)]
pub(crate) struct Floats<'a> {
    /// The values in one channel, if the channels come one after another.
    pub plane: Option<usize>,
    pub normalization: Option<&'a Normalization>,
    pub past_cache: Option<&'a PastCache>,
}

#[inline(always)]
pub fn to_floats<S: Simd>(simd: S, how: Floats, bytes: &[u8], floats: &mut [f32]) {
    let part_len = how.plane.filter(|_| how.normalization.is_some()).unwrap_or(bytes.len());
    for (part, (mut bytes, mut floats)) in bytes.chunks(part_len).zip(floats.chunks_mut(part_len)).enumerate()
    {
        let (channel, normalization) = (how.plane.map(|_| part), how.normalization);
        // Stores that straddle cache lines are slow, so a head of floats up to a line's start is done first.
        let to_line = floats.as_ptr().addr().wrapping_neg() % LINE / size_of::<f32>();
        if to_line > 0 {
            // Adding up to two lines makes the head whole pixels, so that the rest begins with red.
            let head = (to_line + 16 * (2 * to_line % 3)).min(bytes.len());
            convert(&bytes[..head], normalization, channel, &mut floats[..head]);
            (bytes, floats) = (&bytes[head..], &mut floats[head..]);
        }
        if let Some(past_cache) = how.past_cache {
            const BLOCK: usize = 4 * RUN;
            let ((blocks, rest), (float_blocks, float_rest)) =
                (bytes.as_chunks::<BLOCK>(), floats.as_chunks_mut::<BLOCK>());
            for (bytes, floats) in blocks.iter().zip(float_blocks) {
                let mut block = [0.0; BLOCK];
                convert(bytes, normalization, channel, &mut block);
                past_cache.copy(simd, &block, floats);
            }
            (bytes, floats) = (rest, float_rest);
        }
        convert(bytes, normalization, channel, floats);
    }
}

/// `channel` is `None` if the channels take turns.
#[inline(always)]
fn convert(bytes: &[u8], normalization: Option<&Normalization>, channel: Option<usize>, floats: &mut [f32]) {
    let Some(&Normalization { mean, std }) = normalization else {
        for (float, &byte) in floats.iter_mut().zip(bytes) {
            *float = unit(byte);
        }
        return;
    };
    let gain = std.map(f32::recip);
    if let Some((mean, gain)) = channel.map(|channel| (mean[channel], gain[channel])) {
        for (float, &byte) in floats.iter_mut().zip(bytes) {
            *float = (unit(byte) - mean) * gain;
        }
        return;
    }
    let (mean, gain): ([f32; RUN], [f32; RUN]) = (from_fn(|at| mean[at % 3]), from_fn(|at| gain[at % 3]));
    let ((runs, rest), (byte_runs, byte_rest)) = (floats.as_chunks_mut::<RUN>(), bytes.as_chunks::<RUN>());
    for (floats, bytes) in runs.iter_mut().zip(byte_runs) {
        for at in 0..RUN {
            floats[at] = (unit(bytes[at]) - mean[at]) * gain[at];
        }
    }
    for (at, (float, &byte)) in rest.iter_mut().zip(byte_rest).enumerate() {
        *float = (unit(byte) - mean[at]) * gain[at];
    }
}
