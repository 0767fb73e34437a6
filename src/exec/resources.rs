//! All that one run in flight needs, but for a command buffer.

use std::sync::Arc;

use ash::vk;

use super::bindings::Bindings;
use super::boards::Boards;
use super::descriptors::Descriptors;
use super::images::Images;
use super::program::Program;
use super::raw::Region;
use super::scratch::{self, NODE_USAGE, SharedScratch};
use super::script::Boundaries;
use super::status::Status;
use super::timer::Timer;
use crate::error::{Error, Result};
use crate::gpu::{MemoryLocation, Storage, transfer};
use crate::graph::ResourceKind;
use crate::plan::Home;

pub(super) struct Resources {
    pub descriptors: Descriptors,
    pub bindings: Bindings,
    pub images: Images,
    pub scratch: Arc<[Storage]>,
    pub shares_scratch: bool,
    /// Whether a run has ever been prepared.
    pub has_started: bool,
    pub boundaries: Boundaries,
    /// The rounds of each of the script's loops.
    pub bounds: Vec<u32>,
    parameters: Storage,
    /// The resources of the parameters that are used, but have no value yet.
    unset: Vec<usize>,
    pub boards: Option<Boards>,
    pub status: Option<Status>,
    pub timer: Option<Timer>,
    /// What the script's raw passes are given, as of the last `prepare`.
    pub raw_buffers: Vec<Region>,
    pub raw_images: Vec<(vk::Image, vk::DescriptorImageInfo)>,
    pub program: Program,
}

impl Resources {
    pub fn new(program: &Program, timed: bool, shared: Option<&SharedScratch>) -> Result<Self> {
        let (gpu, plan, script) = (&program.0.gpu, program.plan(), &program.0.script);
        let (device, name, parameter_bytes) = (&gpu.device, plan.graph.name(), plan.memory.parameter_bytes);
        let mut resources = Self {
            bindings: Bindings::new(&program.0)?,
            images: Images::new(&program.0)?,
            descriptors: Descriptors::new(device, script, name)?,
            scratch: shared
                .map_or_else(|| scratch::allocate(gpu, name, &plan.memory.scratch), |pool| Ok(pool.buffers.clone()))?,
            boundaries: shared.map_or(script.boundaries, |pool| Boundaries::new(gpu, plan, pool.uses)),
            parameters: Storage::new(
                device,
                &format!("{name} parameters"),
                parameter_bytes,
                NODE_USAGE,
                MemoryLocation::Upload,
            )?,
            has_started: false,
            shares_scratch: shared.is_some(),
            bounds: script.loops.iter().map(|own| own.bound).collect(),
            unset: Vec::new(),
            boards: Boards::new(device, plan)?,
            status: Status::new(device, plan)?,
            timer: timed.then(|| Timer::new(device, plan)).transpose()?,
            raw_buffers: vec![Default::default(); script.raw_buffers.len()],
            raw_images: vec![Default::default(); script.raw_images.len()],
            program: program.clone(),
        };

        if plan.graph.is_debug && shared.is_none() && device.queue.is_some() {
            // The host can read these before a run has written them.
            resources.scratch.iter().chain([&resources.parameters]).try_for_each(|own| transfer::zero(device, own))?;
        }
        let pointings = resources.homes().map(|(home, storage)| (script.descriptors_in(home), storage.handle(), 0));
        let pointings = pointings.collect::<Vec<_>>().into_iter();
        // SAFETY: the sets are new, and each storage is large enough for all that the plan puts in it.
        unsafe { resources.descriptors.point(script, pointings) };
        for (resource, uses) in plan.graph.resources.iter().zip(&plan.uses) {
            match &resource.kind {
                ResourceKind::Parameter { initial: Some(value) } => {
                    // SAFETY: the job is new.
                    _ = unsafe { resources.set(resource.id.index, value) }
                }
                ResourceKind::Parameter { initial: None } if !uses.is_empty() => {
                    resources.unset.push(resource.id.index)
                }
                _ => {}
            }
        }
        Ok(resources)
    }

