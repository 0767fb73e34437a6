//! Laziness, fusion and caching.

use ashsift::{Gpu, Graph, Plan, Program, Table};

use crate::support::{assert_same, lowered, with_gpu};

/// The plan of writing `build(x)` into a graph, where x is `len` rows of one f32.
fn plan_of(gpu: &Gpu, len: usize, build: impl FnOnce(&Table) -> Table) -> Plan {
    let mut graph = Graph::new("test", gpu.capabilities());
    let (input, output) = (graph.import::<f32>("input", len).unwrap(), graph.import::<f32>("output", len * 4).unwrap());
    graph.add(build(&Table::from_view(input)).write_to(output)).unwrap();
    Plan::new(graph).unwrap()
}

#[test]
fn building_an_expression_allocates_and_compiles_nothing() {
    with_gpu(|gpu| {
        let buffer = gpu.upload(&[3, 1, 2]).unwrap();
        let before = gpu.stats();
        let x = Table::from_buffer(&buffer) * Table::from_rows(&[1, 2, 3]);
        let total = x.filter(&x.gt(2)).cumsum().extent();
        assert!(total.vector().is_err() && total.read::<i32>(..).is_err());
        assert_eq!((total.properties().unwrap().len, total.values::<i32>().unwrap()), (1, None));
        assert_eq!(gpu.stats(), before);
        assert_eq!(total.to_vec::<i32>(gpu).unwrap(), [3, 9]);
    });
}

#[test]
fn a_chain_of_row_wise_calls_is_one_kernel_with_no_scratch() {
    with_gpu(|gpu| {
        let plan = plan_of(gpu, 1000, |x| {
            let wide = Table::interleave([x.sin(), x.gather(Table::sequence(1000)), x.abs().pow(2.5)]);
            let scaled = (wide.swizzle(&[1, 2]) + Table::constant([1.0f32, 2.0]) * 3) / wide.norm();
            scaled.lt(0).select(&scaled, scaled.dot([1, 2]))
        });
        assert_eq!((plan.dispatches(), plan.scratch_bytes()), (1, 0), "{plan}");
    });
}

/// With tiles of 24 rows, or 8 in an evaluation, of which a filter takes so many in one dispatch.
fn filtering(gpu: &Gpu, tiles: u32) -> Gpu {
    let changes =
        format!("select.tiles={tiles}, select.threads=8, select.rows=3, select.min_tiles=10, board.withhold=3");
    lowered(gpu, |own| own.with_tuning(own.fitted_tuning().with(&changes).unwrap()))
}

#[test]
fn a_filter_is_one_dispatch_or_stores_nothing_but_one_bit_for_each_row() {
    with_gpu(|gpu| {
        let plan = plan_of(&filtering(gpu, 0), 1 << 20, |x| x.filter(&(x * x).lt(0.5).and(x.ne(0))));
        assert!(((1 << 17)..(1 << 17) + (1 << 14)).contains(&plan.scratch_bytes()), "{plan}");
        let plan = plan_of(&filtering(gpu, 100), 2000, |x| (x + 1).filter(&(x * x).lt(0.5)));
        assert!(plan.dispatches() == 1 && plan.scratch_bytes() <= 256, "{plan}");
    });
}

#[test]
fn filters_that_share_masks_and_columns_are_right_in_one_dispatch_and_past_its_limit() {
    with_gpu(|gpu| {
        let gpu = &filtering(gpu, 100);
        for len in [0, 1, 800, 801] {
            let values: Vec<_> = (0..len).map(|row| row * 37 % 101 - 50).collect();
            let x = Table::from_rows(&values);
            let (twice, is_positive, is_even) = (&x * 2, x.gt(0), (&x % 2).eq(0));
            let positive = x.filter(&is_positive);
            let tables = [
                (&x + 1).filter(&is_positive),
                positive.filter(&positive.lt(20)),
                twice.filter(&is_even),
                twice,
                x.cumsum().filter(&x.lt(-10)),
            ];
            Table::evaluate_all(gpu, &tables).unwrap();
            let kept = |keeps: fn(i32) -> bool| values.iter().copied().filter(move |x| keeps(*x));
            let sums = values.iter().scan(0, |sum, x| Some((*x, std::mem::replace(sum, *sum + x) + x)));
            let wanted: [Vec<_>; 5] = [
                kept(|x| x > 0).map(|x| x + 1).collect(),
                kept(|x| x > 0 && x < 20).collect(),
                kept(|x| x % 2 == 0).map(|x| x * 2).collect(),
                kept(|_| true).map(|x| x * 2).collect(),
                sums.filter(|(x, _)| *x < -10).map(|(_, sum)| sum).collect(),
            ];
            assert_eq!(tables.map(|table| table.read::<i32>(..).unwrap()), wanted);
        }
    });
}

#[test]
fn a_graph_with_a_filter_has_the_pipelines_for_lengths_past_one_dispatch() {
    with_gpu(|gpu| {
        let gpu = filtering(gpu, 100);
        let created = [10, 5000].map(|len| {
            let mut graph = Graph::new("test", gpu.capabilities());
            let [input, output] = [(); 2].map(|()| graph.import::<f32>("rows", len).unwrap());
            let x = Table::from_view(input);
            graph.add((&x + 1).filter(&x.lt(0)).write_to(output)).unwrap();
            (Program::new(&gpu, graph).unwrap().plan().dispatches() > 1, gpu.stats().pipelines_created)
        });
        assert_eq!(created, [(false, created[0].1), (true, created[0].1)]);
    });
}

