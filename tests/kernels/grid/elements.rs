//! Types, layouts, channels, parameters and constants.

use ashsift::{DrawIndexedIndirectCommand, Graph, Kernel, Program, Rgba8, impl_element};
use bytemuck::{Pod, Zeroable};

use super::{Particle, cut, particles, with_each_tuning};
use crate::support::rig::{Cut, Rig};
use crate::support::{random_words, with_gpu};

#[test]
fn a_struct_with_vec3_fields_reads_right_as_element_parameter_and_constant() {
    with_each_tuning(|gpu| {
        let before = particles(1000);
        let (wind, drag) = (before[1], before[2]);
        let mut rig = Rig::new(gpu);
        let pool = rig.input("pool", &before, &cut(&[3, 3, 700], 1));
        let parameter = rig.input("wind", &[wind], &cut(&[], 3));
        let body = "p.position += p.velocity + wind.velocity; p.velocity.y -= drag.position.z; p.life += wind.life;";
        let kernel = Kernel::new("step", 999, body).update("p", pool).parameter("wind", parameter);
        rig.graph.add(kernel.constant("drag", drag)).unwrap();

        let step = |p: &Particle| Particle {
            position: [0, 1, 2].map(|axis| p.position[axis] + p.velocity[axis] + wind.velocity[axis]),
            velocity: [p.velocity[0], p.velocity[1] - drag.position[2], p.velocity[2]],
            life: p.life + wind.life,
        };
        rig.expect("pool", &before[..999].iter().map(step).collect::<Vec<_>>());
        rig.run();
    });
}

#[test]
fn channels_write_nothing_outside_the_output_wherever_it_is_cut() {
    with_each_tuning(|gpu| {
        for channels in [1, 2, 3, 4, 8, 70] {
            let lane = if channels == 1 { "" } else { "[c]" };
            let body = format!("for (uint c = 0; c < {channels}; c++) b{lane} = a{lane} + index * {channels} + c;");
            let len = 23 * 19 * channels;
            let values = random_words(1, len);
            let want: Vec<_> = (0..).zip(&values).map(|(at, value)| value.wrapping_add(at)).collect();
            // Aligned; misaligned; cut between cells; cut within cells.
            for cuts in [
                [Cut::WHOLE; 2],
                [cut(&[], 1), cut(&[], 2)],
                [cut(&[840], 0), cut(&[0, 840], 3)],
                [cut(&[101], 2), cut(&[7, 211], 1)],
            ] {
                let mut rig = Rig::new(gpu);
                let (a, b) = (rig.input("a", &values, &cuts[0]), rig.output::<u32>("b", len + 9, &cuts[1]));
                let kernel = Kernel::new("add", [23, 19], &body).input("a", a).output("b", b);
                rig.graph.add(kernel.channels("a", channels).channels("b", channels)).unwrap();
                rig.expect("b", &want);
                rig.run();
            }
        }
    });
}

#[test]
fn a_count_limits_an_output_that_is_cut_within_a_cell() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let (count, pairs) = (rig.input("count", &[3u32], &Cut::WHOLE), rig.output::<u32>("pairs", 20, &cut(&[5], 0)));
        let kernel = Kernel::new("pairs", 10, "pair = uvec2(index, 7);").output("pair", pairs);
        rig.graph.add(kernel.channels("pair", 2).limited_by(count)).unwrap();
        rig.expect("pairs", &[0u32, 7, 1, 7, 2, 7]);
        rig.run();
    });
}

#[test]
fn pixels_are_four_channels_that_clamp_and_round() {
    with_each_tuning(|gpu| {
        let pixels: Vec<_> = (0..=255).map(|v: u8| Rgba8([v, !v, v.wrapping_mul(7), v / 2])).collect();
        let mut rig = Rig::new(gpu);
        let image = rig.input("image", &pixels, &cut(&[100], 1));
        let body = "pixel = vec4(pixel.b, pixel.g * 2.0 - 100.0 / 255.0, pixel.r + 0.7 / 255.0, pixel.a);";
        rig.graph.add(Kernel::new("mix", [16, 16], body).update("pixel", image)).unwrap();
        let mix = |&Rgba8([r, g, b, a]): &Rgba8| {
            Rgba8([b, (i32::from(g) * 2 - 100).clamp(0, 255) as u8, r.saturating_add(1), a])
        };
        rig.expect("image", &pixels.iter().map(mix).collect::<Vec<_>>());
        rig.run();
    });
}