    /// Gives a parameter its value. Says whether a recording holds it, as a push constant or a number of rounds.
    ///
    /// # Safety
    /// No run of the job that reads it from memory is in flight.
    pub unsafe fn set(&mut self, resource: usize, value: &[u8]) -> bool {
        let (_, offset) = self.program.plan().memory.place(resource);
        // SAFETY: the caller's promise. The memory is coherent, so submitting makes it visible.
        unsafe { self.parameters.with_mapped(offset, value.len(), |bytes| bytes.copy_from_slice(value)) };
        self.unset.retain(|&other| other != resource);
        let loops =
            self.program.0.script.loops.iter().zip(&mut self.bounds).filter(|own| own.0.parameter == Some(resource));
        let is_bound = loops.map(|(_, bound)| *bound = bytemuck::pod_read_unaligned(value)).count() > 0;
        let words = self.program.0.script.pushed_parameters.iter().filter(|pushed| pushed.0 == resource);
        let push: &mut [u8] = bytemuck::cast_slice_mut(&mut self.descriptors.push_words);
        words.map(|(_, word)| push[word * 4..][..value.len()].copy_from_slice(value)).count() > 0 || is_bound
    }

    /// The job's own buffers.
    pub fn homes(&self) -> impl Iterator<Item = (Home, &Storage)> {
        let scratch = self.scratch.iter().enumerate().map(|(index, storage)| (Home::Scratch(index), storage));
        let boards = self.boards.as_ref().map(|boards| (Home::Lasting, boards.storage()));
        let status = self.status.as_ref().map(|status| (Home::Status, status.storage()));
        scratch.chain([(Home::Parameters, &self.parameters)]).chain(boards).chain(status)
    }

    /// A byte of a home, as a region of no size.
    pub fn place(&self, (home, offset): (Home, u64)) -> Region {
        let whole = |storage: &Storage| (storage.handle(), 0, storage.address());
        let (buffer, start, address) = match home {
            Home::Scratch(index) => whole(&self.scratch[index]),
            Home::Parameters => whole(&self.parameters),
            Home::Status => whole(self.status.as_ref().expect("the plan has put something there").storage()),
            Home::Lasting => unreachable!("only descriptors point to a board"),
            Home::Import(resource) => self.bindings.place(resource),
        };
        Region {
            buffer,
            offset: start + offset,
            bytes: 0,
            address: if address == 0 { 0 } else { address + start + offset },
        }
    }

    pub fn writes_host_memory(&self) -> bool {
        let own = self.homes().filter(|(home, _)| *home != Home::Parameters).map(|(_, storage)| storage);
        own.chain(self.bindings.written_storage()).any(Storage::may_be_host_visible) || self.images.writes_host_memory()
    }

    pub fn take_status(&self) -> Result<()> {
        self.status.as_ref().map_or(Ok(()), |status| status.take(self.program.plan()))
    }

    /// Checks that the job can run, and brings its descriptors and addresses up to date.
    pub fn prepare(&mut self) -> Result<()> {
        let program = &*self.program.0;
        let (graph, script) = (&program.plan.graph, &program.script);
        if let Some(&resource) = self.unset.first() {
            return Err(Error::invalid(format!("the parameter {:?} has not been set", graph.resources[resource].name))
                .at(graph.name()));
        }
        self.images.check_together(&graph.resources).map_err(|error| error.at(graph.name()))?;
        let changes = self.bindings.take_changes(program).map_err(|error| error.at(graph.name()))?;
        // SAFETY: only what has changed is pointed, and binding checked it and made sure that no run is in flight.
        unsafe {
            self.descriptors.point(script, changes);
            if self.images.take_change() {
                self.descriptors.point_images(script, |range| self.images.place(range).1);
            }
        }
        for &(word, place) in &script.pushed_addresses {
            let address = self.place(place).address;
            self.descriptors.push_words[word..word + 2].copy_from_slice(&[address as u32, (address >> 32) as u32]);
        }
        for (index, view) in script.raw_buffers.iter().enumerate() {
            self.raw_buffers[index] =
                view.map_or(Region::default(), |(place, bytes)| Region { bytes, ..self.place(place) });
        }
        self.raw_images.iter_mut().zip(&script.raw_images).for_each(|(own, range)| *own = self.images.place(*range));
        self.has_started = true;
        Ok(())
    }
}
