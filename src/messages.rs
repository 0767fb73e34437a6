//! [`Messages`].

use std::fmt;

/// What the kernels of a [debug graph](crate::Graph::debug) said in one run, from [`Job::messages`](crate::Job::messages).
/// It prints with one on each line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Messages {
    /// By kernel, then by the call or the array that they come from, then by cell, and last by time.
    pub kept: Vec<Message>,
    /// How many more there was no room for.
    pub dropped: u64,
}

/// One of the [`Messages`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The graph and the kernel, such as `cull/visible`.
    pub kernel: String,
    /// The coordinates of the cell that it comes from.
    pub cell: [u32; 3],
    /// Such as `body:2: sum = 1.5`. The wording may change between releases.
    pub text: String,
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.cell;
        write!(f, "{}: cell ({x}, {y}, {z}): {}", self.kernel, self.text)
    }
}

impl fmt::Display for Messages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kept.iter().try_for_each(|message| writeln!(f, "{message}"))?;
        if self.dropped > 0 { writeln!(f, "and {} more", self.dropped) } else { Ok(()) }
    }
}
