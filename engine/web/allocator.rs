//! Rust allocates with the C library, whose blocks all have the alignment that the sandbox counts on.

use std::alloc::{GlobalAlloc, Layout};

/// That of every block from wasi-libc's `malloc`.
const ALIGN: usize = 16;

unsafe extern "C" {
    fn aligned_alloc(align: usize, size: usize) -> *mut u8;
    fn realloc(block: *mut u8, size: usize) -> *mut u8;
    fn free(block: *mut u8);
}

struct Malloc;

#[global_allocator]
static MALLOC: Malloc = Malloc;

// SAFETY: each block comes from the C library with at least the alignment asked, and goes back to it.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { aligned_alloc(layout.align().max(ALIGN), layout.size()) }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { free(block) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            if layout.align() <= ALIGN {
                return realloc(block, size);
            }
            let fresh = aligned_alloc(layout.align(), size);
            if !fresh.is_null() {
                fresh.copy_from_nonoverlapping(block, layout.size().min(size));
                free(block);
            }
            fresh
        }
    }
}
