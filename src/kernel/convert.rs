//! Changes of layout and type, as plain loops that the compiler vectorises for each instruction set.
//! None fuses a multiply with an add, so floats have the same bits everywhere.

use crate::element::Layout;

/// A run of values that is a whole number of NHWC pixels and of the widest vectors.
const RUN: usize = 48;

/// `(x − mean) · (1 / std)` for each channel. Grey has the same three times.
#[derive(Clone, Copy, Debug, PartialEq)]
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

#[inline(always)]
pub fn deinterleave(pixels: &[u8], picture: &mut [u8]) {
    let pixels = pixels.as_chunks::<3>().0;
    let [red, green, blue] = planes_mut(picture, pixels.len());
    for at in 0..pixels.len() {
        [red[at], green[at], blue[at]] = pixels[at];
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

#[inline(always)]
pub fn to_floats(
    bytes: &[u8],
    plane: usize,
    layout: Layout,
    normalization: Option<&Normalization>,
    floats: &mut [f32],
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
            for (channel, (floats, bytes)) in
                floats.chunks_exact_mut(plane).zip(bytes.chunks_exact(plane)).enumerate()
            {
                let (mean, gain) = (mean[channel], gain[channel]);
                for (float, &byte) in floats.iter_mut().zip(bytes) {
                    *float = (unit(byte) - mean) * gain;
                }
            }
        }
        Layout::Nhwc => {
            let mean: [f32; RUN] = std::array::from_fn(|at| mean[at % 3]);
            let gain: [f32; RUN] = std::array::from_fn(|at| gain[at % 3]);
            for start in super::rows::covering(floats.len(), RUN) {
                let (floats, bytes) = (&mut floats[start..][..RUN], &bytes[start..][..RUN]);
                for at in 0..RUN {
                    floats[at] = (unit(bytes[at]) - mean[at]) * gain[at];
                }
            }
        }
    }
}
