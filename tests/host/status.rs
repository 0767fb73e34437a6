//! Failures that only the GPU can see, as a host and a headless program learn of them.

use std::cell::RefCell;

use ashsift::raw::DeviceOptions;
use ashsift::{Buffer, Compact, Error, Gpu, Graph, Job, Parameter, Program, Repeat};

use crate::host::{recording, with_host};
use crate::support::{assert_refused, with_gpu};

/// Appends 3 elements, and then 2, from `start` on to lists of 4. Gives the first list too.
fn appends(gpu: &Gpu, bounded: bool) -> (Job, Parameter<u32>, Buffer<u32>) {
    let mut graph = Graph::new("frame", gpu.capabilities());
    let (list, start) = (graph.import::<u32>("list", 4).unwrap(), graph.parameter("start").unwrap());
    let outputs = [list.view(), graph.transient("other", 4).unwrap()];
    for ((name, flags), output) in [("three", [1, 1, 1]), ("two", [1, 0, 1])].into_iter().zip(outputs) {
        let (flags, count) = (graph.constant("flags", &flags).unwrap(), graph.transient("count", 1).unwrap());
        let append = Compact::indices(flags, output, count).starting_at(start);
        graph.add_named(name, if bounded { append.bounded() } else { append }).unwrap();
    }
    let (mut job, buffer) = (Program::new(gpu, graph).unwrap().timed_job().unwrap(), gpu.upload(&[9; 6]).unwrap());
    job.bind(list, &buffer).unwrap();
    (job, start, buffer)
}

#[test]
fn a_run_fails_with_its_first_failing_operation_and_the_job_runs_again() {
    with_gpu(|gpu| {
        let (mut job, start, list) = appends(gpu, false);
        let result = job.set(start, &3).unwrap().run();
        assert!(matches!(result, Err(Error::Run { .. })));
        assert_refused(result, &["frame/three: 3 elements", "after 3", "holds 4", "bounded()"]);
        assert_eq!(list.read().unwrap(), [9, 9, 9, 0, 9, 9]);
        job.set(start, &1).unwrap().run().unwrap();
        assert_refused(job.set(start, &u32::MAX).unwrap().run(), &["after 4294967295"]);
    });
}

#[test]
fn a_failure_is_returned_once_and_cannot_be_missed() {
    with_gpu(|gpu| {
        let (mut job, start, _list) = appends(gpu, false);
        job.set(start, &2).unwrap().submit().unwrap();
        // These wait for the run, but have a result of their own to give.
        assert!(job.set(start, &0).unwrap().timings().unwrap().is_some());
        assert_refused(job.submit(), &["frame/three"]);
        job.run().unwrap();
    });
}

#[test]
fn a_host_asks_after_its_fence_with_no_vulkan_call_or_hears_from_the_next_recording() {
    with_host(|host| {
        let (mut job, start, _list) = appends(&host.gpu(DeviceOptions::new()), false);
        host.run(job.set(start, &2).unwrap());
        assert_eq!(host.spy.listen(|| assert_refused(job.status(), &["frame/three"])), []);
        job.status().unwrap();

        host.run(&mut job);
        let refused = host.commands().run(recording(job.set(start, &0).unwrap())).unwrap_err();
        assert!(matches!(refused.downcast_ref(), Some(Error::Run { .. })), "{refused}");
        host.run(&mut job);
        job.status().unwrap();
    });
}

thread_local!(static LOGGED: RefCell<Vec<String>> = RefCell::default());

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        LOGGED.with_borrow_mut(|all| all.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

#[test]
fn a_dropped_job_logs_the_failure_that_no_call_has_returned() {
    log::set_logger(&Logger).unwrap();
    log::set_max_level(log::LevelFilter::Error);
    with_host(|host| {
        let gpu = host.gpu(host.queue());
        let logged_after = |run: &dyn Fn(&mut Job)| {
            let (mut job, start, _list) = appends(&gpu, false);
            run(job.set(start, &2).unwrap());
            drop(job);
            LOGGED.take()
        };
        for logged in [logged_after(&|job| drop(host.run(job))), logged_after(&|job| job.submit().unwrap())] {
            assert!(matches!(&logged[..], [only] if only.contains("frame/three")), "{logged:?}");
        }
        assert_eq!(logged_after(&|job| assert!(job.run().is_err())), [""; 0]);
    });
}

#[test]
fn a_graph_that_cannot_fail_has_no_status() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new().allocator(host.context.heap.clone()));
        for bounded in [false, true] {
            let _job = appends(&gpu, bounded);
            assert_eq!(host.lent_allocations().contains(&"frame status".to_owned()), !bounded);
        }
    });
}

#[test]
fn a_host_records_a_loop_that_ends_on_the_gpu_and_gets_its_count_with_no_vulkan_call() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new());
        let mut graph = Graph::new("frame", gpu.capabilities());
        let [done, rounds] = ["done", "rounds"].map(|name| graph.transient::<u32>(name, 1).unwrap());
        let bound = graph.parameter("bound").unwrap();
        graph
            .add(Repeat::new(bound, |graph, round| graph.copy(round.index(), &done)).until(&done).with_rounds(&rounds))
            .unwrap();
        let rounds = graph.readout(rounds).unwrap();
        let mut job = Program::new(&gpu, graph).unwrap().job().unwrap();
        for (most, want) in [(50, 2), (1, 1), (0, 0)] {
            host.run(job.set(bound, &most).unwrap());
            assert_eq!(host.spy.listen(|| assert_eq!(job.get(rounds).unwrap(), want)), []);
        }
    });
}
