//! Times cases with criterion, and two at a time for a ratio.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use criterion::{Criterion, SamplingMode};

/// Does its work once, and says how long the part that counts took.
pub type Case<'a> = &'a mut dyn FnMut() -> Result<Duration>;

/// Dropping what `work` makes does not count.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    let _made = black_box(work()?);
    Ok(start.elapsed())
}

pub fn bench(criterion: &mut Criterion, name: &str, case: Case<'_>) {
    let mut group = criterion.benchmark_group("overhead");
    group.sampling_mode(SamplingMode::Flat).sample_size(20).bench_function(name, |bencher| {
        bencher.iter_custom(|runs| (0..runs).map(|_| case().expect("the case runs")).sum());
    });
}

/// Benches both, and describes the first one's time as a multiple of the second's. For that they
/// take turns, so that whatever else the machine does slows both alike.
pub fn compare(
    criterion: &mut Criterion,
    (name, case): (&str, Case<'_>),
    (other, base): (&str, Case<'_>),
) -> Result<String> {
    const LEAST_TURNS: usize = 30;
    const LEAST_TIME: Duration = Duration::from_secs(1);

    bench(criterion, name, case);
    bench(criterion, &format!("{name}: {other}"), base);
    let (start, mut times) = (Instant::now(), [Vec::new(), Vec::new()]);
    while times[0].len() < LEAST_TURNS || start.elapsed() < LEAST_TIME {
        times[0].push(warm(case)?);
        times[1].push(warm(base)?);
    }
    let [time, base_time] = times.map(|mut times| {
        times.sort();
        // Interruptions only ever add time, and on a busy machine they reach the median.
        times[times.len() / 10]
    });
    let ratio = time.div_duration_f64(base_time);
    Ok(format!("{name:<52} {time:>9.2?}   {other:<12} {base_time:>9.2?}   ratio {ratio:5.2}"))
}

/// The second of two runs, which finds the caches as the case itself leaves them.
fn warm(case: Case<'_>) -> Result<Duration> {
    case()?;
    case()
}
