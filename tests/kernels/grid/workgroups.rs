//! Workgroup kernels, and the blocks that they can call.

use std::fmt::Debug;

use ashsift::{Capabilities, Element, Gpu, Graph, Program, WorkgroupKernel};

use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, lowered, random_words, seed, with_gpu};

type Operator<T> = (&'static str, T, fn(T, T) -> T);

/// Every block of one type, in three groups of `size`.
fn check_blocks<T: Element + Default + Debug>(
    gpu: &Gpu,
    glsl: &str,
    size: [usize; 3],
    make: fn(u32) -> T,
    operators: [Operator<T>; 3],
) {
    let threads: usize = size.iter().product();
    let words = random_words(seed() + threads as u64, 3 * threads);
    let values: Vec<T> = words.iter().copied().map(make).collect();
    let mut body =
        format!("uint at = group_index * {threads} + thread_index, count; {glsl} own = values(at), all[14];");
    for (nth, (name, ..)) in operators.iter().enumerate() {
        let at = 4 * nth;
        body += &format!(
            "all[{at}] = workgroup_exclusive_{name}(own, all[{at} + 1]);
            all[{at} + 2] = workgroup_inclusive_{name}(own); all[{at} + 3] = workgroup_{name}(own);"
        );
    }
    body += &format!(
        "all[12] = workgroup_compact(own, words(at) % 3 == 0, count); all[13] = {glsl}(count); results_set(at, all);"
    );

    let mut want = Vec::new();
    for (values, words) in values.chunks(threads).zip(words.chunks(threads)) {
        let kept: Vec<T> = values.iter().zip(words).filter(|(_, word)| *word % 3 == 0).map(|own| *own.0).collect();
        for thread in 0..threads {
            for (_, identity, combine) in operators {
                want.extend(
                    [thread, threads, thread + 1, threads]
                        .map(|end| values[..end].iter().copied().fold(identity, combine)),
                );
            }
            let count =
                if glsl == "float" { bytemuck::cast(kept.len() as f32) } else { bytemuck::cast(kept.len() as u32) };
            want.extend([kept.get(thread).copied().unwrap_or_default(), count]);
        }
    }
    let mut rig = Rig::new(gpu);
    let (values, words) = (rig.input("values", &values, &Cut::WHOLE), rig.input("words", &words, &Cut::WHOLE));
    let results = rig.output::<T>("results", want.len(), &Cut::WHOLE);
    let kernel =
        WorkgroupKernel::new("blocks", 3, size, &body).input_array("values", values).input_array("words", words);
    rig.graph.add(kernel.output_array("results", results).channels("results", 14)).unwrap();
    rig.expect("results", &want);
    rig.run();
}

#[test]
fn scans_reductions_and_compaction_match_the_cpu_for_any_size_of_workgroup() {
    with_gpu(|gpu| {
        let most = gpu.capabilities().invocations().min(256) as usize;
        for size in [[1, 1, 1], [most, 1, 1]] {
            check_blocks(
                gpu,
                "uint",
                size,
                |word| word,
                [("add", 0, u32::wrapping_add), ("min", u32::MAX, u32::min), ("max", 0, u32::max)],
            );
        }
        check_blocks(
            gpu,
            "int",
            [3, 1, 2],
            |word| word as i32,
            [("add", 0, i32::wrapping_add), ("min", i32::MAX, i32::min), ("max", i32::MIN, i32::max)],
        );
        let operators: [Operator<f32>; 3] =
            [("add", 0.0, |a, b| a + b), ("min", f32::INFINITY, f32::min), ("max", f32::NEG_INFINITY, f32::max)];
        check_blocks(gpu, "float", [7, 5, 1], |word| (word >> 24) as f32 - 99.5, operators);
    });
}

#[test]
fn the_least_and_the_greatest_float_ignore_nan() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let values = rig.input("values", &[f32::NAN, -2.0, -f32::NAN, -3.0], &Cut::WHOLE);
        let results = rig.output::<[f32; 2]>("results", 1, &Cut::WHOLE);
        let body = "vec2 ends = vec2(workgroup_min(values(index)), workgroup_max(values(index))); if (index == 0) results_set(0, ends);";
        rig.graph
            .add(
                WorkgroupKernel::new("ends", 1, 4, body).input_array("values", values).output_array("results", results),
            )
            .unwrap();
        rig.expect("results", &[-3f32, -2.0]);
        rig.run();
    });
}

#[test]
fn groups_of_any_number_know_their_place_by_both_kinds_of_name() {
    let body = "bool agree = gl_WorkGroupID == group && gl_NumWorkGroups == groups && gl_LocalInvocationID == thread
            && gl_GlobalInvocationID == cell && gl_WorkGroupSize == group_size && gl_LocalInvocationIndex == thread_index;
        uint elected = workgroup_add(uint(subgroupElect()));
        places_set(cell, uvec3(group_index, thread_index, agree && elected == gl_NumSubgroups ? index : ~0u));";
    with_gpu(|gpu| {
        let mut rig = Rig::new(&lowered(gpu, |own| own.with_group_count(7)));
        let places = rig.output::<[u32; 3]>("places", 20 * 12 * 2, &Cut::WHOLE);
        rig.graph.add(WorkgroupKernel::new("place", [5, 3, 2], [4, 4], body).output_array("places", places)).unwrap();
        let place = |index: u32| {
            let [x, y, z] = [index % 20, index / 20 % 12, index / 240];
            [x / 4 + y / 4 * 5 + z * 15, x % 4 + y % 4 * 4, index]
        };
        rig.expect("places", &(0..480).map(place).collect::<Vec<_>>());
        assert_eq!(rig.run().program.plan().dispatches(), 5);
    });
}

