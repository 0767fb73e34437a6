//! Scan and Reduce.

use std::fmt::Debug;

use ashsift::{Gpu, Reduce, Scalar, Scan, View};
use proptest::prelude::*;

use crate::strategies::{Trial, check, tiny_tuning, tiny_with};
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_same, lowered, random_flags, random_words, reference, with_gpu};

/// One operator on one type, on the GPU and on the CPU.
struct Operator<T> {
    scan: fn(View<T>, View<T>) -> Scan<T>,
    reduce: fn(View<T>, View<T>) -> Reduce<T>,
    identity: T,
    combine: fn(T, T) -> T,
    from_random: fn(u32) -> T,
}

macro_rules! operator {
    ($name:ident, $identity:expr, $combine:expr, $from_random:expr) => {
        Operator {
            scan: Scan::$name,
            reduce: Reduce::$name,
            identity: $identity,
            combine: $combine,
            from_random: $from_random,
        }
    };
}

const U32_SUM: Operator<u32> = operator!(sum, 0, u32::wrapping_add, |word| word);
const I32_SUM: Operator<i32> = operator!(sum, 0, i32::wrapping_add, |word| word as i32);
// Small multiples of a half add up exactly in any order.
const F32_SUM: Operator<f32> = operator!(sum, 0.0, |a, b| a + b, |word| (word % 200) as f32 - 99.5);
const U32_MIN: Operator<u32> = operator!(min, u32::MAX, u32::min, |word| word);
const U32_MAX: Operator<u32> = operator!(max, 0, u32::max, |word| word);
const I32_MIN: Operator<i32> = operator!(min, i32::MAX, i32::min, |word| word as i32);
const I32_MAX: Operator<i32> = operator!(max, i32::MIN, i32::max, |word| word as i32);
const F32_MIN: Operator<f32> = operator!(min, f32::INFINITY, f32::min, any_float);
const F32_MAX: Operator<f32> = operator!(max, f32::NEG_INFINITY, f32::max, any_float);

/// Denormals, infinities and NaNs of both signs too.
fn any_float(word: u32) -> f32 {
    match word % 997 {
        0..100 => f32::from_bits(word | 0x7fc0_0000),
        100..200 => f32::from_bits(word & 0x807f_ffff | 1),
        200 => f32::INFINITY.copysign(f32::from_bits(word)),
        _ => (word as i32) as f32 / 1024.0,
    }
}

#[derive(Clone, Debug)]
struct Options {
    inclusive: bool,
    segmented: bool,
    in_place: bool,
    total: bool,
}

fn try_scan<T: Scalar>(mut trial: Trial, operator: &Operator<T>, options: &Options) {
    let len = trial.scenario.len;
    let values: Vec<_> = random_words(trial.scenario.seed, len).into_iter().map(operator.from_random).collect();
    // Any nonzero flag starts a segment.
    let starts: Vec<_> = trial.random_flags(1).into_iter().map(|flag| flag * 0x102).collect();
    let (want, total) = reference::scan(
        &values[..trial.live],
        options.segmented.then_some(&starts),
        options.inclusive,
        operator.identity,
        operator.combine,
    );

    let input = trial.input("input", &values);
    let output = if options.in_place { input.clone() } else { trial.output("output", len + 1) };
    trial.rig.expect(if options.in_place { "input" } else { "output" }, &want);
    let mut scan = (operator.scan)(input, output);
    if options.inclusive {
        scan = scan.inclusive();
    }
    if options.segmented {
        scan = scan.segmented(trial.flags("starts", &starts));
    }
    if options.total {
        scan = scan.with_total(trial.expected("total", 2, &[total]));
    }
    trial.rig.graph.add(scan).unwrap();
    trial.rig.run();
}

fn check_scan<T: Scalar>(cases: u32, operator: &Operator<T>, segmented: bool) {
    let options = (any::<bool>(), prop::bool::weighted(0.3), any::<bool>())
        .prop_map(move |(inclusive, in_place, total)| Options { inclusive, segmented, in_place, total });
    check(cases, 40_000, options, |trial, options| try_scan(trial, operator, &options));
}

#[test]
fn integer_sums_match_the_cpu() {
    check_scan(100, &U32_SUM, false);
}

#[test]
fn segmented_integer_sums_match_the_cpu() {
    check_scan(100, &I32_SUM, true);
}

#[test]
fn float_sums_match_the_cpu() {
    check_scan(25, &F32_SUM, false);
}

/// Runs a scan of whole views, and returns its plan as text.
fn run<T: Scalar>(gpu: &Gpu, operator: &Operator<T>, values: &[T], starts: Option<&[u32]>) -> String {
    let mut rig = Rig::new(gpu);
    let scan =
        (operator.scan)(rig.input("input", values, &Cut::WHOLE), rig.output("output", values.len(), &Cut::WHOLE));
    let mut scan = scan.with_total(rig.output("total", 1, &Cut::WHOLE));
    if let Some(starts) = starts {
        scan = scan.segmented(rig.flags("starts", starts, Some(5), &Cut::WHOLE));
    }
    rig.graph.add(scan).unwrap();
    let (want, total) = reference::scan(values, starts, false, operator.identity, operator.combine);
    rig.expect("output", &want);
    rig.expect("total", &[total]);
    rig.run().program.plan().to_string()
}

