//! The board is the one memory that lasts from run to run, so these run one job many times.

use ashsift::unstable::{DeviceKind, Tuning};
use ashsift::{Compact, FlagOffsets, Gpu, Graph, Program, Reduce, Scan};

use crate::strategies::tiny_with;
use crate::support::rig::POISON;
use crate::support::{assert_same, lowered, random_flags, random_words, reference, with_gpu};

/// With 8 threads a span has 8 tiles, so this is six spans and a part of one.
const LEN: usize = 53 * 256 + 5;

fn with_board(gpu: &Gpu, changes: &str) -> Gpu {
    let board = "scan.board_tiles=64, mask.board_tiles=64, reduce.board_groups=64, reduce.board_tiles=64";
    tiny_with(gpu, &format!("{board}, pieces.indirect_groups=64, {changes}"))
}

/// Runs each operation with counts that grow and shrink, on new data each time. Returns the plan.
fn run_with_changing_counts(gpu: &Gpu, most: usize) -> String {
    let mut graph = Graph::new("repeated", gpu.capabilities());
    let inputs = ["values", "flags", "starts"].map(|name| graph.import::<u32>(name, most).unwrap());
    let outputs = [most, most, most, most, 1, 1, 1].map(|len| graph.import::<u32>("output", len).unwrap());
    let live = graph.parameter::<u32>("live").unwrap();
    let [values, flags, starts] = inputs.map(|input| input.limited_by(live).unwrap());
    graph.add(FlagOffsets::new(&flags, outputs[0], outputs[4])).unwrap();
    graph.add(Scan::sum(&values, outputs[1]).segmented(&starts)).unwrap();
    graph.add(Scan::min(&values, outputs[2])).unwrap();
    graph.add(Compact::new(&values, &flags, outputs[3], outputs[5])).unwrap();
    graph.add(Reduce::sum(&values, outputs[6])).unwrap();
    let program = Program::new(gpu, graph).unwrap();

    let mut job = program.job().unwrap();
    // A tile that a count leaves out once must not show an older run's post afterwards.
    for (seed, len) in (0..).zip([most, most, 300, most, 0, most / 3, 256, 257, most, most]) {
        let (values, starts) = (random_words(seed, most), random_flags(seed, most, 0.0005));
        let mut flags = random_flags(seed + 100, most, 0.5);
        flags[700] = values[0];
        for (import, words) in inputs.into_iter().zip([&values, &flags, &starts]) {
            job.bind(import, &gpu.upload(words).unwrap()).unwrap();
        }
        let buffers = outputs.map(|output| gpu.upload(&vec![POISON; output.view().len()]).unwrap());
        for (import, buffer) in outputs.into_iter().zip(&buffers) {
            job.bind(import, buffer).unwrap();
        }
        job.set(live, &(len as u32)).unwrap().run().unwrap();

        let (values, flags) = (&values[..len], &flags[..len]);
        let ((offsets, count), kept) = (reference::flag_offsets(flags, 0), reference::compact(values, flags));
        let wanted = [
            offsets,
            reference::scan(values, Some(&starts), false, 0, u32::wrapping_add).0,
            reference::scan(values, None, false, u32::MAX, u32::min).0,
            kept.clone(),
            vec![count],
            vec![kept.len() as u32],
            vec![reference::flag_offsets(values, 0).1],
        ];
        for (index, (mut want, buffer)) in wanted.into_iter().zip(&buffers).enumerate() {
            want.resize(buffer.len(), POISON);
            assert_same(&format!("output {index} of run {seed}"), &buffer.read().unwrap(), &want);
        }
    }
    program.plan().to_string()
}

#[test]
fn no_run_sees_the_posts_of_an_earlier_one() {
    with_gpu(|gpu| {
        for changes in ["board.tickets=1", "board.tickets=0"] {
            let plan = run_with_changing_counts(&with_board(gpu, changes), LEN);
            assert!(plan.contains("5 dispatches, 0 barriers, 0 bytes of scratch"), "{plan}");
        }
    });
}

#[test]
fn workgroups_that_stand_in_for_others_give_the_same_results() {
    with_gpu(|gpu| {
        for changes in ["board.withhold=1", "board.withhold=5, board.tickets=0"] {
            let plan = run_with_changing_counts(&with_board(gpu, changes), LEN);
            assert!(plan.contains("5 dispatches, 0 barriers"), "{plan}");
        }
    });
}

#[test]
fn an_indirect_dispatch_gets_a_board_of_zeros() {
    with_gpu(|gpu| {
        let plan = run_with_changing_counts(&with_board(gpu, "pieces.indirect_groups=2"), LEN);
        assert!(plan.contains("clear/fill") && plan.matches("/board: ").count() == 5, "{plan}");
    });
}

#[test]
fn short_tiles_give_the_same_results() {
    with_gpu(|gpu| {
        // They have 128 elements, and take up to one span.
        for changes in ["board.withhold=0", "board.withhold=1"] {
            let plan = run_with_changing_counts(&with_board(gpu, changes), 7 * 128 + 5);
            assert!(plan.contains("5 dispatches, 0 barriers"), "{plan}");
        }
    });
}

#[test]
fn a_cpu_that_holds_its_tiles_gives_the_same_results_whoever_posts() {
    with_gpu(|gpu| {
        // Two spans and a part of one.
        let most = 19 * 8 * 768 + 5;
        let words = random_words(1, most + 1);
        let floats: Vec<_> = words.iter().map(|word| *word as i32 as f32 / 3e6).collect();
        let (input, float_input) = (gpu.upload(&words).unwrap(), gpu.upload(&floats).unwrap());
        let mut float_sums = Vec::new();
        for withhold in [0, 3] {
            let changes =
                format!("scan.threads=8, scan.board_tiles=64, pieces.indirect_groups=64, board.withhold={withhold}");
            let gpu = lowered(gpu, |own| own.with_tuning(Tuning::of(DeviceKind::Software).with(&changes).unwrap()));
            let mut graph = Graph::new("held", gpu.capabilities());
            let (values, live) =
                (graph.import::<u32>("values", most).unwrap(), graph.parameter::<u32>("live").unwrap());
            let (sums, total) = (gpu.buffer::<u32>(most).unwrap(), gpu.buffer::<u32>(1).unwrap());
            let of_floats = gpu.buffer::<f32>(most + 1).unwrap();
            graph.add(Scan::sum(values.limited_by(live).unwrap(), &sums).with_total(&total)).unwrap();
            graph.add(Scan::sum(&float_input, &of_floats).inclusive()).unwrap();
            let program = Program::new(&gpu, graph).unwrap();
            assert_eq!(program.plan().to_string().matches("scan/board] ->").count(), 2, "{}", program.plan());

            let mut job = program.job().unwrap();
            for (first, len) in [(0, most), (1, most), (0, 0), (0, 9 * 8 * 768), (1, 770), (0, most)] {
                job.bind(values, &input.slice(first..first + most).unwrap()).unwrap();
                job.set(live, &(len as u32)).unwrap().run().unwrap();
                let (want, sum) = reference::flag_offsets(&words[first..first + len], 0);
                assert_same("sums", &sums.read().unwrap()[..len], &want);
                assert_eq!(total.read().unwrap(), [sum]);
            }
            let mut want = 0.0;
            for (got, value) in of_floats.read().unwrap().into_iter().zip(&floats) {
                want += f64::from(*value);
                assert!((f64::from(got) - want).abs() < 0.5, "{got} should be {want}");
            }
            float_sums.push(of_floats.cast::<u32>().unwrap().read().unwrap());
        }
        assert_same("float sums", &float_sums[1], &float_sums[0]);
    });
}
