//! The tests that compile GLSL.

mod analysis;
mod arrays;
mod floats;
mod fusion;
mod graphs;
mod integers;
mod layouts;
mod lifetimes;
mod model;
mod model_rows;
mod number;
mod numbers;
mod random;
mod random_calls;

use ashsift::Gpu;
use ashsift::unstable::{DeviceKind, Tuning};

use crate::support::{lowered, with_gpu};

/// Runs `test` with the kernels of a GPU and with those of a CPU, whichever the device is.
fn with_each_tuning(test: impl Fn(&Gpu)) {
    with_gpu(|gpu| {
        let is_cpu = gpu.capabilities().fitted_tuning().is_serial();
        let column = Tuning::of(if is_cpu { DeviceKind::Hopper } else { DeviceKind::Software });
        // A CPU driver refuses Hopper's long chains.
        let other = column.with("look_back.enabled=0").unwrap();
        test(gpu);
        test(&lowered(gpu, |capabilities| capabilities.with_tuning(other)));
    });
}
