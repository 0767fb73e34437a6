//! Shaders that `glslc` compiled with no knowledge of ashsift.

use ashsift::{BufferUsage, Capabilities, Compact, Graph, Program, Scan, SpirvKernel, View};

use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, random_words, with_gpu};

const SCALE: &[u8] = include_bytes!("shaders/scale.spv");
const CLASSIFY: &[u8] = include_bytes!("shaders/classify.spv");
const POOL: &[u8] = include_bytes!("shaders/pool.spv");
const PAINT: &[u8] = include_bytes!("shaders/paint.spv");

fn kernel(spirv: &[u8], groups: [u32; 3]) -> SpirvKernel {
    // SAFETY: glslc made the modules, and they check their indices. No altered module is
    // compiled, except for those in which only the byte order or a name differs.
    unsafe { SpirvKernel::new("mine", spirv, groups) }
}

fn scale(spirv: &[u8], values: impl Into<View<f32>>) -> SpirvKernel {
    kernel(spirv, [2, 1, 1]).update(0, 0, values).push_constants(&3.0f32)
}

#[test]
fn a_shader_runs_between_two_built_in_operations() {
    with_gpu(|gpu| {
        for invert in [false, true] {
            let values = random_words(1, 5000);
            let mut rig = Rig::new(gpu);
            let input = rig.input("values", &values, &Cut::of_lengths(&[1001, 3999]));
            let (kept, count) = (rig.output("kept", 5000, &Cut::WHOLE), rig.output::<u32>("count", 1, &Cut::WHOLE));
            let tally = rig.input("tally", &[10u32], &Cut::WHOLE);
            let graph = &mut rig.graph;
            let [sums, keep] = ["sums", "keep"].map(|name| graph.transient::<u32>(name, 5000).unwrap());
            let rule = graph.constant("rule", &[[7u32, 0, 0, 0]]).unwrap();
            let shader = kernel(CLASSIFY, [4, 25, 1]).constant(0, 32u32).constant(5, u32::from(invert));
            let shader = shader.input(0, 3, &sums).output(0, 20, &keep).uniform(2, 0, rule).update(2, 1, tally);
            graph.add(Scan::sum(&input, &sums)).unwrap();
            graph.add(shader.push_constants(&[100u32, 2])).unwrap();
            graph.add(Compact::new(&input, keep, kept, count)).unwrap();

            let (mut sum, mut want) = (0u32, values);
            want.retain(|value| {
                let before = sum;
                sum = sum.wrapping_add(*value);
                (before % 7 == 2) != invert
            });
            rig.expect("kept", &want);
            rig.expect("count", &[want.len() as u32]);
            rig.expect("tally", &[5010u32]);
            rig.run();
        }
    });
}

#[test]
fn the_shader_sees_exactly_its_view_in_either_byte_order_and_under_any_entry_name() {
    let swapped: Vec<_> = SCALE.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    let mut renamed = SCALE.to_vec();
    let name = renamed.windows(4).position(|word| word == b"main").unwrap();
    renamed[name..name + 4].copy_from_slice(b"grow");
    with_gpu(|gpu| {
        for (spirv, entry) in [(SCALE, "main"), (&swapped, "main"), (&renamed, "grow")] {
            let mut rig = Rig::new(gpu);
            let values = rig.input("values", &[2.0f32; 300], &Cut::WHOLE);
            rig.graph.add(scale(spirv, values.slice(64..163).unwrap()).entry_point(entry)).unwrap();
            rig.expect_at("values", 64, &[6.0f32; 99]);
            rig.run();
        }
    });
}

#[test]
fn no_groups_run_nothing_but_make_the_pipeline_for_later() {
    with_gpu(|gpu| {
        let run = |len: usize| {
            let mut rig = Rig::new(gpu);
            let values = rig.input("values", &vec![1.0f32; len], &Cut::WHOLE);
            let groups = [len.div_ceil(64) as u32, 1, 1];
            rig.graph.add(kernel(SCALE, groups).update(0, 0, values).push_constants(&(len as f32))).unwrap();
            rig.expect("values", &vec![len as f32; len]);
            (rig.run().program.plan().dispatches(), gpu.stats().pipelines_created)
        };
        assert_eq!([run(0), run(1000)], [(0, 1), (1, 1)]);
    });
}

