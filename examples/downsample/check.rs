//! The same filter on the CPU, written to be plainly right.

use anyhow::{Result, ensure};

pub fn check(points: &[[f32; 3]], size: f32, means: &[[f32; 3]], counts: &[u32]) -> Result<()> {
    // Adding 0 makes the two zeros one.
    let voxel = |position: f32| (position / size).floor().min(if position < 0.0 { -1.0 } else { f32::MAX }) + 0.0;
    let finite = points.iter().filter(|point| point.iter().all(|own| own.is_finite()));
    let mut placed: Vec<_> = finite.map(|point| (point.map(voxel), *point)).collect();
    placed.sort_unstable_by(|a, b| a.0.partial_cmp(&b.0).expect("no voxel is NaN"));

    let voxels = placed.chunk_by(|a, b| a.0 == b.0);
    let (got, want) = (counts.len(), voxels.clone().count());
    ensure!(got == want && means.len() == want, "the GPU found {got} voxels, but the CPU {want}");
    for ((own, got), &count) in voxels.zip(means).zip(counts) {
        ensure!(count as usize == own.len(), "the voxel {:?} has {} points, not {count}", own[0].0, own.len());
        let want =
            [0, 1, 2].map(|axis| own.iter().map(|point| f64::from(point.1[axis])).sum::<f64>() / own.len() as f64);
        // The mean's own rounding, and that of the points' distances from it.
        let room = |want: f64| 2e-7 * want.abs() + 1e-5 * f64::from(size) + f64::from(f32::MIN_POSITIVE);
        let is_near = got.iter().zip(want).all(|(&got, want)| (f64::from(got) - want).abs() <= room(want));
        ensure!(is_near, "the voxel {:?} has the mean {want:?}, not {got:?}", own[0].0);
    }
    Ok(())
}
