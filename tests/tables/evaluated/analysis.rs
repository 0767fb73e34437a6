//! Sorts, groups and statistics: their precision, what they share, and their use in every frame.

use ashsift::table::ElementType::{I8, U8, U64};
use ashsift::table::{Format, Operand, WriteTable};
use ashsift::{Error, Gpu, Graph, Kernel, Plan, Program, Table};
use fastrand::Rng;

use crate::support::{assert_refused, with_gpu};

#[test]
fn means_and_variances_hold_far_from_zero_and_at_the_ends_of_each_type() {
    with_gpu(|gpu| {
        let mut random = Rng::with_seed(1);
        let noisy: Vec<_> = (0..300_000).map(|_| 1e6 + random.f32()).collect();
        let mean = noisy.iter().map(|&x| f64::from(x)).sum::<f64>() / 3e5;
        let variance = noisy.iter().map(|&x| (f64::from(x) - mean).powi(2)).sum::<f64>() / 3e5;
        let (x, both) = (Table::from(noisy), |mean: Table, variance| {
            Table::interleave([mean, variance]).item::<[f32; 2]>(gpu).unwrap()
        });
        let one = x.group_by(&Table::constant(0));
        for got in [both(x.mean(), x.variance()), both(one.mean(), one.variance())] {
            assert!(got[0] == mean as f32 && (f64::from(got[1]) / variance - 1.0).abs() < 1e-4, "{got:?}");
        }
        for (x, want) in [
            (Table::from(vec![u64::MAX, u64::MAX - 2]), [u64::MAX as f32, 1.0]),
            (Table::from(vec![i64::MIN, i64::MIN + 4]), [i64::MIN as f32, 4.0]),
            (Table::from(vec![i32::MAX, 1 - i32::MAX]), [0.5, 2f32.powi(62)]),
            (Table::from(vec![f32::MAX; 3]), [f32::MAX, 0.0]),
            (Table::from(vec![-1e30f32, 1e30]), [0.0, f32::INFINITY]),
        ] {
            let one = x.group_by(&Table::constant(0));
            assert_eq!([both(x.mean(), x.variance()), both(one.mean(), one.variance())], [want; 2], "{x:?}");
        }
    });
}

#[test]
fn only_a_groups_own_sum_must_fit() {
    with_gpu(|gpu| {
        let keys = Table::from(vec![0, 0, 0, 1]);
        let sums = |values: Vec<i32>| Table::from(values).named("x").group_by(&keys).sum().to_vec::<i32>(gpu);
        assert_eq!(sums(vec![i32::MAX, 5, -5, i32::MAX]).unwrap(), [i32::MAX; 2]);
        let overflow = sums(vec![i32::MAX, 5, -4, 0]);
        assert!(matches!(overflow, Err(Error::Run { .. })));
        assert_refused(overflow, &["a row of sum(group_by(x, i32[4])) does not fit i32", "signed 64 bits"]);
        let wide = Table::from(vec![u64::MAX - 1, 1, 0, 1 << 32]).group_by(&keys).sum();
        assert_eq!(wide.to_vec::<u64>(gpu).unwrap(), [u64::MAX, 1 << 32]);
    });
}

fn sorts_in(gpu: &Gpu, write: impl FnOnce(&mut Graph) -> WriteTable) -> usize {
    let mut graph = Graph::new("test", gpu.capabilities());
    let operation = write(&mut graph);
    graph.add(operation).unwrap();
    Plan::new(graph).unwrap().to_string().matches("sort/workgroups").count()
}

#[test]
fn the_tables_of_one_key_share_one_sort() {
    with_gpu(|gpu| {
        let (x, keys) = (Table::from(vec![1, 2, 3, 4]), Table::from(vec![[9u8, 1], [2, 0], [9, 1], [2, 0]]));
        let groups = x.group_by(&keys);
        // The running sum is ready later than the first values.
        let all = Table::interleave([
            groups.keys(),
            groups.sum(),
            groups.max(),
            groups.of(&x.cumsum()).min(),
            groups.count(),
        ]);
        assert_eq!(sorts_in(gpu, |graph| all.write_to::<i64>(graph.import("all", 24).unwrap())), 1);
        assert_eq!(all.to_vec::<[i64; 6]>(gpu).unwrap(), [[2, 0, 6, 4, 3, 2], [9, 1, 4, 3, 1, 2]]);

        let both = |graph: &mut Graph| {
            let (sorted, order) = (graph.import::<i32>("sorted", 4).unwrap(), graph.import::<u32>("order", 4).unwrap());
            x.sort_by(&keys).write_to(sorted).and(keys.argsort().write_to(order))
        };
        assert_eq!(sorts_in(gpu, both), 1);
    });
}

