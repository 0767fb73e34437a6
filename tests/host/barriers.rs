//! The barriers that declared uses give, as Vulkan receives them.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use ashsift::raw::DeviceOptions;
use ashsift::unstable::{DeviceKind, Tuning};
use ashsift::{Gpu, Graph, Job, Program, Reduce, Use};

use crate::host::{Host, messages_of, recording, span, with_host};
use crate::spy::{Barrier, Call, Disguise};
use crate::vulkan::{Buffer, Queue};
use crate::work::{Arena, Relay, Sift};

type Scope = (Stage, Access);

const READ: Scope = (Stage::COMPUTE_SHADER, Access::SHADER_READ);
const WRITE: Scope = (Stage::COMPUTE_SHADER, Access::SHADER_WRITE);
const TRANSFER_READ: Scope = (Stage::TRANSFER, Access::TRANSFER_READ);
const TRANSFER_WRITE: Scope = (Stage::TRANSFER, Access::TRANSFER_WRITE);
const INDIRECT: Scope = (Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ);
const VERTICES: Scope = (Stage::VERTEX_INPUT, Access::VERTEX_ATTRIBUTE_READ);
const HOST_READ: Scope = (Stage::HOST, Access::HOST_READ);
const HOST: Scope = (Stage::HOST, Access::from_raw(Access::HOST_READ.as_raw() | Access::HOST_WRITE.as_raw()));
const UNDECLARED: [Use; 2] = [Use::ANY; 2];
const UNUSED: [Use; 2] = [Use::NONE; 2];

fn both(one: Scope, other: Scope) -> Scope {
    (one.0 | other.0, one.1 | other.1)
}

/// Only the stage.
fn execution(scope: Scope) -> Scope {
    (scope.0, Access::empty())
}

fn barrier(from: Scope, to: Scope) -> Call {
    Call::Barrier(Barrier { from, to })
}

fn barriers_and_dispatches(mut calls: Vec<Call>) -> Vec<Call> {
    calls.retain(|call| matches!(call, Call::Barrier(_) | Call::Dispatch));
    calls
}

/// One dispatch with no scratch, so that every barrier comes from the declarations.
struct Copy<'a> {
    job: Job,
    source: Buffer<'a>,
    target: Buffer<'a>,
}

impl<'a> Copy<'a> {
    fn new(host: &'a Host, gpu: &Gpu, source_uses: [Use; 2], target_uses: [Use; 2]) -> Self {
        let mut graph = Graph::new("copy", gpu.capabilities());
        let imports = [("source", source_uses), ("target", target_uses)].map(|(name, uses @ [before, after])| {
            let import = graph.import::<u32>(name, 4).unwrap();
            if uses != UNDECLARED {
                graph.declare_use(import, before, after).unwrap();
            }
            import
        });
        graph.copy(imports[0], imports[1]).unwrap();
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST;
        let [source, target] = [1u32, 0].map(|value| Buffer::mapped(&host.context, &[value; 4], usage).unwrap());
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        job.bind(imports[0], span(&source, 0)).unwrap().bind(imports[1], span(&target, 0)).unwrap();
        Self { job, source, target }
    }
}

fn calls_on(host: &Host, gpu: &Gpu, queue: &Queue, source: [Use; 2], target: [Use; 2]) -> Vec<Call> {
    barriers_and_dispatches(host.run_on(queue, &mut Copy::new(host, gpu, source, target).job))
}

