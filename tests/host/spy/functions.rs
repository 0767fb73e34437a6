//! The functions that stand in for Vulkan's.

use std::ffi::{CStr, c_char, c_void};

use ash::vk;

use super::{Barrier, Call, Watched};

type Callbacks<'a> = *const vk::AllocationCallbacks<'a>;

/// The spy's version of a function, if it has one.
pub fn named(name: &CStr) -> vk::PFN_vkVoidFunction {
    let name = name.to_str().ok()?;
    [physical_device, objects, fallible, commands, special].iter().find_map(|group| group(name))
}

/// Defines a function that finds stand-ins by name. In each body, `$spy` is the device's `Watched`.
macro_rules! stand_ins {
    ($group:ident, $spy:ident: $($name:ident($first:ident: $first_type:ty $(, $argument:ident: $type:ty)*) $(-> $result:ty)? $body:block)*) => {
        fn $group(name: &str) -> vk::PFN_vkVoidFunction {
            $(if name == stringify!($name) {
                unsafe extern "system" fn stand_in($first: $first_type $(, $argument: $type)*) $(-> $result)? {
                    let $spy = Watched::of($first);
                    #[allow(unused_unsafe, reason = "not every body calls Vulkan")]
                    // SAFETY: the arguments are valid for the real function, which they go on to.
                    unsafe { $body }
                }
                // SAFETY: whoever loads a function casts it back to the type that its name has.
                return Some(unsafe { std::mem::transmute::<*const (), unsafe extern "system" fn()>(stand_in as *const ()) });
            })*
            None
        }
    };
}

