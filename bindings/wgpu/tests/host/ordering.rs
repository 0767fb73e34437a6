//! A run among wgpu's own commands, and among its lazy zeroing.

use anyhow::Result;
use ashsift::{Graph, Program, Sort, Use};
use wgpu::BufferUsages;

use crate::{READABLE, keys, open, sevens, support, with_adapter, with_context};

/// The declaration leaves the barriers against the copies to wgpu.
#[test]
fn a_run_goes_between_wgpus_commands_in_one_submission() -> Result<()> {
    with_context(|host, context| {
        let (keys, sorted) = keys(10_000, 1);
        let mut graph = Graph::new("sort", context.gpu().capabilities());
        let import = graph.import::<u32>("keys", keys.len())?;
        graph.add(Sort::in_place(import))?;
        graph.declare_use(import, Use::COMPUTE, Use::COMPUTE)?;
        let mut job = context.job(&Program::new(context.gpu(), graph)?)?;

        let source = host.upload(&keys, READABLE);
        let [middle, target] = [(); 2].map(|()| host.buffer(keys.len(), READABLE | BufferUsages::COPY_DST));
        let copy = |from, to| host.encode(|encoder| encoder.copy_buffer_to_buffer(from, 0, to, 0, None));
        let [announce, sort] = job.bind(import, middle.slice(..))?.record()?;
        host.queue.submit([copy(&source, &middle), announce, sort, copy(&middle, &target)]);
        assert!(host.read::<u32>(&target)? == sorted);
        Ok(())
    })
}

#[test]
fn results_in_a_buffer_that_wgpu_has_never_used_are_not_zeroed() -> Result<()> {
    with_context(|host, context| {
        let ((mut job, words), buffer) = (sevens(&context, 100)?, host.buffer(100, READABLE));
        host.queue.submit(job.bind(words, buffer.slice(..))?.record()?);
        assert_eq!(host.read::<u32>(&buffer)?, [7; 100]);
        Ok(())
    })
}

#[test]
fn a_dropped_recording_does_not_count_as_the_first_use() -> Result<()> {
    with_context(|host, context| {
        let ((mut job, words), buffer) = (sevens(&context, 100)?, host.buffer(100, READABLE));
        drop(job.bind(words, buffer.slice(..))?.record()?);
        host.queue.submit(job.record()?);
        assert_eq!(host.read::<u32>(&buffer)?, [7; 100]);
        Ok(())
    })
}

#[test]
fn a_slice_may_be_unaligned_and_longer_than_wgpu_can_bind() -> Result<()> {
    with_adapter(|adapter| {
        let limits = wgpu::Limits { max_storage_buffer_binding_size: 1100, ..Default::default() };
        let (host, context) = open(adapter, Default::default(), limits)?;
        let ((mut job, words), buffer) = (sevens(&context, 1000)?, host.buffer(1200, READABLE));
        host.queue.submit(job.bind(words, buffer.slice(4 * 77..))?.record()?);
        assert!(host.read::<u32>(&buffer)? == [vec![0; 77], vec![7; 1000], vec![0; 123]].concat());
        Ok(())
    })
}

#[test]
fn imports_may_share_a_buffer() -> Result<()> {
    with_context(|host, context| {
        let (keys, sorted) = keys(256, 2);
        let mut graph = Graph::new("sort", context.gpu().capabilities());
        let (input, output) = (graph.import::<u32>("input", 256)?, graph.import("output", 256)?);
        graph.add(Sort::new(input, output))?;
        let mut job = context.job(&Program::new(context.gpu(), graph)?)?;

        let buffer = host.buffer(512, READABLE | BufferUsages::COPY_DST);
        host.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&keys));
        host.queue.submit(job.bind(input, buffer.slice(..))?.bind(output, buffer.slice(1024..))?.record()?);
        assert!(host.read::<u32>(&buffer)? == [keys, sorted].concat());
        Ok(())
    })
}

/// Otherwise the other tests' silence would prove nothing.
#[test]
fn validation_sees_a_missing_barrier() -> Result<()> {
    use wgpu::hal::api::Vulkan;

    with_context(|host, context| {
        let buffer = host.buffer(1, BufferUsages::COPY_DST);
        // SAFETY: the handles are only borrowed, and the commands are never submitted.
        drop(host.encode(|encoder| unsafe {
            let buffer = buffer.as_hal::<Vulkan>().expect("it is Vulkan's").raw_handle();
            encoder.as_hal_mut::<Vulkan, _, _>(|raw| {
                let (device, commands) =
                    (context.gpu().raw_handles().device, raw.expect("it is Vulkan's").raw_handle());
                (0..2).for_each(|value| device.cmd_fill_buffer(commands, buffer, 0, 4, value));
            });
        }));
        assert!(support::take_messages().concat().contains("WRITE-AFTER-WRITE"));
        Ok(())
    })
}
