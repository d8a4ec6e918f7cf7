//! Reusable memory that starts on a cache line, so that no vector store straddles two.

use bytemuck::Pod;

/// The bytes in a cache line, and in the widest vector.
pub(crate) const LINE: usize = 64;
pub(crate) const HUGE_PAGE: usize = 2 << 20;

#[derive(Default)]
pub(crate) struct LineBytes {
    bytes: Vec<u8>,
    len: usize,
}

impl LineBytes {
    /// Keeps the allocation if it is large enough, and its contents. `None` if there is no memory.
    #[inline]
    pub fn set_len(&mut self, len: usize) -> Option<()> {
        if len > 0 && self.bytes.len() < len + LINE {
            // Fresh zeroed pages cost nothing until they are written.
            self.bytes = bytemuck::allocation::try_zeroed_vec(len + LINE).ok()?;
        }
        self.len = len;
        Some(())
    }

    /// Working space for `len` values, which holds whatever was there before.
    #[inline]
    pub fn room<T: Pod>(&mut self, len: usize) -> &mut [T] {
        self.set_len(len * size_of::<T>()).expect("there is memory for one picture");
        bytemuck::cast_slice_mut(self.get_mut())
    }

    #[inline]
    fn start(&self) -> usize {
        self.bytes.as_ptr().align_offset(LINE).min(self.bytes.len())
    }

    #[inline]
    pub fn get(&self) -> &[u8] {
        &self.bytes[self.start()..][..self.len]
    }

    #[inline]
    pub fn get_mut(&mut self) -> &mut [u8] {
        let start = self.start();
        &mut self.bytes[start..][..self.len]
    }
}

/// Allocators take large blocks straight from the system, and the first write to each small page
/// then costs several times as much as filling it. It is a hint, which some kernels refuse.
pub(crate) fn prefer_huge_pages<T>(_memory: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        let start = _memory.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let len = size_of_val(_memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if len > 0 {
            #[expect(unsafe_code)]
            // SAFETY: The range lies within `_memory`, and this advice changes none of its contents.
            unsafe {
                libc::madvise(start.add(skipped).cast(), len, libc::MADV_HUGEPAGE);
            }
        }
    }
}
