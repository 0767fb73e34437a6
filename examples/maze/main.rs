//! Finds how far each light pixel of a picture is from one, by a breadth-first search in one graph. Each round expands a
//! frontier and compacts it, until it is empty.

mod grid;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ashsift::{Compact, Gpu, Graph, Kernel, Program, Repeat};
use picture_support::Picture;

use crate::grid::{Grid, UNREACHED, WALL};

const USAGE: &str = "\
Usage: maze [IMAGE.png] [--from X,Y] [--out maze.png]

Finds every light pixel's distance from one, in steps up, down, left or right through light pixels.
A pixel is light if its luminance, over white where it is transparent, is a half or more.
With no file it makes a maze. It starts from the first light pixel, unless told another.";

/// There are four cells for each pixel of the frontier. Of those that reach a pixel, only the first finds it unreached.
const STEP: &str = "
    ivec2 way = ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1))[index % 4];
    pixel = flatten(ivec2(unflatten(frontier(index / 4), distances_shape())) + way, distances_shape());
    is_new = distances_compare_exchange(pixel, UNREACHED, last + 1) == UNREACHED;";

/// Each pixel's distance, and the rounds that it took.
fn search(gpu: &Gpu, grid: &Grid, start: usize) -> Result<(Vec<u32>, u32)> {
    let (distances, open) =
        (gpu.upload(&grid.before_search(start))?, grid.light.iter().filter(|light| **light).count());
    let mut graph = Graph::new("maze", gpu.capabilities());
    let (frontier, count) = (graph.transient::<u32>("frontier", open)?, graph.transient::<u32>("count", 1)?);
    let rounds = graph.transient("rounds", 1)?;
    graph.fill(frontier.slice(..1)?, start as u32)?;
    graph.fill(&count, 1)?;

    let search = Repeat::new(open as u32, |graph, round| {
        let ((now, next), (count, next_count)) = (round.pair(graph, &frontier)?, round.pair(graph, &count)?);
        let steps = graph.transient::<u32>("steps", 1)?;
        let (pixels, are_new) =
            (graph.transient::<u32>("pixels", 4 * open)?, graph.transient::<u32>("are new", 4 * open)?);
        graph.add(Kernel::new("count steps", 1, "steps = 4 * count;").input("count", count).output("steps", &steps))?;
        graph.add(
            Kernel::new("step", 4 * open, STEP)
                .limited_by(&steps)
                .input_array("frontier", now)
                .update_array("distances", &distances)
                .shape("distances", [grid.width, grid.height])
                .parameter("last", round.index())
                .constant("UNREACHED", UNREACHED)
                .output("pixel", &pixels)
                .output_flags("is_new", &are_new),
        )?;
        // No pixel is new twice, so they always fit.
        graph.add(Compact::new(pixels.limited_by(&steps)?, &are_new, next, next_count).bounded())
    });
    graph.add(search.until_zero(&count).with_rounds(&rounds))?;
    let rounds = graph.readout(rounds)?;

    let mut job = Program::new(gpu, graph)?.job()?;
    job.run()?;
    Ok((distances.read()?, job.get(rounds)?))
}

fn coordinates(text: &str) -> Result<[i64; 2]> {
    let (x, y) = text.split_once(',').context("expected X,Y")?;
    Ok([x.trim().parse()?, y.trim().parse()?])
}

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let from = arguments.opt_value_from_fn("--from", coordinates)?;
    let output = arguments.opt_value_from_str("--out")?.unwrap_or(PathBuf::from("maze.png"));
    let inputs = arguments.finish();
    ensure!(inputs.len() <= 1, "unknown arguments among {inputs:?}\n{USAGE}");
    let input = inputs.first().map(Path::new);
    let is_input = input.is_some_and(|input| same_file::is_same_file(input, &output).unwrap_or(false));
    ensure!(!is_input, "the result would overwrite {}; name another file with --out", output.display());

    let gpu = Gpu::headless()?;
    // The distances are one array, which loses up to 256 bytes to alignment.
    let most_bytes = gpu.capabilities().buffer_bytes().min(gpu.capabilities().descriptor_bytes() - 256);
    let picture = input.map(|path| Picture::read(path, most_bytes / 4)).transpose()?;
    let grid = picture.as_ref().map_or_else(Grid::maze, Grid::of_picture);
    let start = grid.start(from)?;
    let (distances, rounds) = search(&gpu, &grid, start)?;
    ensure!(distances == grid.distances(start), "the GPU's distances differ from the CPU's");

    let reached = distances.iter().filter(|distance| ![UNREACHED, WALL].contains(distance));
    let farthest = reached.clone().copied().max().unwrap_or(0);
    grid.draw(&distances, farthest).write(&output)?;
    println!(
        "{}: {rounds} rounds over {} x {} pixels, as on the CPU; see {}",
        gpu.name(),
        grid.width,
        grid.height,
        output.display()
    );
    println!("reached {}, farthest {farthest}", reached.count());
    Ok(())
}

#[test]
fn the_search_goes_round_walls_and_not_over_the_edge() {
    ashsift_support::with_gpu(|gpu| {
        let grid = Grid { width: 4, height: 3, light: "..#.#.##....".bytes().map(|own| own == b'.').collect() };
        let want = vec![0, 1, WALL, UNREACHED, WALL, 2, WALL, WALL, 4, 3, 4, 5];
        assert_eq!(grid.distances(0), want);
        assert_eq!(search(gpu, &grid, 0).unwrap(), (want, 6));
    });
}
