//! Users' SPIR-V with images, addresses, GPU-side group counts and features. shaderc makes it here.

use ashsift::{Capabilities, DispatchIndirectCommand, DrawIndirectCommand, Features, Gpu, Graph, HeadlessOptions};
use ashsift::{ImageFormat as Format, ImageInfo, Program, Reduce, SpirvKernel, View};

use super::images::Scene;
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, lowered, messages_of, with_features, with_gpu};

/// For Vulkan 1.`minor`.
fn compiled(minor: u32, source: &str) -> Vec<u8> {
    let mut options = shaderc::CompileOptions::new().unwrap();
    options.set_target_env(shaderc::TargetEnv::Vulkan, 1 << 22 | minor << 12);
    let source = format!("#version 450\n{source}");
    let module = shaderc::Compiler::new().unwrap().compile_into_spirv(
        &source,
        shaderc::ShaderKind::Compute,
        "test",
        "main",
        Some(&options),
    );
    module.unwrap().as_binary_u8().to_vec()
}

fn kernel(source: &str, groups: [u32; 3]) -> SpirvKernel {
    // SAFETY: shaderc makes the modules, and those that run stay within what is stated.
    unsafe { SpirvKernel::new("mine", &compiled(1, source), groups) }
}

const IMAGES: &str = "layout(local_size_x = 2) in;
    layout(set = 1, binding = 0) uniform sampler2D both;
    layout(set = 0, binding = 4) uniform utexture2DArray layers;
    layout(set = 0, binding = 5) uniform sampler nearest;
    layout(set = 2, binding = 1, r32f) uniform image3D sums;
    void main() {
        ivec3 at = ivec3(gl_GlobalInvocationID);
        float layer = float(texelFetch(usampler2DArray(layers, nearest), ivec3(0, 0, at.x), 0).x);
        imageStore(sums, at, imageLoad(sums, at) + textureLod(both, vec2(0.5), at.x) + layer);
    }";

fn image_infos() -> [ImageInfo; 3] {
    let mips = ImageInfo::new_2d(Format::R32Float, [2, 2]).with_levels(2);
    [
        mips,
        ImageInfo::new_array(Format::R8Uint, [1, 1], 2),
        ImageInfo::new_3d(Format::R32Float, [4, 2, 2]).with_levels(2),
    ]
}

#[test]
fn a_shader_samples_loads_and_stores_images_of_each_kind() {
    with_gpu(|gpu| {
        let mut scene = Scene::new(gpu);
        let [(both, mips), (layers, array), (sums, volume)] = image_infos().map(|info| scene.blank(info));
        mips.write(0, &[1f32; 4]).and(mips.write(1, &[2f32])).and(array.write(0, &[10u8, 20])).unwrap();
        let shader = kernel(IMAGES, [1; 3]).sampled_image(1, 0, both).sampled_image(0, 4, layers).sampler(0, 5, layers);
        let shader = shader.update_image(2, 1, sums.level(1).unwrap());
        scene.graph.add(&shader).and(scene.graph.add(&shader)).unwrap();
        scene.run();
        assert_eq!(volume.read::<f32>(1).unwrap(), [22.0, 44.0]);
    });
}

#[test]
fn images_must_be_stated_as_the_shader_declares_them() {
    let mut graph = Graph::new("test", Capabilities::floor());
    let [both, layers, sums] = image_infos().map(|info| graph.import_image("image", info).unwrap());
    let others = [Format::R32Uint, Format::Rgba8Unorm].map(|format| ImageInfo::new_3d(format, [1; 3]));
    let [integers, colors] = others.map(|info| graph.import_image("other", info).unwrap());
    let [ids, multisampled] = [(Format::R32Sint, 1), (Format::R32Float, 4)].map(|(format, samples)| {
        graph.import_image("other", ImageInfo::new_2d(format, [1; 2]).with_samples(samples)).unwrap()
    });
    let (bare, level) =
        (kernel(IMAGES, [1; 3]).sampled_image(0, 4, layers).sampler(0, 5, layers), sums.level(0).unwrap());
    let (reading, writing) = (|| bare.clone().sampled_image(1, 0, both), || bare.clone().update_image(2, 1, level));
    let cases: [(SpirvKernel, &[&str]); 12] = [
        (reading(), &["set 2, binding 1", "not stated"]),
        (reading().input_image(2, 1, level), &["is written"]),
        (reading().output_image(2, 1, level), &["is read too"]),
        (reading().sampled_image(2, 1, level), &["is a storage image"]),
        (reading().update_image(2, 1, sums), &["ImageImport::level"]),
        (reading().update_image(2, 1, integers), &["is R32f in the shader", "R32Uint"]),
        (reading().update_image(2, 1, colors), &["is R32f in the shader", "Rgba8Unorm"]),
        (writing().sampled_image(1, 0, layers), &["is 2D in the shader", "2 layers"]),
        (writing().sampled_image(1, 0, ids), &["of floats", "R32Sint"]),
        (writing().sampled_image(1, 0, multisampled), &["not multisampled", "4 samples"]),
        (writing().input_image(1, 0, both), &["is a sampled image"]),
        (reading().update_image(2, 1, level).sampler(0, 5, both), &["stated twice"]),
    ];
    cases.into_iter().for_each(|(shader, parts)| assert_refused(graph.add(shader), parts));
    graph.add(reading().update_image(2, 1, level)).unwrap();
}

