//! Kernels from GLSL, which need the `shaderc` feature.

mod addresses;
mod arrays;
mod bundles;
mod caching;
mod cells;
mod debugging;
mod elements;
mod errors;
mod flags;
mod images;
mod includes;
mod modules;
mod numbers;
mod text;
mod workgroups;

use ashsift::unstable::{DeviceKind, Tuning};
use ashsift::{Gpu, impl_element};
use bytemuck::{Pod, Zeroable};

use crate::support::rig::Cut;
use crate::support::{lowered, with_gpu};

/// Runs `test` as the device is tuned, and again as a GPU runs a large grid: several cells for
/// each thread, vectors, and stores through shared memory.
fn with_each_tuning(test: impl Fn(&Gpu)) {
    with_gpu(|gpu| {
        test(gpu);
        test(&with_rows(gpu));
    });
}

fn with_rows(gpu: &Gpu) -> Gpu {
    let tuning = Tuning::of(DeviceKind::Other).with("grid.threads=64, grid.cells=3, grid.min_groups=0").unwrap();
    lowered(gpu, |capabilities| capabilities.with_tuning(tuning))
}

/// Chunks that start at `at`, the first of them `misalignment` words past an aligned address.
fn cut(at: &[usize], misalignment: usize) -> Cut {
    Cut { at: at.to_vec(), misalignment, separate_imports: misalignment % 2 == 1 }
}

/// 28 bytes in Rust, and 32 in std430.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    velocity: [f32; 3],
    life: f32,
}

impl_element!(Particle { position, velocity, life });

/// Small whole numbers, so that float arithmetic on them is exact.
fn particles(len: usize) -> Vec<Particle> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut next = move || random.i32(-50..50) as f32;
    let particle =
        |_| Particle { position: [next(), next(), next()], velocity: [next(), next(), next()], life: next() };
    (0..len).map(particle).collect()
}
