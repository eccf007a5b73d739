//! Ends the program with a message when memory runs out. Rust would abort it.

#![allow(unsafe_code, reason = "stable Rust has no other hook for a failed allocation")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

struct Reporting;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

// SAFETY: every call goes to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for Reporting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        or_exit(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        or_exit(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(block, layout) }
    }
}

fn or_exit(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        // Held to the end, so that only one thread reports.
        let mut stderr = std::io::stderr().lock();
        let _ = writeln!(
            stderr,
            "error: out of memory: the system refused another {} MB; free some, or split or \
             simplify the input",
            size.div_ceil(1_000_000)
        );
        // SAFETY: it has no preconditions. Unlike `exit`, it runs no driver's handlers.
        unsafe { libc::_exit(1) }
    }
    block
}
