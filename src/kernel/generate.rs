//! Puts a kernel's GLSL together.
//!
//! All machinery comes before the first name of the user's, which may hide a built-in function,
//! and the user's text comes last, so that its macros and stray braces can break only itself.

use std::collections::HashSet;

use super::alarms::Alarms;
use super::argument::{self, Argument, Reached, Role};
use super::element::{Type, Word};
use super::grid::Kernel;
use super::group_frame::Groups;
use super::interface::{Interface, Pointee, Size};
use super::log::Log;
use super::names::PRIVATE_PREFIX;
use super::patch_frame::Patches;
use super::selection_frame::{KEEP, Selecting};
use super::shape::Sides;
use super::source::{Source, Text};
use super::tile::Tile;
use super::{arrays, blocks, cells, images, includes, text};
use crate::graph::{Access, Extent, Range, STATUS_WORDS};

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
// `review.rs` fills these in.
void $zero_globals() {}
void $start_cell() {}
";

/// Where a kernel reports its [`Alarms`].
#[derive(Clone, Copy)]
pub(super) enum Alarm {
    /// It has none.
    None,
    Status(Range),
    /// With no binding to spare, the status takes that of the grid's count, and holds a copy of it.
    InPlaceOfCount,
}

/// What the body runs for.
#[derive(Clone, Copy)]
pub(super) enum Frame<'a> {
    Cells(Sides),
    Selection(Sides, &'a Selecting),
    Patches(Patches),
    Groups(Groups),
}

impl Frame<'_> {
    /// Whether the argument's view is in use. A selection keeps its flags to itself.
    pub fn binds(self, argument: &Argument) -> bool {
        !matches!(self, Self::Selection(..)) || argument.name != KEEP
    }
}

/// The source, which no size and no name of a graph, kernel or resource affects, the files that it includes, and what it takes.
pub(super) fn source(
    kernel: &Kernel,
    arguments: &[Argument],
    frame: Frame,
    extent: Extent,
    tile: Tile,
    (alarms, log, alarm): (Alarms, &Log, Alarm),
) -> (String, Vec<(String, String)>, Interface) {
    let shares = matches!(alarm, Alarm::InPlaceOfCount);
    let (interface, limit) = Interface::new(if shares { Access::Update } else { Access::Read });
    let mut source = Source::new(interface, tile);
    let count = limit.word(&format!("{}u", if shares { STATUS_WORDS - 1 } else { 0 }));
    match frame {
        Frame::Cells(grid) => source.find_tile(&count, grid, extent, kernel.constant_grid),
        Frame::Selection(grid, _) => source.find_selection(&count, grid, extent, kernel.constant_grid),
        Frame::Patches(patches) => source.find_patch(patches, kernel.constant_grid),
        Frame::Groups(groups) => source.find_group(&count, groups, extent),
    }
    let status = match alarm {
        Alarm::None => None,
        Alarm::Status(words) => Some(source.interface.buffer(Access::Update, Pointee::Whole(Some(words)), 1)),
        Alarm::InPlaceOfCount => Some(limit),
    };
    if let Some(status) = status.filter(|_| !log.is_empty()) {
        source.add_log(status);
    }
    source.add_random_numbers(kernel);
    source.addresses(&kernel.reached);
    (0..).zip(&kernel.images).for_each(|(id, image)| images::add(&mut source, id, image));
    let texts = kernel.texts();
    let words: HashSet<_> = texts.iter().flat_map(|(_, own)| text::tokens(own)).map(|(_, token)| token).collect();
    let joins_words = texts.iter().any(|(_, own)| text::joins_words(own));
    if alarms.blocks {
        source.text.machinery += &blocks::source(tile.threads);
    }
    // glslang crashes on a specialization constant in a label, and SwiftShader on a zeroed array that one sizes.
    let names_a_case = texts.iter().any(|(_, own)| text::may_name_a_case(own));
    let are_literal = names_a_case || texts.iter().any(|(what, own)| *what != "body" && text::may_size_a_global(own));
    for (id, argument) in arguments.iter().enumerate() {
        source.text.machinery += &argument.of.codec(id);
        match &argument.role {
            Role::Cell(mode) if !frame.binds(argument) => drop(cells::declare(&mut source, id, argument, *mode)),
            Role::Cell(mode) => cells::add(&mut source, id, argument, *mode),
            Role::Array(mode) => {
                let wants = arrays::Wants {
                    may_name: &|name| joins_words || words.contains(name),
                    float_atomics: arrays::has_float_atomics(kernel, argument),
                    site: log.of_array(&argument.name),
                };
                arrays::add(&mut source, id, argument, *mode, wants)
            }
            Role::Parameter => source.parameter(id, argument),
            Role::Constant(words) => source.constant(id, argument, words, are_literal),
        }
    }
    if let Some(status) = status {
        let near = if let Frame::Cells(_) = frame { "$push.$first + $start + $thread" } else { "$index" };
        source.add_alarms(alarms, status, near);
    }
    let main = match frame {
        Frame::Cells(_) => source.main(),
        // A predicate's last argument is its flag.
        Frame::Selection(_, selecting) => source.selection_main(selecting, arguments.len() - 1),
        Frame::Patches(_) => source.patch_main(),
        Frame::Groups(_) => source.group_main(),
    };
    let structs = argument::structs(arguments);
    let whole = source.assemble(&structs.iter().map(|of| of.declaration()).collect::<String>(), kernel, &main);
    let has_length = structs.iter().flat_map(|of| &of.fields).any(|field| field.name == text::LENGTH);
    let renamed = |own: String| if has_length { text::with_length_renamed(&own) } else { own };
    let files =
        kernel.files.iter().enumerate().map(|(nth, (name, own))| (name.clone(), renamed(includes::guarded(nth, own))));
    (renamed(whole), files.collect(), source.interface)
}

