//! Vector helpers that the stages share, and the few primitives that `fearless_simd` lacks.

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use fearless_simd::prelude::*;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use fearless_simd::{Level, kernel};

// `split` and `join` read two neighbouring bytes as one little-endian lane.
const _: () = assert!(cfg!(target_endian = "little"), "big-endian processors aren't supported");

#[inline(always)]
pub fn load<S: Simd>(simd: S, bytes: &[u8], at: usize) -> S::u8s {
    S::u8s::from_slice(simd, &bytes[at..at + S::u8s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(vector: S::u8s, bytes: &mut [u8], at: usize) {
    vector.store_slice(&mut bytes[at..at + S::u8s::LEN]);
}

#[inline(always)]
pub fn load_wide<S: Simd>(simd: S, lanes: &[u16], at: usize) -> S::u16s {
    S::u16s::from_slice(simd, &lanes[at..at + S::u16s::LEN])
}

#[inline(always)]
pub fn store_wide<S: Simd>(vector: S::u16s, lanes: &mut [u16], at: usize) {
    vector.store_slice(&mut lanes[at..at + S::u16s::LEN]);
}

/// Stores one byte for each lane. Every lane must fit a byte.
#[inline(always)]
pub fn store_narrow<S: Simd>(vector: S::u16s, bytes: &mut [u8], at: usize) {
    let narrowed = narrow(vector.token(), vector, vector).to_bytes();
    bytes[at..at + S::u16s::LEN].copy_from_slice(&narrowed.as_slice()[..S::u16s::LEN]);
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

/// Defines an operation on two vectors of 16-bit lanes, from one intrinsic for each instruction set.
macro_rules! primitive {
    (
        $(#[$doc:meta])*
        fn $name:ident($simd:ident, $a:ident, $b:ident) $portable:block
        $(sse2: $sse2:ident;)?
        x86: $sse:expr, $avx2:expr, $avx512:expr;
        neon: $neon:expr;
    ) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<S: Simd>($simd: S, $a: S::u16s, $b: S::u16s) -> S::u16s {
            match $simd.level() {
                #[cfg(target_arch = "x86_64")]
                Level::Avx512(token) => primitive!(@call $simd, $a, $b, token: Avx512, u16x32, $avx512),
                #[cfg(target_arch = "x86_64")]
                Level::Avx2(token) => primitive!(@call $simd, $a, $b, token: Avx2, u16x16, $avx2),
                #[cfg(target_arch = "x86_64")]
                Level::Sse4_2(token) => primitive!(@call $simd, $a, $b, token: Sse4_2, u16x8, $sse),
                $(
                    #[cfg(target_arch = "x86_64")]
                    Level::Sse2(token) => primitive!(@call $simd, $a, $b, token: Sse2, u16x8, $sse2),
                )?
                #[cfg(target_arch = "aarch64")]
                Level::Neon(token) => primitive!(@call $simd, $a, $b, token: Neon, u16x8, $neon),
                _ => $portable,
            }
        }
    };
    (@call $simd:ident, $a:ident, $b:ident, $token:ident: $level:ident, $vector:ident, $intrinsic:expr) => {{
        use fearless_simd::{$level, $vector};
        kernel!(
            #[inline(always)]
            fn call(token: $level, a: $vector<$level>, b: $vector<$level>) -> $vector<$level> {
                $intrinsic(a.into(), b.into()).simd_into(token)
            }
        );
        let (a, b) = ($vector::from_slice($token, $a.as_slice()), $vector::from_slice($token, $b.as_slice()));
        S::u16s::from_slice($simd, call($token, a, b).as_slice())
    }};
}

primitive! {
    /// `a · b >> 16` in each lane.
    fn mul_high(simd, a, b) {
        S::u16s::from_fn(simd, |lane| ((u32::from(a[lane]) * u32::from(b[lane])) >> 16) as u16)
    }
    sse2: _mm_mulhi_epu16;
    x86: _mm_mulhi_epu16, _mm256_mulhi_epu16, _mm512_mulhi_epu16;
    neon: |a, b| vuzp2q_u16(
        vreinterpretq_u16_u32(vmull_u16(vget_low_u16(a), vget_low_u16(b))),
        vreinterpretq_u16_u32(vmull_high_u16(a, b)),
    );
}

primitive! {
    /// `a · b / 2¹⁵` in signed lanes, with halves rounded up. `b` must not be negative.
    fn mul_round(simd, a, b) {
        let product = |lane: usize| i32::from(a[lane] as i16) * i32::from(b[lane]);
        S::u16s::from_fn(simd, |lane| ((product(lane) + (1 << 14)) >> 15) as u16)
    }
    x86: _mm_mulhrs_epi16, _mm256_mulhrs_epi16, _mm512_mulhrs_epi16;
    neon: |a, b| vreinterpretq_u16_s16(vqrdmulhq_s16(vreinterpretq_s16_u16(a), vreinterpretq_s16_u16(b)));
}

primitive! {
    /// The sum of each lane's two bytes, times that byte of `b`. `b` must have one value, up to 64, in every byte.
    fn add_bytes(_simd, a, b) {
        ((a & 0xff) + (a >> 8)) * (b >> 8)
    }
    x86: _mm_maddubs_epi16, _mm256_maddubs_epi16, _mm512_maddubs_epi16;
    neon: |a, b| vmulq_u16(vpaddlq_u8(vreinterpretq_u8_u16(a)), vshrq_n_u16::<8>(b));
}

primitive! {
    /// Clamps signed lanes to bytes from 0 to 255. Each 16-byte block takes eight lanes from that
    /// block of `a`, then eight from `b`, so the order is the same at every width.
    fn pack_unsigned(simd, a, b) {
        pack(simd, a, b, 0, 255)
    }
    sse2: _mm_packus_epi16;
    x86: _mm_packus_epi16, _mm256_packus_epi16, _mm512_packus_epi16;
    neon: |a, b| vreinterpretq_u16_u8(
        vqmovun_high_s16(vqmovun_s16(vreinterpretq_s16_u16(a)), vreinterpretq_s16_u16(b))
    );
}

primitive! {
    /// As `pack_unsigned`, but to bytes from −128 to 127.
    fn pack_signed(simd, a, b) {
        pack(simd, a, b, -128, 127)
    }
    sse2: _mm_packs_epi16;
    x86: _mm_packs_epi16, _mm256_packs_epi16, _mm512_packs_epi16;
    neon: |a, b| vreinterpretq_u16_s8(
        vqmovn_high_s16(vqmovn_s16(vreinterpretq_s16_u16(a)), vreinterpretq_s16_u16(b))
    );
}

primitive! {
    /// The first half of the bytes are `a`'s lanes in order, and the rest is anything. `b` must be `a`.
    fn narrow(simd, a, b) {
        a.relaxed_narrow(b).bitcast()
    }
    x86: _mm_packus_epi16,
        |a, b| _mm256_permute4x64_epi64::<0b1000>(_mm256_packus_epi16(a, b)),
        |a, _: __m512i| _mm512_castsi256_si512(_mm512_cvtepi16_epi8(a));
    neon: |a, b| vreinterpretq_u16_u8(vmovn_high_u16(vmovn_u16(a), b));
}

#[inline(always)]
fn pack<S: Simd>(simd: S, a: S::u16s, b: S::u16s, low: i16, high: i16) -> S::u16s {
    let byte = |at: usize| ([a, b][at / 8 % 2][at / 16 * 8 + at % 8] as i16).clamp(low, high) as u8;
    S::u8s::from_fn(simd, byte).bitcast()
}

/// `a + (b − a) · fraction / 2¹⁵`, rounded. All three must be below 2¹⁵.
#[inline(always)]
pub fn interpolate<S: Simd>(simd: S, a: S::u16s, b: S::u16s, fraction: S::u16s) -> S::u16s {
    a + mul_round(simd, b - a, fraction)
}
