//! The frame of a predicate that moves the elements it keeps. They wait in registers for their positions.

use super::cells::{PLACE, Transfer, for_each_slot};
use super::interface::{Pointee, Size};
use super::selection::{EXTENSIONS, Selection};
use super::shape::Sides;
use super::source::{Source, Text};
use crate::graph::{Access, Elements, Extent, Range};

/// The variable that a predicate sets.
pub(super) const KEEP: &str = "keep";

/// What such a kernel writes.
pub(super) struct Selecting {
    pub selection: Selection,
    pub moved: Vec<Moved>,
    pub count: Range,
}

/// One column.
pub(super) struct Moved {
    pub taken: Taken,
    /// No longer than the grid.
    pub output: Elements,
}

pub(super) enum Taken {
    /// From the argument with this number, as it was loaded or is stored.
    Argument(usize),
    /// From memory, once the cell is known to be kept.
    View(Elements),
    Index,
}

impl Selecting {
    /// Those that are not the kernel's own.
    pub fn views(&self) -> impl Iterator<Item = &Elements> {
        let inputs =
            self.moved.iter().filter_map(|own| if let Taken::View(view) = &own.taken { Some(view) } else { None });
        inputs.chain(self.moved.iter().map(|own| &own.output))
    }
}

impl Source {
    pub fn find_selection(&mut self, count: &str, grid: Sides, extent: Extent, constant_grid: bool) {
        let limited = self.how_limited(grid, extent);
        let sides = self.grid_size(grid, constant_grid);
        self.text.extensions += EXTENSIONS;
        self.text.prologue += &format!(
            "    uint $count = 0xffffffffu;
    if ({limited} != 0u) $count = {count};
    if (!$sign_in(min($count, $push.$len), $push.$group_items)) {{
        $write_count(0u);
        return;
    }}
    $grid = {sides};
    if ({limited} == 2u) $grid.x = min($grid.x, $count);
"
        );
    }

    /// Adds the columns, and gives the frame. `keep` is the number of that argument.
    pub fn selection_main(&mut self, selecting: &Selecting, keep: usize) -> String {
        let board = self.interface.buffer(Access::Update, Pointee::Board, 1);
        let count = self.interface.buffer(Access::Write, Pointee::Whole(Some(selecting.count)), 1).word("0u");
        let room = selecting.moved.iter().map(|own| own.output.len()).min().unwrap_or(0);
        let room = self.interface.size(Size::Fixed(room));
        let (mut fetch, mut store) = (String::new(), String::new());
        for (nth, Moved { taken, output }) in selecting.moved.iter().enumerate() {
            let (words, own) = (output.width(), format!("$column_{nth}[$slot]"));
            let vector = self.tile.vector(words);
            let held = if let Taken::Argument(id) = taken { format!("$held_{id}[$slot]") } else { own };
            self.text.machinery += &format!("uint $column_{nth}[$ROWS][{words}];\n");
            match taken {
                Taken::Argument(_) => {}
                Taken::View(view) => {
                    let binding = self.interface.buffer(Access::Read, Pointee::Piece(view.clone()), vector);
                    let transfer = Transfer { binding, words, element: "($start + $place($slot))", held: &held };
                    fetch += &transfer.load(|load| for_each_slot(&format!("if ($keeps($slot)) {{ {load} }}")));
                }
                Taken::Index => store += &format!("{held}[0] = $start + $place($slot); "),
            }
            let binding = self.interface.buffer(Access::Write, Pointee::Whole(output.whole()), vector);
            store += &Transfer { binding, words, element: "$to", held: &held }.store();
        }

        let Text { prologue, load_tile, after_row, .. } = &self.text;
        let [load_whole, load_clamped] =
            ["$place($slot)", "min($place($slot), $len - 1u)"].map(|place| load_tile.replace(PLACE, place));
        let rows: String = (0..self.tile.rows).map(|row| format!("$run_row({row}u); ")).collect();
        let stores = for_each_slot(&format!(
            "uint $to = $claim($keeps($slot)); if ($keeps($slot) && $to < {room}) {{ {store} }}"
        ));
        format!(
            "{}
uint $kept;
bool $keeps(uint $slot) {{ return ($kept >> $slot & 1u) != 0u; }}

void $write_count(uint $all) {{ if ($writes_count()) {count} = min($all, {room}); }}

void $run_row(uint $slot) {{
    if ($slot >= $own_rows) return;
    uint $at = $place($slot);
    $index = $start + $at;
    $cell = unflatten($index);
    $run_cell($slot);
    $kept |= $held_{keep}[$slot][0] << $slot;
    bool $live = $is_own();
{after_row}}}

void $thread_main() {{
{prologue}    [[dont_unroll]] do {{
        $start = $tile_start, $len = $tile_len, $kept = 0u;
        if ($is_whole()) {{
{load_whole}        }} else {{
{load_clamped}        }}
        {rows}
        {fetch}
    }} while (!$exchange_counts($kept));
    $write_count($kept_in_all);
    {stores}
}}

void main() {{ $thread_main(); }}
",
            selecting.selection.source(&board.word("(at)"))
        )
    }
}
