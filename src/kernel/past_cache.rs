//! Writes that go straight to main memory.
//!
//! An ordinary write first reads its cache line, and then pushes other lines out. For a batch that is
//! too large to stay in the cache, both are a waste. Only x86-64 has these writes in stable Rust.

/// Other threads may see these writes only after a fence, which dropping this makes. So it must be
/// dropped before the memory is used again in any way.
pub(crate) struct PastCache(());

impl PastCache {
    pub fn begin() -> Option<Self> {
        cfg!(target_arch = "x86_64").then(|| Self(()))
    }

    #[inline(always)]
    pub fn copy(&self, from: &[f32], to: &mut [f32]) {
        #[cfg(not(target_arch = "x86_64"))]
        to.copy_from_slice(from);
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{__m128, _mm_stream_ps};
            let (head, vectors, tail) = bytemuck::pod_align_to_mut::<f32, __m128>(to);
            let (from_head, from) = from.split_at(head.len());
            let (from_vectors, from_tail) = from.as_chunks::<4>();
            for (vector, &values) in vectors.iter_mut().zip(from_vectors) {
                #[expect(unsafe_code)]
                // SAFETY: `vector` is aligned and ours to write, and the fence comes before its next use.
                unsafe {
                    _mm_stream_ps(std::ptr::from_mut(vector).cast(), bytemuck::cast(values));
                }
            }
            head.iter_mut()
                .zip(from_head)
                .chain(tail.iter_mut().zip(from_tail))
                .for_each(|(to, from)| *to = *from);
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
