//! Checks what is stated of a user's SPIR-V against the module and the device, and adds its node.

use std::any::TypeId;
use std::sync::Arc;

use super::module::{self, Descriptor, Kind, Module, Needs};
use super::reach::Layouts;
use super::spirv::{GroupCounts, SpirvKernel};
use super::spirv_images;
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::graph::{
    Access, Arguments, Code, Dispatch, Elements, Extras, Graph, Groups, ImageAccess, ImageSlot, Operation, Pushed,
};
use crate::graph::{REACHED, Range, ResourceKind, Shader, Slot, Use, Wanted};

impl SpirvKernel {
    fn specialization(&self, module: &Module) -> Result<Vec<(u32, u32)>> {
        let mut constants: Vec<(u32, u32)> = Vec::new();
        for (id, bytes, of) in &self.constants {
            let problem = match bytes[..].try_into() {
                Err(_) => format!("is given {} bytes, but must have 4", bytes.len()),
                Ok(_) if constants.iter().any(|earlier| earlier.0 == *id) => "is set twice".to_owned(),
                Ok(_) if !module.has_constant(*id) => "is not in the SPIR-V, or is not 4 bytes wide".to_owned(),
                // A `u32` may hold a float's bits.
                Ok(_) if *of == TypeId::of::<i32>() && module.has_float_constant(*id) => {
                    "is a float, but is given an i32".to_owned()
                }
                Ok(_) if *of == TypeId::of::<f32>() && !module.has_float_constant(*id) => {
                    "is given a float, but is none".to_owned()
                }
                Ok(word) => {
                    constants.push((*id, u32::from_ne_bytes(word)));
                    continue;
                }
            };
            return Err(Error::invalid(format!("specialization constant {id} {problem}")));
        }
        constants.sort_unstable();
        Ok(constants)
    }

    fn check_limits(&self, shader: &Shader, needs: &Needs, capabilities: &Capabilities) -> Result<()> {
        let uniforms = self.buffers.iter().filter(|buffer| buffer.0.access == Access::Uniform).count() as u128;
        let groups = if let GroupCounts::Fixed(groups) = self.groups { groups } else { [0; 3] };
        let push_bytes =
            self.pushed().map(|(offset, bytes, _)| u64::from(offset) + bytes).fold(self.push.len() as u64, u64::max);
        let invocations = needs.workgroup.map_or(1, |sides| sides.map(u128::from).iter().product());
        let demands = [
            ("groups along x", groups[0].into(), capabilities.group_count[0]),
            ("groups along y", groups[1].into(), capabilities.group_count[1]),
            ("groups along z", groups[2].into(), capabilities.group_count[2]),
            ("invocations in a workgroup", invocations, capabilities.invocations),
            ("descriptor sets", shader.sets().into(), capabilities.descriptor_sets),
            ("storage buffers", self.buffers.len() as u128 - uniforms, capabilities.storage_buffers),
            ("uniform buffers", uniforms, capabilities.uniform_buffers),
            ("bytes of push constants", push_bytes.into(), capabilities.push_bytes),
        ];
        if let Some((what, needed, limit)) = demands.into_iter().find(|demand| demand.1 > demand.2.into()) {
            return Err(Error::too_large(format!("the shader needs {needed} {what}, but the device allows {limit}")));
        }
        if invocations == 0 {
            return Err(Error::invalid("the shader's workgroup has 0 invocations"));
        }
        shader.check_images(capabilities)
    }

