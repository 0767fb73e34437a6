//! `Repeat`, with bodies of built-in operations.

use std::cell::RefCell;

use ashsift::raw::Pass;
use ashsift::{
    Compact, Gpu, Graph, Plan, Program, Reduce, Repeat, Result, Round, Scan, SharedScratch, Sort, Use, View,
};

use crate::support::{assert_refused, random_words, with_gpu};

/// The running sums of `values`, taken so many times.
fn summed(values: &[u32], rounds: u32) -> Vec<u32> {
    let sums = |values: Vec<u32>, _| {
        values.iter().scan(0u32, |sum, own| Some(std::mem::replace(sum, sum.wrapping_add(*own)))).collect()
    };
    (0..rounds).fold(values.to_vec(), sums)
}

fn scan_body(state: &View<u32>) -> impl Fn(&mut Graph, &Round) -> Result<()> {
    move |graph, round| {
        let (now, next) = round.pair(graph, state)?;
        graph.add(Scan::sum(now, next))
    }
}

#[test]
fn the_result_is_in_the_users_view_after_any_number_of_rounds_that_a_parameter_gives() {
    with_gpu(|gpu| {
        let values = random_words(1, 3000);
        let (buffer, mut graph) = (gpu.buffer(3000).unwrap(), Graph::new("test", gpu.capabilities()));
        let state = View::concat([buffer.view().slice(7..).unwrap(), buffer.view().slice(..7).unwrap()]).unwrap();
        let (wanted, rounds) = (graph.parameter("wanted").unwrap(), graph.transient("rounds", 1).unwrap());
        graph.add(Repeat::new(wanted, scan_body(&state)).with_rounds(&rounds)).unwrap();
        let rounds = graph.readout(rounds).unwrap();
        let mut job = Program::new(gpu, graph).unwrap().timed_job().unwrap();
        assert_refused(job.run(), &["\"wanted\" has not been set"]);
        for count in [3, 0, 1, 2, 2, 7] {
            buffer.write(&[&values[2993..], &values[..2993]].concat()).unwrap();
            job.set(wanted, &count).unwrap().run().unwrap();
            let mut got = buffer.read().unwrap();
            got.rotate_left(7);
            assert_eq!((got, job.get(rounds).unwrap()), (summed(&values, count), count));
        }
        let timings = job.timings().unwrap().unwrap();
        assert_eq!(timings.operations().map(|own| own.0).collect::<Vec<_>>(), ["repeat", "readout"]);
    });
}

/// A loop that drops one element in each round until none is left, and notes the least of the rest after sorting it.
fn draining(graph: &mut Graph, bound: u32, [items, count, least, rounds]: [&View<u32>; 4]) -> Result<()> {
    let flags = graph.constant("flags", &(0..items.len()).map(|at| u32::from(at > 0)).collect::<Vec<_>>())?;
    let drain = Repeat::new(bound, |graph, round| {
        let ((now, next), (count, next_count)) = (round.pair(graph, items)?, round.pair(graph, count)?);
        let sorted = graph.transient::<u32>("sorted", items.len())?;
        graph.add(Sort::new(now.limited_by(&count)?, &sorted))?;
        graph.add(Reduce::min(sorted.limited_by(&count)?, least))?;
        graph.add(Compact::new(sorted.limited_by(&count)?, &flags, next, next_count))
    });
    graph.add(drain.until_zero(count).with_rounds(rounds))
}

#[test]
fn a_loop_ends_when_its_count_is_zero_or_at_its_bound_whether_it_is_run_or_submitted() {
    with_gpu(|gpu| {
        let values = random_words(2, 20_000);
        let (items, words) = (gpu.buffer(values.len()).unwrap(), [(); 3].map(|()| gpu.buffer(1).unwrap()));
        let [count, least, rounds] = &words;
        let mut graph = Graph::new("test", gpu.capabilities());
        draining(&mut graph, 35, [&items.view(), &count.view(), &least.view(), &rounds.view()]).unwrap();
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        for (len, is_staged) in
            [(19_000, true), (0, true), (1, false), (16, true), (17, true), (20, false), (35, true), (36, false)]
        {
            items.write(&values).and(count.write(&[len])).and(least.write(&[7])).unwrap();
            if is_staged { job.run() } else { job.submit().and_then(|()| job.wait()) }.unwrap();
            let (mut sorted, ran) = (values[..len as usize].to_vec(), len.min(35));
            sorted.sort_unstable();
            let last = ran.checked_sub(1).map_or(7, |last| sorted[last as usize]);
            assert_eq!(words.each_ref().map(|word| word.read().unwrap()[0]), [len - ran, last, ran], "{len} elements");
            assert_eq!(items.read().unwrap()[..(len - ran) as usize], sorted[ran as usize..]);
        }
    });
}

