//! Graphs.

use std::cell::{Cell, RefCell};
use std::ffi::c_char;
use std::ptr::NonNull;

use ashsift::{Graph, Round};

use crate::foreign::{give_object, object, text};
use crate::gpu::ashsift_gpu;
use crate::handles::{Entry, Handles};
use crate::status::{Result, ashsift_status, destroy, guard, invalid};

/// A description of work. Operations take effect in the order in which they were added. One thread at a time may use it.
pub struct ashsift_graph {
    /// From `Box::leak`, so that `turn` may point to it.
    root: NonNull<Graph>,
    /// Taken while a call works on the graph. A loop's body gets its own, since C passes the same pointer there.
    turn: Cell<Option<Turn>>,
    pub(crate) handles: RefCell<Handles>,
}

/// Stands for a `&mut Graph` and, in a loop's body, a `&Round`.
#[derive(Clone, Copy)]
struct Turn(NonNull<Graph>, Option<NonNull<Round>>);

impl ashsift_graph {
    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut Graph, Option<&Round>) -> Result<R>) -> Result<R> {
        // After a panic it stays taken, because the graph may be half changed.
        let turn = self.turn.take();
        let Turn(mut graph, round) = turn
            .ok_or_else(|| invalid("the graph is in use by a call that has not returned, or met an internal error"))?;
        // SAFETY: whoever put the turn there holds the references, and leaves them alone until it is back.
        let result = unsafe { work(graph.as_mut(), round.map(|round| round.as_ref())) };
        self.turn.set(turn);
        result
    }

    /// Lets the calls in `body` work on a loop's graph.
    pub(crate) fn in_round<R>(&self, graph: &mut Graph, round: &Round, body: impl FnOnce() -> R) -> R {
        let outer = self.turn.replace(Some(Turn(graph.into(), Some(round.into()))));
        let result = body();
        self.turn.set(outer);
        result
    }

    /// Gives a handle to what `make` gives.
    pub(crate) fn declare(&self, make: impl FnOnce(&mut Graph, &Handles) -> Result<Entry>) -> Result<u64> {
        let entry = self.with(|graph, _| make(graph, &self.handles.borrow()))?;
        Ok(self.handles.borrow_mut().push(entry))
    }
}

impl Drop for ashsift_graph {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and no call is using it.
        drop(unsafe { Box::from_raw(self.root.as_ptr()) });
    }
}

unsafe fn create(
    gpu: *const ashsift_gpu,
    name: *const c_char,
    graph: *mut *mut ashsift_graph,
    new: fn(&str, ashsift::Capabilities) -> Graph,
) -> Result<()> {
    let capabilities = object(gpu, "gpu")?.own.capabilities();
    give_object(graph, "graph", || {
        let root = NonNull::from(Box::leak(Box::new(new(text(name, "name")?, capabilities))));
        Ok(ashsift_graph { root, turn: Some(Turn(root, None)).into(), handles: Handles::new().into() })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_create(
    gpu: *const ashsift_gpu,
    name: *const c_char,
    graph: *mut *mut ashsift_graph,
) -> ashsift_status {
    guard(|| create(gpu, name, graph, Graph::new))
}

/// Creates a graph for finding a fault: its jobs allow `ashsift_job_read` and `ashsift_job_messages`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_create_debug(
    gpu: *const ashsift_gpu,
    name: *const c_char,
    graph: *mut *mut ashsift_graph,
) -> ashsift_status {
    guard(|| create(gpu, name, graph, Graph::debug))
}

/// Its programs, and its views for their jobs, stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_graph_destroy(graph: *mut ashsift_graph) {
    destroy(graph);
}
