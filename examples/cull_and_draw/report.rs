//! Prints what the frames cost, and checks the counts that it lists against the CPU.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::frames::{Cost, Draws, Frame};
use crate::scene::Rock;

/// Frames before these last ones only count towards the medians.
const LISTED_FRAMES: usize = 8;

pub fn check_and_print(frames: &[Frame], costs: &[Cost], draws: &Draws<'_>, moments: &[Vec<Rock>]) -> Result<()> {
    println!("frame  instances    visible   GPU time   CPU time   by level");
    for (number, (frame, cost)) in frames.iter().zip(costs).enumerate().skip(frames.len().saturating_sub(LISTED_FRAMES))
    {
        let levels = draws.instance_counts(number);
        let visible: u32 = levels.iter().sum();
        println!(
            "{number:5} {:10} {visible:10} {:>10.1?} {:>10.1?}   {levels:?}",
            frame.count,
            cost.gpu.total(),
            cost.cpu
        );
        check_count(frame, &moments[frame.moment], visible as usize)?;
    }
    let operations = costs[0].gpu.operations().enumerate().map(|(index, (name, _))| {
        format!("{name} {:.1?}", median(costs.iter().filter_map(|cost| Some(cost.gpu.operations().nth(index)?.1))))
    });
    println!(
        "Culling takes {:.1?} on the GPU ({}) and {:.1?} on the CPU in the median frame.",
        median(costs.iter().map(|cost| cost.gpu.total())),
        operations.collect::<Vec<_>>().join(", "),
        median(costs.iter().map(|cost| cost.cpu)),
    );
    Ok(())
}

/// A rock that only grazes the frustum may go either way, because devices round differently.
fn check_count(frame: &Frame, rocks: &[Rock], visible: usize) -> Result<()> {
    let frustum = frame.frustum;
    let reaching = |least| rocks[..frame.count as usize].iter().filter(|rock| rock.reach(&frustum) > least).count();
    let expected = reaching(1e-5)..=reaching(-1e-5);
    ensure!(expected.contains(&visible), "the GPU found {visible} visible instances, and the CPU {expected:?}");
    Ok(())
}

fn median(times: impl Iterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.collect();
    times.sort();
    times[times.len() / 2]
}
