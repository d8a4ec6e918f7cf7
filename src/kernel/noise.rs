//! Gaussian noise by the inverse error function, in 16-bit fixed point.
//!
//! Every value gets 16 fresh bits: a sign, and a tail probability `t`. The magnitude `√2 · erfinv(1 − t)`
//! is a cubic in `t` on each of eight segments, which narrow towards the tail. Eight 16-bit coefficients
//! fill one 16-byte table, so a byte shuffle looks them up on every instruction set, and no float or
//! gather is needed.

use fearless_simd::{prelude::*, u8x16};

use super::lanes::{mul_high, pack_signed, pack_unsigned};
use super::random_bits::Effect;

/// Magnitudes are in units of 2⁻¹³.
const FRACTION_BITS: u32 = 13;

// The segments end where `t`, in units of 2⁻¹⁶, reaches 64, 256, 960, 2¹², 2¹³, 2¹⁴, 2¹⁵ and 2¹⁶.
// A segment's number is the sum of a look-up by `min(t >> 6, 15)` and one by `t >> 12`.
const FINE_SEGMENT: [u8; 16] = [0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3];
const COARSE_SEGMENT: [u8; 16] = [0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4];

/// Stretches `t` so that its segment ends near 2¹⁶.
const STRETCH: [u16; 8] = [1024, 256, 68, 16, 8, 4, 2, 1];

/// `c₀ − x(c₁ − x(c₂ − x·c₃))`, with a row for each coefficient and a column for each segment. Each is
/// the cubic with the least worst error from the normal quantile on its segment, in units of 2⁻¹³.
/// They are part of the stream, and `tests/suite/noise.rs` checks all 65,536 results against the quantile.
const CUBIC: [[u16; 8]; 4] = [
    [34872, 29614, 26677, 23332, 20393, 18347, 16137, 13804],
    [34055, 13218, 14450, 17581, 14011, 15607, 17798, 21366],
    [58483, 11498, 12203, 15200, 8773, 9487, 10284, 11658],
    [33304, 4283, 4464, 5714, 2590, 2805, 3100, 4098],
];

/// Every byte of `indices` must be below 16. x86 and Arm treat larger ones differently.
#[inline(always)]
fn look_up<S: Simd>(simd: S, table: [u8; 16], indices: S::u16s) -> S::u16s {
    let table = S::u8s::block_splat(u8x16::simd_from(simd, table));
    table.swizzle_dyn_within_blocks(indices.to_bytes()).bitcast()
}

/// The cubics times `255σ`, with as many fraction bits as fit, which keeps small values of σ precise.
pub struct Gaussian {
    cubic: [[u16; 8]; 4],
    fraction_bits: u32,
}

impl Gaussian {
    #[inline(always)]
    pub fn new(sigma: f32) -> Self {
        const MAX_BITS: u32 = 15;
        let finest = (f64::from(sigma) * f64::from(255 << (16 - FRACTION_BITS + MAX_BITS))) as u32;
        let excess = (u32::BITS - finest.leading_zeros()).saturating_sub(16);
        let (factor, fraction_bits) = (finest >> excess, MAX_BITS - excess);
        let mut cubic = CUBIC;
        for coefficient in cubic.as_flattened_mut() {
            *coefficient = ((u32::from(*coefficient) * factor + (1 << 15)) >> 16) as u16;
        }
        // With half a level added, dropping the fraction rounds.
        for constant in &mut cubic[0] {
            *constant += 1 << (fraction_bits - 1);
        }
        Self { cubic, fraction_bits }
    }

    /// `round(255σ · |z|)`.
    #[inline(always)]
    fn levels<S: Simd>(&self, simd: S, Lookup { entry, x }: Lookup<S>) -> S::u16s {
        let mut value = look_up(simd, bytemuck::cast(self.cubic[3]), entry);
        for power in [2, 1, 0] {
            let coefficient = look_up(simd, bytemuck::cast(self.cubic[power]), entry);
            value = coefficient.saturating_sub(mul_high(simd, x, value));
        }
        value >> self.fraction_bits
    }
}

/// Where a tail probability lies: its segment's entry in a table, and `x` within the segment.
#[derive(Clone, Copy)]
pub struct Lookup<S: Simd> {
    entry: S::u16s,
    x: S::u16s,
}

impl<S: Simd> Lookup<S> {
    /// From the low 15 bits of each word.
    #[inline(always)]
    fn of(simd: S, words: S::u16s) -> Self {
        let t = words + words;
        let fine = look_up(simd, const { with_top_bits(FINE_SEGMENT) }, (t >> 6).min(15));
        // Entry `s` of a 16-bit table is bytes `2s` and `2s + 1`, which is the lane `0x0202·s + 0x0100`.
        let entry = (fine + look_up(simd, COARSE_SEGMENT, t >> 12)) * 0x0202;
        Self { entry, x: t * look_up(simd, bytemuck::cast(STRETCH), entry) }
    }
}

/// Adds `0x8080` to what a look-up gives. That saves an addition later, since `0x8080 · 0x0202` wraps to `0x0100`.
const fn with_top_bits(table: [u8; 16]) -> [u8; 16] {
    (u128::from_le_bytes(table) | u128::from_le_bytes([0x80; 16])).to_le_bytes()
}

impl<S: Simd> Effect<S> for Gaussian {
    type Draws = ([Lookup<S>; 2], S::i8s);

    #[inline(always)]
    fn draw(&self, simd: S, [first, second]: [S::u16s; 2]) -> Self::Draws {
        ([Lookup::of(simd, first), Lookup::of(simd, second)], pack_signed(simd, first, second).bitcast())
    }

    #[inline(always)]
    fn apply(&self, simd: S, ([first, second], signs): Self::Draws, values: S::u8s) -> S::u8s {
        let levels = pack_unsigned(simd, self.levels(simd, first), self.levels(simd, second)).to_bytes();
        signs.simd_lt(0).select(values.saturating_sub(levels), values.saturating_add(levels))
    }
}
