//! Kernels in GLSL.

use std::ffi::{CStr, c_char, c_void};
use std::io;

use ashsift::{Kernel, Shape, WorkgroupKernel};

use crate::foreign::{self, Build, User, counted, optional_text, text, unknown};
use crate::graph::ashsift_graph;
use crate::handles::{Handles, ashsift_image_view, ashsift_view};
use crate::ops::add;
use crate::status::{Result, ashsift_bool, ashsift_status, c_string, invalid};
use crate::types::ashsift_type;

/// What a shader does with a view or an image: one of the constants from `ASHSIFT_INPUT` on. docs/kernels.md has the GLSL
/// for each, under its name in lower case.
pub type ashsift_role = u32;

/// In a grid kernel, the cell's own element. In your SPIR-V, a storage buffer.
pub const ASHSIFT_INPUT: ashsift_role = 1;
pub const ASHSIFT_OUTPUT: ashsift_role = 2;
pub const ASHSIFT_UPDATE: ashsift_role = 3;
/// In a grid kernel, the cell's own flag as a `bool`.
pub const ASHSIFT_INPUT_FLAGS: ashsift_role = 4;
pub const ASHSIFT_OUTPUT_FLAGS: ashsift_role = 5;
/// In GLSL, functions that reach any element.
pub const ASHSIFT_INPUT_ARRAY: ashsift_role = 6;
pub const ASHSIFT_OUTPUT_ARRAY: ashsift_role = 7;
pub const ASHSIFT_UPDATE_ARRAY: ashsift_role = 8;
/// In GLSL, the one element of any view. In your SPIR-V, a parameter among the push constants.
pub const ASHSIFT_PARAMETER: ashsift_role = 9;
/// These take an `image` in place of a `view`.
pub const ASHSIFT_SAMPLED_IMAGE: ashsift_role = 10;
pub const ASHSIFT_INPUT_IMAGE: ashsift_role = 11;
pub const ASHSIFT_OUTPUT_IMAGE: ashsift_role = 12;
pub const ASHSIFT_UPDATE_IMAGE: ashsift_role = 13;
/// In your SPIR-V, the sampler that an `image` is bound with.
pub const ASHSIFT_SAMPLER: ashsift_role = 14;
/// In your SPIR-V, a uniform buffer.
pub const ASHSIFT_UNIFORM: ashsift_role = 15;
/// A view's device address: a `uvec2` in GLSL, and a push constant in your SPIR-V.
pub const ASHSIFT_INPUT_ADDRESS: ashsift_role = 16;
pub const ASHSIFT_OUTPUT_ADDRESS: ashsift_role = 17;
pub const ASHSIFT_UPDATE_ADDRESS: ashsift_role = 18;
/// A view that is reached through an address in the data. It needs no name or binding.
pub const ASHSIFT_ALSO_READS: ashsift_role = 19;
pub const ASHSIFT_ALSO_WRITES: ashsift_role = 20;

/// A length, or two or three sides: `{n}`, `{width, height}`, `{width, height, depth}`. Zeros at the end are sides that
/// you left out, so where a side may be 0, end with a depth: `{n, 1, 1}`.
#[repr(C)]
pub struct ashsift_shape {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

impl ashsift_shape {
    fn optional(&self) -> Option<Shape> {
        match [self.width, self.height, self.depth] {
            [0, 0, 0] => None,
            [len, 0, 0] => Some(len.into()),
            [width, height, 0] => Some([width, height].into()),
            sides => Some(sides.into()),
        }
    }

