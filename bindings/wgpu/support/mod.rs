//! What the tests, the example and the benchmark share: a wgpu device, and what validation says about it.

#![allow(dead_code, reason = "each of them uses a part")]

use std::sync::Mutex;

use anyhow::{Context as _, Result, ensure};
use bytemuck::Pod;
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, InstanceFlags};

static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// wgpu passes the validation layers' messages to the `log` crate.
struct Collector;

impl log::Log for Collector {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let text = record.args().to_string();
        // The loader also warns and errs, of drivers that have no device here.
        let is_validation = text.starts_with("VALIDATION") || text.starts_with("PERFORMANCE");
        // wgpu marks its shaders' source as WGSL, which old layers such as 1.3.239 have not heard of.
        let is_about_wgsl = text.ends_with("Invalid source language operand: 10");
        // Nor do they know all the structures with which wgpu queries a newer driver.
        let is_about_new_structure = text.contains("unknown VkStructureType");
        if is_validation && !is_about_wgsl && !is_about_new_structure || record.target().starts_with("ashsift") {
            MESSAGES.lock().expect("nothing panics with the lock").push(text);
        }
    }

    fn flush(&self) {}
}

/// The warnings and errors of the validation layers and of ashsift since the last call.
pub fn take_messages() -> Vec<String> {
    std::mem::take(&mut MESSAGES.lock().expect("nothing panics with the lock"))
}

pub fn check_no_messages() -> Result<()> {
    let messages = take_messages();
    ensure!(messages.is_empty(), "validation reported:\n{}", messages.join("\n"));
    Ok(())
}

/// The fastest Vulkan adapter. `validate` turns on the layers with their synchronization checks, if they are installed.
pub fn adapter(validate: bool) -> Result<wgpu::Adapter> {
    _ = log::set_logger(&Collector);
    log::set_max_level(log::LevelFilter::Warn);
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        flags: if validate { InstanceFlags::debugging() } else { InstanceFlags::empty() },
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let power_preference = wgpu::PowerPreference::HighPerformance;
    pollster::block_on(
        instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }),
    )
    .context("wgpu found no Vulkan device; scripts/setup.sh installs one")
}

/// wgpu does without them in silence.
pub fn has_validation_layers() -> Result<bool> {
    // SAFETY: the loader is the system's own, and outlives the call.
    let layers = unsafe { ashsift::raw::ash::Entry::load()?.enumerate_instance_layer_properties() }?;
    Ok(layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation")))
}

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Host {
    pub fn new(
        adapter: &wgpu::Adapter,
        required_features: wgpu::Features,
        required_limits: wgpu::Limits,
    ) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self { device, queue })
    }

    /// A buffer that nothing has written yet.
    pub fn buffer(&self, words: usize, usage: BufferUsages) -> wgpu::Buffer {
        let size = 4 * words as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    pub fn upload(&self, words: &[u32], usage: BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(words);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// A command buffer of wgpu's own.
    pub fn encode(&self, commands: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::CommandBuffer {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        commands(&mut encoder);
        encoder.finish()
    }

    pub fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// Waits for all that has been submitted.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let copy = self.buffer(buffer.size() as usize / 4, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        self.queue.submit([self.encode(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None))]);
        copy.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        Ok(bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..)?))
    }
}
