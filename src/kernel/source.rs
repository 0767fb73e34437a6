//! Puts a kernel's GLSL together.
//!
//! Here and in the modules that add to a [`Source`], `$` stands for the prefix of private names.
//! All machinery comes before the first name of the user's, which may hide a built-in function,
//! and the user's text comes last, so that its macros and stray braces can break only itself.

use super::argument::{self, Argument, Role};
use super::cells::{self, Layout};
use super::element::{Type, Word};
use super::interface::{Binding, Interface, Size, Target};
use super::names::PRIVATE_PREFIX;
use super::shape::Sides;
use super::{Kernel, arrays};
use crate::graph::{Access, Extent};

const HEADER: &str = "#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_GOOGLE_cpp_style_line_directive : require
";

const COMMON: &str = "
layout(local_size_x = $THREADS) in;
uint $thread;
uint $start; // the tile's first cell, counted in the piece
uint $len;   // live cells in the tile
uint $index;
uvec3 $cell, $grid, $step;

uint flatten(uvec3 at, uvec3 shape) {
    return all(lessThan(at, shape)) ? at.x + shape.x * (at.y + shape.y * at.z) : 0xffffffffu;
}
uint flatten(uvec2 at, uvec3 shape) { return flatten(uvec3(at, 0u), shape); }
uint flatten(uvec2 at, uvec2 shape) { return flatten(uvec3(at, 0u), uvec3(shape, 1u)); }
uint flatten(uvec3 at) { return flatten(at, $grid); }
uint flatten(uvec2 at) { return flatten(at, $grid); }
uvec3 unflatten(uint i, uvec3 shape) {
    uvec3 sides = max(shape, 1u);
    uint row = i / sides.x, layer = row / sides.y;
    return uvec3(i - row * sides.x, row - layer * sides.y, layer);
}
uvec3 unflatten(uint i, uvec2 shape) { return unflatten(i, uvec3(shape, 1u)); }
uvec3 unflatten(uint i) { return unflatten(i, $grid); }

// Moves to the thread's cell in the next row, without a division.
void $advance() {
    $index += $THREADS;
    $cell += $step;
    if ($cell.x >= $grid.x) $cell += uvec3(-$grid.x, 1u, 0u);
    if ($cell.y >= $grid.y) $cell += uvec3(0u, -$grid.y, 1u);
}

void $run_cell(uint $slot);
";

/// A shader that arguments are being added to.
pub(super) struct Source {
    pub interface: Interface,
    pub layout: Layout,
    pub text: Text,
}

/// The parts of its source.
#[derive(Default)]
pub(super) struct Text {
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

/// The source, which no size and no name of a graph, kernel or resource affects, and what it takes.
pub(super) fn generate(
    kernel: &Kernel,
    arguments: &[Argument],
    grid: Sides,
    extent: Extent,
    layout: Layout,
) -> (String, Interface) {
    let (interface, limit) = Interface::new();
    let mut source = Source::new(interface, layout);
    source.find_tile(limit, grid, extent, kernel.constant_grid);
    for (id, argument) in arguments.iter().enumerate() {
        source.text.machinery += &argument.of.codec(id);
        match &argument.role {
            Role::Cell(mode) => cells::add(&mut source, id, argument, *mode),
            Role::Array(mode) => arrays::add(&mut source, id, argument, *mode),
            Role::Parameter => source.parameter(id, argument),
            Role::Constant(words) => source.constant(id, argument, words),
        }
    }
    let structs: String = argument::structs(arguments).iter().map(|of| of.declaration()).collect();
    (source.assemble(&structs, kernel), source.interface)
}

impl Source {
    fn new(interface: Interface, layout: Layout) -> Self {
        let mut source = Self { interface, layout, text: Default::default() };
        for (glsl_type, name) in [("uint", "index"), ("uvec3", "cell"), ("uvec3", "grid")] {
            source.variable(glsl_type, name, &format!("${name}"));
        }
        source
    }

    /// Gives the user a variable. It is set afresh for each cell, so that nothing that one cell
    /// assigns reaches the thread's next.
    pub fn variable(&mut self, glsl_type: &str, name: &str, value: &str) {
        self.text.public += &format!("{glsl_type} {name};\n");
        self.text.enter += &format!("    {name} = {value};\n");
    }