#[test]
fn matrices_arrays_and_nested_structs_follow_rusts_layout() {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    struct Scene {
        id: i32,
        turn: glam::Mat3,
        pair: [Particle; 2],
        table: [[i32; 5]; 2],
        wide: [[f32; 3]; 2],
        tint: Rgba8,
    }
    // The order of the list does not matter.
    impl_element!(Scene { tint, id, turn as [[f32; 3]; 3], pair, table, wide });

    with_each_tuning(|gpu| {
        let scene = Scene {
            id: -3,
            turn: glam::Mat3::from_cols_array(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]),
            pair: particles(2).try_into().unwrap(),
            table: [[0, 1, 2, 3, 4], [-5, -6, -7, -8, -9]],
            wide: [[1.0, 2.0, 3.0], [10.0, 20.0, 30.0]],
            tint: Rgba8([0, 255, 0, 9]),
        };
        let mut rig = Rig::new(gpu);
        let input = rig.input("scene", &[scene], &cut(&[], 1));
        let copies = rig.output::<Scene>("copies", 5, &Cut::WHOLE);
        let results = rig.output::<[f32; 3]>("results", 5, &Cut::WHOLE);
        let body = "copy = scene;
            result = scene.turn * scene.pair[1].velocity + scene.wide * vec2(1, 2)
                + scene.table[1][index] * scene.id + scene.tint.g;";
        let kernel = Kernel::new("nested", 5, body).parameter("scene", input);
        rig.graph.add(kernel.output("copy", copies).output("result", results)).unwrap();

        let base = scene.turn * glam::Vec3::from(scene.pair[1].velocity) + glam::vec3(21.0, 42.0, 63.0) + 1.0;
        rig.expect("results", &scene.table[1].map(|entry| base + (entry * scene.id) as f32));
        rig.expect("copies", &[scene; 5]);
        rig.run();
    });
}

#[test]
fn parameters_change_between_runs() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let (values, line) = (graph.import::<i32>("values", 4).unwrap(), graph.parameter::<[i32; 2]>("line").unwrap());
        let kernel = Kernel::new("line", 4, "y = line.x * int(index) + line.y;");
        graph.add(kernel.output("y", values).parameter("line", line)).unwrap();
        let buffer = gpu.buffer(4).unwrap();
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        job.bind(values, &buffer).unwrap();
        for (coefficients, want) in [([2, 1], [1, 3, 5, 7]), ([-1, 0], [0, -1, -2, -3])] {
            job.set(line, &coefficients).unwrap().run().unwrap();
            assert_eq!(buffer.read().unwrap(), want);
        }
    });
}

#[test]
fn constants_of_each_type_arrive_and_can_size_an_array() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let results = rig.output::<[f32; 4]>("results", 2, &Cut::WHOLE);
        let body = "float squares[TAPS];
            for (uint i = 0; i < TAPS; i++) squares[i] = i * i;
            result = vec4(squares[2] + squares[TAPS - 1], BIAS, GAIN, WEIGHTS[index + 3]);";
        let kernel = Kernel::new("constants", 2, body).output("result", results).constant("TAPS", 5u32);
        let kernel = kernel.constant("BIAS", -7).constant("GAIN", 0.1f32);
        rig.graph.add(kernel.constant("WEIGHTS", [1.0f32, 2.0, 3.0, 4.0, f32::INFINITY])).unwrap();
        rig.expect("results", &[[20.0, -7.0, 0.1, 4.0], [20.0, -7.0, 0.1, f32::INFINITY]]);
        rig.run();
    });
}

#[test]
fn what_one_cell_assigns_never_reaches_another() {
    with_each_tuning(|gpu| {
        let mut rig = Rig::new(gpu);
        let (base, sums) = (rig.input("base", &[5u32], &Cut::WHOLE), rig.output::<u32>("sums", 900, &Cut::WHOLE));
        let body = "if (index % 5 == 0) return; base += index; sum += base; index = 0; cell = grid = uvec3(9);";
        rig.graph.add(Kernel::new("assign", [30, 30], body).parameter("base", base).output("sum", sums)).unwrap();
        rig.expect("sums", &(0..900u32).map(|index| if index % 5 == 0 { 0 } else { index + 5 }).collect::<Vec<_>>());
        rig.run();
    });
}

#[test]
fn a_kernel_turns_a_count_into_an_indirect_command() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let count = rig.input("count", &[41u32], &Cut::WHOLE);
        let draw = rig.output::<DrawIndexedIndirectCommand>("draw", 1, &cut(&[], 1));
        let kernel = Kernel::new("draw", 1, "draw = DrawIndexedIndirectCommand(36, count, 0, -2, 0);");
        rig.graph.add(kernel.parameter("count", count).output("draw", draw)).unwrap();
        rig.expect("draw", &[36, 41, 0, -2, 0]);
        rig.run();
    });
}

/// The new value does not depend on the old, so only a fence keeps the store behind the load.
#[test]
fn an_update_reads_a_wide_element_before_another_thread_stores_over_it() {
    with_each_tuning(|gpu| {
        for channels in [3, 16] {
            let values = random_words(1, 20_000 * channels);
            let mut rig = Rig::new(gpu);
            let pool = rig.input("pool", &values, &cut(&[], 1));
            let old = rig.output::<u32>("old", values.len(), &Cut::WHOLE);
            let body = format!("old = v; for (uint c = 0; c < {channels}; c++) v[c] = 0;");
            let kernel = Kernel::new("take", 20_000, &body).update("v", pool).output("old", old);
            rig.graph.add(kernel.channels("v", channels).channels("old", channels)).unwrap();
            rig.expect("old", &values);
            rig.expect("pool", &vec![0u32; values.len()]);
            rig.run();
        }
    });
}
