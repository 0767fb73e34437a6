//! Times `Table::evaluate` on a small table by the wall clock, from building the expression to the
//! end of its submission: with its kernel to compile, and with that cached. Also a first `Program::new`.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ashsift::{Gpu, Graph, Program, Sort, Table};

const ROWS: usize = 1000;
const REPEATS: usize = 200;

type Expression = fn(&Table, f32) -> Table;
type OnCpu = fn([f32; 3], f32) -> Option<[f32; 3]>;

/// Evaluates a new table of new CPU data, and checks it afterwards.
fn time(gpu: &Gpu, expression: Expression, on_cpu: OnCpu, round: usize) -> Result<(Duration, Duration)> {
    let rows: Vec<_> = (round..round + ROWS).map(|row| [row as f32, 1.0, -2.0]).collect();
    let start = Instant::now();
    let table = expression(&Table::from_rows(&rows), round as f32);
    table.evaluate(gpu)?;
    let once = start.elapsed();
    table.evaluate(gpu)?;
    let again = start.elapsed() - once;

    let want: Vec<_> = rows.into_iter().filter_map(|row| on_cpu(row, round as f32)).collect();
    ensure!(table.read::<[f32; 3]>(..)? == want, "{table} is wrong");
    Ok((once, again))
}

fn median_us(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e6
}

fn main() -> Result<()> {
    let gpu = Gpu::headless()?;
    let cases: [(&str, Expression, OnCpu); 3] = [
        ("add (starts the compiler)", |x, k| x + k, |row, k| Some(row.map(|x| x + k))),
        (
            "chain",
            |x, k| (x * 2.0 - k).abs().minimum(500.0),
            |row, k| Some(row.map(|x| (x * 2.0 - k).abs().min(500.0))),
        ),
        ("filter", |x, k| x.filter(&x.swizzle(&[0]).lt(k + 500.0)), |row, k| (row[0] < k + 500.0).then_some(row)),
    ];
    println!("device: {}\n{ROWS} rows of f32x3 from the CPU, in microseconds", gpu.name());
    println!("{:26} {:>10} {:>16} {:>14}", "expression", "first", "with other data", "same table");
    for (name, expression, on_cpu) in cases {
        let (first, _) = time(&gpu, expression, on_cpu, 0)?;
        let pipelines = gpu.stats().pipelines_created;
        let repeats = (1..=REPEATS).map(|round| time(&gpu, expression, on_cpu, round));
        let (repeated, again) = repeats.collect::<Result<(Vec<_>, Vec<_>)>>()?;
        ensure!(gpu.stats().pipelines_created == pipelines, "a repeated evaluation created a pipeline");
        let [first, repeated, again] = [vec![first], repeated, again].map(median_us);
        println!("{name:26} {first:>10.0} {repeated:>16.0} {again:>14.1}");
    }
    let mut graph = Graph::new("sort", gpu.capabilities());
    let (keys, start) = (graph.import::<u32>("keys", 1 << 20)?, Instant::now());
    graph.add(Sort::in_place(keys))?;
    Program::new(&gpu, graph)?;
    println!("{:26} {:>10.0}", "Program::new for a sort", median_us(vec![start.elapsed()]));
    println!("Every result was verified. A driver's own cache on disk shortens the first evaluation.");
    Ok(())
}
