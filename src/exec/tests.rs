//! Nodes that no public operation makes.

use crate::exec::Program;
use crate::gpu::{BufferOptions, Gpu, HeadlessOptions};
use crate::graph::{Command, Graph, Groups, Import, Range, View};
use crate::usage::BufferUsage;

fn with_gpu(test: impl FnOnce(&Gpu)) {
    let gpu = Gpu::headless_with(&HeadlessOptions::new().validation(true)).unwrap();
    test(&gpu);
    assert_eq!(gpu.validation_log().unwrap().take(), [""; 0]);
}

fn words(view: &View<u32>) -> Range {
    view.elements.range(0, view.len() as u32).unwrap()
}

/// Adds a fill of a new import with sevens, whose workgroups come from `command`.
fn fill_indirectly(graph: &mut Graph, command: &View<u32>) -> Import<u32> {
    let output = graph.import("output", 4).unwrap();
    graph.fill(output, 7).unwrap();
    let node = graph.nodes.last_mut().unwrap();
    let Command::Shader(fill) = &mut node.command else { unreachable!() };
    fill.dispatches[0].groups = Groups::Indirect(words(command));
    node.accesses = fill.accesses();
    output
}

#[test]
fn an_indirect_command_can_lie_in_an_import() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("imported", gpu.capabilities());
        let commands = graph.import::<u32>("commands", 4).unwrap();
        let output = fill_indirectly(&mut graph, &commands.slice(1..).unwrap());
        let program = Program::new(gpu, graph).unwrap();
        assert_eq!(program.plan().usage(commands), BufferUsage::INDIRECT);

        let mut job = program.job().unwrap();
        let refusal = job.bind(commands, &gpu.buffer(4).unwrap()).unwrap_err().to_string();
        assert!(refusal.contains("\"commands\" is used for indirect command"), "{refusal}");
        let buffer = gpu.buffer_with(8, &BufferOptions::new().usage(BufferUsage::INDIRECT)).unwrap();
        buffer.write(&[0, 0, 1, 1, 0, 1, 1, 1]).unwrap();
        for (first, want) in [(0, 0), (4, 7)] {
            let result = gpu.buffer(4).unwrap();
            job.bind(commands, &buffer.slice(first..).unwrap()).unwrap().bind(output, &result).unwrap().run().unwrap();
            assert_eq!(result.read().unwrap(), [want; 4]);
        }
    });
}

#[test]
fn an_indirect_command_can_lie_in_a_zeroed_transient_or_a_constant() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("own", gpu.capabilities());
        let [empty, full] = ["empty", "full"].map(|name| graph.zeroed_transient::<u32>(name, 3).unwrap());
        graph.fill(&full, 1).unwrap();
        let constant = graph.constant("constant", &[1, 1, 1]).unwrap();
        let outputs = [empty, full, constant].map(|command| fill_indirectly(&mut graph, &command));

        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        let results = outputs.map(|output| {
            let result = gpu.buffer(4).unwrap();
            job.bind(output, &result).unwrap();
            result
        });
        job.run().unwrap();
        assert_eq!(results.map(|result| result.read().unwrap()[3]), [0, 7, 7]);
    });
}

#[cfg(feature = "shaderc")]
mod generated {
    use super::*;
    use crate::abi;
    use crate::graph::{Access, Extent, Glsl, Shader, Slot, Spread, Tiling, Values};

    /// Adds a pass of one thread, with buffers `B1`, `B2` and so on.
    fn add_pass(graph: &mut Graph, buffers: &[(Access, Option<Range>)], main: &str) {
        let mut source = "#version 450\n#extension GL_GOOGLE_include_directive : require\n".to_owned();
        source += &abi::header(1 + buffers.len(), &[], &[]);
        let mut slots = vec![Slot::LIMIT];
        for (binding, (access, _)) in (1..).zip(buffers) {
            let declare = if access.writes() { "WRITES" } else { "READS" };
            source += &format!("#define BINDING_B{binding} {binding}u\n{declare}(B{binding})\n");
            slots.push(Slot::new(binding, *access));
        }
        let code = Glsl::own(format!("{source}void main() {{ {main} }}"));
        let pass = (Shader { code, slots, images: Vec::new(), constants: Vec::new() }, Spread::EVEN);
        let call = |_: &_| Values { ranges: buffers.iter().map(|buffer| buffer.1).collect(), ..Values::default() };
        let tiling = Tiling::new(graph, &[], Extent { len: 1, limit: None }, 1).unwrap();
        tiling.add_pass(graph, "pass", pass, call).unwrap();
    }

    #[test]
    fn the_shifts_of_more_than_sixteen_bindings_leave_the_other_push_constants_alone() {
        with_gpu(|gpu| {
            let mut graph = Graph::new("many", gpu.capabilities());
            let values = graph.constant("values", &(0..32).collect::<Vec<u32>>()).unwrap();
            let output = graph.import::<u32>("output", 3).unwrap();
            let mut buffers: Vec<_> = (1..20).map(|at| (Access::Read, Some(words(&values).words(at, 1)))).collect();
            buffers.push((Access::Write, Some(words(&output.view()))));
            let sum: String = (1..20).map(|binding| format!(" + WORD(B{binding}, 0u)")).collect();
            let main = format!("WORD(B20, 0u) = pc.first; WORD(B20, 1u) = pc.len; WORD(B20, 2u) = 0u{sum};");
            add_pass(&mut graph, &buffers, &main);

            let result = gpu.buffer(4).unwrap().slice(1..).unwrap();
            Program::new(gpu, graph).unwrap().job().unwrap().bind(output, &result).unwrap().run().unwrap();
            assert_eq!(result.read().unwrap(), [0, 1, 190]);
        });
    }

    /// Guard words cannot see one while robust buffer access is on.
    #[test]
    #[ignore = "Debian 12's layers check against the whole buffer; `.ci/run portability` brings newer ones"]
    fn the_check_of_bounds_sees_a_write_past_a_descriptor() {
        for (index, is_reported) in [(3, false), (4, true)] {
            let gpu = Gpu::headless_with(&HeadlessOptions::new().check_bounds()).unwrap();
            let mut graph = Graph::new("past", gpu.capabilities());
            let output = graph.import::<u32>("output", 4).unwrap();
            add_pass(&mut graph, &[(Access::Write, Some(words(&output.view())))], &format!("WORD(B1, {index}u) = 1u;"));
            Program::new(&gpu, graph)
                .unwrap()
                .job()
                .unwrap()
                .bind(output, &gpu.buffer(8).unwrap())
                .unwrap()
                .run()
                .unwrap();
            let messages = gpu.validation_log().unwrap().take();
            assert_eq!(messages.iter().any(|message| message.contains("out of bounds")), is_reported, "{messages:?}");
        }
    }

    #[test]
    fn a_dispatch_that_writes_no_buffer_is_recorded() {
        with_gpu(|gpu| {
            let mut graph = Graph::new("idle", gpu.capabilities());
            add_pass(&mut graph, &[], "");
            let program = Program::new(gpu, graph).unwrap();
            assert_eq!(program.0.script.calls.len(), 1);
            program.job().unwrap().run().unwrap();
        });
    }
}
