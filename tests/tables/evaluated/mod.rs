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
        // A CPU driver needs tickets and small filters, and SwiftShader would take too long to compile those.
        let tiles = if is_cpu && gpu.capabilities().fitted_tuning().table.words > 1 { 600 } else { 0 };
        let changes = format!("board.tickets=1, board.polls=4, select.threads=8, select.rows=5, select.tiles={tiles}");
        let other = column.with(&changes).unwrap();
        test(gpu);
        test(&lowered(gpu, |capabilities| capabilities.with_tuning(other)));
    });
}
