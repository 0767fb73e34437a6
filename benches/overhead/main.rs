//! What ashsift costs on the CPU: for each graph, each job and each frame.
//!
//! `cargo bench --bench overhead` takes criterion's arguments. After criterion's own results it
//! prints the ratios to hand-written Vulkan, and those between planning 10,000 nodes and 1,000.

mod by_hand;
mod chain;
mod measure;
mod planning;

use std::time::Duration;

use anyhow::Result;
use ashsift::raw::DeviceOptions;
use ashsift::{Gpu, Program};
use ashsift_support::vulkan::Context;
use criterion::Criterion;

use crate::by_hand::ByHand;
use crate::chain::{Chain, Ring, WithJob};
use crate::measure::{bench, compare, timed};

fn main() -> Result<()> {
    let mut criterion =
        Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    // Criterion measures only when it is given `--bench`, which a binary run by hand should not need.
    if std::env::args().len() > 1 || std::env::var_os("CARGO").is_some() {
        criterion = criterion.configure_from_args();
    }
    let context = Context::new(false)?;
    let options = DeviceOptions::new().queue(context.queue.handle.clone());
    // SAFETY: the handles belong together, and the context outlives all that is made below.
    let gpu = unsafe {
        Gpu::from_raw(&context.instance.raw, context.physical, &context.device, context.queue.family, options)
    }?;

    set_up(&mut criterion, &gpu)?;
    let mut ratios = frames(&mut criterion, &context, &gpu)?;
    ratios.extend(planning::ratios(&mut criterion, &gpu)?);
    criterion.final_summary();
    println!("\nTenth percentiles of alternating runs, on {}:\n{}", gpu.name(), ratios.join("\n"));
    Ok(())
}

/// What is done once, for a graph of ten dispatches whose pipeline is in the cache.
fn set_up(criterion: &mut Criterion, gpu: &Gpu) -> Result<()> {
    let program = Program::new(gpu, Chain::new(gpu)?.graph)?;
    bench(criterion, "build and compile", &mut || timed(|| Ok(Program::new(gpu, Chain::new(gpu)?.graph)?)));
    bench(criterion, "create a job", &mut || timed(|| Ok(program.job()?)));
    Ok(())
}

/// What is done in every frame. The time for resetting, beginning and ending the command buffer
/// is the host's either way, and is left out.
fn frames(criterion: &mut Criterion, context: &Context, gpu: &Gpu) -> Result<Vec<String>> {
    let mut ours = Ring::new(context, WithJob::new(gpu)?)?;
    let mut by_hand = Ring::new(context, ByHand::new(context)?)?;
    ours.check()?;
    by_hand.check()?;

    bench(criterion, "rebind", &mut || ours.time_rebind());
    let ratios = vec![
        compare(
            criterion,
            ("rebind and record", &mut || ours.time_frame(true)),
            ("by hand", &mut || by_hand.time_frame(true)),
        )?,
        compare(criterion, ("record", &mut || ours.time_frame(false)), ("by hand", &mut || by_hand.time_frame(false)))?,
        compare(
            criterion,
            ("resubmit", &mut || ours.recorder.time_resubmit()),
            ("by hand", &mut || by_hand.time_resubmit()),
        )?,
    ];
    Ok(ratios)
}
