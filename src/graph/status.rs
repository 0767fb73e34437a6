//! Failures that only the GPU can see. `glsl/lib/status.glsl` reports them.

use std::sync::Arc;

use super::{Graph, Range, ResourceKind};
use crate::error::Result;

/// A claim, two numbers, a mark that those are there, and a word for the shader's own use.
pub(crate) const STATUS_WORDS: usize = 5;

/// Says, from the two numbers that a shader reported, what went wrong and what to do about it.
pub(crate) type Explain = Arc<dyn Fn([u32; 2]) -> String + Send + Sync>;

impl Graph {
    /// Words in which the open operation's shaders can report a failure, which becomes the run's error.
    pub(crate) fn status(&mut self, explain: impl Fn([u32; 2]) -> String + Send + Sync + 'static) -> Result<Range> {
        let kind = ResourceKind::Status { place: self.place(), explain: Arc::new(explain) };
        self.add_resource("status", STATUS_WORDS as u64 * 4, kind)
    }

    /// The same for the index and the value of a wrong offset into `len` of `what`.
    pub(crate) fn status_of_offsets(&mut self, what: &'static str, len: u32) -> Result<Range> {
        self.status(move |[index, offset]| {
            let fault = if offset > len {
                format!("there are {len} {what}")
            } else {
                "the one before is greater; if they have ended there, give them a GPU-side length".into()
            };
            format!("offsets must never fall or exceed the {what}, but offset {index} is {offset}, and {fault}")
        })
    }
}
