//! ashsift between two of vulkano's passes, in one submission: a shader fills keys, ashsift sorts them and keeps a
//! third, and vulkano draws those indirectly. `recipe.rs` is what to copy. `host.rs` and `passes.rs` are plain vulkano.

mod host;
mod passes;
mod recipe;

use anyhow::{Result, ensure};
use ashsift::{Compact, Graph, Program, Sort};
use vulkano::VulkanObject;
use vulkano::buffer::BufferUsage;
use vulkano::command_buffer::DrawIndirectCommand;
use vulkano::sync::fence::Fence;

use crate::host::{Host, Messages};

/// The picture has a pixel for each key.
const SIDE: u32 = 64;
const KEYS: usize = (SIDE * SIDE) as usize;

fn main() -> Result<()> {
    ensure!(std::env::args_os().len() == 1, "with_vulkano takes no arguments");
    let messages = Messages::default();
    let host = Host::new(&messages)?;
    let is_validated = host.is_validated();
    run(&host)?;
    drop(host);
    let messages = messages.lock().expect("nothing panics with the lock");
    ensure!(messages.is_empty(), "validation reported:\n{}", messages.join("\n"));
    if is_validated {
        println!("The validation layers reported nothing.");
    } else {
        println!("The validation layers are not installed, so only the result was checked.");
    }
    Ok(())
}

fn run(host: &Host) -> Result<()> {
    let gpu = recipe::gpu(&host.queue)?;
    let mut graph = Graph::new("keep", gpu.capabilities());
    let (keys, flags) = (graph.import::<u32>("keys", KEYS)?, graph.import::<u32>("flags", KEYS)?);
    let (kept, draw) = (graph.import("kept", KEYS)?, graph.import::<ashsift::DrawIndirectCommand>("draw", 1)?);
    let (sorted_keys, sorted_flags) = (graph.transient("sorted keys", KEYS)?, graph.transient("sorted flags", KEYS)?);
    graph.add(Sort::new(keys, &sorted_keys).with_column(flags, &sorted_flags))?;
    graph.add(Compact::new(&sorted_keys, &sorted_flags, kept, draw.view().instance_count()?))?;
    let mut job = Program::new(&gpu, graph)?.job()?;

    let words = |usage| host.buffer(vec![0u32; KEYS], usage | BufferUsage::STORAGE_BUFFER);
    let (key_buffer, flag_buffer) = (words(BufferUsage::empty())?, words(BufferUsage::empty())?);
    let (kept_buffer, pixels) = (words(BufferUsage::VERTEX_BUFFER)?, words(BufferUsage::TRANSFER_DST)?);
    let command = DrawIndirectCommand { vertex_count: 1, ..Default::default() };
    let draw_buffer = host.buffer(vec![command], BufferUsage::STORAGE_BUFFER | BufferUsage::INDIRECT_BUFFER)?;
    let before = passes::fill(host, &key_buffer, &flag_buffer)?;
    let after = passes::draw(host, &kept_buffer, &draw_buffer, &pixels)?;
    let fence = Fence::new(host.queue.device().clone(), Default::default())?;

    // SAFETY: the buffers are storage buffers of this device, and only this submission uses them. They, the job and the
    // command buffers are all kept until the fence has been waited for. The graph declares no use, so it waits for all.
    unsafe {
        job.bind(keys, recipe::span(&key_buffer))?.bind(flags, recipe::span(&flag_buffer))?;
        job.bind(kept, recipe::span(&kept_buffer))?.bind(draw, recipe::span(&draw_buffer))?;
        let sift = recipe::record(&mut job, host.commands.clone(), &host.queue)?;
        recipe::submit(&host.queue, &[before.handle(), sift.handle(), after.handle()], &fence)?;
        fence.wait(None)?;
    }
    job.status()?;

    let mut expected: Vec<_> =
        (1..=KEYS as u32).map(|nth| nth.wrapping_mul(2_654_435_761)).filter(|key| key % 3 == 0).collect();
    expected.sort_unstable();
    let drawn = expected.len();
    expected.resize(KEYS, 0);
    ensure!(*pixels.read()? == expected, "the picture differs from the CPU's");
    println!("{}: vulkano drew {drawn} of {KEYS} keys, in order, as the CPU expects.", gpu.name());
    Ok(())
}
