//! Asks for memory before it is needed. A stage does that a little at a time while it computes, so
//! that waiting and arithmetic overlap. These are hints, and only x86 has them in stable Rust.

use crate::image::{Rows, Stored, Window};
use crate::memory::LINE;

/// The pixels in an image whose rows are so short that any crop has a part of most lines.
const SMALL_IMAGE: usize = 32 * 32;

/// What the stages of one sample fetch as they go.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ahead<'a> {
    /// A later sample's.
    pub background: RowsAhead<'a>,
    /// This sample's.
    pub output: Lookahead<'a>,
    /// Whether the noise will follow the blend, and take its share of the fetching.
    pub is_noisy: bool,
}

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
        let mut at = 0;
        while let Some(byte) = self.0.get(at) {
            prefetch(byte);
            at += LINE;
        }
        self.0.last().map(prefetch);
    }
}

/// The rows of a background that will be needed soon.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowsAhead<'a> {
    /// What is left of the current row.
    row: &'a [u8],
    /// From the start of the next row to the end of the last.
    later: &'a [u8],
    row_len: usize,
    stride: usize,
    /// The rows that are left of this plane, those in each plane, and the bytes to skip between planes.
    rows_left: usize,
    count: usize,
    gap: usize,
}

impl<'a> RowsAhead<'a> {
    #[inline(always)]
    pub fn new(image @ Stored { bytes, form }: Stored<'a>, crop: Window) -> Self {
        if form.height * form.width <= (2 * crop.height * crop.width).max(SMALL_IMAGE) {
            // Most of the image's lines are needed, so it counts as one long row.
            return Self { row: bytes, ..Self::default() };
        }
        if form.width < crop.width || form.height < crop.height {
            // The crop is of an enlarged image, and only a small part of this one.
            return Self::default();
        }
        let Rows { bytes, count, len, stride } = image.rows(0, crop);
        let last_row = (image.planes_and_step().0 - 1) * form.height + count - 1;
        let (later, gap) = (&bytes[..last_row * stride + len], (form.height - count) * stride);
        let mut ahead = Self { row: &[], later, row_len: len, stride, rows_left: count, count, gap };
        ahead.next_row();
        ahead
    }

    /// Asks for the first line and the last, which between them touch every page of a small image.
    #[inline(always)]
    pub fn fetch_ends(self) {
        self.row.first().into_iter().chain(self.later.last().or(self.row.last())).for_each(prefetch);
    }

    /// Asks for the next `count` cache lines, or one more where a row ends.
    #[inline(always)]
    pub fn fetch(&mut self, count: usize) {
        for _ in 0..count {
            if self.row.len() > LINE {
                prefetch(&self.row[0]);
                self.row = &self.row[LINE..];
            } else if !self.row.is_empty() {
                Lookahead(self.row).fetch_ends();
                self.next_row();
            }
        }
    }

    #[inline(always)]
    pub fn fetch_rest(mut self) {
        while !self.row.is_empty() {
            self.fetch(1);
        }
    }

    #[inline(always)]
    fn next_row(&mut self) {
        let gap;
        (self.rows_left, gap) =
            if self.rows_left > 1 { (self.rows_left - 1, 0) } else { (self.count, self.gap) };
        self.row = self.later.get(..self.row_len).unwrap_or_default();
        self.later = self.later.get(self.stride + gap..).unwrap_or_default();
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
