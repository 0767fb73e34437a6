//! A plan in the form that is fastest to record: flat lists, with every look-up done.

use std::ffi::CString;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::pipelines;
use super::raw::{Commands, Record};
use super::rounds::Rounds;
use super::scratch::SHADER_USES;
use crate::abi;
use crate::error::Result;
use crate::gpu::{Gpu, Pipeline, VulkanBarrier};
use crate::graph::{
    self, Access, Bound, Command, Dispatch, Dispatches, Extras, Groups, Loop, Mark, Pushed, Shader,
    TRANSIENT_ALIGNMENT, Use,
};
use crate::plan::{Barrier, Home, Plan};

pub(super) struct Script {
    /// One for each node, in order.
    pub passes: Vec<Pass>,
    pub calls: Vec<Call>,
    pub loops: Vec<Rounds>,
    /// Ordered by home, so that those of one import lie together.
    pub descriptors: Vec<Descriptor>,
    /// What a descriptor that takes a shift starts at a multiple of.
    pub descriptor_alignment: u64,
    /// The layout of each descriptor set that a job needs.
    pub set_layouts: Vec<vk::DescriptorSetLayout>,
    /// The push constants of all calls, without their shifts.
    pub push_words: Vec<u32>,
    pub image_descriptors: Vec<ImageDescriptor>,
    /// The first of the push words that hold an address, and the byte that it is of.
    pub pushed_addresses: Vec<(usize, Place)>,
    /// A parameter's resource, and the first of the push words that hold it.
    pub pushed_parameters: Vec<(usize, usize)>,
    /// The start and the bytes of each view of all raw passes, unless it is empty.
    pub raw_buffers: Vec<Option<(Place, u64)>>,
    pub raw_images: Vec<graph::Range>,
    pub has_raw_pass: bool,
    /// For a job with scratch of its own.
    pub boundaries: Boundaries,
    /// The graph's name, if debug utils are enabled.
    pub label: Option<CString>,
}

/// A byte of a home.
pub(super) type Place = (Home, u64);

/// Pairs of barriers, on entry and on exit.
#[derive(Clone, Copy)]
pub(super) struct Boundaries {
    /// What the declared uses need.
    pub declared: [VulkanBarrier; 2],
    /// The same, for a job that writes memory of ashsift's that the host can map.
    pub declared_and_host: [VulkanBarrier; 2],
    /// For any use.
    pub distrustful: [VulkanBarrier; 2],
    /// At least all that any job does with the scratch.
    pub scratch_uses: Use,
}

impl Boundaries {
    /// `shared` is what other programs do with the scratch.
    pub fn new(gpu: &Gpu, plan: &Plan, shared: Use) -> Self {
        let all = plan.uses.iter().fold(Use::NONE, |all, own| all | *own);
        let pair = |trusted: bool, to_host: bool| {
            let (entry, mut exit) = plan.boundary(trusted, gpu.device.limits.lacking, shared);
            if to_host {
                exit.release_to_host(all);
            }
            [entry, exit].map(to_vulkan)
        };
        Self {
            declared: pair(true, false),
            declared_and_host: pair(true, true),
            distrustful: pair(false, true),
            scratch_uses: SHADER_USES | shared | plan.scratch_uses(),
        }
    }
}

pub(super) struct Pass {
    /// Recorded before the pass. Only the first of a batch has one that does anything.
    pub barrier: VulkanBarrier,
    pub work: Work,
    pub label: Option<CString>,
}

/// The ranges are of the script's lists.
pub(super) enum Work {
    Shader {
        pipeline: Arc<Pipeline>,
        calls: Range<usize>,
    },
    Raw {
        record: Arc<Record>,
        buffers: Range<usize>,
        images: Range<usize>,
    },
    /// The rounds of one of the loops, whose passes follow.
    Loop(usize),
    Nothing,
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

pub(super) struct ImageDescriptor {
    pub set: usize,
    pub binding: u32,
    pub kind: vk::DescriptorType,
    pub levels: graph::Range,
}

impl Script {
    pub fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let graph = &plan.graph;
        let pipelines = pipelines::of(gpu, graph)?;
        let mut script = Self {
            passes: Vec::new(),
            calls: Vec::new(),
            loops: Vec::new(),
            descriptors: Vec::new(),
            descriptor_alignment: graph.capabilities().descriptor_alignment(),
            set_layouts: Vec::new(),
            push_words: Vec::new(),
            image_descriptors: Vec::new(),
            pushed_addresses: Vec::new(),
            pushed_parameters: Vec::new(),
            raw_buffers: Vec::new(),
            raw_images: Vec::new(),
            has_raw_pass: false,
            boundaries: Boundaries::new(gpu, plan, Use::NONE),
            label: gpu.device.label(graph.name()),
        };

