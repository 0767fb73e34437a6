//! GPU culling inside a renderer that owns its device, memory, buffers and command buffers.
//!
//! Read `cull.rs` for the graph, `dev/support/src/lend.rs` for how ashsift gets the device, and
//! `frames.rs` for the frame loop. `occlusion.rs` adds a depth pyramid. The rest is a plain `ash` renderer.
//!
//! ```sh
//! cargo run --release --example cull_and_draw -- 1000000
//! ```

mod cull;
mod frames;
mod occlusion;
mod options;
mod picture;
mod renderer;
mod report;
mod scene;

use std::time::Instant;

use anyhow::{Result, ensure};
use ash::vk;
use ashsift::SharedScratch;
use ashsift_support::lend;
use ashsift_support::vulkan::Context;

use crate::cull::Culler;
use crate::frames::{Draws, Frame, FrameLoop};
use crate::occlusion::Occlusion;
use crate::options::{Options, USAGE};
use crate::picture::Picture;
use crate::renderer::{KEPT_FRAMES, Renderer};
use crate::scene::Camera;

/// One more than there are frames in flight, so that a job reads another offset every time.
const MOMENTS: usize = 4;

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    run(&Options::parse(arguments)?).map(drop)
}

/// Gives the number of rocks that the pyramid removed from the last frame.
fn run(options: &Options) -> Result<u32> {
    let context = Context::new(options.validate)?;
    let (picture, removed) = render(&context, options)?;
    picture.save(&options.output)?;
    println!("Wrote {}. Its inset shows the visible instances from above.", options.output.display());

    let messages = context.instance.messages.clone();
    drop(context);
    let messages = messages.lock().expect("the device is gone");
    ensure!(messages.is_empty(), "validation reported:\n{}", messages.join("\n"));
    Ok(removed)
}

fn render(context: &Context, options: &Options) -> Result<(Picture, u32)> {
    let size = vk::Extent2D { width: options.width, height: options.width / 2 };
    let rocks = scene::rocks(options.instances as usize);
    let moments: Vec<_> = (0..MOMENTS).map(|moment| scene::orbited(&rocks, moment as f32 * 0.02)).collect();
    let renderer = Renderer::new(context, size, &moments)?;
    let draws = Draws::new(context, options.frames, &renderer.arena.levels)?;

    // SAFETY: the context outlives this function.
    let gpu = unsafe { lend::gpu(context) }?;
    let (occlusion, phases) = if options.occlusion {
        let sizes = [renderer.target.depth(), &renderer.target.pyramid].map(|image| image.info.extent);
        let (occlusion, phases) =
            Occlusion::new(&gpu, rocks.len(), sizes.map(|own| [own.width as usize, own.height as usize]))?;
        (Some(occlusion), phases)
    } else {
        (None, vec![Culler::new(&gpu, rocks.len())?])
    };
    let scratch = SharedScratch::new(&gpu, phases.iter().map(|phase| &phase.program))?;
    println!("{}", gpu.name());
    phases.iter().for_each(|phase| println!("{}", phase.program.plan()));
    println!("All frames in flight share {} bytes of scratch.", scratch.bytes());

    let (frames, start) = (flight(options), Instant::now());
    let frame_loop =
        FrameLoop { context, renderer: &renderer, phases: &phases, occlusion, scratch, draws: &draws, size };
    let costs = frame_loop.run(&frames)?;
    let frame_time = start.elapsed() / frames.len() as u32;
    report::check_and_print(&frames, &costs, &draws, &moments)?;
    println!("A whole frame takes {frame_time:.1?}, with its drawing.");

    let last = &frames[frames.len() - 1];
    let mut picture = renderer.picture(size, Some(last.number));
    let map_size = vk::Extent2D { width: size.height / 3, height: size.height / 3 };
    let instances: Vec<_> = (0..phases.len()).map(|phase| draws.instances(last, phase)).collect();
    picture.inset(&renderer.snapshot(map_size, &Camera::map(), &instances)?);
    let kept = &frames[frames.len().saturating_sub(KEPT_FRAMES)..];
    kept.iter().try_for_each(|frame| check_against_unculled(&frame_loop, *frame))?;
    println!("The last {} frames equal those drawn without culling.", kept.len());
    Ok((picture, draws.removed(last)))
}

/// The camera comes down to the ring, which fills up from half of its rocks to all.
fn flight(options: &Options) -> Vec<Frame> {
    let frame = |number: usize| {
        let time = (number + 1) as f64 / options.frames as f64;
        let count = (f64::from(options.instances) * (1.0 + time) / 2.0) as u32;
        let camera = Camera::flying(time as f32, 2.0);
        let moment = (options.frames - 1 - number) % MOMENTS;
        Frame { camera, frustum: camera.frustum(), moment, count, number, is_reference: false }
    };
    (0..options.frames).map(frame).collect()
}

/// The reference draws the same rocks early, and then all others, so that rocks of equal depth keep their order.
fn check_against_unculled(frame_loop: &FrameLoop<'_>, mut frame: Frame) -> Result<()> {
    // The near plane stays, since it gives the depths and so the levels. Nothing is outside the others.
    for plane in [0, 1, 2, 3, 5] {
        frame.frustum[plane] = [0.0; 4];
    }
    frame_loop.run(&[Frame { is_reference: true, ..frame }])?;
    let [culled, unculled] =
        [Some(frame.number), None].map(|number| frame_loop.renderer.picture(frame_loop.size, number));
    let different = culled.pixels.iter().zip(&unculled.pixels).filter(|(one, other)| one != other).count();
    ensure!(
        different == 0,
        "{different} pixels of frame {} differ from the picture drawn without culling",
        frame.number
    );
    Ok(())
}

#[test]
fn culling_changes_no_pixel_and_passes_synchronization_validation() -> Result<()> {
    // lavapipe 22.3 crashes in any draw at a width of 512, and at 128 it takes shaders of another
    // width from its disk cache. The tests that only compute cover those widths.
    // SAFETY: this is the only test of its binary, and the driver has started no thread yet.
    unsafe { std::env::remove_var("LP_NATIVE_VECTOR_WIDTH") };
    let folder = tempfile::tempdir()?;
    for (instances, occlusion) in [(1, false), (9001, false), (1, true), (9001, true)] {
        let output = folder.path().join("ring.png");
        let removed = run(&Options { instances, occlusion, frames: 7, width: 150, output, validate: true })?;
        assert_eq!(removed > 100, occlusion && instances > 1, "{removed} were removed");
    }
    Ok(())
}
