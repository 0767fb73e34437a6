//! A job's descriptor sets, and the push constants that go with them.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::script::Script;
use crate::error::Result;
use crate::gpu::{Check, Device, Owned};
use crate::graph;

/// See [`Descriptors::point`].
pub(super) type Pointing = (Range<usize>, vk::Buffer, u64);

pub(super) struct Descriptors {
    /// `None` if the program has no descriptor. Destroying it frees the sets.
    pool: Option<Owned<vk::DescriptorPool>>,
    pub sets: Vec<vk::DescriptorSet>,
    /// The script's push constants, with the shifts filled in.
    pub push_words: Vec<u32>,
    /// One for every descriptor of the script.
    infos: Vec<vk::DescriptorBufferInfo>,
    image_infos: Vec<vk::DescriptorImageInfo>,
    /// Room for a write to every descriptor, so that rebinding allocates nothing.
    writes: Vec<vk::WriteDescriptorSet<'static>>,
}

impl Descriptors {
    pub fn new(device: &Arc<Device>, script: &Script, name: &str) -> Result<Self> {
        let mut descriptors = Self {
            pool: None,
            sets: Vec::new(),
            push_words: script.push_words.clone(),
            infos: vec![vk::DescriptorBufferInfo::default(); script.descriptors.len()],
            image_infos: vec![vk::DescriptorImageInfo::default(); script.image_descriptors.len()],
            writes: Vec::with_capacity(script.descriptors.len().max(script.image_descriptors.len())),
        };
        let mut sizes: Vec<vk::DescriptorPoolSize> = Vec::new();
        for ty in
            script.descriptors.iter().map(|own| own.kind).chain(script.image_descriptors.iter().map(|own| own.kind))
        {
            match sizes.iter_mut().find(|size| size.ty == ty) {
                Some(size) => size.descriptor_count += 1,
                None => sizes.push(vk::DescriptorPoolSize { ty, descriptor_count: 1 }),
            }
        }
        if sizes.is_empty() {
            return Ok(descriptors);
        }
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(script.set_layouts.len() as u32).pool_sizes(&sizes);
        // SAFETY: there is at least one set, and no size is 0.
        let pool = device.own(unsafe { device.raw.create_descriptor_pool(&info, None) }, name)?;
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.handle).set_layouts(&script.set_layouts);
        // SAFETY: the pool is new and sized for these layouts, which the script's pipelines own.
        descriptors.sets = unsafe { device.raw.allocate_descriptor_sets(&info) }.check("vkAllocateDescriptorSets")?;
        descriptors.pool = Some(pool);
        Ok(descriptors)
    }

    /// Points descriptors into buffers, in one call to Vulkan. Each pointing is a range of the
    /// script's descriptors, their buffer, and the offset at which their home starts in it.
    ///
    /// # Safety
    /// No submission that uses the sets is pending. The ranges are disjoint, and each buffer holds
    /// its descriptors' bytes and has their usage.
    pub unsafe fn point(&mut self, script: &Script, pointings: impl Iterator<Item = Pointing>) {
        let Some(pool) = &self.pool else { return };
        let infos = self.infos.as_mut_ptr();
        self.writes.clear();
        for (which, buffer, base) in pointings {
            for (index, descriptor) in which.clone().zip(&script.descriptors[which]) {
                let start = base + descriptor.offset;
                let lead = descriptor.shifts.map_or(0, |shifts| {
                    let lead = start & (script.descriptor_alignment - 1);
                    set_shift(&mut self.push_words[shifts..], descriptor.binding, lead as u32 / 4);
                    lead
                });
                // SAFETY: there is an info for every descriptor. Writing through the one pointer
                // keeps those of the earlier writes valid.
                let p_buffer_info = unsafe {
                    let info = infos.add(index);
                    info.write(vk::DescriptorBufferInfo {
                        buffer,
                        offset: start - lead,
                        range: lead + descriptor.bytes,
                    });
                    info
                };
                self.writes.push(vk::WriteDescriptorSet {
                    dst_set: self.sets[descriptor.set],
                    dst_binding: descriptor.binding,
                    descriptor_type: descriptor.kind,
                    descriptor_count: 1,
                    p_buffer_info,
                    ..Default::default()
                });
            }
        }
        if !self.writes.is_empty() {
            // SAFETY: each write points to its info, whose offset is aligned and whose range the
            // planner cut to the device's limit. The caller promises the rest.
            unsafe { pool.device.raw.update_descriptor_sets(&self.writes, &[]) };
        }
    }

    /// Writes the descriptors of all images, in one call to Vulkan.
    ///
    /// # Safety
    /// No submission that uses the sets is pending, and what `place` gives for some levels suits their descriptors.
    pub unsafe fn point_images(&mut self, script: &Script, place: impl Fn(graph::Range) -> vk::DescriptorImageInfo) {
        let Some(pool) = self.pool.as_ref().filter(|_| !self.image_infos.is_empty()) else { return };
        self.writes.clear();
        for (descriptor, info) in script.image_descriptors.iter().zip(&mut self.image_infos) {
            *info = place(descriptor.levels);
            self.writes.push(vk::WriteDescriptorSet {
                dst_set: self.sets[descriptor.set],
                dst_binding: descriptor.binding,
                descriptor_type: descriptor.kind,
                descriptor_count: 1,
                p_image_info: info,
                ..Default::default()
            });
        }
        // SAFETY: each write points to its info. The caller promises the rest.
        unsafe { pool.device.raw.update_descriptor_sets(&self.writes, &[]) };
    }
}

/// Shifts take one byte for each binding, as `glsl/lib/binding.glsl` reads them.
fn set_shift(shifts: &mut [u32], binding: u32, words: u32) {
    let (word, bit) = (&mut shifts[binding as usize / 4], binding % 4 * 8);
    *word = *word & !(0xff << bit) | words << bit;
}