#[test]
fn nothing_grows_with_the_bound_and_a_run_stops_soon_after_the_end() {
    with_gpu(|gpu| {
        let (items, words) = (gpu.buffer(100).unwrap(), [24, 0, 0].map(|word| gpu.upload(&[word]).unwrap()));
        let program = |bound| {
            let (mut graph, [count, least, rounds]) =
                (Graph::new("test", gpu.capabilities()), words.each_ref().map(View::from));
            draining(&mut graph, bound, [&items.view(), &count, &least, &rounds]).unwrap();
            Program::new(gpu, graph).unwrap()
        };
        let (short, long) = (program(100), program(u32::MAX));
        assert_eq!(
            short.plan().to_string().replace("rounds: up to 100", "rounds: up to 4294967295"),
            long.plan().to_string()
        );
        let mut job = long.job().unwrap();
        assert_refused(job.submit(), &["test/repeat", "4294967295 rounds", "Job::run"]);
        assert_refused(SharedScratch::new(gpu, [&long]).unwrap().job(&long).unwrap().run(), &["scratch of its own"]);
        let before = gpu.stats().submissions;
        job.run().unwrap();
        assert!((2..=5).contains(&(gpu.stats().submissions - before)));
        assert_eq!(words[2].read().unwrap(), [24]);
    });
}

#[test]
fn a_round_knows_its_number_and_loops_nest() {
    with_gpu(|gpu| {
        // The inner loop appends the numbers of its rounds, up to the first that is not 0 if it can end.
        for (outer_can_end, inner_can_end) in [(false, false), (false, true), (true, false), (true, true)] {
            let (list, len) = (gpu.buffer::<u32>(200).unwrap(), gpu.buffer(1).unwrap());
            let mut graph = Graph::new("test", gpu.capabilities());
            let (one, outer_done) = (graph.constant("one", &[1u32]).unwrap(), graph.transient("done", 1).unwrap());
            let append = |graph: &mut Graph, round: &Round| {
                graph.add(Compact::new(round.index(), &one, &list, &len).starting_at(&len))
            };
            let outer = Repeat::new(if outer_can_end { 40 } else { 3 }, |graph, round| {
                let done = graph.transient("done", 1)?;
                let inner = Repeat::new(if inner_can_end { 40 } else { 4 }, |graph, round| {
                    append(graph, round).and(graph.copy(round.index(), &done))
                });
                graph.add(if inner_can_end { inner.until(&done) } else { inner })?;
                append(graph, round).and(graph.copy(round.index(), &outer_done))
            });
            graph.add(if outer_can_end { outer.until(&outer_done) } else { outer }).unwrap();
            Program::new(gpu, graph).unwrap().job().unwrap().run().unwrap();

            let inner = 0..if inner_can_end { 2 } else { 4 };
            let want: Vec<_> =
                (0..if outer_can_end { 2 } else { 3 }).flat_map(|outer| inner.clone().chain([outer])).collect();
            assert_eq!(list.read().unwrap()[..len.read().unwrap()[0] as usize], want);
        }
    });
}

