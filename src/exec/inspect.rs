//! What the host can learn from a job after a run.

use bytemuck::Pod;

use super::Job;
use super::resources::Resources;
use crate::error::{Error, Result};
use crate::gpu::transfer;
use crate::graph::{Elements, Placement, Range, Readout, View, check_value};
use crate::messages::Messages;
use crate::plan::Home;

impl Job {
    /// The value that the last run left in `readout`. It waits for a [submitted](Self::submit) run. After
    /// the fence of a [recorded](Self::record) one, it calls no Vulkan function.
    ///
    /// # Errors
    /// If the readout is another graph's, the job has never been run or recorded, or the run [failed](Self::status).
    pub fn get<T: Pod>(&mut self, readout: Readout<T>) -> Result<T> {
        self.with_readout(readout, |bytes| {
            check_value("readout", size_of::<T>(), bytes.len()).map(|()| bytemuck::pod_read_unaligned(bytes))
        })
    }

    /// Like [`get`](Self::get), as bytes.
    pub fn get_bytes<T>(&mut self, readout: Readout<T>) -> Result<Vec<u8>> {
        self.with_readout(readout, |bytes| Ok(bytes.to_vec()))
    }

    fn with_readout<T, R>(&mut self, readout: Readout<T>, read: impl FnOnce(&[u8]) -> Result<R>) -> Result<R> {
        self.check_started()?;
        self.wait()?;
        let plan = self.resources.program.plan();
        match (plan.graph.find(readout.id), &self.resources.status) {
            (Some(own), Some(status)) => {
                let (_, offset) = plan.memory.place(readout.id.index);
                // SAFETY: the job's own submission has ended with a barrier to the host, and `record` makes a host promise the same.
                unsafe { status.storage().with_mapped(offset, own.bytes as usize, |bytes| read(bytes)) }
            }
            _ => Err(Error::invalid("get was given a readout of another graph")),
        }
        .map_err(|error| error.at(plan.graph.name()))
    }

    /// What the kernels printed in the last run, where they failed an assertion, and each array's first access out of range.
    /// It waits as [`get`](Self::get) does, but also works after a run that failed.
    ///
    /// # Errors
    /// Unless the graph came from [`Graph::debug`](crate::Graph::debug).
    pub fn messages(&mut self) -> Result<Messages> {
        self.finish_debugging("keeps no messages")?;
        let plan = self.resources.program.plan();
        // SAFETY: as in `get`.
        Ok(self.resources.status.as_ref().map(|status| unsafe { status.messages(plan) }).unwrap_or_default())
    }

    /// The elements that the last run left in `view`, which may be a transient, up to its GPU-side length if it has one.
    ///
    /// # Errors
    /// Unless the graph came from [`Graph::debug`](crate::Graph::debug), the job has scratch of its own, and the `Gpu` has a
    /// queue. Also for a view of another graph, of a loop's body, or of a [`raw::Span`](crate::raw::Span).
    pub fn read<T: Pod>(&mut self, view: impl Into<View<T>>) -> Result<Vec<T>> {
        let view = view.into();
        check_value("view", size_of::<T>(), view.element_bytes())?;
        self.read_as(&view.elements)
    }

    /// Like [`read`](Self::read), as bytes.
    pub fn read_bytes<T: Pod>(&mut self, view: impl Into<View<T>>) -> Result<Vec<u8>> {
        self.read_as(&view.into().elements)
    }

    fn read_as<T: Pod>(&mut self, view: &Elements) -> Result<Vec<T>> {
        self.finish_debugging("lets its transients overwrite each other")?;
        let resources = &self.resources;
        resources.read(view).map_err(|error| error.at(resources.program.plan().graph.name()))
    }

    fn finish_debugging(&mut self, otherwise: &str) -> Result<()> {
        let graph = &self.resources.program.plan().graph;
        if !graph.is_debug {
            return Err(Error::invalid(format!("the graph {otherwise}; start it with Graph::debug")).at(graph.name()));
        }
        self.check_started()?;
        self.finish(None)
    }

    fn check_started(&self) -> Result<()> {
        let name = self.resources.program.plan().graph.name();
        if self.resources.has_started {
            Ok(())
        } else {
            Err(Error::invalid("the job has not been run or recorded yet").at(name))
        }
    }
}

impl Resources {
    fn read<T: Pod>(&self, view: &Elements) -> Result<Vec<T>> {
        if self.device().queue.is_none() {
            return Err(Error::NoQueue);
        }
        if self.shares_scratch {
            return Err(Error::invalid("other jobs overwrite a SharedScratch; make this one with Program::job"));
        }
        let count = view.limit.map(|count| self.read::<u32>(&Elements::of(count, 4))).transpose()?;
        let view = view.part(0, count.map_or(view.len(), |count| count[0].min(view.len())));
        let Ok(mut values) =
            bytemuck::try_zeroed_vec(view.len() as usize * (view.width() as usize * 4 / size_of::<T>()))
        else {
            return Err(Error::OutOfMemory { reason: format!("host memory for {} elements", view.len()) });
        };
        let mut rest: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        for mut range in view.ranges() {
            while range.bytes > 0 {
                let bytes = self.read_start(range, rest)?;
                rest = &mut rest[bytes as usize..];
                (range.offset, range.bytes) = (range.offset + bytes, range.bytes - bytes);
            }
        }
        Ok(values)
    }

    /// Reads as much of `range` as lies in one buffer, and says how much that is.
    fn read_start(&self, range: Range, target: &mut [u8]) -> Result<u64> {
        let plan = self.program.plan();
        let resource = plan.graph.find(range.resource).filter(|resource| resource.bodies == 0);
        let resource =
            resource.ok_or_else(|| Error::invalid("read was given a view of another graph, or of a loop's body"))?;
        let bytes = match resource.placement {
            Placement::Parts(part) => range.bytes.min(part - range.offset % part),
            _ => range.bytes,
        };
        let range = plan.graph.resolve(range);
        // A transient that nothing uses has no memory, and is zeros.
        let Some((home, base)) = plan.memory.places[range.resource.index] else { return Ok(bytes) };
        let found = match home {
            Home::Import(import) => self.bindings.storage(import),
            _ => self.homes().find(|own| own.0 == home).map(|own| (own.1, base)),
        };
        let problem = || Error::invalid(format!("{:?} is not used, or is bound to no Buffer", resource.name));
        let (storage, start) = found.ok_or_else(problem)?;
        transfer::read(&self.program.0.gpu.device, storage, start + range.offset, &mut target[..bytes as usize])
            .map(|()| bytes)
    }
}
