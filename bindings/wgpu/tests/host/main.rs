//! The adapter on a real wgpu device, under the validation layers.

mod buffers;
mod device;
mod frames;
mod ordering;
#[path = "../../support/mod.rs"]
mod support;

use std::fmt::Debug;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use ashsift::{Graph, Import, Parameter, Program};
use ashsift_wgpu::{Context, Job};
use wgpu::BufferUsages;

use crate::support::Host;

/// For a buffer that a graph uses and a test reads.
const READABLE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC);

/// Fails on any validation message, those of the teardown included.
fn with_adapter(test: impl FnOnce(&wgpu::Adapter) -> Result<()>) -> Result<()> {
    // The messages of all instances go to one log.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    ensure!(support::has_validation_layers()?, "the validation layers are missing; run scripts/setup.sh --validation");
    support::take_messages();
    test(&support::adapter(true)?)?;
    support::check_no_messages()
}

fn open(adapter: &wgpu::Adapter, features: wgpu::Features, limits: wgpu::Limits) -> Result<(Host, Context)> {
    let host = Host::new(adapter, features, limits)?;
    // SAFETY: each test has one instance and one thread, and keeps to the contract for its recordings and its graphs.
    let context = unsafe { Context::new(&host.device) }?;
    Ok((host, context))
}

fn with_context(test: impl FnOnce(Host, Context) -> Result<()>) -> Result<()> {
    with_adapter(|adapter| {
        let (host, context) = open(adapter, Default::default(), Default::default())?;
        test(host, context)
    })
}

#[test]
fn a_layers_complaint_of_a_structure_that_it_does_not_know_is_ignored() -> Result<()> {
    with_adapter(|_| {
        for kind in ["unknown VkStructureType (1000506002)", "unexpected VkStructureType VK_STRUCTURE_TYPE_SUBMIT_INFO"]
        {
            log::error!(target: "wgpu_hal", "VALIDATION [pNext-pNext] chain includes a structure with {kind}");
        }
        let messages = support::take_messages();
        assert!(matches!(&messages[..], [only] if only.contains("unexpected")), "{messages:?}");
        Ok(())
    })
}

/// A job that fills its import with 7.
fn sevens(context: &Context, len: usize) -> Result<(Job, Import<u32>)> {
    let mut graph = Graph::new("sevens", context.gpu().capabilities());
    let words = graph.import("words", len)?;
    graph.fill(words, 7)?;
    Ok((context.job(&Program::new(context.gpu(), graph)?)?, words))
}

/// A job that copies a parameter to an import of one word.
fn echo(context: &Context) -> Result<(Job, Parameter<u32>, Import<u32>)> {
    let mut graph = Graph::new("echo", context.gpu().capabilities());
    let (value, word) = (graph.parameter("value")?, graph.import("word", 1)?);
    graph.copy(value, word)?;
    Ok((context.job(&Program::new(context.gpu(), graph)?)?, value, word))
}

/// Random keys, and the same in order.
fn keys(len: usize, seed: u64) -> (Vec<u32>, Vec<u32>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let keys: Vec<_> = (0..len).map(|_| random.u32(..)).collect();
    let mut sorted = keys.clone();
    sorted.sort_unstable();
    (keys, sorted)
}

#[track_caller]
fn assert_refused<T: Debug>(result: ashsift::Result<T>, cause: &str) {
    let message = result.expect_err("the call should be refused").to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}
