//! The cases of users' own shaders.

use ashsift::{Compact, ImageFormat, ImageInfo, Kernel, Result, SpirvKernel, WorkgroupKernel};

use super::{Setup, points};
use crate::rig::Cut;

pub fn of_cells(setup: &mut Setup) -> Result<()> {
    let points = points(setup);
    let moved: Vec<_> = points.iter().map(|[x, y, z]| [z + 1.0, y + 1.0, x + 1.0]).collect();
    let above: Vec<_> = points.iter().map(|point| u32::from(point[1] > 0.0)).collect();
    let kernel = Kernel::new("move", setup.len, "moved = point.zyx + 1.0; above = point.y > 0.0;")
        .input("point", setup.input("points", &points))
        .output("moved", setup.result("moved", &moved))
        .output_flags("above", setup.result("above", &above));
    setup.rig.graph.add(kernel)
}

pub fn of_predicate(setup: &mut Setup) -> Result<()> {
    let points = points(setup);
    let above: Vec<_> = points.iter().copied().filter(|point| point[1] > 0.0).collect();
    let (input, kept) = (setup.input("points", &points), setup.rig.output("kept", setup.len, &Cut::WHOLE));
    setup.rig.expect("kept", &above);
    let test = Kernel::new("above", setup.len, "keep = point.y > 0.0;").input("point", &input);
    let count = setup.result("count", &[above.len() as u32]);
    setup.rig.graph.add(Compact::filter(input, test, kept, count))
}

pub fn of_atomics(setup: &mut Setup) -> Result<()> {
    let (values, mut counts) = (setup.random(|word| word), [0u32; 64]);
    values.iter().for_each(|value| counts[*value as usize % 64] += 1);
    let (values, bins) = (setup.input("values", &values), setup.result("bins", &counts));
    setup.rig.graph.fill(&bins, 0)?;
    let kernel = Kernel::new("count", setup.len, "bins_add(value % 64u, 1u);");
    setup.rig.graph.add(kernel.input("value", values).update_array("bins", bins))
}

pub fn of_float_atomics(setup: &mut Setup) -> Result<()> {
    let values = setup.random(|word| (word % 5) as f32 - 2.0);
    let (sum, most) = (values.iter().sum::<f32>(), values.iter().copied().fold(0.0, f32::max));
    let (values, results) = (setup.input("values", &values), setup.result("results", &[sum, most]));
    setup.rig.graph.fill(&results, 0.0)?;
    let kernel = Kernel::new("meet", setup.len, "results_add(0, value); results_max(1, value);");
    setup.rig.graph.add(kernel.input("value", values).output_array("results", results))
}

pub fn of_images(setup: &mut Setup) -> Result<()> {
    let values = setup.random(|word| word);
    let (input, output) = (setup.input("values", &values), setup.result("fetched", &values));
    let image = setup.rig.image(ImageInfo::new_2d(ImageFormat::R32Uint, [1000, setup.len / 1000 + 1]));
    let store = Kernel::new("store", setup.len, "a_set(unflatten(index, a_size()), value);");
    setup.rig.graph.add(store.input("value", input).output_image("a", image))?;
    let fetch = Kernel::new("fetch", setup.len, "value = a(unflatten(index, a_size()));");
    setup.rig.graph.add(fetch.sampled_image("a", image).output("value", output))
}

pub fn of_workgroups(setup: &mut Setup) -> Result<()> {
    let values = setup.random(|word| word % 1000);
    let of_group = |own: &[u32]| {
        let (odd, least) = (own.iter().filter(|value| *value % 2 == 1), own.iter().min().copied());
        [odd.clone().sum(), odd.copied().nth(1).unwrap_or(0), least.filter(|_| own.len() == 100).unwrap_or(0)]
    };
    let want: Vec<_> = values.chunks(100).map(of_group).collect();
    let (input, output) = (setup.input("values", &values), setup.result("results", &want));
    let body = "uint count, odd = workgroup_compact(values(index), values(index) % 2 == 1, count);
        uvec3 all = uvec3(workgroup_add(odd), odd, workgroup_min(float(values(index))));
        if (thread_index == 1) results_set(group_index, all);";
    setup.rig.graph.add(
        WorkgroupKernel::new("groups", want.len(), 100, body)
            .input_array("values", input)
            .output_array("results", output),
    )
}

pub fn of_spirv(setup: &mut Setup) -> Result<()> {
    let want: Vec<_> = (0..200).map(|at| if at < 128 { 3.0f32 } else { 1.0 }).collect();
    let (output, graph) = (setup.result("scaled", &want), &mut setup.rig.graph);
    let (values, count) = (graph.transient::<f32>("values", 200)?, graph.constant("count", &[70])?);
    graph.fill(&values, 1.0)?;
    // SAFETY: glslc made the module, and it checks its index against the buffer's length.
    let scale =
        unsafe { SpirvKernel::for_each("scale", include_bytes!("../../../../tests/kernels/shaders/scale.spv"), count) };
    graph.add(scale.update(0, 0, &values).push_constants(&3.0f32))?;
    graph.copy(values, output)
}