#[test]
fn declared_uses_give_exactly_the_barriers_that_they_need() {
    let drawn = Use::VERTEX_INPUT | Use::INDIRECT_COMMAND;
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new());
        let calls = |source, target| calls_on(host, &gpu, &host.context.queue, source, target);
        let only_entry = |from, to| [barrier(from, to), Call::Dispatch];
        let only_exit = |from, to| [Call::Dispatch, barrier(from, to)];

        assert_eq!(calls(UNUSED, UNUSED), [Call::Dispatch]);
        assert_eq!(calls([drawn; 2], UNUSED), [Call::Dispatch], "reads need no order");
        assert_eq!(
            calls([Use::HOST_WRITE; 2], [Use::HOST_READ, Use::NONE]),
            [Call::Dispatch],
            "submitting orders them"
        );
        assert_eq!(calls([Use::TRANSFER_WRITE, Use::NONE], UNUSED), only_entry(TRANSFER_WRITE, READ));
        assert_eq!(calls(UNUSED, [Use::TRANSFER_WRITE, Use::NONE]), only_entry(TRANSFER_WRITE, WRITE));
        assert_eq!(
            calls([Use::NONE, Use::TRANSFER_WRITE], UNUSED),
            only_exit(execution(READ), execution(TRANSFER_WRITE))
        );
        assert_eq!(calls(UNUSED, [Use::NONE, Use::HOST_READ]), only_exit(WRITE, HOST_READ));
        assert_eq!(
            calls(UNUSED, [drawn; 2]),
            [
                barrier(execution(both(VERTICES, INDIRECT)), WRITE),
                Call::Dispatch,
                barrier(WRITE, both(VERTICES, INDIRECT))
            ]
        );
    });
}

#[test]
fn each_use_has_its_own_stage_and_access() {
    let shader_reads = Access::SHADER_READ | Access::UNIFORM_READ;
    let uses = [
        (Use::COMPUTE_READ, READ),
        (Use::COMPUTE_WRITE, WRITE),
        (Use::COMPUTE_UNIFORM, (Stage::COMPUTE_SHADER, Access::UNIFORM_READ)),
        (Use::INDIRECT_COMMAND, INDIRECT),
        (Use::VERTEX_INPUT, VERTICES),
        (Use::INDEX_INPUT, (Stage::VERTEX_INPUT, Access::INDEX_READ)),
        (Use::VERTEX_SHADER_READ, (Stage::VERTEX_SHADER, shader_reads)),
        (Use::VERTEX_SHADER_WRITE, (Stage::VERTEX_SHADER, Access::SHADER_WRITE)),
        (Use::FRAGMENT_SHADER_READ, (Stage::FRAGMENT_SHADER, shader_reads)),
        (Use::FRAGMENT_SHADER_WRITE, (Stage::FRAGMENT_SHADER, Access::SHADER_WRITE)),
        (Use::TRANSFER_READ, TRANSFER_READ),
        (Use::TRANSFER_WRITE, TRANSFER_WRITE),
        (Use::HOST_READ, HOST_READ),
        (Use::HOST_WRITE, (Stage::HOST, Access::HOST_WRITE)),
        (Use::DEVICE_READ, (Stage::ALL_COMMANDS, Access::MEMORY_READ)),
        (Use::DEVICE_WRITE, (Stage::ALL_COMMANDS, Access::MEMORY_WRITE)),
    ];
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new());
        for (after, scope) in uses {
            let calls = calls_on(host, &gpu, &host.context.queue, UNUSED, [Use::NONE, after]);
            assert_eq!(calls, [Call::Dispatch, barrier(WRITE, scope)], "{after:?}");
        }
    });
}

fn for_any_use() -> [Call; 3] {
    let anything = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ | Access::HOST_WRITE;
    [
        barrier((Stage::ALL_COMMANDS, Access::MEMORY_WRITE), both(READ, WRITE)),
        Call::Dispatch,
        barrier(WRITE, (Stage::ALL_COMMANDS | Stage::HOST, anything)),
    ]
}

#[test]
fn without_declarations_any_use_is_safe_and_submit_trusts_none() {
    with_host(|host| {
        let gpu = host.gpu(host.queue());
        assert_eq!(calls_on(host, &gpu, &host.context.queue, UNDECLARED, UNDECLARED), for_any_use());
        let mut copy = Copy::new(host, &gpu, UNUSED, UNUSED);
        assert_eq!(barriers_and_dispatches(host.spy.listen(|| copy.job.run().unwrap())), for_any_use());
    });
}

