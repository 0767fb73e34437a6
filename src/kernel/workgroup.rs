//! [`WorkgroupKernel`].

use std::io;

use bytemuck::Pod;

use super::element::{Element, GlslType};
use super::grid::{Kernel, Workgroup};
use super::shape::Shape;
use crate::error::Result;
use crate::graph::{Graph, ImageView, Operation, View};

/// GLSL that runs in workgroups of a size that you choose, with shared memory, barriers and subgroup operations.
///
/// ```
/// # #[cfg(feature = "shaderc")] {
/// use ashsift::{Gpu, Graph, Program, WorkgroupKernel};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let (values, shares) = (graph.constant("values", &[1.0f32, 3.0, 2.0, 2.0])?, graph.import::<f32>("shares", 4)?);
/// let body = "shares_set(index, values(index) / workgroup_add(values(index)));";
/// graph.add(WorkgroupKernel::new("normalize", 2, 2, body).input_array("values", values).output_array("shares", shares))?;
///
/// let result = gpu.buffer(4)?;
/// Program::new(&gpu, graph)?.job()?.bind(shares, &result)?.run()?;
/// assert_eq!(result.read()?, [0.25, 0.75, 0.5, 0.5]);
/// # }
/// # Ok::<(), ashsift::Error>(())
/// ```
///
/// The GLSL sees its arguments as a [`Kernel`]'s does. A cell is a thread here, and the grid is all threads of all groups.
///
/// | GLSL | Meaning |
/// |---|---|
/// | `uvec3 group`, `groups`; `uint group_index` | this workgroup, and how many there are |
/// | `uvec3 thread`, `group_size`; `uint thread_index` | this thread within it. `group_size` is a constant. |
/// | `workgroup_add(v)`, `workgroup_min`, `workgroup_max` | all threads' `uint`, `int` or `float` combined |
/// | `workgroup_inclusive_add(v)`, `workgroup_exclusive_add(v)` and `(v, out total)`; likewise `_min` and `_max` | a scan, in the order of `thread_index` |
/// | `workgroup_rank(keep, out count)` | how many earlier threads keep theirs |
/// | `workgroup_compact(v, keep, out count)` | the kept value of number `thread_index`, or zero past the count |
///
/// Declare `shared` variables in the [functions](Self::functions). They start as zeros. All threads of a workgroup, or none,
/// must reach each `barrier()` and each `workgroup_` call. A run fails if some make fewer of those calls than others.
///
/// # Errors
/// As for a [`Kernel`]. [`Graph::add`] also refuses more threads than the device has in a workgroup, and
/// [`Program::new`](crate::Program::new) more shared memory.
#[derive(Clone, Debug)]
#[must_use = "a kernel does nothing until it is added to a graph"]
pub struct WorkgroupKernel(Kernel);

/// Methods that do what [`Kernel`]'s of the same name do.
macro_rules! forwarded {
    ($($name:ident$(<$generic:ident: $bound:path>)?($($argument:ident: $type:ty),*);)*) => {$(
        #[doc = concat!("See [`Kernel::", stringify!($name), "`].")]
        pub fn $name$(<$generic: $bound>)?(self, $($argument: $type),*) -> Self {
            Self(self.0.$name($($argument),*))
        }
    )*};
}

impl WorkgroupKernel {
    /// So many `groups` of `size` threads each run `body`. Both are a length, `[x, y]` or `[x, y, z]`, and there may be any
    /// number of groups up to 2³² − 1 threads in all.
    pub fn new(name: &str, groups: impl Into<Shape>, size: impl Into<Shape>, body: &str) -> Self {
        Self(Kernel {
            workgroup: Some(Workgroup { size: size.into(), counts_threads: false }),
            ..Kernel::new(name, groups, body)
        })
    }

    /// Runs only the groups whose `group_index` is below `count`, which is read when the GPU gets there. If the groups were
    /// given as a length, `groups.x` is then the number of those.
    pub fn limited_by(self, count: impl Into<View<u32>>) -> Self {
        self.counting(false, count.into())
    }

    /// The same with a count of threads, which is rounded up to whole groups. All of the last group's threads run.
    pub fn covering(self, count: impl Into<View<u32>>) -> Self {
        self.counting(true, count.into())
    }

    fn counting(self, counts_threads: bool, count: View<u32>) -> Self {
        let workgroup = self.0.workgroup.map(|own| Workgroup { counts_threads, ..own });
        Self(Kernel { workgroup, ..self.0.limited_by(count) })
    }

    forwarded! {
        functions(glsl: &str);
        includes<T: Into<Vec<u8>>>(resolve: impl Fn(&str) -> io::Result<T> + Send + Sync + 'static);
        input_array<T: Element>(name: &str, view: impl Into<View<T>>);
        output_array<T: Element>(name: &str, view: impl Into<View<T>>);
        update_array<T: Element>(name: &str, view: impl Into<View<T>>);
        sampled_image(name: &str, view: impl Into<ImageView>);
        input_image(name: &str, view: impl Into<ImageView>);
        output_image(name: &str, view: impl Into<ImageView>);
        update_image(name: &str, view: impl Into<ImageView>);
        input_address<T: Pod>(name: &str, view: impl Into<View<T>>);
        output_address<T: Pod>(name: &str, view: impl Into<View<T>>);
        update_address<T: Pod>(name: &str, view: impl Into<View<T>>);
        also_reads<T: Pod>(view: impl Into<View<T>>);
        also_writes<T: Pod>(view: impl Into<View<T>>);
        parameter<T: Element>(name: &str, value: impl Into<View<T>>);
        constant<T: Element>(name: &str, value: T);
        constant_bytes(name: &str, of: GlslType, value: &[u8]);
        element_type(name: &str, of: GlslType);
        channels(name: &str, channels: usize);
        shape(name: &str, shape: impl Into<Shape>);
    }
}

impl Operation for WorkgroupKernel {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        self.0.add_to(graph)
    }
}
