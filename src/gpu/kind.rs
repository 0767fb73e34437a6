//! Chooses a column of the tuning table from what a device reports. Its name has no say.

use ash::vk;

use crate::tuning::{DeviceKind, Tuning};

const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;
/// With a device of the CPU type, SwiftShader.
const GOOGLE: u32 = 0x1ae0;

/// What decides the default settings.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reported {
    pub vendor: u32,
    pub is_cpu: bool,
    pub subgroup_size: u32,
    pub shared_bytes: u32,
    /// Zeros unless the device has `VK_NV_shader_sm_builtins`.
    pub multiprocessors: u32,
    pub warps_of_each: u32,
}

impl Reported {
    pub fn of(properties: &vk::PhysicalDeviceProperties) -> Self {
        Self {
            vendor: properties.vendor_id,
            is_cpu: properties.device_type == vk::PhysicalDeviceType::CPU,
            shared_bytes: properties.limits.max_compute_shared_memory_size,
            ..Self::default()
        }
    }

    pub fn is_swiftshader(self) -> bool {
        self.is_cpu && self.vendor == GOOGLE
    }

    fn kind(self) -> DeviceKind {
        let is_roomy = self.subgroup_size >= 16 && self.shared_bytes >= 32 << 10;
        if self.is_cpu {
            DeviceKind::Software
        } else if self.multiprocessors >= 100 && self.warps_of_each >= 64 {
            // NVIDIA's cards for graphics have 48 warps, or fewer multiprocessors.
            DeviceKind::Hopper
        } else if is_roomy && [NVIDIA, AMD, INTEL].contains(&self.vendor) {
            DeviceKind::Desktop
        } else {
            DeviceKind::Other
        }
    }

    pub fn tuning(self) -> Tuning {
        if self.is_swiftshader() { Tuning::of_swiftshader() } else { Tuning::of(self.kind()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kind_follows_from_the_vendor_and_the_size() {
        let kind = |vendor, subgroup_size, shared_kib: u32, [multiprocessors, warps_of_each]: [u32; 2]| {
            let shared_bytes = shared_kib << 10;
            Reported { vendor, is_cpu: false, subgroup_size, shared_bytes, multiprocessors, warps_of_each }.kind()
        };
        assert_eq!(kind(NVIDIA, 32, 48, [132, 64]), DeviceKind::Hopper);
        assert_eq!(kind(NVIDIA, 32, 48, [128, 48]), DeviceKind::Desktop);
        assert_eq!(kind(NVIDIA, 32, 48, [28, 64]), DeviceKind::Desktop);
        assert_eq!(kind(AMD, 64, 64, [0, 0]), DeviceKind::Desktop);
        assert_eq!(kind(INTEL, 32, 16, [0, 0]), DeviceKind::Other);
        assert_eq!(kind(0x106b, 32, 32, [0, 0]), DeviceKind::Other);
        assert_eq!(Reported { vendor: INTEL, is_cpu: true, ..Reported::default() }.kind(), DeviceKind::Software);
    }
}
