//! Writes that go straight to main memory.
//!
//! An ordinary write first reads its cache line, and then pushes other lines out. For a batch that is
//! too large to stay in the cache, both are a waste. Only x86-64 has these writes in stable Rust.

use fearless_simd::Simd;

/// Other threads may see these writes only after a fence, which dropping this makes. So it must be
/// dropped before the memory is used again in any way.
pub(crate) struct PastCache(());

impl PastCache {
    pub fn begin() -> Option<Self> {
        cfg!(target_arch = "x86_64").then(|| Self(()))
    }

    /// `to` must start on a cache line and fill whole lines.
    #[inline(always)]
    pub fn copy<S: Simd>(&self, _simd: S, from: &[f32], to: &mut [f32]) {
        #[cfg(not(target_arch = "x86_64"))]
        to.copy_from_slice(from);
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::*;

            use fearless_simd::Level;
            macro_rules! stream {
                ($vector:ty, $write:ident) => {
                    let from = bytemuck::cast_slice(from).chunks_exact(size_of::<$vector>());
                    for (to, from) in bytemuck::cast_slice_mut::<_, $vector>(to).iter_mut().zip(from) {
                        let (to, vector) =
                            (std::ptr::from_mut(to).cast(), bytemuck::pod_read_unaligned(from));
                        #[expect(unsafe_code)]
                        // SAFETY: The CPU has this level, `to` is aligned and ours, and the fence comes
                        // before its next use.
                        unsafe {
                            $write(to, vector)
                        };
                    }
                };
            }
            match _simd.level() {
                Level::Avx512(_) => {
                    stream!(__m512, _mm512_stream_ps);
                }
                Level::Avx2(_) => {
                    stream!(__m256, _mm256_stream_ps);
                }
                _ => {
                    stream!(__m128, _mm_stream_ps);
                }
            }
        }
    }
}

impl Drop for PastCache {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
            fearless_simd::kernel!(
                fn fence(_sse2: Sse2) {
                    std::arch::x86_64::_mm_sfence();
                }
            );
            fence(sse2);
        }
    }
}
