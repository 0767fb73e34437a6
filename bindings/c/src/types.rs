//! The types of elements.

use std::ffi::c_char;

use ashsift::{DispatchIndirectCommand, DrawIndexedIndirectCommand, DrawIndirectCommand, Element, GlslType, Rgba8};

use crate::foreign::{give, list, object, text};
use crate::graph::ashsift_graph;
use crate::handles::{Entry, Handles};
use crate::status::{Result, ashsift_status, guard, invalid};

/// The type of a view's elements: one of the constants from `ASHSIFT_U32` on, or an array or a struct of one graph's.
pub type ashsift_type = u64;

/// Numbers: what scans and reductions take.
pub const ASHSIFT_U32: ashsift_type = 1;
pub const ASHSIFT_I32: ashsift_type = 2;
pub const ASHSIFT_F32: ashsift_type = 3;
/// Keys are numbers, or one of these three, which a kernel sees as a `uvec2` of their bits.
pub const ASHSIFT_U64: ashsift_type = 4;
pub const ASHSIFT_I64: ashsift_type = 5;
pub const ASHSIFT_F64: ashsift_type = 6;
/// Four bytes, which a kernel sees as a `vec4` from 0 to 1.
pub const ASHSIFT_RGBA8: ashsift_type = 7;
/// Arrays of 2 to 4 numbers, with no padding.
pub const ASHSIFT_UVEC2: ashsift_type = 8;
pub const ASHSIFT_UVEC3: ashsift_type = 9;
pub const ASHSIFT_UVEC4: ashsift_type = 10;
pub const ASHSIFT_IVEC2: ashsift_type = 11;
pub const ASHSIFT_IVEC3: ashsift_type = 12;
pub const ASHSIFT_IVEC4: ashsift_type = 13;
pub const ASHSIFT_VEC2: ashsift_type = 14;
pub const ASHSIFT_VEC3: ashsift_type = 15;
pub const ASHSIFT_VEC4: ashsift_type = 16;
/// Four columns of four floats.
pub const ASHSIFT_MAT4: ashsift_type = 17;
/// `VkDrawIndirectCommand`. A kernel sees its fields as `instance_count` and so on.
pub const ASHSIFT_DRAW_COMMAND: ashsift_type = 18;
/// `VkDrawIndexedIndirectCommand`.
pub const ASHSIFT_DRAW_INDEXED_COMMAND: ashsift_type = 19;
/// `VkDispatchIndirectCommand`.
pub const ASHSIFT_DISPATCH_COMMAND: ashsift_type = 20;

const MOST_DEPTH: u32 = 16;
const MOST_STRUCT_BYTES: usize = 1024;

#[derive(Clone, PartialEq)]
pub(crate) struct Type {
    /// For one that Rust has, the name that it has there.
    pub name: String,
    pub bytes: usize,
    pub glsl: GlslType,
    /// Of arrays and structs in each other.
    depth: u32,
}

/// `T`'s name without its module.
pub(crate) fn name_of<T>() -> &'static str {
    std::any::type_name::<T>().rsplit("::").next().unwrap_or_default()
}

impl Type {
    pub fn of<T: Element>() -> Self {
        Self { name: name_of::<T>().to_owned(), bytes: size_of::<T>(), glsl: T::glsl_type(), depth: 0 }
    }