fn values<T>(operator: &Operator<T>, len: usize) -> Vec<T> {
    random_words(len as u64, len).into_iter().map(operator.from_random).collect()
}

#[test]
fn every_operator_scans_with_and_without_segments() {
    fn try_operator<T: Scalar>(gpu: &Gpu, operator: &Operator<T>) {
        run(gpu, operator, &values(operator, 4000), Some(&random_flags(1, 4000, 0.002)));
        run(gpu, operator, &values(operator, 9000), None);
    }
    with_gpu(|gpu| {
        for tuning in [tiny_tuning(false), tiny_tuning(false).with("scan.board_tiles=0").unwrap(), tiny_tuning(true)] {
            let gpu = &lowered(gpu, |own| own.with_tuning(tuning));
            try_operator(gpu, &F32_SUM);
            [U32_MIN, U32_MAX].iter().for_each(|operator| try_operator(gpu, operator));
            [I32_MIN, I32_MAX].iter().for_each(|operator| try_operator(gpu, operator));
            [F32_MIN, F32_MAX].iter().for_each(|operator| try_operator(gpu, operator));
        }
    });
}

#[test]
fn a_float_sum_has_the_same_bits_whoever_posts_its_parts() {
    with_gpu(|gpu| {
        // Six spans and a part of one.
        let len = 53 * 256 + 1;
        for is_segmented in [false, true] {
            let values: Vec<_> = random_words(1, len).into_iter().map(|word| word as i32 as f32 / 3e6).collect();
            let (input, starts) = (gpu.upload(&values).unwrap(), gpu.upload(&random_flags(1, len, 0.0002)).unwrap());
            let bits_with = |changes: &str| {
                let gpu = tiny_with(gpu, &format!("reduce.board_groups=60, {changes}"));
                let output = gpu.buffer::<f32>(len + 1).unwrap();
                let scan = Scan::sum(&input, &output);
                gpu.run(if is_segmented { scan.segmented(&starts) } else { scan }).unwrap();
                gpu.run(Reduce::sum(&input, &output.slice(len..).unwrap())).unwrap();
                output.cast::<u32>().unwrap().read().unwrap()
            };
            let usual = bits_with("board.withhold=0");
            // With 1, every workgroup stands in for all before it, as if they ran in the worst possible order.
            for changes in ["board.withhold=1", "board.withhold=3, board.tickets=0", "board.polls=0, board.tickets=0"] {
                assert_same(changes, &bits_with(changes), &usual);
            }
        }
    });
}

#[test]
fn float_sums_repeat_bit_for_bit_wherever_they_are_bound() {
    with_gpu(|gpu| {
        let len = 1_000_003;
        let values: Vec<_> = random_words(1, len).into_iter().map(|word| word as i32 as f32 / 3e6).collect();
        let mut graph = ashsift::Graph::new("floats", gpu.capabilities());
        let (input, output) =
            (graph.import::<f32>("input", len).unwrap(), graph.import::<f32>("output", len + 64).unwrap());
        graph.add(Scan::sum(input, output)).unwrap();
        graph.add(Reduce::sum(input, output.slice(len + 63..).unwrap())).unwrap();
        let mut job = ashsift::Program::new(gpu, graph).unwrap().job().unwrap();

        let mut run_at = |offset: usize| {
            let [input_buffer, output_buffer] =
                [(); 2].map(|()| gpu.buffer::<f32>(len + 100).unwrap().slice(offset..offset + len + 64).unwrap());
            input_buffer.write(&values).unwrap();
            job.bind(input, &input_buffer).unwrap().bind(output, &output_buffer).unwrap().run().unwrap();
            output_buffer.cast::<u32>().unwrap().read().unwrap()
        };
        let first = run_at(0);
        for offset in [0, 0, 1, 2, 7] {
            assert_same("a later run", &run_at(offset), &first);
        }
        let exact: f64 = values.iter().copied().map(f64::from).sum();
        assert!((f64::from(f32::from_bits(first[len + 63])) - exact).abs() < 2.0, "the sum is near {exact}");
    });
}

fn try_reduce<T: Scalar + Debug>(mut trial: Trial, operator: &Operator<T>) {
    let values: Vec<_> =
        random_words(trial.scenario.seed, trial.scenario.len).into_iter().map(operator.from_random).collect();
    let want = values[..trial.live].iter().copied().fold(operator.identity, operator.combine);
    let reduce = (operator.reduce)(trial.input("input", &values), trial.expected("result", 2, &[want]));
    trial.rig.graph.add(reduce).unwrap();
    trial.rig.run();
}

#[test]
fn reductions_match_the_cpu() {
    check(160, 60_000, 0..12, |trial, operator| match operator {
        0 => try_reduce(trial, &I32_SUM),
        1 => try_reduce(trial, &F32_SUM),
        2 => try_reduce(trial, &U32_MIN),
        3 => try_reduce(trial, &U32_MAX),
        4 => try_reduce(trial, &I32_MIN),
        5 => try_reduce(trial, &I32_MAX),
        6 => try_reduce(trial, &F32_MIN),
        7 => try_reduce(trial, &F32_MAX),
        _ => try_reduce(trial, &U32_SUM),
    });
}

#[test]
fn nothing_but_nan_gives_the_identity() {
    with_gpu(|gpu| {
        for operator in [F32_MIN, F32_MAX] {
            run(gpu, &operator, &[f32::NAN, -f32::NAN, f32::NAN], None);
        }
    });
}
