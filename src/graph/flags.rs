//! Flags, as words or as bits.

use std::fmt;
use std::ops::RangeBounds;

use super::{Elements, Import, View};
use crate::error::{Error, Result};

/// One flag for each element: either a `u32` each, or [packed](Self::packed) into bits.
///
/// Any view of `u32` converts to flags, so this type needs naming only for packed ones.
///
/// ```
/// # use ashsift::{Capabilities, Flags, Graph};
/// # let mut graph = Graph::new("example", Capabilities::floor());
/// // An Arrow validity bitmap of 100 slots that starts 3 bits into its buffer.
/// let bitmap = graph.import::<u32>("validity", 4)?;
/// let flags = Flags::packed(bitmap, 3, 100)?;
/// assert_eq!(flags.len(), 100);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone)]
pub struct Flags {
    pub(crate) elements: Elements,
}

impl Flags {
    /// `len` flags from bit `bit_offset` of `words` on, least significant bit first.
    ///
    /// # Errors
    /// If `words` is too short or limited, or `len` is above 2³² − 1.
    pub fn packed(words: impl Into<View<u32>>, bit_offset: usize, len: usize) -> Result<Self> {
        let words = words.into().elements;
        if words.limit.is_some() {
            return Err(Error::invalid(
                "the words of packed flags cannot have a GPU-side length; apply limited_by to the flags",
            ));
        }
        if u32::try_from(len).is_err() {
            return Err(Error::too_large(format!("there are {len} flags, but a view holds at most {}", u32::MAX)));
        }
        let (start, available) = (bit_offset as u64, u64::from(words.len()) * 32);
        let Some(end) = start.checked_add(len as u64).filter(|&end| end <= available) else {
            return Err(Error::invalid(format!(
                "{len} packed flags from bit {bit_offset} on do not fit {} words",
                words.len()
            )));
        };
        let runs = words.spans.iter().map(|span| {
            let first = u64::from(span.first) * 32;
            let (from, to) = (start.max(first), end.min(first + u64::from(span.len) * 32));
            (span.resource, span.bit_offset + (from - first), to.saturating_sub(from) as u32)
        });
        Ok(Self { elements: Elements::from_runs(1, runs).holding(&words) })
    }

    /// Joins flags into one chunked sequence. Packed parts may have any lengths and bit offsets.
    ///
    /// # Errors
    /// As for [`View::concat`], and if some parts are packed and others are not.
    pub fn concat(parts: impl IntoIterator<Item = impl Into<Self>>) -> Result<Self> {
        let parts: Vec<_> = parts.into_iter().map(|part| part.into().elements).collect();
        let bits = parts.first().map_or(32, |part| part.bits);
        if parts.iter().any(|part| part.bits != bits) {
            return Err(Error::invalid("packed flags cannot be concatenated with flags that are words"));
        }
        Ok(Self { elements: Elements::concat(bits, &parts)? })
    }

    /// The number of flags. For limited flags this is their capacity.
    pub fn len(&self) -> usize {
        self.elements.len() as usize
    }

    /// Whether [`len`](Self::len) is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// See [`View::slice`]. The range counts flags.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        Ok(Self { elements: self.elements.slice(range)? })
    }

    /// See [`View::limited_by`]. The count counts flags.
    pub fn limited_by(&self, count: impl Into<View<u32>>) -> Result<Self> {
        Ok(Self { elements: self.elements.limited_by(&count.into().elements)? })
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flags")
            .field("len", &self.len())
            .field("packed", &(self.elements.bits == 1))
            .finish_non_exhaustive()
    }
}

impl From<&Flags> for Flags {
    fn from(flags: &Self) -> Self {
        flags.clone()
    }
}

impl From<View<u32>> for Flags {
    fn from(words: View<u32>) -> Self {
        Self { elements: words.elements }
    }
}

impl From<&View<u32>> for Flags {
    fn from(words: &View<u32>) -> Self {
        words.clone().into()
    }
}

impl From<Import<u32>> for Flags {
    fn from(words: Import<u32>) -> Self {
        words.view().into()
    }
}

impl From<&Import<u32>> for Flags {
    fn from(words: &Import<u32>) -> Self {
        words.view().into()
    }
}
