//! What a table's handles share: its shape, and what it is made of at the moment.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use super::calls::Call;
use super::calls::inner::Inner;
use super::shape::{Shape, next_serial};
use super::vector::Vector;
use crate::gpu::lock;
use crate::graph::Elements;

pub(super) struct Node {
    pub serial: u64,
    pub name: Option<String>,
    pub shape: Shape,
    /// Whether its elements come from comparisons, and so take the type of an integer beside them.
    pub is_truth: bool,
    /// Of the first row, in the data that the table stands on.
    pub offset: u64,
    pub stride: u64,
    /// Held from the start of an evaluation to its end, so that two threads make one result.
    pub evaluating: Mutex<()>,
    state: Mutex<State>,
}

struct State {
    content: Content,
    /// The CPU data that it was made from, which outlasts the upload.
    given: Option<HostRows>,
    /// All its rows, as they were last read.
    values: Option<HostRows>,
    /// What the expression was, once it has been let go.
    description: Option<Arc<str>>,
}

#[derive(Clone)]
pub(super) enum Content {
    Host(HostRows),
    Borrowed(Vector),
    /// The bytes of a graph's view, from the node's offset on.
    View(Elements),
    /// The bytes of another table, from this far into its first row on.
    Shared(Arc<Node>, u64),
    Call(Call, Vec<Arc<Node>>),
    Inner(Inner, Vec<Arc<Node>>),
    /// It no longer holds its operands, so a chain of results keeps only the last alive.
    Evaluated(Vector),
    Destroyed,
}

/// Rows in host memory.
#[derive(Clone)]
pub(super) struct HostRows {
    pub data: Arc<dyn HostData>,
    pub offset: usize,
    pub stride: usize,
}

/// Lets a table keep the caller's `Vec`, whatever its type.
pub(super) trait HostData: Send + Sync {
    fn bytes(&self) -> &[u8];
}

impl<T: Pod + Send + Sync> HostData for Vec<T> {
    fn bytes(&self) -> &[u8] {
        if size_of::<T>() == 0 { &[] } else { bytemuck::cast_slice(self) }
    }
}

impl Content {
    /// The tables that it is made from.
    pub fn into_operands(self) -> Vec<Arc<Node>> {
        match self {
            Self::Shared(parent, _) => vec![parent],
            Self::Call(_, operands) | Self::Inner(_, operands) => operands,
            Self::Host(_) | Self::Borrowed(_) | Self::View(_) | Self::Evaluated(_) | Self::Destroyed => Vec::new(),
        }
    }
}

impl HostRows {
    /// From the first row on. The columns of an empty table may start past the data's end.
    pub fn bytes(&self) -> &[u8] {
        self.data.bytes().get(self.offset..).unwrap_or_default()
    }
}

impl Node {
    /// A node of packed rows with no name.
    pub fn new(shape: Shape, content: Content) -> Self {
        let given = if let Content::Host(rows) = &content { Some(rows.clone()) } else { None };
        Self {
            serial: next_serial(),
            name: None,
            shape,
            is_truth: false,
            offset: 0,
            stride: shape.format.row_bytes() as u64,
            evaluating: Mutex::new(()),
            state: Mutex::new(State { content, given, values: None, description: None }),
        }
    }

    #[must_use]
    pub fn laid_out(mut self, name: Option<String>, offset: u64, stride: u64) -> Self {
        (self.name, self.offset, self.stride) = (name, offset, stride);
        self
    }

    #[must_use]
    pub fn with_truth(mut self, is_truth: bool) -> Self {
        self.is_truth = is_truth;
        self
    }

    pub fn byte_len(&self) -> u64 {
        self.shape.rows.byte_len(self.stride, self.shape.format.row_bytes())
    }

    pub fn content(&self) -> Content {
        lock(&self.state).content.clone()
    }

    pub fn given(&self) -> Option<HostRows> {
        lock(&self.state).given.clone()
    }

    pub fn values(&self) -> Option<HostRows> {
        lock(&self.state).values.clone()
    }

    pub fn keep_values(&self, values: HostRows) {
        let mut state = lock(&self.state);
        if !matches!(state.content, Content::Destroyed) {
            state.values = Some(values);
        }
    }

    pub fn description(&self) -> Option<Arc<str>> {
        lock(&self.state).description.clone()
    }

    /// The table whose memory this one's rows lie in, and how far into that they start.
    pub fn owner(self: &Arc<Self>) -> (Arc<Self>, u64) {
        let (mut node, mut offset) = (self.clone(), 0);
        while let Content::Shared(parent, further) = node.content() {
            (node, offset) = (parent, offset + further);
        }
        (node, offset)
    }

    /// Whether it is made from a buffer of the user's, whose contents may change.
    pub fn follows_buffer(self: &Arc<Self>) -> bool {
        let (mut pending, mut seen) = (vec![self.clone()], HashSet::new());
        while let Some(node) = pending.pop() {
            match node.content() {
                Content::Borrowed(vector) | Content::Evaluated(vector) if !vector.is_snapshot => return true,
                content => pending.extend(content.into_operands().into_iter().filter(|own| seen.insert(own.serial))),
            }
        }
        false
    }

    /// The rows, if they lie in CPU data that a table was made from.
    pub fn given_rows(self: &Arc<Self>) -> Option<HostRows> {
        let (owner, further) = self.owner();
        let given = owner.given()?;
        Some(HostRows { offset: given.offset + further as usize, stride: self.stride as usize, data: given.data })
    }

    /// Makes `vector` the result, unless there is one already. Gives whichever it is, or `None` if
    /// the table was destroyed.
    pub fn settle(self: &Arc<Self>, vector: Vector, description: String) -> Option<Vector> {
        let given = self.given_rows();
        let mut state = lock(&self.state);
        if let Content::Evaluated(known) = &state.content {
            return Some(known.clone());
        }
        if let Content::Destroyed = state.content {
            return None;
        }
        (state.description, state.given) = (Some(description.into()), given);
        let operands = std::mem::replace(&mut state.content, Content::Evaluated(vector.clone()));
        // Dropping those can take long, so not under the lock.
        drop(state);
        drop(operands);
        Some(vector)
    }

    pub fn destroy(&self, description: String) {
        let description = Some(description.into());
        let destroyed = State { content: Content::Destroyed, given: None, values: None, description };
        let _released = std::mem::replace(&mut *lock(&self.state), destroyed);
    }

    fn take_operands(&mut self) -> Vec<Arc<Self>> {
        std::mem::replace(&mut lock(&self.state).content, Content::Destroyed).into_operands()
    }
}

impl Drop for Node {
    /// Recursion would overflow the stack on a long chain.
    fn drop(&mut self) {
        let mut pending = self.take_operands();
        while let Some(operand) = pending.pop() {
            if let Some(mut last_handle) = Arc::into_inner(operand) {
                pending.append(&mut last_handle.take_operands());
            }
        }
    }
}
