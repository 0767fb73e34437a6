//! Renders a 3D Gaussian-splat scene (Kerbl et al., 2023) in one graph, with no read-back before the picture.
//!
//! Start at `graph.rs`. The paper sorts every pair of a splat and a tile by a 64-bit key. Here the splats are sorted by
//! depth first, and the far more numerous pairs only by tile.

mod camera;
mod frames;
mod graph;
mod options;
mod scene;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result};
use ashsift::{Gpu, Image, Timings};

use crate::frames::Frames;
use crate::options::{Options, USAGE};
use crate::scene::Scene;

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let options = Options::parse(arguments)?;
    let (scene, dropped) = options.scene.as_deref().map_or_else(|| Ok((Scene::knot(20_000), 0)), Scene::read)?;
    if dropped > 0 {
        println!("Dropped {dropped} splats that are not finite.");
    }
    let scene = scene.repeated(options.copies)?;
    let (pose, gpu) = (options.pose(&scene), Gpu::headless()?);
    pose.axes()?;

    // The orbit ends where it began.
    let mut frames = Frames::new(&gpu, &scene, options.size, 4 * scene.splats.len() + 100_000)?;
    let orbit = (1..=options.frames).map(|frame| frames.draw(&pose.orbited(frame as f64 / options.frames as f64)));
    let (pairs, timings): (Vec<_>, Vec<_>) = orbit.collect::<Result<_>>()?;
    save(&frames.picture, &options.out)?;

    println!(
        "{}: {} splats make {} pairs with tiles in the median frame.",
        gpu.name(),
        scene.splats.len(),
        median(pairs)
    );
    for (step, (name, _)) in timings[0].operations().enumerate() {
        let times = timings.iter().filter_map(|frame| frame.operations().nth(step)).map(|(_, time)| time);
        println!("{name:>14} {:>10.1?}", median(times.collect()));
    }
    println!(
        "{:>14} {:>10.1?}\nWrote {}.",
        "in all",
        median(timings.iter().map(Timings::total).collect()),
        options.out.display()
    );
    Ok(())
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    values.sort_unstable();
    values[values.len() / 2]
}

fn save(picture: &Image, path: &Path) -> Result<()> {
    let (mut bytes, [width, height, _]) = (Vec::new(), picture.info().size(0));
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let pixels: Vec<u8> =
        picture.read::<[u8; 4]>(0)?.into_iter().flat_map(|[red, green, blue, _]| [red, green, blue]).collect();
    encoder.write_header()?.write_image_data(&pixels)?;
    std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
