//! Lengths just past each point at which an algorithm changes, on every row of the tuning table.

use ashsift::unstable::{DeviceKind, Tuning};
use ashsift::{Capabilities, Compact, FlagOffsets, Gpu, Graph, Program, Reduce, Scan};

use crate::strategies::{tiny_tuning, tiny_with};
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, lowered, random_flags, random_words, reference, with_gpu};

/// Runs the operations on `len` elements, and returns the plan as text.
fn run_all(gpu: &Gpu, len: usize, misalignment: usize) -> String {
    let (values, flags) = (random_words(1, len), random_flags(2, len, 0.6));
    let starts = random_flags(3, len, 0.0001);
    let cut = &Cut { misalignment, ..Cut::WHOLE };
    let mut rig = Rig::new(gpu);
    let (input, flag_words, start_bits) = (
        rig.input("values", &values, cut),
        rig.input("flags", &flags, cut),
        rig.flags("starts", &starts, Some(misalignment), cut),
    );
    let mut expected = |name: &str, want: &[u32]| {
        let view = rig.output::<u32>(name, if want.len() == 1 { 1 } else { len }, cut);
        rig.expect(name, want);
        view
    };

    let (offsets, count) = reference::flag_offsets(&flags, 0);
    let (sums, total) = reference::flag_offsets(&values, 0);
    let (segment_sums, _) = reference::scan(&values, Some(&starts), true, 0, u32::wrapping_add);
    let operations: [&dyn ashsift::Operation; 5] = [
        &FlagOffsets::new(&flag_words, expected("offsets", &offsets), expected("count", &[count])),
        &Scan::sum(&input, expected("sums", &sums)),
        &Scan::sum(&input, expected("segment sums", &segment_sums)).inclusive().segmented(start_bits),
        &Reduce::sum(&input, expected("total", &[total])),
        &Compact::new(
            &input,
            &flag_words,
            expected("kept", &reference::compact(&values, &flags)),
            expected("kept count", &[count]),
        ),
    ];
    for operation in operations {
        rig.graph.add(operation).unwrap();
    }
    rig.run().program.plan().to_string()
}

/// The column's own workgroups, with its thresholds brought within a software driver's reach.
fn try_column(kind: DeviceKind) {
    with_gpu(|gpu| {
        let near = "prefix.flat_tiles=16, board.polls=8, board.tickets=1, select.tiles=0, board.few_threads=16, \
                    scan.board_tiles=20, mask.board_tiles=12, reduce.board_groups=12, reduce.board_tiles=30";
        let gpu = lowered(gpu, |own| own.with_tuning(Tuning::of(kind).with(near).unwrap()));
        let tuning = gpu.capabilities().fitted_tuning();
        let tile = tuning.tile_shape(tuning.tiles.threads, 32).len as usize;
        if !tuning.is_serial() {
            let (scan, reduce) = (tuning.scan, tuning.reduce.threads * 32);
            for len in [12 * 16 * 32, 20 * scan.threads * 32, 12 * tuning.mask.threads * 32, 12 * reduce, 30 * reduce] {
                run_all(&gpu, len as usize, 0);
                run_all(&gpu, len as usize + 1, 1);
            }
        }
        for tiles in [1, tuning.prefix.direct_tiles as usize, 16] {
            run_all(&gpu, tiles * tile, 0);
            run_all(&gpu, tiles * tile + 1, tiles % 4);
        }
        let plan = run_all(&gpu, 60 * tile - 1, 3);
        assert!(plan.contains("tile prefixes"), "{plan}");
    });
}

#[test]
fn the_column_for_hopper_is_right_past_each_threshold() {
    try_column(DeviceKind::Hopper);
}

#[test]
fn the_column_for_software_is_right_past_each_threshold() {
    try_column(DeviceKind::Software);
}

#[test]
fn the_column_for_other_gpus_is_right_past_each_threshold() {
    try_column(DeviceKind::Other);
}

/// Stores are cut at the output's cache lines, so a view's last tile can end before the first cut.
#[test]
fn scans_and_copies_are_right_at_every_place_in_a_cache_line() {
    with_gpu(|gpu| {
        let gpu = tiny_with(gpu, "tiles.threads=32, scan.board_tiles=0, mask.board_tiles=0");
        let tile = 32 * 32;
        for misalignment in 0..32 {
            let lengths = [1, 30, tile - 1, tile, tile + 2, 2 * tile + 17, 3 * tile + 31];
            // With chunks, a workgroup takes two tiles.
            for (len, at) in lengths.into_iter().flat_map(|len| [(len, vec![]), (len + 3, vec![3])]) {
                let values = random_words(len as u64, len);
                let mut rig = Rig::new(&gpu);
                let input = rig.input("values", &values, &Cut { at, misalignment: misalignment * 5 % 7, ..Cut::WHOLE });
                let mut expected = |name: &str, want: &[u32]| {
                    let view = rig.output::<u32>(name, want.len(), &Cut { misalignment, ..Cut::WHOLE });
                    rig.expect(name, want);
                    view
                };
                let (sums, total) = reference::flag_offsets(&values, 0);
                let (least, least_of_all) = reference::scan(&values, None, true, u32::MAX, u32::min);
                let sum = Scan::sum(&input, expected("sums", &sums)).with_total(expected("total", &[total]));
                let min = Scan::min(&input, expected("least", &least)).inclusive();
                // Some drivers give 0 for a read past the end, which only a minimum shows.
                let min = min.with_total(expected("least of all", &[least_of_all]));
                let copied = expected("copied", &values);
                rig.graph.add(sum).unwrap();
                rig.graph.add(min).unwrap();
                rig.graph.copy(&input, copied).unwrap();
                assert!(rig.run().program.plan().to_string().contains("tile sums"));
            }
        }
    });
}

#[test]
fn results_are_right_past_65535_groups_and_lavapipes_loop_limit() {
    with_gpu(|gpu| {
        // There are then more tiles than lavapipe lets any one loop visit, too.
        let tuning = tiny_tuning(false);
        let gpu = lowered(gpu, |own| own.lowered_to(Capabilities::floor()).with_tuning(tuning));
        let plan = run_all(&gpu, 65_536 * tuning.tiles.threads as usize * 32 + 1, 0);
        assert!(plan.contains("flag_offsets/offsets x2"), "{plan}");
    });
}

#[test]
fn the_longest_loops_of_the_serial_shaders_are_not_cut_short() {
    with_gpu(|gpu| {
        // Each thread of the reduction gets as many tiles as it ever does, word by word.
        let tuning = Tuning::of(DeviceKind::Software).with("reduce.groups=1").unwrap();
        run_all(&lowered(gpu, |own| own.with_tuning(tuning)), 5_000_000, 1);
    });
}

#[test]
fn only_a_cpu_driver_refuses_loops_that_lavapipe_could_cut_short() {
    let is_cpu = Gpu::headless().unwrap().capabilities().fitted_tuning().is_serial();
    with_gpu(|gpu| {
        let capabilities = gpu.capabilities().with_tuning(Tuning::of(DeviceKind::Hopper));
        let program = Program::new(gpu, Graph::new("foreign", capabilities));
        if is_cpu {
            assert_refused(program, &["foreign", "tuned for a GPU"]);
            assert_refused(gpu.with_capabilities(capabilities), &["tuned for a GPU"]);
        } else {
            program.unwrap();
        }
    });
}
