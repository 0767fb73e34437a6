//! Chooses among the physical devices.

use ash::vk;

use super::loader::ADVICE;
use crate::error::{Error, Result};
use crate::gpu::Check;
use crate::gpu::limits::{Limits, name_of};

struct Candidate {
    name: String,
    kind: vk::PhysicalDeviceType,
    /// The queue family to use, or why the device cannot be used.
    family: Result<u32>,
}

/// The device that `wanted` names, or else the best one, with its queue family.
pub(super) fn choose(instance: &ash::Instance, wanted: Option<&str>) -> Result<(vk::PhysicalDevice, u32)> {
    // SAFETY: the instance is valid.
    let devices = match unsafe { instance.enumerate_physical_devices() } {
        // What the loader says when it has drivers, but none of them finds its hardware.
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        listed => listed.check("vkEnumeratePhysicalDevices")?,
    };
    let candidates: Vec<_> = devices.iter().map(|&physical| examine(instance, physical)).collect();
    let (index, family) = best(&candidates, wanted)?;
    Ok((devices[index], family))
}

fn examine(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Candidate {
    // SAFETY: the instance is for Vulkan 1.1, and listed this device.
    unsafe {
        let properties = instance.get_physical_device_properties(physical);
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family =
            families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE)).unwrap_or(0) as u32;
        Candidate {
            name: name_of(&properties),
            kind: properties.device_type,
            family: Limits::query(instance, physical, family).map(|_| family),
        }
    }
}

fn best(candidates: &[Candidate], wanted: Option<&str>) -> Result<(usize, u32)> {
    use vk::PhysicalDeviceType as Kind;
    const PREFERENCE: [Kind; 5] = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU, Kind::OTHER, Kind::CPU];

    let is_wanted = |index: usize, candidate: &Candidate| {
        wanted.is_none_or(|wanted| match wanted.parse::<usize>() {
            Ok(number) if number < candidates.len() => number == index,
            // A number such as 4090 is part of a name, but a digit is a mistaken index.
            Ok(0..10) => false,
            _ => {
                let name = candidate.name.to_lowercase();
                // lavapipe calls itself after the rasterizer beneath it.
                name.contains(&wanted.to_lowercase().replace("lavapipe", "llvmpipe"))
            }
        })
    };
    let usable = candidates.iter().enumerate().filter(|(index, candidate)| is_wanted(*index, candidate));
    let usable = usable.filter_map(|(index, candidate)| Some((index, *candidate.family.as_ref().ok()?)));
    let rank =
        |index: usize| PREFERENCE.iter().position(|kind| *kind == candidates[index].kind).unwrap_or(PREFERENCE.len());
    usable.min_by_key(|(index, _)| rank(*index)).ok_or_else(|| {
        let describe = |(index, candidate): (usize, &Candidate)| match &candidate.family {
            Ok(_) => format!("\n  {index}: {}", candidate.name),
            Err(reason) => format!("\n  {index}: {reason}"),
        };
        let list: String = candidates.iter().enumerate().map(describe).collect();
        let advice = ADVICE.driver;
        let reason = match wanted {
            _ if candidates.is_empty() => format!("no Vulkan device was found. {advice}"),
            Some(wanted) => format!("no usable Vulkan device matches {wanted:?}. There are:{list}"),
            None => format!("no usable Vulkan device was found. {advice} There are:{list}"),
        };
        Error::NoDevice { reason }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine() -> Vec<Candidate> {
        use vk::PhysicalDeviceType as Kind;
        let candidate = |name: &str, kind, family| Candidate { name: name.into(), kind, family };
        vec![
            candidate("llvmpipe (LLVM 15)", Kind::CPU, Ok(0)),
            candidate("Old", Kind::DISCRETE_GPU, Err(Error::unsupported("Old has Vulkan 1.0"))),
            candidate("Intel UHD", Kind::INTEGRATED_GPU, Ok(0)),
            candidate("GeForce RTX 4090", Kind::DISCRETE_GPU, Ok(2)),
        ]
    }

    #[test]
    fn prefers_a_usable_discrete_gpu_and_falls_back_to_software() {
        assert_eq!(best(&machine(), None).unwrap(), (3, 2));
        assert_eq!(best(&machine()[..3], None).unwrap(), (2, 0));
        assert_eq!(best(&machine()[..2], None).unwrap(), (0, 0));
    }

    #[test]
    fn a_choice_is_an_index_or_part_of_a_name() {
        for (wanted, index) in [("0", 0), ("2", 2), ("intel", 2), ("4090", 3), ("Lavapipe", 0)] {
            assert_eq!(best(&machine(), Some(wanted)).unwrap().0, index, "{wanted}");
        }
    }

    #[test]
    fn a_choice_that_cannot_be_met_lists_the_devices() {
        for wanted in ["radeon", "old", "1", "5"] {
            let message = best(&machine(), Some(wanted)).unwrap_err().to_string();
            assert!(message.contains("2: Intel UHD") && message.contains("1: Old has Vulkan 1.0"), "{message}");
        }
        assert!(best(&[], None).unwrap_err().to_string().contains(ADVICE.driver));
    }
}
