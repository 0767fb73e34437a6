//! Typed handles to a graph's resources, and views of them.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::{Elements, Range, ResourceId, Untyped, check_value};
use crate::error::{Error, Result};

/// A packed sequence of `T` in a graph's resources. Every operation takes views.
///
/// A view may be *chunked*, made of several spans by [`concat`](Self::concat), and the views of
/// one operation may be cut at different places. It may be *limited*, with a length that only
/// the GPU knows. Cloning is cheap. A `&`[`Buffer`](crate::Buffer) converts to one too, which any graph can take.
///
/// ```
/// # use ashsift::{Capabilities, Graph, View};
/// # let mut graph = Graph::new("example", Capabilities::floor());
/// let first = graph.import::<f32>("first page", 1000)?;
/// let second = graph.import::<f32>("second page", 500)?;
/// let live = graph.parameter::<u32>("live")?;
///
/// let column = View::concat([first.slice(10..)?, second.view()])?.limited_by(live)?;
/// assert_eq!(column.len(), 1490);
/// # Ok::<(), ashsift::Error>(())
/// ```
pub struct View<T> {
    pub(crate) elements: Elements,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> View<T> {
    pub(crate) fn from_elements(elements: Elements) -> Self {
        debug_assert!(size_of::<T>() == 0 || elements.bits == size_of::<T>() as u64 * 8);
        Self { elements, element: PhantomData }
    }

    pub(super) fn whole(resource: ResourceId, size: usize, len: u32) -> Self {
        Self::from_elements(Elements::from_runs(size as u64 * 8, [(resource, 0, len)]))
    }

    /// Joins views into one chunked view, without moving data. Parts may be empty.
    ///
    /// # Errors
    /// If a part is limited, or there are more than 2³² − 1 elements.
    pub fn concat(parts: impl IntoIterator<Item = impl Into<Self>>) -> Result<Self> {
        let parts: Vec<_> = parts.into_iter().map(|part| part.into().elements).collect();
        let bits = parts.first().map_or_else(|| element_bits(size_of::<T>()), |first| Ok(first.bits))?;
        parts.iter().try_for_each(|part| parts[0].check_fits(part, ["the first part", "a later one"]))?;
        Elements::concat(bits, &parts).map(Self::from_elements)
    }

    /// The size of an element.
    pub fn element_bytes(&self) -> usize {
        (self.elements.bits / 8) as usize
    }

    /// The number of elements. For a limited view this is its capacity.
    pub fn len(&self) -> usize {
        self.elements.len() as usize
    }

    /// Whether [`len`](Self::len) is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A part of the view.
    ///
    /// # Errors
    /// If the range reaches past the end, or the view is limited.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.elements.slice(range).map(Self::from_elements)
    }

    /// The first `min(count, len)` elements, where `count` is read when the GPU gets there.
    ///
    /// The limited views of one operation must share one count, which then limits its other
    /// views too. Elements past it are neither counted nor written.
    ///
    /// # Errors
    /// If `count` is not exactly one `u32`, or either view is limited already.
    pub fn limited_by(&self, count: impl Into<View<u32>>) -> Result<Self> {
        self.elements.limited_by(&count.into().elements).map(Self::from_elements)
    }

    /// The count that it is [limited by](Self::limited_by), if any. That may be more than [`len`](Self::len).
    pub fn limit(&self) -> Option<View<u32>> {
        self.elements.limit.map(|count| View::from_elements(Elements::of(count, 4).holding(&self.elements)))
    }

    /// The same bytes as elements of another type. To convert values, use [`Table::cast`](crate::Table::cast).
    ///
    /// # Errors
    /// If `U`'s size is no multiple of 4 bytes, a chunk is no whole number of `U`, or the sizes
    /// differ and the view is limited.
    pub fn cast<U: Pod>(&self) -> Result<View<U>> {
        self.elements.recut(element_bits(size_of::<U>())?).map(View::from_elements)
    }

