//! Times the rounds of a `Repeat` beside the same work unrolled, by the wall clock. A round is one step of a diffusion.

use std::time::Instant;

use anyhow::{Result, ensure};
use ashsift::{Buffer, Gpu, Graph, Job, Kernel, Program, Repeat, View};

const SAMPLES: usize = 15;

/// The loop that ends early does so after this many of its rounds.
const EARLY: [u32; 2] = [24, 5000];

fn step(graph: &mut Graph, side: usize, now: View<f32>, next: View<f32>) -> ashsift::Result<()> {
    let body = "ivec2 at = ivec2(cell); next = 1.0 + 0.25 * (now(at + ivec2(1, 0)) + now(at - ivec2(1, 0)) + now(at + ivec2(0, 1)) + now(at - ivec2(0, 1)));";
    graph.add(Kernel::new("step", [side, side], body).input_array("now", now).output("next", next))
}

/// A job that leaves a field in its buffer.
fn job(
    gpu: &Gpu,
    side: usize,
    build: impl Fn(&mut Graph, &View<f32>) -> ashsift::Result<()>,
) -> Result<(Job, Buffer<f32>)> {
    let (mut graph, field) = (Graph::new("loops", gpu.capabilities()), gpu.buffer(side * side)?);
    graph.fill(&field, 0.0)?;
    build(&mut graph, &field.view())?;
    Ok((Program::new(gpu, graph)?.job()?, field))
}

fn unrolled(gpu: &Gpu, side: usize, rounds: u32) -> Result<(Job, Buffer<f32>)> {
    job(gpu, side, |graph, field| {
        let sides = [field.clone(), graph.transient("next", field.len())?];
        (0..rounds as usize)
            .try_for_each(|round| step(graph, side, sides[round % 2].clone(), sides[1 - round % 2].clone()))
    })
}

/// With `ends_after`, a kernel counts down from that in each round.
fn looped(gpu: &Gpu, side: usize, rounds: u32, can_end: bool, ends_after: Option<u32>) -> Result<(Job, Buffer<f32>)> {
    job(gpu, side, |graph, field| {
        let left = graph.transient("left", 1)?;
        graph.fill(&left, ends_after.unwrap_or(1))?;
        let repeat = Repeat::new(rounds, |graph, round| {
            let (now, next) = round.pair(graph, field)?;
            step(graph, side, now, next)?;
            ends_after.map_or(Ok(()), |_| graph.add(Kernel::new("count", 1, "left--;").update("left", &left)))
        });
        graph.add(if can_end { repeat.until_zero(&left) } else { repeat })
    })
}

/// The median microseconds of each, which take their samples in turn.
fn medians<const N: usize>(
    jobs: &mut [(Job, Buffer<f32>); N],
    run: fn(&mut Job) -> ashsift::Result<()>,
) -> Result<[f64; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..SAMPLES {
        for ((job, _), times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            run(job)?;
            times.push(start.elapsed().as_secs_f64() * 1e6);
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    let sides: Vec<usize> = arguments.values_from_str("--side")?;
    let (gpu, rounds) = (Gpu::headless()?, arguments.opt_value_from_str("--rounds")?.unwrap_or(200));
    println!("device: {}\nMicroseconds for each of {rounds} rounds, and for a whole run of {}", gpu.name(), EARLY[0]);
    println!(
        "{:>6} {:>9} {:>9} {:>9} {:>9} {:>12} {:>12} {:>12}",
        "side", "unrolled", "fixed", "can end", "one cell", "fixed run", "tight bound", "ends early"
    );
    for side in if sides.is_empty() { vec![64] } else { sides } {
        let mut jobs = [
            unrolled(&gpu, side, rounds)?,
            looped(&gpu, side, rounds, false, None)?,
            looped(&gpu, side, rounds, true, None)?,
            unrolled(&gpu, 1, rounds)?,
        ];
        let [plain, fixed, gated, least] =
            medians(&mut jobs, |job| job.submit().and_then(|()| job.wait()))?.map(|us| us / f64::from(rounds));
        let mut runs = [
            looped(&gpu, side, EARLY[0], false, Some(EARLY[0]))?,
            looped(&gpu, side, EARLY[0], true, Some(EARLY[0]))?,
            looped(&gpu, side, EARLY[1], true, Some(EARLY[0]))?,
        ];
        let [whole, tight, early] = medians(&mut runs, Job::run)?;
        for pair in jobs[..3].windows(2).chain(runs.windows(2)) {
            ensure!(pair[0].1.read()? == pair[1].1.read()?, "a loop's result differs from its rival's");
        }
        println!(
            "{side:>6} {plain:>9.2} {fixed:>9.2} {gated:>9.2} {least:>9.2} {whole:>12.0} {tight:>12.0} {early:>12.0}"
        );
    }
    println!("Every result was verified.");
    Ok(())
}
