//! Puts the digit on the canvas: centred, and then sheared, turned, scaled and shifted.
//!
//! Each pixel of the canvas is traced back to a point `(u, v)` of the digit, and mixes the four pixels
//! around it. A point is the sum of a term for the column and one for the row, each with 16 fraction
//! bits. Each strip of columns goes through three loops: find the pixels, fetch them, and mix them. Only the
//! fetch isn't vectorised, since plain loads are quicker than a gather on most processors.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::lanes::{interpolate, load, load_wide, mul_round, store_narrow};
use super::rows;
use crate::image::Rows;
use crate::memory::{LINE, LineBytes};

/// A column's term that no row's term can bring back to the digit.
const NOWHERE: u32 = 1 << 31;

/// Angles are in degrees, and the shift is down and then right.
#[derive(Clone, Copy)]
pub(crate) struct Warp {
    pub shear: f32,
    pub rotate: f32,
    pub scale: f32,
    pub shift: [i32; 2],
}

#[derive(Default)]
pub(crate) struct WarpRoom {
    bordered: LineBytes,
    pairs: LineBytes,
    row_terms: LineBytes,
    strip: LineBytes,
}

/// The digit along one axis of the canvas.
#[derive(Clone, Copy)]
struct Span {
    /// Where it starts if it is only shifted, which may be off the canvas.
    start: i64,
    len: usize,
    canvas: usize,
}

impl Span {
    /// Twice a pixel's distance from the digit's centre, which is a whole number.
    fn doubled_offset(self, pixel: usize) -> i64 {
        2 * (pixel as i64 - self.start) - (self.len as i64 - 1)
    }

    /// The pixels of the canvas that lie within `reach` of the digit's centre.
    fn within(self, reach: f64) -> Range<usize> {
        let centre = self.start as f64 + (self.len as f64 - 1.0) / 2.0;
        // Casts clamp at 0.
        (centre - reach + 0.5) as usize..self.canvas.min((centre + reach + 1.5) as usize)
    }

    /// The pixels of the canvas that the unturned digit covers, and the digit's own first one among them.
    fn covered(self) -> (Range<usize>, usize) {
        let clamp = |pixel: i64| pixel.clamp(0, self.canvas as i64) as usize;
        (clamp(self.start)..clamp(self.start + self.len as i64), (-self.start).max(0) as usize)
    }
}

impl Warp {
    pub fn only_shifts(self) -> bool {
        self.shear == 0.0 && self.rotate == 0.0 && self.scale == 1.0
    }

    /// `mask` must be a line longer than the canvas needs.
    #[inline(always)]
    pub fn apply<S: Simd>(
        self,
        simd: S,
        digit: Rows,
        [height, width]: [usize; 2],
        room: &mut WarpRoom,
        mask: &mut [u8],
    ) {
        let span = |len: usize, canvas: usize, shift: i32| Span {
            start: ((canvas - len) / 2) as i64 + i64::from(shift),
            len,
            canvas,
        };
        let (down, across) =
            (span(digit.count, height, self.shift[0]), span(digit.len, width, self.shift[1]));
        mask.fill(0);
        if !self.only_shifts() {
            return self.resample(simd, digit, down, across, room, mask);
        }
        let ((ys, top), (xs, left)) = (down.covered(), across.covered());
        if !ys.is_empty() && !xs.is_empty() {
            let visible = Rows {
                bytes: &digit.bytes[top * digit.stride + left..],
                count: ys.len(),
                len: xs.len(),
                ..digit
            };
            rows::copy(visible, &mut mask[ys.start * width + xs.start..], width);
        }
    }

    /// The matrix from the canvas back to the digit, as `[[u by x, u by y], [v by x, v by y]]`.
    fn inverse(self) -> [[f64; 2]; 2] {
        let radians = |degrees: f32| f64::from(degrees) * (std::f64::consts::PI / 180.0);
        let ((sin, cos), tan) = (libm::sincos(radians(self.rotate)), libm::tan(radians(self.shear)));
        [[cos + tan * sin, tan * cos - sin], [sin, cos]]
            .map(|row| row.map(|entry| entry / f64::from(self.scale)))
    }

