//! The sizes of images, and images of ashsift's own.

use std::ffi::c_void;

use ashsift::raw::ash::vk;
use ashsift::{Image, ImageFormat, ImageInfo};

use crate::foreign::{self, give, give_bytes, give_object, object, sized};
use crate::gpu::ashsift_gpu;
use crate::status::{Result, ashsift_bool, ashsift_status, destroy, guard, invalid};

/// As `levels`: all of them, down to one texel.
pub const ASHSIFT_ALL_LEVELS: u32 = 0xffff_ffff;
/// As the `format` of an import that is only sampled: any that is read as floats, a compressed one too.
pub const ASHSIFT_FORMAT_ANY_FLOAT: i32 = -1;

#[repr(C)]
pub struct ashsift_image_info {
    pub struct_size: usize,
    /// A `VkFormat` that storage images can have, 8-bit sRGB or BGRA, or depth.
    pub format: i32,
    pub width: u32,
    pub height: u32,
    /// Optional: makes it 3D.
    pub depth: u32,
    /// Optional: makes it an array.
    pub layers: u32,
    /// 0 means 1.
    pub levels: u32,
    /// 0 means 1.
    pub samples: u32,
}

pub(crate) unsafe fn image_info(info: *const ashsift_image_info) -> Result<ImageInfo> {
    let info = sized(info, "info")?;
    let format = match info.format {
        ASHSIFT_FORMAT_ANY_FLOAT => ImageFormat::AnyFloat,
        number => ImageFormat::from_vulkan(number).ok_or_else(|| {
            let format = vk::Format::from_raw(number);
            invalid(format!("the format {format:?} is not supported; to sample it, import ASHSIFT_FORMAT_ANY_FLOAT"))
        })?,
    };
    let [width, height] = [info.width, info.height].map(|side| side as usize);
    let own = match (info.depth as usize, info.layers as usize) {
        (0, 0) => ImageInfo::new_2d(format, [width, height]),
        (depth, 0) => ImageInfo::new_3d(format, [width, height, depth]),
        (0, layers) => ImageInfo::new_array(format, [width, height], layers),
        _ => return Err(invalid("an image has \"depth\" or \"layers\", and the other is 0")),
    };
    let own = own.with_samples(info.samples.max(1) as usize);
    Ok(if info.levels == ASHSIFT_ALL_LEVELS {
        own.with_all_levels()
    } else {
        own.with_levels(info.levels.max(1) as usize)
    })
}

/// An image in the layout `GENERAL`, for programs and tests that have none of their own. Any thread may use it.
pub struct ashsift_image(pub(crate) Image);

/// It starts as zeros. Shaders sample the nearest texel, unless it is `linear`. It needs a queue, and no lent allocator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_image_create(
    gpu: *const ashsift_gpu,
    info: *const ashsift_image_info,
    linear: ashsift_bool,
    image: *mut *mut ashsift_image,
) -> ashsift_status {
    guard(|| {
        give_object(image, "image", || {
            let own = object(gpu, "gpu")?.own.image(image_info(info)?)?;
            Ok(ashsift_image(if linear != 0 { own.linear()? } else { own }))
        })
    })
}

/// Its memory lasts until no job uses it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_image_destroy(image: *mut ashsift_image) {
    destroy(image);
}

/// Overwrites all of a level, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_image_write(
    image: *mut ashsift_image,
    level: usize,
    data: *const c_void,
    bytes: usize,
) -> ashsift_status {
    guard(|| Ok(object(image, "image")?.0.write(level, foreign::bytes(data, bytes, "data")?)?))
}

/// Reads all of a level, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_image_read(
    image: *const ashsift_image,
    level: usize,
    data: *mut c_void,
    bytes: usize,
) -> ashsift_status {
    guard(|| give_bytes(data, bytes, || Ok(object(image, "image")?.0.read(level)?)))
}

/// An image as a shader gets it.
#[repr(C)]
pub struct ashsift_image_handles {
    pub image: vk::Image,
    pub view: vk::ImageView,
    /// NULL outside a pass.
    pub sampler: vk::Sampler,
    /// A `VkImageLayout`.
    pub layout: i32,
}

/// Gives its `VkImage` and a view of all levels, which are valid until it is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_image_get_handles(
    image: *const ashsift_image,
    handles: *mut ashsift_image_handles,
) -> ashsift_status {
    guard(|| {
        let ((image, view), layout) = (object(image, "image")?.0.raw_handle(), vk::ImageLayout::GENERAL.as_raw());
        give(handles, "handles", || Ok(ashsift_image_handles { image, view, sampler: vk::Sampler::null(), layout }))
    })
}
