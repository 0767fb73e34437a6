//! Typed buffers.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::{Gpu, MemoryLocation, Storage, transfer};
use crate::bounds;
use crate::error::{Error, Result};
use crate::features::Features;
use crate::usage::BufferUsage;

/// What every buffer can be used for.
const BASE_USAGE: BufferUsage = BufferUsage::STORAGE
    .union(BufferUsage::UNIFORM)
    .union(BufferUsage::TRANSFER_SOURCE)
    .union(BufferUsage::TRANSFER_TARGET);

/// A name and further usages for a new buffer.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BufferOptions {
    pub(crate) name: Option<String>,
    pub(crate) usage: BufferUsage,
}

impl BufferOptions {
    /// No name, and the usages that every buffer has: storage, uniform and transfers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the buffer, for errors, the allocator and debugging tools.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// Adds usages, such as [`BufferUsage::VERTEX`].
    pub fn usage(self, usage: BufferUsage) -> Self {
        Self { usage: self.usage | usage, ..self }
    }
}

/// Elements of `T` in GPU memory, to [bind](crate::Job::bind) to an import, or to [pass](Self::view) to an operation.
///
/// Clones and [slices](Self::slice) share the memory, which is freed once they and the jobs that
/// they are bound to are gone. Reads and writes block, and take effect after every job that was
/// submitted before them.
///
/// ```
/// let gpu = ashsift::Gpu::headless()?;
/// let buffer = gpu.upload(&[1u32, 2, 3, 4])?;
/// buffer.slice(1..3)?.write(&[20, 30])?;
/// assert_eq!(buffer.slice(2..)?.read()?, [30, 4]);
/// # Ok::<(), ashsift::Error>(())
/// ```
pub struct Buffer<T> {
    pub(crate) storage: Arc<Storage>,
    pub(crate) gpu: Gpu,
    /// In bytes.
    pub(crate) offset: u64,
    len: usize,
    pub(crate) read_only: bool,
    element: PhantomData<fn() -> T>,
}

impl Gpu {
    /// A buffer of `len` elements, all zeros.
    pub fn buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.buffer_with(len, &BufferOptions::new())
    }

    /// Like [`buffer`](Self::buffer), with a name or further usages.
    pub fn buffer_with<T: Pod>(&self, len: usize, options: &BufferOptions) -> Result<Buffer<T>> {
        let buffer = self.unfilled_buffer(len, options)?;
        transfer::zero(&self.device, &buffer.storage)?;
        Ok(buffer)
    }

    /// A buffer that holds a copy of `values`.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        self.upload_with(values, &BufferOptions::new())
    }

    /// Like [`upload`](Self::upload), with a name or further usages.
    pub fn upload_with<T: Pod>(&self, values: &[T], options: &BufferOptions) -> Result<Buffer<T>> {
        let buffer = self.unfilled_buffer(values.len(), options)?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// A buffer whose contents are undefined, which takes no submission.
    pub(crate) fn unfilled_buffer<T: Pod>(&self, len: usize, options: &BufferOptions) -> Result<Buffer<T>> {
        if options.usage.contains(BufferUsage::DEVICE_ADDRESS) && !self.features().contains(Features::DEVICE_ADDRESSES)
        {
            return Err(Error::unsupported(
                self.device.enabled.lack("a buffer with an address", Features::DEVICE_ADDRESSES),
            ));
        }
        let (name, location) = (options.name.as_deref().unwrap_or("buffer"), transfer::buffer_location(&self.device));
        self.buffer_in(name, len, |bytes| Storage::new(&self.device, name, bytes, BASE_USAGE | options.usage, location))
    }

    /// A read-only copy of `bytes` in host-visible memory, which takes no submission.
    pub(crate) fn staging_buffer(&self, name: &str, bytes: &[u8]) -> Result<Buffer<u8>> {
        let allocate = |bytes| Storage::staging(&self.device, name, bytes, BASE_USAGE, MemoryLocation::Upload);
        let buffer = self.buffer_in(name, bytes.len(), allocate)?;
        let fill = |mapped: &mut [u8]| {
            let (data, rest_of_word) = mapped.split_at_mut(bytes.len());
            data.copy_from_slice(bytes);
            rest_of_word.fill(0);
        };
        // SAFETY: the storage is new, so the device does not know it.
        unsafe { buffer.storage.with_mapped(0, buffer.storage.bytes() as usize, fill) };
        Ok(Buffer { read_only: true, ..buffer })
    }

    fn buffer_in<T: Pod>(
        &self,
        name: &str,
        len: usize,
        allocate: impl FnOnce(u64) -> Result<Storage>,
    ) -> Result<Buffer<T>> {
        let (size, limit) = (size_of::<T>(), self.capabilities().buffer_bytes);
        if size == 0 {
            return Err(Error::invalid(format!("{name:?} has elements of 0 bytes")));
        }
        let Some(bytes) = (len as u64).checked_mul(size as u64).filter(|&bytes| bytes <= limit) else {
            let elements = if size == 1 { String::new() } else { format!(" elements of {size}") };
            return Err(Error::too_large(format!(
                "{name:?} has {len}{elements} bytes, but one buffer holds at most {limit} bytes"
            )));
        };
        let storage = Arc::new(allocate(bytes)?);
        Ok(Buffer { storage, gpu: self.clone(), offset: 0, len, read_only: false, element: PhantomData })
    }
}

