//! What float sums promise: their error bound, the signs of zeros, and monotonic sums.

use ashsift::{Error, Gpu, Graph, Program, Reduce, Scan};
use proptest::prelude::*;

use crate::strategies::{check, tiny_tuning};
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, lowered, random_words, reference, with_gpu};

/// The device as it is, with a GPU's shaders, and with their twins.
fn with_each_kind(test: impl Fn(&Gpu)) {
    with_gpu(|gpu| {
        test(gpu);
        [false, true].into_iter().for_each(|serial| test(&lowered(gpu, |own| own.with_tuning(tiny_tuning(serial)))));
    });
}

/// The inclusive sums, and the one of Reduce.
fn sums(gpu: &Gpu, values: &[f32], cut: &Cut) -> (Vec<f32>, f32) {
    let mut rig = Rig::new(gpu);
    let input = rig.input("input", values, cut);
    let (output, total) = (rig.output("output", values.len(), &Cut::WHOLE), rig.output("total", 1, &Cut::WHOLE));
    rig.graph.add(Scan::sum(&input, output).inclusive()).unwrap();
    rig.graph.add(Reduce::sum(input, total)).unwrap();
    ["output", "total"].into_iter().for_each(|name| rig.exempt(name));
    let outcome = rig.run();
    (outcome.read("output"), outcome.read("total")[0])
}

/// The greatest error of the running sums, in units of 2^-24 of the magnitudes so far.
fn worst_error(values: &[f32], sums: &[f32]) -> f64 {
    let (mut exact, mut magnitude) = (0.0, f64::MIN_POSITIVE);
    let error = |(value, sum): (&f32, &f32)| {
        (exact, magnitude) = (exact + f64::from(*value), magnitude + f64::from(value.abs()));
        (f64::from(*sum) - exact).abs() / magnitude * 16_777_216.0
    };
    values.iter().zip(sums).map(error).fold(0.0, f64::max)
}

#[test]
fn sums_are_within_the_stated_bound_of_f64() {
    const LEN: usize = 300_000;
    let words = random_words(1, LEN);
    let inputs: [Vec<f32>; 3] = [
        vec![0.1; LEN],
        words.iter().map(|word| *word as i32 as f32 * 10f32.powi((word % 12) as i32 - 15)).collect(),
        // Each is just under half a unit in the last place of the first.
        (0..LEN).map(|at| if at == 0 { 1.0 } else { 5.9e-8 }).collect(),
    ];
    with_each_kind(|gpu| {
        for (values, cut) in inputs.iter().zip([Cut::WHOLE, Cut::of_lengths(&[7, 100_000, LEN]), Cut::WHOLE]) {
            let (mut sums, total) = sums(gpu, values, &cut);
            let bound = (1024 + LEN / 1024 + cut.at.len() + 1) as f64;
            assert!(worst_error(values, &sums) <= bound);
            sums[LEN - 1] = total;
            assert!(worst_error(values, &sums) <= bound);
        }
    });
}

#[test]
fn ones_still_count_after_a_large_sum() {
    with_each_kind(|gpu| {
        for (len, large_at) in [(900, 0), (3000, 1023), (70_000, 5)] {
            let mut values = vec![1.0; len];
            values[large_at] = 16_777_216.0;
            let (sums, total) = sums(gpu, &values, &Cut::WHOLE);
            assert!(worst_error(&values, &sums) <= 32.0, "{len}: {}", worst_error(&values, &sums));
            assert!((total - 16_777_216.0 - len as f32).abs() <= 32.0, "{len}: {total}");
        }
    });
}

