//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use pico_args::Arguments;

pub const USAGE: &str = "\
Usage: cull_and_draw [INSTANCES] [--occlusion] [--frames N] [--width PIXELS] [--output FILE.png] [--validate]

Culls and draws up to INSTANCES rocks (50000), for 8 frames, 1280 pixels wide, and writes the last
frame to cull_and_draw.png. --occlusion also culls against a depth pyramid, in two phases. --validate
turns on synchronization validation. ASHSIFT_DEVICE chooses the device.";

pub struct Options {
    pub instances: u32,
    pub occlusion: bool,
    pub frames: usize,
    pub width: u32,
    pub output: PathBuf,
    pub validate: bool,
}

impl Options {
    pub fn parse(mut arguments: Arguments) -> Result<Self> {
        let options = Self {
            frames: arguments.opt_value_from_str("--frames").context("bad --frames")?.unwrap_or(8),
            width: arguments.opt_value_from_str("--width").context("bad --width")?.unwrap_or(1280),
            output: arguments.opt_value_from_str("--output")?.unwrap_or_else(|| "cull_and_draw.png".into()),
            occlusion: arguments.contains("--occlusion"),
            validate: arguments.contains("--validate"),
            instances: arguments.opt_free_from_str().context("bad INSTANCES")?.unwrap_or(50_000),
        };
        if let Some(stray) = arguments.finish().first() {
            bail!("unexpected argument {stray:?}; see --help");
        }
        let Self { instances, frames, width, .. } = options;
        ensure!((1..=5_000_000).contains(&instances), "INSTANCES is {instances}, but must be from 1 to 5000000");
        ensure!((1..=100_000).contains(&frames), "--frames is {frames}, but must be from 1 to 100000");
        ensure!((64..=4096).contains(&width), "--width is {width}, but must be from 64 to 4096");
        Ok(options)
    }
}