impl<T: Pod> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether [`len`](Self::len) is 0.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A part of the buffer, to read, write or bind.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = bounds::within(range, self.len, "a buffer")?;
        Ok(self.reshaped(self.offset + range.start as u64 * size_of::<T>() as u64, range.len()))
    }

    /// The same bytes as elements of another type.
    ///
    /// # Errors
    /// If they are no whole number of `U`.
    pub fn cast<U: Pod>(&self) -> Result<Buffer<U>> {
        let (bytes, size) = (self.bytes(), size_of::<U>() as u64);
        match bytes.checked_div(size).filter(|len| len * size == bytes).and_then(|len| len.try_into().ok()) {
            Some(len) => Ok(self.reshaped(self.offset, len)),
            None => {
                Err(Error::invalid(format!("a buffer of {bytes} bytes is no whole number of {size}-byte elements")))
            }
        }
    }

    /// Copies the elements to the host.
    pub fn read(&self) -> Result<Vec<T>> {
        let Ok(mut values) = bytemuck::try_zeroed_vec(self.len) else {
            return Err(Error::OutOfMemory {
                reason: format!("{} bytes of host memory for a read-back", self.bytes()),
            });
        };
        transfer::read(&self.gpu.device, &self.storage, self.offset, bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    /// Overwrites the first elements with `values`.
    ///
    /// # Errors
    /// If they don't fit, or the buffer is the read-only result of a table.
    pub fn write(&self, values: &[T]) -> Result<()> {
        if self.read_only {
            return Err(Error::invalid("the buffer holds an evaluated table, which is read-only"));
        }
        if values.len() > self.len {
            return Err(Error::invalid(format!("{} elements do not fit a buffer of {}", values.len(), self.len)));
        }
        transfer::write(&self.gpu.device, &self.storage, self.offset, bytemuck::cast_slice(values))
    }

    /// The `VkBuffer`, and the byte offset at which the elements start. It stays valid while this
    /// buffer lives. Don't destroy it.
    pub fn raw_handle(&self) -> (vk::Buffer, u64) {
        (self.storage.handle(), self.offset)
    }

    /// The device address of the first element. A job that reaches the buffer through it must be told so, as with
    /// [`Kernel::also_reads`](crate::Kernel::also_reads).
    ///
    /// # Errors
    /// Without [`Features::DEVICE_ADDRESSES`].
    pub fn address(&self) -> Result<u64> {
        match self.storage.address() {
            0 => {
                Err(Error::unsupported(self.gpu.device.enabled.lack("a buffer's address", Features::DEVICE_ADDRESSES)))
            }
            start => Ok(start + self.offset),
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.len as u64 * size_of::<T>() as u64
    }
}

impl<T> Buffer<T> {
    /// Any part of the same storage.
    pub(crate) fn reshaped<U>(&self, offset: u64, len: usize) -> Buffer<U> {
        debug_assert!(offset + len as u64 * size_of::<U>() as u64 <= self.storage.bytes());
        Buffer {
            storage: self.storage.clone(),
            gpu: self.gpu.clone(),
            offset,
            len,
            read_only: self.read_only,
            element: PhantomData,
        }
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        self.reshaped(self.offset, self.len)
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("len", &self.len).field("read_only", &self.read_only).finish_non_exhaustive()
    }
}
