//! The cases of grid kernels. Each reads and writes every element once.

use anyhow::Result;
use ashsift::{Flags, Kernel, Rgba8};

use crate::Build;
use crate::case::{Case, Setup, expect};
use crate::data::Kind;

pub fn find(name: &str) -> Option<Build> {
    let build: fn(Setup) -> Result<Case> = match name {
        "grid_1d" => |setup| coordinates(setup, 1),
        "grid_2d" => |setup| coordinates(setup, 2),
        "grid_3d" => |setup| coordinates(setup, 3),
        "grid_rgba" => grey,
        "grid_vec3" => vectors::<3>,
        "grid_vec4" => vectors::<4>,
        "grid_flags" => flags,
        _ => return None,
    };
    Some(Box::new(build))
}

/// A line, a square or a cube of about `len` cells and no more. The sides are powers of two, but
/// for the last; the kernel learns them only at run time, so that does not help it.
fn sides(len: usize, dimensions: u32) -> [usize; 3] {
    let side = 1 << (len.ilog2() / dimensions);
    match dimensions {
        1 => [len, 1, 1],
        2 => [side, len / side, 1],
        _ => [side, side, len / side / side],
    }
}

/// Uses every coordinate, so that the cost of finding them is timed too.
fn coordinates(mut setup: Setup, dimensions: u32) -> Result<Case> {
    let [width, height, depth] = sides(setup.len, dimensions);
    let len = width * height * depth;
    let ((input, values), (output, results)) = (setup.input::<u32>(Kind::Words, len)?, setup.output::<u32>(len)?);
    let body =
        ["b = 2 * a + index;", "b = 2 * a + cell.x + 3 * cell.y;", "b = 2 * a + cell.x + 3 * cell.y + 5 * cell.z;"];
    let kernel = Kernel::new("grid", [width, height, depth], body[dimensions as usize - 1]);
    setup.graph.add(kernel.input("a", input).output("b", output))?;
    setup.finish(len * 8, move || {
        let result = |(index, value): (usize, &u32)| {
            let place = index % width + 3 * (index / width % height) + 5 * (index / width / height);
            value.wrapping_mul(2).wrapping_add(place as u32)
        };
        expect(&results, values.get().iter().enumerate().map(result)).map(drop)
    })
}

fn grey(mut setup: Setup) -> Result<Case> {
    let [width, height, _] = sides(setup.len, 2);
    let len = width * height;
    let ((input, colors), (output, greys)) = (setup.input::<Rgba8>(Kind::Words, len)?, setup.output::<Rgba8>(len)?);
    // With weights in sevenths, no result is near enough to a tie for rounding to differ.
    let kernel = Kernel::new("grey", [width, height], "grey = vec4(vec3(dot(color.rgb, vec3(2, 4, 1) / 7)), color.a);");
    setup.graph.add(kernel.input("color", input).output("grey", output))?;
    setup.finish(len * 8, move || {
        let grey = |&Rgba8([r, g, b, a]): &Rgba8| {
            let level = ((2 * u32::from(r) + 4 * u32::from(g) + u32::from(b) + 3) / 7) as u8;
            Rgba8([level, level, level, a])
        };
        expect(&greys, colors.get().iter().map(grey)).map(drop)
    })
}

/// Takes as many bytes as the others, in fewer and wider elements.
fn vectors<const N: usize>(mut setup: Setup) -> Result<Case> {
    let len = setup.len / N;
    let (input, values) = setup.input::<[f32; N]>(Kind::Floats, len)?;
    let (output, doubled) = setup.output::<[f32; N]>(len)?;
    setup.graph.add(Kernel::new("double", len, "b = 2 * a;").input("a", input).output("b", output))?;
    setup.finish(len * N * 8, move || {
        expect(&doubled, values.get::<[f32; N]>().iter().map(|row| row.map(|value| 2.0 * value))).map(drop)
    })
}

fn flags(mut setup: Setup) -> Result<Case> {
    let len = setup.len / 32 * 32;
    let ((input, values), (words, bitmap)) = (setup.input::<f32>(Kind::Floats, len)?, setup.output::<u32>(len / 32)?);
    let kernel = Kernel::new("classify", len, "positive = a > 0;").input("a", input);
    setup.graph.add(kernel.output_flags("positive", Flags::packed(words, 0, len)?))?;
    setup.finish(len * 4 + len / 8, move || {
        let pack = |values: &[f32]| values.iter().rfold(0, |bits, &value| bits << 1 | u32::from(value > 0.0));
        expect(&bitmap, values.get().chunks(32).map(pack)).map(drop)
    })
}