        let first_pass = |next: &mut usize, len: usize| Some(std::mem::replace(next, *next + len));
        let starts: Vec<_> = plan.batches.iter().map(|batch| batch.nodes.len()).scan(0, first_pass).collect();
        for (number, batch) in plan.batches.iter().enumerate() {
            let mut barrier = batch.barrier;
            for node in batch.nodes.iter().map(|&node| &graph.nodes[node]) {
                let work = match &node.command {
                    Command::Shader(Dispatches { shader, dispatches }) => {
                        let (pipeline, first) = (pipelines[&Arc::as_ptr(shader)].clone(), script.calls.len());
                        dispatches.iter().for_each(|dispatch| script.add_call(plan, shader, &pipeline, dispatch));
                        Work::Shader { pipeline, calls: first..script.calls.len() }
                    }
                    Command::Raw(commands) => {
                        script.add_raw(plan, commands.downcast_ref().expect("only a raw pass adds such a node"))
                    }
                    Command::Mark(Mark::Begin(own)) => script.add_loop(plan, *own, &node.label, number, &starts),
                    Command::Mark(_) => Work::Nothing,
                };
                let barrier = to_vulkan(std::mem::replace(&mut barrier, Barrier::EMPTY));
                // A label could not stay open from one stage of a loop to the next.
                let label = gpu.device.label(&node.label).filter(|_| !matches!(node.command, Command::Mark(_)));
                script.passes.push(Pass { barrier, work, label });
            }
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
        if let Some(extras) = &dispatch.extras {
            self.add_extras(plan, shader, extras, first_set, first_word);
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

    fn add_extras(&mut self, plan: &Plan, shader: &Shader, extras: &Extras, first_set: usize, first_word: usize) {
        self.image_descriptors.extend(shader.images.iter().zip(&extras.images).map(|(slot, &levels)| {
            ImageDescriptor {
                set: first_set + slot.set as usize,
                binding: slot.binding,
                kind: Pipeline::image_descriptor_type(slot),
                levels,
            }
        }));
        for &(word, pushed) in &extras.pushed {
            match pushed {
                Pushed::Address(range) => self.pushed_addresses.push((first_word + word, plan.locate(range))),
                Pushed::Parameter(range) => self.pushed_parameters.push((range.resource.index, first_word + word)),
            }
        }
    }

    /// `starts` has each batch's first pass.
    fn add_loop(
        &mut self,
        plan: &Plan,
        Loop { bound, going }: Loop,
        label: &str,
        batch: usize,
        starts: &[usize],
    ) -> Work {
        let own = plan.loops.iter().find(|own| own.begin == batch).expect("the plan has found every loop");
        let (bound, parameter) = match bound {
            Bound::Fixed(rounds) => (rounds, None),
            Bound::Parameter(range) => (0, Some(range.resource.index)),
        };
        self.loops.push(Rounds {
            label: label.to_owned(),
            bound,
            parameter,
            going: going.map(|words| words.map(|word| plan.locate(word))),
            bodies: own.bodies.iter().map(|body| starts[body.start]..starts[body.end]).collect(),
            end: starts[own.end],
        });
        Work::Loop(self.loops.len() - 1)
    }

    fn add_raw(&mut self, plan: &Plan, commands: &Commands) -> Work {
        let (first_buffer, first_image) = (self.raw_buffers.len(), self.raw_images.len());
        self.raw_buffers
            .extend(commands.buffers.iter().map(|view| view.map(|range| (plan.locate(range), range.bytes))));
        self.raw_images.extend(&commands.images);
        self.has_raw_pass = true;
        let (buffers, images) = (first_buffer..self.raw_buffers.len(), first_image..self.raw_images.len());
        Work::Raw { record: commands.record.clone(), buffers, images }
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
