//! A plan in the form that is fastest to record: flat lists, with every look-up done.

use std::collections::HashMap;
use std::ffi::CString;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use crate::error::Result;
use crate::gpu::{Gpu, Pipeline, VulkanBarrier};
use crate::graph::{Access, Dispatch, Groups, Shader, Slot};
use crate::plan::{Barrier, Home, Plan};

pub(super) struct Script {
    /// One for each node, in order.
    pub passes: Vec<Pass>,
    pub calls: Vec<Call>,
    /// Ordered by home, so that those of one import lie together.
    pub descriptors: Vec<Descriptor>,
    /// What a descriptor that takes a shift starts at a multiple of.
    pub descriptor_alignment: u64,
    /// The layout of each descriptor set that a job needs.
    pub set_layouts: Vec<vk::DescriptorSetLayout>,
    /// The push constants of all calls, without their shifts.
    pub push_words: Vec<u32>,
    /// The entry and exit barriers that the declared uses need.
    pub declared: [VulkanBarrier; 2],
    /// The entry and exit barriers for any use.
    pub distrustful: [VulkanBarrier; 2],
    /// The graph's name, if debug utils are enabled.
    pub label: Option<CString>,
}

pub(super) struct Pass {
    /// Recorded before the pass. Only the first of a batch has one that does anything.
    pub barrier: VulkanBarrier,
    pub pipeline: Arc<Pipeline>,
    pub calls: Range<usize>,
    pub label: Option<CString>,
}

/// One dispatch.
pub(super) struct Call {
    pub sets: Range<usize>,
    pub push_words: Range<usize>,
    pub launch: Launch,
}

pub(super) enum Launch {
    Direct([u32; 3]),
    Indirect { scratch: usize, offset: u64 },
}

pub(super) struct Descriptor {
    pub set: usize,
    pub binding: u32,
    pub kind: vk::DescriptorType,
    pub home: Home,
    pub offset: u64,
    pub bytes: u64,
    /// The first push word of its call, if the shader takes shifts. Otherwise the range has to
    /// start on an aligned address.
    pub shifts: Option<usize>,
}

impl Script {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let graph = &plan.graph;
        // Nodes share their shaders, so the address spares hashing the code again.
        let mut known: HashMap<*const Shader, Arc<Pipeline>> = HashMap::new();
        let mut pipeline = |shader: &Arc<Shader>, label: &str| -> Result<Arc<Pipeline>> {
            if let Some(pipeline) = known.get(&Arc::as_ptr(shader)) {
                return Ok(pipeline.clone());
            }
            let pipeline =
                gpu.pipeline(shader, label).map_err(|error| error.at(&format!("{}/{label}", graph.name())))?;
            known.insert(Arc::as_ptr(shader), pipeline.clone());
            Ok(pipeline)
        };
        let boundary =
            |trusted: bool| <[Barrier; 2]>::from(plan.boundary(trusted, gpu.device.limits.lacking)).map(to_vulkan);
        let mut script = Self {
            passes: Vec::new(),
            calls: Vec::new(),
            descriptors: Vec::new(),
            descriptor_alignment: graph.capabilities().descriptor_alignment(),
            set_layouts: Vec::new(),
            push_words: Vec::new(),
            declared: boundary(true),
            distrustful: boundary(false),
            label: gpu.device.label(graph.name()),
        };

        for batch in &plan.batches {
            let mut barrier = batch.barrier;
            for node in batch.nodes.iter().map(|&node| &graph.nodes[node]) {
                let pipeline = pipeline(&node.shader, &node.label)?;
                let first = script.calls.len();
                for dispatch in &node.dispatches {
                    script.add_call(plan, &node.shader, &pipeline, dispatch);
                }
                let barrier = to_vulkan(std::mem::replace(&mut barrier, Barrier::EMPTY));
                script.passes.push(Pass {
                    barrier,
                    pipeline,
                    calls: first..script.calls.len(),
                    label: gpu.device.label(&node.label),
                });
            }
        }
        for (label, shader) in &graph.reserved {
            pipeline(shader, label)?;
        }
        script.descriptors.sort_by_key(|descriptor| descriptor.home);
        Ok(script)
    }

    fn add_call(&mut self, plan: &Plan, shader: &Shader, pipeline: &Pipeline, dispatch: &Dispatch) {
        let (first_set, first_word) = (self.set_layouts.len(), self.push_words.len());
        self.set_layouts.extend(pipeline.set_layouts.iter().map(|layout| layout.handle));
        match &dispatch.foreign_push {
            Some(words) => self.push_words.extend_from_slice(words),
            None => self.push_words.extend(dispatch.push.words()),
        }
        for slot in &shader.slots {
            let (home, offset, bytes) = target(plan, dispatch, slot);
            let (set, shifts) = (first_set + slot.set as usize, shader.takes_shifts().then_some(first_word));
            self.descriptors.push(Descriptor {
                set,
                binding: slot.binding,
                kind: Pipeline::descriptor_type(slot),
                home,
                offset,
                bytes,
                shifts,
            });
        }
        let launch = match dispatch.groups {
            Groups::Direct(groups) => Launch::Direct(groups),
            Groups::Indirect(range) => match plan.layout.place(range.resource.index) {
                (Home::Scratch(scratch), base) => Launch::Indirect { scratch, offset: base + range.offset },
                _ => unreachable!("only the library writes indirect commands, and into transients"),
            },
        };
        self.calls.push(Call {
            sets: first_set..self.set_layouts.len(),
            push_words: first_word..self.push_words.len(),
            launch,
        });
    }

    /// The descriptors that point into `home`.
    pub fn descriptors_in(&self, home: Home) -> Range<usize> {
        self.descriptors.partition_point(|descriptor| descriptor.home < home)
            ..self.descriptors.partition_point(|descriptor| descriptor.home <= home)
    }
}

/// Where a slot's descriptor points. Vulkan wants a valid one even for a slot that the dispatch
/// leaves alone, and validation takes it for used. So an idle slot that could be written repeats
/// a range that is, and any other points to bytes that nothing writes.
fn target(plan: &Plan, dispatch: &Dispatch, slot: &Slot) -> (Home, u64, u64) {
    const IDLE_BYTES: u64 = 16;

    let bound = dispatch.ranges.iter().find(|(bound, _)| bound.same_binding(slot));
    let stand_in = || {
        let written = dispatch.ranges.iter().filter(|(other, _)| slot.access.writes() && other.access.writes());
        // Scratch is never rebound, so it costs nothing later.
        written.min_by_key(|(_, range)| plan.layout.place(range.resource.index).0)
    };
    debug_assert!(bound.is_some() || slot.access != Access::Uniform);
    match bound.or_else(stand_in) {
        Some((_, range)) => {
            let (home, base) = plan.layout.place(range.resource.index);
            (home, base + range.offset, range.bytes)
        }
        None => (Home::Parameters, 0, IDLE_BYTES),
    }
}

fn to_vulkan(barrier: Barrier) -> VulkanBarrier {
    VulkanBarrier::new([barrier.waits_for, barrier.blocks], [barrier.makes_available, barrier.makes_visible])
}
