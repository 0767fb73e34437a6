//! The samplers of images that come with none. A device may allow only 4,000, so all jobs share these.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::{Device, Owned, lock};
use crate::error::Result;

/// The nearest and the linear one, in the order of `VkFilter`.
pub(crate) type SamplerPair = Arc<[Owned<vk::Sampler>; 2]>;

#[derive(Default)]
pub(super) struct Samplers(Mutex<Option<SamplerPair>>);

impl Samplers {
    pub fn get(&self, device: &Arc<Device>) -> Result<SamplerPair> {
        let mut known = lock(&self.0);
        if let Some(pair) = &*known {
            return Ok(pair.clone());
        }
        let make = |filter, between_levels| {
            let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
            let info =
                vk::SamplerCreateInfo::default().min_filter(filter).mag_filter(filter).mipmap_mode(between_levels);
            let info = info.address_mode_u(edge).address_mode_v(edge).address_mode_w(edge).max_lod(vk::LOD_CLAMP_NONE);
            // SAFETY: it asks for nothing optional.
            device.own(unsafe { device.raw.create_sampler(&info, None) }, "sampler")
        };
        let nearest = make(vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST)?;
        Ok(known.insert(Arc::new([nearest, make(vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR)?])).clone())
    }
}
