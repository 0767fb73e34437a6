//! The formats of images.

/// What a shader reads from a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Texel {
    Float,
    Unsigned,
    Signed,
}

/// What is known of a format.
pub(crate) struct Traits {
    /// The `VkFormat`.
    pub number: i32,
    /// Of a texel in a buffer. 0 for a format that only a host's images have.
    pub bytes: u32,
    pub channels: u32,
    pub texel: Texel,
    /// What GLSL calls it as a storage image. Empty if it has no name there.
    pub qualifier: &'static str,
}

macro_rules! formats {
    ($($name:ident = $vulkan:ident $number:literal, $bytes:literal, $channels:literal, $texel:ident, $qualifier:literal;)*) => {
        /// The format of an image's views.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ImageFormat {
            $(#[doc = concat!("`VK_FORMAT_", stringify!($vulkan), "`.")] $name,)*
            /// For an import that is only sampled: any format that is read as floats, a compressed one too.
            AnyFloat,
        }

        impl ImageFormat {
            /// Each but `AnyFloat`, with its name in Vulkan.
            pub(crate) const ALL: &[(Self, &str)] = &[$((Self::$name, stringify!($vulkan))),*];

            pub(crate) fn traits(self) -> Traits {
                match self {
                    $(Self::$name => Traits {
                        number: $number, bytes: $bytes, channels: $channels, texel: Texel::$texel, qualifier: $qualifier,
                    },)*
                    Self::AnyFloat => Traits { number: 0, bytes: 0, channels: 4, texel: Texel::Float, qualifier: "" },
                }
            }
        }
    };
}

formats! {
    R8Unorm = R8_UNORM 9, 1, 1, Float, "r8";
    R8Snorm = R8_SNORM 10, 1, 1, Float, "r8_snorm";
    R8Uint = R8_UINT 13, 1, 1, Unsigned, "r8ui";
    R8Sint = R8_SINT 14, 1, 1, Signed, "r8i";
    Rg8Unorm = R8G8_UNORM 16, 2, 2, Float, "rg8";
    Rg8Snorm = R8G8_SNORM 17, 2, 2, Float, "rg8_snorm";
    Rg8Uint = R8G8_UINT 20, 2, 2, Unsigned, "rg8ui";
    Rg8Sint = R8G8_SINT 21, 2, 2, Signed, "rg8i";
    Rgba8Unorm = R8G8B8A8_UNORM 37, 4, 4, Float, "rgba8";
    Rgba8Snorm = R8G8B8A8_SNORM 38, 4, 4, Float, "rgba8_snorm";
    Rgba8Uint = R8G8B8A8_UINT 41, 4, 4, Unsigned, "rgba8ui";
    Rgba8Sint = R8G8B8A8_SINT 42, 4, 4, Signed, "rgba8i";
    Rgba8Srgb = R8G8B8A8_SRGB 43, 4, 4, Float, "";
    Bgra8Unorm = B8G8R8A8_UNORM 44, 4, 4, Float, "";
    Bgra8Srgb = B8G8R8A8_SRGB 50, 4, 4, Float, "";
    Rgb10A2Unorm = A2B10G10R10_UNORM_PACK32 64, 4, 4, Float, "rgb10_a2";
    Rgb10A2Uint = A2B10G10R10_UINT_PACK32 68, 4, 4, Unsigned, "rgb10_a2ui";
    R16Unorm = R16_UNORM 70, 2, 1, Float, "r16";
    R16Snorm = R16_SNORM 71, 2, 1, Float, "r16_snorm";
    R16Uint = R16_UINT 74, 2, 1, Unsigned, "r16ui";
    R16Sint = R16_SINT 75, 2, 1, Signed, "r16i";
    R16Float = R16_SFLOAT 76, 2, 1, Float, "r16f";
    Rg16Unorm = R16G16_UNORM 77, 4, 2, Float, "rg16";
    Rg16Snorm = R16G16_SNORM 78, 4, 2, Float, "rg16_snorm";
    Rg16Uint = R16G16_UINT 81, 4, 2, Unsigned, "rg16ui";
    Rg16Sint = R16G16_SINT 82, 4, 2, Signed, "rg16i";
    Rg16Float = R16G16_SFLOAT 83, 4, 2, Float, "rg16f";
    Rgba16Unorm = R16G16B16A16_UNORM 91, 8, 4, Float, "rgba16";
    Rgba16Snorm = R16G16B16A16_SNORM 92, 8, 4, Float, "rgba16_snorm";
    Rgba16Uint = R16G16B16A16_UINT 95, 8, 4, Unsigned, "rgba16ui";
    Rgba16Sint = R16G16B16A16_SINT 96, 8, 4, Signed, "rgba16i";
    Rgba16Float = R16G16B16A16_SFLOAT 97, 8, 4, Float, "rgba16f";
    R32Uint = R32_UINT 98, 4, 1, Unsigned, "r32ui";
    R32Sint = R32_SINT 99, 4, 1, Signed, "r32i";
    R32Float = R32_SFLOAT 100, 4, 1, Float, "r32f";
    Rg32Uint = R32G32_UINT 101, 8, 2, Unsigned, "rg32ui";
    Rg32Sint = R32G32_SINT 102, 8, 2, Signed, "rg32i";
    Rg32Float = R32G32_SFLOAT 103, 8, 2, Float, "rg32f";
    Rgba32Uint = R32G32B32A32_UINT 107, 16, 4, Unsigned, "rgba32ui";
    Rgba32Sint = R32G32B32A32_SINT 108, 16, 4, Signed, "rgba32i";
    Rgba32Float = R32G32B32A32_SFLOAT 109, 16, 4, Float, "rgba32f";
    Rg11B10Float = B10G11R11_UFLOAT_PACK32 122, 4, 3, Float, "r11f_g11f_b10f";
    Depth16 = D16_UNORM 124, 2, 1, Float, "";
    Depth24 = X8_D24_UNORM_PACK32 125, 0, 1, Float, "";
    Depth32 = D32_SFLOAT 126, 4, 1, Float, "";
    Depth24Stencil8 = D24_UNORM_S8_UINT 129, 0, 1, Float, "";
    Depth32Stencil8 = D32_SFLOAT_S8_UINT 130, 0, 1, Float, "";
}

