//! Failures that only the GPU can see. `glsl/lib/status.glsl` reports them.

use std::sync::Arc;

use super::{Clearing, Graph, Range, ResourceKind};
use crate::error::Result;
use crate::messages::Messages;

/// A claim, two numbers, a mark that those are there, and a word for the shader's own use.
pub(crate) const STATUS_WORDS: usize = 5;

/// Says, from the two numbers that a shader reported, what went wrong and what to do about it.
pub(crate) type Explain = Arc<dyn Fn([u32; 2]) -> String + Send + Sync>;

/// More words after a status, in which a kernel leaves messages.
#[derive(Clone)]
pub(crate) struct Log {
    /// The scratch that the kernel writes in place of the status, since atomics on the host's memory are slow.
    scratch: Range,
    /// All that its words' meaning depends on.
    layout: String,
    pub read: Arc<ReadLog>,
}

/// Adds the messages of a kernel at some place, from all the words of its status.
type ReadLog = dyn Fn(&str, &[u32], &mut Messages) + Send + Sync;

impl Graph {
    /// Words in which the open operation's shaders can report a failure, which becomes the run's error.
    pub(crate) fn status(&mut self, explain: impl Fn([u32; 2]) -> String + Send + Sync + 'static) -> Result<Range> {
        let kind = ResourceKind::Status { place: self.place(), explain: Arc::new(explain), log: None };
        self.add_resource("status", STATUS_WORDS as u64 * 4, kind)
    }

    /// The same, of so many words in all. Kernels of one place and `layout` share it, so that a loop's even and odd rounds do.
    pub(crate) fn logged_status(
        &mut self,
        words: u32,
        layout: String,
        explain: Explain,
        read: Arc<ReadLog>,
    ) -> Result<Range> {
        let own = self.place();
        let known = self.resources.iter().find_map(|resource| match &resource.kind {
            ResourceKind::Status { place, log: Some(log), .. } if (place, &log.layout) == (&own, &layout) => {
                Some(log.scratch)
            }
            _ => None,
        });
        if let Some(scratch) = known {
            return Ok(scratch);
        }
        let scratch = self.add_resource("log", u64::from(words) * 4, ResourceKind::Transient(Clearing::PerRun))?;
        let kind = ResourceKind::Status { place: own, explain, log: Some(Log { scratch, layout, read }) };
        self.add_resource("status", scratch.bytes, kind).map(|_| scratch)
    }

    /// Adds the last passes of a run, which hand the logs to the host.
    pub(crate) fn copy_logs(&mut self) -> Result<()> {
        let logs = self.resources.iter().filter_map(|resource| match &resource.kind {
            ResourceKind::Status { log: Some(log), .. } => Some((log.scratch, resource.whole())),
            _ => None,
        });
        let logs: Vec<_> = logs.collect();
        if logs.is_empty() {
            return Ok(());
        }
        self.scope("messages", |graph| logs.into_iter().try_for_each(|(log, status)| graph.copy_words(log, status)))
    }

    /// A status for the index and the value of a wrong offset into `len` of `what`.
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
