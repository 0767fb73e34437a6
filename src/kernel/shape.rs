//! [`Shape`].

use std::fmt;

use crate::error::{Error, Result};

/// The size of a [`Kernel`](crate::Kernel)'s grid, or of one of its arrays.
///
/// It converts from a length, `[width, height]` or `[width, height, depth]`, so the type rarely
/// needs naming. Any size works, zero included, up to 2³² − 1 cells in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    sides: [usize; 3],
    /// Whether it was given as a length.
    is_line: bool,
}

impl Shape {
    /// The sides, whose product is known to fit a `u32`. `what` names the shape in an error.
    pub(super) fn sides(self, what: &str) -> Result<Sides> {
        let [Ok(width), Ok(height), Ok(depth)] = self.sides.map(u32::try_from) else {
            return Err(self.too_large(what));
        };
        let cells = u128::from(width) * u128::from(height) * u128::from(depth);
        let cells = cells.try_into().map_err(|_| self.too_large(what))?;
        Ok(Sides { sides: [width, height, depth], cells, is_line: self.is_line })
    }

    fn too_large(self, what: &str) -> Error {
        let [width, height, depth] = self.sides;
        Error::too_large(format!("{what} is {width} x {height} x {depth}, but may have at most {} cells", u32::MAX))
    }
}

impl From<usize> for Shape {
    fn from(len: usize) -> Self {
        Self { sides: [len, 1, 1], is_line: true }
    }
}

impl From<[usize; 1]> for Shape {
    fn from([len]: [usize; 1]) -> Self {
        len.into()
    }
}

impl From<[usize; 2]> for Shape {
    fn from([width, height]: [usize; 2]) -> Self {
        [width, height, 1].into()
    }
}

impl From<[usize; 3]> for Shape {
    fn from(sides: [usize; 3]) -> Self {
        Self { sides, is_line: false }
    }
}

/// A shape that has been checked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sides {
    pub sides: [u32; 3],
    pub cells: u32,
    pub is_line: bool,
}

impl Sides {
    /// The coordinates of `index`, where z may run past the depth.
    pub fn unflatten(&self, index: u32) -> [u32; 3] {
        let [width, height, _] = self.sides.map(|side| side.max(1));
        [index % width, index / width % height, index / width / height]
    }
}

impl fmt::Display for Sides {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sides {
            [len, 1, 1] => write!(f, "{len} cells"),
            [width, height, 1] => write!(f, "{width} x {height} cells"),
            [width, height, depth] => write!(f, "{width} x {height} x {depth} cells"),
        }
    }
}