    /// Like [`cast`](Self::cast), to elements of so many bytes.
    pub fn untyped(&self, element_bytes: usize) -> Result<View<Untyped>> {
        self.elements.recut(element_bits(element_bytes)?).map(View::from_elements)
    }
}

fn element_bits(bytes: usize) -> Result<u64> {
    if bytes > 0 && bytes.is_multiple_of(4) && u32::try_from(bytes).is_ok() {
        return Ok(bytes as u64 * 8);
    }
    Err(Error::invalid(format!(
        "a view cannot have elements of {bytes} bytes, which is not a positive multiple of 4 below 2³²"
    )))
}

impl View<u32> {
    pub(crate) fn of_words(words: Range) -> Self {
        Self::from_elements(Elements::of(words, 4))
    }
}

impl<T> Clone for View<T> {
    fn clone(&self) -> Self {
        Self { elements: self.elements.clone(), element: PhantomData }
    }
}

impl<T> fmt::Debug for View<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("len", &self.elements.len())
            .field("chunks", &self.elements.spans.len())
            .field("limited", &self.elements.limit.is_some())
            .finish()
    }
}

impl<T> From<&View<T>> for View<T> {
    fn from(view: &Self) -> Self {
        view.clone()
    }
}

/// A slot for a buffer that you own, from [`Graph::import`](crate::Graph::import). Pass it to
/// operations as a [`View`], and to [`Job::bind`](crate::Job::bind).
pub struct Import<T> {
    pub(crate) id: ResourceId,
    size: usize,
    len: u32,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Import<T> {
    pub(crate) fn new(id: ResourceId, size: usize, len: u32) -> Self {
        Self { id, size, len, element: PhantomData }
    }

    /// The same slot, for code that keeps imports of several types together.
    pub fn untyped(self) -> Import<Untyped> {
        Import::new(self.id, self.size, self.len)
    }

    /// All of it.
    pub fn view(self) -> View<T> {
        View::whole(self.id, self.size, self.len)
    }

    /// See [`View::slice`].
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<View<T>> {
        self.view().slice(range)
    }

    /// See [`View::limited_by`].
    pub fn limited_by(self, count: impl Into<View<u32>>) -> Result<View<T>> {
        self.view().limited_by(count)
    }
}

/// A value that you set before a run, from [`Graph::parameter`](crate::Graph::parameter). Pass it
/// to operations as a read-only [`View`] of one element, and to [`Job::set`](crate::Job::set).
pub struct Parameter<T> {
    pub(crate) id: ResourceId,
    pub(crate) size: usize,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Parameter<T> {
    pub(super) fn new(id: ResourceId, size: usize) -> Self {
        Self { id, size, element: PhantomData }
    }

    /// The same parameter, for code that keeps those of several types together.
    pub fn untyped(self) -> Parameter<Untyped> {
        Parameter::new(self.id, self.size)
    }

    /// The value, as a view of one element.
    pub fn view(self) -> View<T> {
        View::whole(self.id, self.size, 1)
    }
}

impl Parameter<Untyped> {
    /// The same parameter as a `T`, which must have its size.
    pub fn typed<T: Pod>(self) -> Result<Parameter<T>> {
        check_value("the parameter", size_of::<T>(), self.size).map(|()| Parameter::new(self.id, self.size))
    }
}

/// What `derive` would give, without asking the same of `T`.
macro_rules! handle_traits {
    ($handle:ident) => {
        impl<T> Clone for $handle<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $handle<T> {}

        impl<T> PartialEq for $handle<T> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl<T> Eq for $handle<T> {}

        impl<T> std::hash::Hash for $handle<T> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id.hash(state);
            }
        }

        impl<T> fmt::Debug for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($handle)).field(&self.id.index).finish()
            }
        }

        impl<T: Pod> From<$handle<T>> for View<T> {
            fn from(handle: $handle<T>) -> Self {
                handle.view()
            }
        }

        impl<T: Pod> From<&$handle<T>> for View<T> {
            fn from(handle: &$handle<T>) -> Self {
                handle.view()
            }
        }
    };
}

handle_traits!(Import);
handle_traits!(Parameter);
