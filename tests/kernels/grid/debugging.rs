//! Prints, assertions and accesses out of range, in a debug graph.

use ashsift::{Gpu, Graph, Job, Kernel, Operation, Program, Repeat, Result, WorkgroupKernel};

use super::with_each_tuning;
use crate::support::{assert_refused, with_gpu};

fn debug_job(gpu: &Gpu, operation: impl Operation) -> Result<Job> {
    let mut graph = Graph::debug("test", gpu.capabilities());
    graph.add(operation)?;
    Program::new(gpu, graph)?.job()
}

const TALKATIVE: &str = "y = 7;
    if (cell == uvec3(2, 1, 0)) debug_print(index, -1.5 * vec2(cell), // Of every type.
        ivec3(max(-1, -2)), y > 6);
    debug_print(y);";

#[test]
fn prints_carry_their_kernel_cell_and_line_and_what_has_no_room_is_counted() {
    with_each_tuning(|gpu| {
        let output = gpu.buffer::<u32>(5000).unwrap();
        let mut job = debug_job(gpu, Kernel::new("own", [100, 50], TALKATIVE).output("y", &output)).unwrap();
        for _ in 0..2 {
            job.run().unwrap();
            let messages = job.messages().unwrap();
            assert_eq!(
                messages.kept[0].to_string(),
                "test/own: cell (2, 1, 0): body:2: index = 102, -1.5 * vec2(cell) = (-3.0, -1.5), ivec3(max(-1, -2)) = (-1, -1, -1), y > 6 = true"
            );
            assert!(messages.kept[1..].iter().all(|own| own.text == "body:4: y = 7"), "{messages}");
            assert_eq!((messages.kept.len(), messages.dropped), (33, 5000 - 32));
        }
        assert_eq!(output.read().unwrap(), [7; 5000]);
    });
}

#[test]
fn outside_a_debug_graph_the_calls_leave_nothing_but_their_lines() {
    with_gpu(|gpu| {
        let output = gpu.buffer::<u32>(1).unwrap();
        let run = |body: &str| gpu.run(Kernel::new("own", 1, body).output("y", &output));
        run("y = 1; debug_assert(y++ == 9); debug_print(y++);").unwrap();
        assert_eq!(output.read().unwrap(), [1]);
        assert_refused(run(&format!("{TALKATIVE}\nnope;")), &["body:5"]);
        assert_refused(run("\ndebug_print(1, 2, 3, 4, 5);"), &["body:2", "1 to 4"]);
        assert_refused(run("debug_print(\"y\", y);"), &["no string"]);
        assert_refused(gpu.debug(Kernel::new("own", 1, "debug_assert(index);")), &["one bool"]);
        assert_refused(run("debug_assert();"), &["a condition"]);
        assert_refused(debug_job(gpu, Kernel::new("own", 1, "debug_print(mat2(1));")), &["help: debug_print"]);

        let own = Kernel::new("own", 1, "y = debug_print(random_uint);")
            .functions("uint debug_print(uint x) { return x + 1; }");
        gpu.run(own.constant("random_uint", 4u32).output("y", &output)).unwrap();
        assert_eq!(output.read().unwrap(), [5]);
    });
}

#[test]
fn a_failed_assertion_fails_the_run_in_any_round_of_any_kind_of_kernel() {
    with_gpu(|gpu| {
        let body = "debug_assert(index != 13 || round != 1, round);";
        let rounds = Repeat::new(4, |graph, round| {
            graph.add(WorkgroupKernel::new("own", [2, 2], [4, 2], body).parameter("round", round.index()))
        });
        let mut job = debug_job(gpu, rounds).unwrap();
        assert_refused(
            job.run(),
            &["test/repeat/own: cell (5, 1, 0): body:1: the assertion `index != 13 || round != 1` failed"],
        );
        assert!(job.messages().unwrap().to_string().ends_with("failed, round = 1\n"));
    });
}

#[test]
fn a_loops_prints_come_in_the_order_of_its_rounds() {
    with_gpu(|gpu| {
        let print = Repeat::new(4, |graph, round| {
            graph.add(Kernel::new("own", 1, "debug_print(r);").parameter("r", round.index()))
        });
        let texts: Vec<_> = gpu.debug(print).unwrap().kept.into_iter().map(|own| own.text).collect();
        assert_eq!(texts, [0, 1, 2, 3].map(|round| format!("body:1: r = {round}")));
    });
}

#[test]
fn each_arrays_first_access_out_of_range_is_reported() {
    with_gpu(|gpu| {
        let (field, marks, fine) =
            (gpu.buffer::<f32>(100).unwrap(), gpu.buffer::<u32>(4).unwrap(), gpu.buffer::<u32>(6).unwrap());
        let body = "if (index == 4) field(uvec2(7, 3)); if (index >= 4) marks_add(4, 1); fine(cell);";
        let kernel = Kernel::new("own", [3, 2], body)
            .input_array("field", &field)
            .output_array("marks", &marks)
            .input_array("fine", &fine);
        let mut job = debug_job(gpu, kernel).unwrap();
        job.run().unwrap();
        let messages = job.messages().unwrap();
        let texts: Vec<_> = messages.kept.iter().map(|own| own.text.as_str()).collect();
        let want = [
            "(7, 3) is out of range for field, which has the shape (3, 2, 1) and 100 elements",
            "4 is out of range for marks, which has 4 elements",
        ];
        assert_eq!((texts, messages.kept[0].cell, messages.dropped), (want.to_vec(), [1, 1, 0], 1));
    });
}

#[test]
fn a_kernel_with_no_binding_to_spare_still_prints() {
    with_gpu(|gpu| {
        let (count, word) = (gpu.upload(&[1u32]).unwrap(), gpu.upload(&[5u32]).unwrap());
        let kernel = (0..15)
            .fold(Kernel::new("own", 9, "debug_print(p14);"), |own, nth| own.parameter(&format!("p{nth}"), &word));
        let mut job = debug_job(gpu, kernel.limited_by(&count)).unwrap();
        job.run().unwrap();
        assert_eq!(job.messages().unwrap().to_string(), "test/own: cell (0, 0, 0): body:1: p14 = 5\n");
    });
}

#[test]
fn a_printed_plan_has_each_nodes_size_and_each_transients_bytes() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let (field, live) = (graph.transient::<u32>("field", 600).unwrap(), graph.parameter("live").unwrap());
        graph.add(Kernel::new("own", [30, 20], "y = 1;").output("y", &field)).unwrap();
        graph.fill(field.slice(..7).unwrap().limited_by(live).unwrap(), 0).unwrap();
        let plan = ashsift::Plan::new(graph).unwrap().to_string();
        assert!(
            ["cells x1 over 30 x 20:", "fill x1 over up to 7:", "transient field: 2400 bytes"]
                .iter()
                .all(|own| plan.contains(own)),
            "{plan}"
        );
    });
}
