//! Arguments that are touched at any index.

use ashsift::{FlagOffsets, Kernel};

use super::{Particle, cut, particles, with_each_tuning};
use crate::support::rig::{Cut, Rig};
use crate::support::{lowered, random_flags, random_words, with_gpu};

#[test]
fn a_stencil_reads_zero_outside_the_grid() {
    with_each_tuning(|gpu| {
        let values: Vec<_> = random_words(1, 7 * 11 * 5).iter().map(|word| word >> 8).collect();
        let at = |x: i32, y: i32, z: i32| match (x, y, z) {
            (0..7, 0..11, 0..5) => values[(x + 7 * (y + 11 * z)) as usize],
            _ => 0,
        };
        let cells = (0..385).map(|index| (index % 7, index / 7 % 11, index / 77));
        let want =
            cells.map(|(x, y, z)| at(x - 1, y, z) + 2 * at(x, y + 1, z) + 3 * at(x + 1, y, z - 1) + at(x, y - 2, 0));
        for chunks in [cut(&[], 1), cut(&[100, 100, 384], 2)] {
            let mut rig = Rig::new(gpu);
            let (field, sums) = (rig.input("field", &values, &chunks), rig.output::<u32>("sums", 385, &Cut::WHOLE));
            let kernel = Kernel::new(
                "stencil",
                [7, 11, 5],
                "sum = near(-1, 0, 0) + 2 * near(0, 1, 0) + 3 * near(1, 0, -1) + below();",
            )
            .functions("uint near(int x, int y, int z) { return field(ivec3(cell) + ivec3(x, y, z)); } // no newline")
            .functions("uint below() { return field(ivec2(cell) - ivec2(0, 2)); }");
            rig.graph.add(kernel.input_array("field", field).output("sum", sums)).unwrap();
            rig.expect("sums", &want.clone().collect::<Vec<_>>());
            rig.run();
        }
    });
}

#[test]
fn matrices_with_shapes_of_their_own_multiply() {
    with_gpu(|gpu| {
        let (a, b) = (random_words(1, 3 * 5), random_words(2, 5 * 4 + 2));
        let mut rig = Rig::new(gpu);
        let (left, right) = (rig.input("a", &a, &cut(&[], 1)), rig.input("b", &b, &cut(&[9], 0)));
        let product = rig.output::<u32>("c", 12, &Cut::WHOLE);
        let body = "for (uint k = 0; k < a_shape().x; k++) {
                c += a(uvec2(k, cell.y)) * b(flatten(uvec2(cell.x, k), b_shape().xy));
            }
            c += b(20) + b_len() + unflatten(14, a_shape()).y;";
        let kernel = Kernel::new("multiply", [4, 3], body).input_array("a", left).input_array("b", right);
        rig.graph.add(kernel.shape("a", [5, 3]).shape("b", [4, 5]).output("c", product)).unwrap();
        let dot =
            |at: usize| (0..5).map(|k| a[at / 4 * 5 + k].wrapping_mul(b[k * 4 + at % 4])).fold(22, u32::wrapping_add);
        rig.expect("c", &(0..12).map(dot).collect::<Vec<_>>());
        rig.run();
    });
}

#[test]
fn writes_out_of_range_are_dropped_and_other_elements_are_kept() {
    with_each_tuning(|gpu| {
        for (channels, chunks) in
            (1..=4).flat_map(|channels| [Cut::WHOLE, cut(&[], 1), cut(&[13], 2)].map(|cut| (channels, cut)))
        {
            let before = random_words(1, 50 * channels);
            let mut rig = Rig::new(gpu);
            let (target, empty) = (rig.input("target", &before, &chunks), rig.output::<u32>("empty", 0, &Cut::WHOLE));
            let body = "int at = int(index) * 2 - 100;
                target_set(at, target(at) + 1 + empty(0) + empty_add(index, 5));
                target_set(0x40000001u + index, target(1) * 0);
                empty_set(index, 1);";
            let kernel = Kernel::new("scatter", 300, body).update_array("target", target).update_array("empty", empty);
            rig.graph.add(kernel.channels("target", channels)).unwrap();
            let bump = |(at, word): (usize, &u32)| word.wrapping_add(u32::from((at / channels).is_multiple_of(2)));
            rig.expect("target", &before.iter().enumerate().map(bump).collect::<Vec<_>>());
            rig.run();
        }
    });
}

#[test]
fn a_consumer_reads_offsets_and_a_count() {
    with_each_tuning(|gpu| {
        let (flags, all) = (random_flags(1, 2000, 0.3), particles(2000));
        let mut rig = Rig::new(gpu);
        let (keep, input) = (rig.input("keep", &flags, &cut(&[5], 1)), rig.input("all", &all, &cut(&[999], 0)));
        let reversed = rig.output::<Particle>("reversed", 2000, &cut(&[100], 3));
        let graph = &mut rig.graph;
        let (offsets, count) = (graph.transient("offsets", 2000).unwrap(), graph.transient("count", 1).unwrap());
        graph.add(FlagOffsets::new(&keep, &offsets, &count)).unwrap();
        let kernel = Kernel::new("reverse", 2000, "if (keep) reversed_set(count - 1 - offset, p);").input("p", input);
        let kernel = kernel.input_flags("keep", keep).input("offset", offsets).parameter("count", count);
        graph.add(kernel.output_array("reversed", reversed)).unwrap();
        let kept = all.iter().zip(&flags).filter(|(_, flag)| **flag == 1).map(|(particle, _)| *particle);
        rig.expect("reversed", &kept.rev().collect::<Vec<_>>());
        rig.run();
    });
}