#[test]
fn an_analysis_in_a_graph_follows_each_frames_count() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("frame", gpu.capabilities());
        let (input, live) = (graph.import::<[i32; 2]>("input", 5).unwrap(), graph.parameter::<u32>("live").unwrap());
        let rows = Table::from_view(input.view().limited_by(live).unwrap());
        let (keys, values) = (rows.swizzle(&[0]), rows.swizzle(&[1]));
        let groups = values.group_by(&keys);
        let best = Table::interleave([
            groups.keys().top_k_by(&groups.sum(), 2),
            groups.count().cast(I8).top_k_by(&groups.sum(), 2),
        ]);
        let summary =
            Table::concat([Operand::from(values.slice(3..)), values.max().into(), keys.count().cast(U8).into()]);
        let outputs = [4, 1, 4, 1].map(|len| gpu.buffer::<i32>(len).unwrap());
        let counts = [1, 3].map(|at| outputs[at].cast::<u32>().unwrap());
        let first = best.write_to(&outputs[0]).with_count(&counts[0]);
        graph.add(first.and(summary.write_to(&outputs[2])).with_count(&counts[1])).unwrap();

        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        job.bind(input, &gpu.upload(&[[7, 1], [3, 2], [7, 4], [5, 9], [3, 8]]).unwrap()).unwrap();
        for (count, best, summary) in [
            (9, &[3, 2, 5, 1][..], &[9, 8, 9, 5][..]),
            (1, &[7, 1], &[1, 1]),
            (0, &[], &[i32::MIN, 0]),
            (4, &[5, 1, 7, 2], &[9, 9, 4]),
        ] {
            job.set(live, &count).unwrap().run().unwrap();
            let read = |at: usize, size| {
                outputs[at].read().unwrap()[..outputs[at + 1].read().unwrap()[0] as usize * size].to_vec()
            };
            assert_eq!((&read(0, 2)[..], &read(2, 1)[..]), (best, summary), "{count} rows");
        }
    });
}

#[test]
fn a_table_that_another_reads_can_be_written_strided() {
    with_gpu(|gpu| {
        let (x, spaced, sorted) =
            (Table::sequence(3) * -1, gpu.upload(&[[7; 2]; 3]).unwrap(), gpu.buffer::<i32>(3).unwrap());
        gpu.run(x.write_strided(&spaced, 0, 8).and(x.sort().write_to(&sorted))).unwrap();
        assert_eq!((spaced.read().unwrap(), sorted.read().unwrap()), (vec![[0, 7], [-1, 7], [-2, 7]], vec![-2, -1, 0]));
        assert_refused(gpu.run(x.write_to(&sorted).and(x.write_to(&sorted))), &["\"target\" is written, but overlaps"]);
    });
}

#[test]
fn a_length_that_is_out_of_date_fails_the_run() {
    with_gpu(|gpu| {
        let buffer = gpu.upload(&[1, 2, 3]).unwrap();
        let groups = Table::sequence(3).group_by(&Table::from_buffer(&buffer));
        let keys = groups.keys();
        keys.evaluate(gpu).unwrap();
        assert_eq!((&keys + groups.sum()).to_vec::<i32>(gpu).unwrap(), [1, 3, 5]);
        buffer.write(&[1, 1, 1]).unwrap();
        assert_refused((&keys + groups.sum()).to_vec::<i32>(gpu), &["different lengths", "evaluate them together"]);
    });
}

#[test]
fn normalized_rows_stay_so_and_order_by_what_they_stand_for() {
    with_gpu(|gpu| {
        let x = Table::new(vec![-127i8, 127, -128, 0], Format::of::<i8>().normalized()).unwrap();
        let all =
            Table::concat([x.sort(), x.unique(), x.max(), x.slice(1..2), x.scatter(0, x.min().broadcast()).top_k(1)]);
        assert_eq!(all.properties().unwrap().format, Format::of::<i8>().normalized());
        assert_eq!(all.to_vec::<i8>(gpu).unwrap(), [-127, -128, 0, 127, -127, 0, 127, 127, 127, 127]);
        assert_eq!(x.mean().item::<f32>(gpu).unwrap(), -0.25);
        assert_eq!(x.histogram(2, -1..=1).to_vec::<u32>(gpu).unwrap(), [2, 2]);
    });
}

