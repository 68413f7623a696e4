//! Hints to the processor and the system about memory. They have no effect on any result.

/// Starts to bring a value's first cache line in.
#[inline(always)]
pub(crate) fn fetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// The same for every line of a value.
#[inline(always)]
pub(crate) fn fetch_whole<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of::<T>()).step_by(64).chain([size_of::<T>() - 1]) {
        fetch(start.wrapping_add(offset));
    }
}

/// The first line of an item, which need not exist.
#[inline(always)]
pub(crate) fn fetch_item<T>(items: &[T], index: usize) {
    fetch(items.as_ptr().wrapping_add(index));
}

/// Adds an item to an array that is read at random. A large one goes on huge pages, or nearly
/// every read would also miss the processor's table of pages.
#[inline]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) {
    if items.len() == items.capacity() {
        let mut larger = Vec::with_capacity((2 * items.len()).max(4));
        ask_for_huge_pages(&mut larger);
        larger.append(items);
        *items = larger;
    }
    items.push(item);
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(unused: &mut Vec<T>) {
    const HUGE_PAGE: usize = 2 << 20;
    let room = unused.spare_capacity_mut();
    let (start, size) = (room.as_mut_ptr().cast::<u8>(), size_of_val(room));
    let skipped = start.align_offset(HUGE_PAGE);
    if let Some(left) = size.checked_sub(skipped).filter(|&left| left >= HUGE_PAGE) {
        // Small pages that the allocator has used before would stay small, so they are given back.
        for advice in [libc::MADV_HUGEPAGE, libc::MADV_DONTNEED] {
            // SAFETY: the range is within the vector's own block, and holds no item yet.
            unsafe { libc::madvise(start.add(skipped).cast(), left - left % HUGE_PAGE, advice) };
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut Vec<T>) {}
