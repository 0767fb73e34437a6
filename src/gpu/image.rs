//! Images of ashsift's own, for programs and tests that have no renderer.

use std::fmt;
use std::sync::Arc;

use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};
use bytemuck::Pod;

use super::storage::Memory;
use super::{Check, Device, Gpu, MemoryLocation, Owned, Storage, transfer};
use crate::error::{Error, Result};
use crate::graph::{Dimensions, ImageInfo};
use crate::usage::BufferUsage;

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
const SOURCE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const TARGET: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

/// An image in GPU memory, to [bind](crate::Job::bind_image) to an import. A renderer binds its own as a
/// [`HostImage`](crate::raw::HostImage).
///
/// Clones share the memory. Reads and writes block, and take effect after every job that was submitted before them.
///
/// ```
/// use ashsift::{Gpu, ImageFormat, ImageInfo};
///
/// let gpu = Gpu::headless()?;
/// let image = gpu.image(ImageInfo::new_2d(ImageFormat::R32Float, [4, 2]).with_levels(2))?;
/// image.write(1, &[0.25f32, 0.75])?;
/// assert_eq!(image.read::<f32>(0)?, [0.0; 8]);
/// assert_eq!(image.read::<f32>(1)?, [0.25, 0.75]);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone)]
pub struct Image {
    pub(crate) parts: Arc<ImageParts>,
    pub(crate) filter: vk::Filter,
}

/// In the order in which they must be destroyed.
pub(crate) struct ImageParts {
    /// Of all levels, and then of each.
    pub views: Vec<Owned<vk::ImageView>>,
    pub image: Owned<vk::Image>,
    pub memory: Memory,
    pub info: ImageInfo,
    pub usage: Usage,
    can: Can,
}

impl Gpu {
    /// An image of zeros. It can be sampled and stored to, as far as the device allows that for its format.
    ///
    /// # Errors
    /// If the device has no such image, or it has several samples or a format of 24 bits or with stencil. Also if the
    /// `Gpu` was lent no queue, or an allocator.
    pub fn image(&self, info: ImageInfo) -> Result<Image> {
        let device = &self.device;
        info.check("the image")?;
        if info.samples > 1 || info.format.traits().bytes == 0 {
            return Err(Error::invalid(format!(
                "an image that is {info} could not be filled or read; only a host can make one"
            )));
        }
        if device.has_lent_allocator {
            return Err(Error::unsupported(
                "a lent allocator serves only buffers; make the image yourself, and bind a HostImage",
            ));
        }
        if device.queue.is_none() {
            return Err(Error::NoQueue);
        }
        let parts = ImageParts::new(device, info)?;
        parts.clear()?;
        Ok(Image { parts: Arc::new(parts), filter: vk::Filter::NEAREST })
    }
}

impl Image {
    /// Its format and size, which is what to [import](crate::Graph::import_image).
    pub fn info(&self) -> ImageInfo {
        self.parts.info
    }