#[test]
fn addresses_and_parameters_land_among_the_fixed_push_constants_of_each_recording() {
    let source = "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
        layout(push_constant) uniform Push { uint fixed_term; uint factor; Words source; Words target; };
        void main() { target.at[gl_WorkGroupID.x] = source.at[gl_WorkGroupID.x] * factor + fixed_term; }";
    with_features(Features::DEVICE_ADDRESSES, |gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let (values, sum) = (graph.import::<u32>("values", 3).unwrap(), graph.import::<u32>("sum", 1).unwrap());
        let (scaled, factor) =
            (graph.transient::<u32>("scaled", 3).unwrap(), graph.parameter::<u32>("factor").unwrap());
        let shader = kernel(source, [3, 1, 1]).push_constants(&[1000u32, 99]).input_address(8, values);
        assert_refused(graph.add(shader.clone().output_address(12, &scaled)), &["the address at 12", "overlaps"]);
        assert_refused(
            graph.add(shader.clone().push_constants(&[0u32; 6]).also_writes(&scaled)),
            &["pointer at byte 16", "null"],
        );
        assert_refused(graph.add(shader.clone().output_address(1 << 31, &scaled)), &["bytes of push constants"]);
        assert_refused(graph.add(shader.clone().also_writes(&scaled)), &["16 bytes of push constants"]);
        graph.add(shader.output_address(16, &scaled).push_parameter(4, factor)).unwrap();
        graph.add(Reduce::sum(scaled, sum)).unwrap();

        let (mut job, result) = (Program::new(gpu, graph).unwrap().job().unwrap(), gpu.buffer(1).unwrap());
        job.bind(values, &gpu.upload(&[1, 2, 3]).unwrap()).unwrap().bind(sum, &result).unwrap();
        assert_refused(job.run(), &["\"factor\" has not been set"]);
        for value in [1, 2, 5] {
            job.set(factor, &value).unwrap().run().unwrap();
            assert_eq!(result.read().unwrap(), [3000 + 6 * value]);
        }
    });
}

/// Adds 1 to each live word, and tells how many groups there were.
const INCREMENT: &str = "layout(local_size_x = 4) in;
    layout(binding = 0) buffer Words { uint words[]; };
    layout(binding = 1) readonly buffer Count { uint count; };
    layout(binding = 2) buffer Groups { uint groups; };
    void main() {
        for (uint at = gl_GlobalInvocationID.x; at < count; at += 4 * gl_NumWorkGroups.x) {
            if (gl_WorkGroupID.y + gl_WorkGroupID.z == 0) words[at]++;
        }
        if (gl_LocalInvocationIndex == 0) atomicAdd(groups, 1);
    }";

