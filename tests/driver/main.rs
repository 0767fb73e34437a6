//! Guards the driver matrix of `.ci/run` against a setting that silently selects nothing.

use ashsift::raw::ash::vk;
use ashsift::{Capabilities, Gpu};
use ashsift_support as support;

fn subgroup_width(gpu: &Gpu) -> u32 {
    let handles = gpu.raw_handles();
    let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
    // SAFETY: the instance is for Vulkan 1.1, and the device is its own.
    unsafe { handles.instance.get_physical_device_properties2(handles.physical_device, &mut properties) };
    subgroup.subgroup_size
}

/// `ASHSIFT_EXPECT` lists what must hold, such as `llvmpipe width=4` or `floor`.
#[test]
#[ignore = "needs ASHSIFT_EXPECT"]
fn tests_get_the_expected_device() {
    let expected = std::env::var("ASHSIFT_EXPECT").expect("set ASHSIFT_EXPECT");
    support::with_gpu(|gpu| {
        let capabilities = gpu.capabilities();
        let limits = if capabilities.lowered_to(Capabilities::floor()) == capabilities { "floor" } else { "native" };
        let found = format!("{} width={} {limits}", gpu.name(), subgroup_width(gpu));
        println!("{found}");
        for word in expected.split(' ') {
            assert!(found.split(' ').any(|found| found == word), "expected {word:?}, but tests run on: {found}");
        }
    });
}
