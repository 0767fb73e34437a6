//! [`Program`].

use std::fmt;
use std::sync::Arc;

use super::Job;
use super::script::Script;
use crate::error::{Error, Result};
use crate::features::Features;
use crate::gpu::Gpu;
use crate::graph::{Graph, Node, Operation, Via};
use crate::messages::Messages;
use crate::plan::Plan;

/// A compiled graph: its plan and its pipelines. It is immutable, and clones share it.
///
/// Run it through [jobs](Job), one for each use in flight.
#[derive(Clone)]
pub struct Program(pub(super) Arc<Compiled>);

pub(super) struct Compiled {
    pub gpu: Gpu,
    pub plan: Plan,
    pub script: Script,
}

impl Program {
    /// Plans `graph` and creates its pipelines, or finds them in the `Gpu`'s cache.
    ///
    /// That includes the pipelines that the same operations would need at any other length but 0, so
    /// rebuilding the graph larger or smaller later creates none.
    ///
    /// # Errors
    /// If the graph's capabilities exceed or don't suit the `Gpu`'s, a kernel's GLSL does not compile, or a
    /// shader or a raw pass needs a version, a feature or a queue that the `Gpu` lacks.
    pub fn new(gpu: &Gpu, graph: Graph) -> Result<Self> {
        gpu.check_runs(&graph.capabilities()).map_err(|error| error.at(graph.name()))?;
        let plan = Plan::new(graph)?;
        plan.graph.nodes.iter().try_for_each(|node| check_node(gpu, &plan, node))?;
        let script = Script::new(gpu, &plan)?;
        Ok(Self(Arc::new(Compiled { gpu: gpu.clone(), plan, script })))
    }

    /// How it runs.
    pub fn plan(&self) -> &Plan {
        &self.0.plan
    }

    /// Makes a job, with descriptor sets and scratch memory of its own.
    pub fn job(&self) -> Result<Job> {
        Job::new(self, false, None)
    }

    /// Makes a job that also measures its [GPU time](Job::timings).
    ///
    /// # Errors
    /// If the queue family has no timestamps.
    pub fn timed_job(&self) -> Result<Job> {
        Job::new(self, true, None)
    }
}

impl Gpu {
    /// Runs one operation on [`Buffer`](crate::Buffer)s, and waits for it. Running it again, also on other buffers or at
    /// another length, compiles nothing. For work in every frame, a [`Job`] saves the planning and the allocations too.
    ///
    /// ```
    /// use ashsift::{Gpu, Sort};
    ///
    /// let gpu = Gpu::headless()?;
    /// let keys = gpu.upload(&[3u32, 1, 2])?;
    /// gpu.run(Sort::in_place(&keys))?;
    /// assert_eq!(keys.read()?, [1, 2, 3]);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Graph::add`], [`Program::new`] and [`Job::run`].
    pub fn run(&self, operation: impl Operation) -> Result<()> {
        let mut graph = Graph::new("run", self.capabilities());
        graph.add(operation)?;
        Program::new(self, graph)?.job()?.run()
    }

    /// Like [`run`](Self::run), in a [debug graph](Graph::debug). Gives what its kernels said.
    pub fn debug(&self, operation: impl Operation) -> Result<Messages> {
        let mut graph = Graph::debug("run", self.capabilities());
        graph.add(operation)?;
        let mut job = Program::new(self, graph)?.job()?;
        job.run().and_then(|()| job.messages())
    }
}

/// Checks that the device and its queue can do what the node does with its ranges.
fn check_node(gpu: &Gpu, plan: &Plan, node: &Node) -> Result<()> {
    let (device, what) = (&gpu.device, || format!("{:?}", format!("{}/{}", plan.graph.name(), node.label)));
    for access in &node.accesses {
        if access.via == Via::Address && !device.enabled.has(Features::DEVICE_ADDRESSES) {
            return Err(Error::unsupported(device.enabled.lack(&what(), Features::DEVICE_ADDRESSES)));
        }
        let lacking = access.uses.only(device.limits.lacking);
        if !lacking.is_empty() {
            let family = device.queue_family;
            return Err(Error::unsupported(format!(
                "{} has the use {lacking:?}, but queue family {family} cannot draw",
                what()
            )));
        }
    }
    Ok(())
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(self.plan()).finish()
    }
}
