//! The GLSL around a kernel of images, whose workgroups each take a patch of the grid.
//!
//! A GPU keeps an image in small rectangles. Along whole rows of cells, a copy of 16-byte texels takes 2.7 times as long on an H100.

use super::interface::Size;
use super::shape::Sides;
use super::source::Source;
use super::tile::Tile;

/// A patch's width, unless the grid is too low to fill it.
const WIDTH: u32 = 16;

/// The most cells for one thread, which lie below each other.
pub(super) const PATCH_ROWS: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Patches {
    grid: Sides,
    /// In cells. The width is a power of two.
    size: [u32; 2],
    counts: [u32; 3],
}

impl Patches {
    pub fn new(grid: Sides, tile: Tile) -> Self {
        let [width, height, depth] = grid.sides;
        let lines = (tile.threads / WIDTH).clamp(1, 1 << height.max(1).ilog2());
        let size = [tile.threads / lines, lines * (tile.cells / tile.threads).min(height.div_ceil(lines).max(1))];
        Self { grid, size, counts: [width.div_ceil(size[0]), height.div_ceil(size[1]), depth] }
    }

    /// No more than the grid has cells.
    pub fn len(&self) -> u32 {
        if self.grid.cells == 0 { 0 } else { self.counts.iter().product() }
    }
}

impl Source {
    pub fn find_patch(&mut self, Patches { grid, size, counts }: Patches, constant_grid: bool) {
        let sides = self.grid_size(grid, constant_grid);
        let [shift, height, across, down] =
            [size[0].ilog2(), size[1], counts[0], counts[1]].map(|value| self.interface.size(Size::Fixed(value)));
        self.text.prologue += &format!(
            "    $thread = gl_LocalInvocationID.x;
    $len = $THREADS;
    $grid = {sides};
    uvec2 $size = uvec2(1u << {shift}, {height});
    uvec3 $corner = unflatten($push.$first + gl_WorkGroupID.x, uvec2({across}, {down})) * uvec3($size, 1u);
    uvec2 $rest = min($grid.xy - $corner.xy, $size), $own = uvec2($thread & $size.x - 1u, $thread >> {shift});
    uint $lines = $THREADS >> {shift};
"
        );
    }

    pub fn patch_main(&self) -> String {
        let (prologue, epilogue) = (&self.text.prologue, &self.text.epilogue);
        let run = |row: &str| format!("$run_at($corner + uvec3($own.x, $own.y + {row} * $lines, 0u));");
        // A whole patch has no branch that a compiler could move a load behind.
        let rows = match self.tile.rows {
            1 => format!("if (all(lessThan($own, $rest))) {}", run("0u")),
            rows => format!(
                "if ($rest == uvec2($size.x, $ROWS * $lines)) {{ {} }} else if ($own.x < $rest.x) {{
        [[dont_unroll]] for (uint $row = 0u; $own.y + $row * $lines < $rest.y; $row++) {}
    }}",
                (0..rows).map(|row| run(&format!("{row}u"))).collect::<String>(),
                run("$row")
            ),
        };
        format!(
            "void $run_at(uvec3 $at) {{
    $cell = $at;
    $index = $at.x + $grid.x * ($at.y + $grid.y * $at.z);
    $run_cell(0u);
}}
void $thread_main() {{
{prologue}    {rows}
{epilogue}}}
void main() {{ $thread_main(); }}
"
        )
    }
}