    /// The same image, for shaders to sample with linear filtering within and between its levels. Otherwise they get the
    /// nearest texel. Either way, coordinates are clamped to the edge.
    ///
    /// # Errors
    /// If the device cannot filter the format.
    pub fn linear(&self) -> Result<Self> {
        if !self.parts.can.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR) {
            let (device, format) = (&self.parts.image.device.limits.name, self.info().format);
            return Err(Error::unsupported(format!("{device} cannot filter images of {format:?}")));
        }
        Ok(Self { filter: vk::Filter::LINEAR, ..self.clone() })
    }

    /// Overwrites a level with `texels`: row by row, and then layer by layer. `T` may be a texel or a channel.
    ///
    /// # Errors
    /// If there is no such level, or they are not exactly its bytes.
    pub fn write<T: Pod>(&self, level: usize, texels: &[T]) -> Result<()> {
        let (region, bytes) = self.parts.region(level)?;
        let (device, image, data) = (&self.parts.image.device, self.parts.image.handle, bytemuck::cast_slice(texels));
        if data.len() != bytes {
            let (info, given) = (self.info(), data.len());
            return Err(Error::invalid(format!("level {level} of {info} takes {bytes} bytes, but {given} were given")));
        }
        let staging =
            Storage::staging(device, "upload", bytes as u64, BufferUsage::TRANSFER_SOURCE, MemoryLocation::Upload)?;
        // SAFETY: the staging buffer is new, holds the region, and outlives `run`.
        unsafe {
            staging.with_mapped(0, bytes, |mapped| mapped.copy_from_slice(data));
            self.parts.transfer([LAYOUT, TARGET], |commands| {
                device.raw.cmd_copy_buffer_to_image(commands, staging.handle(), image, TARGET, &[region])
            })
        }
    }

    /// Copies a level to the host, in the order of [`write`](Self::write).
    ///
    /// # Errors
    /// If there is no such level, or it is no whole number of `T`.
    pub fn read<T: Pod>(&self, level: usize) -> Result<Vec<T>> {
        let (region, bytes) = self.parts.region(level)?;
        let (device, image, size) = (&self.parts.image.device, self.parts.image.handle, size_of::<T>());
        if !bytes.is_multiple_of(size) {
            return Err(Error::invalid(format!("a level of {bytes} bytes is no whole number of {size}-byte elements")));
        }
        let staging = Storage::staging(
            device,
            "read-back",
            bytes as u64,
            BufferUsage::TRANSFER_TARGET,
            MemoryLocation::ReadBack,
        )?;
        // SAFETY: the buffer holds the region and outlives `run`, which returns once the host can see the copy.
        unsafe {
            self.parts.transfer([LAYOUT, SOURCE], |commands| {
                device.raw.cmd_copy_image_to_buffer(commands, image, SOURCE, staging.handle(), &[region])
            })?;
            Ok(staging.with_mapped(0, bytes, |mapped| bytemuck::pod_collect_to_vec(mapped)))
        }
    }

    /// The `VkImage` and a view of all its levels. They stay valid while this image lives. Don't destroy them, and
    /// leave the layout `GENERAL`.
    pub fn raw_handle(&self) -> (vk::Image, vk::ImageView) {
        (self.parts.image.handle, self.parts.views[0].handle)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({})", self.info())
    }
}

fn extent_of(info: ImageInfo, level: usize) -> (vk::Extent3D, u32) {
    let [width, height, depth] = info.size(level).map(|side| side as u32);
    let (depth, layers) = if info.dimensions == Dimensions::Array { (1, depth) } else { (depth, 1) };
    (vk::Extent3D { width, height, depth }, layers)
}

fn levels_of(info: ImageInfo, first: usize, count: usize) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask: if info.format.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR },
        base_mip_level: first as u32,
        level_count: count as u32,
        base_array_layer: 0,
        layer_count: extent_of(info, 0).1,
    }
}

/// The description of the image, and what can be done with its format, if the device has such an image.
fn describe(device: &Device, info: ImageInfo) -> Result<(vk::ImageCreateInfo<'static>, Can)> {
    let (format, (extent, layers)) = (vk::Format::from_raw(info.format.traits().number), extent_of(info, 0));
    let kind = if info.dimensions == Dimensions::Volume { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D };
    // SAFETY: the format is one of Vulkan 1.0.
    let can = unsafe { device.instance.get_physical_device_format_properties(device.physical, format) }
        .optimal_tiling_features;
    let is_stored = can.contains(Can::STORAGE_IMAGE) && info.format.can_be_stored();
    let usage = Usage::SAMPLED
        | Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST
        | if is_stored { Usage::STORAGE } else { Usage::empty() };
    let (tiling, flags) = (vk::ImageTiling::OPTIMAL, vk::ImageCreateFlags::empty());
    // SAFETY: likewise, and so is the usage.
    let most = unsafe {
        device.instance.get_physical_device_image_format_properties(device.physical, format, kind, tiling, usage, flags)
    };
    let name = &device.limits.name;
    let Some(most) = most.ok().filter(|_| device.limits.lacking.is_empty() || !info.format.is_depth()) else {
        return Err(Error::unsupported(format!("{name} cannot make an image that is {info}, or not on this queue")));
    };
    let vk::Extent3D { width, height, depth } = most.max_extent;
    let bytes = info.size.iter().map(|&side| side as u64).product::<u64>() * u64::from(info.format.traits().bytes);
    let most_bytes = most.max_resource_size.min(device.limits.capabilities.buffer_bytes);
    let is_within = extent.width <= width && extent.height <= height && extent.depth <= depth && bytes <= most_bytes;
    if !is_within || layers > most.max_array_layers || info.levels as u32 > most.max_mip_levels {
        return Err(Error::too_large(format!(
            "the image is {info}, but {name} allows {width} x {height} x {depth}, {} layers, {} levels and {most_bytes} bytes",
            most.max_array_layers, most.max_mip_levels
        )));
    }
    let description =
        vk::ImageCreateInfo::default().image_type(kind).format(format).extent(extent).array_layers(layers);
    Ok((description.mip_levels(info.levels as u32).samples(vk::SampleCountFlags::TYPE_1).usage(usage), can))
}