impl Source {
    fn find_tile(&mut self, count: &str, grid: Sides, extent: Extent, constant_grid: bool) {
        let [first, len] = ["$push.$first", "$push.$len"];
        let (tile, limited) = (self.interface.size(Size::Fixed(self.tile.cells)), self.how_limited(grid, extent));
        let step = self.interface.sizes(grid.unflatten(self.tile.threads));
        let sides = self.grid_size(grid, constant_grid);
        self.text.prologue += &format!(
            "    uint $count = 0xffffffffu;
    if ({limited} != 0u) $count = {count};
    uint $rest = min(max($count, {first}) - {first}, {len});
    $start = gl_WorkGroupID.x * {tile};
    if ($start >= $rest) return;
    $len = min($rest - $start, {tile});
    $thread = gl_LocalInvocationID.x;
    $grid = {sides};
    $index = {first} + $start + $thread;
    $cell = unflatten($index);
    $step = {step};
    if ({limited} == 2u) $grid.x = min($grid.x, $count);
"
        );
    }

    fn addresses(&mut self, reached: &[Reached]) {
        if !reached.is_empty() {
            self.text.extensions +=
                "#extension GL_EXT_buffer_reference : require\n#extension GL_EXT_buffer_reference_uvec2 : require\n";
        }
        reached.iter().for_each(|own| self.interface.reach(&own.view, own.access));
        let named = || reached.iter().filter_map(|own| Some((own.name.as_ref()?, &own.view)));
        for (name, view) in named() {
            let address = self.interface.address(view);
            self.variable("uvec2", name, &address);
        }
        for (id, (name, view)) in named().enumerate() {
            let len = self.live_len(view);
            self.text.machinery += &format!("uint $reach_{id};\n");
            self.text.prologue += &format!("    $reach_{id} = {len};\n");
            self.text.public += &format!("uint {name}_len() {{ return $reach_{id}; }}\n");
        }
    }

    fn parameter(&mut self, id: usize, argument: &Argument) {
        let binding = self.interface.buffer(Access::Read, Pointee::Whole(argument.view.range(0, 1)), 1);
        let words: Vec<_> = (0..argument.of.words()).map(|word| binding.word(&format!("{word}u"))).collect();
        self.uniform(id, argument, &words);
    }

    fn constant(&mut self, id: usize, argument: &Argument, words: &[u32], is_literal: bool) {
        if is_literal && let Type::Word(Word::U32 | Word::I32) = argument.of {
            self.text.public += &format!("const {0} {1} = {0}({2}u);\n", argument.of.glsl(), argument.name, words[0]);
        } else if let Type::Word(Word::U32 | Word::I32 | Word::F32) = argument.of {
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

    fn assemble(&self, structs: &str, kernel: &Kernel, main: &str) -> String {
        let (declarations, Text { extensions, machinery, public, enter, leave, .. }) =
            (self.interface.declarations(), &self.text);
        let layout = self.tile.declarations();
        let names: Vec<_> = self.text.read_only.iter().map(|(_, name)| name.as_str()).collect();
        let typed: Vec<_> =
            self.text.read_only.iter().map(|(glsl_type, name)| format!("const {glsl_type} {name}")).collect();
        let (names, signature) = (names.join(", "), format!("void {PRIVATE_PREFIX}body({})", typed.join(", ")));
        let generated = format!(
            "{HEADER}{extensions}{layout}{declarations}{COMMON}{structs}{machinery}{main}{public}{signature};\n\
             void $run_cell(uint $slot) {{\n    $zero_globals();\n{enter}    $start_cell();\n    $body({names});\n{leave}}}\n"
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
        let load_tile = load_tile.replace(cells::PLACE, "$slot * $THREADS + $thread");
        // A whole tile has no branch that a compiler could move a load behind. Its rows are written
        // out, because a slot stays in registers only if its number is a constant.
        let whole: String = (0..self.tile.rows).map(|row| format!("$run_row({row}u, {row}u, true); ")).collect();
        let looped = "[[dont_unroll]] for (uint $row = 0u; $row * $THREADS < $len; $row++) $load_and_run_row($row);";
        let rows = match self.tile.rows {
            1 => "$load_and_run_row(0u);".to_owned(),
            _ if !self.tile.unrolled => looped.to_owned(),
            _ => format!(
                "if ($len == $ROWS * $THREADS) {{
{load_tile}        {whole}
    }} else {{
        {looped}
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
void $thread_main() {{
{prologue}    {rows}
{epilogue}}}
void main() {{ $thread_main(); }}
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
