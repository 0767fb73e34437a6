//! Transforms a cloud of interleaved points, keeps those near the origin, and prints their number
//! and their bounding box. The CPU then checks both.
//!
//! Usage: `point_cloud [POINTS]`

use std::num::NonZeroUsize;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ashsift::table::{Format, Layout};
use ashsift::{Gpu, Table};
use bytemuck::{Pod, Zeroable};

const DEFAULT_POINTS: usize = 10_000_000;

/// A rotation about z, as rows, and then a shift.
const ROTATION: [[f32; 3]; 3] = [[0.6, -0.8, 0.0], [0.8, 0.6, 0.0], [0.0, 0.0, 1.0]];
const SHIFT: [f32; 3] = [70.0, -5.0, 2.5];
const RADIUS: f32 = 60.0;

/// A point as a scanner might deliver it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    intensity: u16,
    class: u16,
    position: [f32; 3],
}

#[derive(Debug, PartialEq)]
struct Summary {
    count: u32,
    /// The least and the greatest x, y and z.
    bounds: Vec<[f32; 2]>,
}

fn scan(len: usize) -> Vec<Point> {
    let mut random = fastrand::Rng::with_seed(1);
    let point = |_| Point {
        position: [100.0, 100.0, 10.0].map(|reach| (random.f32() * 2.0 - 1.0) * reach),
        intensity: random.u16(..),
        class: random.u16(..8),
    };
    (0..len).map(point).collect()
}

fn on_gpu(gpu: &Gpu, points: &[Point]) -> Result<Summary> {
    let layout = Layout::new(Format::of::<[f32; 3]>())
        .byte_offset(std::mem::offset_of!(Point, position))
        .byte_stride(size_of::<Point>());
    let positions = Table::new(points, layout.name("positions"))?;

    // One kernel computes the moved points and their mask. Nothing runs until `evaluate_all`.
    let moved = Table::interleave(ROTATION.map(|row| positions.dot(row))) + SHIFT;
    let near = moved.filter(&moved.dot(&moved).lt(RADIUS * RADIUS));
    let bounds = near.extent();

    let vectors = Table::evaluate_all(gpu, [&near, &bounds])?;
    let count = vectors[0].count().context("a filtered table has a count")?.read()?[0];
    Ok(Summary { count, bounds: bounds.read(..)? })
}

/// A table rounds each product and each sum as Rust does, so the two agree exactly.
fn on_cpu(points: &[Point]) -> Summary {
    let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let mut summary = Summary { count: 0, bounds: vec![[f32::INFINITY, f32::NEG_INFINITY]; 3] };
    for point in points {
        let moved = [0, 1, 2].map(|axis| dot(point.position, ROTATION[axis]) + SHIFT[axis]);
        if dot(moved, moved) < RADIUS * RADIUS {
            summary.count += 1;
            for ([least, greatest], value) in summary.bounds.iter_mut().zip(moved) {
                (*least, *greatest) = (least.min(value), greatest.max(value));
            }
        }
    }
    summary
}

fn main() -> Result<()> {
    let len = match std::env::args().nth(1) {
        Some(text) => text.parse::<NonZeroUsize>().context("usage: point_cloud [POINTS], with at least 1")?.get(),
        None => DEFAULT_POINTS,
    };
    let gpu = Gpu::headless()?;
    let most = gpu.capabilities().buffer_bytes() / size_of::<Point>() as u64;
    ensure!(len as u64 <= most, "one buffer of {} holds at most {most} points", gpu.name());
    let points = scan(len);

    let start = Instant::now();
    let summary = on_gpu(&gpu, &points)?;
    println!("{}: {:.0?}, with the upload and compiling", gpu.name(), start.elapsed());
    println!("{} of {len} points lie within {RADIUS} of the origin", summary.count);
    for (axis, [least, greatest]) in ["x", "y", "z"].into_iter().zip(&summary.bounds) {
        println!("  {axis} from {least:.3} to {greatest:.3}");
    }

    let want = on_cpu(&points);
    ensure!(summary == want, "the GPU found {summary:?}, but the CPU {want:?}");
    println!("The CPU agrees.");
    Ok(())
}

#[test]
fn the_gpu_and_the_cpu_agree_on_clouds_of_any_size() {
    ashsift_support::with_gpu(|gpu| {
        for len in [1, 100_003] {
            let points = scan(len);
            assert_eq!(on_gpu(gpu, &points).unwrap(), on_cpu(&points));
        }
    });
    assert!((10_000..50_000).contains(&on_cpu(&scan(100_003)).count));
}
