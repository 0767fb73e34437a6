//! The Rust types that a kernel can see, and what they are in GLSL.

use bytemuck::{Pod, Zeroable};

use crate::graph::{DispatchIndirectCommand, DrawIndexedIndirectCommand, DrawIndirectCommand, Untyped};

/// A type that a [`Kernel`](crate::Kernel) can read and write, of at most 1,024 bytes.
///
/// | Rust | GLSL |
/// |---|---|
/// | `u32`, `i32`, `f32` | `uint`, `int`, `float` |
/// | 2 to 4 of those, such as `[f32; 3]` | a vector: `vec3` |
/// | 2 to 4 float vectors, such as `[[f32; 4]; 4]` | a matrix with those columns: `mat4` |
/// | any other array, such as `[[f32; 4]; 6]` | an array: `vec4[6]` |
/// | with the `glam` feature, its vectors and matrices of those, and `Quat` | the same: `vec3`, `mat4`, `vec4` |
/// | [`Rgba8`] | `vec4`, from 0 to 1 |
/// | the indirect commands, and a struct given to [`impl_element!`](crate::impl_element) | a struct of the same name |
///
/// Memory always has Rust's layout, so std430's padding never matters.
#[diagnostic::on_unimplemented(
    note = "for a struct of your own, call `ashsift::impl_element!`; for another crate's type, `cast` the view to an array"
)]
pub trait Element: Pod {
    /// What the type is in GLSL. A wrapper can return that of the type inside it.
    fn glsl_type() -> GlslType;
}

/// How an [`Element`] appears in GLSL, and where its parts lie in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GlslType(pub(super) Type);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Word(Word),
    Array(Box<Type>, usize),
    Struct(Struct),
}

/// A type that takes one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    U32,
    I32,
    F32,
    Rgba8,
    Flag,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Struct {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Field {
    pub name: String,
    pub offset: usize,
    pub of: Type,
}

impl GlslType {
    /// What `[T; len]` is, given what `T` is.
    pub fn array(of: GlslType, len: usize) -> Self {
        Self(Type::Array(Box::new(of.0), len))
    }

    /// A struct with the given fields, each as its name, its offset in bytes and its type.
    /// [`impl_element!`](crate::impl_element) writes this call for you.
    ///
    /// The fields must cover the Rust type with no gap or overlap, which is checked when a
    /// kernel is added.
    pub fn structure<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, usize, GlslType)>) -> Self {
        let field = |(name, offset, of): (&str, usize, Self)| Field { name: name.to_owned(), offset, of: of.0 };
        Self(Type::Struct(Struct { name: name.to_owned(), fields: fields.into_iter().map(field).collect() }))
    }

    /// The type of the field that `get` returns, which a macro has no other way to name.
    #[doc(hidden)]
    pub fn of_field<S, F: Element>(_get: fn(S) -> F) -> Self {
        F::glsl_type()
    }
}

/// Makes a struct an [`Element`], given all of its fields.
///
/// Kernels see a GLSL struct with the same names. For a field whose type is another crate's, say
/// what it holds: `position as [f32; 3]`.
///
/// ```
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Particle {
///     position: glam::Vec3,
///     velocity: [f32; 3],
///     life: f32,
/// }
///
/// ashsift::impl_element!(Particle { position as [f32; 3], velocity, life });
/// ```
#[macro_export]
macro_rules! impl_element {
    ($name:ident { $($field:ident $(as $holds:ty)?),+ $(,)? }) => {
        impl $crate::Element for $name {
            fn glsl_type() -> $crate::GlslType {
                $crate::GlslType::structure(
                    ::core::stringify!($name),
                    [$((
                        ::core::stringify!($field),
                        ::core::mem::offset_of!($name, $field),
                        $crate::impl_element!(@type $name, $field $(, $holds)?),
                    )),+],
                )
            }
        }
    };
    (@type $name:ident, $field:ident) => {
        $crate::GlslType::of_field(|value: $name| value.$field)
    };
    (@type $name:ident, $field:ident, $holds:ty) => {
        <$holds as $crate::Element>::glsl_type()
    };
}

/// A pixel of four 8-bit channels: red, green, blue and alpha.
///
/// A kernel reads it as a `vec4` from 0 to 1. What it writes is clamped to that range and rounded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Rgba8(pub [u8; 4]);

macro_rules! words {
    ($($type:ty: $word:ident),*) => {$(
        impl Element for $type {
            fn glsl_type() -> GlslType {
                GlslType(Type::Word(Word::$word))
            }
        }
    )*};
}

words!(u32: U32, i32: I32, f32: F32, Rgba8: Rgba8);

impl<T: Element, const N: usize> Element for [T; N] {
    fn glsl_type() -> GlslType {
        GlslType::array(T::glsl_type(), N)
    }
}

/// A kernel must be [told](crate::Kernel::element_type) what it is.
impl Element for Untyped {
    fn glsl_type() -> GlslType {
        GlslType::structure("Untyped", [])
    }
}

impl_element!(DrawIndirectCommand { vertex_count, instance_count, first_vertex, first_instance });
impl_element!(DrawIndexedIndirectCommand { index_count, instance_count, first_index, vertex_offset, first_instance });
impl_element!(DispatchIndirectCommand { x, y, z });
