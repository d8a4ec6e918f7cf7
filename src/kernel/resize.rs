//! Any size to any other, byte for byte as Pillow's bilinear filter does it.
//!
//! Pillow resizes along one axis, rounds to bytes, and then resizes along the other. Mixing whole rows
//! with one another is what vectors do well, so the width is changed on the transposed image.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::rows::{self, TILE, covering, transpose};
use crate::image::Rows;
use crate::memory::LineBytes;

/// Pillow's weights are in units of 2⁻²².
const WEIGHT_BITS: u32 = 22;

/// A weight of 1/256.
const COARSE_UNIT: u32 = 1 << (WEIGHT_BITS - 8);

/// The weights along one axis.
#[derive(Default)]
pub struct Filter {
    /// The old length, the new one, and the outputs that are wanted.
    made_for: (usize, usize, Range<usize>),
    /// The inputs that those outputs read.
    pub inputs: Range<usize>,
    /// For each output, its first input among those, and the place of its weights.
    outputs: Vec<(usize, Range<usize>)>,
    weights: Vec<u32>,
    /// For each output, two inputs and their weights in 256ths. Empty unless that is exact for all of them,
    /// as from 28 to 64 or 224. The sums then fit 16 bits, so a vector holds twice as many.
    coarse: Vec<[(usize, u16); 2]>,
}

impl Filter {
    /// Does nothing if it is already that filter.
    pub fn set(&mut self, from: usize, to: usize, wanted: Range<usize>) {
        if self.made_for == (from, to, wanted.clone()) {
            return;
        }
        // A triangle over each output's centre. When shrinking it widens, so that every input counts.
        let scale = from as f64 / to as f64;
        let (reach, slope) = (scale.max(1.0), 1.0 / scale.max(1.0));
        let centre = |output: usize| (output as f64 + 0.5) * scale;
        let inputs = |output| {
            (centre(output) - reach + 0.5) as usize..from.min((centre(output) + reach + 0.5) as usize)
        };
        self.inputs = inputs(wanted.start).start..inputs(wanted.end - 1).end;
        self.outputs.clear();
        self.weights.clear();
        for output in wanted.clone() {
            let height =
                |input: usize| (1.0 - ((input as f64 - centre(output) + 0.5) * slope).abs()).max(0.0);
            let (total, first) = (inputs(output).map(height).sum::<f64>(), self.weights.len());
            let weight = |input| (0.5 + height(input) / total * f64::from(1 << WEIGHT_BITS)) as u32;
            self.weights.extend(inputs(output).map(weight));
            self.outputs.push((inputs(output).start - self.inputs.start, first..self.weights.len()));
        }
        self.coarse.clear();
        if from <= to && self.weights.iter().all(|weight| weight % COARSE_UNIT == 0) {
            self.coarse.extend(self.outputs.iter().map(|(first, weights)| {
                let mut used =
                    (*first..).zip(&self.weights[weights.clone()]).filter(|(_, weight)| **weight > 0);
                from_fn(|_| {
                    used.next().map_or((0, 0), |(input, weight)| (input, (weight / COARSE_UNIT) as u16))
                })
            }));
        }
        self.made_for = (from, to, wanted);
    }

    fn shrinks_by(&self) -> isize {
        self.made_for.0 as isize - self.made_for.1 as isize
    }

    /// Writes one row of `target` for each output. With a `step` of 3 the rows are red, green and blue
    /// in turn, and each colour is mixed with its own.
    #[inline(always)]
    fn mix_rows(&self, rows: Rows, step: usize, target: &mut [u8]) {
        match rows.len {
            32.. => self.mix_runs::<32>(rows, step, target),
            16.. => self.mix_runs::<16>(rows, step, target),
            _ => self.mix_runs::<1>(rows, step, target),
        }
    }

