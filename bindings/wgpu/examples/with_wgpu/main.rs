//! ashsift between two of wgpu's passes, in one submission: WGSL fills keys, ashsift sorts them and keeps a third, and
//! wgpu draws those indirectly. This file has all that concerns ashsift, and `passes.rs` is plain wgpu.

mod passes;
#[path = "../../support/mod.rs"]
mod support;

use anyhow::{Result, ensure};
use ashsift::{Compact, DrawIndirectCommand, Graph, Program, Sort};
use ashsift_wgpu::Context;
use wgpu::BufferUsages;

use crate::support::Host;

/// The picture has a pixel for each key.
const SIDE: u32 = 256;
const KEYS: usize = (SIDE * SIDE) as usize;

fn main() -> Result<()> {
    ensure!(std::env::args_os().len() == 1, "with_wgpu takes no arguments");
    run(&Host::new(&support::adapter(true)?, wgpu::Features::empty(), wgpu::Limits::default())?)?;
    support::check_no_messages()?;
    if support::has_validation_layers()? {
        println!("The validation layers reported nothing.");
    } else {
        println!("The validation layers are not installed, so only the result was checked.");
    }
    Ok(())
}

fn run(host: &Host) -> Result<()> {
    // SAFETY: there is one instance and one thread, the graph declares no use and holds no buffer, and the recording
    // is submitted whole.
    let context = unsafe { Context::new(&host.device) }?;

    let mut graph = Graph::new("keep", context.gpu().capabilities());
    let (keys, flags) = (graph.import::<u32>("keys", KEYS)?, graph.import::<u32>("flags", KEYS)?);
    let (kept, draw) = (graph.import("kept", KEYS)?, graph.import::<DrawIndirectCommand>("draw", 1)?);
    let (sorted_keys, sorted_flags) = (graph.transient("sorted keys", KEYS)?, graph.transient("sorted flags", KEYS)?);
    graph.add(Sort::new(keys, &sorted_keys).with_column(flags, &sorted_flags))?;
    graph.add(Compact::new(&sorted_keys, &sorted_flags, kept, draw.view().instance_count()?))?;
    let count = graph.readout(draw.view().instance_count()?)?;
    let mut job = context.job(&Program::new(context.gpu(), graph)?)?;

    let [key_buffer, flag_buffer] = [(); 2].map(|()| host.buffer(KEYS, BufferUsages::STORAGE));
    let kept_buffer = host.buffer(KEYS, BufferUsages::STORAGE | BufferUsages::VERTEX);
    let command = DrawIndirectCommand { vertex_count: 1, ..Default::default() };
    let draw_buffer = host.upload(bytemuck::cast_slice(&[command]), BufferUsages::STORAGE | BufferUsages::INDIRECT);
    job.bind(keys, key_buffer.slice(..))?.bind(flags, flag_buffer.slice(..))?;
    job.bind(kept, kept_buffer.slice(..))?.bind(draw, draw_buffer.slice(..))?;

    let shaders = host.device.create_shader_module(wgpu::include_wgsl!("shaders.wgsl"));
    let pixels = host.buffer(KEYS, BufferUsages::COPY_DST | BufferUsages::COPY_SRC);
    let fill = passes::fill(host, &shaders, &key_buffer, &flag_buffer);
    let [announce, sift] = job.record()?;
    let draw = passes::draw(host, &shaders, &kept_buffer, &draw_buffer, &pixels);
    host.queue.submit([fill, announce, sift, draw]);

    let mut expected: Vec<_> =
        (1..=KEYS as u32).map(|nth| nth.wrapping_mul(2_654_435_761)).filter(|key| key % 3 == 0).collect();
    expected.sort_unstable();
    let drawn = expected.len() as u32;
    expected.resize(KEYS, 0);
    ensure!(host.read::<u32>(&pixels)? == expected, "the picture differs from the CPU's");
    ensure!(job.get(count)? == Some(drawn), "the count differs from the CPU's");
    println!("{}: wgpu drew {drawn} of {KEYS} keys, in order, as the CPU expects.", context.gpu().name());
    Ok(())
}
