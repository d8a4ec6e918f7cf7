//! Vector helpers that the stages share, and the two primitives that `fearless_simd` lacks.

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use fearless_simd::prelude::*;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use fearless_simd::{Level, kernel};

// `split` and `join` read two neighbouring bytes as one little-endian lane.
const _: () = assert!(cfg!(target_endian = "little"), "big-endian processors aren't supported");

/// The bytes in the widest vector, and in a cache line.
pub const LINE: usize = 64;

#[inline(always)]
pub fn load<S: Simd>(simd: S, bytes: &[u8], at: usize) -> S::u8s {
    S::u8s::from_slice(simd, &bytes[at..at + S::u8s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(vector: S::u8s, bytes: &mut [u8], at: usize) {
    vector.store_slice(&mut bytes[at..at + S::u8s::LEN]);
}

/// The bytes at even and at odd places, in 16-bit lanes. Unlike widening, this needs no shuffle.
#[inline(always)]
pub fn split<S: Simd>(bytes: S::u8s) -> [S::u16s; 2] {
    let pairs: S::u16s = bytes.bitcast();
    [pairs & 0xff, pairs >> 8]
}

/// Undoes `split`. Every lane must fit a byte.
#[inline(always)]
pub fn join<S: Simd>(even: S::u16s, odd: S::u16s) -> S::u8s {
    (even | (odd << 8)).bitcast()
}

/// `a · b >> 16` in each lane.
#[inline(always)]
pub fn mul_high<S: Simd>(simd: S, a: S::u16s, b: S::u16s) -> S::u16s {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    macro_rules! with_intrinsic {
        ($token:ident: $level:ident, $vector:ident, $intrinsic:expr) => {{
            use fearless_simd::{$level, $vector};
            kernel!(
                #[inline(always)]
                fn multiply(token: $level, a: $vector<$level>, b: $vector<$level>) -> $vector<$level> {
                    $intrinsic(a.into(), b.into()).simd_into(token)
                }
            );
            let (a, b) =
                ($vector::from_slice($token, a.as_slice()), $vector::from_slice($token, b.as_slice()));
            S::u16s::from_slice(simd, multiply($token, a, b).as_slice())
        }};
    }
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(token) => with_intrinsic!(token: Avx512, u16x32, _mm512_mulhi_epu16),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(token) => with_intrinsic!(token: Avx2, u16x16, _mm256_mulhi_epu16),
        #[cfg(target_arch = "x86_64")]
        Level::Sse4_2(token) => with_intrinsic!(token: Sse4_2, u16x8, _mm_mulhi_epu16),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(token) => with_intrinsic!(token: Neon, u16x8, |a, b| vuzp2q_u16(
            vreinterpretq_u16_u32(vmull_u16(vget_low_u16(a), vget_low_u16(b))),
            vreinterpretq_u16_u32(vmull_high_u16(a, b)),
        )),
        _ => S::u16s::from_fn(simd, |lane| ((u32::from(a[lane]) * u32::from(b[lane])) >> 16) as u16),
    }
}

/// Memory that will be needed soon. A stage asks for it a few lines at a time while it computes,
/// so that waiting for memory and arithmetic overlap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookahead<'a>(pub &'a [u8]);

impl Lookahead<'_> {
    /// Asks the CPU for the next `LINES` cache lines. It is a hint, and only x86 has it in stable Rust.
    #[inline(always)]
    pub fn fetch<const LINES: usize>(&mut self) {
        if let Some((lines, rest)) = self.0.split_at_checked(LINES * LINE) {
            for line in 0..LINES {
                prefetch(&lines[line * LINE]);
            }
            self.0 = rest;
        }
    }

    /// Asks for all that is left. The last byte may lie in one more line.
    #[inline(always)]
    pub fn fetch_rest(self) {
        self.0.iter().step_by(LINE).chain(self.0.last()).for_each(prefetch);
    }
}

#[inline(always)]
fn prefetch(_byte: &u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = Level::baseline().as_sse2() {
        kernel!(
            #[inline(always)]
            fn hint(_sse2: Sse2, byte: &u8) {
                _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(byte).cast());
            }
        );
        hint(sse2, _byte);
    }
}
