use ashsift::{Buffer, Capabilities, FlagOffsets, Gpu, Graph, Import, Job, Program, Reduce, Use};

use crate::support::{assert_refused, assert_same, random_flags, reference, with_gpu};

const LEN: usize = 50_000;

struct Offsets {
    program: Program,
    flags: Import<u32>,
    offsets: Import<u32>,
    count: Import<u32>,
}

impl Offsets {
    /// Each page continues from the count that the last one left.
    fn new(gpu: &Gpu) -> Self {
        let mut graph = Graph::new("pages", gpu.capabilities());
        let [flags, offsets, count] =
            [("flags", LEN), ("offsets", LEN), ("count", 1)].map(|(name, len)| graph.import(name, len).unwrap());
        graph.add(FlagOffsets::new(flags, offsets, count).starting_at(count)).unwrap();
        // Submitting must not believe these.
        for import in [flags, offsets, count] {
            graph.declare_use(import, Use::NONE, Use::NONE).unwrap();
        }
        Self { program: Program::new(gpu, graph).unwrap(), flags, offsets, count }
    }

    fn bind(&self, job: &mut Job, [flags, offsets, count]: [&Buffer<u32>; 3]) {
        job.bind(self.flags, flags).unwrap().bind(self.offsets, offsets).unwrap().bind(self.count, count).unwrap();
    }

    /// Runs five pages of a column through two jobs, without ever waiting for them.
    fn chain_pages(&self, gpu: &Gpu, seed: u64) {
        let column = random_flags(seed, LEN * 5, 0.4);
        let (flags, offsets, count) =
            (gpu.upload(&column).unwrap(), gpu.buffer(LEN * 5).unwrap(), gpu.buffer(1).unwrap());
        let mut jobs = [(); 2].map(|()| self.program.job().unwrap());
        for page in 0..5 {
            self.bind(
                &mut jobs[page % 2],
                [&flags.slice(page * LEN..).unwrap(), &offsets.slice(page * LEN..).unwrap(), &count],
            );
            jobs[page % 2].submit().unwrap();
        }
        let (want, total) = reference::flag_offsets(&column, 0);
        assert_same("offsets", &offsets.read().unwrap(), &want);
        assert_eq!(count.read().unwrap(), [total]);
    }
}

#[test]
fn jobs_and_reads_take_effect_in_the_order_of_submission() {
    with_gpu(|gpu| Offsets::new(gpu).chain_pages(gpu, 1));
}

#[test]
fn eight_threads_share_a_gpu_and_compile_each_pipeline_once() {
    let pipelines = |threads: u64| {
        let mut created = 0;
        with_gpu(|gpu| {
            std::thread::scope(|scope| {
                for seed in 0..threads {
                    scope.spawn(move || (0..3).for_each(|_| Offsets::new(gpu).chain_pages(gpu, seed)));
                }
            });
            created = gpu.stats().pipelines_created;
        });
        created
    };
    assert_eq!(pipelines(8), pipelines(1));
}

#[test]
fn rebinding_compiles_and_allocates_nothing() {
    with_gpu(|gpu| {
        let pages = Offsets::new(gpu);
        let column = random_flags(2, LEN + 70, 0.5);
        let (flags, offsets, counts) =
            (gpu.upload(&column).unwrap(), gpu.buffer(LEN + 70).unwrap(), gpu.buffer(70).unwrap());
        let mut job = pages.program.job().unwrap();
        for at in 0..70 {
            let before = gpu.stats();
            pages.bind(
                &mut job,
                [&flags.slice(at..).unwrap(), &offsets.slice(69 - at..).unwrap(), &counts.slice(at..).unwrap()],
            );
            job.run().unwrap();
            let after = gpu.stats();
            assert_eq!(
                (after.allocations_made, after.pipelines_created),
                (before.allocations_made, before.pipelines_created)
            );
            assert_same(
                "offsets",
                &offsets.slice(69 - at..).unwrap().read().unwrap()[..LEN],
                &reference::flag_offsets(&column[at..][..LEN], 0).0,
            );
        }
    });
}

#[test]
fn a_submission_keeps_its_buffers_alive_and_can_be_polled() {
    with_gpu(|gpu| {
        let pages = Offsets::new(gpu);
        let count = gpu.buffer(1).unwrap();
        let mut job = pages.program.job().unwrap();
        assert!(job.poll().unwrap(), "nothing has been submitted");
        pages.bind(&mut job, [&gpu.upload(&vec![1; LEN]).unwrap(), &gpu.buffer(LEN).unwrap(), &count]);
        drop(pages);
        for _ in 0..3 {
            job.submit().unwrap();
        }
        while !job.poll().unwrap() {
            std::thread::yield_now();
        }
        assert_eq!(count.read().unwrap(), [3 * LEN as u32]);
    });
}

