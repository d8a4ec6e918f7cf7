//! The first 256 bytes of a sample's ChaCha stream, with a fixed place for each purpose. So a
//! setting that needs one more draw, or one fewer, moves no other.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::kernel::NoiseSeed;

#[derive(Clone, Copy)]
pub(crate) struct Words {
    pub background: u64,
    pub method: u64,
    pub digit_color: u64,
    pub background_color: u64,
    pub sigma: u64,
    pub is_noisy: u64,
    pub other_class: u64,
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
        }
    }
}
