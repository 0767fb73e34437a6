//! Times each operation beside a copy kernel, on whichever Vulkan device `Gpu::headless` picks.
//! `docs/performance.md` describes the method.

mod case;
mod data;
#[cfg(feature = "shaderc")]
mod frame;
mod grids;
mod grouping;
#[cfg(feature = "shaderc")]
mod images;
mod options;
mod primitives;
mod report;
mod sorts;
mod stopwatch;
mod tables;

use anyhow::{Context, Result, bail};
use ashsift::Gpu;

use crate::case::{Case, Placement, Setup};
use crate::data::Data;
use crate::options::Options;
use crate::report::Row;
use crate::stopwatch::Machine;

/// The most that any case takes for each element, its inputs and its scratch included.
const BYTES_PER_ELEMENT: u64 = 40;

/// Adds one operation to a graph, and says how to check it.
type Build = Box<dyn Fn(Setup) -> Result<Case>>;

/// What runs when `--ops` is not given.
const DEFAULT_OPS: &[&str] = &[
    "flag_offsets",
    "flag_offsets_bits",
    "scan",
    "scan_f32",
    "scan_segmented",
    "reduce",
    "compact_50",
    "compact_1",
    "segmented_layout",
    "sort",
    "sort_pairs",
    "sort_u64_pairs",
    "histogram",
    "run_lengths",
    "reduce_by_key",
    "segmented_reduce",
    "partition",
    "arg_min",
    "expand",
    "gather",
    "scatter",
    #[cfg(feature = "shaderc")]
    "grid_1d",
    #[cfg(feature = "shaderc")]
    "grid_2d",
    #[cfg(feature = "shaderc")]
    "grid_3d",
    #[cfg(feature = "shaderc")]
    "grid_rgba",
    #[cfg(feature = "shaderc")]
    "image_rgba8",
    #[cfg(feature = "shaderc")]
    "image_rgba8_by_hand",
    #[cfg(feature = "shaderc")]
    "table_chain",
    #[cfg(feature = "shaderc")]
    "table_filter",
    #[cfg(feature = "shaderc")]
    "table_sine",
    #[cfg(feature = "shaderc")]
    "frame",
];

fn find(name: &str) -> Option<Build> {
    #[cfg(feature = "shaderc")]
    if let Some(build) = images::find(name).or_else(|| frame::find(name)) {
        return Some(build);
    }
    [primitives::find, sorts::find, grouping::find, grids::find, tables::find].into_iter().find_map(|find| find(name))
}

/// One line of the report, before it is measured.
struct Request<'a> {
    label: String,
    len: usize,
    gpu: &'a Gpu,
    build: Build,
    placement: Placement,
}

fn main() -> Result<()> {
    let Some(options) = Options::parse()? else { return Ok(()) };
    let gpu = Gpu::headless()?;
    let machine = Machine::of(&gpu)?;
    let largest = machine.memory_bytes.min(gpu.capabilities().buffer_bytes() * 8) / BYTES_PER_ELEMENT;
    let sizes = options.sizes_up_to(largest, machine.is_software)?;
    let variants = options.variants(&gpu)?;

    let mut requests = Vec::new();
    for &len in &sizes {
        for op in &options.ops {
            let (name, placement) = Placement::split_off(op)?;
            for (suffix, gpu) in &variants {
                let Some(build) = find(name) else { bail!("there is no operation {name:?}; see --help") };
                requests.push(Request { label: format!("{op}{suffix}"), len, gpu, build, placement });
            }
        }
    }

    println!("device: {}", gpu.name());
    let data = Data::new(&gpu, sizes.iter().copied().max().unwrap_or(0));
    let mut rows = Vec::new();
    let mut batch: Vec<(&Request, Case)> = Vec::new();
    for (index, request) in requests.iter().enumerate() {
        // As many cases as fit are timed in one go, because the GPU slows down in every pause.
        let needed = gpu.stats().allocated_bytes + request.len as u64 * BYTES_PER_ELEMENT;
        if needed > machine.memory_bytes && !batch.is_empty() {
            rows.extend(measure(&machine, std::mem::take(&mut batch), options.verify)?);
            data.release_if_above(machine.memory_bytes / 2);
        }
        report::progress(&format!(
            "[{}/{}] preparing {} at {}",
            index + 1,
            requests.len(),
            request.label,
            report::size(request.len)
        ));
        let case = (request.build)(Setup::new(request.gpu, &data, request.len, request.placement));
        batch.push((request, case.with_context(|| format!("cannot prepare {}", request.label))?));
    }
    rows.extend(measure(&machine, batch, options.verify)?);

    report::progress("");
    report::print(&rows, options.verify);
    options.json.map_or(Ok(()), |path| report::write_json(&rows, &path))
}

fn measure(machine: &Machine, batch: Vec<(&Request, Case)>, verify: bool) -> Result<Vec<Row>> {
    report::progress(&format!("timing {} cases", batch.len()));
    let (requests, mut cases): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
    let medians = machine.time(&mut cases)?;
    let rows: Vec<_> = (requests.iter().zip(&cases).zip(medians))
        .map(|((request, case), median_us)| Row {
            op: request.label.clone(),
            len: request.len,
            median_us,
            bytes: case.bytes,
        })
        .collect();
    if verify {
        report::progress(&format!("verifying {} cases", cases.len()));
        let labels = rows.iter().map(|row| format!("{} at {} is wrong", row.op, report::size(row.len)));
        case::verify_all(cases.into_iter().zip(labels).collect())?;
    }
    Ok(rows)
}
