//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ashsift::Gpu;
use ashsift::unstable::{DeviceKind, Tuning};

const HELP: &str = "\
Usage: cargo bench --bench throughput -- [OPTIONS]

  --ops A,B       What to time beside `copy`. Besides the default ones, there are
                  compact_P and compact_P_clustered, which keep P percent, compact_64_bytes,
                  survivors_P, which also scans and reduces what is kept under a GPU-side length,
                  scan_segmented_long, which is one segment, scan_max, scan_monotonic, reduce_min,
                  sort_f32, sort_f32_bits, which takes the same keys as u32,
                  sort_descending, sort_equal, sort_sorted, sort_reversed, sort_16_bits,
                  sort_limited, which has 1% of its keys live, sort_segmented_20, _1000 and _mixed,
                  top_k, top_k_equal, histogram_million, run_lengths_distinct, partition_256, key_ranges,
                  scatter_last, a grouping operation's NAME_skewed, grid_vec3, grid_vec4, grid_flags,
                  image_rgba32f, image_rgba32f_by_hand, table_sine_far, table_sum, filter_1, _3 and _8, which keep half
                  of the elements of so many words by a predicate, and table_sort_by,
                  table_group_sum and table_group_sum_u32, each also as NAME_by_hand.
                  NAME/odd has an odd length and starts 4 bytes past an aligned address.
                  NAME/chunked has 64 uneven chunks.
  --sizes 16,20.5 Base-2 logarithms of the number of elements. By default, what suits the device.
  --json FILE     Also write the results as an array of {op, n, median_us, bytes}.
  --tune A=1,B=2  Also time with these settings of src/tuning/table.rs changed, such as
                  board.polls=0, or with the column `desktop` or `other`. May be repeated.
  --profile FILE  Also time with this profile from `scripts/run.sh calibrate`, on top of the last --tune.
  --unverified    Don't check the results, which makes a wide sweep of --tune quicker.

ASHSIFT_DEVICE chooses the device. The default operations are:";

pub struct Options {
    /// `copy` first.
    pub ops: Vec<String>,
    pub json: Option<PathBuf>,
    pub verify: bool,
    sizes: Option<String>,
    tunings: Vec<String>,
    profile: Option<PathBuf>,
}

impl Options {
    /// `None` if there is nothing to do.
    pub fn parse() -> Result<Option<Self>> {
        let mut arguments = pico_args::Arguments::from_env();
        if arguments.contains(["-h", "--help"]) {
            println!("{HELP}\n  {}", crate::DEFAULT_OPS.join(", "));
            return Ok(None);
        }
        // `cargo bench` passes this.
        arguments.contains("--bench");
        let chosen = arguments.opt_value_from_str("--ops")?.unwrap_or_else(|| crate::DEFAULT_OPS.join(","));
        let options = Self {
            ops: ["copy"].into_iter().chain(chosen.split(',').filter(|op| *op != "copy")).map(str::to_owned).collect(),
            json: arguments.opt_value_from_str("--json")?,
            verify: !arguments.contains("--unverified"),
            sizes: arguments.opt_value_from_str("--sizes")?,
            tunings: arguments.values_from_str("--tune")?,
            profile: arguments.opt_value_from_str("--profile")?,
        };
        let rest = arguments.finish();
        ensure!(rest.is_empty(), "unknown arguments {rest:?}; see --help");
        Ok(Some(options))
    }

    /// The numbers of elements to time, on a device with room for `largest`.
    pub fn sizes_up_to(&self, largest: u64, is_software: bool) -> Result<Vec<usize>> {
        let Some(sizes) = &self.sizes else {
            let top = largest.max(1).ilog2().min(if is_software { 24 } else { 28 });
            return Ok([16, 20, 24].into_iter().filter(|&log| log < top).chain([top]).map(|log| 1 << log).collect());
        };
        let parse = |text: &str| {
            let log = text.parse::<f64>().ok().filter(|log| (8.0..=31.0).contains(log));
            let len = log.with_context(|| format!("the size {text:?} is no logarithm from 8 to 31"))?.exp2() as u64;
            ensure!(
                len <= largest,
                "2^{text} elements don't fit this device's memory; the most is 2^{}",
                largest.ilog2()
            );
            Ok(len as usize)
        };
        sizes.split(',').map(parse).collect()
    }

    /// The device as it is, then with each `--tune` and the `--profile`, with what to append to their labels.
    pub fn variants(&self, gpu: &Gpu) -> Result<Vec<(String, Gpu)>> {
        let mut variants = vec![(String::new(), gpu.clone())];
        for changes in &self.tunings {
            let tuning = match changes.as_str() {
                "desktop" => Tuning::of(DeviceKind::Desktop),
                "other" => Tuning::of(DeviceKind::Other),
                _ => gpu.capabilities().fitted_tuning().with(changes)?,
            };
            variants.push((format!(" {changes}"), gpu.with_capabilities(gpu.capabilities().with_tuning(tuning))?));
        }
        if let (Some(path), Some((suffix, last))) = (&self.profile, variants.last()) {
            let lend = || anyhow::Ok(last.with_profile(&std::fs::read_to_string(path)?.parse()?)?);
            let profiled = lend().with_context(|| format!("cannot use {}", path.display()))?;
            variants.push((format!("{suffix} profile"), profiled));
        }
        Ok(variants)
    }
}