#[test]
fn an_import_can_be_a_uniform_buffer_but_is_not_bound_misaligned() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let (rule, keep) = (graph.import::<u32>("rule", 4).unwrap(), graph.import::<u32>("keep", 4).unwrap());
        let (sums, tally) = (graph.constant("sums", &[3u32, 4, 5, 6]), graph.zeroed_transient::<u32>("tally", 1));
        let shader = kernel(CLASSIFY, [1; 3]).constant(0, 4u32).push_constants(&[4u32, 0]).uniform(2, 0, rule);
        graph.add(shader.input(0, 3, sums.unwrap()).output(0, 20, keep).update(2, 1, tally.unwrap())).unwrap();
        let program = Program::new(gpu, graph).unwrap();
        assert_eq!(program.plan().usage(rule), BufferUsage::UNIFORM);

        let mut job = program.job().unwrap();
        let (divisor, flags) = (gpu.upload(&[3u32; 8]).unwrap(), gpu.buffer(4).unwrap());
        assert_refused(job.bind(rule, &divisor.slice(1..).unwrap()), &["\"rule\"", "byte 4", "SPIR-V"]);
        job.bind(rule, &divisor).unwrap().bind(keep, &flags).unwrap().run().unwrap();
        assert_eq!(flags.read().unwrap(), [1, 0, 0, 1]);
    });
}

#[test]
fn views_that_the_shader_could_not_follow_are_refused() {
    let mut graph = Graph::new("test", Capabilities::floor().with_descriptor_bytes(4096));
    let (all, count) = (graph.import::<f32>("all", 2000).unwrap(), graph.parameter::<u32>("count").unwrap());
    let constant = graph.constant("constant", &[1.0f32]).unwrap();
    let part = |range| all.slice(range).unwrap();
    let cases: [(View<f32>, &[&str]); 6] = [
        (View::concat([part(0..8), part(64..72)]).unwrap(), &["test/mine: set 0, binding 0", "2 chunks"]),
        (part(3..9), &["byte 12", "multiple of 256"]),
        (part(0..1025), &["4100 bytes", "4096"]),
        (part(0..0), &["is empty"]),
        (part(0..8).limited_by(count).unwrap(), &["GPU-side length"]),
        (constant, &["read-only"]),
    ];
    for (view, parts) in cases {
        assert_refused(graph.add(scale(SCALE, view)), parts);
    }
    assert_refused(graph.add(scale(SCALE, part(0..80)).input(0, 1, part(64..80))), &["overlaps"]);
    graph.add(scale(SCALE, part(0..1024))).unwrap();
}

