//! A plan in the form that is fastest to record: flat lists, with every look-up done.

use std::collections::HashMap;
use std::ffi::CString;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use crate::abi;
use crate::error::Result;
use crate::gpu::{Gpu, Pipeline, VulkanBarrier};
use crate::graph::{Access, Command, Dispatch, Groups, Shader, TRANSIENT_ALIGNMENT};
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
    /// The same, for a job that writes memory of ashsift's that the host can map.
    pub declared_and_host: [VulkanBarrier; 2],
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
    pub counts: GroupCounts,
}

pub(super) enum GroupCounts {
    Direct([u32; 3]),
    Indirect(Home, u64),
}

pub(super) struct Descriptor {
    pub set: usize,
    pub binding: u32,
    pub kind: vk::DescriptorType,
    pub home: Home,
    pub offset: u64,
    pub bytes: u64,
    /// Where the shifts of its call start among the push words, if the shader takes shifts. Otherwise the range has to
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
        let boundary = |trusted: bool, to_host: bool| {
            let (entry, mut exit) = plan.boundary(trusted, gpu.device.limits.lacking);
            if to_host {
                exit.release_to_host();
            }
            [entry, exit].map(to_vulkan)
        };
        let mut script = Self {
            passes: Vec::new(),
            calls: Vec::new(),
            descriptors: Vec::new(),
            descriptor_alignment: graph.capabilities().descriptor_alignment(),
            set_layouts: Vec::new(),
            push_words: Vec::new(),
            declared: boundary(true, false),
            declared_and_host: boundary(true, true),
            distrustful: boundary(false, true),
            label: gpu.device.label(graph.name()),
        };

        for batch in &plan.batches {
            let mut barrier = batch.barrier;
            for node in batch.nodes.iter().map(|&node| &graph.nodes[node]) {
                let Command { shader, dispatches } = &node.command;
                let pipeline = pipeline(shader, &node.label)?;
                let first = script.calls.len();
                for dispatch in dispatches {
                    script.add_call(plan, shader, &pipeline, dispatch);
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
        for (label, shader) in &graph.shaders {
            pipeline(shader, label)?;
        }
        script.descriptors.sort_by_key(|descriptor| descriptor.home);
        Ok(script)
    }

    fn add_call(&mut self, plan: &Plan, shader: &Shader, pipeline: &Pipeline, dispatch: &Dispatch) {
        let (first_set, first_word) = (self.set_layouts.len(), self.push_words.len());
        self.set_layouts.extend(pipeline.set_layouts.iter().map(|layout| layout.handle));
        self.push_words.extend(&dispatch.push);
        let shifts = shader.takes_shifts().then_some(self.push_words.len());
        if let Some(shifts) = shifts {
            self.push_words.resize(shifts + abi::shift_words(shader.slots.len()), 0);
        }
        for (slot, range) in shader.slots.iter().zip(&dispatch.ranges) {
            let ((home, offset), bytes) = match range {
                Some(range) => (plan.locate(*range), range.bytes),
                None => stand_in(plan, shader, dispatch, slot.access),
            };
            let set = first_set + slot.set as usize;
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
        let counts = match dispatch.groups {
            Groups::Direct(groups) => GroupCounts::Direct(groups),
            Groups::Indirect(range) => {
                let (home, offset) = plan.locate(range);
                GroupCounts::Indirect(home, offset)
            }
        };
        self.calls.push(Call {
            sets: first_set..self.set_layouts.len(),
            push_words: first_word..self.push_words.len(),
            counts,
        });
    }

    /// The descriptors that point into `home`.
    pub fn descriptors_in(&self, home: Home) -> Range<usize> {
        self.descriptors.partition_point(|descriptor| descriptor.home < home)
            ..self.descriptors.partition_point(|descriptor| descriptor.home <= home)
    }
}

/// Where the descriptor of a slot without a range points, and its bytes. Vulkan wants a valid one,
/// and validation takes it for used. So one that could be written repeats a range that is, if there
/// is any. Otherwise it points to bytes of no resource, where the read and the written ones lie apart.
fn stand_in(plan: &Plan, shader: &Shader, dispatch: &Dispatch, access: Access) -> ((Home, u64), u64) {
    const IDLE_BYTES: u64 = 16;

    debug_assert!(access != Access::Uniform);
    let written =
        shader.slots.iter().zip(&dispatch.ranges).filter(|(other, _)| access.writes() && other.access.writes());
    let places = written.filter_map(|(_, range)| range.map(|range| (plan.locate(range), range.bytes)));
    let idle = (Home::Parameters, u64::from(access.writes()) * TRANSIENT_ALIGNMENT);
    // Scratch is never rebound, so it costs nothing later.
    places.min_by_key(|((home, _), _)| *home).unwrap_or((idle, IDLE_BYTES))
}

fn to_vulkan(barrier: Barrier) -> VulkanBarrier {
    VulkanBarrier::new([barrier.waits_for, barrier.blocks], [barrier.makes_available, barrier.makes_visible])
}