    /// Checks the views against the shader's own idea of their bytes.
    fn check_layouts(&self, needs: &Needs, layouts: &Layouts, push: &[u32]) -> Result<()> {
        let reach = layouts.reach(needs.function);
        let reach_of = |variable: u32| reach.get(&variable).copied().unwrap_or(0);
        for used in &needs.descriptors {
            let stated = self.buffers.iter().find(|(slot, _)| (slot.set, slot.binding) == (used.set, used.binding));
            let Some((slot, view)) = stated.filter(|(_, view)| view.len() > 0) else { continue };
            let (name, size, reached) = (describe(slot.set, slot.binding), view.bits / 8, reach_of(used.variable));
            // One element can stand for a whole block.
            let stride =
                layouts.elements(used.block).filter(|array| array.is_bare || view.len() > 1).map(|array| array.stride);
            if let Some(stride) = stride.filter(|stride| !stride.is_multiple_of(size) && !size.is_multiple_of(*stride))
            {
                return Err(Error::invalid(format!(
                    "{name} has elements of {size} bytes, but the shader's array has a stride of {stride}; \
                     pad the type to match, or cast the view to u32"
                )));
            }
            let bytes = size * u64::from(view.len());
            if bytes < reached {
                return Err(Error::invalid(format!("{name} has {bytes} bytes, but the shader reaches {reached}")));
            }
        }
        let (push_bytes, least) = (push.len() as u64 * 4, needs.push.map_or(0, reach_of));
        let is_given = |offset: u64| {
            let is_filled_in =
                self.pushed().any(|(first, bytes, _)| (u64::from(first)..u64::from(first) + bytes).contains(&offset));
            is_filled_in || offset >= least || push.iter().skip(offset as usize / 4).take(2).any(|word| *word != 0)
        };
        let problem = if least > push_bytes {
            format!("{push_bytes} bytes of push constants are given, but the shader reaches {least}")
        } else if self.pushes_a_double && least == 4 {
            "the push constants are an f64, but the shader reads 4 bytes; write the number as in 1.0f32".to_owned()
        } else if let Some(offset) =
            needs.push.and_then(|push| layouts.pointers(push).find(|offset| !is_given(*offset)))
        {
            format!(
                "the pointer at byte {offset} of the push constants is null; give it an address, if need be of an empty view"
            )
        } else {
            return Ok(());
        };
        Err(Error::invalid(problem))
    }

    /// The offset and the bytes of each address and parameter in the push constants. An empty view's address stays 0.
    fn pushed(&self) -> impl Iterator<Item = (u32, u64, Option<Pushed>)> {
        let addresses = self
            .reached
            .iter()
            .filter_map(|(offset, view, _)| Some(((*offset)?, 8, view.whole().map(Pushed::Address))));
        addresses.chain(
            self.parameters
                .iter()
                .map(|(offset, value)| (*offset, value.bits / 8, value.whole().map(Pushed::Parameter))),
        )
    }

    /// The push constants, with zeros where each job fills them in.
    fn push_words(&self) -> Result<Vec<u32>> {
        if !self.push.len().is_multiple_of(4) {
            return Err(Error::invalid(format!(
                "{} bytes of push constants are given, which is no multiple of 4",
                self.push.len()
            )));
        }
        let (mut words, mut taken) = (bytemuck::pod_collect_to_vec(&self.push), Vec::new());
        for (offset, bytes, pushed) in self.pushed() {
            let own = offset as usize / 4..offset as usize / 4 + bytes as usize / 4;
            let what = if let Some(Pushed::Parameter(_)) = pushed { "parameter" } else { "address" };
            if !offset.is_multiple_of(4) {
                return Err(Error::invalid(format!(
                    "the {what} at {offset} of the push constants must start at a multiple of 4"
                )));
            }
            if own.clone().any(|word| taken.contains(&word)) {
                return Err(Error::invalid(format!(
                    "the {what} at {offset} of the push constants has {bytes} bytes, and overlaps another"
                )));
            }
            words.resize(words.len().max(own.end), 0);
            words[own.clone()].fill(0);
            taken.extend(own);
        }
        Ok(words)
    }

    /// Also settles whether each sampled image comes with its sampler.
    fn check_stated(&self, module: &Module, used: &Descriptor, images: &mut [ImageSlot]) -> Result<()> {
        let refusal = |problem: &str| Error::invalid(format!("{} {problem}", describe(used.set, used.binding)));
        let is_own = |set: u32, binding: u32| (set, binding) == (used.set, used.binding);
        let image = images.iter_mut().zip(&self.images).find(|(slot, _)| is_own(slot.set, slot.binding));
        let stated = self.buffers.iter().find(|(slot, _)| is_own(slot.set, slot.binding)).map(|buffer| buffer.0.access);
        match image {
            Some((slot, (stated, view))) if used.kind == Kind::Image => {
                slot.access =
                    spirv_images::resolve(module, used, stated.access, view).map_err(|problem| refusal(&problem))?;
                return Ok(());
            }
            Some(_) if used.kind != Kind::Other => return Err(refusal("is a buffer, but was stated as an image")),
            _ => {}
        }
        let problem = match (used.kind, stated) {
            (Kind::Other, _) => "is an array of descriptors or an acceleration structure; use a raw pass",
            (Kind::Image, Some(_)) => "is an image or a sampler, but was stated as a buffer",
            (_, None) => "is used by the shader, but was not stated",
            (Kind::Uniform, Some(Access::Uniform)) => return Ok(()),
            (Kind::Uniform, _) => "is a uniform buffer, but was stated as a storage buffer",
            (Kind::Storage, Some(Access::Uniform)) => "is a storage buffer, but was stated as a uniform buffer",
            (Kind::Storage, Some(Access::Read)) if used.touched.written => "is written, but was stated as an input",
            (Kind::Storage, Some(Access::Write)) if used.touched.read => "is read too, so state it with `update`",
            (Kind::Storage, _) => return Ok(()),
        };
        Err(refusal(problem))
    }

