//! Asks for memory before it is needed. A stage does that a little at a time while it computes, so
//! that waiting and arithmetic overlap. These are hints, and only x86 has them in stable Rust.

use crate::image::{Rows, Stored, Window};
use crate::memory::LINE;

/// Bytes that will be needed soon.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookahead<'a>(pub &'a [u8]);

impl Lookahead<'_> {
    /// Asks for the next `count` cache lines.
    #[inline(always)]
    pub fn fetch(&mut self, count: usize) {
        if let Some((lines, rest)) = self.0.split_at_checked(count * LINE) {
            for line in 0..count {
                prefetch(&lines[line * LINE]);
            }
            self.0 = rest;
        }
    }

    /// Asks for the first and the last line, which between them touch every page of a small image.
    #[inline(always)]
    pub fn fetch_ends(self) {
        self.0.first().into_iter().chain(self.0.last()).for_each(prefetch);
    }

    /// Asks for all that is left. The last byte may lie in one more line.
    #[inline(always)]
    pub fn fetch_rest(self) {
        self.0.iter().step_by(LINE).chain(self.0.last()).for_each(prefetch);
    }
}

/// The rows of a crop that will be needed soon.
#[derive(Clone, Copy)]
pub(crate) struct RowsAhead<'a> {
    /// Those in the first plane.
    rows: Rows<'a>,
    /// How far apart the planes are. It is past the end if there is only one.
    plane: usize,
}

impl<'a> RowsAhead<'a> {
    #[inline(always)]
    pub fn new(image: Stored<'a>, crop: Window) -> Self {
        let Stored { bytes, form } = image;
        let (planes, step) = image.planes_and_step();
        // An image that is hardly larger than the crop is fetched whole, as rows of two lines.
        if form.height * form.width <= 2 * crop.height * crop.width
            || form.width < crop.width
            || form.height < crop.height
        {
            let rows = Rows { bytes, count: bytes.len().div_ceil(2 * LINE), len: LINE + 1, stride: 2 * LINE };
            return Self { rows, plane: bytes.len() };
        }
        debug_assert!(planes * step == 3);
        Self { rows: image.rows(0, crop), plane: form.height * form.width * step }
    }

    /// Everything from the first row to the last.
    #[inline(always)]
    pub fn span(self) -> Lookahead<'a> {
        let Rows { bytes, count, stride, .. } = self.rows;
        Lookahead(&bytes[..bytes.len().min(count * stride)])
    }

    /// Asks for the next row, in every plane.
    #[inline(always)]
    pub fn fetch_row(&mut self) {
        let Rows { bytes, count, len, stride } = &mut self.rows;
        if *count == 0 {
            return;
        }
        let mut rest = *bytes;
        while let Some(row) = rest.get(..*len) {
            let mut at = 0;
            while at + 1 < row.len() {
                prefetch(&row[at]);
                at += LINE;
            }
            row.last().map(prefetch);
            rest = rest.get(self.plane..).unwrap_or_default();
        }
        (*bytes, *count) = (bytes.get(*stride..).unwrap_or_default(), *count - 1);
    }

    #[inline(always)]
    pub fn fetch_rest(mut self) {
        (0..self.rows.count).for_each(|_| self.fetch_row());
    }
}

#[inline(always)]
fn prefetch(_byte: &u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(_sse2: Sse2, byte: &u8) {
                _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(byte).cast());
            }
        );
        hint(sse2, _byte);
    }
}
