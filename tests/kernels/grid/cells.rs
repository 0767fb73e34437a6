//! Every cell runs once and knows where it is, on any grid and under any count.

use ashsift::{Gpu, Graph, Kernel, Program};

use super::{cut, with_each_tuning, with_rows};
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_same, lowered, random_words, with_gpu};

/// Each cell adds its index, its coordinates and the grid's size to zeros, so a second run shows.
fn check_cells(gpu: &Gpu, [width, height, depth]: [usize; 3], chunks: &Cut, options: fn(Kernel) -> Kernel) -> usize {
    let mut want = Vec::new();
    for z in 0..depth {
        for y in 0..height {
            want.extend((0..width).map(|x| [x + y * width + z * width * height, x, y, z, width, height, depth]));
        }
    }
    let mut rig = Rig::new(gpu);
    let seen = rig.input("seen", &vec![[0u32; 7]; want.len() + 3], chunks);
    let body = "if (flatten(cell) != index || unflatten(index) != cell) return;
        seen[0] += index;
        for (int axis = 0; axis < 3; axis++) { seen[1 + axis] += cell[axis]; seen[4 + axis] += grid[axis]; }";
    rig.graph.add(options(Kernel::new("cells", [width, height, depth], body).update("seen", seen))).unwrap();
    rig.expect("seen", &want.iter().map(|cell| cell.map(|value| value as u32)).collect::<Vec<_>>());
    rig.run().program.plan().dispatches()
}

#[test]
fn every_cell_knows_its_exact_place() {
    let grids =
        [[5, 25, 4], [1, 1, 1], [1, 1, 3001], [1, 3001, 1], [3001, 1, 1], [13, 17, 19], [64, 4, 3], [257, 3, 5]];
    with_each_tuning(|gpu| {
        for grid in grids.into_iter().chain([[0, 5, 5], [5, 0, 5], [5, 5, 0], [2, 2, 509]]) {
            check_cells(gpu, grid, &Cut::WHOLE, |kernel| kernel);
            check_cells(gpu, grid, &cut(&[1, 1, 200, 499], 3), |kernel| kernel);
        }
        check_cells(gpu, [13, 17, 19], &Cut::WHOLE, Kernel::constant_grid);
    });
}

#[test]
fn grids_past_the_limits_on_groups_and_descriptors_are_cut_into_pieces() {
    with_each_tuning(|gpu| {
        let few_groups = lowered(gpu, |capabilities| capabilities.with_group_count(2));
        let short_descriptors = lowered(gpu, |capabilities| capabilities.with_descriptor_bytes(4096));
        for grid in [[2003, 2, 1], [2, 2003, 1], [1, 2, 2003]] {
            assert!(check_cells(&few_groups, grid, &Cut::WHOLE, |kernel| kernel) >= 8);
            assert!(check_cells(&short_descriptors, grid, &cut(&[1000], 1), |kernel| kernel) >= 28);
        }
    });
}

#[test]
fn indices_are_exact_past_the_reach_of_floats() {
    with_gpu(|gpu| {
        for [width, height, depth] in [[4097, 4099, 1], [1, 1, 10_000_000]] {
            let len = width * height * depth;
            let mut graph = Graph::new("test", gpu.capabilities());
            let indices = graph.import::<u32>("indices", len).unwrap();
            let body = "bool inside = all(lessThan(cell, grid));
                result = inside && cell.x + grid.x * (cell.y + grid.y * cell.z) == index ? index : ~0u;";
            graph.add(Kernel::new("index", [width, height, depth], body).output("result", indices)).unwrap();
            let buffer = gpu.buffer(len).unwrap();
            Program::new(gpu, graph).unwrap().job().unwrap().bind(indices, &buffer).unwrap().run().unwrap();
            assert_same("indices", &buffer.read().unwrap(), &(0..len as u32).collect::<Vec<_>>());
        }
    });
}

#[test]
fn the_largest_grid_runs_only_the_cells_below_its_count() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let (count, seen) = (rig.input("count", &[70_000u32], &Cut::WHOLE), rig.input("seen", &[0u32; 4], &Cut::WHOLE));
        let body = "seen_add(0, 1); seen_max(1, cell.x); seen_max(2, cell.y); seen_max(3, grid.y);";
        let kernel = Kernel::new("largest", [65_535, 65_537], body).output_array("seen", seen);
        rig.graph.add(kernel.limited_by(count)).unwrap();
        rig.expect("seen", &[70_000u32, 65_534, 1, 65_537]);
        rig.run();
    });
}

#[test]
fn a_count_sets_the_length_of_a_1d_grid() {
    with_each_tuning(|gpu| {
        // Long enough to be dispatched indirectly on a software driver.
        let values = random_words(1, 3000);
        for (count, through_view) in [0, 1, 191, 192, 2500, 3000, u32::MAX].into_iter().zip([true, false].repeat(4)) {
            let mut rig = Rig::new(gpu);
            let (limit, input) = (rig.input("count", &[count], &cut(&[], 1)), rig.input("a", &values, &cut(&[191], 2)));
            let output = rig.output::<[u32; 2]>("b", 3000, &cut(&[2000], 0));
            let kernel = Kernel::new("counted", 3000, "b = uvec2(a, grid.x);").output("b", output);
            let kernel = match through_view {
                true => kernel.input("a", input.limited_by(limit).unwrap()),
                false => kernel.input("a", input).limited_by(limit),
            };
            rig.graph.add(kernel).unwrap();
            let live = count.min(3000);
            rig.expect("b", &values[..live as usize].iter().map(|&value| [value, live]).collect::<Vec<_>>());
            rig.run();
        }
    });
}

#[test]
fn a_parameter_resizes_a_large_grid_between_runs() {
    const LEN: usize = 400_000;
    with_gpu(|gpu| {
        let gpu = &with_rows(gpu);
        let mut graph = Graph::new("test", gpu.capabilities());
        let (runs, live) = (graph.import::<u32>("runs", LEN).unwrap(), graph.parameter("live").unwrap());
        graph.add(Kernel::new("count", LEN, "runs++;").update("runs", runs).limited_by(live)).unwrap();
        let program = Program::new(gpu, graph).unwrap();
        assert_eq!(program.plan().dispatches(), 2, "one that writes an indirect command, and the kernel");

        let (mut job, buffer) = (program.job().unwrap(), gpu.buffer(LEN).unwrap());
        let counts = [399_999, 0, 77, 200_001];
        for count in counts {
            job.bind(runs, &buffer).unwrap().set(live, &count).unwrap().run().unwrap();
        }
        let want = (0..LEN as u32).map(|index| counts.iter().filter(|&&count| index < count).count() as u32);
        assert_same("runs", &buffer.read().unwrap(), &want.collect::<Vec<_>>());
    });
}

#[test]
fn a_long_loop_runs_to_its_end_in_every_cell() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let values = rig.input("values", &[1u32; 300], &Cut::WHOLE);
        let body = "for (uint i = 0; i < 60000; i++) value = value * 3 + i;";
        rig.graph.add(Kernel::new("loop", 300, body).update("value", values)).unwrap();
        rig.expect("values", &[(0..60_000).fold(1u32, |value, i| value.wrapping_mul(3).wrapping_add(i)); 300]);
        rig.run();
    });
}
