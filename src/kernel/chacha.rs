//! The start of ChaCha8's stream for many keys at once, with one key to a lane.
//!
//! Every sample has a key of its own. Libraries spread one key's blocks over a vector, and then mostly
//! wait for the previous step, which took a tenth of a sample's time. The bytes are those of `rand_chacha`.

use fearless_simd::prelude::*;

use crate::memory::LINE;

/// The keys in one call, which fill the widest vector.
pub(crate) const KEYS: usize = 16;
const BLOCKS: usize = 4;

/// Each of a key's eight words, for all keys.
pub(crate) type Keys = [[u32; KEYS]; 8];
/// The first bytes of one key's stream.
pub(crate) type Blocks = [u8; BLOCKS * LINE];

/// The places in the state that each quarter round mixes: the columns, and then the diagonals.
macro_rules! double_round {
    ($x:ident) => {
        double_round!($x: 0 4 8 12, 1 5 9 13, 2 6 10 14, 3 7 11 15, 0 5 10 15, 1 6 11 12, 2 7 8 13, 3 4 9 14)
    };
    ($x:ident: $($a:literal $b:literal $c:literal $d:literal),*) => {$(
        for [first, second] in [[16, 12], [8, 7]] {
            $x[$a] += $x[$b];
            $x[$d] = rotated::<S>($x[$d] ^ $x[$a], first);
            $x[$c] += $x[$d];
            $x[$b] = rotated::<S>($x[$b] ^ $x[$c], second);
        }
    )*};
}

#[inline(always)]
fn rotated<S: Simd>(words: S::u32s, bits: u32) -> S::u32s {
    (words << bits) | (words >> (32 - bits))
}

/// Leaves the blocks before `first_block` as they are.
#[inline(always)]
pub fn fill<S: Simd>(simd: S, keys: &Keys, first_block: usize, streams: &mut [Blocks; KEYS]) {
    let lanes = S::u32s::LEN;
    for first_key in (0..KEYS).step_by(lanes) {
        // The constants, the key, the block's number, and a nonce of 0.
        let mut start = [S::u32s::splat(simd, 0); 16];
        for (word, constant) in start.iter_mut().zip(bytemuck::cast::<_, [u32; 4]>(*b"expand 32-byte k")) {
            *word = S::u32s::splat(simd, constant);
        }
        for (word, of_all_keys) in start[4..].iter_mut().zip(keys) {
            *word = S::u32s::from_slice(simd, &of_all_keys[first_key..][..lanes]);
        }
        for block in first_block..BLOCKS {
            start[12] = S::u32s::splat(simd, block as u32);
            let mut state = start;
            for _ in 0..4 {
                double_round!(state);
            }
            for (word, start) in state.iter_mut().zip(start) {
                *word += start;
            }
            // From one vector for each word to one key's words after another's, as in a transpose.
            for _ in 0..4 {
                let before = state;
                for at in 0..8 {
                    (state[2 * at], state[2 * at + 1]) = before[at].interleave(before[at + 8]);
                }
            }
            for (at, words) in state.iter().enumerate() {
                let (key, word) = (at * lanes / 16, at * lanes % 16);
                words
                    .to_bytes()
                    .store_slice(&mut streams[first_key + key][block * LINE + 4 * word..][..4 * lanes]);
            }
        }
    }
}