#[test]
fn what_is_stated_must_agree_with_the_module_and_the_device() {
    let mut graph = Graph::new("test", Capabilities::floor());
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| graph.import::<f32>(name, 8).unwrap());
    let large = graph.import::<f32>("large", 5000).unwrap();
    let bare = || kernel(SCALE, [1; 3]).push_constants(&1.0f32);
    let partial = || kernel(CLASSIFY, [1; 3]).push_constants(&[0u32; 2]).output(0, 20, b).update(2, 1, d);
    let whole = || partial().input(0, 3, a).uniform(2, 0, c);
    let cases: Vec<(SpirvKernel, &[&str])> = vec![
        (scale(b"#version 450\nvoid main() {}\n", a), &["not SPIR-V", "0x72657623"]),
        (scale(&SCALE[..SCALE.len() - 1], a), &["not SPIR-V", "whole words"]),
        (scale(&[], a), &["not SPIR-V"]),
        (scale(&SCALE[..24], a), &["cut short"]),
        (scale(SCALE, a).entry_point("ma\0in"), &["no compute entry point", "[\"main\"]"]),
        (bare(), &["set 0, binding 0", "not stated"]),
        (bare().input(0, 0, a), &["is written"]),
        (bare().output(0, 0, a), &["is read", "update"]),
        (bare().uniform(0, 0, a), &["is a storage buffer"]),
        (partial().uniform(2, 0, c), &["set 0, binding 3", "not stated"]),
        (partial().input(0, 3, a).input(2, 0, c), &["set 2, binding 0 is a uniform buffer"]),
        (partial().input(0, 3, a).uniform(2, 0, large), &["20000 bytes", "16384"]),
        (kernel(PAINT, [1; 3]).output(0, 0, a), &["image"]),
        (scale(SCALE, a).input(0, 0, b), &["stated twice"]),
        (scale(SCALE, a).input(4, 0, b), &["5 descriptor sets", "allows 4"]),
        ((1..=16).fold(scale(SCALE, a), |all, binding| all.input(0, binding, b)), &["17 storage buffers"]),
        ((1..=13).fold(scale(SCALE, a), |all, binding| all.uniform(0, binding, b)), &["13 uniform buffers"]),
        (kernel(SCALE, [1, 65_536, 1]).update(0, 0, a).push_constants(&1.0f32), &["65536 groups along y"]),
        (whole().push_constants(&0u32), &["4 bytes of push constants", "reaches 8"]),
        (whole().push_constants(&[0u8; 9]), &["multiple of 4"]),
        (whole().push_constants(&[0u32; 33]), &["132 bytes of push constants", "128"]),
        (whole().constant(0, 65u32), &["130 invocations", "128"]),
        (whole().constant(0, 0u32), &["0 invocations"]),
        (whole().constant(1, 1u32), &["constant 1 is not in the SPIR-V"]),
        (whole().constant(0, 8.0f32), &["constant 0 is given a float"]),
        (scale(SCALE, a).push_constants(&3.0), &["an f64"]),
        (whole().constant(5, 1.0f64), &["8 bytes"]),
        (whole().constant(5, 1u32).constant(5, 0u32), &["set twice"]),
    ];
    for (shader, parts) in cases {
        assert_refused(graph.add(shader), parts);
    }
    graph.add(whole().constant(0, 64u32)).unwrap();
}

#[test]
fn bytes_that_the_shader_would_read_wrongly_or_past_their_end_are_refused() {
    let mut graph = Graph::new("test", Capabilities::floor());
    let [words, frame] = ["words", "frame"].map(|name| graph.import::<u32>(name, 7 * 8 * 3).unwrap().view());
    // The last row of `turn` ends at byte 104, and nothing reads what follows it or `view`.
    let with = |frame_words: usize| kernel(POOL, [1; 3]).uniform(0, 1, frame.slice(..frame_words).unwrap());
    let right = || with(26).push_constants(&[0f32; 16]);
    assert_refused(graph.add(right().update(0, 0, words.cast::<[f32; 7]>().unwrap())), &["28 bytes", "stride of 32"]);
    assert_refused(graph.add(right().update(0, 0, words.cast::<[f32; 12]>().unwrap())), &["48 bytes", "stride of 32"]);
    assert_refused(graph.add(right().update(0, 0, &words).push_constants(&[0f32; 15])), &["60 bytes", "reaches 64"]);
    let short = with(25).push_constants(&[0f32; 16]).update(0, 0, &words);
    assert_refused(graph.add(short), &["binding 1 has 100 bytes", "reaches 104"]);
    graph.add(right().update(0, 0, &words)).unwrap();
    graph.add(right().update(0, 0, words.cast::<[f32; 24]>().unwrap())).unwrap();
}

#[test]
fn a_truncated_module_is_refused() {
    let mut graph = Graph::new("test", Capabilities::floor());
    let values = graph.import::<f32>("values", 8).unwrap();
    for len in 0..SCALE.len() {
        assert_refused(graph.add(scale(&SCALE[..len], values)), &["SPIR-V"]);
    }
}

#[cfg(not(feature = "shaderc"))]
#[test]
fn glsl_asks_for_the_feature_that_it_needs() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let values = graph.import::<u32>("values", 8).unwrap();
        graph.add(ashsift::Kernel::new("one", 8, "value = 1;").output("value", values)).unwrap();
        assert_refused(Program::new(gpu, graph), &["`shaderc` feature"]);
    });
}
