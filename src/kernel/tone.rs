//! Changes that take each value by itself: the threshold, the contrast and the brightness.

use fearless_simd::prelude::*;

use super::lanes::{join, load, mul_round, split, store};

#[inline(always)]
pub fn threshold(level: u8, mask: &mut [u8]) {
    for value in mask {
        *value = if *value > level { 255 } else { 0 };
    }
}

/// Adds `round(255 · brightness)`.
#[inline(always)]
pub fn brighten(brightness: f32, values: &mut [u8]) {
    let levels = (255.0 * f64::from(brightness)).round();
    // Casts clamp, so one of the two is 0.
    let (up, down) = (levels as u8, -levels as u8);
    for value in values {
        *value = value.saturating_add(up).saturating_sub(down);
    }
}

/// `mean + contrast · (x − mean)` for one plane, computed as `gain · x + offset` in sixteenths of a level.
#[inline(always)]
pub fn stretch_contrast<S: Simd>(simd: S, contrast: f32, plane: &mut [u8]) {
    let gain = (f64::from(contrast) * 4096.0 + 0.5) as u16;
    let mean = f64::from(plane.iter().map(|&value| u32::from(value)).sum::<u32>()) / plane.len() as f64;
    // With 7.5 sixteenths added and the sum rounded, dropping the fraction later rounds without a bias.
    let offset = (mean * (4096.0 - f64::from(gain)) / 256.0 + 8.0).floor() as i16;
    let change = Contrast::<S> { gain: S::u16s::splat(simd, gain), offset: S::i16s::splat(simd, offset) };

    // The last vector may overlap the one before, so it is computed while both are unchanged.
    let last = plane.len() - S::u8s::LEN;
    let changed_last = change.of(simd, load(simd, plane, last));
    for run in plane.chunks_exact_mut(S::u8s::LEN) {
        store::<S>(change.of(simd, load(simd, run, 0)), run, 0);
    }
    store::<S>(changed_last, plane, last);
}

struct Contrast<S: Simd> {
    gain: S::u16s,
    offset: S::i16s,
}

impl<S: Simd> Contrast<S> {
    #[inline(always)]
    fn of(&self, simd: S, values: S::u8s) -> S::u8s {
        let mut halves = split::<S>(values);
        for half in &mut halves {
            let scaled: S::i16s = mul_round(simd, *half << 7, self.gain).bitcast();
            *half = ((scaled + self.offset) >> 4).max(0).min(255).bitcast();
        }
        join::<S>(halves[0], halves[1])
    }
}
