//! Users' SPIR-V.

use std::ffi::{c_char, c_void};

use ashsift::{DispatchIndirectCommand, SpirvKernel};

use crate::foreign::{Build, counted, object, optional_text, unknown};
use crate::graph::ashsift_graph;
use crate::handles::{Handles, ashsift_image_view, ashsift_view};
use crate::kernel::*;
use crate::ops::add;
use crate::status::{Result, ashsift_bool, ashsift_status, invalid};
use crate::types::{ASHSIFT_F32, ASHSIFT_I32, ASHSIFT_U32, ashsift_type};

/// A buffer or an image that your SPIR-V uses.
#[repr(C)]
pub struct ashsift_binding {
    pub role: ashsift_role,
    pub set: u32,
    pub binding: u32,
    /// For a parameter or an address, in place of those: its byte in the push constants.
    pub offset: u32,
    pub view: ashsift_view,
    pub image: ashsift_image_view,
}

#[repr(C)]
pub struct ashsift_specialization {
    pub id: u32,
    /// `ASHSIFT_U32`, also for a boolean, `ASHSIFT_I32` or `ASHSIFT_F32`.
    pub r#type: ashsift_type,
    pub value: *const c_void,
}

/// A compute shader of your own, unmodified. It must be valid for the device, and touch only what `bindings` state.
#[repr(C)]
pub struct ashsift_spirv_kernel {
    pub struct_size: usize,
    pub name: *const c_char,
    pub code: *const c_void,
    pub code_bytes: usize,
    /// Optional: in place of "main".
    pub entry_point: *const c_char,
    /// The workgroups, as for `vkCmdDispatch`.
    pub groups: [u32; 3],
    /// Or those in a view of one `ASHSIFT_DISPATCH_COMMAND`.
    pub indirect: ashsift_view,
    /// Or enough for a thread along x for each of this count.
    pub for_each: ashsift_view,
    pub bindings: *const ashsift_binding,
    pub binding_count: usize,
    /// Optional, like all that follows. Parameters and addresses go on top of them.
    pub push_constants: *const c_void,
    pub push_constant_bytes: usize,
    pub constants: *const ashsift_specialization,
    pub constant_count: usize,
    /// Says that fewer groups than the GPU asks for will do, so that cutting them to the device's limit fails no run.
    pub bounded: ashsift_bool,
}

fn with_binding(kernel: SpirvKernel, views: &Handles, own: &ashsift_binding, name: &str) -> Result<SpirvKernel> {
    let (view, image) = (|| views.elements(own.view, name).map(|own| own.0), || views.image(own.image, name));
    let &ashsift_binding { set, binding, offset, .. } = own;
    Ok(match own.role {
        ASHSIFT_INPUT => kernel.input(set, binding, view()?),
        ASHSIFT_OUTPUT => kernel.output(set, binding, view()?),
        ASHSIFT_UPDATE => kernel.update(set, binding, view()?),
        ASHSIFT_UNIFORM => kernel.uniform(set, binding, view()?),
        ASHSIFT_SAMPLED_IMAGE => kernel.sampled_image(set, binding, image()?),
        ASHSIFT_SAMPLER => kernel.sampler(set, binding, image()?),
        ASHSIFT_INPUT_IMAGE => kernel.input_image(set, binding, image()?),
        ASHSIFT_OUTPUT_IMAGE => kernel.output_image(set, binding, image()?),
        ASHSIFT_UPDATE_IMAGE => kernel.update_image(set, binding, image()?),
        ASHSIFT_PARAMETER => kernel.push_parameter(offset, views.parameter(own.view, name)?.0),
        ASHSIFT_INPUT_ADDRESS => kernel.input_address(offset, view()?),
        ASHSIFT_OUTPUT_ADDRESS => kernel.output_address(offset, view()?),
        ASHSIFT_UPDATE_ADDRESS => kernel.update_address(offset, view()?),
        ASHSIFT_ALSO_READS => kernel.also_reads(view()?),
        ASHSIFT_ALSO_WRITES => kernel.also_writes(view()?),
        other => return Err(unknown(&format!("{name}.role"), other, "one that SPIR-V has")),
    })
}

unsafe fn with_constant(kernel: SpirvKernel, own: &ashsift_specialization) -> Result<SpirvKernel> {
    let bits = u32::from_ne_bytes(*object(own.value.cast(), "a constant's value")?);
    match own.r#type {
        ASHSIFT_U32 => Ok(kernel.constant(own.id, bits)),
        ASHSIFT_I32 => Ok(kernel.constant(own.id, bits as i32)),
        ASHSIFT_F32 => Ok(kernel.constant(own.id, f32::from_bits(bits))),
        other => Err(invalid(format!("constant {} has the type {other}, but must be a u32, an i32 or an f32", own.id))),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_spirv_kernel(
    graph: *mut ashsift_graph,
    info: *const ashsift_spirv_kernel,
) -> ashsift_status {
    add(graph, info, |views, info| {
        let (name, code) = ("spirv", counted(info.code.cast::<u8>(), info.code_bytes, "code", "code_bytes")?);
        let command = views.optional::<DispatchIndirectCommand>(info.indirect, "indirect")?;
        let kernel = match (info.groups, command, views.optional_words(info.for_each, "for_each")?) {
            // A designated initializer leaves these 0, and then nothing would run.
            ([_, 0, 0], None, None) => return Err(invalid("\"groups\" has no y and no z; set them to 1")),
            ([_, _, 0], None, None) => return Err(invalid("\"groups\" has no z; set it to 1")),
            (groups, None, None) => SpirvKernel::new(name, code, groups),
            ([0, 0, 0], Some(command), None) => SpirvKernel::indirect(name, code, command),
            ([0, 0, 0], None, Some(count)) => SpirvKernel::for_each(name, code, count),
            _ => return Err(invalid("set only one of \"groups\", \"indirect\" and \"for_each\"")),
        };
        let mut kernel = kernel
            .given(optional_text(info.entry_point, "entry_point")?, SpirvKernel::entry_point)
            .push_bytes(counted(
                info.push_constants.cast::<u8>(),
                info.push_constant_bytes,
                "push_constants",
                "push_constant_bytes",
            )?)
            .when(info.bounded, SpirvKernel::bounded);
        for (nth, own) in counted(info.bindings, info.binding_count, "bindings", "binding_count")?.iter().enumerate() {
            kernel = with_binding(kernel, views, own, &format!("bindings[{nth}]"))?;
        }
        counted(info.constants, info.constant_count, "constants", "constant_count")?
            .iter()
            .try_fold(kernel, |kernel, own| with_constant(kernel, own))
    })
}
