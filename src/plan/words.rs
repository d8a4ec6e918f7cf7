//! The first 256 bytes of a sample's ChaCha stream, with a fixed place for each purpose. So a
//! setting that needs one more draw, or one fewer, moves no other.

use rand::Rng;

use crate::kernel::{Blocks, NoiseSeed};
use crate::random::{Key, Purpose, below, splitmix, unit};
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
    /// The block that they are in. Those before it are the noise's seed.
    pub const BLOCK: usize = 3;

    #[inline]
    pub fn of(blocks: &Blocks) -> Self {
        let [background, method, digit_color, background_color, sigma, is_noisy, other_class, more] =
            bytemuck::pod_read_unaligned::<[u64; 8]>(&blocks[size_of::<NoiseSeed>()..]);
        Self { background, method, digit_color, background_color, sigma, is_noisy, other_class, more }
    }

    /// Hashed only when it is used, which is far cheaper than another block of ChaCha.
    #[inline]
    pub(super) fn more(&self, which: More) -> u64 {
        splitmix(self.more, which as u64)
    }
}

/// For a purpose that has one stream, and not one for each sample.
pub(super) fn blocks(key: Key, purpose: Purpose) -> Blocks {
    let mut blocks = [0; _];
    key.stream(purpose, 0, 0).fill_bytes(&mut blocks);
    blocks
}

#[inline]
pub(super) fn noise_seed(blocks: &Blocks) -> &NoiseSeed {
    blocks.first_chunk().expect("the seed is shorter")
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
