//! What a device may have enabled beyond the floor.

bitflags::bitflags! {
    /// Optional features of a device: those that a host [has enabled](crate::raw::DeviceOptions::features), or
    /// that a headless one [should](crate::HeadlessOptions::features). Combine them with `|`.
    ///
    /// No built-in operation needs any. They are for your kernels and your SPIR-V.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u32 {
        /// `shaderInt8`.
        const INT8 = 1 << 0;
        /// `shaderInt16`.
        const INT16 = 1 << 1;
        /// `shaderInt64`.
        const INT64 = 1 << 2;
        /// `shaderFloat16`.
        const FLOAT16 = 1 << 3;
        /// `shaderFloat64`.
        const FLOAT64 = 1 << 4;
        /// `storageBuffer8BitAccess`.
        const STORAGE_8BIT = 1 << 5;
        /// `storageBuffer16BitAccess`.
        const STORAGE_16BIT = 1 << 6;
        /// `shaderBufferInt64Atomics`.
        const INT64_ATOMICS = 1 << 7;
        /// `shaderBufferFloat32Atomics` and `shaderBufferFloat32AtomicAdd`, of `VK_EXT_shader_atomic_float`.
        const FLOAT_ATOMICS = 1 << 8;
        /// `bufferDeviceAddress`. All of ashsift's buffers then have addresses, so a lent
        /// [allocator](crate::raw::Allocator) must allocate with `VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT`.
        const DEVICE_ADDRESSES = 1 << 9;
        /// `scalarBlockLayout`.
        const SCALAR_LAYOUT = 1 << 10;
        /// `VK_KHR_shader_float_controls`, or Vulkan 1.2. Shaders then ask that floats keep their NaNs,
        /// infinities and negative zeros, which Metal's compiler otherwise assumes away. ashsift's own
        /// also ask to round to the nearest. A headless device has it wherever it can, and a borrowed one
        /// from Vulkan 1.2 on, without being told.
        const FLOAT_CONTROLS = 1 << 11;
        /// `shaderStorageImageReadWithoutFormat`.
        const IMAGE_READ_WITHOUT_FORMAT = 1 << 12;
        /// `shaderStorageImageWriteWithoutFormat`, which storing to a BGRA image takes.
        const IMAGE_WRITE_WITHOUT_FORMAT = 1 << 13;
    }
}
