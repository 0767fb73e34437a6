//! What `bind`, `set` and `record` take and refuse.

use anyhow::Result;
use ashsift::raw::{Pass, Recording};
use ashsift::{BufferUsage, Compact, Graph, Program, Use};
use wgpu::BufferUsages;

use crate::{READABLE, assert_refused, echo, open, sevens, with_adapter, with_context};

#[test]
fn a_refused_buffer_leaves_the_last_one_bound() -> Result<()> {
    with_context(|host, context| {
        let ((mut job, words), good) = (sevens(&context, 4)?, host.buffer(4, READABLE));
        job.bind(words, good.slice(..))?;
        let (long, destroyed) = (host.buffer(8, READABLE), host.buffer(4, READABLE));
        destroyed.destroy();
        assert_refused(job.bind(words, long.slice(..12)), "takes 16 bytes, but the buffer for it has 12");
        assert_refused(job.bind(words, long.slice(2..)), "not a multiple of 4");
        assert_refused(job.bind(words, destroyed.slice(..)), "sevens: the buffer for \"words\" is destroyed");
        assert_refused(
            job.bind(words, host.buffer(4, BufferUsages::VERTEX).slice(..)),
            "sevens: the buffer for \"words\" was created without BufferUsages::STORAGE",
        );
        assert_refused(job.bind(sevens(&context, 4)?.1, long.slice(..)), "another graph");
        host.queue.submit(job.record()?);
        assert_eq!(host.read::<u32>(&good)?, [7; 4]);
        Ok(())
    })
}

#[test]
fn a_buffer_needs_the_usages_of_its_import() -> Result<()> {
    with_context(|host, context| {
        let mut graph = Graph::new("indirect", context.gpu().capabilities());
        let command = graph.import::<u32>("command", 3)?;
        // SAFETY: it records nothing.
        graph.add(unsafe { Pass::new("dispatch", |_: &Recording| {}) }.buffer(command, Use::INDIRECT_COMMAND))?;
        let mut job = context.job(&Program::new(context.gpu(), graph)?)?;
        assert_refused(job.bind(command, host.buffer(3, READABLE).slice(..)), "without BufferUsages::INDIRECT");
        job.bind(command, host.buffer(3, READABLE | BufferUsages::INDIRECT).slice(..))?;
        Ok(())
    })
}

#[test]
fn another_devices_buffer_is_refused_and_stays_unbound() -> Result<()> {
    with_adapter(|adapter| {
        let (_host, context) = open(adapter, Default::default(), Default::default())?;
        let (other, _) = open(adapter, Default::default(), Default::default())?;
        let ((mut job, words), foreign) = (sevens(&context, 4)?, other.buffer(4, READABLE));
        assert_refused(job.bind(words, foreign.slice(..)), "doesn't match Device");
        assert_refused(job.bind(words, foreign.slice(..)), "sevens: the buffer for \"words\" was refused by wgpu");
        assert_refused(job.record(), "no buffer is bound to \"words\"");
        Ok(())
    })
}

#[test]
fn a_buffer_that_was_destroyed_after_binding_is_refused() -> Result<()> {
    with_context(|host, context| {
        let ((mut job, words), buffer) = (sevens(&context, 4)?, host.buffer(4, READABLE));
        host.queue.submit(job.bind(words, buffer.slice(..))?.record()?);
        buffer.destroy();
        assert_refused(job.record(), "sevens: the buffer for \"words\" is destroyed");

        let buffer = host.buffer(4, READABLE);
        host.queue.submit(job.bind(words, buffer.slice(..))?.record()?);
        assert_eq!(host.read::<u32>(&buffer)?, [7; 4]);
        Ok(())
    })
}

#[test]
fn wgpu_refuses_a_recording_whose_buffer_was_destroyed() -> Result<()> {
    with_context(|host, context| {
        let ((mut job, words), buffer) = (sevens(&context, 4)?, host.buffer(4, READABLE));
        let commands = job.bind(words, buffer.slice(..))?.record()?;
        buffer.destroy();
        let scope = host.device.push_error_scope(wgpu::ErrorFilter::Validation);
        host.queue.submit(commands);
        assert!(pollster::block_on(scope.pop()).is_some_and(|error| error.to_string().contains("destroyed")));
        Ok(())
    })
}

#[test]
fn a_parameter_must_be_the_graphs_own_and_be_set() -> Result<()> {
    with_context(|host, context| {
        let (mut job, _, word) = echo(&context)?;
        assert_refused(job.set(echo(&context)?.1, &1), "another graph");
        assert_refused(job.bind(word, host.buffer(1, READABLE).slice(..))?.record(), "\"value\" has not been set");
        Ok(())
    })
}

/// No bind group can announce such a buffer, so the run must not use it.
#[test]
fn an_empty_import_takes_an_empty_buffer() -> Result<()> {
    with_context(|host, context| {
        let mut graph = Graph::new("empty", context.gpu().capabilities());
        let (flags, kept) = (graph.import::<u32>("flags", 0)?, graph.import("kept", 0)?);
        let count = graph.import("count", 1)?;
        graph.add(Compact::indices(flags, kept, count))?;
        let program = Program::new(context.gpu(), graph)?;
        assert_eq!([flags, kept].map(|import| program.plan().usage(import)), [BufferUsage::NONE; 2]);

        let (mut job, empty, result) = (context.job(&program)?, host.buffer(0, READABLE), host.upload(&[9], READABLE));
        job.bind(flags, empty.slice(..))?.bind(kept, empty.slice(..))?.bind(count, result.slice(..))?;
        let commands = job.record()?;
        drop((job, empty));
        host.queue.submit(commands);
        assert_eq!(host.read::<u32>(&result)?, [0]);
        Ok(())
    })
}
