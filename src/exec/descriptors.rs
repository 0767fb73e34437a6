//! A job's descriptor sets, and the push constants that go with them.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::script::Script;
use crate::error::Result;
use crate::gpu::{Check, Device, Owned};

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
            writes: Vec::with_capacity(script.descriptors.len()),
        };
        if script.descriptors.is_empty() {
            return Ok(descriptors);
        }
        let size = |ty| vk::DescriptorPoolSize {
            ty,
            descriptor_count: script.descriptors.iter().filter(|descriptor| descriptor.kind == ty).count() as u32,
        };
        let sizes: Vec<_> = [vk::DescriptorType::STORAGE_BUFFER, vk::DescriptorType::UNIFORM_BUFFER]
            .map(size)
            .into_iter()
            .filter(|size| size.descriptor_count > 0)
            .collect();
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
}

/// Shifts take one byte for each binding, as `glsl/lib/binding.glsl` reads them.
fn set_shift(shifts: &mut [u32], binding: u32, words: u32) {
    let (word, bit) = (&mut shifts[binding as usize / 4], binding % 4 * 8);
    *word = *word & !(0xff << bit) | words << bit;
}