    fn find_tile(&mut self, limit: Binding, grid: Sides, extent: Extent, constant_grid: bool) {
        let interface = &mut self.interface;
        let [first, len] = [Size::PieceFirst, Size::PieceLen].map(|size| interface.size(size));
        let [tile, limited] =
            [self.layout.tile, extent.limit.is_some().into()].map(|value| interface.size(Size::Fixed(value)));
        let (sides, step) = (interface.sizes(grid.sides), interface.sizes(grid.unflatten(self.layout.threads)));
        let [width, height, depth] = grid.sides.map(|side| interface.constant_word(side * u32::from(constant_grid)));
        let count = limit.word("0u");
        self.text.prologue += &format!(
            "    uint $count = 0xffffffffu;
    if ({limited} != 0u) $count = {count};
    uint $rest = min(max($count, {first}) - {first}, {len});
    $start = gl_WorkGroupID.x * {tile};
    if ($start >= $rest) return;
    $len = min($rest - $start, {tile});
    $thread = gl_LocalInvocationID.x;
    $grid = {width} != 0u ? uvec3({width}, {height}, {depth}) : {sides};
    $index = {first} + $start + $thread;
    $cell = unflatten($index);
    $step = {step};
    if ($grid.yz == uvec2(1u)) $grid.x = min($grid.x, $count);
"
        );
    }

    fn parameter(&mut self, id: usize, argument: &Argument) {
        let binding = self.interface.buffer(Access::Read, Target::Whole(argument.view.range(0, 1)), 1);
        let words: Vec<_> = (0..argument.of.words()).map(|word| binding.word(&format!("{word}u"))).collect();
        self.uniform(id, argument, &words);
    }

    fn constant(&mut self, id: usize, argument: &Argument, words: &[u32]) {
        if let Type::Word(Word::U32 | Word::I32 | Word::F32) = argument.of {
            self.text.public += &self.interface.constant(&argument.of.glsl(), &argument.name, words[0]);
        } else {
            // Only scalars can be specialized by name. The driver folds this just the same.
            let words: Vec<_> = words.iter().map(|&word| self.interface.constant_word(word)).collect();
            self.uniform(id, argument, &words);
        }
    }

    /// A variable that has the same `words` in every cell.
    fn uniform(&mut self, id: usize, argument: &Argument, words: &[String]) {
        let glsl_type = argument.of.glsl();
        self.text.machinery += &format!("{glsl_type} $value_{id};\n");
        self.text.prologue += &format!("    $value_{id} = $decode_{id}(uint[]({}));\n", words.join(", "));
        self.variable(&glsl_type, &argument.name, &format!("$value_{id}"));
    }

    fn assemble(&self, structs: &str, kernel: &Kernel) -> String {
        let (declarations, Text { machinery, public, enter, leave, .. }) = (&self.interface.declarations, &self.text);
        let (layout, main) = (self.layout.declarations(), self.main());
        let names: Vec<_> = self.text.read_only.iter().map(|(_, name)| name.as_str()).collect();
        let typed: Vec<_> =
            self.text.read_only.iter().map(|(glsl_type, name)| format!("const {glsl_type} {name}")).collect();
        let (names, signature) = (names.join(", "), format!("void {PRIVATE_PREFIX}body({})", typed.join(", ")));
        let generated = format!(
            "{HEADER}{layout}{declarations}{COMMON}{structs}{machinery}{main}{public}{signature};\n\
             void $run_cell(uint $slot) {{\n{enter}    $body({names});\n{leave}}}\n"
        );
        format!(
            "{}{}{signature} {{\n{}}}",
            generated.replace('$', PRIVATE_PREFIX),
            numbered("functions", &kernel.functions),
            numbered("body", &kernel.body)
        )
    }

    fn main(&self) -> String {
        let Text { prologue, load_tile, load_cell, after_row, epilogue, .. } = &self.text;
        // A whole tile has no branch that a compiler could move a load behind. Its rows are written
        // out, because a slot stays in registers only if its number is a constant.
        let whole: String = (0..self.layout.rows).map(|row| format!("$run_row({row}u, {row}u, true); ")).collect();
        let rows = match self.layout.rows {
            1 => "$load_and_run_row(0u);".to_owned(),
            _ => format!(
                "if ($len == $ROWS * $THREADS) {{
{load_tile}        {whole}
    }} else {{
        [[dont_unroll]] for (uint $row = 0u; $row * $THREADS < $len; $row++) $load_and_run_row($row);
    }}"
            ),
        };
        format!(
            "void $run_row(uint $row, uint $slot, bool $live) {{
    uint $at = $row * $THREADS + $thread;
    if ($live) $run_cell($slot);
{after_row}    $advance();
}}
void $load_and_run_row(uint $row) {{
    const uint $slot = 0u;
    uint $at = $row * $THREADS + $thread;
    if ($at < $len) {{
{load_cell}    }}
    $run_row($row, $slot, $at < $len);
}}
void main() {{
{prologue}    {rows}
{epilogue}}}
"
        )
    }
}

/// The user's text under its own line numbers. What follows counts as its last line, because
/// that is where a missing brace or semicolon shows.
fn numbered(name: &str, text: &str) -> String {
    let last = text.trim_end().lines().count().max(1);
    format!("#line 1 \"{name}\"\n{text}\n\n#line {last}\n")
}
