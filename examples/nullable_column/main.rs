//! Finds where each slot's value lies in the nullable columns of a Parquet file.
//!
//! Parquet stores only the values that are present, and a definition level for every slot.
//! `FlagOffsets` over "this level is the maximum" gives each slot its value's index. One graph is
//! compiled, and every batch of every column runs through it by rebinding.
//!
//! Usage: `nullable_column [FILE.parquet]`

#[cfg(test)]
mod tests;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use arrow_array::{ArrayRef, BooleanArray, Float32Array, Int32Array, RecordBatch};
use ashsift::{Buffer, FlagOffsets, Flags, Gpu, Graph, Import, Job, Parameter, Program};
use parquet_support::{LevelReader, ParquetFile, compare, offsets_on_cpu};

/// The most slots in one run.
const BATCH: usize = 1 << 20;

/// The compiled graph, and the buffers that stay bound to it.
struct Indexer {
    gpu: Gpu,
    job: Job,
    validity: Import<u32>,
    slots: Parameter<u32>,
    offsets: Buffer<u32>,
    /// The values in the column so far. Each run starts from it and adds its own.
    count: Buffer<u32>,
}

impl Indexer {
    fn new(gpu: &Gpu, capacity: usize) -> Result<Self> {
        let mut graph = Graph::new("nullable_column", gpu.capabilities());
        let validity = graph.import("validity", capacity.div_ceil(32))?;
        let slots = graph.parameter("slots")?;
        let (offsets_slot, count_slot) = (graph.import("offsets", capacity)?, graph.import("count", 1)?);
        // The limit lets a short batch use the same graph.
        let flags = Flags::packed(validity, 0, capacity)?.limited_by(slots)?;
        graph.add(FlagOffsets::new(flags, offsets_slot, count_slot).starting_at(count_slot))?;

        let (offsets, count) = (gpu.buffer(capacity)?, gpu.buffer(1)?);
        let mut job = Program::new(gpu, graph)?.timed_job()?;
        job.bind(offsets_slot, &offsets)?.bind(count_slot, &count)?;
        Ok(Self { gpu: gpu.clone(), job, validity, slots, offsets, count })
    }

    /// Runs one batch, and returns its offsets and the GPU's time.
    fn run(&mut self, present: &[bool]) -> Result<(Vec<u32>, Duration)> {
        let mut bitmap = vec![0u32; self.offsets.len().div_ceil(32)];
        for (slot, &present) in present.iter().enumerate() {
            bitmap[slot / 32] |= u32::from(present) << (slot % 32);
        }
        let bitmap = self.gpu.upload(&bitmap)?;
        self.job.bind(self.validity, &bitmap)?.set(self.slots, &u32::try_from(present.len())?)?.run()?;
        let timings = self.job.timings()?.context("the run left no timings")?;
        Ok((self.offsets.slice(..present.len())?.read()?, timings.total()))
    }
}

#[derive(Default)]
struct Summary {
    slots: u64,
    values: u64,
    batches: u64,
    gpu_time: Duration,
}

fn check_column(indexer: &mut Indexer, file: &ParquetFile, column: usize) -> Result<Summary> {
    // A required column has no levels. They read as 0, its maximum, so every slot is present.
    let maximum = file.schema().column(column).max_def_level();
    let capacity = indexer.offsets.len();
    let mut reader = LevelReader::new(file, column);
    let mut summary = Summary::default();
    indexer.count.write(&[0])?;

    while let Some(levels) = reader.read(capacity)? {
        let present: Vec<_> = levels.definition.iter().map(|&level| level == maximum).collect();
        // On the GPU, counts wrap at 2^32.
        let expected = offsets_on_cpu(present.iter().copied(), summary.values as u32);
        // A row of lists has many slots, so these rows may need several runs.
        for (present, expected) in present.chunks(capacity).zip(expected.chunks(capacity)) {
            let (offsets, time) = indexer.run(present)?;
            compare(&format!("the offsets from slot {} on", summary.slots), &offsets, expected)?;
            summary.slots += present.len() as u64;
            summary.batches += 1;
            summary.gpu_time += time;
        }
        summary.values += levels.values as u64;
        compare("the count", &indexer.count.read()?, &[summary.values as u32])?;
    }
    Ok(summary)
}

fn check_file(gpu: &Gpu, file: &ParquetFile, out: &mut dyn Write) -> Result<()> {
    let mut indexer = Indexer::new(gpu, BATCH)?;
    // Drivers finish compiling during the first run, which would count against the first column.
    indexer.run(&[true])?;

    let (heading, labels) = file.labels("column");
    writeln!(out, "{heading}  {:>10}  {:>10}  {:>7}  {:>12}", "slots", "non-null", "batches", "GPU time")?;
    for (column, label) in labels.iter().enumerate() {
        let Summary { slots, values, batches, gpu_time } =
            check_column(&mut indexer, file, column).with_context(|| format!("column {}", label.trim_end()))?;
        writeln!(out, "{label}  {slots:>10}  {values:>10}  {batches:>7}  {:>9.3} ms", gpu_time.as_secs_f64() * 1e3)?;
    }
    writeln!(out, "\nAll offsets and counts match the CPU's.")?;
    Ok(())
}

/// Sensor readings, with no nulls, scattered nulls, runs of nulls, and little else.
fn sample(rows: i32) -> Result<RecordBatch> {
    let mut random = fastrand::Rng::with_seed(1);
    let id = Int32Array::from_iter_values(0..rows);
    let temperature: Float32Array = (0..rows).map(|_| (random.f32() < 0.9).then(|| random.f32() * 40.0)).collect();
    let pressure: Int32Array = (0..rows).map(|row| (row / 5000 % 3 != 0).then(|| random.i32(950..1050))).collect();
    let alarm: BooleanArray = (0..rows).map(|_| (random.f32() < 0.01).then(|| random.bool())).collect();
    let columns: [(_, ArrayRef, _); 4] = [
        ("id", Arc::new(id), false),
        ("temperature", Arc::new(temperature), true),
        ("pressure", Arc::new(pressure), true),
        ("alarm", Arc::new(alarm), true),
    ];
    Ok(RecordBatch::try_from_iter_with_nullable(columns)?)
}

fn main() -> ExitCode {
    parquet_support::main("nullable_column", || sample(3_500_000), check_file)
}