#[test]
fn scratch_is_ordered_between_passes_after_the_previous_run_and_before_the_host() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new().allocator(host.context.heap.clone()));
        let mut graph = Graph::new("scratch", gpu.capabilities());
        let (first, second) = (graph.transient::<u32>("first", 4).unwrap(), graph.transient("second", 4).unwrap());
        graph.fill(&first, 1).unwrap();
        graph.copy(&first, second).unwrap();
        let calls = barriers_and_dispatches(host.run(&mut Program::new(&gpu, graph).unwrap().job().unwrap()));
        let [entry, between, exit] = [both(READ, WRITE), READ, HOST].map(|later| barrier(WRITE, later));
        assert_eq!(calls, [entry, Call::Dispatch, between, Call::Dispatch, exit]);
    });
}

#[test]
fn a_buffer_of_ashsifts_is_ordered_before_the_host_whatever_is_declared() {
    with_host(|host| {
        // Without a queue, it is host-visible.
        let gpu = host.gpu(DeviceOptions::new());
        let mut graph = Graph::new("fill", gpu.capabilities());
        let words = graph.import::<u32>("words", 4).unwrap();
        graph.fill(words, 1).and_then(|()| graph.declare_use(words, Use::NONE, Use::NONE)).unwrap();
        let mut job = Program::new(&gpu, graph).unwrap().job().unwrap();
        let calls = barriers_and_dispatches(host.run(job.bind(words, &gpu.buffer(4).unwrap()).unwrap()));
        assert_eq!(calls, [Call::Dispatch, barrier(WRITE, HOST)]);
    });
}

/// The device's own compute-only queue if it has one, and its graphics queue in disguise.
fn with_compute_queues(test: impl Fn(&Host, &Gpu, &Queue)) {
    let no_graphics = |family: &mut vk::QueueFamilyProperties| family.queue_flags &= !vk::QueueFlags::GRAPHICS;
    with_host(|host| {
        host.spy.disguise(Disguise { families: Some(no_graphics), ..Disguise::default() });
        for queue in host.context.compute_queue.iter().chain([&host.context.queue]) {
            test(host, &host.lend(queue.family, DeviceOptions::new().queue(queue.handle.clone())).unwrap(), queue);
        }
    });
}

#[test]
fn a_compute_only_queue_gets_no_graphics_stage() {
    let graphics = Use::VERTEX_INPUT
        | Use::INDEX_INPUT
        | Use::VERTEX_SHADER_READ
        | Use::VERTEX_SHADER_WRITE
        | Use::FRAGMENT_SHADER_READ
        | Use::FRAGMENT_SHADER_WRITE;
    with_compute_queues(|host, gpu, queue| {
        let calls = |source, target| calls_on(host, gpu, queue, source, target);
        assert_eq!(calls([graphics; 2], [graphics; 2]), [Call::Dispatch]);
        assert_eq!(
            calls([graphics | Use::TRANSFER_WRITE, graphics], [graphics, graphics | Use::INDIRECT_COMMAND]),
            [barrier(TRANSFER_WRITE, READ), Call::Dispatch, barrier(WRITE, INDIRECT)]
        );
        assert_eq!(calls(UNDECLARED, UNDECLARED), for_any_use());
    });
}

#[test]
fn a_compute_only_queue_runs_jobs_and_transfers() {
    with_compute_queues(|host, gpu, queue| {
        let arena = Arena::new(host, 3);
        host.run_on(queue, &mut Sift::new(gpu).job(&arena));
        arena.assert_sifted(Sift::LEN);
        let (source, target) = (gpu.upload(&[1, 2, 3, 4]).unwrap(), gpu.buffer(4).unwrap());
        Relay::new(gpu).unwrap().job(&source, &target).run().unwrap();
        assert_eq!(target.read().unwrap(), [1, 2, 3, 4]);
    });
}

