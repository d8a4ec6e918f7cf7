//! Salt and pepper: each value, with some probability, becomes 0 or 255.

use fearless_simd::prelude::*;

use super::lanes::pack_signed;
use super::random_bits::Effect;

/// The probability in units of 2⁻¹⁵. A value's low 15 random bits say whether it is hit, and the top one how.
pub struct Impulse(u16);

impl Impulse {
    #[inline(always)]
    pub fn new(probability: f32) -> Self {
        Self((f64::from(probability) * 32768.0 + 0.5) as u16)
    }
}

impl<S: Simd> Effect<S> for Impulse {
    /// The first is 0 for a value that is missed, and the second is negative for one that would turn white.
    type Draws = [S::i8s; 2];

    #[inline(always)]
    fn draw(&self, simd: S, [first, second]: [S::u16s; 2]) -> Self::Draws {
        let limit = S::u16s::splat(simd, self.0);
        let hit =
            pack_signed(simd, limit.saturating_sub(first & 0x7fff), limit.saturating_sub(second & 0x7fff));
        [hit.bitcast(), pack_signed(simd, first, second).bitcast()]
    }

    #[inline(always)]
    fn apply(&self, simd: S, [hit, signs]: Self::Draws, values: S::u8s) -> S::u8s {
        let extremes = signs.simd_lt(0).select(S::u8s::splat(simd, 255), S::u8s::splat(simd, 0));
        hit.simd_eq(0).select(values, extremes)
    }
}