#[test]
fn bad_bindings_are_refused_and_leave_the_old_ones() {
    with_gpu(|gpu| {
        let pages = Offsets::new(gpu);
        let (flags, offsets, count) =
            (gpu.upload(&vec![1; LEN + 1]).unwrap(), gpu.buffer(LEN).unwrap(), gpu.buffer(1).unwrap());
        let mut job = pages.program.job().unwrap();
        assert_refused(job.run(), &["pages: ", r#"no buffer is bound to "flags""#]);
        pages.bind(&mut job, [&flags, &offsets, &count]);

        assert_refused(job.bind(pages.offsets, &count), &[r#""offsets" takes 200000 bytes"#, "has 4"]);
        let misaligned = flags.cast::<u8>().unwrap().slice(2..).unwrap().slice(..LEN * 4).unwrap().cast().unwrap();
        assert_refused(job.bind(pages.flags, &misaligned), &["byte 2", "multiple of 4"]);
        let foreign = Graph::new("other", Capabilities::floor()).import::<u32>("flags", 1).unwrap();
        assert_refused(job.bind(foreign, &flags), &["another graph"]);
        with_gpu(|other| {
            assert_refused(job.bind(pages.count, &other.buffer(1).unwrap()), &[r#""count""#, "another Gpu"])
        });

        job.run().unwrap();
        assert_eq!(count.read().unwrap(), [LEN as u32]);
    });
}

#[test]
fn overlap_is_judged_at_submission_so_that_buffers_can_swap() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("swap", gpu.capabilities());
        let [from, also_from, to] = ["from", "also from", "to"].map(|name| graph.import::<u32>(name, 2).unwrap());
        graph.add(Reduce::sum(from, to.slice(..1).unwrap())).unwrap();
        graph.add(Reduce::max(also_from, to.slice(1..).unwrap())).unwrap();
        let (a, b) = (gpu.upload(&[1u32, 2, 0]).unwrap(), gpu.buffer(2).unwrap());
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();

        job.bind(from, &a).unwrap().bind(also_from, &a).unwrap().bind(to, &a.slice(1..).unwrap()).unwrap();
        assert_refused(job.run(), &[r#"swap: "to" is written, but overlaps"#, "at byte 4"]);
        job.bind(to, &b).unwrap().run().unwrap();
        job.bind(from, &b).unwrap().bind(also_from, &b).unwrap().bind(to, &a).unwrap().run().unwrap();
        assert_eq!(a.read().unwrap(), [5, 3, 0]);
    });
}

#[test]
fn parameters_must_be_set_and_belong_to_one_job() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("settings", gpu.capabilities());
        let (value, target) =
            (graph.parameter::<[f32; 3]>("value").unwrap(), graph.import::<[f32; 3]>("target", 1).unwrap());
        graph.parameter::<u32>("unused").unwrap();
        graph.copy(value, target).unwrap();
        let program = Program::new(gpu, graph).unwrap();
        let buffer = gpu.buffer(1).unwrap();
        let [mut first, mut second] = [(); 2].map(|()| program.job().unwrap());

        first.bind(target, &buffer).unwrap().set(value, &[1.0, 2.0, 3.0]).unwrap();
        assert_refused(
            second.bind(target, &buffer).unwrap().run(),
            &[r#"settings: the parameter "value" has not been set"#],
        );
        assert_refused(
            second.set(Graph::new("other", Capabilities::floor()).parameter("value").unwrap(), &1u32),
            &["another graph"],
        );
        second.set(value, &[4.0; 3]).unwrap().run().unwrap();
        assert_eq!(buffer.read().unwrap(), [[4.0; 3]]);
        // Setting waits for the run in flight, which therefore sees the old value.
        first.submit().unwrap();
        first.set(value, &[9.0; 3]).unwrap();
        assert_eq!(buffer.read().unwrap(), [[1.0, 2.0, 3.0]]);
    });
}

#[test]
fn a_timed_job_reports_each_operation() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("timed", gpu.capabilities());
        let [flags, offsets, count] = [LEN, LEN, 1].map(|len| graph.zeroed_transient::<u32>("words", len).unwrap());
        graph.add_named("first", FlagOffsets::new(&flags, &offsets, &count)).unwrap();
        graph.add(Reduce::max(&offsets, &count)).unwrap();
        let program = Program::new(gpu, graph).unwrap();
        assert_refused(program.job().unwrap().timings(), &["timed_job"]);

        let mut job = program.timed_job().unwrap();
        assert_eq!(job.timings().unwrap(), None);
        job.run().unwrap();
        let timings = job.timings().unwrap().unwrap();
        assert_eq!(timings.operations().map(|(name, _)| name).collect::<Vec<_>>(), ["first", "reduce", "clear"]);
        assert!(timings.operations().all(|(_, time)| !time.is_zero()), "{timings:?}");
    });
}

#[test]
fn handles_cross_threads() {
    fn shared<T: Send + Sync>(_: &T) {}
    with_gpu(|gpu| {
        let pages = Offsets::new(gpu);
        let buffers = [LEN, LEN, 1].map(|len| gpu.upload(&vec![1; len]).unwrap());
        let mut job = pages.program.job().unwrap();
        pages.bind(&mut job, buffers.each_ref());
        shared(&(gpu, &pages.program, &buffers, Graph::new("", Capabilities::floor())));
        std::thread::spawn(move || job.run().unwrap()).join().unwrap();
        assert_eq!(buffers[2].read().unwrap(), [LEN as u32 + 1]);
    });
}

/// Programs rely on these traits, and a new private field could take them away unseen.
#[test]
fn public_types_stay_send_and_sync() {
    use ashsift::{table, *};
    fn shared<T: Send + Sync>() {}
    shared::<(Gpu, Buffer<u32>, BufferOptions, HeadlessOptions, Stats, ValidationLog, Capabilities, Error)>();
    shared::<(Graph, Import<u32>, Parameter<u32>, View<u32>, Flags, Plan, Program, Job, Timings)>();
    shared::<(Compact, FlagOffsets, Reduce<u32>, Scan<u32>, SegmentOffsets, SegmentedLayout, Kernel, SpirvKernel)>();
    shared::<(Table, table::Layout, table::Operand, table::Vector, table::WriteTable, raw::Allocation)>();
}
