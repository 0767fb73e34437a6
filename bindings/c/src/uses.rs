//! Declared uses.

use ashsift::Use;

use crate::foreign::object;
use crate::graph::ashsift_graph;
use crate::handles::{ashsift_image_view, ashsift_view};
use crate::status::{Result, ashsift_status, guard, invalid};

/// `ASHSIFT_USE_` bits: the ways in which a buffer or an image is used, which is what barriers are made of.
pub type ashsift_uses = u32;

/// No use that needs a barrier from ashsift, because a barrier, a semaphore or a fence of yours lies in between.
pub const ASHSIFT_USE_NONE: ashsift_uses = 0;
pub const ASHSIFT_USE_COMPUTE_READ: ashsift_uses = 0x1;
pub const ASHSIFT_USE_COMPUTE_WRITE: ashsift_uses = 0x2;
pub const ASHSIFT_USE_COMPUTE_UNIFORM: ashsift_uses = 0x4;
pub const ASHSIFT_USE_INDIRECT_COMMAND: ashsift_uses = 0x8;
pub const ASHSIFT_USE_VERTEX_INPUT: ashsift_uses = 0x10;
pub const ASHSIFT_USE_INDEX_INPUT: ashsift_uses = 0x20;
pub const ASHSIFT_USE_VERTEX_SHADER_READ: ashsift_uses = 0x40;
pub const ASHSIFT_USE_VERTEX_SHADER_WRITE: ashsift_uses = 0x80;
pub const ASHSIFT_USE_FRAGMENT_SHADER_READ: ashsift_uses = 0x100;
pub const ASHSIFT_USE_FRAGMENT_SHADER_WRITE: ashsift_uses = 0x200;
pub const ASHSIFT_USE_TRANSFER_READ: ashsift_uses = 0x400;
pub const ASHSIFT_USE_TRANSFER_WRITE: ashsift_uses = 0x800;
/// Read by the CPU through a mapping, after a fence.
pub const ASHSIFT_USE_HOST_READ: ashsift_uses = 0x1000;
/// Written by the CPU through a mapping, before the submission or after its fence.
pub const ASHSIFT_USE_HOST_WRITE: ashsift_uses = 0x2000;
/// Read by any command at all: for stages that have no name here, such as mesh shaders.
pub const ASHSIFT_USE_DEVICE_READ: ashsift_uses = 0x4000;
/// Written by any command at all.
pub const ASHSIFT_USE_DEVICE_WRITE: ashsift_uses = 0x8000;
pub const ASHSIFT_USE_COLOR_ATTACHMENT_READ: ashsift_uses = 0x10000;
pub const ASHSIFT_USE_COLOR_ATTACHMENT_WRITE: ashsift_uses = 0x20000;
pub const ASHSIFT_USE_DEPTH_ATTACHMENT_READ: ashsift_uses = 0x40000;
pub const ASHSIFT_USE_DEPTH_ATTACHMENT_WRITE: ashsift_uses = 0x80000;
pub const ASHSIFT_USE_COMPUTE: ashsift_uses = ASHSIFT_USE_COMPUTE_READ | ASHSIFT_USE_COMPUTE_WRITE;
pub const ASHSIFT_USE_COLOR_ATTACHMENT: ashsift_uses =
    ASHSIFT_USE_COLOR_ATTACHMENT_READ | ASHSIFT_USE_COLOR_ATTACHMENT_WRITE;
pub const ASHSIFT_USE_DEPTH_ATTACHMENT: ashsift_uses =
    ASHSIFT_USE_DEPTH_ATTACHMENT_READ | ASHSIFT_USE_DEPTH_ATTACHMENT_WRITE;
/// Any use, on the device or by the host. It is the default.
pub const ASHSIFT_USE_ANY: ashsift_uses =
    ASHSIFT_USE_DEVICE_READ | ASHSIFT_USE_DEVICE_WRITE | ASHSIFT_USE_HOST_READ | ASHSIFT_USE_HOST_WRITE;

const USES: [(ashsift_uses, Use); 20] = [
    (ASHSIFT_USE_COMPUTE_READ, Use::COMPUTE_READ),
    (ASHSIFT_USE_COMPUTE_WRITE, Use::COMPUTE_WRITE),
    (ASHSIFT_USE_COMPUTE_UNIFORM, Use::COMPUTE_UNIFORM),
    (ASHSIFT_USE_INDIRECT_COMMAND, Use::INDIRECT_COMMAND),
    (ASHSIFT_USE_VERTEX_INPUT, Use::VERTEX_INPUT),
    (ASHSIFT_USE_INDEX_INPUT, Use::INDEX_INPUT),
    (ASHSIFT_USE_VERTEX_SHADER_READ, Use::VERTEX_SHADER_READ),
    (ASHSIFT_USE_VERTEX_SHADER_WRITE, Use::VERTEX_SHADER_WRITE),
    (ASHSIFT_USE_FRAGMENT_SHADER_READ, Use::FRAGMENT_SHADER_READ),
    (ASHSIFT_USE_FRAGMENT_SHADER_WRITE, Use::FRAGMENT_SHADER_WRITE),
    (ASHSIFT_USE_TRANSFER_READ, Use::TRANSFER_READ),
    (ASHSIFT_USE_TRANSFER_WRITE, Use::TRANSFER_WRITE),
    (ASHSIFT_USE_HOST_READ, Use::HOST_READ),
    (ASHSIFT_USE_HOST_WRITE, Use::HOST_WRITE),
    (ASHSIFT_USE_DEVICE_READ, Use::DEVICE_READ),
    (ASHSIFT_USE_DEVICE_WRITE, Use::DEVICE_WRITE),
    (ASHSIFT_USE_COLOR_ATTACHMENT_READ, Use::COLOR_ATTACHMENT_READ),
    (ASHSIFT_USE_COLOR_ATTACHMENT_WRITE, Use::COLOR_ATTACHMENT_WRITE),
    (ASHSIFT_USE_DEPTH_ATTACHMENT_READ, Use::DEPTH_ATTACHMENT_READ),
    (ASHSIFT_USE_DEPTH_ATTACHMENT_WRITE, Use::DEPTH_ATTACHMENT_WRITE),
];

pub(crate) fn uses(bits: ashsift_uses, name: &str) -> Result<Use> {
    if bits >> USES.len() != 0 {
        return Err(invalid(format!("{name:?} is {bits:#x}, which has bits that are no ASHSIFT_USE_")));
    }
    Ok(USES.iter().filter(|row| bits & row.0 != 0).fold(Use::NONE, |all, row| all | row.1))
}

/// Narrows the barriers around a recording to what these uses of an import need. `before` is the last write and every read
/// since. `after` is every read up to the next write, and that write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_declare_use(
    graph: *mut ashsift_graph,
    imported: ashsift_view,
    before: ashsift_uses,
    after: ashsift_uses,
) -> ashsift_status {
    guard(|| {
        let graph = object(graph, "graph")?;
        let import = graph.handles.borrow().import(imported)?;
        graph.with(|graph, _| Ok(graph.declare_use(import, uses(before, "before")?, uses(after, "after")?)?))
    })
}

/// As `ashsift_graph_declare_use`, for all levels of an image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_declare_image_use(
    graph: *mut ashsift_graph,
    imported: ashsift_image_view,
    before: ashsift_uses,
    after: ashsift_uses,
) -> ashsift_status {
    guard(|| {
        let graph = object(graph, "graph")?;
        let import = graph.handles.borrow().image_import(imported)?;
        graph.with(|graph, _| Ok(graph.declare_image_use(import, uses(before, "before")?, uses(after, "after")?)?))
    })
}
