//! Copies a batch into fresh memory that someone else will own.

pub(crate) fn to_vec<T: Copy>(values: &[T]) -> Vec<T> {
    let mut copy = Vec::with_capacity(values.len());
    prefer_huge_pages(copy.spare_capacity_mut());
    copy.extend_from_slice(values);
    copy
}

#[cfg(feature = "tch")]
pub(crate) fn fill_fresh<T: Copy>(memory: &mut [std::mem::MaybeUninit<T>], values: &[T]) {
    prefer_huge_pages(memory);
    memory.write_copy_of_slice(values);
}

/// Allocators take large blocks straight from the system, and the first write to each small page
/// then costs several times the copy itself. It is a hint, which some kernels refuse.
pub(crate) fn prefer_huge_pages<T>(_memory: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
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

#[cfg(test)]
mod tests {
    #[test]
    fn copies_are_whole_below_and_above_a_huge_page() {
        for len in [0, 1, 1 << 19, (1 << 21) + 3] {
            let values: Vec<u32> = (0..len).collect();
            assert!(super::to_vec(&values) == values, "length {len}");
        }
    }
}