#[test]
fn wide_integers_fall_in_exact_bins() {
    with_gpu(|gpu| {
        let x = Table::from(vec![0, (1 << 63) - 1, 1 << 63, u64::MAX]);
        assert_eq!(x.histogram(2, 0..=u64::MAX).to_vec::<u32>(gpu).unwrap(), [2, 2]);
        assert_eq!((x >> 32).cast(U64).histogram(2, 0..=1u64 << 32).to_vec::<u32>(gpu).unwrap(), [2, 2]);
        assert_eq!(Table::sequence(4).histogram(2, -0.5..=2.5).to_vec::<u32>(gpu).unwrap(), [1, 2]);
    });
}

#[test]
fn edges_that_fall_fail_the_run() {
    with_gpu(|gpu| {
        // Integers compare with the edges in 64 bits, and floats in 32.
        for values in [Table::constant(-2), Table::constant(-2.0f32)] {
            let counts = |edges: &[f32]| values.histogram_by(&edges.into()).to_vec::<u32>(gpu);
            assert_eq!(counts(&[-3.0, -3.0, -1.0]).unwrap(), [0, 1]);
            for edges in [[-3.0, 0.0, -1.0], [-3.0, -1.0, f32::NAN]] {
                assert_refused(counts(&edges), &["histogram", "must never fall"]);
            }
        }
    });
}

#[test]
fn columns_that_are_filtered_and_joined_alike_combine() {
    with_gpu(|gpu| {
        let batches = [vec![5, 1, 4], vec![2, 9]].map(Table::from).map(|x| x.filter(&x.gt(2)));
        let (values, keys) = (Table::concat(&batches), Table::concat(batches.iter().map(|x| x % 2)));
        assert_eq!(values.group_by(&keys).sum().to_vec::<i32>(gpu).unwrap(), [4, 14]);
        assert_refused((values + Table::concat(batches.iter().rev())).check(), &["not filtered by the same mask"]);
    });
}

#[test]
fn random_numbers_are_those_of_a_kernel() {
    with_gpu(|gpu| {
        let drawn = gpu.buffer::<f32>(5000).unwrap();
        gpu.run(Kernel::new("draw", 5000, "x = random_float(7u);").output("x", &drawn)).unwrap();
        assert_eq!(Table::random(5000, 7).to_vec::<f32>(gpu).unwrap(), drawn.read().unwrap());
        assert_ne!(Table::random(5000, 8).to_vec::<f32>(gpu).unwrap(), drawn.read().unwrap());
    });
}

#[test]
fn first_guesses_work() {
    with_gpu(|gpu| {
        let (v, mask) = (vec![2.0f32, 4.0, 9.0], Table::from(vec![true, false, true]));
        let x = Table::from(v.clone());
        assert_eq!((x.sum() / v.len()).item::<f32>(gpu).unwrap(), 5.0);
        assert_eq!(x.filter(&!&mask).item::<f32>(gpu).unwrap(), 4.0);
        assert_eq!((Table::from(vec![0xffu8, 4]) & !4 ^ !0).to_vec::<u8>(gpu).unwrap(), [4, 0xff]);
        assert_refused(x.item::<f32>(gpu), &["has 3 rows"]);
        assert_refused(x.filter(&mask).item::<f32>(gpu), &["has 2 rows"]);
        assert_refused(x.extent().item::<f32>(gpu), &["has rows of f32x2", "asked for as f32"]);
    });
}

#[test]
fn debug_shows_the_first_rows_once_they_exist() {
    with_gpu(|gpu| {
        let x = Table::sequence(9) * [0.5, 1.0];
        let kept = x.filter(&Table::sequence(9).gt(1)).named("kept");
        assert_eq!(format!("{kept:?}"), "Table { shape: f32x2[at most 9], expression: kept, .. }");
        kept.evaluate(gpu).unwrap();
        let rows = "[[1.0, 2.0], [1.5, 3.0], [2.0, 4.0], [2.5, 5.0], [3.0, 6.0], ..]";
        assert_eq!(format!("{kept:?}"), format!("Table {{ shape: f32x2[7], rows: {rows}, expression: kept, .. }}"));
        assert!(format!("{:?}", Table::from(vec![-1i8, 2])).contains("shape: i8[2], rows: [-1, 2],"));
    });
}
