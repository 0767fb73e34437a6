use ashsift::{Capabilities, Error, FlagOffsets, Graph, Operation, Plan, Program, Reduce, Result, Use, View};

use crate::support::{assert_refused, lowered, with_gpu};

/// Adds a transient and a fill, and then fails if told to.
struct Doubtful<'a> {
    target: View<u32>,
    fails: bool,
    made: &'a std::cell::RefCell<Option<View<u32>>>,
}

impl Operation for Doubtful<'_> {
    fn name(&self) -> &str {
        "doubtful"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let scratch = graph.transient("scratch", 1000)?;
        graph.fill(&scratch, 3u32)?;
        graph.add(Reduce::sum(&scratch, &self.target))?;
        self.made.replace(Some(scratch));
        if self.fails { Err(Error::invalid("it thought better of it")) } else { Ok(()) }
    }
}

#[test]
fn a_failed_add_leaves_the_graph_as_it_was() {
    let mut graph = Graph::new("frame", Capabilities::floor());
    let target = graph.import::<u32>("target", 1).unwrap().view();
    graph.fill(&target, 1u32).unwrap();
    let before = Plan::new(graph.clone()).unwrap().to_string();

    let made = Default::default();
    let error = graph.add(Doubtful { target: target.clone(), fails: true, made: &made }).unwrap_err();
    assert_eq!(error.to_string(), "frame/doubtful: it thought better of it");
    assert_eq!(Plan::new(graph.clone()).unwrap().to_string(), before);

    // What it declared is gone, and is not mistaken for what takes its place.
    graph.transient::<u32>("another", 1000).unwrap();
    assert_refused(graph.fill(made.take().unwrap(), 0u32), &["another graph"]);
}

#[test]
fn an_operation_of_your_own_runs_and_names_its_parts_in_errors() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("frame", gpu.capabilities());
        let (target, made) = (graph.import::<u32>("target", 1).unwrap(), Default::default());
        let empty = target.slice(..0).unwrap();
        assert_refused(
            graph.add_named("mine", Doubtful { target: empty, fails: false, made: &made }),
            &["frame/mine/reduce: "],
        );
        graph.add(Doubtful { target: target.view(), fails: false, made: &made }).unwrap();

        let buffer = gpu.buffer(1).unwrap();
        Program::new(gpu, graph).unwrap().job().unwrap().bind(target, &buffer).unwrap().run().unwrap();
        assert_eq!(buffer.read().unwrap(), [3000]);
    });
}

#[test]
fn an_operation_that_adds_itself_directly_can_be_timed() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("direct", gpu.capabilities());
        let (values, sum) = (graph.constant("values", &[1u32, 2, 3]).unwrap(), graph.import::<u32>("sum", 1).unwrap());
        Reduce::sum(values, sum).add_to(&mut graph).unwrap();

        let buffer = gpu.buffer(1).unwrap();
        let mut job = Program::new(gpu, graph).unwrap().timed_job().unwrap();
        job.bind(sum, &buffer).unwrap().run().unwrap();
        assert_eq!(buffer.read().unwrap(), [6]);
        assert_eq!(job.timings().unwrap().unwrap().operations().len(), 1);
    });
}

#[test]
fn boxed_operations_of_different_types_add_under_their_own_names() {
    let mut graph = Graph::new("boxed", Capabilities::floor());
    let [flags, offsets, count] = [5, 5, 1].map(|len| graph.import::<u32>("words", len).unwrap());
    let operations: [Box<dyn Operation>; 2] =
        [Box::new(FlagOffsets::new(flags, offsets, count)), Box::new(Reduce::<u32>::max(offsets, count))];
    for operation in operations {
        graph.add(operation).unwrap();
    }
    let plan = Plan::new(graph).unwrap().to_string();
    assert!(plan.contains("flag_offsets/") && plan.contains("reduce/"), "{plan}");
}

#[test]
fn an_empty_graph_runs() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("", gpu.capabilities());
        let nothing = graph.import::<u32>("nothing", 0).unwrap();
        graph.fill(nothing, 1u32).unwrap();
        let mut job = Program::new(gpu, graph).unwrap().timed_job().unwrap();
        job.bind(nothing, &gpu.buffer(0).unwrap()).unwrap().run().unwrap();
        assert_eq!(job.timings().unwrap().unwrap().total().as_nanos(), 0);
    });
}

#[test]
fn capabilities_can_be_lowered_but_never_raised() {
    with_gpu(|gpu| {
        let small = lowered(gpu, |own| own.with_descriptor_bytes(1 << 16));
        assert_eq!(small.capabilities().with_descriptor_bytes(u64::MAX).descriptor_bytes(), 1 << 16);
        assert_refused(small.with_capabilities(gpu.capabilities()), &["exceed", "65536"]);
        assert_refused(Program::new(&small, Graph::new("large", gpu.capabilities())), &["large: ", "exceed"]);

        let mut graph = Graph::new("floor", Capabilities::floor());
        let [flags, offsets, count] = [5, 5, 1].map(|len| graph.zeroed_transient::<u32>("words", len).unwrap());
        graph.add(FlagOffsets::new(flags, offsets, count)).unwrap();
        Program::new(gpu, graph).unwrap().job().unwrap().run().unwrap();
    });
}

#[test]
fn a_use_cannot_be_declared_for_another_graphs_import() {
    let [mut ours, mut theirs] = ["ours", "theirs"].map(|name| Graph::new(name, Capabilities::floor()));
    ours.import::<u32>("a", 1).unwrap();
    let foreign = theirs.import::<u32>("a", 1).unwrap();
    assert_refused(ours.declare_use(foreign, Use::NONE, Use::NONE), &["ours: ", "another graph"]);
}

#[test]
fn a_graph_that_a_failed_operation_swapped_in_is_refused() {
    struct Swap;
    impl ashsift::Operation for Swap {
        fn name(&self) -> &str {
            "swap"
        }

        fn add_to(&self, graph: &mut Graph) -> ashsift::Result<()> {
            *graph = Graph::new("other", graph.capabilities());
            let [_, second] = [(); 2].map(|()| graph.import::<u32>("words", 1000).unwrap());
            graph.fill(second, 1u32)?;
            graph.import::<u8>("bytes", 1).map(drop)
        }
    }

    let mut graph = Graph::new("first", Capabilities::floor());
    let only = graph.import::<u32>("only", 1).unwrap();
    graph.fill(only, 1u32).unwrap();
    assert!(graph.add(Swap).is_err());
    assert_refused(ashsift::Plan::new(graph), &["other: ", "replaced the graph"]);
}
