//! Views of other views.

use ashsift::{DrawIndexedIndirectCommand, DrawIndirectCommand, Flags, Graph, View};

use crate::foreign::{give, list, object};
use crate::graph::ashsift_graph;
use crate::handles::{Entry, Handles, ashsift_image_view, ashsift_view, wrong_type};
use crate::status::{Result, ashsift_status, guard, invalid};
use crate::types::{Type, ashsift_type};

/// The whole of a call that gives a view.
pub(crate) unsafe fn declare_view(
    graph: *mut ashsift_graph,
    view: *mut ashsift_view,
    make: impl FnOnce(&mut Graph, &Handles) -> Result<Entry>,
) -> ashsift_status {
    guard(|| give(view, "view", || Ok(ashsift_view { id: object(graph, "graph")?.declare(make)? })))
}

/// `len` elements or flags of `whole`, from any `first` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_view_slice(
    graph: *mut ashsift_graph,
    whole: ashsift_view,
    first: usize,
    len: usize,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |_, handles| {
        let range = first..first.saturating_add(len);
        if let Entry::Packed(flags) = handles.entry(whole.id, "whole")? {
            return Ok(Entry::Packed(flags.slice(range)?));
        }
        let (whole, of) = handles.elements(whole, "whole")?;
        Ok(Entry::View(whole.slice(range)?, of.clone()))
    })
}

/// Joins one or more views of one type, without moving data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_view_concat(
    graph: *mut ashsift_graph,
    parts: *const ashsift_view,
    part_count: usize,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |_, handles| {
        let parts = list(parts, part_count, "parts")?;
        let &first = parts.first().ok_or_else(|| invalid("there are no parts to take the type from"))?;
        if let Entry::Packed(_) = handles.entry(first.id, "the first part")? {
            let flags = parts.iter().map(|&part| handles.flags(part, "a part"));
            return Ok(Entry::Packed(Flags::concat(flags.collect::<Result<Vec<_>>>()?)?));
        }
        let views = parts.iter().map(|&part| handles.alike([first, part], ["the first part", "a part"]));
        let whole = View::concat(views.map(|pair| pair.map(|[_, part]| part)).collect::<Result<Vec<_>>>()?)?;
        Ok(Entry::View(whole, handles.elements(first, "the first part")?.1.clone()))
    })
}

/// The first `min(count, len)` elements or flags of `whole`. `count` is one u32, which is read when the GPU gets there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_view_limit(
    graph: *mut ashsift_graph,
    whole: ashsift_view,
    count: ashsift_view,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |_, handles| {
        let count = handles.words(count, "count")?;
        if let Entry::Packed(flags) = handles.entry(whole.id, "whole")? {
            return Ok(Entry::Packed(flags.limited_by(count)?));
        }
        let (whole, of) = handles.elements(whole, "whole")?;
        Ok(Entry::View(whole.limited_by(count)?, of.clone()))
    })
}

/// The same bytes as elements of another type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_view_cast(
    graph: *mut ashsift_graph,
    whole: ashsift_view,
    r#type: ashsift_type,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |_, handles| {
        let of = handles.type_of(r#type)?;
        Ok(Entry::View(handles.elements(whole, "whole")?.0.untyped(of.bytes)?, of))
    })
}

/// `len` flags from a bit of `words` on, least significant first. They go wherever flags do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_view_packed_flags(
    graph: *mut ashsift_graph,
    words: ashsift_view,
    bit_offset: usize,
    len: usize,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |_, handles| {
        Ok(Entry::Packed(Flags::packed(handles.words(words, "words")?, bit_offset, len)?))
    })
}

/// The `instanceCount` of a view of one draw command, to write a count to. For another field, cast to u32 and slice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_view_instance_count(
    graph: *mut ashsift_graph,
    command: ashsift_view,
    view: *mut ashsift_view,
) -> ashsift_status {
    declare_view(graph, view, |_, handles| {
        let count = match handles.elements(command, "command")? {
            (own, of) if of.is::<DrawIndirectCommand>() => own.cast::<DrawIndirectCommand>()?.instance_count()?,
            (own, of) if of.is::<DrawIndexedIndirectCommand>() => {
                own.cast::<DrawIndexedIndirectCommand>()?.instance_count()?
            }
            (_, of) => return Err(wrong_type("command", of, "a draw command")),
        };
        Ok(Entry::View(count.untyped(4)?, Type::of::<u32>()))
    })
}

/// Gives the number of its elements or flags. For a limited view that is its capacity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_view_len(
    graph: *const ashsift_graph,
    view: ashsift_view,
    len: *mut usize,
) -> ashsift_status {
    guard(|| {
        let handles = object(graph, "graph")?.handles.borrow();
        give(len, "len", || match handles.entry(view.id, "view")? {
            Entry::Packed(flags) => Ok(flags.len()),
            _ => Ok(handles.elements(view, "view")?.0.len()),
        })
    })
}

/// One mip level of an import. Hazards are tracked by level, so a kernel can write one from another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_image_view_level(
    graph: *mut ashsift_graph,
    imported: ashsift_image_view,
    level: usize,
    view: *mut ashsift_image_view,
) -> ashsift_status {
    guard(|| {
        let graph = object(graph, "graph")?;
        let id = || graph.declare(|_, handles| Ok(Entry::Level(handles.image_import(imported)?.level(level)?)));
        give(view, "view", || Ok(ashsift_image_view { id: id()? }))
    })
}
