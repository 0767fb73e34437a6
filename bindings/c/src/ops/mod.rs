//! The built-in operations, and what their C forms share.

use std::ffi::{c_char, c_void};

use ashsift::{Operation, Untyped, View};

use crate::foreign::{self, counted, object, optional_text, sized};
use crate::graph::ashsift_graph;
use crate::handles::{Handles, ashsift_view};
use crate::status::{Result, ashsift_status, guard};

/// Evaluates `$body` with `$T` as whichever of the listed types the view holds.
macro_rules! for_type {
    ($views:expr, $view:expr, $name:literal, $T:ident: keys, $body:expr) => {
        for_type!($views, $view, $name, $T: [u32, i32, f32, u64, i64, f64], $body)
    };
    ($views:expr, $view:expr, $name:literal, $T:ident: numbers, $body:expr) => {
        for_type!($views, $view, $name, $T: [u32, i32, f32], $body)
    };
    ($views:expr, $view:expr, $name:literal, $T:ident: [$($type:ty),+], $body:expr) => {
        match $views.elements($view, $name)?.1 {
            $(of if of.is::<$type>() => {
                type $T = $type;
                $body
            })+
            of => return Err($crate::handles::wrong_type($name, of, &[$(stringify!($type)),+].join(" or "))),
        }
    };
}

/// Calls the constructor of `$operation` that `$combine` names.
macro_rules! combining {
    ($combine:expr, $operation:ident $arguments:tt) => {
        match $combine {
            $crate::ops::ASHSIFT_SUM => $operation::sum $arguments,
            $crate::ops::ASHSIFT_MIN => $operation::min $arguments,
            $crate::ops::ASHSIFT_MAX => $operation::max $arguments,
            other => return Err($crate::foreign::unknown("combine", other, "ASHSIFT_SUM, ASHSIFT_MIN or ASHSIFT_MAX")),
        }
    };
}

pub mod grouping;
pub mod moves;
pub mod order;
pub mod sums;

/// How numbers combine: `ASHSIFT_SUM`, `ASHSIFT_MIN` or `ASHSIFT_MAX`. Integer sums wrap. Float minima and maxima ignore NaN.
pub type ashsift_combine = u32;

pub const ASHSIFT_SUM: ashsift_combine = 1;
pub const ASHSIFT_MIN: ashsift_combine = 2;
pub const ASHSIFT_MAX: ashsift_combine = 3;

/// Elements of any one type, of up to 256 bytes, that move along with keys or flags.
#[repr(C)]
pub struct ashsift_column {
    pub input: ashsift_view,
    pub output: ashsift_view,
}

/// How every operation's struct starts.
#[repr(C)]
struct Start {
    struct_size: usize,
    name: *const c_char,
}

/// The whole of a call that adds an operation, whose struct starts as [`Start`] does.
pub(crate) unsafe fn add<T, O: Operation>(
    graph: *mut ashsift_graph,
    info: *const T,
    build: impl FnOnce(&Handles, &T) -> Result<O>,
) -> ashsift_status {
    guard(|| add_built(object(graph, "graph")?, &sized(info, "info")?, build))
}

pub(crate) unsafe fn add_built<T, O: Operation>(
    graph: &ashsift_graph,
    info: &T,
    build: impl FnOnce(&Handles, &T) -> Result<O>,
) -> Result {
    let name = optional_text((*std::ptr::from_ref(info).cast::<Start>()).name, "name")?;
    let operation = build(&graph.handles.borrow(), info)?;
    graph.with(|graph, _| Ok(graph.add_named(name.unwrap_or(operation.name()), &operation)?))
}

/// For operations that have their element's type as a parameter.
fn boxed(operation: impl Operation + 'static) -> Box<dyn Operation> {
    Box::new(operation)
}

unsafe fn with_columns<O>(
    operation: O,
    views: &Handles,
    (columns, count): (*const ashsift_column, usize),
    with_column: fn(O, View<Untyped>, View<Untyped>) -> O,
) -> Result<O> {
    counted(columns, count, "columns", "column_count")?.iter().enumerate().try_fold(
        operation,
        |operation, (nth, column)| {
            let names = [format!("columns[{nth}].input"), format!("columns[{nth}].output")];
            let [input, output] = views.alike([column.input, column.output], [&names[0], &names[1]])?;
            Ok(with_column(operation, input, output))
        },
    )
}

/// Sets every element of `target` to the one in `value`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_fill(
    graph: *mut ashsift_graph,
    target: ashsift_view,
    value: *const c_void,
    bytes: usize,
) -> ashsift_status {
    guard(|| {
        let (graph, value) = (object(graph, "graph")?, foreign::bytes(value, bytes, "value")?);
        let target = graph.handles.borrow().elements(target, "target")?.0;
        graph.with(|graph, _| Ok(graph.fill_bytes(target, value)?))
    })
}

/// Copies `source` to the start of `target`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_copy(
    graph: *mut ashsift_graph,
    source: ashsift_view,
    target: ashsift_view,
) -> ashsift_status {
    guard(|| {
        let graph = object(graph, "graph")?;
        let [source, target] = graph.handles.borrow().alike([source, target], ["source", "target"])?;
        graph.with(|graph, _| Ok(graph.copy(source, target)?))
    })
}
