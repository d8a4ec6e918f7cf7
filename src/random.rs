//! Where every random number comes from. Only raw generator words are used: `rand` may change its
//! ranges, shuffles and distributions in a minor release.

use std::convert::Infallible;

use rand::{Rng, SeedableRng, TryRng};
use rand_chacha::ChaCha8Rng;

/// What a ChaCha stream is for. Each purpose has keys of its own; the numbers are part of the stream.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Sample = 0,
    Order = 1,
    Alignment = 2,
    DigitTransform = 3,
    PictureTransform = 4,
    OwnImage = 5,
    #[cfg(feature = "burn")]
    Slices = 6,
    LabelNoise = 7,
    Impulse = 8,
    Epoch = 9,
}

/// The key material that a whole epoch shares.
#[derive(Clone, Copy)]
pub(crate) struct Key {
    pub seed: u64,
    pub epoch: u64,
    /// Tells one source of digits from another.
    pub tag: u64,
}

impl Key {
    /// ChaCha's key. Its own stream number would do for the digit too, but setting it costs a quarter more.
    #[inline]
    pub fn material(self, purpose: Purpose, digit: usize, visit: u64) -> [u64; 4] {
        [self.seed, self.epoch, self.tag.wrapping_add(digit as u64), visit << 8 | purpose as u64]
    }

    #[inline]
    pub fn stream(self, purpose: Purpose, digit: usize, visit: u64) -> ChaCha8Rng {
        ChaCha8Rng::from_seed(bytemuck::cast(self.material(purpose, digit, visit)))
    }

    /// One word for the whole epoch, to key `splitmix`.
    pub fn word(self, purpose: Purpose) -> u64 {
        self.stream(purpose, 0, 0).next_u64()
    }
}

/// Word `index` of the SplitMix64 sequence that starts from `key`: a keyed hash, for where a whole
/// ChaCha block would cost too much.
pub(crate) fn splitmix(key: u64, index: u64) -> u64 {
    let z = key.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A word scaled to `0..bound`, with a bias below `bound / 2⁶⁴`.
pub(crate) fn below(word: u64, bound: u64) -> u64 {
    ((u128::from(word) * u128::from(bound)) >> 64) as u64
}

/// The index that comes `number`th once `taken` is left out.
pub(crate) fn skipping(taken: usize, number: usize) -> usize {
    number + usize::from(number >= taken)
}

/// A uniform index in `0..len` other than `taken`.
pub(crate) fn other_than(taken: usize, len: usize, word: u64) -> usize {
    skipping(taken, below(word, len as u64 - 1) as usize)
}

/// A word scaled to [0, 1), in steps of 2⁻⁵³.
pub(crate) fn unit(word: u64) -> f64 {
    (word >> 11) as f64 / (1u64 << 53) as f64
}

/// The generator that a transform gets for one sample.
///
/// Its words depend on the seed, the epoch, the digit and its visit, and on nothing else.
/// [`below`](Self::below) and [`unit`](Self::unit) are pinned with the stream. The traits of `rand`
/// 0.10 work too, but `rand` may change what they make of the same words.
#[derive(Clone, Debug)]
pub struct SampleRng(pub(crate) ChaCha8Rng);

impl SampleRng {
    /// A uniform integer in `0..bound`, with a bias below `bound / 2⁶⁴`.
    ///
    /// # Panics
    ///
    /// If `bound` is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        assert!(bound > 0, "there is no integer in 0..0");
        below(self.0.next_u64(), bound as u64) as usize
    }

    /// A uniform number in [0, 1), in steps of 2⁻⁵³.
    pub fn unit(&mut self) -> f64 {
        unit(self.0.next_u64())
    }
}

impl TryRng for SampleRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}
