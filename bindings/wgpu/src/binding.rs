//! A wgpu buffer that is bound to an import, and how wgpu is told that raw commands will use it.

use std::ops::Range;
use std::pin::pin;
use std::task::{self, Poll, Waker};

use ashsift::raw::Span;
use ashsift::{BufferUsage, Error, Result};
use wgpu::BufferUsages;
use wgpu::hal::api::Vulkan;

const USAGES: [(BufferUsage, BufferUsages); 6] = [
    (BufferUsage::UNIFORM, BufferUsages::UNIFORM),
    (BufferUsage::INDIRECT, BufferUsages::INDIRECT),
    (BufferUsage::VERTEX, BufferUsages::VERTEX),
    (BufferUsage::INDEX, BufferUsages::INDEX),
    (BufferUsage::TRANSFER_SOURCE, BufferUsages::COPY_SRC),
    (BufferUsage::TRANSFER_TARGET, BufferUsages::COPY_DST),
];

/// What is wrong with a buffer, as the rest of a sentence that starts with it.
pub(crate) type Fault = String;

/// Bytes of a buffer, which it keeps alive.
#[derive(Debug, PartialEq)]
pub(crate) struct Binding {
    buffer: wgpu::Buffer,
    bytes: Range<u64>,
}

impl Binding {
    /// Checks that the slice's buffer has the `usage` that a graph needs.
    pub fn new(slice: wgpu::BufferSlice<'_>, usage: BufferUsage) -> Result<Self, Fault> {
        let needed = USAGES.iter().filter(|row| usage.contains(row.0)).map(|row| row.1).collect();
        // Whatever the graph does with it, it is announced as storage.
        let missing = BufferUsages::STORAGE.union(needed) - slice.buffer().usage();
        if !missing.is_empty() {
            let names: Vec<_> = missing.iter_names().map(|(name, _)| format!("BufferUsages::{name}")).collect();
            return Err(format!("was created without {}", names.join(" | ")));
        }
        Ok(Self { buffer: slice.buffer().clone(), bytes: slice.offset()..slice.offset() + slice.size() })
    }

    /// # Safety
    /// A job is recorded with the span only if this binding has been [announced](Announcer::announce) on the job's
    /// device just before, in the same submission.
    pub unsafe fn span(&self) -> Result<Span, Fault> {
        // SAFETY: the handle is only borrowed.
        let handle = unsafe { self.buffer.as_hal::<Vulkan>().map(|buffer| buffer.raw_handle()) };
        let handle = handle.ok_or("is destroyed, invalid or of another backend")?;
        // SAFETY: a slice lies within its buffer, and `new` checked the usage. wgpu has one queue, and gives each buffer
        // memory of its own. It refuses a submission with a mapped or destroyed buffer, and keeps the others until it ends.
        Ok(unsafe { Span::new(handle, self.bytes.start, self.bytes.end - self.bytes.start) })
    }
}

/// Tells wgpu of buffers, by dispatching no workgroups with them bound as writable storage.
///
/// wgpu then orders the buffers' other uses around that place, and zeroes the bytes that nothing has written yet.
/// `transition_resources` would do only the first, and the zeroing would come later and wipe the results.
#[derive(Clone, Debug)]
pub(crate) struct Announcer {
    pub device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
}

impl Announcer {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let source = "@group(0) @binding(0) var<storage, read_write> words: array<u32>;
            @compute @workgroup_size(1) fn main() { _ = &words; }";
        catch(device, "the device's limits allow no compute shader with a storage buffer", || {
            let (label, source) = (Some("ashsift"), wgpu::ShaderSource::Wgsl(source.into()));
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            Self { device: device.clone(), layout: pipeline.get_bind_group_layout(0), pipeline }
        })
        .map_err(Error::invalid)
    }

    /// Bind groups that between them cover the first `bytes` of `binding`, which may be more than the device lets one hold.
    pub fn windows(&self, binding: &Binding, bytes: u64) -> Result<Vec<wgpu::BindGroup>, Fault> {
        let limits = self.device.limits();
        let alignment = u64::from(limits.min_storage_buffer_offset_alignment);
        let width = (limits.max_storage_buffer_binding_size / alignment).max(1) * alignment;
        let (start, end) = (binding.bytes.start / alignment * alignment, binding.bytes.start + bytes);
        let window = |offset: u64| {
            let size = wgpu::BufferSize::new(width.min(end - offset));
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &binding.buffer, offset, size });
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("ashsift"),
                layout: &self.layout,
                entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
            })
        };
        let offsets = (start..end).step_by(usize::try_from(width).unwrap_or(usize::MAX));
        catch(&self.device, "was refused by wgpu", || offsets.map(window).collect())
    }

    pub fn announce<'a>(&self, windows: impl Iterator<Item = &'a wgpu::BindGroup>) -> wgpu::CommandBuffer {
        let mut encoder = self.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        for window in windows {
            pass.set_bind_group(0, window, &[]);
            pass.dispatch_workgroups(0, 0, 0);
        }
        drop(pass);
        encoder.finish()
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("ashsift") })
    }
}

/// Gives wgpu's objection to `create` as an error, where its default handler would panic.
fn catch<T>(device: &wgpu::Device, problem: &str, create: impl FnOnce() -> T) -> Result<T, String> {
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let created = create();
    // Only in a browser does the answer take time.
    match pin!(scope.pop()).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(Some(error)) => {
            let text = error.to_string();
            Err(format!("{problem}: {}", text.split_whitespace().collect::<Vec<_>>().join(" ")))
        }
        _ => Ok(created),
    }
}