    fn get(&self, name: &str) -> Result<Shape> {
        let remedy = "write a length as {n}, sides as {width, height}, and a length that may be 0 as {n, 1, 1}";
        self.optional().ok_or_else(|| invalid(format!("{name:?} is not set; {remedy}")))
    }
}

#[repr(C)]
pub struct ashsift_argument {
    pub role: ashsift_role,
    /// What the GLSL calls it.
    pub name: *const c_char,
    pub view: ashsift_view,
    pub image: ashsift_image_view,
    /// Optional: gives each index so many consecutive elements.
    pub channels: usize,
    /// Optional: an array's own shape, in place of the grid's.
    pub shape: ashsift_shape,
}

/// A value that the driver folds into the pipeline.
#[repr(C)]
pub struct ashsift_constant {
    pub name: *const c_char,
    pub r#type: ashsift_type,
    pub value: *const c_void,
}

/// Gives the text of a file that GLSL includes, or NULL if there is none. It is called while the kernel is added, and the
/// text is copied before the next call.
pub type ashsift_include_function =
    Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char) -> *const c_char>;

fn resolver(
    include: ashsift_include_function,
    user: User,
) -> Option<impl Fn(&str) -> io::Result<Vec<u8>> + Send + Sync> {
    let include = include?;
    Some(move |name: &str| {
        // SAFETY: the name is valid for the call, and the caller gives null or a string.
        let text = unsafe { include(user.get(), c_string(name).as_ptr()).as_ref().map(|first| CStr::from_ptr(first)) };
        Ok(text.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "\"include\" gave NULL"))?.to_bytes().to_vec())
    })
}

