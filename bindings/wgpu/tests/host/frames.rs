//! Frames in flight: what each keeps alive, and what it reports.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use ashsift::{Compact, Error, Graph, Parameter, Program, Readout, Sort};
use ashsift_wgpu::{Context, Job};

use crate::{READABLE, assert_refused, echo, keys, sevens, support, with_context};

#[test]
fn each_frame_in_flight_keeps_its_own_buffers_and_values() -> Result<()> {
    with_context(|host, context| {
        let (mut job, value, word) = echo(&context)?;
        for round in [10, 20] {
            let buffers = [(); 4].map(|()| host.buffer(1, READABLE));
            let record =
                |(buffer, nth): (&wgpu::Buffer, u32)| job.bind(word, buffer.slice(..))?.set(value, &nth)?.record();
            for frame in buffers.iter().zip(round..).map(record).collect::<ashsift::Result<Vec<_>>>()? {
                host.queue.submit(frame);
            }
            for (buffer, nth) in buffers.iter().zip(round..) {
                assert_eq!(host.read::<u32>(buffer)?, [nth]);
            }
        }
        Ok(())
    })
}

#[test]
fn frames_that_have_ended_are_used_again() -> Result<()> {
    with_context(|host, context| {
        let ((mut job, value, word), buffer) = (echo(&context)?, host.buffer(1, READABLE));
        job.bind(word, buffer.slice(..))?;
        let mut frame = |nth: u32| {
            host.queue.submit(job.set(value, &nth)?.record()?);
            assert_eq!(host.read::<u32>(&buffer)?, [nth]);
            anyhow::Ok(context.gpu().stats().allocations_made)
        };
        let made = (0..10).map(&mut frame).collect::<Result<Vec<_>>>()?;
        assert_eq!(made[2], made[9]);
        Ok(())
    })
}

#[test]
fn jobs_share_one_scratch() -> Result<()> {
    with_context(|host, context| {
        let sort = |len| {
            let mut graph = Graph::new("sort", context.gpu().capabilities());
            let keys = graph.import::<u32>("keys", len)?;
            graph.add(Sort::in_place(keys))?;
            anyhow::Ok((Program::new(context.gpu(), graph)?, keys))
        };
        let (sorts, data) = ([sort(90_000)?, sort(100_000)?], [keys(90_000, 1), keys(100_000, 2)]);
        let mut jobs = context.jobs([&sorts[0].0, &sorts[1].0])?;
        let buffers = data.each_ref().map(|(keys, _)| host.upload(keys, READABLE));
        let mut commands = Vec::new();
        for nth in [0, 1, 0] {
            commands.extend(jobs[nth].bind(sorts[nth].1, buffers[nth].slice(..))?.record()?);
        }
        assert!(context.gpu().stats().allocated_bytes < sorts.iter().map(|own| own.0.plan().scratch_bytes()).sum());
        host.queue.submit(commands);
        assert!(host.read::<u32>(&buffers[0])? == data[0].1 && host.read::<u32>(&buffers[1])? == data[1].1);
        Ok(())
    })
}

#[test]
fn a_recording_outlives_its_job_and_its_buffers() -> Result<()> {
    with_context(|host, context| {
        let ((keys, sorted), gpu) = (keys(50_000, 3), context.gpu().clone());
        let mut graph = Graph::new("sort", gpu.capabilities());
        let (input, output) = (graph.import::<u32>("input", keys.len())?, graph.import("output", keys.len())?);
        graph.add(Sort::new(input, output))?;
        let mut job = context.job(&Program::new(&gpu, graph)?)?;

        let (source, target) = (host.upload(&keys, READABLE), host.buffer(keys.len(), READABLE));
        // Until this has ended, the upload holds the source too.
        host.queue.submit([]);
        host.wait()?;
        let commands = job.bind(input, source.slice(..))?.bind(output, target.slice(..))?.record()?;
        drop((job, context, source));
        host.queue.submit(commands);
        assert!(host.read::<u32>(&target)? == sorted);
        assert_eq!(gpu.stats().allocations, 0);
        Ok(())
    })
}

