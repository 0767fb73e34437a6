//! What RenderDoc and Nsight get to see.

use ash::vk::ObjectType;
use ashsift::raw::DeviceOptions;
use ashsift::{BufferOptions, Graph, Program, Reduce};

use crate::host::{Host, with_host};
use crate::spy::Call;

/// The calls that it takes to make and run a graph, with one operation and one buffer.
fn calls_with_names(host: &Host, options: DeviceOptions, [graph, operation, buffer]: [&str; 3]) -> Vec<Call> {
    let gpu = host.gpu(options.queue(host.context.queue.handle.clone()));
    host.spy.listen(|| {
        let mut graph = Graph::new(graph, gpu.capabilities());
        let (ones, total) = (graph.transient::<u32>("ones", 100).unwrap(), graph.import("total", 1).unwrap());
        graph.fill(&ones, 1).unwrap();
        graph.add_named(operation, Reduce::sum(ones, total)).unwrap();
        let buffer = gpu.buffer_with(1, &BufferOptions::new().name(buffer)).unwrap();
        Program::new(&gpu, graph).unwrap().timed_job().unwrap().bind(total, &buffer).unwrap().run().unwrap();
        assert_eq!(buffer.read().unwrap(), [100]);
    })
}

/// For each dispatch, the labels around it. They must all be closed in the end.
fn labels_of_dispatches(calls: &[Call]) -> Vec<Vec<&str>> {
    let (mut open, mut dispatches) = (Vec::new(), Vec::new());
    for call in calls {
        match call {
            Call::BeginLabel(label) => open.push(label.as_str()),
            Call::EndLabel => drop(open.pop().expect("a label is open")),
            Call::Dispatch => dispatches.push(open.clone()),
            _ => {}
        }
    }
    assert_eq!(open, [""; 0]);
    dispatches
}

#[track_caller]
fn assert_shown_as(given: [&str; 3], [graph, operation, buffer]: [&str; 3]) {
    with_host(|host| {
        let calls = calls_with_names(host, DeviceOptions::new().debug_utils(true), given);
        let dispatches = labels_of_dispatches(&calls);
        assert_eq!(dispatches[0], [graph, "fill/fill"]);
        assert!(dispatches.len() > 1);
        for labels in &dispatches[1..] {
            assert!(
                labels.len() == 2 && labels[0] == graph && labels[1].starts_with(&format!("{operation}/")),
                "{labels:?}"
            );
        }
        for (kind, name) in [
            (ObjectType::BUFFER, buffer),
            (ObjectType::BUFFER, &format!("{graph} scratch")),
            (ObjectType::BUFFER, &format!("{graph} parameters")),
            (ObjectType::QUERY_POOL, &format!("{graph} timestamps")),
            (ObjectType::DESCRIPTOR_POOL, graph),
            (ObjectType::COMMAND_POOL, graph),
        ] {
            assert!(calls.contains(&Call::Name(kind, name.to_owned())), "no {kind:?} is called {name:?}");
        }
        // A pipeline is named for its shader, of which a CPU driver gets the serial twin.
        let is_named = |shader: &str| calls.contains(&Call::Name(ObjectType::PIPELINE, shader.to_owned()));
        assert!(is_named("transfer/fill") || is_named("transfer/fill.serial"));
        let created = calls.iter().filter(|call| matches!(call, Call::Fallible(name) if name.starts_with("vkCreate")));
        assert_eq!(calls.iter().filter(|call| matches!(call, Call::Name(..))).count(), created.count());
    });
}

#[test]
fn objects_and_operations_carry_their_names() {
    assert_shown_as(["cull", "visible", "draw arguments"], ["cull", "visible", "draw arguments"]);
}

#[test]
fn quotes_newlines_and_nul_stay_plain_text() {
    assert_shown_as(
        ["\"a\"\nb", "before\0after %s%n", "größe\t'c'\0"],
        [r#""a"\nb"#, r"before\u{0}after %s%n", r"größe\t'c'\u{0}"],
    );
}

#[test]
fn an_empty_name_is_valid() {
    assert_shown_as([""; 3], [""; 3]);
}

#[test]
fn debug_utils_are_left_alone_unless_asked_for() {
    with_host(|host| {
        let calls = calls_with_names(host, DeviceOptions::new(), ["cull", "visible", "total"]);
        assert!(calls.contains(&Call::Dispatch));
        assert!(!calls.iter().any(|call| matches!(call, Call::Name(..) | Call::BeginLabel(_) | Call::EndLabel)));
    });
}
