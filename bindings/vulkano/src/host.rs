//! A vulkano device, under the validation layers if they are installed.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use vulkano::VulkanLibrary;
use vulkano::buffer::{Buffer, BufferContents, BufferCreateInfo, BufferUsage, Subbuffer};
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::device::{Device, DeviceCreateInfo, Queue, QueueCreateInfo, QueueFlags};
use vulkano::instance::debug::{
    DebugUtilsMessageType, DebugUtilsMessenger, DebugUtilsMessengerCallback, DebugUtilsMessengerCreateInfo,
    ValidationFeatureEnable,
};
use vulkano::instance::{Instance, InstanceCreateFlags, InstanceCreateInfo};
use vulkano::memory::allocator::{AllocationCreateInfo, MemoryTypeFilter, StandardMemoryAllocator};

const LAYER: &str = "VK_LAYER_KHRONOS_validation";

pub type Messages = Arc<Mutex<Vec<String>>>;

pub struct Host {
    pub queue: Arc<Queue>,
    pub memory: Arc<StandardMemoryAllocator>,
    pub commands: Arc<StandardCommandBufferAllocator>,
    /// Last, so that it hears of the device's teardown.
    messenger: Option<DebugUtilsMessenger>,
}

impl Host {
    pub fn new(messages: &Messages) -> Result<Self> {
        let library = VulkanLibrary::new().context("there is no Vulkan loader; scripts/setup.sh installs one")?;
        let validate = library.layer_properties()?.any(|layer| layer.name() == LAYER);
        let mut info = InstanceCreateInfo { flags: InstanceCreateFlags::ENUMERATE_PORTABILITY, ..Default::default() };
        if validate {
            info.enabled_layers.push(LAYER.into());
            info.enabled_extensions.ext_debug_utils = true;
            info.enabled_extensions.ext_validation_features = true;
            info.enabled_validation_features.push(ValidationFeatureEnable::SynchronizationValidation);
        }
        let instance =
            Instance::new(library, info).context("there is no usable Vulkan driver; scripts/setup.sh installs one")?;
        let messenger = validate.then(|| listen(&instance, messages.clone())).transpose()?;

        let with_family = |physical: Arc<PhysicalDevice>| {
            let mut families = physical.queue_family_properties().iter();
            let family =
                families.position(|own| own.queue_flags.contains(QueueFlags::GRAPHICS | QueueFlags::COMPUTE))?;
            Some((physical, family as u32))
        };
        let (physical, queue_family_index) = (instance.enumerate_physical_devices()?.filter_map(with_family))
            .min_by_key(|(physical, _)| physical.properties().device_type == PhysicalDeviceType::Cpu)
            .context("no Vulkan device can draw and compute; scripts/setup.sh installs one")?;
        let queue_create_infos = vec![QueueCreateInfo { queue_family_index, ..Default::default() }];
        let (device, mut queues) =
            Device::new(physical, DeviceCreateInfo { queue_create_infos, ..Default::default() })?;
        Ok(Self {
            queue: queues.next().context("the device has no queue")?,
            memory: Arc::new(StandardMemoryAllocator::new_default(device.clone())),
            commands: Arc::new(StandardCommandBufferAllocator::new(device, Default::default())),
            messenger,
        })
    }

    pub fn is_validated(&self) -> bool {
        self.messenger.is_some()
    }

    /// A buffer that the host can read.
    pub fn buffer<T: BufferContents>(&self, values: Vec<T>, usage: BufferUsage) -> Result<Subbuffer<[T]>> {
        let info = BufferCreateInfo { usage, ..Default::default() };
        let memory =
            AllocationCreateInfo { memory_type_filter: MemoryTypeFilter::HOST_RANDOM_ACCESS, ..Default::default() };
        Ok(Buffer::from_iter(self.memory.clone(), info, memory, values)?)
    }
}

fn listen(instance: &Arc<Instance>, messages: Messages) -> Result<DebugUtilsMessenger> {
    // SAFETY: the callback calls no Vulkan function.
    let callback = unsafe {
        DebugUtilsMessengerCallback::new(move |_, _, data| {
            messages.lock().expect("nothing panics with the lock").push(data.message.into());
        })
    };
    let message_type = DebugUtilsMessageType::VALIDATION | DebugUtilsMessageType::PERFORMANCE;
    let info = DebugUtilsMessengerCreateInfo { message_type, ..DebugUtilsMessengerCreateInfo::user_callback(callback) };
    Ok(DebugUtilsMessenger::new(instance.clone(), info)?)
}