#[test]
fn the_device_may_be_dropped_first_with_a_run_in_flight() -> Result<()> {
    with_context(|host, context| {
        let (gpu, (mut job, words)) = (context.gpu().clone(), sevens(&context, 1 << 20)?);
        host.queue.submit(job.bind(words, host.buffer(1 << 20, READABLE).slice(..))?.record()?);
        drop((job, context, host));
        assert_eq!(gpu.stats().allocations, 0);
        assert_eq!(gpu.upload(&[1u32, 2])?.read()?, [1, 2]);
        Ok(())
    })
}

#[test]
fn a_panic_in_submit_frees_nothing_that_the_run_uses() -> Result<()> {
    with_context(|host, context| {
        let ((mut job, value, word), buffer) = (echo(&context)?, host.buffer(1, READABLE));
        let commands = job.bind(word, buffer.slice(..))?.set(value, &5)?.record()?;
        let allocations = context.gpu().stats().allocations;
        // With nothing in flight, the callback is sure to run in the next `submit`.
        host.queue.submit([]);
        host.wait()?;
        host.queue.on_submitted_work_done(|| std::panic::resume_unwind(Box::new(())));
        assert!(catch_unwind(AssertUnwindSafe(|| host.queue.submit(commands))).is_err());
        assert_eq!(context.gpu().stats().allocations, allocations);
        assert_eq!(host.read::<u32>(&buffer)?, [5]);
        Ok(())
    })
}

/// A job that appends two elements to a list of four, from the parameter on, and reads out the new length.
fn append(context: &Context) -> Result<(Job, Parameter<u32>, Readout<u32>)> {
    let mut graph = Graph::new("append", context.gpu().capabilities());
    let (flags, start) = (graph.constant("flags", &[1u32, 0, 1])?, graph.parameter("start")?);
    let (list, count) = (graph.transient("list", 4)?, graph.transient("count", 1)?);
    graph.add(Compact::indices(flags, list, &count).starting_at(start))?;
    let count = graph.readout(count)?;
    Ok((context.job(&Program::new(context.gpu(), graph)?)?, start, count))
}

#[test]
fn a_readout_is_that_of_the_last_run_that_has_ended() -> Result<()> {
    with_context(|host, context| {
        let (mut job, start, count) = append(&context)?;
        let frames = [job.set(start, &0)?.record()?, job.set(start, &1)?.record()?];
        assert_eq!(job.get(count)?, None);
        host.queue.submit(frames.into_iter().flatten());
        host.wait()?;
        let pending = job.set(start, &2)?.record()?;
        assert_eq!(job.get(count)?, Some(3));
        host.queue.submit(pending);
        host.wait()?;
        assert_eq!(job.get(count)?, Some(4));
        assert_refused(job.get(append(&context)?.2), "another graph");
        Ok(())
    })
}

#[test]
fn a_failed_run_is_reported_once_by_whichever_call_comes_next() -> Result<()> {
    with_context(|host, context| {
        let (mut job, start, count) = append(&context)?;
        let mut commands = Vec::new();
        for position in [3, 0, 3, 4] {
            commands.extend(job.set(start, &position)?.record()?);
        }
        host.queue.submit(commands);
        host.wait()?;
        assert!(matches!(job.record(), Err(Error::Run { .. })));
        assert!(matches!(job.status(), Err(Error::Run { .. })));
        assert!(matches!(job.get(count), Err(Error::Run { .. })));
        assert_eq!(job.get(count)?, None);

        host.queue.submit(job.set(start, &0)?.record()?);
        host.wait()?;
        assert_eq!(job.get(count)?, Some(2));
        Ok(())
    })
}

#[test]
fn the_failure_of_a_dropped_job_is_logged() -> Result<()> {
    with_context(|host, context| {
        let (mut job, start, _) = append(&context)?;
        let commands = job.set(start, &3)?.record()?;
        drop(job);
        host.queue.submit(commands);
        host.wait()?;
        let messages = support::take_messages();
        assert!(
            matches!(&messages[..], [only] if only.contains("a run failed") && only.contains("append/")),
            "{messages:?}"
        );
        Ok(())
    })
}
