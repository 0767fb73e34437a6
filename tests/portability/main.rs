//! Has the driver compile the pipelines of every case in `ashsift_support::cases`, and runs none.
//! `scripts/compile-for.sh` gives it drivers whose GPUs are not there.
//!
//! With `--save FOLDER` it also writes each module there, as the driver got it.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ashsift::unstable::Inspected;
use ashsift::{Gpu, HeadlessOptions, Program};
use ashsift_support::cases::{CASES, Setup};
use ashsift_support::rig::{Cut, Rig};

/// The statistics of each driver that count spills, and memory that stands in for registers.
const SPILLS: [(&str, &[&str]); 4] = [
    ("RADV", &["Spilled SGPRs", "Spilled VGPRs", "Scratch size"]),
    ("Adreno", &["STP Count", "LDP Count"]),
    ("Apple", &["Spills", "Fills", "Scratch"]),
    ("NVK", &["SLM size", "Spills to memory", "Fills from memory"]),
];

/// A device, a shader, a statistic, and the most that it may be.
const ALLOWED: [(&str, &str, &str, u64); 2] = [
    // These go to lanes of a vector register, not to memory.
    ("RADV", "scan/tiles", "Spilled SGPRs", 16),
    ("RADV", "sort/scatter", "Spilled SGPRs", 8),
];

/// Shaders that are no twins, and that no GPU runs.
const FOR_CPUS: [&str; 2] = ["scan.held", "sort.in_turn"];

fn main() -> Result<()> {
    let folder: Option<PathBuf> = pico_args::Arguments::from_env().opt_value_from_str("--save")?;
    let gpu = Gpu::headless_with(&HeadlessOptions::new().inspect())?;
    let mut pipelines = Vec::new();
    for (name, case) in CASES {
        // Each size has the pipelines of all others.
        let mut setup = Setup { rig: Rig::new(&gpu), len: 1000, cut: Cut::WHOLE };
        case(&mut setup).and_then(|()| Program::new(&gpu, setup.rig.graph)).context(*name)?;
        pipelines.extend(gpu.take_inspected().into_iter().map(|pipeline| (*name, pipeline)));
    }
    check_all_are_reached(&pipelines)?;
    println!("{}: {} pipelines", gpu.name(), pipelines.len());

    if let Some(folder) = folder {
        let modules: BTreeSet<_> = pipelines.iter().map(|(_, own)| (own.name.replace('/', "."), &own.spirv)).collect();
        for (number, (name, words)) in modules.into_iter().enumerate() {
            fs::write(folder.join(format!("{name}.{number}.spv")), bytemuck::cast_slice(words))?;
        }
    }
    check_spills(gpu.name(), &pipelines)
}

/// A shader counts as reached if its twin is.
fn check_all_are_reached(pipelines: &[(&str, Inspected)]) -> Result<()> {
    let reached: BTreeSet<_> =
        pipelines.iter().map(|(_, own)| own.name.replace('/', ".").replace(".serial", "")).collect();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/spirv"))? {
        let file = entry?.file_name().to_string_lossy().replace(".serial", "");
        let is_reached =
            file.strip_suffix(".spv").is_none_or(|name| reached.contains(name) || FOR_CPUS.contains(&name));
        ensure!(is_reached, "no case in dev/support/src/cases uses {file}");
    }
    Ok(())
}

fn check_spills(device: &str, pipelines: &[(&str, Inspected)]) -> Result<()> {
    let (_, names) =
        SPILLS.iter().find(|row| device.contains(row.0)).context("this driver's statistics are not known")?;
    let mut spills = 0;
    for (case, Inspected { name, constants, statistics, .. }) in pipelines {
        for wanted in *names {
            let found = statistics.iter().find(|(own, _)| own == wanted);
            let (_, amount) = found.with_context(|| format!("{wanted:?} is not among {statistics:?}"))?;
            let allowed = ALLOWED.iter().find(|row| device.contains(row.0) && (row.1, row.2) == (name, wanted));
            if *amount > allowed.map_or(0, |row| row.3) {
                let constants: Vec<_> = constants.iter().map(|constant| constant.1).collect();
                println!("  {name} {constants:?}, for {case}: {wanted} is {amount}");
                spills += 1;
            }
        }
    }
    ensure!(spills == 0, "pipelines spill on {device}");
    Ok(())
}