#[test]
fn negative_zeros_add_up_to_negative_zero_and_nothing_to_positive_zero() {
    check(40, 20_000, any::<[bool; 2]>(), |mut trial, [inclusive, segmented]| {
        let (len, live, starts) = (trial.scenario.len, trial.live, trial.random_flags(1));
        let input = trial.input("input", &vec![-0.0f32; len]);
        let is_empty = |at: usize| !inclusive && (at == 0 || segmented && starts[at] != 0);
        let want: Vec<f32> = (0..live).map(|at| if is_empty(at) { 0.0 } else { -0.0 }).collect();
        let total = [if live == 0 { 0.0 } else { -0.0 }];

        let mut scan =
            Scan::sum(&input, trial.expected("output", len, &want)).with_total(trial.expected("total", 1, &total));
        scan = if inclusive { scan.inclusive() } else { scan };
        scan = if segmented { scan.segmented(trial.flags("starts", &starts)) } else { scan };
        let reduce = Reduce::sum(&input, trial.expected("sum", 1, &total));
        let least = Reduce::min(&input, trial.expected("least", 1, &[if live == 0 { f32::INFINITY } else { -0.0 }]));
        trial
            .rig
            .graph
            .add(scan)
            .and_then(|()| trial.rig.graph.add(reduce))
            .and_then(|()| trial.rig.graph.add(least))
            .unwrap();
        trial.rig.run();
    });
}

#[test]
fn a_monotonic_sum_never_falls_is_level_at_zeros_and_ends_at_its_total() {
    check(40, 40_000, any::<[bool; 3]>(), |mut trial, [inclusive, segmented, in_place]| {
        let (len, live) = (trial.scenario.len, trial.live);
        let weight =
            |word: u32| [0.0, -0.0, word as f32 * 10f32.powi((word % 7) as i32 - 12)][(word as usize % 5).min(2)];
        let mut weights: Vec<f32> = random_words(trial.scenario.seed, len).into_iter().map(weight).collect();
        weights[live..].fill(-1.0);
        let starts = if segmented { trial.random_flags(1) } else { vec![0; len] };

        let input = trial.input("input", &weights);
        let (name, output) = if in_place { ("input", input.clone()) } else { ("output", trial.output("output", len)) };
        let mut scan = Scan::sum(input, output).monotonic().with_total(trial.output("total", 1));
        scan = if inclusive { scan.inclusive() } else { scan };
        scan = if segmented { scan.segmented(trial.flags("starts", &starts)) } else { scan };
        trial.rig.graph.add(scan).unwrap();
        [name, "total"].into_iter().for_each(|name| trial.rig.exempt(name));
        let outcome = trial.rig.run();

        let (sums, total) = (outcome.read::<f32>(name), outcome.read::<f32>("total")[0]);
        let wide: Vec<_> = weights[..live].iter().copied().map(f64::from).collect();
        let (exact, exact_total) = reference::scan(&wide, Some(&starts), inclusive, 0.0, |a, b| a + b);
        for at in 0..live {
            assert!(
                (f64::from(sums[at]) - exact[at]).abs() <= exact[at] * 1e-4,
                "{at}: {} for {}",
                sums[at],
                exact[at]
            );
            if at > 0 && starts[at] == 0 {
                let is_level = weights[at - usize::from(!inclusive)] == 0.0;
                assert!(
                    sums[at] == sums[at - 1] || !is_level && sums[at] > sums[at - 1],
                    "{at}: {:?}",
                    &sums[at - 1..=at]
                );
            }
        }
        assert!((f64::from(total) - exact_total).abs() <= exact_total * 1e-4);
        assert!(live == 0 || !inclusive || total == sums[live - 1]);
    });
}

#[test]
fn a_monotonic_sum_of_what_is_no_weight_fails() {
    with_each_kind(|gpu| {
        let mut graph = Graph::new("lights", gpu.capabilities());
        let [input, output] = ["input", "output"].map(|name| graph.import::<f32>(name, 5000).unwrap());
        assert_refused(graph.add(Scan::max(input, output).monotonic()), &["only a sum"]);
        graph.add(Scan::sum(input, output).monotonic()).unwrap();
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        job.bind(output, &gpu.buffer(5000).unwrap()).unwrap();
        for (at, value, named) in [(0, -2.5, Some("-2.5")), (4999, f32::NAN, Some("NaN;")), (7, f32::INFINITY, None)] {
            let mut weights = vec![1.0; 5000];
            weights[at] = value;
            let result = job.bind(input, &gpu.upload(&weights).unwrap()).unwrap().run();
            assert_eq!(matches!(result, Err(Error::Run { .. })), named.is_some(), "{result:?}");
            named.into_iter().for_each(|named| assert_refused(result.clone(), &["lights/scan", named]));
        }
    });
}
