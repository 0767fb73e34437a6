//! Loops.

use std::cell::Cell;
use std::ffi::{c_char, c_void};

use ashsift::{Error, Graph, Repeat, Round, Rounds};

use crate::foreign::{Build, function, give, object, object_mut, sized};
use crate::graph::ashsift_graph;
use crate::handles::{Entry, Handles, ashsift_view, wrong_type};
use crate::ops::add_built;
use crate::status::{Result, ashsift_status, call_back, guard, invalid};
use crate::types::Type;

/// A loop that runs so many times, or until the GPU finds that it is done. docs/iteration.md is the manual.
#[repr(C)]
pub struct ashsift_repeat {
    pub struct_size: usize,
    pub name: *const c_char,
    /// Adds a round's work to `graph`, and returns `ASHSIFT_OK` or the status of the call that failed. It is called two
    /// or three times while the loop is added, and must add the same work each time.
    pub body: Option<unsafe extern "C" fn(user: *mut c_void, graph: *mut ashsift_graph) -> ashsift_status>,
    pub user: *mut c_void,
    /// With a condition, the most that it may take.
    pub rounds: u32,
    /// Or a u32 parameter, as it is when the job is recorded or submitted.
    pub rounds_parameter: ashsift_view,
    /// Optional: ends the loop once this u32 is not 0. It is looked at before each round, the first too.
    pub until: ashsift_view,
    /// Or once this one is 0.
    pub until_zero: ashsift_view,
    /// Optional: gets how many rounds have run.
    pub rounds_run: ashsift_view,
}

fn rounds(views: &Handles, info: &ashsift_repeat) -> Result<Rounds> {
    if info.rounds_parameter.id == 0 {
        // Left out of an initializer, it would end the loop before its condition is looked at.
        if info.rounds == 0 && info.until.id | info.until_zero.id != 0 {
            return Err(invalid("\"rounds\" is 0, but a loop with a condition needs a bound"));
        }
        return Ok(info.rounds.into());
    }
    match views.parameter(info.rounds_parameter, "rounds_parameter")? {
        _ if info.rounds != 0 => Err(invalid("set only one of \"rounds\" and \"rounds_parameter\"")),
        (parameter, of) if of.is::<u32>() => Ok(parameter.typed::<u32>()?.into()),
        (_, of) => Err(wrong_type("rounds_parameter", of, "u32")),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_repeat(graph: *mut ashsift_graph, info: *const ashsift_repeat) -> ashsift_status {
    guard(|| {
        let (own, info, failure) = (object(graph, "graph")?, sized(info, "info")?, Cell::new(None));
        let body = function(info.body, "body")?;
        let round = |inner: &mut Graph, round: &Round| {
            own.in_round(inner, round, || call_back("the body", || body(info.user, graph))).map_err(|inner| {
                failure.set(Some(inner));
                Error::invalid("the body failed")
            })
        };
        let added = add_built(own, &info, |views, info| {
            Ok(Repeat::new(rounds(views, info)?, round)
                .given(views.optional_words(info.until, "until")?, Repeat::until)
                .given(views.optional_words(info.until_zero, "until_zero")?, Repeat::until_zero)
                .given(views.optional_words(info.rounds_run, "rounds_run")?, Repeat::with_rounds))
        });
        added.map_err(|outer| failure.take().unwrap_or(outer))
    })
}

fn in_body<R>(graph: &ashsift_graph, work: impl FnOnce(&mut Graph, &Round, &mut Handles) -> Result<R>) -> Result<R> {
    graph.with(|own, round| {
        work(own, round.ok_or_else(|| invalid("only a loop's body has a round"))?, &mut graph.handles.borrow_mut())
    })
}

/// In a loop's body: gives two views that change places after each round. `now` starts as `state`, and `state` ends as the
/// last round's `next`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_round_pair(
    graph: *mut ashsift_graph,
    state: ashsift_view,
    now: *mut ashsift_view,
    next: *mut ashsift_view,
) -> ashsift_status {
    guard(|| {
        let next = object_mut(next.cast::<std::mem::MaybeUninit<ashsift_view>>(), "next")?;
        give(now, "now", || {
            in_body(object(graph, "graph")?, |graph, round, handles| {
                let (state, of) = handles.elements(state, "state")?;
                let (of, sides) = (of.clone(), round.pair(graph, state)?);
                next.write(ashsift_view { id: handles.push(Entry::View(sides.1, of.clone())) });
                Ok(ashsift_view { id: handles.push(Entry::View(sides.0, of)) })
            })
        })
    })
}

/// In a loop's body: gives the round's number, from 0, as a view of one u32 to read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_round_index(graph: *mut ashsift_graph, view: *mut ashsift_view) -> ashsift_status {
    guard(|| {
        give(view, "view", || {
            in_body(object(graph, "graph")?, |_, round, handles| {
                Ok(ashsift_view { id: handles.push(Entry::View(round.index().untyped(4)?, Type::of::<u32>())) })
            })
        })
    })
}
