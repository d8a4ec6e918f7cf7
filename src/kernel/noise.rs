//! Gaussian noise by the inverse error function, in 16-bit fixed point.
//!
//! Eight SFC64 generators, seeded by ChaCha, give every value 16 fresh bits: a sign, and a tail
//! probability `t`. The magnitude `√2 · erfinv(1 − t)` is a cubic in `t` on each of eight segments,
//! which narrow towards the tail. Eight 16-bit coefficients fill one 16-byte table, so a byte shuffle
//! looks them up on every instruction set, and no float or gather is needed.
//!
//! Generator `g` serves bytes `8g..8g + 8` of every 64. Narrower vectors take the generators in
//! turn, so the words that a value gets never depend on the vector's width.

use fearless_simd::{prelude::*, u8x16};

use super::lanes::{LINE, Lookahead, join, load, mul_high, store};

/// The `a` words of the eight generators, then their `b` words, then their `c` words.
pub(crate) type NoiseSeed = [u8; 3 * LINE];

/// Magnitudes are in units of 2⁻¹³.
const FRACTION_BITS: u32 = 13;

// The segments end where `t`, in units of 2⁻¹⁶, reaches 64, 256, 960, 2¹², 2¹³, 2¹⁴, 2¹⁵ and 2¹⁶.
// A segment's number is the sum of a look-up by `min(t >> 6, 15)` and one by `t >> 12`.
const FINE_SEGMENT: [u8; 16] = [0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3];
const COARSE_SEGMENT: [u8; 16] = [0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4];

/// Stretches `t` so that its segment ends near 2¹⁶.
const STRETCH: [u16; 8] = [1024, 256, 68, 16, 8, 4, 2, 1];

/// `c₀ − x(c₁ − x(c₂ − x·c₃))`, a minimax fit to the normal quantile on each segment.
const CUBIC: [[u16; 8]; 4] = [
    [34872, 29614, 26677, 23332, 20393, 18347, 16137, 13804],
    [34055, 13218, 14450, 17581, 14011, 15607, 17798, 21366],
    [58483, 11498, 12203, 15200, 8773, 9487, 10284, 11658],
    [33304, 4283, 4464, 5714, 2590, 2805, 3100, 4098],
];

#[inline(always)]
fn look_up<S: Simd>(simd: S, table: [u8; 16], indices: S::u16s) -> S::u16s {
    let table = S::u8s::block_splat(u8x16::simd_from(simd, table));
    table.swizzle_dyn_within_blocks(indices.to_bytes()).bitcast()
}

/// `|z|` for the low 15 bits of each word.
#[inline(always)]
fn magnitude<S: Simd>(simd: S, words: S::u16s) -> S::u16s {
    let t = words + words;
    let segment = look_up(simd, FINE_SEGMENT, (t >> 6).min(15)) + look_up(simd, COARSE_SEGMENT, t >> 12);
    // Entry `s` of a 16-bit table is bytes `2s` and `2s + 1`.
    let entry = segment * 0x0202 + 0x0100;
    let x = t * look_up(simd, bytemuck::cast(STRETCH), entry);
    let inner = look_up(simd, bytemuck::cast(CUBIC[3]), entry);
    let inner = look_up(simd, bytemuck::cast(CUBIC[2]), entry) - mul_high(simd, x, inner);
    let inner = look_up(simd, bytemuck::cast(CUBIC[1]), entry) - mul_high(simd, x, inner);
    look_up(simd, bytemuck::cast(CUBIC[0]), entry).saturating_sub(mul_high(simd, x, inner))
}

/// `255σ` as a 16-bit factor and a shift, which keeps small values of σ precise.
#[derive(Clone, Copy)]
struct Scale {
    factor: u16,
    shift: u32,
}

impl Scale {
    fn new(sigma: f32) -> Self {
        const MAX_SHIFT: u32 = 15;
        let finest = (f64::from(sigma) * f64::from(255 << (16 - FRACTION_BITS + MAX_SHIFT))) as u32;
        let excess = (u32::BITS - finest.leading_zeros()).saturating_sub(16);
        Self { factor: (finest >> excess) as u16, shift: MAX_SHIFT - excess }
    }

    /// `round(255σ · |z|)`, which needn't exceed a byte.
    #[inline(always)]
    fn levels<S: Simd>(self, simd: S, magnitude: S::u16s) -> S::u16s {
        let scaled = mul_high(simd, magnitude, S::u16s::splat(simd, self.factor));
        ((scaled + (1 << (self.shift - 1))) >> self.shift).min(255)
    }
}

/// Chris Doty-Humphrey's SFC64, one generator to a lane.
struct Generators<S: Simd> {
    a: S::u64s,
    b: S::u64s,
    c: S::u64s,
    counter: S::u64s,
}

impl<S: Simd> Generators<S> {
    #[inline(always)]
    fn new(simd: S, seed: &NoiseSeed, at: usize) -> Self {
        Self {
            a: load(simd, seed, at).bitcast(),
            b: load(simd, seed, LINE + at).bitcast(),
            c: load(simd, seed, 2 * LINE + at).bitcast(),
            counter: S::u64s::splat(simd, 1),
        }
    }

    #[inline(always)]
    fn next(&mut self) -> S::u16s {
        let output = self.a + self.counter + self.b;
        self.counter += 1;
        self.a = self.b ^ (self.b >> 11);
        self.b = self.c + (self.c << 3);
        self.c = ((self.c << 24) | (self.c >> 40)) + output;
        output.bitcast()
    }

    /// One step serves the values at even places, and the next those at odd places.
    #[inline(always)]
    fn add_to(&mut self, simd: S, scale: Scale, values: S::u8s) -> S::u8s {
        let (even, odd) = (self.next(), self.next());
        let levels =
            join::<S>(scale.levels(simd, magnitude(simd, even)), scale.levels(simd, magnitude(simd, odd)));
        let signs: S::i8s = ((even >> 8) | (odd & 0xff00)).bitcast();
        signs.simd_lt(0).select(values.saturating_sub(levels), values.saturating_add(levels))
    }
}

#[inline(always)]
pub fn add<S: Simd>(simd: S, seed: &NoiseSeed, sigma: f32, values: &mut [u8], mut ahead: Lookahead) {
    let scale = Scale::new(sigma);
    let (lines, rest) = values.as_chunks_mut::<LINE>();
    for at in (0..LINE).step_by(S::u8s::LEN) {
        let mut generators = Generators::new(simd, seed, at);
        for line in lines.iter_mut() {
            ahead.fetch::<4>();
            store::<S>(generators.add_to(simd, scale, load(simd, line, at)), line, at);
        }
        if at < rest.len() {
            let mut line = [0; LINE];
            line[..rest.len()].copy_from_slice(rest);
            store::<S>(generators.add_to(simd, scale, load(simd, &line, at)), &mut line, at);
            rest.copy_from_slice(&line[..rest.len()]);
        }
    }
}
