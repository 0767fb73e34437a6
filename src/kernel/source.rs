//! A kernel's GLSL while it is being written.
//!
//! Here and in the modules that add to a [`Source`], `$` stands for the prefix of private names.

use super::interface::{Interface, Pointee, Size};
use super::shape::Sides;
use super::tile::Tile;
use crate::graph::{Access, Elements, Extent};

/// A shader that arguments are being added to.
pub(super) struct Source {
    pub interface: Interface,
    pub tile: Tile,
    pub text: Text,
}

/// The parts of its source.
#[derive(Default)]
pub(super) struct Text {
    /// The `#extension` lines that the arguments need.
    pub extensions: String,
    /// Private variables and functions.
    pub machinery: String,
    /// Statements that a thread runs before its first cell.
    pub prologue: String,
    /// Statements that load the inputs of a whole tile, each row's into the slot of that number.
    pub load_tile: String,
    /// Statements that load the inputs of the cell `$at` into `$slot`.
    pub load_cell: String,
    /// Statements that every thread runs after each `$row`, whether its cell `$at` is `$live` or not.
    pub after_row: String,
    /// Statements that every thread runs last.
    pub epilogue: String,
    /// The variables and functions that the user sees.
    pub public: String,
    /// Statements before the body. They may call no built-in function.
    pub enter: String,
    /// Statements after the body, under the same rule.
    pub leave: String,
    /// The type and name of each variable that the body may not assign to.
    pub read_only: Vec<(String, String)>,
}

impl Source {
    pub fn new(interface: Interface, tile: Tile) -> Self {
        let mut source = Self { interface, tile, text: Default::default() };
        for (glsl_type, name) in [("uint", "index"), ("uvec3", "cell"), ("uvec3", "grid")] {
            source.variable(glsl_type, name, &format!("${name}"));
        }
        source
    }

    /// The `uvec3` of the grid's sides, which the driver can fold if they are `constant`.
    pub fn grid_size(&mut self, grid: Sides, is_constant: bool) -> String {
        let pushed = self.interface.sizes(grid.sides);
        let [width, height, depth] = grid.sides.map(|side| self.interface.constant_word(side * u32::from(is_constant)));
        format!("{width} != 0u ? uvec3({width}, {height}, {depth}) : {pushed}")
    }

    /// The `uint` that is 0 if no count limits the grid, 2 if the count is its width as well, and else 1.
    pub fn how_limited(&mut self, grid: Sides, extent: Extent) -> String {
        self.interface.size(Size::Fixed(extent.limit.map_or(0, |_| 1 + u32::from(grid.is_line))))
    }

    /// The `uint` that says how many of the view's elements are alive, for the prologue.
    pub fn live_len(&mut self, view: &Elements) -> String {
        let len = self.interface.size(Size::Fixed(view.len()));
        let count = view.limit.map(|count| self.interface.buffer(Access::Read, Pointee::Whole(Some(count)), 1));
        count.map_or(len.clone(), |count| format!("min({len}, {})", count.word("0u")))
    }

    /// Gives the user a variable. It is set afresh for each cell, so that nothing that one cell
    /// assigns reaches the thread's next.
    pub fn variable(&mut self, glsl_type: &str, name: &str, value: &str) {
        self.text.public += &format!("{glsl_type} {name};\n");
        self.text.enter += &format!("    {name} = {value};\n");
    }
}