    /// Each view of memory, with its name and its uses.
    fn views(&self) -> Vec<(String, Elements, Use)> {
        let buffers = self
            .buffers
            .iter()
            .map(|(slot, view)| (describe(slot.set, slot.binding), view.clone(), slot.access.uses()));
        let reached = self.reached.iter().map(|(offset, view, access)| {
            (describe_address(*offset).unwrap_or(REACHED.into()), view.clone(), access.uses())
        });
        let pushed = self
            .parameters
            .iter()
            .map(|(offset, value)| (format!("the parameter at {offset}"), value.clone(), Use::COMPUTE_READ));
        buffers.chain(reached).chain(pushed).collect()
    }

    fn check_views(&self, graph: &mut Graph) -> Result<()> {
        let (views, capabilities) = (self.views(), graph.capabilities());
        let images: Vec<_> =
            self.images.iter().map(|(slot, view)| (describe(slot.set, slot.binding), slot.access, view)).collect();
        let mut names: Vec<_> =
            views[..self.buffers.len()].iter().map(|own| &own.0).chain(images.iter().map(|own| &own.0)).collect();
        names.sort();
        if let Some(twice) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::invalid(format!("{} is stated twice", twice[0])));
        }
        for ((slot, view), (name, ..)) in self.buffers.iter().zip(&views) {
            check_view(name, slot, view, &capabilities)?;
        }

        let mut arguments = Arguments::new(graph);
        for (name, view, uses) in &views {
            view.check_count_is_among(name, views.iter().map(|other| &other.1))?;
            arguments.opaque(name, view, *uses)?;
        }
        for (name, access, view) in &images {
            match access {
                // No level is read for its sampler.
                ImageAccess::Sampler => Ok(()),
                ImageAccess::Stored(_) => {
                    view.check_stored(name).and_then(|()| arguments.opaque(name, &view.elements(), access.uses()))
                }
                _ => arguments.opaque(name, &view.elements(), access.uses()),
            }?;
        }
        if !views.iter().any(|own| own.2.writes()) && !images.iter().any(|own| own.1.writes()) {
            return Err(Error::invalid("the kernel writes nothing; give it an output"));
        }
        arguments.finish()?;
        if let Some((name, ..)) = images.iter().find(|own| graph.find(own.2.range().resource).is_none()) {
            return Err(Error::invalid(format!("{name:?} is an image of another graph")));
        }
        self.reached
            .iter()
            .try_for_each(|(offset, view, _)| graph.check_addressed(describe_address(*offset).as_deref(), view))
    }

    /// The least capacity of the views that `count` limits.
    fn capacity_under(&self, count: Range) -> Option<u32> {
        self.views().into_iter().filter(|own| own.1.limit == Some(count)).map(|own| own.1.len()).min()
    }

    /// `None` if there are sure to be none. It may add a pass, so the shader can write what they come from.
    fn groups(&self, graph: &mut Graph, needs: &Needs) -> Result<Option<Groups>> {
        let (name, source) = match &self.groups {
            GroupCounts::Fixed(groups) => return Ok((!groups.contains(&0)).then_some(Groups::Direct(*groups))),
            GroupCounts::Command(command) => ("the command", command),
            GroupCounts::Items(count) => ("the count", count),
        };
        let Some(range) = source.whole().filter(|_| source.len() == 1 && source.limit.is_none()) else {
            return Err(Error::invalid(format!(
                "{name} must be one element with no limit, but has {}; slice it",
                source.len()
            )));
        };
        let mut arguments = Arguments::new(graph);
        arguments.source(name, source)?;
        arguments.finish()?;
        let wanted = match (&self.groups, needs.workgroup) {
            (GroupCounts::Command(_), _) => Wanted::Command(range),
            (_, Some([per_group, ..])) => {
                Wanted::Items { count: range, most: self.capacity_under(range).unwrap_or(u32::MAX), per_group }
            }
            _ => return Err(Error::invalid("the shader computes its workgroup's size, so its groups need `indirect`")),
        };
        let groups = graph.clamped_groups(wanted, self.is_bounded)?;
        Ok((!matches!(wanted, Wanted::Items { most: 0, .. })).then_some(groups))
    }

    /// The range of each buffer. Scratch stands in for a word that may be misaligned, and this gives the copies back too.
    fn ranges(&self, graph: &mut Graph) -> Result<(Vec<Range>, Vec<[Range; 2]>)> {
        let (mut ranges, mut copies_back) = (Vec::new(), Vec::new());
        for (slot, view) in &self.buffers {
            let Some(own) = view.whole() else {
                return Err(Error::invalid(format!(
                    "{} is empty, which a descriptor cannot be",
                    describe(slot.set, slot.binding)
                )));
            };
            if let Some(most) = self.capacity_under(own).filter(|_| !slot.access.writes()) {
                ranges.push(graph.clamped_count(own, most)?);
                continue;
            }
            // Copying would need another usage of a uniform buffer.
            let may_be_bound_anywhere = slot.access != Access::Uniform
                && matches!(graph.resource(own.resource).kind, ResourceKind::Import { .. });
            let is_misaligned = !own.offset.is_multiple_of(alignment_of(slot, &graph.capabilities()));
            let staged = (own.bytes == 4 && (is_misaligned || may_be_bound_anywhere))
                .then(|| graph.scratch("word", 1))
                .transpose()?;
            staged.map_or(Ok(()), |word| graph.copy_words(own, word))?;
            copies_back.extend(staged.filter(|_| slot.access.writes()).map(|word| [word, own]));
            ranges.push(staged.unwrap_or(own));
        }
        Ok((ranges, copies_back))
    }

    fn extras(&self) -> Extras {
        Extras {
            images: self.images.iter().map(|image| image.1.range()).collect(),
            reached: self
                .reached
                .iter()
                .flat_map(|(_, view, access)| view.ranges().map(|range| (range, *access)))
                .collect(),
            pushed: self.pushed().filter_map(|(offset, _, pushed)| Some((offset as usize / 4, pushed?))).collect(),
        }
    }
}

