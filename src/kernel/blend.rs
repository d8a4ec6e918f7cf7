//! Lays the digit over its background.

use fearless_simd::prelude::*;

use super::lanes::{LINE, Lookahead, join, load, mul_high, split, store};
use crate::image::{PLANE, Picture, Plane};

/// A method with all that it draws from, apart from the digit.
#[derive(Clone, Copy)]
pub(crate) enum Blend<'a> {
    Inverse(&'a Picture),
    ColorOnPicture([u8; 3], &'a Picture),
    ColorOnColor([u8; 3], [u8; 3]),
    Difference(&'a Picture),
    Plain,
}

/// `round((m·ink + (255 − m)·paper) / 255)`.
#[inline(always)]
fn mix<S: Simd>(simd: S, mask: S::u8s, ink: S::u8s, paper: S::u8s) -> S::u8s {
    let ([m0, m1], [a0, a1], [b0, b1]) = (split::<S>(mask), split::<S>(ink), split::<S>(paper));
    // For x up to 255², `(x + 128) · 257 >> 16` is x / 255, rounded.
    let reciprocal = S::u16s::splat(simd, 257);
    join::<S>(
        mul_high(simd, m0 * a0 + (m0 ^ 255) * b0 + 128, reciprocal),
        mul_high(simd, m1 * a1 + (m1 ^ 255) * b1 + 128, reciprocal),
    )
}

#[inline(always)]
pub fn blend<S: Simd>(simd: S, blend: Blend, mask: &Plane, picture: &mut Picture, mut ahead: Lookahead) {
    // A macro, as a closure could be compiled apart from the instruction set's entry point.
    macro_rules! each_vector {
        (|$m:ident, $channel:ident, $at:ident| $value:expr) => {
            for line in (0..PLANE).step_by(LINE) {
                ahead.fetch::<3>();
                for pixel in (0..LINE).step_by(S::u8s::LEN) {
                    let $m = load(simd, mask, line + pixel);
                    for $channel in 0..3 {
                        let $at = $channel * PLANE + line + pixel;
                        store::<S>($value, picture, $at);
                    }
                }
            }
        };
    }
    match blend {
        Blend::Inverse(background) => each_vector!(|m, channel, at| {
            let paper = load(simd, background, at);
            mix(simd, m, !paper, paper)
        }),
        Blend::ColorOnPicture(ink, background) => each_vector!(|m, channel, at| {
            mix(simd, m, S::u8s::splat(simd, ink[channel]), load(simd, background, at))
        }),
        Blend::ColorOnColor(ink, paper) => each_vector!(|m, channel, at| {
            mix(simd, m, S::u8s::splat(simd, ink[channel]), S::u8s::splat(simd, paper[channel]))
        }),
        Blend::Difference(background) => each_vector!(|m, channel, at| {
            let paper = load(simd, background, at);
            paper.max(m) - paper.min(m)
        }),
        Blend::Plain => each_vector!(|m, channel, at| m),
    }
    ahead.fetch_rest();
}
