//! The first 256 bytes of a sample's ChaCha stream, with a fixed place for each purpose. So a
//! setting that needs one more draw, or one fewer, moves no other.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::kernel::NoiseSeed;

#[derive(Clone, Copy)]
pub(crate) struct Words {
    pub noise: NoiseSeed,
    pub background: u64,
    pub method: u64,
    pub digit_color: u64,
    pub background_color: u64,
    pub sigma: u64,
    pub is_noisy: u64,
    pub other_class: u64,
}

impl Words {
    pub fn read(mut rng: ChaCha8Rng) -> Self {
        let mut noise = [0; size_of::<NoiseSeed>()];
        rng.fill_bytes(&mut noise);
        Self {
            noise,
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