#[test]
fn a_count_of_groups_or_of_threads_says_how_many_run_and_compiles_nothing_new() {
    with_gpu(|gpu| {
        for (count, by_threads, want) in
            [(0, false, 0), (3, false, 3), (u32::MAX, false, 5000), (0, true, 0), (31, true, 4), (u32::MAX, true, 5000)]
        {
            let mut rig = Rig::new(&lowered(gpu, |own| own.with_group_count(3000)));
            let (count, seen) = (rig.input("count", &[count], &Cut::WHOLE), rig.input("seen", &[0u32; 2], &Cut::WHOLE));
            let kernel = WorkgroupKernel::new("count", 5000, 10, "seen_add(0, 1); seen_max(1, groups.x);")
                .update_array("seen", seen);
            rig.graph.add(if by_threads { kernel.covering(count) } else { kernel.limited_by(count) }).unwrap();
            rig.expect("seen", &[want * 10, want]);
            rig.run();
        }
        assert_eq!(gpu.stats().shaders_compiled, 1);
    });
}

#[test]
fn shared_memory_of_any_shape_starts_as_zeros_in_every_group() {
    let functions = "struct Pair { vec3 a; int b[2]; };
        shared uint tile[SIDE][group_size.x + 1]; shared Pair pairs[3]; shared bool flag;";
    let body = "uint sum = uint(flag) + uint(pairs[thread.x % 3].a.z) + pairs[thread.x % 3].b[1];
        for (uint row = 0; row < SIDE; row++) sum += tile[row][thread.x] + tile[row][8];
        barrier();
        for (uint row = 0; row < SIDE; row++) tile[row][thread.x + 1] = thread.x + 1;
        if (thread.x < 3) pairs[thread.x] = Pair(vec3(5), int[](6, 7));
        if (thread.x == 0) flag = true;
        barrier();
        sums_set(index, sum * 100 + tile[SIDE - 1][8 - thread.x]);";
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let sums = rig.output::<u32>("sums", 80_000, &Cut::WHOLE);
        rig.graph
            .add(
                WorkgroupKernel::new("own", 10_000, 8, body)
                    .functions(functions)
                    .constant("SIDE", 5u32)
                    .output_array("sums", sums),
            )
            .unwrap();
        rig.expect("sums", &(0..80_000).map(|index| 8 - index % 8).collect::<Vec<u32>>());
        rig.run();
    });
}

#[test]
fn too_many_threads_or_too_much_shared_memory_is_refused_with_the_limit() {
    let add = |capabilities, groups: usize, size: [usize; 2], name: &str, functions: &str| {
        let mut graph = Graph::new("test", capabilities);
        let words = graph.transient::<u32>("words", 1)?;
        graph
            .add(WorkgroupKernel::new("own", groups, size, "").functions(functions).output_array(name, words))
            .map(|()| graph)
    };
    let floor = Capabilities::floor();
    assert_refused(add(floor, 1, [16, 9], "a", ""), &["test/own", "144 threads", "allows 128"]);
    assert_refused(add(floor, 1, [16, 0], "a", ""), &["0 threads"]);
    assert_refused(add(floor, 1 << 26, [8, 8], "a", ""), &["67108864 groups of 64"]);
    assert_refused(add(floor, 1, [1, 1], "thread", ""), &["every workgroup kernel"]);
    assert_refused(add(floor, 1, [1, 1], "workgroup_add", ""), &["reserved"]);
    with_gpu(|gpu| {
        let compile = |capabilities, functions| Program::new(gpu, add(capabilities, 1, [2, 1], "a", functions)?);
        compile(floor, "shared vec3 most[1024];").unwrap();
        assert_refused(
            compile(floor, "shared float one; shared vec3 most[1024];"),
            &["test/own", "16400 bytes", "allows 16384"],
        );
        assert_refused(
            compile(gpu.capabilities(), "shared mat3 huge[65536][65536];"),
            &["206158430208 bytes of shared memory"],
        );
        assert_refused(compile(floor, "layout(local_size_y = 2) in;"), &["WorkgroupKernel::new"]);
        assert_refused(compile(floor, "\nvoid f() { nope; }"), &["test/own/groups: functions:2"]);
    });
}

#[test]
fn a_run_fails_if_only_some_threads_reach_a_block() {
    with_gpu(|gpu| {
        let run = |body: &str| {
            let mut graph = Graph::new("test", gpu.capabilities());
            let sums = graph.transient::<u32>("sums", 3 * 72)?;
            graph.add(WorkgroupKernel::new("own", 3, 72, body).output_array("sums", sums))?;
            Program::new(gpu, graph)?.job()?.run()
        };
        run("if (group_index == 1) return; sums_set(index, workgroup_add(1u));").unwrap();
        for body in [
            "if (index >= 200) return; sums_set(index, workgroup_add(1u));",
            "if (thread_index == 0) return; uint count; sums_set(index, workgroup_rank(true, count));",
            "if (index % 2 == 0) sums_set(index, workgroup_max(index));",
        ] {
            assert_refused(run(body), &["test/own", "fewer `workgroup_` calls"]);
        }
        assert_refused(run("sums_set(index, workgroup_sum(1u));"), &["help: a WorkgroupKernel has workgroup_OP"]);
        assert_refused(run("shared uint tile[4];"), &["help: declare shared variables in the functions"]);
    });
}