#[test]
fn a_histogram_counts_across_pieces() {
    with_each_tuning(|gpu| {
        let gpu = &lowered(gpu, |capabilities| capabilities.with_descriptor_bytes(8192));
        let values = random_words(1, 20_000);
        let mut rig = Rig::new(gpu);
        let (input, bins) = (rig.input("values", &values, &cut(&[7], 1)), rig.output("bins", 200, &cut(&[50], 1)));
        rig.graph.fill(&bins, 0u32).unwrap();
        let kernel = Kernel::new("histogram", 20_000, "bins_add(value >> 24, 1);").input("value", input);
        rig.graph.add(kernel.output_array("bins", bins)).unwrap();
        let count = |bin: u32| values.iter().filter(|&value| value >> 24 == bin).count() as u32;
        rig.expect("bins", &(0..200).map(count).collect::<Vec<_>>());
        rig.run();
    });
}

#[test]
fn each_atomic_honours_the_sign_and_returns_the_old_value() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let (signed, unsigned) = (rig.input("s", &[12i32; 9], &cut(&[], 1)), rig.input("u", &[12u32; 2], &Cut::WHOLE));
        let old = rig.output::<i32>("old", 1, &Cut::WHOLE);
        let body = "old = s_add(0, -5) + s_min(1, -5) + s_max(2, -5) + s_and(3, 6) + s_or(4, 6) + s_xor(5, 6)
                + s_exchange(6, -1) + s_compare_exchange(7, 12, 3) + s_compare_exchange(8, 11, 3) + s_add(9, 1);
            u_min(ivec2(0), ~0u);
            u_max(1, ~0u);";
        let kernel = Kernel::new("atomics", 1, body).output_array("s", signed).output_array("u", unsigned);
        rig.graph.add(kernel.output("old", old)).unwrap();
        rig.expect("s", &[7, -5, 12, 4, 14, 10, -1, 3, 12]);
        rig.expect("u", &[12, u32::MAX]);
        rig.expect("old", &[12 * 9]);
        rig.run();
    });
}

#[test]
fn a_cells_reads_writes_and_atomics_on_one_element_keep_their_order() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let signed = rig.input("s", &[12i32], &Cut::WHOLE);
        let seen = rig.output::<[i32; 3]>("seen", 1, &Cut::WHOLE);
        let body = "seen[0] = s(0); s_set(0, -3); seen[1] = s_min(0, -7); seen[2] = s(0); s_set(0, seen[2] - 1);";
        rig.graph.add(Kernel::new("ordered", 1, body).update_array("s", signed).output("seen", seen)).unwrap();
        rig.expect("seen", &[[12, -3, -7]]);
        rig.expect("s", &[-8]);
        rig.run();
    });
}

#[test]
fn an_arrays_count_limits_only_that_array() {
    with_gpu(|gpu| {
        for chunks in [Cut::WHOLE, cut(&[1, 4], 1)] {
            let mut rig = Rig::new(gpu);
            let counts = rig.input("counts", &[3u32, 5], &Cut::WHOLE);
            let source = rig.input("source", &[1u32, 2, 3, 4, 5, 6], &chunks).limited_by(counts.slice(..1).unwrap());
            let target = rig.output::<u32>("target", 8, &chunks).limited_by(counts.slice(1..).unwrap());
            let kernel =
                Kernel::new("limited", 8, "target_set(index, source(index) + 10 * source_len() + 100 * grid.x);");
            rig.graph
                .add(kernel.input_array("source", source.unwrap()).output_array("target", target.unwrap()))
                .unwrap();
            rig.expect("target", &[831u32, 832, 833, 830, 830]);
            rig.run();
        }
    });
}

#[test]
fn a_kernel_can_have_more_sizes_than_push_constants_hold() {
    with_gpu(|gpu| {
        let flags = random_flags(1, 100, 0.5);
        let mut rig = Rig::new(gpu);
        let (table, sums) = (rig.input("table", &[0u32; 40], &Cut::WHOLE), rig.output::<u32>("sums", 100, &Cut::WHOLE));
        let terms: String = (1..=12).map(|n| format!(" + a{n}_shape().x * a{n}_len()")).collect();
        let mut kernel = Kernel::new("many", 100, &format!("sum = uint(flag){terms};")).output("sum", sums);
        for n in 1..=12 {
            kernel = kernel.input_array(&format!("a{n}"), &table).shape(&format!("a{n}"), [n, 3]);
        }
        // Where these start differs from piece to piece.
        let packed = rig.flags("flags", &flags, Some(5), &cut(&[10, 60], 0));
        rig.graph.add(kernel.input_flags("flag", packed)).unwrap();
        let sizes: u32 = (1..=12).map(|n| n * n * 3).sum();
        rig.expect("sums", &flags.iter().map(|flag| flag + sizes).collect::<Vec<_>>());
        rig.run();
    });
}

#[test]
fn a_structs_integer_fields_have_atomics_and_leave_the_others_alone() {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Batch {
        weight: f32,
        draw: ashsift::DrawIndexedIndirectCommand,
        length: u32,
    }
    ashsift::impl_element!(Batch { weight, draw, length });

    let body = "batches_draw_instance_count_add(index % 3, 2); batches_draw_vertex_offset_min(index % 3, -int(index));
        if (index < 9) batches_length_set(index, index + 7);";
    with_each_tuning(|gpu| {
        let mut rig = Rig::new(gpu);
        let batches = rig.input("batches", &[[5i32; 7]; 2], &cut(&[], 1)).cast::<Batch>().unwrap();
        rig.graph.add(Kernel::new("count", 3000, body).output_array("batches", batches)).unwrap();
        rig.expect("batches", &[[5, 5, 2005, 5, -2997, 5, 7], [5, 5, 2005, 5, -2998, 5, 8]]);
        rig.run();
    });
}
