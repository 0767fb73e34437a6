//! The filter itself, as table calls.

use anyhow::{Result, ensure};
use ashsift::{Gpu, Table};

/// For each occupied voxel, in order of x, then y, then z: the mean of its points, and their number.
pub struct Voxels {
    pub means: Table,
    pub counts: Table,
}

/// `points` has rows of three `f32`. The result is evaluated, and stays on the GPU.
pub fn downsample(gpu: &Gpu, points: &Table, size: f32) -> Result<Voxels> {
    let points = points.filter(&points.is_finite().equal_all([1; 3]));

    // Whole floats are the keys, since the quotients can exceed any integer type. One that is too
    // small for f32 is zero, but its point may still lie below zero.
    let floors = (&points / size).floor();
    let voxels = points.lt(0).select(floors.minimum(-1), &floors);

    let groups = points.group_by(&voxels);
    let (means, counts, fits) = (groups.mean(), groups.count(), voxels.is_finite().equal_all([1; 3]).all());
    Table::evaluate_all(gpu, [&means, &counts, &fits])?;
    ensure!(fits.item::<u32>(gpu)? == 1, "the voxel size {size:e} is too small: a position divided by it exceeds f32");
    Ok(Voxels { means, counts })
}
