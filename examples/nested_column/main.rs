//! Builds Arrow's list offsets and validity bitmaps on the GPU, from the definition and repetition
//! levels of every leaf column of a Parquet file, and checks them against the `parquet` crate's
//! Arrow reader. `assemble.rs` holds the graph.
//!
//! Usage: `nested_column [FILE.parquet]`

mod arrow;
mod assemble;
mod layout;
mod sample;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ashsift::Gpu;
use parquet_support::{LevelReader, ParquetFile};

use self::arrow::ArrowReader;
use self::layout::{Depth, Layout};

/// The rows in one graph, which bounds the memory that a large file takes.
const BATCH_ROWS: usize = 1 << 18;
/// The rows in one buffer of levels. These stand for a reader's pages, which the `parquet` crate
/// hides: each is a chunk of the graph's input, and they are never joined.
const PAGE_ROWS: usize = 50_000;

/// A leaf column, and its totals so far.
struct Column<'a> {
    label: &'a str,
    depths: Vec<Depth>,
    reader: LevelReader<'a>,
    totals: Totals,
}

#[derive(Clone, Debug, Default)]
struct Totals {
    slots: u64,
    values: u64,
    /// At each depth, from the rows down.
    elements: Vec<u64>,
    gpu_time: Duration,
}

impl Column<'_> {
    /// Assembles as many rows as Arrow has read, and compares the two.
    fn check_batch(&mut self, gpu: &Gpu, arrow: &Layout) -> Result<()> {
        let (mut pages, mut left) = (Vec::new(), arrow.rows as usize);
        while left > 0 {
            let levels = self.reader.read(left.min(PAGE_ROWS))?.context("it has fewer rows than Arrow read")?;
            left -= levels.rows;
            self.totals.slots += levels.definition.len() as u64;
            self.totals.values += levels.values as u64;
            pages.push(assemble::level_words(&levels.definition, &levels.repetition));
        }
        let (layout, time) = assemble::assemble(gpu, &self.depths, &pages)?;
        layout.check_against(arrow)?;

        let entries = layout.list_offsets.iter().filter_map(|offsets| offsets.last());
        for (total, &elements) in self.totals.elements.iter_mut().zip([&layout.rows].into_iter().chain(entries)) {
            *total += u64::from(elements);
        }
        self.totals.gpu_time += time;
        Ok(())
    }
}

/// Checks the leaves of one top-level field, whose first leaf is column `first`.
fn check_field(gpu: &Gpu, file: &ParquetFile, field: usize, first: usize, labels: &[String]) -> Result<Vec<Totals>> {
    let leaves = layout::leaves_of(&file.schema().root_schema().get_fields()[field]);
    let column = |(index, depths): (usize, Vec<Depth>)| Column {
        label: labels[index].trim_end(),
        reader: LevelReader::new(file, index),
        totals: Totals { elements: vec![0; depths.len()], ..Totals::default() },
        depths,
    };
    let mut columns: Vec<_> = (first..).zip(leaves).map(column).collect();
    // A group may have no leaves.
    let Some(label) = columns.first().map(|column| column.label) else { return Ok(Vec::new()) };

    let unreadable = || format!("Arrow cannot read the field of column {label}");
    let mut arrow = ArrowReader::new(file, field, BATCH_ROWS).with_context(unreadable)?;
    while let Some(layouts) = arrow.read().with_context(unreadable)? {
        ensure!(layouts.len() == columns.len(), "Arrow read {} of {} leaves at {label}", layouts.len(), columns.len());
        for (column, layout) in columns.iter_mut().zip(&layouts) {
            let row = column.totals.elements[0];
            column.check_batch(gpu, layout).with_context(|| format!("column {}, from row {row} on", column.label))?;
        }
    }
    let rows = columns[0].totals.elements[0];
    ensure!(rows == file.rows(), "column {label} has {rows} rows, but the row groups claim {}", file.rows());
    Ok(columns.into_iter().map(|column| column.totals).collect())
}

/// Prints a line for each leaf column as it passes.
fn check_columns(gpu: &Gpu, file: &ParquetFile, out: &mut dyn Write) -> Result<Vec<Totals>> {
    let (heading, labels) = file.labels("column");
    writeln!(out, "{heading}  {:>10}  {:>10}  {:>12}  rows > list entries", "slots", "non-null", "GPU time")?;
    let mut checked = Vec::new();
    for field in 0..file.schema().root_schema().get_fields().len() {
        for totals in check_field(gpu, file, field, checked.len(), &labels)? {
            let Totals { slots, values, elements, gpu_time } = &totals;
            let elements = elements.iter().map(u64::to_string).collect::<Vec<_>>().join(" > ");
            let (label, time) = (&labels[checked.len()], gpu_time.as_secs_f64() * 1e3);
            writeln!(out, "{label}  {slots:>10}  {values:>10}  {time:>9.3} ms  {elements}")?;
            checked.push(totals);
        }
    }
    writeln!(out, "\nAll offsets, validity bitmaps and row counts match Arrow's.")?;
    Ok(checked)
}

fn main() -> ExitCode {
    parquet_support::main(
        "nested_column",
        || sample::sample(1_000_000),
        |gpu, file, out| check_columns(gpu, file, out).map(drop),
    )
}
