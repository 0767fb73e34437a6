//! Compact with a predicate in place of flags.

use ashsift::{Compact, Gpu, Graph, Kernel, Plan, Program};
use proptest::prelude::*;

use crate::strategies::{check, tiny_with};
use crate::support::rig::POISON;
use crate::support::{assert_refused, assert_same, random_words, reference, with_gpu};

const IS_LOW: &str = "keep = word < bound;";

/// The columns are one that the predicate reads, one that it writes, one that it never sees, and the indices.
#[test]
fn filters_match_the_cpu() {
    check(150, 4000, (any::<bool>(), 0..3usize), |mut trial, (has_further_columns, shortened)| {
        let (len, live, seed) = (trial.scenario.len, trial.live, trial.scenario.seed);
        let (words, bound) = (random_words(seed, len), (f64::from(trial.scenario.share) * 2f64.powi(32)) as u32);
        let others: Vec<[u32; 3]> = bytemuck::cast_slice(&random_words(!seed, len * 3)).to_vec();
        let flags: Vec<_> = words[..live].iter().map(|word| u32::from(*word < bound)).collect();
        let room = if shortened == 0 { len / 3 } else { len };
        let mut indices = reference::compact(&(0..live as u32).collect::<Vec<_>>(), &flags);
        indices.truncate(room);
        let kept = |all: &[u32]| indices.iter().map(|&at| all[at as usize]).collect::<Vec<_>>();

        let (input, bound) = (trial.input("words", &words), trial.word("bound", bound));
        let (output, count) =
            (trial.expected("kept", room, &kept(&words)), trial.expected("count", 1, &[indices.len() as u32]));
        let body = if has_further_columns { "keep = word < bound; sum = word + index;" } else { IS_LOW };
        let test = Kernel::new("test", len, body).input("word", &input).parameter("bound", bound);
        let compact = if has_further_columns {
            let sums: Vec<_> = (0..).zip(&words[..live]).map(|(at, word)| word.wrapping_add(at)).collect();
            let (all_sums, kept_sums) =
                (trial.expected("sums", len, &sums), trial.expected("kept sums", room, &kept(&sums)));
            let kept_others: Vec<_> = indices.iter().map(|&at| others[at as usize]).collect();
            Compact::filter(input, test.output("sum", &all_sums), output, count)
                .with_column(all_sums, kept_sums)
                .with_column(trial.unlimited("others", &others), trial.expected("kept others", room, &kept_others))
                .with_indices(trial.expected("indices", room, &indices))
        } else {
            Compact::filter(input, test, output, count)
        };
        trial.rig.graph.add(if room < len { compact.bounded() } else { compact }).unwrap();
        trial.rig.run();
    });
}

/// With 8 threads of 3 rows, a span has 8 tiles of 24. This is six spans and a part of one.
const LEN: usize = 51 * 24 + 5;

/// Runs one job with counts that grow and shrink, on new data each time. Returns the plan.
fn run_with_changing_counts(gpu: &Gpu) -> String {
    let mut graph = Graph::new("repeated", gpu.capabilities());
    let [words, kept, count] = [LEN, LEN, 1].map(|len| graph.import::<u32>("words", len).unwrap());
    let live = graph.parameter::<u32>("live").unwrap();
    // Only the column is limited, which must limit the predicate.
    let test = Kernel::new("test", LEN, IS_LOW).input("word", words).constant("bound", 1u32 << 31);
    graph.add(Compact::filter(words.limited_by(live).unwrap(), test, kept, count)).unwrap();
    let program = Program::new(gpu, graph).unwrap();

    let mut job = program.job().unwrap();
    for (seed, len) in (0..).zip([LEN, LEN, 30, LEN, 0, 1000, 192, 193, LEN, LEN]) {
        let (values, results) = (random_words(seed, LEN), gpu.upload(&[POISON; LEN + 1]).unwrap());
        job.bind(words, &gpu.upload(&values).unwrap()).unwrap().bind(kept, &results).unwrap();
        job.bind(count, &results.slice(LEN..).unwrap()).unwrap().set(live, &(len as u32)).unwrap().run().unwrap();
        let mut want: Vec<_> = values[..len].iter().copied().filter(|word| *word < 1 << 31).collect();
        let passed = want.len() as u32;
        want.resize(LEN, POISON);
        want.push(passed);
        assert_same(&format!("run {seed}"), &results.read().unwrap(), &want);
    }
    program.plan().to_string()
}

