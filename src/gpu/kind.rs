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
    pub driver: vk::DriverId,
    pub driver_version: u32,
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
            driver_version: properties.driver_version,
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
        match self.kind() {
            DeviceKind::Software if self.is_swiftshader() => Tuning::of_swiftshader(),
            // Measured on 22.3, which reports 0.0.1, and on 26.2.
            DeviceKind::Software if vk::api_version_major(self.driver_version) < 25 => Tuning::of_old_lavapipe(),
            DeviceKind::Desktop if self.driver != vk::DriverId::NVIDIA_PROPRIETARY => Tuning::of_other_desktops(),
            kind => Tuning::of(kind),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kind_follows_from_the_vendor_and_the_size() {
        let kind = |vendor, subgroup_size, shared_kib: u32, [multiprocessors, warps_of_each]: [u32; 2]| {
            let shared_bytes = shared_kib << 10;
            Reported { vendor, subgroup_size, shared_bytes, multiprocessors, warps_of_each, ..Reported::default() }
                .kind()
        };
        assert_eq!(kind(NVIDIA, 32, 48, [132, 64]), DeviceKind::Hopper);
        assert_eq!(kind(NVIDIA, 32, 48, [128, 48]), DeviceKind::Desktop);
        assert_eq!(kind(NVIDIA, 32, 48, [28, 64]), DeviceKind::Desktop);
        assert_eq!(kind(AMD, 64, 64, [0, 0]), DeviceKind::Desktop);
        assert_eq!(kind(INTEL, 32, 16, [0, 0]), DeviceKind::Other);
        assert_eq!(kind(0x106b, 32, 32, [0, 0]), DeviceKind::Other);
        assert_eq!(Reported { vendor: INTEL, is_cpu: true, ..Reported::default() }.kind(), DeviceKind::Software);
    }

    #[test]
    fn some_drivers_change_their_column() {
        let card = Reported { vendor: NVIDIA, subgroup_size: 32, shared_bytes: 48 << 10, ..Reported::default() };
        let keys = |driver| Reported { driver, ..card }.tuning().sort.keys;
        assert_eq!([vk::DriverId::NVIDIA_PROPRIETARY, vk::DriverId::MESA_NVK].map(keys), [17, 13]);
        let holds = |driver_version| Reported { is_cpu: true, driver_version, ..card }.tuning().scan.board_tiles > 0;
        assert_eq!([1, vk::make_api_version(0, 26, 2, 0)].map(holds), [true, false]);
    }
}