#[test]
fn a_diamond_50_deep_computes_each_step_once() {
    with_gpu(|gpu| {
        let diamond = |x: &Table| (0..50).fold(x.clone(), |x, _| &x * &x + (&x + &x).abs());
        assert_eq!(plan_of(gpu, 100, diamond).dispatches(), 1);
        let want = |x: u32| (0..50).fold(x, |x, _| x.wrapping_mul(x).wrapping_add(x.wrapping_add(x)));
        assert_eq!(diamond(&Table::from_rows(&[1u32, 6, 77])).to_vec::<u32>(gpu).unwrap(), [1, 6, 77].map(want));
    });
}

#[test]
fn several_tables_and_their_uploads_are_one_submission_and_are_evaluated_once() {
    with_gpu(|gpu| {
        let x = Table::from_rows(&[5, -1, 8]) * Table::from_rows(&[1, 2, 3]);
        let tables = [x.filter(&x.gt(0)), x.sum(), x.cumsum() + &x, x.clone(), x];
        let before = gpu.stats().submissions;
        Table::evaluate_all(gpu, &tables).unwrap();
        let after = gpu.stats();
        assert_eq!(after.submissions, before + 1);
        Table::evaluate_all(gpu, &tables).unwrap();
        assert_eq!(gpu.stats(), after);
        let got = tables.map(|table| table.read::<i32>(..).unwrap());
        assert_eq!(got, [&[5, 24][..], &[27], &[10, 1, 51], &[5, -2, 24], &[5, -2, 24]]);
    });
}

#[test]
fn other_data_lengths_and_constants_compile_nothing_new() {
    with_gpu(|gpu| {
        let run = |len: usize, scale: i32| {
            let values: Vec<_> = (0..len as i32).map(|row| row * 7 % 100 - scale).collect();
            let x = Table::from_rows(&values).gather(Table::sequence_from(len, len as i32 - 1, -1)) * scale;
            let shifted = x.filter(&x.gt(scale)) + Table::constant(scale);
            let kept = values.iter().map(|value| value * scale).filter(|&value| value > scale);
            assert_eq!(shifted.sum().to_vec::<i32>(gpu).unwrap(), [kept.map(|value| value + scale).sum::<i32>()]);
            (gpu.stats().shaders_compiled, gpu.stats().pipelines_created)
        };
        let first = run(10, 1);
        assert_eq!([run(0, 0), run(1, -3), run(100_000, 5)], [first; 3]);
    });
}

#[test]
fn more_inputs_than_bindings_are_cut_into_kernels() {
    with_gpu(|gpu| {
        let columns: Vec<_> = (0..64).map(|column| Table::from_rows(vec![column, 100 - column])).collect();
        let total = columns.iter().skip(1).fold(columns[0].clone(), |sum, column| column + sum);
        assert_eq!(total.to_vec::<i32>(gpu).unwrap(), [2016, 4384]);
        let want: Vec<_> = (0..64).chain((37..=100).rev()).collect();
        assert_same("rows", &Table::interleave(&columns).to_vec::<i32>(gpu).unwrap(), &want);

        // More results than bindings too, which share what they stand on.
        let shared = &columns[1] * 2;
        let results: Vec<_> = (0..40).map(|index| &shared + index).collect();
        Table::evaluate_all(gpu, &results).unwrap();
        for (index, result) in (0..).zip(&results) {
            assert_eq!(result.read::<i32>(..).unwrap(), [2 + index, 198 + index]);
        }
    });
}

#[test]
fn a_long_expression_is_cut_with_the_values_that_cross_the_cut() {
    with_gpu(|gpu| {
        let chain = |calls: usize| move |x: &Table| (0..calls).fold(x.clone(), |y, _| y + x);
        assert_eq!([450, 1200].map(|calls| plan_of(gpu, 10, chain(calls)).dispatches()), [1, 3]);

        // A constant and two rows are alive at each cut, and no row is left to carry the constant.
        let (x, scale) = (Table::from_rows(&[1u32, 2, 3]), Table::constant(3u32) + Table::constant(4u32));
        for (bound, first) in [(0u32, 1), (9, 4)] {
            let kept = x.filter(&x.gt(bound));
            let (_, last) = (0..300).fold((kept.clone(), kept), |(a, b), _| (b.clone(), a * &scale + b));
            let want = |x: u32| (0..300).fold((x, x), |(a, b), _| (b, a.wrapping_mul(7).wrapping_add(b))).1;
            let total = (first..4).map(want).map(u64::from).sum::<u64>() + 7;
            assert_eq!(
                (last.cast(ashsift::table::ElementType::U64).sum() + &scale).to_vec::<u64>(gpu).unwrap(),
                [total]
            );
        }
    });
}

#[test]
fn a_chain_10_000_calls_deep_evaluates_prints_and_drops_on_a_small_stack() {
    let test = |gpu: &Gpu| {
        let x = Table::from_rows(&[1u32, 2]);
        let chain = || (0..10_000).fold(x.clone(), |sum, _| &x + sum);
        let views = (0..10_000).fold(chain(), |table, _| table.swizzle(&[0]));
        assert!(chain().to_string().starts_with("add(u32[2], add(") && format!("{views:?}").contains("view(view("));
        assert_eq!((&views + 1).to_vec::<u32>(gpu).unwrap(), [10_002, 20_003]);
        assert_eq!(views.to_vec::<u32>(gpu).unwrap(), [10_001, 20_002]);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(move || with_gpu(test)).unwrap().join().unwrap();
}