impl ImageParts {
    fn new(device: &Arc<Device>, info: ImageInfo) -> Result<Self> {
        let (description, can) = describe(device, info)?;
        // SAFETY: the device has said that it can make it.
        let image = device.own(unsafe { device.raw.create_image(&description, None) }, "image")?;
        // SAFETY: the image is this device's.
        let memory = Memory::for_image(device, unsafe { device.raw.get_image_memory_requirements(image.handle) })?;
        let mut parts = Self { views: Vec::new(), image, memory, info, usage: description.usage, can };
        let (raw_memory, offset) = parts.memory.place();
        // SAFETY: the image has no memory yet, and this meets its requirements.
        unsafe { device.raw.bind_image_memory(parts.image.handle, raw_memory, offset) }.check("vkBindImageMemory")?;

        let kind = match info.dimensions {
            Dimensions::Flat => vk::ImageViewType::TYPE_2D,
            Dimensions::Array => vk::ImageViewType::TYPE_2D_ARRAY,
            Dimensions::Volume => vk::ImageViewType::TYPE_3D,
        };
        let view =
            vk::ImageViewCreateInfo::default().image(parts.image.handle).view_type(kind).format(description.format);
        for (first, count) in [(0, info.levels)].into_iter().chain((0..info.levels).map(|level| (level, 1))) {
            let view = view.subresource_range(levels_of(info, first, count));
            // SAFETY: the view has the image's own format, and levels that it has.
            parts.views.push(device.own(unsafe { device.raw.create_image_view(&view, None) }, "image")?);
        }
        Ok(parts)
    }

    fn clear(&self) -> Result<()> {
        let (device, image, all) =
            (&self.image.device.raw, self.image.handle, [levels_of(self.info, 0, self.info.levels)]);
        // SAFETY: the image is new and a transfer target, and one of depth was made only for a graphics queue.
        unsafe {
            self.transfer([vk::ImageLayout::UNDEFINED, TARGET], |commands| match self.info.format.is_depth() {
                true => device.cmd_clear_depth_stencil_image(commands, image, TARGET, &Default::default(), &all),
                false => device.cmd_clear_color_image(commands, image, TARGET, &Default::default(), &all),
            })
        }
    }

    /// Runs a transfer in the layout `meanwhile`, and leaves the image `GENERAL`. Validation layers would warn of one in that.
    ///
    /// # Safety
    /// The image has the layout `before`, and `record` is as [`transfer::run`] asks.
    unsafe fn transfer(
        &self,
        [before, meanwhile]: [vk::ImageLayout; 2],
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<()> {
        let (device, stage) = (&self.image.device, vk::PipelineStageFlags::TRANSFER);
        let barrier = vk::ImageMemoryBarrier::default().image(self.image.handle).subresource_range(levels_of(
            self.info,
            0,
            self.info.levels,
        ));
        let barrier = barrier
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::TRANSFER_READ | vk::AccessFlags::TRANSFER_WRITE);
        // SAFETY: the caller's promise, and `run` orders the transfer stage against all else.
        unsafe {
            transfer::run(device, |commands| {
                let change = |from, to| {
                    let barrier = barrier.old_layout(from).new_layout(to);
                    device.raw.cmd_pipeline_barrier(commands, stage, stage, Default::default(), &[], &[], &[barrier]);
                };
                change(before, meanwhile);
                record(commands);
                change(meanwhile, LAYOUT);
            })
        }
    }

    /// All of a level, and its bytes.
    fn region(&self, level: usize) -> Result<(vk::BufferImageCopy, usize)> {
        self.info.check_level(level)?;
        let (extent, layer_count) = extent_of(self.info, level);
        let aspect_mask = levels_of(self.info, level, 1).aspect_mask;
        let layers =
            vk::ImageSubresourceLayers { aspect_mask, mip_level: level as u32, base_array_layer: 0, layer_count };
        let bytes = self.info.size(level).iter().product::<usize>() * self.info.format.traits().bytes as usize;
        Ok((vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent), bytes))
    }
}