stand_ins! { physical_device, spy:
    vkGetPhysicalDeviceProperties(physical: vk::PhysicalDevice, properties: *mut vk::PhysicalDeviceProperties) {
        *properties = spy.instance.get_physical_device_properties(physical);
        spy.state().disguise.properties.inspect(|change| change(&mut *properties));
    }
    vkGetPhysicalDeviceProperties2(physical: vk::PhysicalDevice, chain: *mut vk::PhysicalDeviceProperties2<'_>) {
        spy.instance.get_physical_device_properties2(physical, &mut *chain);
        let mut link = chain.cast::<vk::BaseOutStructure<'_>>();
        while !link.is_null() {
            if (*link).s_type == vk::StructureType::PHYSICAL_DEVICE_SUBGROUP_PROPERTIES {
                spy.state().disguise.subgroups.inspect(|change| change(&mut *link.cast()));
            }
            if (*link).s_type == vk::StructureType::PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES
                && let Some(bytes) = spy.state().disguise.max_buffer_size
            {
                (*link.cast::<vk::PhysicalDeviceMaintenance4Properties<'_>>()).max_buffer_size = bytes;
            }
            link = (*link).p_next;
        }
    }
    vkGetPhysicalDeviceQueueFamilyProperties(
        physical: vk::PhysicalDevice, count: *mut u32, families: *mut vk::QueueFamilyProperties
    ) {
        (spy.instance.fp_v1_0().get_physical_device_queue_family_properties)(physical, count, families);
        if let Some(change) = spy.state().disguise.families.filter(|_| !families.is_null()) {
            std::slice::from_raw_parts_mut(families, *count as usize).iter_mut().for_each(change);
        }
    }
}

/// Pairs of functions that create and destroy an object in the usual way.
macro_rules! objects {
    ($($object:ident, $info:ident: $create_name:ident $create:ident, $destroy_name:ident $destroy:ident;)*) => {
        stand_ins! { objects, spy: $(
            $create_name(
                device: vk::Device, info: *const vk::$info<'_>, callbacks: Callbacks<'_>, created: *mut vk::$object
            ) -> vk::Result {
                let real = || (spy.device.fp_v1_0().$create)(device, info, callbacks, created);
                spy.create(stringify!($create_name), created, 0, real)
            }
            $destroy_name(device: vk::Device, object: vk::$object, callbacks: Callbacks<'_>) {
                spy.forget(object);
                (spy.device.fp_v1_0().$destroy)(device, object, callbacks);
            }
        )*}
    };
}

objects! {
    Buffer, BufferCreateInfo: vkCreateBuffer create_buffer, vkDestroyBuffer destroy_buffer;
    CommandPool, CommandPoolCreateInfo:
        vkCreateCommandPool create_command_pool, vkDestroyCommandPool destroy_command_pool;
    DescriptorPool, DescriptorPoolCreateInfo:
        vkCreateDescriptorPool create_descriptor_pool, vkDestroyDescriptorPool destroy_descriptor_pool;
    DescriptorSetLayout, DescriptorSetLayoutCreateInfo:
        vkCreateDescriptorSetLayout create_descriptor_set_layout,
        vkDestroyDescriptorSetLayout destroy_descriptor_set_layout;
    Fence, FenceCreateInfo: vkCreateFence create_fence, vkDestroyFence destroy_fence;
    PipelineLayout, PipelineLayoutCreateInfo:
        vkCreatePipelineLayout create_pipeline_layout, vkDestroyPipelineLayout destroy_pipeline_layout;
    QueryPool, QueryPoolCreateInfo: vkCreateQueryPool create_query_pool, vkDestroyQueryPool destroy_query_pool;
    ShaderModule, ShaderModuleCreateInfo:
        vkCreateShaderModule create_shader_module, vkDestroyShaderModule destroy_shader_module;
}

/// Functions that can fail, and are otherwise only passed on.
macro_rules! fallible {
    ($($name:ident $real:ident($($argument:ident: $type:ty),*);)*) => {
        stand_ins! { fallible, spy: $(
            $name($($argument: $type),*) -> vk::Result {
                spy.fallible(stringify!($name), || (spy.device.fp_v1_0().$real)($($argument),*))
            }
        )*}
    };
}

fallible! {
    vkAllocateCommandBuffers allocate_command_buffers(
        device: vk::Device, info: *const vk::CommandBufferAllocateInfo<'_>, made: *mut vk::CommandBuffer
    );
    vkAllocateDescriptorSets allocate_descriptor_sets(
        device: vk::Device, info: *const vk::DescriptorSetAllocateInfo<'_>, made: *mut vk::DescriptorSet
    );
    vkBeginCommandBuffer begin_command_buffer(commands: vk::CommandBuffer, info: *const vk::CommandBufferBeginInfo<'_>);
    vkBindBufferMemory bind_buffer_memory(device: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, at: u64);
    vkEndCommandBuffer end_command_buffer(commands: vk::CommandBuffer);
    vkMapMemory map_memory(
        device: vk::Device, memory: vk::DeviceMemory, at: u64, bytes: u64, flags: vk::MemoryMapFlags, to: *mut *mut c_void
    );
    vkResetCommandPool reset_command_pool(device: vk::Device, pool: vk::CommandPool, flags: vk::CommandPoolResetFlags);
    vkResetFences reset_fences(device: vk::Device, count: u32, fences: *const vk::Fence);
}

stand_ins! { commands, spy:
    vkCmdPipelineBarrier(
        commands: vk::CommandBuffer, from: vk::PipelineStageFlags, to: vk::PipelineStageFlags, flags: vk::DependencyFlags,
        global_count: u32, global: *const vk::MemoryBarrier<'_>,
        buffer_count: u32, buffers: *const vk::BufferMemoryBarrier<'_>,
        image_count: u32, images: *const vk::ImageMemoryBarrier<'_>
    ) {
        assert!(global_count <= 1 && buffer_count + image_count == 0, "the spy knows only one global barrier");
        let memory = if global_count == 1 { *global } else { vk::MemoryBarrier::default() };
        spy.note(Call::Barrier(Barrier { from: (from, memory.src_access_mask), to: (to, memory.dst_access_mask) }));
        (spy.device.fp_v1_0().cmd_pipeline_barrier)(commands, from, to, flags, global_count, global, 0, buffers, 0, images);
    }
    vkCmdDispatch(commands: vk::CommandBuffer, x: u32, y: u32, z: u32) {
        spy.note(Call::Dispatch);
        spy.device.cmd_dispatch(commands, x, y, z);
    }
    vkCmdDispatchIndirect(commands: vk::CommandBuffer, buffer: vk::Buffer, offset: u64) {
        spy.note(Call::Dispatch);
        spy.device.cmd_dispatch_indirect(commands, buffer, offset);
    }
    vkCmdBeginDebugUtilsLabelEXT(commands: vk::CommandBuffer, label: *const vk::DebugUtilsLabelEXT<'_>) {
        spy.note_text((*label).label_name_as_c_str(), Call::BeginLabel);
        (spy.debug_utils.cmd_begin_debug_utils_label_ext)(commands, label);
    }
    vkCmdEndDebugUtilsLabelEXT(commands: vk::CommandBuffer) {
        spy.note(Call::EndLabel);
        (spy.debug_utils.cmd_end_debug_utils_label_ext)(commands);
    }
}

stand_ins! { special, spy:
    vkGetDeviceProcAddr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
        named(CStr::from_ptr(name)).or_else(|| spy.instance.get_device_proc_addr(device, name))
    }
    vkAllocateMemory(
        device: vk::Device, info: *const vk::MemoryAllocateInfo<'_>, callbacks: Callbacks<'_>, made: *mut vk::DeviceMemory
    ) -> vk::Result {
        let real = || (spy.device.fp_v1_0().allocate_memory)(device, info, callbacks, made);
        spy.create("vkAllocateMemory", made, (*info).allocation_size, real)
    }
    vkFreeMemory(device: vk::Device, memory: vk::DeviceMemory, callbacks: Callbacks<'_>) {
        spy.forget(memory);
        (spy.device.fp_v1_0().free_memory)(device, memory, callbacks);
    }
    vkCreateComputePipelines(
        device: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::ComputePipelineCreateInfo<'_>,
        callbacks: Callbacks<'_>, made: *mut vk::Pipeline
    ) -> vk::Result {
        assert_eq!(count, 1, "the spy knows only one pipeline at a time");
        spy.note(Call::Pipeline(cache));
        *made = vk::Pipeline::null();
        let real = || (spy.device.fp_v1_0().create_compute_pipelines)(device, cache, count, infos, callbacks, made);
        spy.create("vkCreateComputePipelines", made, 0, real)
    }
    vkDestroyPipeline(device: vk::Device, pipeline: vk::Pipeline, callbacks: Callbacks<'_>) {
        spy.forget(pipeline);
        (spy.device.fp_v1_0().destroy_pipeline)(device, pipeline, callbacks);
    }
    vkUpdateDescriptorSets(
        device: vk::Device, write_count: u32, writes: *const vk::WriteDescriptorSet<'_>,
        copy_count: u32, copies: *const vk::CopyDescriptorSet<'_>
    ) {
        spy.note(Call::UpdateDescriptors);
        (spy.device.fp_v1_0().update_descriptor_sets)(device, write_count, writes, copy_count, copies);
    }
    vkSetDebugUtilsObjectNameEXT(device: vk::Device, info: *const vk::DebugUtilsObjectNameInfoEXT<'_>) -> vk::Result {
        spy.note_text((*info).object_name_as_c_str(), |name| Call::Name((*info).object_type, name));
        spy.fallible("vkSetDebugUtilsObjectNameEXT", || (spy.debug_utils.set_debug_utils_object_name_ext)(device, info))
    }
    vkQueueSubmit(queue: vk::Queue, count: u32, info: *const vk::SubmitInfo<'_>, fence: vk::Fence) -> vk::Result {
        assert_eq!(count, 1, "the spy knows only one batch at a time");
        let commands = std::slice::from_raw_parts((*info).p_command_buffers, (*info).command_buffer_count as usize);
        spy.fallible("vkQueueSubmit", || spy.submit(queue, commands, fence))
    }
    vkWaitForFences(device: vk::Device, count: u32, fences: *const vk::Fence, all: u32, timeout: u64) -> vk::Result {
        let real = || (spy.device.fp_v1_0().wait_for_fences)(device, count, fences, all, timeout);
        spy.fallible("vkWaitForFences", || spy.wait(timeout, real))
    }
    vkDeviceWaitIdle(device: vk::Device) -> vk::Result {
        spy.forbid("vkDeviceWaitIdle")
    }
    vkQueueWaitIdle(queue: vk::Queue) -> vk::Result {
        spy.forbid("vkQueueWaitIdle")
    }
    vkDestroyDevice(device: vk::Device, _callbacks: Callbacks<'_>) {
        let _ = spy.forbid("vkDestroyDevice");
    }
    vkDestroyPipelineCache(device: vk::Device, _cache: vk::PipelineCache, _callbacks: Callbacks<'_>) {
        let _ = spy.forbid("vkDestroyPipelineCache");
    }
}
