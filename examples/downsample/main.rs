//! A voxel-grid filter: one point for each occupied voxel of a point cloud. Start at `filter.rs`.

mod check;
mod filter;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use ashsift::{Gpu, Table};
use bytemuck::{Pod, Zeroable};
use pico_args::Arguments;

use crate::filter::downsample;

const USAGE: &str = "\
Usage: downsample [FILE.ply] [OPTIONS]

Replaces the points in each voxel by their mean, and checks that against the CPU.

  --voxel SIZE     a voxel's side; needed with a file, and else 1
  --out OUT.ply    downsampled.ply
  --points N       with no file, so many random points in a cube of side 100; 100000
  --time           also times it, with and without the upload";

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
struct Point([f32; 3]);

impl ply_support::Vertex for Point {
    const NEEDED: &[&str] = &["x", "y", "z"];

    fn field(&mut self, name: &str) -> Option<&mut f32> {
        Self::NEEDED.iter().position(|own| *own == name).map(|axis| &mut self.0[axis])
    }
}

fn main() -> Result<()> {
    let mut arguments = Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    run(arguments, Gpu::headless)
}

fn voxel_size(text: &str) -> Result<f32> {
    let size: f32 = text.trim().parse()?;
    ensure!(size.is_normal() && size > 0.0, "the voxel size must be positive, from 1.2e-38 to 3.4e38");
    Ok(size)
}

fn run(mut arguments: Arguments, gpu: impl FnOnce() -> ashsift::Result<Gpu>) -> Result<()> {
    let path = |text: &std::ffi::OsStr| anyhow::Ok(PathBuf::from(text));
    let (size, count) =
        (arguments.opt_value_from_fn("--voxel", voxel_size)?, arguments.opt_value_from_str("--points")?);
    let out = arguments.opt_value_from_str::<_, PathBuf>("--out")?.unwrap_or("downsampled.ply".into());
    let (is_timed, file) = (arguments.contains("--time"), arguments.opt_free_from_os_str(path)?);
    let options =
        file.iter().map(|file| file.as_os_str().to_owned()).filter(|own| own.as_encoded_bytes().starts_with(b"--"));
    if let Some(extra) = options.chain(arguments.finish()).next() {
        bail!("unexpected argument {extra:?}\n\n{USAGE}");
    }
    let (points, size) = match &file {
        Some(file) => {
            let size = size.context("--voxel SIZE is needed, in the units of the file")?;
            ensure!(count.is_none(), "--points makes a cloud, so it cannot go with a file");
            ensure!(!same_file::is_same_file(file, &out).unwrap_or(false), "--out would overwrite the input");
            (bytemuck::cast_vec(ply_support::read::<Point>(file)?.vertices), size)
        }
        None => (cube(count.unwrap_or(100_000)), size.unwrap_or(1.0)),
    };

    let gpu = gpu()?;
    let voxels = downsample(&gpu, &Table::from_rows(&points), size)?;
    let (means, counts) = (voxels.means.read(..)?, voxels.counts.read(..)?);
    check::check(&points, size, &means, &counts)?;
    save(&out, &means, &counts).with_context(|| format!("cannot write {}", out.display()))?;

    let dropped = points.len() - counts.iter().map(|&count| count as usize).sum::<usize>();
    println!(
        "{}: {} points, of which {dropped} are not finite, lie in {} voxels.",
        gpu.name(),
        points.len(),
        counts.len()
    );
    println!("The CPU agrees. Wrote {}.", out.display());
    if is_timed { time(&gpu, &points, size) } else { Ok(()) }
}

fn cube(count: usize) -> Vec<[f32; 3]> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| [(); 3].map(|()| random.f32() * 100.0 - 50.0)).collect()
}

/// Wall time until the result is on the GPU. The pipelines exist by now.
fn time(gpu: &Gpu, points: &[[f32; 3]], size: f32) -> Result<()> {
    let uploaded = gpu.upload(points)?;
    for (label, uploads) in [("With the upload", true), ("Without", false)] {
        let once = |_| {
            let table = if uploads { Table::from_rows(points) } else { Table::from_buffer(&uploaded) };
            let start = Instant::now();
            downsample(gpu, &table, size).map(|_voxels| start.elapsed())
        };
        let mut times = (0..9).map(once).collect::<Result<Vec<_>>>()?;
        times.sort_unstable();
        println!("{label}: {:.1?}, the median of {}", times[times.len() / 2], times.len());
    }
    Ok(())
}

fn save(path: &Path, means: &[[f32; 3]], counts: &[u32]) -> std::io::Result<()> {
    let properties = "property float x\nproperty float y\nproperty float z\nproperty uint count";
    let header =
        format!("ply\nformat binary_little_endian 1.0\nelement vertex {}\n{properties}\nend_header\n", counts.len());
    let words = means.iter().zip(counts).flat_map(|(mean, &count)| mean.map(f32::to_bits).into_iter().chain([count]));
    std::fs::write(path, Vec::from_iter(header.bytes().chain(words.flat_map(u32::to_le_bytes))))
}