impl ImageFormat {
    /// The one with this `VkFormat`, if it has a name here.
    pub fn from_vulkan(number: i32) -> Option<Self> {
        Self::ALL.iter().map(|row| row.0).find(|format| format.traits().number == number)
    }

    /// Any that has no name here is `AnyFloat`.
    pub(crate) fn of_number(number: i32) -> Self {
        Self::from_vulkan(number).unwrap_or(Self::AnyFloat)
    }

    pub(crate) fn is_depth(self) -> bool {
        (Self::Depth16.traits().number..=Self::Depth32Stencil8.traits().number).contains(&self.traits().number)
    }

    /// Whether some devices have storage images of it.
    pub(crate) fn can_be_stored(self) -> bool {
        !self.traits().qualifier.is_empty() || self == Self::Bgra8Unorm
    }

    /// Whether an image of the format `other` can be bound to an import of this one.
    pub(crate) fn admits(self, other: Self) -> bool {
        self == other || self == Self::AnyFloat && other.traits().texel == Texel::Float
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_agrees_with_vulkans_name() {
        for &(format, name) in ImageFormat::ALL {
            let Traits { number, bytes, channels, texel, .. } = format.traits();
            assert_eq!(format!("{:?}", ash::vk::Format::from_raw(number)), name);
            if !format.is_depth() {
                let layout = name.split('_').next().unwrap();
                let bits: Vec<u32> = layout.split(char::is_alphabetic).filter_map(|own| own.parse().ok()).collect();
                assert_eq!((bits.len() as u32, bits.iter().sum()), (channels, bytes * 8), "{name}");
                assert_eq!(
                    (texel == Texel::Unsigned, texel == Texel::Signed),
                    (name.contains("UINT"), name.contains("SINT"))
                );
            }
        }
    }
}