#[test]
fn a_transient_of_the_body_starts_afresh_and_one_from_outside_carries_over_or_stays_zero() {
    with_gpu(|gpu| {
        for rounds in [0, 3] {
            let (results, mut graph) = (gpu.upload(&[9u32; 3]).unwrap(), Graph::new("test", gpu.capabilities()));
            let result = |nth: usize| results.view().slice(nth..=nth);
            let (carried, written) =
                (graph.transient("carried", 2).unwrap(), graph.transient::<u32>("written", 1).unwrap());
            let body = |graph: &mut Graph, round: &Round| {
                let own = graph.transient("own", 2)?;
                for (words, nth) in [(&own, 0), (&carried, 1)] {
                    graph.fill(words.slice(..1)?, 5)?;
                    graph.add(Reduce::sum(words, result(nth)?))?;
                    graph.copy(result(nth)?, words.slice(1..)?)?;
                }
                graph.copy(round.index(), &written)
            };
            graph.add(Repeat::new(rounds, body)).unwrap();
            graph.copy(&written, result(2).unwrap()).unwrap();
            Program::new(gpu, graph).unwrap().job().unwrap().run().unwrap();
            assert_eq!(results.read().unwrap(), if rounds == 0 { [9, 9, 0] } else { [5, 15, 2] });
        }
    });
}

#[test]
fn a_long_loop_of_fixed_length_runs_in_stages() {
    with_gpu(|gpu| {
        let last = gpu.buffer(1).unwrap();
        let before = gpu.stats().submissions;
        gpu.run(Repeat::new(6000, |graph, round| graph.copy(round.index(), &last))).unwrap();
        assert_eq!((gpu.stats().submissions - before, last.read().unwrap()[0]), (2, 5999));
    });
}

fn refusal(gpu: &Gpu, build: impl Fn(&mut Graph, &View<u32>) -> Result<()>, words: &[&str]) {
    let mut graph = Graph::new("test", gpu.capabilities());
    let state = graph.transient("state", 1).unwrap();
    assert_refused(build(&mut graph, &state), words);
    Plan::new(graph).unwrap();
}

#[test]
fn a_loop_that_cannot_do_what_it_seems_to_is_refused() {
    with_gpu(|gpu| {
        let both = |graph: &mut Graph, state: &View<u32>| {
            graph.add(Repeat::new(2, |graph, round| {
                round.pair(graph, state).and_then(|(_, next)| graph.copy(state, next))
            }))
        };
        refusal(gpu, both, &["test/repeat", "\"state\", which is paired"]);
        refusal(
            gpu,
            |graph, state| graph.add(Repeat::new(2, scan_body(state)).until_zero(state)),
            &["nothing has written \"state\""],
        );
        refusal(
            gpu,
            |graph, state| graph.add(Repeat::new(2, scan_body(state)).until(state).until(state)),
            &["one condition"],
        );
        refusal(gpu, |graph, state| graph.add(Repeat::new(2, scan_body(state)).with_rounds(state)), &["overlaps"]);
        refusal(
            gpu,
            |graph, state| graph.add(Repeat::new(2, scan_body(&state.limited_by(state)?))),
            &["pair the view and its count"],
        );
        refusal(
            gpu,
            |graph, _| graph.add(Repeat::new(2, |graph, _| graph.import::<u32>("late", 1).map(drop))),
            &["outside the loop"],
        );
        type Body = fn(&mut Graph, &Round, &View<u32>) -> Result<()>;
        let bodies: [(Body, &str); 3] = [
            (|graph, round, state| round.pair(graph, state).and(round.pair(graph, state)).map(drop), "paired twice"),
            (
                |graph, round, state| round.pair(graph, state).and_then(|(now, _)| graph.fill(now, 1)),
                "never writes the `next`",
            ),
            (|graph, round, _| graph.fill(round.index(), 1), "read-only"),
        ];
        for (body, cause) in bodies {
            refusal(gpu, |graph, state| graph.add(Repeat::new(2, |graph, round| body(graph, round, state))), &[cause]);
        }
        // SAFETY: it records nothing.
        let raw = |state: &View<u32>| unsafe { Pass::new("host", |_| {}) }.buffer(state, Use::TRANSFER_WRITE);
        refusal(
            gpu,
            |graph, state| graph.add(Repeat::new(2, |graph, _| graph.add(raw(state))).until(state)),
            &["raw pass", "end early"],
        );
        let escaping = |graph: &mut Graph, state: &View<u32>| {
            let own = RefCell::new(state.clone());
            graph.add(Repeat::new(2, |graph, _| graph.transient("own", 1).map(|view| drop(own.replace(view)))))?;
            graph.copy(own.into_inner(), state)
        };
        refusal(gpu, escaping, &["declared in a loop's body"]);
    });
}
