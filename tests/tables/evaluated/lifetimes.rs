//! Who owns what, and for how long.

use ashsift::table::{Format, Layout, Vector};
use ashsift::{BufferOptions, BufferUsage, Graph, Program, Table};

use crate::support::{assert_refused, with_gpu};

#[test]
fn a_borrowed_buffer_is_not_copied_and_survives_its_table() {
    with_gpu(|gpu| {
        let buffer = gpu.upload(&[1, 2, 3]).unwrap();
        let (table, before) = (Table::from_buffer(&buffer), gpu.stats());
        let vector = table.evaluate(gpu).unwrap();
        assert_eq!((vector.chunks()[0].raw_handle(), gpu.stats()), (buffer.raw_handle(), before));
        assert_eq!((&table * 2).to_vec::<i32>(gpu).unwrap(), [2, 4, 6]);
        table.destroy();
        drop((table, vector));
        buffer.write(&[7]).unwrap();
        assert_eq!(buffer.read().unwrap(), [7, 2, 3]);
    });
}

#[test]
fn destroy_frees_at_once_and_blocks_only_what_is_not_yet_evaluated() {
    with_gpu(|gpu| {
        let x = (Table::sequence(3) * 2).named("doubled");
        let (done, pending, column) = (&x + 1, &x + 2, x.swizzle(&[0]));
        x.evaluate(gpu).unwrap();
        done.evaluate(gpu).unwrap();
        assert_eq!(gpu.stats().allocations, 2);
        x.clone().destroy();
        assert_eq!(gpu.stats().allocations, 1);

        for table in [&x, &pending, &column] {
            assert_refused(table.evaluate(gpu), &["the table \"doubled\" was destroyed"]);
        }
        assert_refused(x.read::<i32>(..), &["destroyed"]);
        assert_refused(x.vector(), &["destroyed"]);
        assert_eq!((&done * 2).to_vec::<i32>(gpu).unwrap(), [2, 6, 10]);

        let held = done.vector().unwrap();
        done.destroy();
        assert_eq!(held.buffer::<i32>().unwrap().read().unwrap(), [1, 3, 5]);
    });
}

#[test]
fn a_result_lets_go_of_its_operands_and_dropping_frees_it() {
    with_gpu(|gpu| {
        let mut x = Table::from_rows(&[0u32; 1000]);
        for _ in 0..20 {
            x = x + 1;
            x.evaluate(gpu).unwrap();
            assert_eq!(gpu.stats().allocations, 1);
        }
        assert_eq!(x.read::<u32>(999..).unwrap(), [20]);
        drop(x);
        assert_eq!(gpu.stats().allocations, 0);
    });
}

#[test]
fn cpu_data_is_uploaded_once_and_values_are_kept_once_read() {
    with_gpu(|gpu| {
        let x = Table::from_rows(&[[1, 2], [3, 4]]);
        let (sums, second) = (x.dot([1.0, 1.0]), x.swizzle(&[1]));
        sums.evaluate(gpu).unwrap();
        let before = gpu.stats();
        assert_eq!(
            second.evaluate(gpu).unwrap().chunks()[0].raw_handle().0,
            x.vector().unwrap().chunks()[0].raw_handle().0
        );
        assert_eq!((second.values::<i32>().unwrap(), gpu.stats()), (Some(vec![2, 4]), before));

        assert_eq!((sums.read::<f32>(1..).unwrap(), sums.values::<f32>().unwrap()), (vec![7.0], None));
        assert_eq!(Some(sums.read::<f32>(..).unwrap()), sums.values().unwrap());
    });
}

#[test]
fn a_failed_evaluation_keeps_nothing_and_can_be_followed_by_another() {
    with_gpu(|gpu| {
        let x = Table::from_rows(&[1.0f32, 2.0]);
        let (good, bad) = (&x * 2, Table::custom(Format::of::<f32>(), "x +\nmissing", &[("x", &x)]));
        assert_refused(Table::evaluate_all(gpu, [&good, &bad]), &["custom:2", "missing"]);
        assert_eq!((gpu.stats().allocations, good.vector().is_err()), (0, true));
        assert_eq!(good.to_vec::<f32>(gpu).unwrap(), [2.0, 4.0]);
    });
}

#[test]
fn threads_that_evaluate_one_table_get_one_result() {
    with_gpu(|gpu| {
        for _ in 0..5 {
            let x = Table::from_rows((0..1000).collect::<Vec<i32>>());
            let (a, b, before) = (&x * 2, &x * 3, gpu.stats().submissions);
            let evaluate = |tables: [&Table; 2]| {
                Table::evaluate_all(gpu, tables).unwrap();
                a.vector().unwrap().chunks()[0].raw_handle()
            };
            let handles = std::thread::scope(|scope| {
                let threads =
                    [[&a, &b], [&b, &a]].repeat(4).into_iter().map(|tables| scope.spawn(move || evaluate(tables)));
                threads.collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
            });
            assert_eq!((handles.clone(), gpu.stats().submissions), (vec![handles[0]; 8], before + 1));
            assert_eq!(b.read::<i32>(999..).unwrap(), [2997]);
        }
    });
}

