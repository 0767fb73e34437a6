//! Which devices make a context, and what it knows of them.

use std::ops::ControlFlow;

use anyhow::Result;
use ashsift::{Error, Features, Gpu, Graph, HeadlessOptions, Program};
use ashsift_wgpu::{Context, Job};

use crate::support::Host;
use crate::{assert_refused, open, with_adapter, with_context};

/// Bevy keeps them in resources.
const _: fn() = || {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Context, Job)>();
};

#[test]
fn another_backend_is_refused_by_name() {
    let (device, _queue) = wgpu::Device::noop(&Default::default());
    // SAFETY: no job is made.
    assert_refused(unsafe { Context::new(&device) }, "needs wgpu's Vulkan backend, but the device is on Noop");
}

#[test]
fn limits_without_compute_are_refused() -> Result<()> {
    with_adapter(|adapter| {
        let host = Host::new(adapter, Default::default(), wgpu::Limits::downlevel_webgl2_defaults())?;
        // SAFETY: no job is made.
        assert_refused(unsafe { Context::new(&host.device) }, "allow no compute shader");
        Ok(())
    })
}

#[test]
fn the_gpu_has_the_features_that_wgpu_enabled() -> Result<()> {
    with_adapter(|adapter| {
        let features = |asked| anyhow::Ok(open(adapter, asked, Default::default())?.1.gpu().features());
        assert_eq!(features(wgpu::Features::empty())?, Features::FLOAT_CONTROLS);
        assert_eq!(features(wgpu::Features::SHADER_INT64)?, Features::FLOAT_CONTROLS | Features::INT64);
        Ok(())
    })
}

#[test]
fn another_gpus_program_is_refused() -> Result<()> {
    with_context(|host, context| {
        // SAFETY: no job is made.
        let other = unsafe { Context::new(&host.device) }?;
        let program = Program::new(other.gpu(), Graph::new("other", other.gpu().capabilities()))?;
        assert_refused(context.job(&program), "different Gpus");
        Ok(())
    })
}

#[test]
fn a_destroyed_device_is_lost() -> Result<()> {
    with_context(|host, context| {
        let mut job = context.job(&Program::new(context.gpu(), Graph::new("empty", context.gpu().capabilities()))?)?;
        host.device.destroy();
        assert!(matches!(job.record(), Err(Error::DeviceLost)));
        Ok(())
    })
}

#[test]
fn it_takes_the_profile_of_a_headless_gpu_on_the_same_card() -> Result<()> {
    with_context(|_, context| {
        let headless = Gpu::headless_with(&HeadlessOptions::new().device(context.gpu().name()))?;
        let profile = headless.calibrate(|_| ControlFlow::Continue(()))?.profile;
        let tuned = context.gpu().with_profile(&profile)?;
        let mut graph = Graph::new("tuned", tuned.capabilities());
        let words = graph.import::<u32>("words", 4)?;
        graph.fill(words, 7)?;
        assert_refused(context.job(&Program::new(&tuned, graph)?)?.record(), "\"words\"");
        Ok(())
    })
}