/// Gives `$kernel` what both kinds of kernel take from their structs, and the `$cell` roles that only one has.
macro_rules! with_arguments {
    ($kind:ident, $kernel:expr, $views:ident, $info:ident, [$($cell:pat => $typed:ident),*], [$($flag:pat => $flags:ident),*]) => {{
        let mut kernel = $kernel
            .given(optional_text($info.functions, "functions")?, $kind::functions)
            .given(resolver($info.include, User($info.include_user)), $kind::includes);
        for own in counted($info.constants, $info.constant_count, "constants", "constant_count")? {
            let (name, of) = (text(own.name, "a constant's name")?, $views.type_of(own.r#type)?);
            kernel = kernel.constant_bytes(name, of.glsl, foreign::bytes(own.value, of.bytes, name)?);
        }
        for (nth, own) in counted($info.arguments, $info.argument_count, "arguments", "argument_count")?.iter().enumerate() {
            let place = format!("arguments[{nth}]");
            let name = match own.role {
                ASHSIFT_ALSO_READS | ASHSIFT_ALSO_WRITES => &place,
                _ => text(own.name, &format!("{place}.name"))?,
            };
            let (view, image) = (|| $views.elements(own.view, name).map(|own| own.0), || $views.image(own.image, name));
            let typed = |kernel: $kind| Result::Ok(kernel.element_type(name, $views.elements(own.view, name)?.1.glsl.clone()));
            kernel = match own.role {
                $($cell => typed(kernel.$typed(name, view()?))?,)*
                $($flag => kernel.$flags(name, $views.flags(own.view, name)?),)*
                ASHSIFT_INPUT_ARRAY => typed(kernel.input_array(name, view()?))?,
                ASHSIFT_OUTPUT_ARRAY => typed(kernel.output_array(name, view()?))?,
                ASHSIFT_UPDATE_ARRAY => typed(kernel.update_array(name, view()?))?,
                ASHSIFT_PARAMETER => typed(kernel.parameter(name, view()?))?,
                ASHSIFT_SAMPLED_IMAGE => kernel.sampled_image(name, image()?),
                ASHSIFT_INPUT_IMAGE => kernel.input_image(name, image()?),
                ASHSIFT_OUTPUT_IMAGE => kernel.output_image(name, image()?),
                ASHSIFT_UPDATE_IMAGE => kernel.update_image(name, image()?),
                ASHSIFT_INPUT_ADDRESS => kernel.input_address(name, view()?),
                ASHSIFT_OUTPUT_ADDRESS => kernel.output_address(name, view()?),
                ASHSIFT_UPDATE_ADDRESS => kernel.update_address(name, view()?),
                ASHSIFT_ALSO_READS => kernel.also_reads(view()?),
                ASHSIFT_ALSO_WRITES => kernel.also_writes(view()?),
                other => return Err(unknown(&format!("{place}.role"), other, concat!("one that a ", stringify!($kind), " has"))),
            };
            kernel = kernel
                .given((own.channels != 0).then_some(own.channels), |kernel, channels| kernel.channels(name, channels))
                .given(own.shape.optional(), |kernel, shape| kernel.shape(name, shape));
        }
        kernel
    }};
}

/// A few lines of GLSL that run once for each cell of a grid. docs/kernels.md is the manual. They are trusted code.
#[repr(C)]
pub struct ashsift_kernel {
    pub struct_size: usize,
    pub name: *const c_char,
    pub grid: ashsift_shape,
    /// The statements.
    pub body: *const c_char,
    pub arguments: *const ashsift_argument,
    pub argument_count: usize,
    /// Optional, like all that follows: functions, structs and globals.
    pub functions: *const c_char,
    pub constants: *const ashsift_constant,
    pub constant_count: usize,
    pub include: ashsift_include_function,
    pub include_user: *mut c_void,
    /// Runs only the cells whose `index` is below this count.
    pub limit: ashsift_view,
    /// Lets the driver fold the grid's size into the code.
    pub constant_grid: ashsift_bool,
}

/// The GLSL is compiled by `ashsift_program_create`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_kernel(graph: *mut ashsift_graph, info: *const ashsift_kernel) -> ashsift_status {
    add(graph, info, |views, info| grid_kernel(views, info, "kernel"))
}

pub(crate) unsafe fn grid_kernel(views: &Handles, info: &ashsift_kernel, name: &str) -> Result<Kernel> {
    let kernel = Kernel::new(name, info.grid.get("grid")?, text(info.body, "body")?)
        .given(views.optional_words(info.limit, "limit")?, Kernel::limited_by)
        .when(info.constant_grid, Kernel::constant_grid);
    Ok(with_arguments!(
        Kernel, kernel, views, info,
        [ASHSIFT_INPUT => input, ASHSIFT_OUTPUT => output, ASHSIFT_UPDATE => update],
        [ASHSIFT_INPUT_FLAGS => input_flags, ASHSIFT_OUTPUT_FLAGS => output_flags]
    ))
}

/// GLSL that runs in workgroups of a size that you choose, with shared memory. It has no cell's own elements or flags.
#[repr(C)]
pub struct ashsift_workgroup_kernel {
    pub struct_size: usize,
    pub name: *const c_char,
    pub groups: ashsift_shape,
    pub group_size: ashsift_shape,
    pub body: *const c_char,
    pub arguments: *const ashsift_argument,
    pub argument_count: usize,
    /// Optional, like all that follows: functions, structs, and global and shared variables.
    pub functions: *const c_char,
    pub constants: *const ashsift_constant,
    pub constant_count: usize,
    pub include: ashsift_include_function,
    pub include_user: *mut c_void,
    /// Runs only so many groups.
    pub limit: ashsift_view,
    /// Or only enough groups for so many threads.
    pub covering: ashsift_view,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_workgroup_kernel(
    graph: *mut ashsift_graph,
    info: *const ashsift_workgroup_kernel,
) -> ashsift_status {
    add(graph, info, |views, info| {
        if info.limit.id != 0 && info.covering.id != 0 {
            return Err(invalid("both \"limit\" and \"covering\" are set, but a kernel has one count"));
        }
        let (groups, size) = (info.groups.get("groups")?, info.group_size.get("group_size")?);
        let kernel = WorkgroupKernel::new("kernel", groups, size, text(info.body, "body")?)
            .given(views.optional_words(info.limit, "limit")?, WorkgroupKernel::limited_by)
            .given(views.optional_words(info.covering, "covering")?, WorkgroupKernel::covering);
        Ok(with_arguments!(WorkgroupKernel, kernel, views, info, [], []))
    })
}
