//! Asks for memory before it is needed. A stage does that a little at a time while it computes, so
//! that waiting and arithmetic overlap. These are hints, and only x86 has them in stable Rust.

use crate::image::{Rows, Stored, Window};
use crate::memory::LINE;

/// What the stages of one sample fetch as they go.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ahead<'a> {
    /// The next sample's.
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
    /// From the start of the current row to the end of the last.
    rows: &'a [u8],
    /// The next place in the current row.
    at: usize,
    row_len: usize,
    stride: usize,
}

impl<'a> RowsAhead<'a> {
    #[inline(always)]
    pub fn new(image @ Stored { bytes, form }: Stored<'a>, crop: Window) -> Self {
        let is_enlarged = form.width < crop.width || form.height < crop.height;
        if is_enlarged || form.height * form.width <= 2 * crop.height * crop.width {
            // Most of the image is needed, so it counts as one long row.
            return Self { rows: bytes, at: 0, row_len: bytes.len(), stride: bytes.len() };
        }
        let Rows { bytes, count, len, stride } = image.rows(0, crop);
        let rows = bytes.get(..count.saturating_sub(1) * stride + len).unwrap_or_default();
        Self { rows, at: 0, row_len: len, stride }
    }

    /// Everything from the first byte to the last.
    #[inline(always)]
    pub fn span(self) -> Lookahead<'a> {
        Lookahead(self.rows)
    }

    /// Asks for the next `count` cache lines.
    #[inline(always)]
    pub fn fetch(&mut self, count: usize) {
        for _ in 0..count {
            // A row's last byte may lie in one more line.
            let Some(byte) = self.rows.get(self.at.min(self.row_len.wrapping_sub(1))) else { return };
            prefetch(byte);
            if self.at < self.row_len {
                self.at += LINE;
            } else {
                (self.rows, self.at) = (self.rows.get(self.stride..).unwrap_or_default(), 0);
            }
        }
    }

    #[inline(always)]
    pub fn fetch_rest(mut self) {
        self.fetch(usize::MAX);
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
