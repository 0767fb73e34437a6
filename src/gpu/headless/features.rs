//! Turns [`Features`] into the structures and extensions that create a device with them.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use crate::error::{Error, Result};
use crate::features::Features;
use crate::gpu::enabled::names_of;

/// The features that Vulkan 1.1 lacks, each group with its extension. All but the first are part of 1.2.
const EXTENSIONS: [(Features, &CStr); 7] = [
    (Features::FLOAT_ATOMICS, ext::shader_atomic_float::NAME),
    (Features::INT8.union(Features::FLOAT16), khr::shader_float16_int8::NAME),
    (Features::STORAGE_8BIT, khr::_8bit_storage::NAME),
    (Features::INT64_ATOMICS, khr::shader_atomic_int64::NAME),
    (Features::DEVICE_ADDRESSES, khr::buffer_device_address::NAME),
    (Features::SCALAR_LAYOUT, ext::scalar_block_layout::NAME),
    (Features::FLOAT_CONTROLS, khr::shader_float_controls::NAME),
];

#[derive(Default)]
pub(super) struct Structures {
    pub core: vk::PhysicalDeviceFeatures,
    small_types: vk::PhysicalDeviceShaderFloat16Int8Features<'static>,
    storage_8bit: vk::PhysicalDevice8BitStorageFeatures<'static>,
    storage_16bit: vk::PhysicalDevice16BitStorageFeatures<'static>,
    long_atomics: vk::PhysicalDeviceShaderAtomicInt64Features<'static>,
    float_atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    addresses: vk::PhysicalDeviceBufferDeviceAddressFeatures<'static>,
    scalar_layout: vk::PhysicalDeviceScalarBlockLayoutFeatures<'static>,
}

impl Structures {
    /// With these features on, and no other.
    pub fn of(features: Features) -> Self {
        let mut structures = Self::default();
        structures.switches().into_iter().for_each(|(own, switch)| *switch = features.contains(own).into());
        structures
    }

    fn switches(&mut self) -> [(Features, &mut vk::Bool32); 14] {
        [
            (Features::INT8, &mut self.small_types.shader_int8),
            (Features::INT16, &mut self.core.shader_int16),
            (Features::INT64, &mut self.core.shader_int64),
            (Features::FLOAT16, &mut self.small_types.shader_float16),
            (Features::FLOAT64, &mut self.core.shader_float64),
            (Features::STORAGE_8BIT, &mut self.storage_8bit.storage_buffer8_bit_access),
            (Features::STORAGE_16BIT, &mut self.storage_16bit.storage_buffer16_bit_access),
            (Features::INT64_ATOMICS, &mut self.long_atomics.shader_buffer_int64_atomics),
            (Features::FLOAT_ATOMICS, &mut self.float_atomics.shader_buffer_float32_atomics),
            (Features::FLOAT_ATOMICS, &mut self.float_atomics.shader_buffer_float32_atomic_add),
            (Features::DEVICE_ADDRESSES, &mut self.addresses.buffer_device_address),
            (Features::SCALAR_LAYOUT, &mut self.scalar_layout.scalar_block_layout),
            (Features::IMAGE_READ_WITHOUT_FORMAT, &mut self.core.shader_storage_image_read_without_format),
            (Features::IMAGE_WRITE_WITHOUT_FORMAT, &mut self.core.shader_storage_image_write_without_format),
        ]
    }

    /// The core's structure, followed by those that hold any of `features`. Call it once.
    pub fn chain(&mut self, features: Features) -> vk::PhysicalDeviceFeatures2<'_> {
        let links: [(Features, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 7] = [
            (Features::INT8 | Features::FLOAT16, &mut self.small_types),
            (Features::STORAGE_8BIT, &mut self.storage_8bit),
            (Features::STORAGE_16BIT, &mut self.storage_16bit),
            (Features::INT64_ATOMICS, &mut self.long_atomics),
            (Features::FLOAT_ATOMICS, &mut self.float_atomics),
            (Features::DEVICE_ADDRESSES, &mut self.addresses),
            (Features::SCALAR_LAYOUT, &mut self.scalar_layout),
        ];
        let first = vk::PhysicalDeviceFeatures2::default().features(self.core);
        links.into_iter().filter(|link| features.intersects(link.0)).fold(first, |chain, link| chain.push_next(link.1))
    }
}

/// Checks that the device called `name` has all that is `wanted`, for Vulkan 1.`minor`. Gives the features to
/// enable, which include float controls if it has those, and their extensions.
pub(super) fn choose(
    (instance, physical, name): (&ash::Instance, vk::PhysicalDevice, &str),
    is_listed: impl Fn(&CStr) -> bool,
    minor: u32,
    wanted: Features,
) -> Result<(Features, Vec<&'static CStr>)> {
    let (mut features, mut extensions) = (wanted | Features::FLOAT_CONTROLS, Vec::new());
    for (index, (group, extension)) in EXTENSIONS.into_iter().enumerate() {
        match (features.intersects(group) && (minor < 2 || index == 0), is_listed(extension)) {
            (true, true) => extensions.push(extension),
            (true, false) => features -= group,
            (false, _) => {}
        }
    }
    let mut supported = Structures::default();
    let mut chain = supported.chain(features);
    // SAFETY: each structure is part of the device's version, or of an extension that it listed.
    unsafe { instance.get_physical_device_features2(physical, &mut chain) };
    supported.core = chain.features;
    supported.switches().into_iter().filter(|(_, switch)| **switch == vk::FALSE).for_each(|(own, _)| features -= own);
    if features.contains(wanted) {
        return Ok((features, extensions));
    }
    Err(Error::unsupported(format!("{name} lacks the feature {}", names_of(wanted - features))))
}
