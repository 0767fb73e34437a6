//! A [`Buffer`] as a view, with no import.

use std::sync::Arc;

use bytemuck::Pod;

use super::Buffer;
use crate::error::{Error, Result};
use crate::graph::{Elements, Flags, Held, HeldBuffer, View};

impl<T: Pod> Buffer<T> {
    /// The buffer as a view that any graph of its `Gpu` can take, with no import and no bind. Operations also take a `&Buffer`.
    /// The view, and each graph that is given it, keep the buffer alive. Errors and plans call it by its
    /// [name](crate::BufferOptions::name).
    pub fn view(&self) -> View<T> {
        const {
            assert!(
                size_of::<T>() > 0 && size_of::<T>().is_multiple_of(4),
                "a view's elements are a multiple of 4 bytes"
            )
        };
        let (id, name, bytes) = (self.storage.id, self.storage.name.clone(), self.storage.bytes());
        let problem = if !self.offset.is_multiple_of(4) {
            Some(Error::invalid(format!(
                "the slice of {name:?} starts at byte {}, which is not a multiple of 4",
                self.offset
            )))
        } else {
            let too_long = || format!("{name:?} has {} elements, but a view holds at most {}", self.len(), u32::MAX);
            u32::try_from(self.len()).is_err().then(|| Error::too_large(too_long()))
        };
        let held =
            Held::of(HeldBuffer { id, name, bytes, whole: Arc::new(self.reshaped::<u8>(0, bytes as usize)), problem });
        let run = (id, self.offset / 4 * 32, self.len().try_into().unwrap_or(u32::MAX));
        View::from_elements(Elements { held, ..Elements::from_runs(size_of::<T>() as u64 * 8, [run]) })
    }

    /// See [`View::limited_by`].
    pub fn limited_by(&self, count: impl Into<View<u32>>) -> Result<View<T>> {
        self.view().limited_by(count)
    }
}

impl<T: Pod> From<&Buffer<T>> for View<T> {
    fn from(buffer: &Buffer<T>) -> Self {
        buffer.view()
    }
}

impl From<&Buffer<u32>> for Flags {
    fn from(words: &Buffer<u32>) -> Self {
        words.view().into()
    }
}
