//! The first 256 bytes of a sample's ChaCha stream, with a fixed place for each purpose. So a
//! setting that needs one more draw, or one fewer, moves no other.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::kernel::NoiseSeed;
use crate::random::{below, splitmix, unit};
use crate::recipe::Span;

#[derive(Clone, Copy)]
pub(crate) struct Words {
    pub background: u64,
    pub method: u64,
    pub digit_color: u64,
    pub background_color: u64,
    pub sigma: u64,
    pub is_noisy: u64,
    pub other_class: u64,
    /// The key of all further words.
    more: u64,
}

/// The words that don't fit the first 256 bytes. The numbers are part of the stream.
#[derive(Clone, Copy)]
pub(super) enum More {
    CropX = 0,
    CropY = 1,
    Rotate = 2,
    Scale = 3,
    Shear = 4,
    ShiftX = 5,
    ShiftY = 6,
    Contrast = 7,
    Brightness = 8,
    Blur = 9,
    Impulse = 10,
}

impl Words {
    /// The noise's seed comes first, and is read straight to where it is needed.
    #[inline(always)]
    pub fn read(rng: &mut ChaCha8Rng, noise: &mut NoiseSeed) -> Self {
        rng.fill_bytes(noise);
        Self {
            background: rng.next_u64(),
            method: rng.next_u64(),
            digit_color: rng.next_u64(),
            background_color: rng.next_u64(),
            sigma: rng.next_u64(),
            is_noisy: rng.next_u64(),
            other_class: rng.next_u64(),
            more: rng.next_u64(),
        }
    }

    /// A hash costs a few nanoseconds, where more of ChaCha would add a tenth to a sample's time.
    #[inline]
    pub(super) fn more(&self, which: More) -> u64 {
        splitmix(self.more, which as u64)
    }
}

/// A uniform number in the span.
#[inline]
pub(super) fn real_in(span: Span, word: u64) -> f32 {
    let (low, high) = (f64::from(span.low), f64::from(span.high));
    (low + (high - low) * unit(word)) as f32
}

/// A uniform whole number in the span, with both ends included.
#[inline]
pub(super) fn whole_in(span: Span, word: u64) -> i32 {
    span.low as i32 + below(word, (span.high - span.low) as u64 + 1) as i32
}
