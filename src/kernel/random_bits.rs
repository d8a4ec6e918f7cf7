//! Gives every value of a picture 16 random bits of its own, for noise.
//!
//! ChaCha would be too slow for that, so it only seeds eight SFC64 generators. Generators `2k` and
//! `2k + 1` serve values `16k..16k + 16` of every 64. Narrower vectors take the generators in turn, so
//! the bits that a value gets never depend on the vector's width.

use std::mem::replace;

use fearless_simd::prelude::*;

use super::lanes::{load, store};
use super::lookahead::Ahead;
use crate::memory::LINE;

/// The `a` words of the eight generators, then their `b` words, then their `c` words.
pub(crate) type NoiseSeed = [u8; 3 * LINE];

/// A random change to each value, in two halves so that they can overlap.
pub trait Effect<S: Simd> {
    type Draws: Copy;

    /// `bits` serve one vector of bytes, in the order in which `pack_signed` joins two vectors.
    fn draw(&self, simd: S, bits: [S::u16s; 2]) -> Self::Draws;

    fn apply(&self, simd: S, draws: Self::Draws, values: S::u8s) -> S::u8s;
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
}

/// A buffer on a cache line of its own. It aligns its function's whole stack frame, so vectors that don't
/// fit the registers are kept there without straddling two lines.
#[repr(align(64))]
struct Line([u8; LINE]);

#[inline(always)]
pub fn apply<S: Simd>(
    simd: S,
    effect: impl Effect<S>,
    seed: &NoiseSeed,
    values: &mut [u8],
    ahead: &mut Ahead,
) {
    let (lines, rest) = values.as_chunks_mut::<LINE>();
    let mut fetching = *ahead;
    let Line(last_line) = &mut Line([0; LINE]);
    if !rest.is_empty() {
        last_line[..rest.len()].copy_from_slice(rest);
    }
    for at in (0..LINE).step_by(S::u8s::LEN) {
        let mut generators = Generators::new(simd, seed, at);
        // One value is a long chain of steps that each wait for the last. With the bits made two lines
        // ahead and the draws one, the processor has three short chains to work on at once.
        let mut draws = effect.draw(simd, [generators.next(), generators.next()]);
        let mut bits = [generators.next(), generators.next()];
        for line in lines.iter_mut() {
            fetching.background.fetch(1);
            // A line of values becomes four of floats, and the blend has fetched one in four.
            fetching.output.fetch((3 * S::u8s::LEN).div_ceil(LINE));
            let next_bits = replace(&mut bits, [generators.next(), generators.next()]);
            let current = replace(&mut draws, effect.draw(simd, next_bits));
            store::<S>(effect.apply(simd, current, load(simd, line, at)), line, at);
        }
        if at < rest.len() {
            store::<S>(effect.apply(simd, draws, load(simd, last_line, at)), last_line, at);
        }
    }
    *ahead = fetching;
    if !rest.is_empty() {
        rest.copy_from_slice(&last_line[..rest.len()]);
    }
}