/// Runs it on 40 words, with a count and the tally of groups inside one draw command. At most 8 groups fit each axis.
fn increment(
    gpu: &Gpu,
    count: u32,
    start: impl Fn(&mut Graph, &View<u32>) -> SpirvKernel,
) -> ashsift::Result<(usize, u32)> {
    let gpu = &lowered(gpu, |own| own.with_group_count(8));
    let mut graph = Graph::new("test", gpu.capabilities());
    let (words, draw) = (graph.import::<u32>("words", 40)?, graph.import::<DrawIndirectCommand>("draw", 1)?);
    let live = words.limited_by(draw.view().instance_count()?)?;
    let shader = start(&mut graph, &live).update(0, 0, &live).update(0, 2, draw.view().vertex_count()?);
    assert_refused(graph.add(&shader), &["binding 1", "not stated"]);
    assert_refused(graph.add(shader.clone().input(0, 1, graph.clone().constant("other", &[0u32])?)), &["View::limit"]);
    graph.add(shader.input(0, 1, live.limit().unwrap()))?;

    let (result, command) = (gpu.buffer(40)?, gpu.upload(&[7, 0, count, 7, 7])?.slice(1..)?);
    Program::new(gpu, graph)?.job()?.bind(words, &result)?.bind(draw, &command.cast()?)?.run()?;
    let (result, command) = (result.read()?, command.read()?);
    assert!(result.is_sorted_by(|a, b| a >= b) && result[0] <= 1 && command[1..] == [count, 7, 7]);
    Ok((result.iter().filter(|&&word| word == 1).count(), command[0]))
}

#[test]
fn groups_follow_a_count_or_a_command_and_too_many_fail_the_run_unless_bounded() {
    let spirv = compiled(1, INCREMENT);
    // SAFETY: shaderc made it, and it checks its indices.
    let for_each =
        |_: &mut Graph, live: &View<u32>| unsafe { SpirvKernel::for_each("mine", &spirv, live.limit().unwrap()) };
    let indirect = |[x, y, z]: [u32; 3]| {
        let spirv = &spirv;
        move |graph: &mut Graph, _: &View<u32>| {
            let command = graph.constant("command", &[DispatchIndirectCommand { x, y, z }]).unwrap();
            // SAFETY: likewise.
            unsafe { SpirvKernel::indirect("mine", spirv, command) }
        }
    };
    with_gpu(|gpu| {
        for (count, groups) in [(0, 0), (1, 1), (9, 3), (32, 8)] {
            assert_eq!(increment(gpu, count, for_each).unwrap(), (count as usize, groups));
        }
        assert_refused(increment(gpu, u32::MAX, for_each), &["test/mine", "10 groups along x", "allows 8"]);
        assert_eq!(increment(gpu, u32::MAX, |graph, live| for_each(graph, live).bounded()).unwrap(), (40, 8));
        assert_eq!(increment(gpu, 30, indirect([2, 3, 8])).unwrap(), (30, 48));
        assert_eq!(increment(gpu, 30, indirect([2, 0, u32::MAX])).unwrap(), (0, 0));
        assert_refused(increment(gpu, 30, indirect([1, 1, 9])), &["9 groups along z"]);
    });
}

#[test]
fn a_module_that_is_too_new_or_needs_a_feature_runs_only_once_that_is_asked_for() {
    let source = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_shader_16bit_storage : require
        layout(binding = 0) buffer Halves { float16_t halves[]; };
        void main() { halves[1] = halves[0] * 2.0hf; }";
    let add = |graph: &mut Graph, minor: u32, halves: View<u32>| {
        // SAFETY: shaderc made it, and it touches one word.
        graph.add(unsafe { SpirvKernel::new("mine", &compiled(minor, source), [1; 3]) }.update(0, 0, halves)).unwrap();
    };
    with_gpu(|gpu| {
        for (minor, parts) in
            [(2, ["SPIR-V 1.5", "up to 1.3"]), (1, ["shaderFloat16, storageBuffer16BitAccess", "Features::FLOAT16"])]
        {
            let mut graph = Graph::new("test", gpu.capabilities());
            let halves = graph.transient("halves", 2).unwrap();
            add(&mut graph, minor, halves);
            assert_refused(Program::new(gpu, graph), &parts);
        }
    });
    assert_refused(Gpu::headless_with(&HeadlessOptions::new().vulkan(2, 0)), &["2.0"]);
    for minor in 1..=3 {
        let options = HeadlessOptions::new()
            .vulkan(1, minor)
            .features(Features::FLOAT16 | Features::STORAGE_16BIT | Features::DEVICE_ADDRESSES);
        let messages = messages_of(&options, |gpu| {
            let mut rig = Rig::new(gpu);
            let halves = rig.input("halves", &[0x3c00u32], &Cut::WHOLE);
            add(&mut rig.graph, minor, halves);
            rig.expect("halves", &[0x4000_3c00u32]);
            rig.run();
        });
        assert_eq!(messages, [""; 0]);
    }
}
