//! glam's vectors and matrices as elements of kernels, and as rows and operands of tables.

use glam::*;

use crate::kernel::{Element, GlslType};
use crate::table::{ElementType, Operand, Row};

macro_rules! rows {
    ($element:ty: $($type:ty),*) => {$(
        impl Row for $type {
            const ELEMENT_TYPE: ElementType = <$element>::ELEMENT_TYPE;
        }
    )*};
}

macro_rules! vectors {
    ($($element:ty: $($type:ty),*;)*) => {$(
        rows!($element: $($type),*);

        $(impl From<$type> for Operand {
            fn from(vector: $type) -> Self {
                vector.to_array().into()
            }
        })*
    )*};
}

vectors! {
    f32: Vec2, Vec3, Vec4;
    f64: DVec2, DVec3, DVec4;
    u8: U8Vec2, U8Vec3, U8Vec4;
    i8: I8Vec2, I8Vec3, I8Vec4;
    u16: U16Vec2, U16Vec3, U16Vec4;
    i16: I16Vec2, I16Vec3, I16Vec4;
    u32: UVec2, UVec3, UVec4;
    i32: IVec2, IVec3, IVec4;
    u64: U64Vec2, U64Vec3, U64Vec4;
    i64: I64Vec2, I64Vec3, I64Vec4;
}

rows!(f32: Quat, Mat2, Mat3, Mat4);
rows!(f64: DQuat, DMat2, DMat3, DMat4);

impl From<Vec3A> for Operand {
    fn from(vector: Vec3A) -> Self {
        vector.to_array().into()
    }
}

macro_rules! matrices {
    ($($type:ty => $convert:path),*) => {$(
        /// For [`Table::transform`](crate::Table::transform).
        impl From<$type> for Operand {
            fn from(value: $type) -> Self {
                $convert(value).to_cols_array_2d().into()
            }
        }
    )*};
}

matrices!(Mat2 => Mat2::from, Mat3 => Mat3::from, Mat3A => Mat3::from, Mat4 => Mat4::from, Quat => Mat3::from_quat);
matrices!(Affine2 => Mat3::from, Affine3 => Mat4::from, Affine3A => Mat4::from);

macro_rules! elements {
    ($($type:ty => $array:ty),*) => {$(
        impl Element for $type {
            fn glsl_type() -> GlslType {
                <$array>::glsl_type()
            }
        }
    )*};
}

elements!(Vec2 => [f32; 2], Vec3 => [f32; 3], Vec4 => [f32; 4], Quat => [f32; 4]);
elements!(UVec2 => [u32; 2], UVec3 => [u32; 3], UVec4 => [u32; 4]);
elements!(IVec2 => [i32; 2], IVec3 => [i32; 3], IVec4 => [i32; 4]);
elements!(Mat2 => [[f32; 2]; 2], Mat3 => [[f32; 3]; 3], Mat4 => [[f32; 4]; 4]);
