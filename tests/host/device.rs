//! Which devices can be lent, and what else can come with them.

use ash::vk;
use ashsift::raw::DeviceOptions;
use ashsift::{Error, Features, Gpu, HeadlessOptions};

use crate::host::{Host, with_host};
use crate::spy::{Call, Disguise};
use crate::support::{assert_refused, messages_of};
use crate::work::{Arena, Relay, Sift};

#[test]
fn a_plain_device_needs_no_feature_extension_or_queue() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new());
        let arena = Arena::new(host, 1);
        host.run(&mut Sift::new(&gpu).job(&arena));
        arena.assert_sifted(Sift::LEN);
        assert_eq!(gpu.stats().submissions, 0);
    });
}

#[test]
fn without_a_queue_buffers_still_work_and_submitting_is_refused() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new());
        let (source, target) = (gpu.upload(&[1, 2, 3, 4]).unwrap(), gpu.buffer(4).unwrap());
        let mut job = Relay::new(&gpu).unwrap().job(&source, &target);
        assert!(matches!(job.run(), Err(Error::NoQueue)));
        assert_eq!(target.read().unwrap(), [0; 4]);
        host.run(&mut job);
        assert_eq!(target.read().unwrap(), [1, 2, 3, 4]);
    });
}

#[test]
fn float_controls_come_with_vulkan_1_2() {
    with_host(|host| assert_eq!(host.gpu(DeviceOptions::new().vulkan(1, 1)).features(), Features::empty()));
    let messages = messages_of(&HeadlessOptions::new().vulkan(1, 2), |owner| {
        for options in [DeviceOptions::new(), DeviceOptions::new().vulkan(1, 2).features(Features::empty())] {
            let own = owner.raw_handles();
            // SAFETY: the handles belong together, and their owner outlives the `Gpu`.
            let gpu =
                unsafe { Gpu::from_raw(own.instance, own.physical_device, own.device, own.queue_family, options) };
            let gpu = gpu.unwrap();
            assert_eq!(gpu.features(), Features::FLOAT_CONTROLS);
            Sift::new(&gpu);
        }
    });
    assert_eq!(messages, [""; 0]);
}

#[track_caller]
fn assert_unsupported(host: &Host, disguise: Disguise, reason: &str) {
    host.spy.disguise(disguise);
    let lent = host.lend(host.context.queue.family, DeviceOptions::new());
    assert!(matches!(lent, Err(Error::Unsupported { .. })), "{lent:?}");
    assert_refused(lent, &["cannot run ashsift", reason]);
}

#[test]
fn a_device_below_the_floor_is_refused_with_the_reason() {
    use vk::SubgroupFeatureFlags as Operations;

    let properties = |change| Disguise { properties: Some(change), ..Disguise::default() };
    let subgroups = |change| Disguise { subgroups: Some(change), ..Disguise::default() };
    let cases = [
        (properties(|device| device.api_version = vk::API_VERSION_1_0), "Vulkan 1.0, and 1.1 is needed"),
        (properties(|device| device.limits.max_per_stage_descriptor_storage_buffers = 15), "15 storage buffers"),
        (subgroups(|has| has.supported_stages = vk::ShaderStageFlags::FRAGMENT), "no subgroup operations in compute"),
        (subgroups(|has| has.supported_operations &= !Operations::BALLOT), "BALLOT"),
        (subgroups(|has| has.supported_operations &= !Operations::ARITHMETIC), "ARITHMETIC"),
    ];
    with_host(|host| cases.into_iter().for_each(|(disguise, reason)| assert_unsupported(host, disguise, reason)));
}

#[test]
fn a_device_exactly_at_the_floor_works() {
    let lower = |device: &mut vk::PhysicalDeviceProperties| {
        device.api_version = vk::API_VERSION_1_1;
        device.limits.max_per_stage_descriptor_storage_buffers = 16;
        device.limits.max_compute_work_group_invocations = 128;
        device.limits.max_compute_shared_memory_size = 16 << 10;
        device.limits.min_storage_buffer_offset_alignment = 256;
        device.limits.max_push_constants_size = 128;
    };
    with_host(|host| {
        host.spy.disguise(Disguise { properties: Some(lower), ..Disguise::default() });
        let gpu = host.gpu(DeviceOptions::new());
        assert_eq!((gpu.capabilities().invocations(), gpu.capabilities().storage_buffers()), (128, 16));
        let arena = Arena::new(host, 2);
        host.run(&mut Sift::new(&gpu).job(&arena));
        arena.assert_sifted(Sift::LEN);
    });
}

#[test]
fn no_buffer_exceeds_the_devices_limit_even_if_an_allocation_could() {
    with_host(|host| {
        host.spy.disguise(Disguise { max_buffer_size: Some(1 << 20), ..Disguise::default() });
        assert_refused(host.gpu(DeviceOptions::new()).buffer::<u8>((1 << 20) + 1), &["at most 1048576 bytes"]);
    });
}

#[test]
fn a_queue_family_that_is_missing_or_cannot_compute_is_refused() {
    with_host(|host| {
        assert_refused(host.lend(99, DeviceOptions::new()), &["queue family 99", "has only"]);
        let families =
            Some((|family| family.queue_flags = vk::QueueFlags::TRANSFER) as fn(&mut vk::QueueFamilyProperties));
        host.spy.disguise(Disguise { families, ..Disguise::default() });
        assert_refused(host.lend(0, DeviceOptions::new()), &["queue family 0", "cannot compute", "TRANSFER"]);
    });
}

#[test]
fn every_pipeline_goes_through_the_hosts_cache() {
    with_host(|host| {
        // SAFETY: the default description is valid.
        let created = unsafe { host.context.device.create_pipeline_cache(&Default::default(), None) };
        let cache = host.context.own(created, ash::Device::destroy_pipeline_cache).unwrap();
        let lending = DeviceOptions::new().pipeline_cache(cache.handle);
        for (options, want) in [(lending, cache.handle), (DeviceOptions::new(), vk::PipelineCache::null())] {
            let gpu = host.gpu(options);
            let mut calls = host.spy.listen(|| drop(Sift::new(&gpu)));
            calls.retain(|call| matches!(call, Call::Pipeline(_)));
            assert!(calls.len() > 1);
            assert_eq!(calls, vec![Call::Pipeline(want); gpu.stats().pipelines_created as usize]);
        }
    });
}

#[test]
fn the_host_can_use_a_buffer_of_ashsifts_through_its_handle() {
    with_host(|host| {
        let gpu = host.gpu(host.queue());
        assert_eq!(gpu.raw_handles().device.handle(), host.context.device.handle());
        let buffer = gpu.upload(&[1u32, 2, 3, 4]).unwrap();
        let (handle, offset) = buffer.slice(1..).unwrap().raw_handle();
        let fill = |commands| {
            // SAFETY: the bytes lie in the buffer, which is a transfer target.
            unsafe { host.context.device.cmd_fill_buffer(commands, handle, offset, 8, 9) };
            Ok(())
        };
        let mut commands = host.commands();
        commands.start(fill).unwrap();
        assert_eq!(buffer.read().unwrap(), [1, 9, 9, 4]);
        commands.wait().unwrap();
    });
}