    #[inline(always)]
    fn resample<S: Simd>(
        self,
        simd: S,
        digit: Rows,
        down: Span,
        across: Span,
        room: &mut WarpRoom,
        mask: &mut [u8],
    ) {
        // Only the box around the warped digit is computed.
        let inverse @ [[a, b], [c, d]] = self.inverse();
        let (half_width, half_height) = ((digit.len + 1) as f64 / 2.0, (digit.count + 1) as f64 / 2.0);
        let area = f64::from(self.scale) * f64::from(self.scale);
        let xs = across.within(area * (d.abs() * half_width + b.abs() * half_height));
        let ys = down.within(area * (c.abs() * half_width + a.abs() * half_height));
        if xs.is_empty() || ys.is_empty() {
            return;
        }

        let [[u_by_x, u_by_y], [v_by_x, v_by_y]] =
            inverse.map(|row| row.map(|entry| (entry * 2147483648.0).round() as i64));
        let term = |by: i64, span: Span, pixel: usize| ((by * span.doubled_offset(pixel)) >> 16) as u32;
        // Points count from the border, which is one pixel before the digit.
        let centre = |span: Span| (span.len as u32 + 1) << 15;
        let row_terms = room.row_terms.room::<[u32; 2]>(ys.len());
        for (terms, y) in row_terms.iter_mut().zip(ys.clone()) {
            *terms = [
                term(u_by_y, down, y).wrapping_add(centre(across)),
                term(v_by_y, down, y).wrapping_add(centre(down)),
            ];
        }
        let (pairs, stride) = pair_rows(digit, &mut room.bordered, &mut room.pairs);
        let (last_u, last_v) = (digit.len as u32 + 1, digit.count as u32 + 1);

        // A strip is one vector wide. The rightmost may spill black into the next row, so it goes first.
        let lanes = S::u16s::LEN;
        let strip = room.strip.room::<u32>(ys.len() * lanes);
        for left in xs.clone().step_by(lanes).rev() {
            let (mut us, mut vs) = ([NOWHERE; LINE / 2], [0; LINE / 2]);
            for (at, x) in (left..xs.end).take(lanes).enumerate() {
                (us[at], vs[at]) = (term(u_by_x, across, x), term(v_by_x, across, x));
            }
            for (&[u, v], offsets) in row_terms.iter().zip(strip.chunks_exact_mut(lanes)) {
                for half in (0..2).map(|half| half * lanes / 2..(half + 1) * lanes / 2) {
                    // A negative point wraps round to a large one, so both end on the far border.
                    let column = ((S::u32s::from_slice(simd, &us[half.clone()]) + u) >> 16).min(last_u);
                    let row = ((S::u32s::from_slice(simd, &vs[half.clone()]) + v) >> 16).min(last_v);
                    (row * stride as u32 + column).store_slice(&mut offsets[half]);
                }
            }
            fetch_neighbours(pairs, strip);
            let fractions = |terms: [u32; LINE / 2]| terms.map(|term| term as u16);
            let (us, vs) = (load_wide(simd, &fractions(us), 0), load_wide(simd, &fractions(vs), 0));
            for ((&[u, v], neighbours), y) in row_terms.iter().zip(strip.chunks_exact(lanes)).zip(ys.clone())
            {
                let value =
                    mix(simd, bytemuck::cast_slice(neighbours), (us + u as u16) >> 1, (vs + v as u16) >> 1);
                store_narrow::<S>(value, mask, y * across.canvas + left);
            }
        }
    }
}

/// The digit within a black border, with each pixel paired with the one below it. So the four pixels
/// around a point lie side by side. Returns the pairs, and how many there are in a row.
#[inline(always)]
fn pair_rows<'a>(digit: Rows, bordered: &mut LineBytes, pairs: &'a mut LineBytes) -> (&'a [u16], usize) {
    // The border is one pixel wide before the digit and two after it, where points outside end up.
    let stride = digit.len + 3;
    let len = ((digit.count + 2) * stride).next_multiple_of(LINE);
    let (bordered, pairs) = (bordered.room::<u8>(len + stride), pairs.room::<u16>(len));
    bordered.fill(0);
    rows::copy(digit, &mut bordered[stride + 1..], stride);
    for (pair, (&above, &below)) in pairs.iter_mut().zip(bordered.iter().zip(&bordered[stride..])) {
        *pair = u16::from_le_bytes([above, below]);
    }
    (pairs, stride)
}

/// Replaces each offset with the two pairs there. Kept apart, so that it isn't turned into a gather.
#[inline(never)]
fn fetch_neighbours(pairs: &[u16], offsets: &mut [u32]) {
    let starts = pairs.len().checked_sub(1).expect("there is a border");
    for run in offsets.as_chunks_mut::<8>().0 {
        for entry in run {
            let at = *entry as usize;
            assert!(at < starts);
            *entry = bytemuck::cast([pairs[at], pairs[at + 1]]);
        }
    }
}

/// Mixes down and then across, in 128ths of a level. The fractions are in units of 2⁻¹⁵.
#[inline(always)]
fn mix<S: Simd>(simd: S, neighbours: &[u8], right: S::u16s, below: S::u16s) -> S::u16s {
    let (first, second): (S::u16s, S::u16s) =
        (load(simd, neighbours, 0).bitcast(), load(simd, neighbours, S::u8s::LEN).bitcast());
    let mut sides = <[_; 2]>::from(first.deinterleave(second));
    for side in &mut sides {
        *side = interpolate(simd, (*side << 8) >> 1, (*side >> 8) << 7, below);
    }
    mul_round(simd, interpolate(simd, sides[0], sides[1], right), S::u16s::splat(simd, 256))
}
