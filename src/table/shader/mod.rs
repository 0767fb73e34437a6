//! Writes the GLSL of one kernel. `rows.glsl` and `main.glsl` or `select.glsl` are its frame, and the other GLSL files
//! have the functions that its steps call.

mod code;
mod convert;
mod lanes;
mod outputs;
mod scalars;
mod whole_rows;

pub(super) use self::code::Bound;
use self::code::Code;
use self::outputs::Outputs;
use super::step::Step;
use crate::abi::{self, FLOOR_BINDINGS};
use crate::capabilities::Capabilities;
use crate::graph::{Access, Glsl, Shader, Slot};
use crate::kernel::selection::{self, Selection};
use crate::tuning::Tuning;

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

    let words = (code.loads + code.fetches).max(outputs.results) as u32;
    let mut threads = tuning.table.threads.max(MIN_THREADS);
    let mut rows =
        (tuning.table.words / words).min(tuning.table.steps / cost(&code, members, &outputs)).clamp(1, MAX_ROWS);
    while outputs.shared_bytes(threads, rows) + 4 * BINDINGS as u32 > capabilities.shared_bytes() {
        if rows > 1 { rows -= 1 } else { threads /= 2 }
    }

    assemble(code, &outputs, [threads, rows], tuning.is_serial() && rows > 1, MAIN)
}

/// The kernel that computes `members`, and moves the rows that `flags` keep to the places of the
/// `passes` that compact them. `None` if that would be slower than two passes, or take too many bindings.
pub(super) fn generate_filter(
    steps: &[Step],
    members: &[usize],
    (flags, passes): (usize, &[usize]),
    (tuning, most_rows): (Tuning, u32),
) -> Option<(Generated, Selection)> {
    let mut code = Code::new(steps);
    members.iter().for_each(|&step| code.compute(step));
    let outputs = Outputs::kept(&mut code, flags, passes);
    let (board, count) = (code.buffer(Bound::Board, Access::Update), code.buffer(Bound::Kept, Access::Write));

    let (held, moved) = ((code.loads + code.fetches).max(outputs.results - 1) as u32, outputs.results as u32 - 1);
    let selection =
        Selection::new(tuning, held, moved, most_rows.min(tuning.table.steps / cost(&code, members, &outputs)))?;
    let frame = format!(
        "const uint $THREADS = GROUP, $ROWS = ROWS;\n#define COUNT_WORD WORD({count}, 0u)\n{}{SELECT}",
        selection.source(&format!("WORD({board}, at)"))
    );
    let fits = code.bound.len() < FLOOR_BINDINGS;
    code.customs.insert_str(0, selection::EXTENSIONS);
    let shape = [selection.threads, selection.rows];
    fits.then(|| (assemble(code, &outputs, shape, false, &frame.replace('$', "select_")), selection))
}

/// About how many scalar steps a row takes.
fn cost(code: &Code, members: &[usize], outputs: &Outputs) -> u32 {
    (members.iter().map(|&step| code.steps[step].cost(code.steps)).sum::<usize>() + code.loads + outputs.results) as u32
}

fn assemble(code: Code, outputs: &Outputs, [threads, rows]: [u32; 2], consecutive: bool, frame: &str) -> Generated {
    let Code { customs, declarations, once, load, each_row, reports, .. } = &code;
    let Outputs { results, store, flush, .. } = outputs;
    let callers = format!(
        "{declarations}\n\
         void prepare() {{\n{once}}}\n\
         void load(uint row, out uint loaded[LOADS]) {{\n{load}}}\n\
         void compute(uint row, uint loaded[LOADS], out uint results[RESULTS]) {{\n{each_row}}}\n\
         void store(uint nth, uint results[RESULTS]) {{\n{store}}}\n\
         void flush() {{\n{flush}{reports}}}\n"
    );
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
         {ROWS}{scalars}\n{callers}{frame}",
        header = abi::header(1 + code.bound.len(), &["skews"], &["REVERSE"]),
        consecutive = u32::from(consecutive),
        each = (0..rows).map(|nth| format!("COMPUTE({nth}u) ")).collect::<String>(),
        loads = code.loads.max(1),
        scalars = scalars::called_by(&callers),
    );
    let slots = [Slot::LIMIT].into_iter().chain(code.bound.iter().map(|bound| bound.0)).collect();
    let shader = Shader { code: Glsl::own(source), slots, images: Vec::new(), constants: Vec::new() };
    Generated { shader, tile: threads * rows, bound: code.bound, literals: code.literals }
}

const ROWS: &str = include_str!("rows.glsl");
const MAIN: &str = include_str!("main.glsl");
const SELECT: &str = include_str!("select.glsl");