    #[inline(always)]
    fn mix_runs<const N: usize>(
        &self,
        Rows { bytes, len, stride, .. }: Rows,
        step: usize,
        target: &mut [u8],
    ) {
        if !self.coarse.is_empty() {
            for channel in 0..step {
                for (inputs, target) in self.coarse.iter().zip(target[channel * len..].chunks_mut(step * len))
                {
                    let [(above, first), (below, second)] = *inputs;
                    let row = |input: usize| &bytes[(input * step + channel) * stride..][..len];
                    coarse_sum::<N>([first, second], [row(above), row(below)], &mut target[..len]);
                }
            }
            return;
        }
        for ((first, weights), target) in self.outputs.iter().zip(target.chunks_exact_mut(step * len)) {
            for channel in 0..step {
                let rows = Rows {
                    bytes: &bytes[(first * step + channel) * stride..],
                    count: weights.len(),
                    len,
                    stride: step * stride,
                };
                let target = &mut target[channel * len..][..len];
                // Enlarging nearly always has two weights. Written out, their loop is unrolled.
                match self.weights[weights.clone()] {
                    [first, second] => weighted_sum::<N>(&[first, second], rows, target),
                    ref weights => weighted_sum::<N>(weights, rows, target),
                }
            }
        }
    }
}

#[inline(always)]
fn weighted_sum<const N: usize>(weights: &[u32], rows: Rows, target: &mut [u8]) {
    for at in covering(target.len(), N) {
        let mut sums = [1 << (WEIGHT_BITS - 1); N];
        for (row, weight) in weights.iter().enumerate() {
            let run = &rows.bytes[row * rows.stride..][..target.len()][at..at + N];
            for lane in 0..N {
                sums[lane] += weight * u32::from(run[lane]);
            }
        }
        for (value, sum) in target[at..at + N].iter_mut().zip(sums) {
            *value = (sum >> WEIGHT_BITS) as u8;
        }
    }
}

#[inline(always)]
fn coarse_sum<const N: usize>([first, second]: [u16; 2], [above, below]: [&[u8]; 2], target: &mut [u8]) {
    for at in covering(target.len(), N) {
        let (above, below, mut run) = (&above[at..][..N], &below[at..][..N], [0; N]);
        for lane in 0..N {
            run[lane] = ((first * u16::from(above[lane]) + second * u16::from(below[lane]) + 128) >> 8) as u8;
        }
        target[at..][..N].copy_from_slice(&run);
    }
}

/// `rows` are the inputs of the two filters, with `step` bytes to a pixel.
#[inline(always)]
pub fn resize<S: Simd>(
    simd: S,
    rows: Rows,
    step: usize,
    [down, across]: &[Filter; 2],
    room: &mut LineBytes,
    target: &mut [u8],
) {
    let (new_count, new_len) = (down.outputs.len(), across.outputs.len() * step);
    // Pillow 13 does the width first, unless the height shrinks by over twice as much.
    let height_first = down.shrinks_by() > 2 * across.shrinks_by().max(0);
    let count = if height_first { new_count } else { rows.count };
    // Rows between the steps are padded to whole runs, since short ones would be done a byte at a time.
    let (padded, wide) = (count.next_multiple_of(32), new_len.max(TILE));
    let half = (padded * rows.len.max(wide)).max(new_count * TILE);
    let (first, second) = room.room(2 * half).split_at_mut(half);
    if height_first {
        down.mix_rows(rows, 1, second);
    }
    transpose(simd, if height_first { Rows::tight(second, count, rows.len) } else { rows }, first, padded);
    across.mix_rows(Rows::tight(first, rows.len, padded), step, second);
    transpose(simd, Rows { len: count.max(TILE), ..Rows::tight(second, new_len, padded) }, first, wide);
    let mut resized = &*first;
    if !height_first {
        let mixed = if wide == new_len { &mut *target } else { &mut *second };
        down.mix_rows(Rows::tight(first, count, wide), 1, mixed);
        resized = second;
    }
    if height_first || wide > new_len {
        rows::copy(Rows { len: new_len, ..Rows::tight(resized, new_count, wide) }, target, new_len);
    }
}