#[test]
fn mixing_devices_is_an_error() {
    with_gpu(|gpu| {
        with_gpu(|other| {
            let here = Table::from_buffer(&gpu.upload(&[1, 2]).unwrap()).named("here");
            let there = Table::sequence(2).named("there");
            there.evaluate(other).unwrap();
            assert_refused((&here + &there).evaluate(gpu), &["\"there\" belongs to another Gpu"]);
            assert_refused(there.evaluate(gpu), &["belongs to another Gpu"]);
            assert_refused(here.evaluate(other), &["belongs to another Gpu"]);

            let mut graph = Graph::new("test", gpu.capabilities());
            let target = graph.import::<i32>("target", 2).unwrap();
            graph.add(there.write_to(target)).unwrap();
            assert_refused(Program::new(gpu, graph).unwrap().job(), &["there", "belongs to another Gpu"]);
        });
    });
}

#[test]
fn a_vector_is_borrowed_only_if_it_is_one_packed_chunk() {
    with_gpu(|gpu| {
        let (buffer, format) = (gpu.upload(&[1, 2, 3, 4]).unwrap(), Format::of::<i32>());
        let chunked = Vector::new([&buffer, &buffer], format).unwrap();
        assert_eq!(chunked.len(), 8);
        assert_refused(Table::from_vector(&chunked), &["has 2 chunks"]);
        let strided = Vector::new([&buffer], Layout::new(format).byte_stride(8)).unwrap();
        assert_refused(Table::from_vector(&strided), &["not packed", "takes 4 bytes", "8 apart"]);

        let x = Table::from_vector(&Vector::new([&buffer], format).unwrap()).unwrap();
        let mask = x.gt(2);
        let kept = Table::from_vector(&x.filter(&mask).evaluate(gpu).unwrap()).unwrap();
        let product = &kept * Table::sequence(4).filter(&mask);
        assert_eq!((product.to_vec::<i32>(gpu).unwrap(), (kept + 1).to_vec(gpu).unwrap()), (vec![6, 12], vec![4, 5]));
    });
}

#[test]
fn options_name_the_vector_and_add_usages() {
    with_gpu(|gpu| {
        let (name, index) = ("a\"b\nc\0d", BufferOptions::new().usage(BufferUsage::INDEX));
        let named = (Table::sequence(3).named(name) + 1).named(name);
        assert_eq!(named.evaluate_with(gpu, &index).unwrap().name(), Some(name));
        assert_eq!(named.evaluate_with(gpu, &index.clone().name("other")).unwrap().name(), Some("other"));
        assert_eq!(named.read::<i32>(..).unwrap(), [1, 2, 3]);

        let plain = Table::sequence(3);
        plain.evaluate(gpu).unwrap();
        plain.evaluate_with(gpu, &BufferOptions::new().usage(BufferUsage::VERTEX)).unwrap();
        assert_refused(plain.evaluate_with(gpu, &index), &["lacks a usage"]);
    });
}

#[test]
fn only_evaluate_takes_a_snapshot_of_a_buffer() {
    with_gpu(|gpu| {
        let buffer = gpu.upload(&[[1, 2]]).unwrap();
        let (source, read) = (Table::from_buffer(&buffer), |table: &Table| table.to_vec::<i32>(gpu).unwrap());
        let (printed, kept) = (&source * 2, &source * 3);
        let column = printed.swizzle(&[1]);
        assert_eq!([&source, &printed, &column].map(read), [vec![1, 2], vec![2, 4], vec![4]]);
        kept.evaluate(gpu).unwrap();
        buffer.write(&[[10, 20]]).unwrap();
        assert_eq!(
            [&source, &(&printed + 0), &column, &kept].map(read),
            [vec![10, 20], vec![20, 40], vec![40], vec![3, 6]]
        );
        assert_eq!(source.values::<i32>().unwrap(), None);
    });
}

#[test]
fn the_bytes_past_a_results_rows_are_zero() {
    with_gpu(|gpu| {
        for len in [1001, 100_003] {
            drop([(); 4].map(|()| gpu.upload(&vec![u32::MAX; len]).unwrap()));
            let x = Table::sequence(len) + 1;
            let bytes = x.cast(ashsift::table::ElementType::U8);
            for (table, rows) in [(x.filter(&x.le(3)), 12), (bytes.filter(&x.le(3)), 3)] {
                let all = table.evaluate(gpu).unwrap().chunks()[0].read().unwrap();
                assert!(all[0] == 1 && all[rows..].iter().all(|&byte| byte == 0), "{table}");
            }
        }
    });
}
