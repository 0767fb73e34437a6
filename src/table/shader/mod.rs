//! Writes the GLSL of one kernel. `rows.glsl` and `main.glsl` are its frame, and the other GLSL files
//! have the functions that its steps call.

mod code;
mod convert;
mod lanes;
mod outputs;
mod whole_rows;

pub(super) use self::code::Bound;
use self::code::Code;
use self::outputs::Outputs;
use super::step::Step;
use crate::abi::{self, FLOOR_BINDINGS};
use crate::capabilities::Capabilities;
use crate::graph::{Glsl, Shader, Slot};

/// Flags are gathered into words within a workgroup.
const MIN_THREADS: u32 = 32;
/// A thread keeps its rows' flags in one word.
const MAX_ROWS: u32 = 32;

pub(super) struct Generated {
    pub shader: Shader,
    /// Rows for each workgroup.
    pub tile: u32,
    pub bound: Vec<(Slot, Bound)>,
    /// The values that the source leaves out, so that others compile nothing new.
    pub literals: Vec<u32>,
}

/// How many inputs and outputs one kernel can have, besides its limit and its literals.
pub(super) const BINDINGS: usize = FLOOR_BINDINGS - 2;

/// The kernel that computes `members` and stores `outputs`. Every other step that it reads, and
/// every output but flags, has its place in memory.
pub(super) fn generate(steps: &[Step], members: &[usize], outputs: &[usize], capabilities: &Capabilities) -> Generated {
    let tuning = capabilities.tuning();
    let mut code = Code::new(steps);
    members.iter().for_each(|&step| code.compute(step));
    let outputs = Outputs::new(&mut code, outputs, tuning.is_serial());

    let cost = members.iter().map(|&step| steps[step].cost(steps)).sum::<usize>() + code.loads + outputs.results;
    let words = (code.loads + code.fetches).max(outputs.results) as u32;
    let mut threads = tuning.table.threads.max(MIN_THREADS);
    let mut rows = (tuning.table.words / words).min(tuning.table.steps / cost as u32).clamp(1, MAX_ROWS);
    while outputs.shared_bytes(threads, rows) + 4 * BINDINGS as u32 > capabilities.shared_bytes() {
        if rows > 1 { rows -= 1 } else { threads /= 2 }
    }

    let source = format!(
        "#version 450\n\
         #extension GL_GOOGLE_include_directive : require\n\
         {customs}{header}\
         #define GROUP {threads}u\n\
         #define ROWS {rows}\n\
         #define CONSECUTIVE {consecutive}\n\
         #define COMPUTE_EACH {each}\n\
         #define LOADS {loads}\n\
         #define RESULTS {results}\n\
         {ROWS}{SCALARS}\n{declarations}\n\
         void prepare() {{\n{prepare}}}\n\
         void load(uint row, out uint loaded[LOADS]) {{\n{load}}}\n\
         void compute(uint row, uint loaded[LOADS], out uint results[RESULTS]) {{\n{compute}}}\n\
         void store(uint nth, uint results[RESULTS]) {{\n{store}}}\n\
         void flush() {{\n{flush}{reports}}}\n\
         {MAIN}",
        customs = code.customs,
        header = abi::header(1 + code.bound.len(), &["skews"], &["REVERSE"]),
        consecutive = u32::from(tuning.is_serial() && rows > 1),
        each = (0..rows).map(|nth| format!("COMPUTE({nth}u) ")).collect::<String>(),
        loads = code.loads.max(1),
        results = outputs.results,
        declarations = code.declarations,
        prepare = code.once,
        load = code.load,
        compute = code.each_row,
        store = outputs.store,
        flush = outputs.flush,
        reports = code.reports,
    );
    let slots = [Slot::LIMIT].into_iter().chain(code.bound.iter().map(|bound| bound.0)).collect();
    let shader = Shader { code: Glsl::own(source), slots, images: Vec::new(), constants: Vec::new() };
    Generated { shader, tile: threads * rows, bound: code.bound, literals: code.literals }
}

const ROWS: &str = include_str!("rows.glsl");
const SCALARS: &str = concat!(
    include_str!("integers.glsl"),
    include_str!("floats.glsl"),
    include_str!("functions.glsl"),
    include_str!("conversions.glsl")
);
const MAIN: &str = include_str!("main.glsl");
