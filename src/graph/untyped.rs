//! Elements whose size is a value, and not a type.

use bytemuck::{Pod, Zeroable};

use super::{Clearing, Elements, Graph, Import, Parameter, ResourceKind, View};
use crate::error::{Error, Result};

/// Stands for the element type of a [`View`] whose elements' size is known only at run time, as in a binding to another
/// language or a tool that reads its layouts from a file.
///
/// Such a view goes wherever elements are only moved, and [`Graph::add`] checks that the sizes agree. [`View::cast`] makes
/// keys or numbers of it, and [`Kernel::element_type`](crate::Kernel::element_type) says what GLSL sees. Its values are bytes:
/// bind a `Buffer<u8>`, and see [`Graph::fill_bytes`], [`Job::set_bytes`](crate::Job::set_bytes) and [`Job::get_bytes`](crate::Job::get_bytes).
///
/// ```
/// use ashsift::{Compact, Gpu, Graph, Program};
///
/// let gpu = Gpu::headless()?;
/// let mut graph = Graph::new("example", gpu.capabilities());
/// let stride = "8".parse().unwrap();
/// let vertices = graph.untyped(stride).constant("vertices", b"first...second..")?;
/// let (flags, count) = (graph.constant("flags", &[0u32, 1])?, graph.transient("count", 1)?);
/// let kept = graph.untyped(stride).import("kept", 2)?;
/// graph.add(Compact::new(vertices, flags, kept, count))?;
///
/// let buffer = gpu.buffer::<u8>(16)?;
/// Program::new(&gpu, graph)?.job()?.bind(kept, &buffer)?.run()?;
/// assert_eq!(buffer.read()?[..8], *b"second..");
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Untyped(());

/// Declares a resource of [`Untyped`] elements. It comes from [`Graph::untyped`], and its methods do what the graph's of the same name do.
#[derive(Debug)]
#[must_use]
pub struct UntypedResource<'a> {
    graph: &'a mut Graph,
    size: usize,
}

impl Graph {
    /// Starts to declare a resource whose elements have so many bytes.
    pub fn untyped(&mut self, element_bytes: usize) -> UntypedResource<'_> {
        UntypedResource { graph: self, size: element_bytes }
    }
}

impl UntypedResource<'_> {
    /// See [`Graph::import`].
    pub fn import(self, name: &str, len: usize) -> Result<Import<Untyped>> {
        let id = self.graph.add_elements(name, self.size, len, ResourceKind::import())?;
        Ok(Import::new(id, self.size, len as u32))
    }

    /// See [`Graph::transient`].
    pub fn transient(self, name: &str, len: usize) -> Result<View<Untyped>> {
        self.graph.transient_view(name, self.size, len, Clearing::WhereRead)
    }

    /// See [`Graph::zeroed_transient`].
    pub fn zeroed_transient(self, name: &str, len: usize) -> Result<View<Untyped>> {
        self.graph.transient_view(name, self.size, len, Clearing::Always)
    }

    /// See [`Graph::uninitialized_transient`].
    pub fn uninitialized_transient(self, name: &str, len: usize) -> Result<View<Untyped>> {
        self.graph.transient_view(name, self.size, len, Clearing::Never)
    }

    /// See [`Graph::parameter`].
    pub fn parameter(self, name: &str) -> Result<Parameter<Untyped>> {
        let id = self.graph.add_elements(name, self.size, 1, ResourceKind::Parameter { initial: None })?;
        Ok(Parameter::new(id, self.size))
    }

    /// See [`Graph::constant`]. The bytes must be a whole number of elements.
    pub fn constant(self, name: &str, bytes: &[u8]) -> Result<View<Untyped>> {
        let (size, len) = (self.size, bytes.len() / self.size.max(1));
        if size > 0 && len * size != bytes.len() {
            let reason =
                format!("{name:?} has {} bytes, which is no whole number of {size}-byte elements", bytes.len());
            return Err(Error::invalid(reason).at(&self.graph.place()));
        }
        let id = self.graph.add_elements(name, size, len, ResourceKind::Parameter { initial: Some(bytes.into()) })?;
        Ok(View::whole(id, size, len as u32))
    }
}

impl Elements {
    /// Checks that an element can go from here to `output`, which the types cannot tell for [`Untyped`].
    pub fn check_fits(&self, output: &Self, names: [&str; 2]) -> Result<()> {
        if self.bits == output.bits {
            return Ok(());
        }
        let ([input, other], [own, theirs]) = (names, [self, output].map(|view| view.bits / 8));
        Err(Error::invalid(format!("{input:?} has elements of {own} bytes, but {other:?} of {theirs}")))
    }
}

/// Checks that `given` bytes are one element of `size`.
pub(crate) fn check_value(name: &str, given: usize, size: usize) -> Result<()> {
    if given == size {
        return Ok(());
    }
    Err(Error::invalid(format!("the value has {given} bytes, but an element of {name:?} has {size}")))
}
