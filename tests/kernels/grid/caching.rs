//! What is compiled again, what is not, and what that keeps.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ashsift::{Flags, Gpu, Graph, Kernel, Program, Shape};

use crate::support::{lowered, with_gpu};

thread_local! {
    /// Bytes that this thread has allocated, less those that it has freed.
    static HEAP_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.set(HEAP_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP_BYTES.set(HEAP_BYTES.get() - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Builds a kernel with each kind of argument, and returns the shaders and pipelines made so far.
fn build(gpu: &Gpu, grid: impl Into<Shape>, len: usize, options: impl FnOnce(Kernel) -> Kernel) -> [u64; 2] {
    let mut graph = Graph::new("test", gpu.capabilities());
    let (colors, table) = (graph.transient::<f32>("colors", len * 3).unwrap(), len % 1000);
    let (lookup, count) = (graph.import::<f32>("lookup", table).unwrap(), graph.parameter("count").unwrap());
    let flags = Flags::packed(graph.transient("flags", len / 32 + 2).unwrap(), len % 32, len).unwrap();
    let kernel = Kernel::new(&format!("size {len}"), grid, "color *= lookup(cell.xy); bright = color.r > 1;");
    let kernel = kernel.update("color", colors).channels("color", 3).output_flags("bright", flags);
    graph.add(options(kernel.input_array("lookup", lookup).shape("lookup", table).limited_by(count))).unwrap();
    Program::new(gpu, graph).unwrap();
    [gpu.stats().shaders_compiled, gpu.stats().pipelines_created]
}

#[test]
fn a_kernel_rebuilt_at_another_size_compiles_nothing() {
    with_gpu(|gpu| {
        let gpu = &lowered(gpu, |capabilities| capabilities.with_buffer_bytes(1 << 22));
        let first = build(gpu, 0, 0, |kernel| kernel);
        assert_eq!(first[0], 1);
        assert_eq!(build(gpu, 7, 7, |kernel| kernel), first);
        assert_eq!(build(gpu, [1921, 1081], 1921 * 1081, |kernel| kernel), first);
        assert_eq!(build(gpu, [5, 25, 4], 500, |kernel| kernel), first);
    });
}

#[test]
fn constants_and_constant_grids_make_pipelines_but_compile_no_glsl() {
    with_gpu(|gpu| {
        let [shaders, pipelines] = build(gpu, 8, 8, |kernel| kernel.constant("GAIN", 1.0f32));
        assert_eq!(build(gpu, 8, 8, |kernel| kernel.constant("GAIN", 2.0f32)), [shaders, pipelines + 1]);
        for (len, made) in [(8, 2), (9, 3), (8, 3)] {
            let counts = build(gpu, len, len, |kernel| kernel.constant("GAIN", 1.0f32).constant_grid());
            assert_eq!(counts, [shaders, pipelines + made]);
        }
    });
}

#[test]
fn threads_that_build_one_kernel_at_once_compile_it_once() {
    with_gpu(|gpu| {
        std::thread::scope(|scope| {
            (1..=8).for_each(|len| _ = scope.spawn(move || build(gpu, len, len, |kernel| kernel)))
        });
        assert_eq!(gpu.stats().shaders_compiled, 1);
    });
}

#[test]
fn a_thousand_different_kernels_fill_the_cache_and_then_take_no_more_memory() {
    with_gpu(|gpu| {
        let compile = |number: u32| {
            let mut graph = Graph::new("test", gpu.capabilities());
            let value = graph.import::<u32>("value", 1).unwrap();
            graph.add(Kernel::new("store", 1, &format!("value = {number};")).output("value", value)).unwrap();
            (Program::new(gpu, graph).unwrap(), value)
        };
        let (oldest, value) = compile(10_000);
        let held_after = |numbers: std::ops::Range<u32>| {
            numbers.for_each(|number| drop(compile(10_000 + number)));
            (gpu.stats().cached_pipelines, HEAP_BYTES.get())
        };
        let (full, later) = (held_after(1..600), held_after(600..1000));
        assert_eq!((gpu.stats().shaders_compiled, full.0), (1000, later.0));
        // One kernel's source is over 2 KiB, so this leaves room only for a hash table to rehash.
        assert!(later.1 - full.1 < 400 * 256, "the heap grew by {} bytes", later.1 - full.1);

        let buffer = gpu.buffer(1).unwrap();
        oldest.job().unwrap().bind(value, &buffer).unwrap().run().unwrap();
        assert_eq!(buffer.read().unwrap(), [10_000], "a program outlives its place in the cache");
    });
}