    /// `None` if it is none of the constants.
    pub fn built_in(of: ashsift_type) -> Option<Self> {
        let wide = |name: &str| Self { name: name.to_owned(), ..Self::of::<[u32; 2]>() };
        let vector = |number: Self, of_two| number.array((of - of_two + 2) as usize);
        Some(match of {
            ASHSIFT_U32 => Self::of::<u32>(),
            ASHSIFT_I32 => Self::of::<i32>(),
            ASHSIFT_F32 => Self::of::<f32>(),
            ASHSIFT_U64 => wide(name_of::<u64>()),
            ASHSIFT_I64 => wide(name_of::<i64>()),
            ASHSIFT_F64 => wide(name_of::<f64>()),
            ASHSIFT_RGBA8 => Self::of::<Rgba8>(),
            ASHSIFT_UVEC2..=ASHSIFT_UVEC4 => vector(Self::of::<u32>(), ASHSIFT_UVEC2),
            ASHSIFT_IVEC2..=ASHSIFT_IVEC4 => vector(Self::of::<i32>(), ASHSIFT_IVEC2),
            ASHSIFT_VEC2..=ASHSIFT_VEC4 => vector(Self::of::<f32>(), ASHSIFT_VEC2),
            ASHSIFT_MAT4 => Self::of::<f32>().array(4).array(4),
            ASHSIFT_DRAW_COMMAND => Self::of::<DrawIndirectCommand>(),
            ASHSIFT_DRAW_INDEXED_COMMAND => Self::of::<DrawIndexedIndirectCommand>(),
            ASHSIFT_DISPATCH_COMMAND => Self::of::<DispatchIndirectCommand>(),
            _ => return None,
        })
    }

    /// Whether it is `T`, and no struct of the caller's with that name.
    pub fn is<T>(&self) -> bool {
        self.depth == 0 && self.name == name_of::<T>()
    }

    fn array(self, len: usize) -> Self {
        let (name, glsl) = (format!("[{}; {len}]", self.name), GlslType::array(self.glsl, len));
        Self { name, bytes: self.bytes.saturating_mul(len), glsl, depth: self.depth + 1 }
    }

    fn checked(self) -> Result<Entry> {
        if !(1..=u32::MAX as usize).contains(&self.bytes) {
            return Err(invalid(format!("{} cannot be a type of {} bytes", self.name, self.bytes)));
        } else if self.depth > MOST_DEPTH {
            return Err(invalid(format!("{} has more than {MOST_DEPTH} arrays and structs in each other", self.name)));
        }
        Ok(Entry::Type(self))
    }
}

/// Declares an array. For a struct that is only moved, an array of `sizeof / 4` `ASHSIFT_U32` will do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_type_array(
    graph: *mut ashsift_graph,
    element: ashsift_type,
    len: usize,
    r#type: *mut ashsift_type,
) -> ashsift_status {
    guard(|| {
        let graph = object(graph, "graph")?;
        give(r#type, "type", || graph.declare(|_, handles| handles.type_of(element)?.array(len).checked()))
    })
}

#[repr(C)]
pub struct ashsift_field {
    pub name: *const c_char,
    /// Its `offsetof`.
    pub offset: usize,
    pub r#type: ashsift_type,
}

/// Declares a struct of up to 1,024 `bytes`, which kernels see with the same names. List every field, padding too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_type_struct(
    graph: *mut ashsift_graph,
    name: *const c_char,
    bytes: usize,
    fields: *const ashsift_field,
    field_count: usize,
    r#type: *mut ashsift_type,
) -> ashsift_status {
    guard(|| {
        let (graph, name) = (object(graph, "graph")?, text(name, "name")?);
        if bytes > MOST_STRUCT_BYTES {
            return Err(invalid(format!("{name} has {bytes} bytes, but a struct has at most {MOST_STRUCT_BYTES}")));
        }
        let structure = |handles: &Handles| {
            let (mut parts, mut covered, mut depth) = (Vec::new(), 0, 0);
            for field in list(fields, field_count, "fields")? {
                let of = handles.type_of(field.r#type)?;
                (covered, depth) = (covered + of.bytes, depth.max(of.depth));
                parts.push((text(field.name, "a field's name")?, field.offset, of.glsl));
            }
            if covered != bytes {
                return Err(invalid(format!("{name} has {bytes} bytes, but its fields {covered}; list padding too")));
            }
            Type { name: name.to_owned(), bytes, glsl: GlslType::structure(name, parts), depth: depth + 1 }.checked()
        };
        give(r#type, "type", || graph.declare(|_, handles| structure(handles)))
    })
}
