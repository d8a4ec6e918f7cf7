//! Lays the digit over its background.

use fearless_simd::prelude::*;

use super::convert::{planes, planes_mut};
use super::lanes::{join, load, mul_high, split, store};
use super::lookahead::Ahead;
use super::rows::covering;
use crate::memory::LINE;

/// A method with all that it draws from, apart from the digit. A picture is three planes.
#[derive(Clone, Copy)]
pub(crate) enum Blend<'a> {
    Inverse(&'a [u8]),
    ColorOnPicture([u8; 3], &'a [u8]),
    ColorOnColor([u8; 3], [u8; 3]),
    Difference(&'a [u8]),
    Plain,
}

/// `round(x / 255)` for `x` up to 255², from the lanes of `split` back to bytes.
#[inline(always)]
fn to_levels<S: Simd>(simd: S, even: S::u16s, odd: S::u16s) -> S::u8s {
    let reciprocal = S::u16s::splat(simd, 257);
    join::<S>(mul_high(simd, even + 128, reciprocal), mul_high(simd, odd + 128, reciprocal))
}

/// `round((m·ink + (255 − m)·paper) / 255)`.
#[inline(always)]
fn mix<S: Simd>(simd: S, mask: S::u8s, ink: u8, paper: S::u8s) -> S::u8s {
    let ([m0, m1], [b0, b1], ink) = (split::<S>(mask), split::<S>(paper), u16::from(ink));
    to_levels(simd, m0 * ink + (m0 ^ 255) * b0, m1 * ink + (m1 ^ 255) * b1)
}

/// `mix` with an ink of `255 − paper`, rearranged so that each channel needs one product. A term may
/// wrap; the sum comes back into range.
#[inline(always)]
fn invert<S: Simd>(simd: S, mask: S::u8s, paper: S::u8s) -> S::u8s {
    let ([m0, m1], [b0, b1]) = (split::<S>(mask), split::<S>(paper));
    to_levels(simd, m0 * 255 + ((m0 ^ 255) - m0) * b0, m1 * 255 + ((m1 ^ 255) - m1) * b1)
}

#[inline(always)]
pub fn blend<S: Simd>(simd: S, blend: Blend, mask: &[u8], picture: &mut [u8], ahead: &mut Ahead) {
    // A copy stays in registers.
    let (picture, mut fetching) = (planes_mut(picture, mask.len()), *ahead);
    // A macro, as a closure could be compiled apart from the instruction set's entry point.
    macro_rules! each_vector {
        (|$m:ident, $channel:ident, $at:ident| $value:expr) => {
            for line in covering(mask.len(), LINE) {
                // These 64 pixels are three lines of a background, and become twelve lines of floats. To ask
                // for all twelve would hold up the loads below.
                fetching.background.fetch(1);
                fetching.output.fetch(3);
                if !fetching.is_noisy {
                    fetching.background.fetch(2);
                }
                for pixel in (0..LINE).step_by(S::u8s::LEN) {
                    let $at = line + pixel;
                    let $m = load(simd, mask, $at);
                    for $channel in 0..3 {
                        store::<S>($value, picture[$channel], $at);
                    }
                }
            }
        };
    }
    match blend {
        Blend::Inverse(background) => {
            let paper = planes(background, mask.len());
            each_vector!(|m, channel, at| invert(simd, m, load(simd, paper[channel], at)))
        }
        Blend::ColorOnPicture(ink, background) => {
            let paper = planes(background, mask.len());
            each_vector!(|m, channel, at| mix(simd, m, ink[channel], load(simd, paper[channel], at)))
        }
        Blend::ColorOnColor(ink, paper) => {
            each_vector!(|m, channel, at| mix(simd, m, ink[channel], S::u8s::splat(simd, paper[channel])))
        }
        Blend::Difference(background) => {
            let paper = planes(background, mask.len());
            each_vector!(|m, channel, at| {
                let paper = load(simd, paper[channel], at);
                paper.max(m) - paper.min(m)
            })
        }
        Blend::Plain => each_vector!(|m, channel, at| m),
    }
    *ahead = fetching;
}
