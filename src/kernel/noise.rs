//! Gaussian noise by the inverse error function, in 16-bit fixed point.
//!
//! Eight SFC64 generators, seeded by ChaCha, give every value 16 fresh bits: a sign, and a tail
//! probability `t`. The magnitude `√2 · erfinv(1 − t)` is a cubic in `t` on each of eight segments,
//! which narrow towards the tail. Eight 16-bit coefficients fill one 16-byte table, so a byte shuffle
//! looks them up on every instruction set, and no float or gather is needed.
//!
//! Generators `2k` and `2k + 1` serve values `16k..16k + 16` of every 64. Narrower vectors take the
//! generators in turn, so the words that a value gets never depend on the vector's width.

use fearless_simd::{prelude::*, u8x16};

use super::lanes::{LINE, Lookahead, load, mul_high, pack_signed, pack_unsigned, store};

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

/// The cubics times `255σ`, with as many fraction bits as fit, which keeps small values of σ precise.
struct Scaled {
    cubic: [[u16; 8]; 4],
    fraction_bits: u32,
}

impl Scaled {
    #[inline(always)]
    fn new(sigma: f32) -> Self {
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
    fn levels<S: Simd>(&self, simd: S, Place { entry, x }: Place<S>) -> S::u16s {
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
struct Place<S: Simd> {
    entry: S::u16s,
    x: S::u16s,
}

impl<S: Simd> Place<S> {
    /// From the low 15 bits of each word.
    #[inline(always)]
    fn of(simd: S, words: S::u16s) -> Self {
        let t = words + words;
        let segment = look_up(simd, FINE_SEGMENT, (t >> 6).min(15)) + look_up(simd, COARSE_SEGMENT, t >> 12);
        // Entry `s` of a 16-bit table is bytes `2s` and `2s + 1`.
        let entry = segment * 0x0202 + 0x0100;
        Self { entry, x: t * look_up(simd, bytemuck::cast(STRETCH), entry) }
    }
}

/// The random part of one vector of values.
#[derive(Clone, Copy)]
struct Draws<S: Simd> {
    places: [Place<S>; 2],
    signs: S::i8s,
}

impl<S: Simd> Draws<S> {
    #[inline(always)]
    fn add_to(self, simd: S, scaled: &Scaled, values: S::u8s) -> S::u8s {
        let [first, second] = self.places;
        let levels = pack_unsigned(simd, scaled.levels(simd, first), scaled.levels(simd, second)).to_bytes();
        self.signs.simd_lt(0).select(values.saturating_sub(levels), values.saturating_add(levels))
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

    /// One step serves the first half of every 16 values, and the next step the second half.
    #[inline(always)]
    fn draw(&mut self, simd: S) -> Draws<S> {
        let (first, second) = (self.next(), self.next());
        Draws {
            places: [Place::of(simd, first), Place::of(simd, second)],
            signs: pack_signed(simd, first, second).bitcast(),
        }
    }
}

#[inline(always)]
pub fn add<S: Simd>(simd: S, seed: &NoiseSeed, sigma: f32, values: &mut [u8], mut ahead: Lookahead) {
    let scaled = Scaled::new(sigma);
    let (lines, rest) = values.as_chunks_mut::<LINE>();
    for at in (0..LINE).step_by(S::u8s::LEN) {
        let mut generators = Generators::new(simd, seed, at);
        // Drawing one line ahead halves the chain of dependent steps, which is what limits the speed.
        let mut draws = generators.draw(simd);
        for line in lines.iter_mut() {
            ahead.fetch(size_of::<f32>() * S::u8s::LEN / LINE);
            let current = std::mem::replace(&mut draws, generators.draw(simd));
            store::<S>(current.add_to(simd, &scaled, load(simd, line, at)), line, at);
        }
        if at < rest.len() {
            let mut line = [0; LINE];
            line[..rest.len()].copy_from_slice(rest);
            store::<S>(draws.add_to(simd, &scaled, load(simd, &line, at)), &mut line, at);
            rest.copy_from_slice(&line[..rest.len()]);
        }
    }
}
