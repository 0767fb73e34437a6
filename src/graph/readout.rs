//! [`Readout`].

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::{Graph, ResourceId, ResourceKind, View};
use crate::error::{Error, Result};

/// A value that a run leaves where the host can see it, from [`Graph::readout`]. Pass it to [`Job::get`](crate::Job::get).
#[derive(Clone, Copy)]
pub struct Readout<T> {
    pub(crate) id: ResourceId,
    element: PhantomData<fn() -> T>,
}

impl Graph {
    /// Keeps a copy of one element, as it is at this point of a run, for the host to [get](crate::Job::get) afterwards with
    /// no submission and no allocation.
    ///
    /// ```
    /// use ashsift::{Gpu, Graph, Program, Reduce};
    ///
    /// let gpu = Gpu::headless()?;
    /// let mut graph = Graph::new("example", gpu.capabilities());
    /// let sum = graph.transient::<u32>("sum", 1)?;
    /// graph.add(Reduce::sum(&gpu.upload(&[1, 2, 3])?, &sum))?;
    /// let sum = graph.readout(sum)?;
    ///
    /// let mut job = Program::new(&gpu, graph)?.job()?;
    /// job.run()?;
    /// assert_eq!(job.get(sum)?, 6);
    /// # Ok::<(), ashsift::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `value` is not exactly one element, or is limited.
    pub fn readout<T: Pod>(&mut self, value: impl Into<View<T>>) -> Result<Readout<T>> {
        let value = value.into();
        self.scope("readout", |graph| {
            if value.len() != 1 || value.elements.limit.is_some() {
                return Err(Error::invalid(format!(
                    "a readout is one element with no GPU-side length, but the view has {}; cast several to an array",
                    value.len()
                )));
            }
            let id = graph.add_elements("value", value.element_bytes(), 1, ResourceKind::Readout)?;
            graph.copy_checked(&value.elements, &View::<T>::whole(id, value.element_bytes(), 1).elements)?;
            Ok(Readout { id, element: PhantomData })
        })
    }
}

impl<T> fmt::Debug for Readout<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Readout").field(&self.id.index).finish()
    }
}
