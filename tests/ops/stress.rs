//! Runs that need a large GPU: `cargo test --test ops -- --ignored`.

use std::sync::atomic::{AtomicBool, Ordering};

use ashsift::{Buffer, Compact, FlagOffsets, Gpu, Graph, Import, Job, Program, Reduce, Scan, View};

use crate::support::{assert_same, lowered, random_flags, random_words, reference, with_gpu};

/// A view that is longer than any one buffer need be, with the buffers behind it.
struct Long {
    view: View<u32>,
    parts: Vec<(Import<u32>, Buffer<u32>)>,
}

impl Long {
    fn new(gpu: &Gpu, graph: &mut Graph, len: usize) -> Self {
        let most = (gpu.capabilities().buffer_bytes() / 4) as usize;
        let part = |first: usize| {
            (graph.import("part", most.min(len - first)).unwrap(), gpu.buffer(most.min(len - first)).unwrap())
        };
        let parts: Vec<_> = (0..len).step_by(most).map(part).collect();
        Self { view: View::concat(parts.iter().map(|part| part.0)).unwrap(), parts }
    }

    /// Consecutive slices of a size that the host can hold.
    fn slices(&self) -> impl Iterator<Item = Buffer<u32>> {
        const STEP: usize = 1 << 26;
        self.parts.iter().flat_map(|(_, buffer)| {
            (0..buffer.len()).step_by(STEP).map(|first| buffer.slice(first..buffer.len().min(first + STEP)).unwrap())
        })
    }

    fn write(&self, mut words: impl Iterator<Item = u32>) {
        self.slices().for_each(|slice| slice.write(&words.by_ref().take(slice.len()).collect::<Vec<_>>()).unwrap());
    }

    /// Checks that the view holds `words` and then zeros.
    fn expect(&self, what: &str, words: impl Iterator<Item = u32>) {
        let mut words = words.chain(std::iter::repeat(0));
        self.slices().for_each(|slice| {
            assert_same(what, &slice.read().unwrap(), &words.by_ref().take(slice.len()).collect::<Vec<_>>())
        });
    }
}

#[test]
#[ignore = "needs 50 GiB of GPU memory"]
fn more_than_two_billion_elements() {
    const LEN: usize = (1 << 31) + (1 << 27) + 12_345;
    let values = || (0..LEN as u32).map(|index| index.wrapping_mul(0x9e37_79b9));
    // So many are kept that positions in the output pass 2^31 too.
    let flags = || values().map(|value| u32::from(value >> 26 != 0));
    let sums = |sum: &mut u32, value: u32| Some(std::mem::replace(sum, sum.wrapping_add(value)));
    with_gpu(|gpu| {
        let mut graph = Graph::new("long", gpu.capabilities());
        let all = [LEN, LEN, LEN, LEN, LEN, 1, 1].map(|len| Long::new(gpu, &mut graph, len));
        let [input, keep, offsets, scanned, kept, count, kept_count] = &all;
        graph.add(FlagOffsets::new(&keep.view, &offsets.view, &count.view)).unwrap();
        graph.add(Scan::sum(&input.view, &scanned.view)).unwrap();
        graph.add(Compact::new::<u32>(&input.view, &keep.view, &kept.view, &kept_count.view)).unwrap();
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        for (import, buffer) in all.iter().flat_map(|long| &long.parts) {
            job.bind(*import, buffer).unwrap();
        }
        std::thread::scope(|scope| {
            scope.spawn(|| input.write(values()));
            keep.write(flags());
        });
        job.run().unwrap();

        std::thread::scope(|scope| {
            scope.spawn(|| offsets.expect("offsets", flags().scan(0, sums)));
            scope.spawn(|| scanned.expect("sums", values().scan(0, sums)));
            scope.spawn(|| {
                kept.expect("kept", values().zip(flags()).filter(|(_, flag)| *flag != 0).map(|(value, _)| value))
            });
            let total: u32 = flags().sum();
            assert!(total > 1 << 31);
            [count, kept_count].into_iter().for_each(|count| count.expect("count", [total].into_iter()));
        });
    });
}

/// A job that keeps a device busy with large scans.
fn competitor(gpu: &Gpu) -> Job {
    let mut graph = Graph::new("competitor", gpu.capabilities());
    let [a, b] = [(); 2].map(|()| graph.transient::<u32>("words", 1 << 24).unwrap());
    for _ in 0..4 {
        graph.add(Scan::sum(&a, &b)).unwrap();
        graph.add(Scan::max(&b, &a)).unwrap();
    }
    Program::new(gpu, graph).unwrap().job().unwrap()
}

