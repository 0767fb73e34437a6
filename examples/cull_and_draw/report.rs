//! Prints what the frames cost, and checks the counts that it lists against the CPU.

use std::time::Duration;

use anyhow::{Result, ensure};
use ashsift::Timings;

use crate::frames::{Cost, Draws, Frame};
use crate::scene::Rock;

/// Frames before these last ones only count towards the medians.
const LISTED_FRAMES: usize = 8;

pub fn check_and_print(frames: &[Frame], costs: &[Cost], draws: &Draws<'_>, moments: &[Vec<Rock>]) -> Result<()> {
    let total = |cost: &Cost| cost.gpu.iter().map(Timings::total).sum::<Duration>();
    println!("frame  instances      drawn   occluded   GPU time   CPU time   by level");
    for (frame, cost) in frames.iter().zip(costs).skip(frames.len().saturating_sub(LISTED_FRAMES)) {
        let (levels, removed) = (draws.instance_counts(frame), draws.removed(frame));
        let (Frame { number, count, .. }, drawn) = (frame, levels.iter().sum::<u32>());
        println!(
            "{number:5} {count:10} {drawn:10} {removed:10} {:>10.1?} {:>10.1?}   {levels:?}",
            total(cost),
            cost.cpu
        );
        check_count(frame, &moments[frame.moment], (drawn + removed) as usize)?;
    }
    let (gpu, cpu) = (median(costs.iter().map(total)), median(costs.iter().map(|cost| cost.cpu)));
    println!("Culling takes {gpu:.1?} on the GPU and {cpu:.1?} on the CPU in the median frame.");
    for (phase, timings) in costs[0].gpu.iter().enumerate() {
        let operations = timings.operations().enumerate().map(|(index, (name, _))| {
            format!(
                "{name} {:.1?}",
                median(costs.iter().filter_map(|cost| Some(cost.gpu[phase].operations().nth(index)?.1)))
            )
        });
        println!("Phase {}: {}.", phase + 1, operations.collect::<Vec<_>>().join(", "));
    }
    Ok(())
}

/// A rock that only grazes the frustum may go either way, because devices round differently.
fn check_count(frame: &Frame, rocks: &[Rock], visible: usize) -> Result<()> {
    let frustum = frame.frustum;
    let reaching = |least| rocks[..frame.count as usize].iter().filter(|rock| rock.reach(&frustum) > least).count();
    let expected = reaching(1e-5)..=reaching(-1e-5);
    ensure!(expected.contains(&visible), "the GPU found {visible} instances in the frustum, and the CPU {expected:?}");
    Ok(())
}

fn median(times: impl Iterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.collect();
    times.sort();
    times[times.len() / 2]
}