/// Fills the source with 5, runs the job, and copies the target on, with no barrier of the host's
/// between those.
fn between_transfers(host: &Host, source_uses: [Use; 2], target_uses: [Use; 2], submit: bool) -> Vec<u32> {
    let (gpu, device) = (host.gpu(DeviceOptions::new()), &host.context.device);
    let Copy { mut job, source, target } = Copy::new(host, &gpu, source_uses, target_uses);
    let result = Buffer::mapped(&host.context, &[0u32; 4], vk::BufferUsageFlags::TRANSFER_DST).unwrap();
    let mut commands = host.commands();
    // SAFETY: the buffers have these usages and sizes, and outlive the commands.
    let record = |commands| unsafe {
        device.cmd_fill_buffer(commands, source.handle(), 0, 16, 5);
        job.record(commands)?;
        device.cmd_copy_buffer(commands, target.handle(), result.handle(), &[vk::BufferCopy::default().size(16)]);
        host.context.barrier(commands, TRANSFER_WRITE, HOST_READ);
        Ok(())
    };
    commands.record(Default::default(), record).unwrap();
    if submit {
        commands.submit(1).and_then(|()| commands.wait()).unwrap();
    }
    result.read(0, 4)
}

#[test]
fn true_declarations_satisfy_validation_and_false_ones_do_not() {
    let (filled, copied) = ([Use::TRANSFER_WRITE, Use::NONE], [Use::NONE, Use::TRANSFER_READ]);
    with_host(|host| assert_eq!(between_transfers(host, filled, copied, true), [5; 4]));
    for (source, target) in [(UNUSED, copied), (filled, UNUSED)] {
        let messages = messages_of(true, |host| drop(between_transfers(host, source, target, false)));
        assert!(messages.iter().any(|message| message.contains("READ_AFTER_WRITE")), "{messages:?}");
    }
}

#[test]
fn a_frame_may_skip_the_draw_that_was_declared() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new());
        let mut copy = Copy::new(host, &gpu, UNUSED, [Use::VERTEX_INPUT; 2]);
        let twice = |commands| recording(&mut copy.job)(commands).and_then(|()| recording(&mut copy.job)(commands));
        let calls = barriers_and_dispatches(host.spy.listen(|| host.commands().run(twice).unwrap()));
        // Together they make the first run's writes visible to the second's.
        assert_eq!(calls[2..4], [barrier(WRITE, VERTICES), barrier(execution(VERTICES), WRITE)]);
    });
}

#[test]
fn boards_are_cleared_until_a_run_is_known_to_have_done_so() {
    with_host(|host| {
        let tiny = |own: ashsift::Capabilities| own.with_tuning(Tuning::of(DeviceKind::Tiny));
        let gpu = crate::support::lowered(&host.gpu(DeviceOptions::new()), tiny);
        let mut graph = Graph::new("board", gpu.capabilities());
        let (ones, sum) = (graph.constant("ones", &[1u32; 1000]).unwrap(), graph.import("sum", 1).unwrap());
        graph.add(Reduce::sum(ones, sum)).unwrap();
        let (mut job, result) = (Program::new(&gpu, graph).unwrap().job().unwrap(), host.buffer(&[0u32]));
        job.bind(sum, span(&result, 0)).unwrap();

        let clears = |calls: Vec<Call>| {
            calls.iter().any(|call| matches!(call, Call::Barrier(own) if own.from == TRANSFER_WRITE))
        };
        let discarded = host.spy.listen(|| host.commands().record(Default::default(), recording(&mut job)).unwrap());
        assert_eq!([discarded, host.run(&mut job), host.run(&mut job)].map(clears), [true, true, false]);
        assert_eq!(result.read::<u32>(0, 1), [1000]);
    });
}
