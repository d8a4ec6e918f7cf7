//! The instruction set as a value that users can see and choose.

use std::fmt;

use fearless_simd::{Level, Simd, dispatch};

/// The vector instructions that the kernel runs on. All give the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// x86 with AVX-512, from Ice Lake and Zen 4 on.
    Avx512,
    /// x86 with AVX2.
    Avx2,
    /// x86 with SSE4.2.
    Sse42,
    /// Any 64-bit x86.
    Sse2,
    /// Any 64-bit Arm.
    Neon,
    /// Any other processor.
    Portable,
}

impl InstructionSet {
    /// The sets that this CPU and this build can run, fastest first. A loader takes the first.
    pub fn available() -> Vec<Self> {
        let all = [Self::Avx512, Self::Avx2, Self::Sse42, Self::Sse2, Self::Neon, Self::Portable];
        all.into_iter().filter(|set| set.level().is_some()).collect()
    }

    pub(super) fn level(self) -> Option<Level> {
        let best = Level::new();
        let level = match self {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => Level::Avx2(best.as_avx2()?),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse42 => Level::Sse4_2(best.as_sse4_2()?),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse2 => Level::Sse2(best.as_sse2()?),
            _ => best,
        };
        (Self::of(level) == self).then_some(level)
    }

    /// What really runs for `level`: a build with `target-cpu` flags has no code for lower ones.
    pub(super) fn of(level: Level) -> Self {
        match dispatch!(level, simd => simd.level()) {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => Self::Avx512,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => Self::Avx2,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => Self::Sse42,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => Self::Sse2,
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => Self::Neon,
            _ => Self::Portable,
        }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Avx512 => "AVX-512",
            Self::Avx2 => "AVX2",
            Self::Sse42 => "SSE4.2",
            Self::Sse2 => "SSE2",
            Self::Neon => "NEON",
            Self::Portable => "portable",
        })
    }
}
