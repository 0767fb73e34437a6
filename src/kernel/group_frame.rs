//! The GLSL around a workgroup kernel's body.
//!
//! To Vulkan its workgroups are one-dimensional, in size and in number. So they can be cut into pieces like any tiles,
//! and lavapipe numbers their subgroups rightly. GLSL's own variables for those are therefore redefined.

use super::interface::Size;
use super::shape::Sides;
use super::source::Source;
use crate::graph::Extent;

/// Each variable that the body gets, with its type and GLSL's name for it.
pub(super) const VARIABLES: [(&str, &str, &str); 5] = [
    ("group", "uvec3", "gl_WorkGroupID"),
    ("groups", "uvec3", "gl_NumWorkGroups"),
    ("group_index", "uint", ""),
    ("thread", "uvec3", "gl_LocalInvocationID"),
    ("thread_index", "uint", ""),
];

const EXTENSIONS: [&str; 3] = ["basic", "ballot", "arithmetic"];

/// A kernel's workgroups.
#[derive(Clone, Copy)]
pub(super) struct Groups {
    pub groups: Sides,
    pub size: Sides,
    /// The elements of its pass in each: 1, or its threads if the count is of those.
    pub unit: u32,
}

impl Groups {
    /// All of them, as a grid.
    pub fn threads(self) -> Sides {
        let sides = [0, 1, 2].map(|axis| self.groups.sides[axis].saturating_mul(self.size.sides[axis]));
        Sides { sides, cells: self.groups.cells * self.size.cells, is_line: false }
    }
}

impl Source {
    pub fn find_group(&mut self, count: &str, Groups { groups, size, unit }: Groups, extent: Extent) {
        // It is 2 if the count is the number of groups along x as well.
        let limited = extent.limit.map_or(0, |_| 1 + u32::from(groups.is_line));
        let [unit, limited] = [unit, limited].map(|value| self.interface.size(Size::Fixed(value)));
        let (sides, [x, y, z]) = (self.interface.sizes(groups.sides), size.sides);
        self.text
            .extensions
            .extend(EXTENSIONS.map(|name| format!("#extension GL_KHR_shader_subgroup_{name} : enable\n")));
        self.text.machinery += &format!(
            "const uvec3 $SIZE = uvec3({x}u, {y}u, {z}u);
uvec3 $own_group, $own_groups, $own_thread;
uint $own_group_index, $own_thread_index;
// `shared_memory.rs` fills these in.
uint $shared_len() {{ return 0u; }}
void $zero_shared(const uint $at) {{}}
"
        );
        self.text.prologue += &format!(
            "    uint $live = $push.$capacity;
    if ({limited} != 0u) $live = min($live, {count});
    $live = $live / {unit} + uint($live % {unit} != 0u);
    $own_group_index = $push.$first / {unit} + gl_WorkGroupID.x;
    if ($own_group_index >= $live) return;
    $own_groups = {sides};
    $own_group = unflatten($own_group_index, $own_groups);
    if ({limited} == 2u) $own_groups.x = $live;
    $thread = $own_thread_index = gl_LocalInvocationIndex;
    $len = $THREADS;
    $own_thread = unflatten($thread, $SIZE);
    $grid = $own_groups * $SIZE;
    $cell = $own_group * $SIZE + $own_thread;
    $index = flatten($cell);
    if ($shared_len() > 0u) {{
        for (uint $at = $thread; $at < $shared_len(); $at += $THREADS) $zero_shared($at);
        barrier();
    }}
"
        );
        self.text.public +=
            "const uvec3 group_size = $SIZE;\n#define gl_WorkGroupSize $SIZE\n#define gl_GlobalInvocationID $cell\n";
        for (name, glsl_type, theirs) in VARIABLES {
            self.variable(glsl_type, name, &format!("$own_{name}"));
            self.text.public.extend((!theirs.is_empty()).then(|| format!("#define {theirs} $own_{name}\n")));
        }
    }

    pub fn group_main(&self) -> String {
        let (prologue, epilogue) = (&self.text.prologue, &self.text.epilogue);
        format!(
            "void $thread_main() {{\n{prologue}    $run_cell(0u);\n{epilogue}}}\nvoid main() {{ $thread_main(); }}\n"
        )
    }
}
