//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use ashsift::Gpu;
use ashsift::unstable::Tuning;

const HELP: &str = "\
Usage: cargo bench --bench throughput -- [OPTIONS]

  --ops A,B       What to time beside `copy`. Besides the default ones, there are
                  compact_P and compact_P_clustered, which keep P percent, compact_64_bytes,
                  survivors_P, which also scans and reduces what is kept under a GPU-side length,
                  scan_segmented_long, which is one segment, grid_vec3, grid_vec4 and grid_flags.
                  NAME/odd has an odd length and starts 4 bytes past an aligned address.
                  NAME/chunked has 64 uneven chunks.
  --sizes 16,20.5 Base-2 logarithms of the number of elements. By default, what suits the device.
  --json FILE     Also write the results as an array of {op, n, median_us, bytes}.
  --tune A=1,B=2  Also time with these fields of the tuning table changed. May be repeated.
  --unverified    Don't check the results, which makes a wide sweep of --tune quicker.

ASHSIFT_DEVICE chooses the device. The default operations are:";

pub struct Options {
    /// `copy` first.
    pub ops: Vec<String>,
    pub json: Option<PathBuf>,
    pub verify: bool,
    sizes: Option<String>,
    tunings: Vec<String>,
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

    /// The device as it is, then with each `--tune`, with what to append to their labels.
    pub fn variants(&self, gpu: &Gpu) -> Result<Vec<(String, Gpu)>> {
        let mut variants = vec![(String::new(), gpu.clone())];
        for changes in &self.tunings {
            let mut tuning = gpu.capabilities().fitted_tuning();
            for change in changes.split(',') {
                let (field, value) =
                    change.split_once('=').with_context(|| format!("{change:?} is not FIELD=NUMBER"))?;
                set(&mut tuning, field, value.parse().with_context(|| format!("{change:?} is not FIELD=NUMBER"))?)?;
            }
            variants.push((format!(" {changes}"), gpu.with_capabilities(gpu.capabilities().with_tuning(tuning))?));
        }
        Ok(variants)
    }
}

fn set(tuning: &mut Tuning, field: &str, value: u32) -> Result<()> {
    if let (Some(field), Some(board)) = (field.strip_prefix("board_"), &mut tuning.board) {
        match field {
            "threads" => board.threads = value,
            "groups" => board.groups = value,
            "reduce_tiles" => board.reduce_tiles = value,
            "polls" => board.polls = value,
            _ => bail!("the board has no field {field:?}; see src/tuning.rs"),
        }
        return Ok(());
    }
    match (field, &mut tuning.look_back) {
        ("threads", _) => tuning.threads = value,
        ("serial_tile", _) => tuning.serial_tile = Some(value).filter(|&tile| tile > 0),
        ("copy_threads", _) => tuning.copy_threads = value,
        ("copy_quads", _) => tuning.copy_quads = value,
        ("chunk_turns", _) => tuning.chunk_turns = value,
        ("direct_tiles", _) => tuning.direct_tiles = value,
        ("flat_tiles", _) => tuning.flat_tiles = value,
        ("indirect_groups", _) => tuning.indirect_groups = value,
        ("reverse", _) => tuning.reverse = value != 0,
        ("reduce_groups", _) => tuning.reduce_groups = value,
        ("grid_threads", _) => tuning.grid.threads = value,
        ("grid_cells", _) => tuning.grid.cells = value,
        ("grid_held_words", _) => tuning.grid.held_words = value,
        ("grid_min_groups", _) => tuning.grid.min_groups = value,
        ("grid_wide", _) => tuning.grid.wide = value != 0,
        ("table_threads", _) => tuning.table.threads = value,
        ("table_words", _) => tuning.table.words = value,
        ("table_steps", _) => tuning.table.steps = value,
        ("compact_threads", _) => tuning.compact_threads = value,
        ("tickets", Some(look_back)) => look_back.tickets = value != 0,
        ("min_tiles", Some(look_back)) => look_back.min_tiles = value,
        ("look_back_threads", Some(look_back)) => look_back.threads = value,
        ("chain", Some(look_back)) => look_back.chain = value,
        ("spare_groups", Some(look_back)) => look_back.spare_groups = value,
        ("polls", Some(look_back)) => look_back.polls = value,
        _ => bail!("the tuning table has no field {field:?}; see src/tuning.rs"),
    }
    Ok(())
}
