//! A job's descriptor sets, and the push constants that go with them.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::script::{Descriptor, Script};
use crate::error::Result;
use crate::gpu::{Check, Device, Owned};

pub(super) struct Descriptors {
    /// `None` if the program has no descriptor. Destroying it frees the sets.
    pool: Option<Owned<vk::DescriptorPool>>,
    pub sets: Vec<vk::DescriptorSet>,
    /// The script's push constants, with the shifts filled in.
    pub push_words: Vec<u32>,
    /// One of each for every descriptor of the script, kept so that rebinding allocates nothing.
    infos: Vec<vk::DescriptorBufferInfo>,
    writes: Vec<vk::WriteDescriptorSet<'static>>,
}

impl Descriptors {
    pub fn new(device: &Arc<Device>, script: &Script, name: &str) -> Result<Self> {
        let infos = vec![vk::DescriptorBufferInfo::default(); script.descriptors.len()];
        let mut descriptors =
            Self { pool: None, sets: Vec::new(), push_words: script.push_words.clone(), infos, writes: Vec::new() };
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

        let write = |descriptor: &Descriptor| {
            vk::WriteDescriptorSet::default()
                .dst_set(descriptors.sets[descriptor.set])
                .dst_binding(descriptor.binding)
                .descriptor_type(descriptor.kind)
                .descriptor_count(1)
        };
        descriptors.writes = script.descriptors.iter().map(write).collect();
        Ok(descriptors)
    }

    /// Points the script's descriptors in `which` into `buffer`, where their home starts at `base`.
    ///
    /// # Safety
    /// No submission that uses the sets is pending, and the buffer holds their ranges and has
    /// their usage.
    pub unsafe fn point(
        &mut self,
        script: &Script,
        which: Range<usize>,
        buffer: vk::Buffer,
        base: u64,
        alignment: u64,
    ) {
        let Some(pool) = self.pool.as_ref().filter(|_| !which.is_empty()) else { return };
        let (infos, writes) = (&mut self.infos[which.clone()], &mut self.writes[which.clone()]);
        for ((descriptor, info), write) in script.descriptors[which].iter().zip(infos).zip(&mut *writes) {
            let start = base + descriptor.offset;
            let mut lead = 0;
            if let Some(shifts) = descriptor.shifts {
                lead = start & (alignment - 1);
                let (word, bit) =
                    (&mut self.push_words[shifts + descriptor.binding as usize / 4], descriptor.binding % 4 * 8);
                *word = *word & !(0xff << bit) | (lead as u32 / 4) << bit;
            }
            *info = vk::DescriptorBufferInfo { buffer, offset: start - lead, range: lead + descriptor.bytes };
            write.p_buffer_info = info;
        }
        // SAFETY: each write points to its info, whose offset is aligned and whose range the
        // planner cut to the device's limit. The caller promises the rest.
        unsafe { pool.device.raw.update_descriptor_sets(writes, &[]) };
    }
}
