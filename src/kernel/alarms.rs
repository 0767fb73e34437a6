//! The checks that a kernel makes of itself as it ends, and reports in the run's status.

use super::grid::Kernel;
use super::interface::{Binding, Size};
use super::log::Log;
use super::shape::Sides;
use super::source::Source;
use super::{arrays, blocks, text};
use crate::capabilities::Capabilities;

/// The second number of a report. The first is a cell. For a failed assertion, it is its first word in the [`Log`].
const LOOPS_WERE_CUT: u32 = 0;
const CALLS_DIFFER: u32 = 1;

/// Which of them a kernel needs.
#[derive(Clone, Copy)]
pub(super) struct Alarms {
    /// The driver gives all of a thread's loops one budget, and the kernel may have one.
    pub loops: bool,
    /// It may call the [`blocks`], which all threads must do together.
    pub blocks: bool,
}

impl Alarms {
    pub fn of(kernel: &Kernel, capabilities: &Capabilities) -> Self {
        let has = |test: fn(&str) -> bool| kernel.texts().iter().any(|(_, own)| test(own));
        Self {
            loops: capabilities.cuts_loops
                && (has(text::may_loop) || kernel.arguments.iter().any(|own| arrays::has_float_atomics(kernel, own))),
            blocks: kernel.workgroup.is_some() && has(blocks::may_be_called),
        }
    }

    pub fn any(self) -> bool {
        self.loops || self.blocks
    }
}

/// `grid` is that of the cells.
pub(super) fn explain([cell, kind]: [u32; 2], log: &Log, grid: Sides) -> String {
    match kind {
        CALLS_DIFFER => format!(
            "in the workgroup of cell {cell}, some threads made fewer `{}` calls than others; all must reach each one, \
             so in place of a `return` or a branch around it, pass a value that changes nothing",
            blocks::PREFIX
        ),
        LOOPS_WERE_CUT => format!(
            "near cell {cell}, the loops took more than the 65,535 turns in all after which this CPU driver ends them; \
             spread the work over more cells or kernels, or run it on a GPU"
        ),
        site => log.explain_failure(site, grid.unflatten(cell)),
    }
}

impl Source {
    /// `near` is the GLSL of the thread's cell.
    pub fn add_alarms(&mut self, alarms: Alarms, status: Binding, near: &str) {
        if alarms.loops {
            // Once a thread's budget of turns is spent, each of its loops takes one.
            let two = self.interface.size(Size::Fixed(2));
            self.text.epilogue +=
                &format!("    uint $turns = 0u;\n    [[dont_unroll]] while ($turns < {two}) $turns++;\n");
            self.text.epilogue +=
                &report(status, &format!("$turns != {two} && $thread < $len"), near, &format!("{LOOPS_WERE_CUT}u"));
        }
        if alarms.blocks {
            // The first thread to end leaves its count for the others to compare. Lavapipe may never resume those, so it
            // also looks at the calls that the first thread has begun.
            self.text.machinery += "shared uint $first_calls;\n";
            self.text.prologue +=
                "    $calls = 0u;\n    if ($thread == 0u) { $first_calls = ~0u; $calls_begun = 0u; }\n    barrier();\n";
            self.text.epilogue += "    uint $theirs = atomicCompSwap($first_calls, ~0u, $calls);\n";
            self.text.epilogue += &report(
                status,
                "($calls_begun != $calls || $theirs != ~0u && $theirs != $calls)",
                near,
                &format!("{CALLS_DIFFER}u"),
            );
        }
    }
}

/// The statement that reports as `glsl/lib/status.glsl` does.
pub(super) fn report(status: Binding, condition: &str, cell: &str, kind: &str) -> String {
    let [claim, first, second, mark] = ["0u", "1u", "2u", "3u"].map(|index| status.word(index));
    format!(
        "    if ({condition} && atomicExchange({claim}, 1u) == 0u) {{
        {first} = {cell};
        {second} = {kind};
        memoryBarrierBuffer();
        {mark} = 1u;
    }}
"
    )
}
