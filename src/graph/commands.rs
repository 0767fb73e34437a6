//! Vulkan's indirect commands, with their counts reachable by name.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::View;
use crate::error::{Error, Result};

/// The word at `byte_offset` of a view of one command.
fn field<T: Pod>(command: &View<T>, byte_offset: usize) -> Result<View<u32>> {
    if command.len() != 1 {
        return Err(Error::invalid(format!(
            "a count lies in one command, but this view has {}; slice it first",
            command.len()
        )));
    }
    command.cast::<u32>()?.slice(byte_offset / 4..=byte_offset / 4)
}

macro_rules! commands {
    ($(
        $(#[$doc:meta])*
        $command:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* } counts: $($count:ident),*;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
        #[repr(C)]
        pub struct $command {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl View<$command> {$(
            #[doc = concat!("The `", stringify!($count), "` field of a view of one command, for an operation to write a count to.")]
            ///
            /// # Errors
            /// If the view is limited, or is not of exactly one command.
            pub fn $count(&self) -> Result<View<u32>> {
                field(self, offset_of!($command, $count))
            }
        )*}
    )*};
}

commands! {
    /// `VkDrawIndirectCommand`.
    DrawIndirectCommand {
        /// Vertices to draw.
        vertex_count: u32,
        /// Instances to draw.
        instance_count: u32,
        /// The first vertex.
        first_vertex: u32,
        /// The first instance.
        first_instance: u32,
    } counts: vertex_count, instance_count;

    /// `VkDrawIndexedIndirectCommand`.
    DrawIndexedIndirectCommand {
        /// Indices to draw.
        index_count: u32,
        /// Instances to draw.
        instance_count: u32,
        /// The first index.
        first_index: u32,
        /// What is added to each index.
        vertex_offset: i32,
        /// The first instance.
        first_instance: u32,
    } counts: index_count, instance_count;

    /// `VkDispatchIndirectCommand`.
    DispatchIndirectCommand {
        /// Workgroups along x.
        x: u32,
        /// Workgroups along y.
        y: u32,
        /// Workgroups along z.
        z: u32,
    } counts: x, y, z;
}

/// [`DrawIndirectCommand`] or [`DrawIndexedIndirectCommand`]. The trait is sealed.
pub trait DrawCommand: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

impl DrawCommand for DrawIndirectCommand {}
impl DrawCommand for DrawIndexedIndirectCommand {}
impl sealed::Sealed for DrawIndirectCommand {}
impl sealed::Sealed for DrawIndexedIndirectCommand {}