fn describe(set: u32, binding: u32) -> String {
    format!("set {set}, binding {binding}")
}

fn describe_address(offset: Option<u32>) -> Option<String> {
    offset.map(|offset| format!("the address at {offset}"))
}

fn alignment_of(slot: &Slot, capabilities: &Capabilities) -> u64 {
    if slot.access == Access::Uniform { capabilities.uniform_alignment } else { capabilities.offset_alignment }
}

/// Checks that one descriptor can cover exactly `view`.
fn check_view(name: &str, slot: &Slot, view: &Elements, capabilities: &Capabilities) -> Result<()> {
    let alignment = alignment_of(slot, capabilities);
    let limit = if slot.access == Access::Uniform { capabilities.uniform_bytes } else { capabilities.descriptor_bytes };
    let problem = match view.ranges().collect::<Vec<_>>()[..] {
        [_, _, ..] => format!("has {} chunks, but the shader needs one; copy it to a transient", view.spans.len()),
        [range] if range.bytes > limit => {
            let bytes = range.bytes;
            return Err(Error::too_large(format!("{name} takes {bytes} bytes, but its descriptor reaches {limit}")));
        }
        [range] if range.bytes > 4 && !range.offset.is_multiple_of(alignment) => {
            format!("starts at byte {} of its resource, which is not a multiple of {alignment}", range.offset)
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{name} {problem}")))
}

impl Operation for SpirvKernel {
    fn name(&self) -> &str {
        &self.name
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let words = module::words(&self.code)?;
        let module = Module::parse(&words)?;
        let constants = self.specialization(&module)?;
        let needs = module.needs(&self.entry, &constants)?;
        let mut images: Vec<_> = self.images.iter().map(|image| image.0).collect();
        needs.descriptors.iter().try_for_each(|used| self.check_stated(&module, used, &mut images))?;
        let code = Code::Spirv { words: words.as_slice().into(), entry: self.entry.as_str().into() };
        let shader = Shader { code, slots: self.buffers.iter().map(|buffer| buffer.0).collect(), images, constants };
        self.check_limits(&shader, &needs, &graph.capabilities())?;
        let push = self.push_words()?;
        self.check_layouts(&needs, &Layouts::new(&module, &shader.constants), &push)?;

        let groups = self.groups(graph, &needs)?;
        self.check_views(graph)?;
        let Some(groups) = groups else { return graph.add_dispatches("shader", shader, Vec::new()) };
        let (ranges, copies_back) = self.ranges(graph)?;
        let dispatch = Dispatch {
            ranges: ranges.into_iter().map(Some).collect(),
            push,
            groups,
            extras: Some(Arc::new(self.extras())),
        };
        graph.add_dispatches("shader", shader, vec![dispatch])?;
        copies_back.into_iter().try_for_each(|[word, own]| graph.copy_words(word, own))
    }
}
