//! Buffers of ashsift's own.

use std::ffi::{c_char, c_void};

use ashsift::raw::ash::vk;
use ashsift::{Buffer, BufferOptions, BufferUsage, Features};

use crate::foreign::{self, Build, counted, give, give_bytes, give_object, object, optional_text, sized};
use crate::gpu::ashsift_gpu;
use crate::status::{Result, ashsift_status, destroy, guard, invalid};

/// Bytes in GPU memory, for programs and tests that have no `VkBuffer` of their own. Any thread may use it. Reads and
/// writes block, and take effect after every job that was submitted before them.
pub struct ashsift_buffer {
    pub(crate) own: Buffer<u8>,
    /// 0 without the feature.
    address: u64,
}

impl ashsift_buffer {
    /// So many `bytes` from `offset` on, or all that follow it.
    pub(crate) fn part(&self, offset: usize, bytes: Option<usize>) -> Result<Buffer<u8>> {
        let len = self.own.len();
        let problem = match (len.checked_sub(offset), bytes) {
            (None, _) => format!("\"offset\" is {offset}"),
            (Some(rest), Some(bytes)) if bytes > rest => format!("\"offset\" is {offset} and \"bytes\" is {bytes}"),
            (Some(rest), _) => return Ok(self.own.slice(offset..offset + bytes.unwrap_or(rest))?),
        };
        Err(invalid(format!("{problem}, but the buffer has {len} bytes")))
    }
}

const USAGES: [(vk::BufferUsageFlags, BufferUsage); 8] = [
    (vk::BufferUsageFlags::TRANSFER_SRC, BufferUsage::TRANSFER_SOURCE),
    (vk::BufferUsageFlags::TRANSFER_DST, BufferUsage::TRANSFER_TARGET),
    (vk::BufferUsageFlags::UNIFORM_BUFFER, BufferUsage::UNIFORM),
    (vk::BufferUsageFlags::STORAGE_BUFFER, BufferUsage::STORAGE),
    (vk::BufferUsageFlags::INDEX_BUFFER, BufferUsage::INDEX),
    (vk::BufferUsageFlags::VERTEX_BUFFER, BufferUsage::VERTEX),
    (vk::BufferUsageFlags::INDIRECT_BUFFER, BufferUsage::INDIRECT),
    (vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS, BufferUsage::DEVICE_ADDRESS),
];

pub(crate) fn usage_bits(usage: BufferUsage) -> u32 {
    USAGES.iter().filter(|row| usage.contains(row.1)).map(|row| row.0.as_raw()).sum()
}

fn usage(bits: u32) -> Result<BufferUsage> {
    let own = USAGES.iter().filter(|row| bits & row.0.as_raw() != 0).fold(BufferUsage::NONE, |all, row| all | row.1);
    if usage_bits(own) != bits {
        return Err(invalid(format!(
            "\"usage\" is {bits:#x}, but ashsift's buffers cannot have {:#x}",
            bits ^ usage_bits(own)
        )));
    }
    Ok(own)
}

#[repr(C)]
pub struct ashsift_buffer_info {
    pub struct_size: usize,
    pub bytes: usize,
    /// Optional: its contents, which are otherwise zeros.
    pub data: *const c_void,
    /// Optional: for errors, the allocator and debugging tools.
    pub name: *const c_char,
    /// Optional: `VkBufferUsageFlags` for index, vertex and indirect buffers. It always has storage, uniform and transfers.
    pub usage: u32,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_buffer_create(
    gpu: *const ashsift_gpu,
    info: *const ashsift_buffer_info,
    buffer: *mut *mut ashsift_buffer,
) -> ashsift_status {
    guard(|| {
        let (gpu, info) = (&object(gpu, "gpu")?.own, sized(info, "info")?);
        let options = BufferOptions::new().given(optional_text(info.name, "name")?, BufferOptions::name);
        let options = options.usage(usage(info.usage)?);
        give_object(buffer, "buffer", || {
            let own = if info.data.is_null() {
                gpu.buffer_with(info.bytes, &options)?
            } else {
                gpu.upload_with(counted(info.data.cast::<u8>(), info.bytes, "data", "bytes")?, &options)?
            };
            let address = if gpu.features().contains(Features::DEVICE_ADDRESSES) { own.address()? } else { 0 };
            Ok(ashsift_buffer { own, address })
        })
    })
}

/// Its memory lasts until no graph or job uses it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_buffer_destroy(buffer: *mut ashsift_buffer) {
    destroy(buffer);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_buffer_write(
    buffer: *mut ashsift_buffer,
    offset: usize,
    data: *const c_void,
    bytes: usize,
) -> ashsift_status {
    guard(|| Ok(object(buffer, "buffer")?.part(offset, Some(bytes))?.write(foreign::bytes(data, bytes, "data")?)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_buffer_read(
    buffer: *const ashsift_buffer,
    offset: usize,
    data: *mut c_void,
    bytes: usize,
) -> ashsift_status {
    guard(|| give_bytes(data, bytes, || Ok(object(buffer, "buffer")?.part(offset, Some(bytes))?.read()?)))
}

/// Where some bytes lie.
#[repr(C)]
pub struct ashsift_region {
    pub buffer: vk::Buffer,
    pub offset: u64,
    pub bytes: u64,
    /// That of the first byte, or 0 if there is none.
    pub address: u64,
}

/// Gives its `VkBuffer`, which is valid until it is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_buffer_get_region(
    buffer: *const ashsift_buffer,
    region: *mut ashsift_region,
) -> ashsift_status {
    guard(|| {
        let ashsift_buffer { own, address } = object(buffer, "buffer")?;
        let (buffer, offset) = own.raw_handle();
        give(region, "region", || Ok(ashsift_region { buffer, offset, bytes: own.len() as u64, address: *address }))
    })
}
