//! Programs, and scratch that their jobs share.

use std::ffi::c_char;
use std::sync::Arc;

use ashsift::{Program, SharedScratch};

use crate::buffer::usage_bits;
use crate::foreign::{give, give_object, give_sized, list, object};
use crate::gpu::ashsift_gpu;
use crate::graph::ashsift_graph;
use crate::handles::{Handles, ashsift_view};
use crate::status::{Result, ashsift_status, destroy, guard, invalid, lend_text};

/// A compiled graph: its plan and its pipelines. Any thread may use it.
pub struct ashsift_program {
    pub(crate) own: Program,
    pub(crate) handles: Arc<Handles>,
}

/// Compiles the graph as it is now. A graph that differs only in its lengths finds all its pipelines in the cache.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_program_create(
    gpu: *const ashsift_gpu,
    graph: *const ashsift_graph,
    program: *mut *mut ashsift_program,
) -> ashsift_status {
    guard(|| {
        let (gpu, graph) = (object(gpu, "gpu")?, object(graph, "graph")?);
        give_object(program, "program", || {
            let copy = graph.with(|own, round| match round {
                Some(_) => Err(invalid("a graph cannot be compiled from within a loop's body")),
                None => Ok(own.clone()),
            })?;
            Ok(ashsift_program { own: Program::new(&gpu.own, copy)?, handles: graph.handles.borrow().clone().into() })
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_program_destroy(program: *mut ashsift_program) {
    destroy(program);
}

#[repr(C)]
pub struct ashsift_plan {
    pub struct_size: usize,
    pub dispatches: usize,
    /// A run has up to two more, on entry and on exit.
    pub barriers: usize,
    /// The device memory that each job takes for transients.
    pub scratch_bytes: u64,
    /// Each pass and barrier on a line. It is valid until this thread is given another text.
    pub text: *const c_char,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_program_get_plan(
    program: *const ashsift_program,
    plan: *mut ashsift_plan,
) -> ashsift_status {
    guard(|| {
        let own = object(program, "program")?.own.plan();
        let (dispatches, barriers, scratch_bytes) = (own.dispatches(), own.barriers(), own.scratch_bytes());
        let text = lend_text(&own.to_string());
        give_sized(plan, "plan", ashsift_plan { struct_size: 0, dispatches, barriers, scratch_bytes, text })
    })
}

/// Gives the `VkBufferUsageFlags` that a buffer needs to be bound to `imported`. They are 0 if nothing touches that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_program_get_usage(
    program: *const ashsift_program,
    imported: ashsift_view,
    usage: *mut u32,
) -> ashsift_status {
    guard(|| {
        let ashsift_program { own, handles } = object(program, "program")?;
        give(usage, "usage", || Ok(usage_bits(own.plan().usage(handles.import(imported)?))))
    })
}

/// Scratch memory for several jobs, also of different programs, whose runs are all on one queue. Any thread may use it.
pub struct ashsift_scratch(pub(crate) SharedScratch);

/// Allocates enough for any one of `programs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_scratch_create(
    gpu: *const ashsift_gpu,
    programs: *const *const ashsift_program,
    program_count: usize,
    scratch: *mut *mut ashsift_scratch,
) -> ashsift_status {
    guard(|| {
        let programs = list(programs, program_count, "programs")?.iter().map(|&own| Ok(&object(own, "a program")?.own));
        let (gpu, programs) = (object(gpu, "gpu")?, programs.collect::<Result<Vec<_>>>()?);
        give_object(scratch, "scratch", || Ok(ashsift_scratch(SharedScratch::new(&gpu.own, programs)?)))
    })
}

/// Its memory lasts until its last job is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_scratch_destroy(scratch: *mut ashsift_scratch) {
    destroy(scratch);
}