/// Each run scans another window of one pool of words, so the data changes. Reading it all back
/// would take too long, so the GPU sums the output, in which one wrong tile shows.
fn repeat_scan(gpu: &Gpu, path: &str, len: usize, segmented: bool, runs: usize) {
    let (words, starts) = (random_words(1, len + runs), random_flags(2, len, 0.00002));
    let mut graph = Graph::new("repeated", gpu.capabilities());
    let [input, flags, output] = ["input", "flags", "output"].map(|name| graph.import::<u32>(name, len).unwrap());
    let checksum = graph.import::<u32>("checksum", 1).unwrap();
    let scan = Scan::sum(input, output).inclusive();
    graph.add(if segmented { scan.segmented(flags) } else { scan }).unwrap();
    graph.add(Reduce::sum(output, checksum)).unwrap();
    let program = Program::new(gpu, graph).unwrap();
    assert!(program.plan().to_string().contains(path));

    let (pool, sums, checksums) = (gpu.upload(&words).unwrap(), gpu.buffer(len).unwrap(), gpu.buffer(runs).unwrap());
    let mut job = program.job().unwrap();
    job.bind(flags, &gpu.upload(&starts).unwrap()).unwrap().bind(output, &sums).unwrap();
    for run in 0..runs {
        job.bind(input, &pool.slice(run..).unwrap())
            .unwrap()
            .bind(checksum, &checksums.slice(run..).unwrap())
            .unwrap()
            .run()
            .unwrap();
    }

    // The sum of a segment's inclusive sums is a difference of twice-summed words.
    let once = reference::flag_offsets(&[&words[..], &[0]].concat(), 0).0;
    let twice = reference::flag_offsets(&[&once[..], &[0]].concat(), 0).0;
    let bounds: Vec<_> = (0..=len).filter(|&at| at == 0 || at == len || (segmented && starts[at] != 0)).collect();
    let segment = |first: usize, end: usize| {
        twice[end + 1].wrapping_sub(twice[first + 1]).wrapping_sub(once[first].wrapping_mul((end - first) as u32))
    };
    let want =
        |run: usize| bounds.windows(2).map(|pair| segment(run + pair[0], run + pair[1])).fold(0, u32::wrapping_add);
    assert_same("checksums", &checksums.read().unwrap(), &(0..runs).map(want).collect::<Vec<_>>());
    let last = reference::scan(&words[runs - 1..][..len], segmented.then_some(&starts), true, 0, u32::wrapping_add).0;
    assert_same("the last run", &sums.read().unwrap(), &last);
}

/// Each run sorts another window of one pool of keys. The GPU counts the pairs that are out of order or not the input's.
#[cfg(feature = "shaderc")]
fn repeat_sort(gpu: &Gpu, len: usize, runs: usize) {
    let mut graph = Graph::new("repeated", gpu.capabilities());
    let (keys, faults) = (graph.import::<u32>("keys", len).unwrap(), graph.import::<u32>("faults", 2).unwrap());
    let [alone, paired, indices] =
        ["alone", "paired", "indices"].map(|name| graph.transient::<u32>(name, len).unwrap());
    graph.add(ashsift::Sort::new(keys, &alone)).unwrap();
    graph.add(ashsift::Sort::new(keys, &paired).with_indices(&indices)).unwrap();
    let check = "uint last = index - 1u;
        bool rises = index == 0u || paired(last) < alone || (paired(last) == alone && indices(last) < indices(index));
        if (!rises || paired(index) != alone || keys(indices(index)) != alone) faults_add(0u, 1u);
        if (index == 0u) faults_add(1u, 1u);";
    let kernel = ashsift::Kernel::new("check", len, check).input("alone", alone).input_array("paired", paired);
    graph.add(kernel.input_array("indices", indices).input_array("keys", keys).update_array("faults", faults)).unwrap();

    let (pool, counts) = (gpu.upload(&random_words(1, len + runs)).unwrap(), gpu.buffer(2).unwrap());
    let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
    for run in 0..runs {
        job.bind(keys, &pool.slice(run..).unwrap()).unwrap().bind(faults, &counts).unwrap().run().unwrap();
    }
    assert_eq!(counts.read().unwrap(), [0, runs as u32]);
}

#[cfg(feature = "shaderc")]
#[test]
#[ignore = "needs 50 GiB of GPU memory"]
fn as_many_keys_as_one_descriptor_holds() {
    with_gpu(|gpu| {
        let capabilities = gpu.capabilities();
        repeat_sort(gpu, (capabilities.descriptor_bytes().min(capabilities.buffer_bytes()) as usize - 256) / 4, 1);
    });
}

/// Runs `test` on one device while another keeps the GPU busy, so that the driver has to interleave the two.
fn beside_a_competitor(test: impl FnOnce(&Gpu)) {
    /// Stops the competitor, also when an assertion fails.
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let stop = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            with_gpu(|gpu| {
                let mut job = competitor(gpu);
                while !stop.load(Ordering::Relaxed) {
                    job.run().unwrap();
                }
            });
        });
        let _stop = Stop(&stop);
        with_gpu(test);
    });
}

#[cfg(feature = "shaderc")]
#[test]
#[ignore = "takes hours without a GPU"]
fn sorts_are_right_ten_thousand_times_beside_a_competing_job() {
    beside_a_competitor(|gpu| {
        std::thread::scope(|scope| {
            for changes in ["sort.chain=256", "sort.chain=1", "sort.polls=1"] {
                let gpu = lowered(gpu, |own| own.with_tuning(own.fitted_tuning().with(changes).unwrap()));
                scope.spawn(move || repeat_sort(&gpu, (1 << 22) + 77, 10_000));
            }
        });
    });
}

#[test]
#[ignore = "takes hours without a GPU"]
fn boards_are_right_ten_thousand_times_beside_a_competing_job() {
    beside_a_competitor(|gpu| {
        let usual = gpu.capabilities().fitted_tuning();
        // Without patience, workgroups really do fall back on each other.
        let hasty = usual.with("board.polls=1").unwrap();
        std::thread::scope(|scope| {
            for (tuning, segmented) in [(usual, false), (usual, true), (hasty, false), (hasty, true)] {
                for len in [24, 20, 17].map(|power| (1 << power) + 77) {
                    let gpu = lowered(gpu, |own| own.with_tuning(tuning));
                    scope.spawn(move || repeat_scan(&gpu, "scan/board", len, segmented, 10_000));
                }
            }
        });
    });
}
