//! What a graph declares.

use std::ffi::{c_char, c_void};

use crate::buffer::ashsift_buffer;
use crate::foreign::{self, give, object, text, unknown};
use crate::graph::ashsift_graph;
use crate::handles::{Entry, ashsift_image_view, ashsift_readout, ashsift_view};
use crate::image::{ashsift_image_info, image_info};
use crate::status::{ashsift_status, guard};
use crate::types::ashsift_type;
use crate::views::declare_view;

/// Declares a slot for `len` elements of a buffer that you bind to each job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_import(
    graph: *mut ashsift_graph,
    name: *const c_char,
    r#type: ashsift_type,
    len: usize,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |graph, handles| {
        let of = handles.type_of(r#type)?;
        Ok(Entry::Import(graph.untyped(of.bytes).import(text(name, "name")?, len)?, of))
    })
}

/// An `ASHSIFT_CLEAR_`: what of a transient is zeros when a run starts.
pub type ashsift_clearing = u32;

/// Whatever the run reads before it has written it. That costs a fill only where it may happen.
pub const ASHSIFT_CLEAR_WHERE_READ: ashsift_clearing = 0;
pub const ASHSIFT_CLEAR_ALWAYS: ashsift_clearing = 1;
/// What the run has not written shows what the memory held before.
pub const ASHSIFT_CLEAR_NEVER: ashsift_clearing = 2;

/// Declares `len` elements of the job's scratch memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_transient(
    graph: *mut ashsift_graph,
    name: *const c_char,
    r#type: ashsift_type,
    len: usize,
    clearing: ashsift_clearing,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |graph, handles| {
        let (name, of) = (text(name, "name")?, handles.type_of(r#type)?);
        let resources = graph.untyped(of.bytes);
        let view = match clearing {
            ASHSIFT_CLEAR_WHERE_READ => resources.transient(name, len),
            ASHSIFT_CLEAR_ALWAYS => resources.zeroed_transient(name, len),
            ASHSIFT_CLEAR_NEVER => resources.uninitialized_transient(name, len),
            other => return Err(unknown("clearing", other, "an ASHSIFT_CLEAR_")),
        };
        Ok(Entry::View(view?, of))
    })
}

/// Declares a transient of `len` packed flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_transient_flags(
    graph: *mut ashsift_graph,
    name: *const c_char,
    len: usize,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |graph, _| Ok(Entry::Packed(graph.transient_flags(text(name, "name")?, len)?)))
}

/// Declares one read-only element, for `ashsift_job_set`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_parameter(
    graph: *mut ashsift_graph,
    name: *const c_char,
    r#type: ashsift_type,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |graph, handles| {
        let of = handles.type_of(r#type)?;
        Ok(Entry::Parameter(graph.untyped(of.bytes).parameter(text(name, "name")?)?, of))
    })
}

/// Declares a read-only copy of the elements in `data`, such as a small look-up table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_constant(
    graph: *mut ashsift_graph,
    name: *const c_char,
    r#type: ashsift_type,
    data: *const c_void,
    bytes: usize,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |graph, handles| {
        let (of, data) = (handles.type_of(r#type)?, foreign::bytes(data, bytes, "data")?);
        Ok(Entry::View(graph.untyped(of.bytes).constant(text(name, "name")?, data)?, of))
    })
}

/// Gives a view of all of a buffer, which every job then uses with no bind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_buffer(
    graph: *mut ashsift_graph,
    buffer: *const ashsift_buffer,
    r#type: ashsift_type,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |_, handles| {
        let of = handles.type_of(r#type)?;
        Ok(Entry::View(object(buffer, "buffer")?.own.cast::<u32>()?.view().untyped(of.bytes)?, of))
    })
}

/// Declares a slot for an image that you bind to each job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_import_image(
    graph: *mut ashsift_graph,
    name: *const c_char,
    info: *const ashsift_image_info,
    view: *mut ashsift_image_view,
) -> ashsift_status {
    guard(|| {
        let (graph, name, info) = (object(graph, "graph")?, text(name, "name")?, image_info(info)?);
        let id = || graph.declare(|graph, _| Ok(Entry::Image(graph.import_image(name, info)?)));
        give(view, "view", || Ok(ashsift_image_view { id: id()? }))
    })
}

/// Keeps a copy of a view of one element, as it is at this point of a run, for `ashsift_job_get`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_readout(
    graph: *mut ashsift_graph,
    value: ashsift_view,
    readout: *mut ashsift_readout,
) -> ashsift_status {
    guard(|| {
        let graph = object(graph, "graph")?;
        let id =
            || graph.declare(|graph, handles| Ok(Entry::Readout(graph.readout(handles.elements(value, "value")?.0)?)));
        give(readout, "readout", || Ok(ashsift_readout { id: id()? }))
    })
}