#[test]
fn one_dispatch_is_right_in_every_run_whoever_posts() {
    with_gpu(|gpu| {
        for changes in ["board.withhold=0", "board.withhold=1", "board.withhold=5", "board.polls=0"] {
            let plan = run_with_changing_counts(&tiny_with(gpu, &format!("pieces.indirect_groups=100, {changes}")));
            assert!(plan.contains("1 dispatch, 0 barriers, 0 bytes of scratch"), "{plan}");
        }
        let plan = run_with_changing_counts(&tiny_with(gpu, "pieces.indirect_groups=2"));
        assert!(plan.contains("indirect") && !plan.contains("compact/keep"), "{plan}");
    });
}

#[test]
fn a_predicate_with_effects_runs_once_for_each_cell() {
    with_gpu(|gpu| {
        let gpu = tiny_with(gpu, "board.withhold=1");
        let [tally, ages, indices, count] = [1, LEN, LEN, 1].map(|len| gpu.buffer::<u32>(len).unwrap());
        let counting =
            Kernel::new("test", LEN, "tally_add(0u, 1u); keep = index % 2u == 0u;").update_array("tally", &tally);
        gpu.run(Compact::filter_indices(counting, &indices, &count)).unwrap();
        assert_eq!([tally.read().unwrap(), count.read().unwrap()], [[LEN as u32], [LEN.div_ceil(2) as u32]]);

        let ageing = Kernel::new("test", LEN, "keep = ++age == 1u;").update("age", &ages);
        gpu.run(Compact::filter(&ages, ageing, &indices, &count)).unwrap();
        assert_eq!([ages.read().unwrap(), indices.read().unwrap()], [[1; LEN]; 2]);
    });
}

#[test]
fn a_filter_appends_and_counts_what_passed() {
    with_gpu(|gpu| {
        let gpu = tiny_with(gpu, "board.withhold=0");
        let (indices, count, passed) =
            (gpu.upload(&[9; 4]).unwrap(), gpu.upload(&[1]).unwrap(), gpu.buffer(1).unwrap());
        let compact = Compact::filter_indices(Kernel::new("odd", 10, "keep = index % 2u == 1u;"), &indices, &count);
        gpu.run(compact.starting_at(&count).bounded().with_passed_count(&passed)).unwrap();
        assert_eq!([indices, count, passed].map(|own| own.read().unwrap()), [vec![9, 1, 3, 5], vec![4], vec![5]]);
    });
}

#[test]
fn mistakes_are_refused_alike_in_one_pass_and_in_two() {
    with_gpu(|gpu| {
        for changes in ["select.tiles=100", "select.tiles=0"] {
            let gpu = tiny_with(gpu, changes);
            let mut graph = Graph::new("mistakes", gpu.capabilities());
            let [words, kept, count] = [100, 100, 1].map(|len| graph.import::<u32>("words", len).unwrap());
            let test = |len: usize| Kernel::new("test", len, "keep = true;");
            let mut refused =
                |test, parts: &[&str]| assert_refused(graph.add(Compact::filter(words, test, kept, count)), parts);
            refused(test(99), &["the predicate's grid", "99", "100"]);
            refused(test(100).input("old", kept), &["\"old\"", "\"output\"", "overlap"]);
            refused(test(100).limited_by(count), &["count"]);
            refused(test(100).output("keep", kept), &["has its own \"keep\""]);
            for body in [
                "bool visible = true;",
                "if (index < 5) keep = false;",
                "keep = keep && index > 4;",
                "keep == index > 4;",
            ] {
                refused(Kernel::new("test", 100, body), &["never sets `keep` to true", "starts as false"]);
            }
            assert_eq!(Plan::new(graph).unwrap().dispatches(), 0);

            let (indices, count) = (gpu.buffer(100).unwrap(), gpu.buffer(1).unwrap());
            for (body, part) in [
                ("bool keep = true;", "hides"),
                ("keep = gl_WorkGroupID.x == 0u;", "not a thread"),
                ("keep = 1 +;", "body:1"),
            ] {
                assert_refused(
                    gpu.run(Compact::filter_indices(Kernel::new("test", 100, body), &indices, &count)),
                    &[part],
                );
            }
        }
    });
}
