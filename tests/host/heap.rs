//! Counts what each thread takes from Rust's heap. Drivers and layers have heaps of their own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub allocations: usize,
    /// Allocated, less freed.
    pub bytes: isize,
}

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(Usage { allocations: 0, bytes: 0 }) };
}

/// What this thread takes during `action`.
pub fn usage_of(action: impl FnOnce()) -> Usage {
    let before = USAGE.get();
    action();
    let after = USAGE.get();
    Usage { allocations: after.allocations - before.allocations, bytes: after.bytes - before.bytes }
}

struct Counting;

#[global_allocator]
static COUNTING: Counting = Counting;

fn count(allocations: usize, bytes: isize) {
    USAGE.set(Usage { allocations: USAGE.get().allocations + allocations, bytes: USAGE.get().bytes + bytes });
}

// SAFETY: the system's allocator does the work, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, -(layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn the_counter_sees_allocations_growth_and_frees() {
    let mut bytes = Vec::<u8>::new();
    assert_eq!(usage_of(|| bytes.reserve_exact(100)), Usage { allocations: 1, bytes: 100 });
    assert_eq!(usage_of(|| bytes.reserve_exact(300)), Usage { allocations: 1, bytes: 200 });
    assert_eq!(usage_of(|| drop(std::hint::black_box(bytes))), Usage { allocations: 0, bytes: -300 });
}
