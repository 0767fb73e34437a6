//! Buffers that are passed with no import, and what the host reads from a job.

use ashsift::{Compact, Gpu, Graph, Job, Program, Reduce, Scan, SharedScratch, Sort, View};

use crate::support::{assert_refused, lowered, with_gpu};

#[test]
fn an_operation_runs_on_buffers_and_again_compiles_nothing() {
    with_gpu(|gpu| {
        let sort = |values: &[u32]| {
            let keys = gpu.upload(values).unwrap();
            gpu.run(Sort::in_place(&keys)).and_then(|()| keys.read()).unwrap()
        };
        assert_eq!(sort(&[3, 1, 2]), [1, 2, 3]);
        let pipelines = gpu.stats().pipelines_created;
        assert_eq!(sort(&(0..9000).rev().collect::<Vec<_>>()), (0..9000).collect::<Vec<_>>());
        assert_eq!(gpu.stats().pipelines_created, pipelines);
    });
}

#[test]
fn a_graph_keeps_a_buffer_alive_and_knows_where_its_slices_meet() {
    with_gpu(|gpu| {
        let (words, mut graph) = (gpu.upload(&[1u32, 2, 3, 0, 0, 0]).unwrap(), Graph::new("test", gpu.capabilities()));
        let slice = |first: usize| words.slice(first..first + 3).unwrap();
        assert_refused(graph.add(Scan::sum(&slice(0), &slice(2))), &["overlaps", "byte 8"]);
        let limited = slice(0).limited_by(&gpu.upload(&[2]).unwrap()).unwrap();
        graph.add(Scan::sum(limited, &slice(3))).unwrap();
        Program::new(gpu, graph).unwrap().job().unwrap().run().unwrap();
        assert_eq!(words.read().unwrap(), [1, 2, 3, 0, 1, 0]);

        let odd = words.cast::<u8>().unwrap().slice(2..6).unwrap().cast::<u32>().unwrap();
        assert_refused(gpu.run(Sort::in_place(&odd)), &["starts at byte 2"]);
        assert_refused(Gpu::headless().unwrap().run(Sort::in_place(&words)), &["another Gpu"]);
    });
}

#[cfg(feature = "shaderc")]
#[test]
fn a_table_can_stand_on_a_buffers_view_and_be_written_to_a_buffer() {
    with_gpu(|gpu| {
        let (input, output) = (gpu.upload(&[1u32, 2]).unwrap(), gpu.buffer::<u32>(2).unwrap());
        gpu.run((ashsift::Table::from_view(&input) * 3).write_to(&output)).unwrap();
        assert_eq!(output.read().unwrap(), [3, 6]);
    });
}

#[test]
fn a_readout_has_the_value_at_its_point_of_the_run_and_takes_no_submission() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let (values, sum) = (graph.constant("values", &[1u32, 2]).unwrap(), graph.transient::<u32>("sum", 1).unwrap());
        assert_refused(graph.readout(&values), &["one element", "has 2"]);
        graph.add(Reduce::sum(&values, &sum)).unwrap();
        let first = graph.readout(&sum).unwrap();
        graph.fill(&sum, 9).unwrap();
        let (second, both) = (graph.readout(&sum).unwrap(), graph.readout(values.cast::<[u32; 2]>().unwrap()).unwrap());
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        assert_refused(job.get(first), &["has not been run"]);
        job.submit().unwrap();
        let before = gpu.stats();
        assert_eq!((job.get(first).unwrap(), job.get(second).unwrap(), job.get(both).unwrap()), (3, 9, [1, 2]));
        assert_eq!(gpu.stats(), before);
        let mut other = Program::new(gpu, Graph::new("other", gpu.capabilities())).unwrap().job().unwrap();
        other.run().unwrap();
        assert_refused(other.get(first), &["another graph"]);
    });
}

#[test]
fn a_debug_job_shows_any_transient_as_the_run_left_it() {
    with_gpu(|gpu| {
        let gpu = &lowered(gpu, |own| own.with_buffer_bytes(0));
        let len = gpu.capabilities().buffer_bytes() as usize / 4 + 100;
        let mut graph = Graph::debug("test", gpu.capabilities());
        let [ones, sums, last, unused] =
            ["ones", "sums", "last", "unused"].map(|name| graph.transient::<u32>(name, len).unwrap());
        let (kept, count) = (graph.transient("kept", 3).unwrap(), gpu.buffer(1).unwrap());
        graph.fill(&ones, 1).and(graph.add(Scan::sum(&ones, &sums))).and(graph.add(Scan::max(&sums, &last))).unwrap();
        let few = sums.slice(..3).unwrap();
        graph.add(Compact::new(&few, &few, &kept, &count)).unwrap();
        let program = Program::new(gpu, graph).unwrap();
        let mut job = program.job().unwrap();
        assert_refused(job.read(&sums), &["has not been run"]);
        job.submit().unwrap();
        assert_eq!((job.read(&ones).unwrap(), job.read(&unused).unwrap()), (vec![1; len], vec![0; len]));
        assert_eq!(job.read(&sums).unwrap(), (0..len as u32).collect::<Vec<_>>());
        assert_eq!(job.read(View::concat([&kept, &few]).unwrap()).unwrap(), [1, 2, 0, 0, 1, 2]);
        assert_eq!(job.read(kept.limited_by(&count).unwrap()).unwrap(), [1, 2]);

        let read = |mut job: Job| job.run().and_then(|()| job.read(&kept));
        assert_refused(read(SharedScratch::new(gpu, [&program]).unwrap().job(&program).unwrap()), &["SharedScratch"]);
        let plain = |graph| Program::new(gpu, graph).unwrap().job().unwrap();
        assert_refused(read(plain(Graph::new("plain", gpu.capabilities()))), &["Graph::debug"]);
        assert_refused(read(plain(Graph::debug("other", gpu.capabilities()))), &["another graph"]);
    });
}
