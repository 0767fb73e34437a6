//! Finds the edges in a picture and marks them, in one graph: an edge filter, a threshold to
//! packed flags, Compact to pixel indices, and a kernel that runs once for each of those.

mod landscape;
mod reference;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ashsift::{Compact, Flags, Gpu, Graph, Kernel, Program, Rgba8};
use picture_support::Picture;

use crate::landscape::landscape;

const USAGE: &str = "Usage: image_edges [IMAGE.png] [--threshold 0..1442] [--output image_edges.png]";

const MARK: Rgba8 = Rgba8([255, 224, 32, 255]);

/// Whole numbers throughout, so that every device gives exactly what the CPU does.
const BRIGHTNESS: &str = "
    // Over black and over white, so that any colour stands out from what is transparent.
    ivec2 brightness(ivec4 rgba) {
        return (77 * rgba.r + 150 * rgba.g + 29 * rgba.b) * rgba.a / (256 * 255) + ivec2(0, 255 - rgba.a);
    }
    // Past the border the picture repeats its last pixel, so that the border is no edge.
    ivec2 near(int x, int y) {
        ivec2 at = clamp(ivec2(cell) + ivec2(x, y), ivec2(0), ivec2(grid) - 1);
        return brightness(ivec4(round(255.0 * image(at))));
    }";

const SOBEL: &str = "
    ivec2 x = near(1, -1) + 2 * near(1, 0) + near(1, 1) - near(-1, -1) - 2 * near(-1, 0) - near(-1, 1);
    ivec2 y = near(-1, 1) + 2 * near(0, 1) + near(1, 1) - near(-1, -1) - 2 * near(0, -1) - near(1, -1);
    ivec2 both = x * x + y * y;
    strength = max(both.x, both.y);
    backdrop = vec4(vec3(near(0, 0).x / 3) / 255.0, 1.0);";

/// A dimmed copy of `picture` with its edges marked, and the number of marked pixels.
fn mark_edges(gpu: &Gpu, picture: &Picture, threshold: u32) -> Result<(Vec<Rgba8>, u32)> {
    let (size, len) = ([picture.width, picture.height], picture.pixels.len());
    let mut graph = Graph::new("image_edges", gpu.capabilities());
    let image = graph.import::<Rgba8>("image", len)?;
    let marked = graph.import::<Rgba8>("marked", len)?;
    let count = graph.import::<u32>("count", 1)?;
    let least = graph.parameter::<u32>("threshold")?;
    let strengths = graph.transient::<u32>("strengths", len)?;
    let is_edge = Flags::packed(graph.transient("is edge", len.div_ceil(32))?, 0, len)?;
    let edges = graph.transient::<u32>("edges", len)?;

    graph.add(
        Kernel::new("sobel", size, SOBEL)
            .functions(BRIGHTNESS)
            .input_array("image", image)
            .output("strength", &strengths)
            .output("backdrop", marked),
    )?;
    graph.add(
        Kernel::new("threshold", size, "is_edge = strength > least * least;")
            .input("strength", &strengths)
            .parameter("least", least)
            .output_flags("is_edge", &is_edge),
    )?;
    graph.add(Compact::indices(&is_edge, &edges, count))?;
    graph.add(
        Kernel::new("mark", len, "marked_set(pixel, MARK);")
            .input("pixel", edges.limited_by(count)?)
            .constant("MARK", MARK)
            .output_array("marked", marked),
    )?;

    let (input, output, total) = (gpu.upload(&picture.pixels)?, gpu.buffer(len)?, gpu.buffer(1)?);
    let mut job = Program::new(gpu, graph)?.job()?;
    job.bind(image, &input)?.bind(marked, &output)?.bind(count, &total)?.set(least, &threshold)?.run()?;
    Ok((output.read()?, total.read()?[0]))
}

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    let threshold = arguments.opt_value_from_str("--threshold")?.unwrap_or(100);
    let output = arguments.opt_value_from_str("--output")?.unwrap_or(PathBuf::from("image_edges.png"));
    let inputs = arguments.finish();
    ensure!(inputs.len() <= 1 && threshold <= 1442, "{USAGE}");
    let input = inputs.first().map(Path::new);
    // An output that cannot be opened is not the input, and says so when it is written.
    let is_input = input.is_some_and(|input| same_file::is_same_file(input, &output).unwrap_or(false));
    ensure!(!is_input, "the result would overwrite {}; name another file with --output", output.display());

    let gpu = Gpu::headless()?;
    // The kernels reach the whole picture as one array, which loses up to 256 bytes to alignment.
    let most_bytes = gpu.capabilities().buffer_bytes().min(gpu.capabilities().descriptor_bytes() - 256);
    let picture = input.map_or_else(|| Ok(landscape()), |path| Picture::read(path, most_bytes / 4))?;
    let (pixels, count) = mark_edges(&gpu, &picture, threshold)?;
    let (want, want_count) = reference::mark_edges(&picture, threshold, MARK);
    ensure!(count == want_count, "the GPU found {count} edge pixels, but the CPU {want_count}");
    ensure!(pixels == want, "the GPU's picture differs from the CPU's");

    let Picture { width, height, .. } = picture;
    Picture { width, height, pixels }.write(&output)?;
    println!("{}: {count} of {width} x {height} pixels are edges, as on the CPU; see {}", gpu.name(), output.display());
    Ok(())
}

#[test]
fn black_and_white_both_have_an_edge_against_what_is_transparent() {
    ashsift_support::with_gpu(|gpu| {
        for shade in [0, 255] {
            let pixels = [0, 0, 255, 255].map(|alpha| Rgba8([shade, shade, shade, alpha])).to_vec();
            let picture = Picture { width: 4, height: 1, pixels };
            let found = mark_edges(gpu, &picture, 100).unwrap();
            assert_eq!((found.1, &found), (2, &reference::mark_edges(&picture, 100, MARK)));
        }
    });
}
