//! The GLSL for arguments at the cell's own index.

use super::argument::{Argument, Mode};
use super::interface::{Binding, Pointee, Size};
use super::source::Source;
use super::tile::Tile;
use crate::graph::Access;

/// In `Text::load_tile`, what the frame replaces by the place of the thread's `$slot` in the tile.
pub(super) const PLACE: &str = "$PLACE";

/// An element in a buffer, and the array of words that it is loaded to or stored from.
pub(super) struct Transfer<'a> {
    pub binding: Binding,
    pub words: u32,
    /// Its index in the bound range.
    pub element: &'a str,
    pub held: &'a str,
}

impl Transfer<'_> {
    /// Loads it, in statements that `around` can put in a loop or under a condition.
    pub fn load(&self, around: impl Fn(String) -> String) -> String {
        self.either(around(self.by_vectors(false)), around(self.by_words(false)))
    }

    pub fn store(&self) -> String {
        self.either(self.by_vectors(true), self.by_words(true))
    }

    /// Whether vectors can be used is known only once buffers are bound.
    fn either(&self, by_vectors: String, otherwise: String) -> String {
        match self.binding.vector {
            1 => otherwise,
            _ => format!("if ({}) {{ {by_vectors} }} else {{ {otherwise} }}", self.binding.aligned()),
        }
    }

    fn by_words(&self, store: bool) -> String {
        let Self { words, element, held, .. } = self;
        let statement = |word: u32| {
            let memory = self.binding.word(&format!("{element} * {words}u + {word}u"));
            if store { format!("{memory} = {held}[{word}]; ") } else { format!("{held}[{word}] = {memory}; ") }
        };
        (0..*words).map(statement).collect()
    }

    fn by_vectors(&self, store: bool) -> String {
        let (width, vectors) = (self.binding.vector, self.words / self.binding.vector);
        let statement = |vector: u32| {
            let memory = self.binding.vector(&format!("{} * {vectors}u + {vector}u", self.element));
            let parts = (0..width).map(|part| format!("{}[{}]", self.held, vector * width + part));
            if store {
                return format!("{memory} = uvec{width}({}); ", parts.collect::<Vec<_>>().join(", "));
            }
            let unpack: String = parts.enumerate().map(|(index, part)| format!("{part} = $v[{index}]; ")).collect();
            format!("{{ uvec{width} $v = {memory}; {unpack}}} ")
        };
        (0..vectors).map(statement).collect()
    }
}

/// Gives the user the variable, and returns the words that hold it.
pub(super) fn declare(source: &mut Source, id: usize, argument: &Argument, mode: Mode) -> String {
    let (name, glsl_type, words) = (&argument.name, argument.of.glsl(), argument.of.words());
    let held = format!("$held_{id}[$slot]");
    source.text.machinery += &format!("uint $held_{id}[$ROWS][{words}];\n");

    let initial = if mode.reads() { held.clone() } else { argument.of.zero_words() };
    source.variable(&glsl_type, name, &format!("$decode_{id}({initial})"));
    if mode.writes() {
        source.text.leave += &format!("    {held} = $encode_{id}({name});\n");
    } else {
        source.text.read_only.push((glsl_type, name.clone()));
    }
    held
}

pub(super) fn add(source: &mut Source, id: usize, argument: &Argument, mode: Mode) {
    let (held, words) = (declare(source, id, argument, mode), argument.of.words());
    let access = match mode {
        Mode::Input => Access::Read,
        Mode::Output if !argument.is_packed() => Access::Write,
        _ => Access::Update,
    };
    let binding = source.interface.buffer(access, Pointee::Piece(argument.view.clone()), source.tile.vector(words));
    if argument.is_packed() {
        let first_bit = source.interface.size(Size::FirstBit(argument.view.clone()));
        let add_flags = if mode.writes() { store_flags } else { load_flags };
        return add_flags(source, id, binding, &first_bit);
    }
    let transfer = Transfer { binding, words, element: "($start + $at)", held: &held };
    if mode.reads() {
        source.text.load_tile += &format!("        {}\n", transfer.load(for_each_row));
        source.text.load_cell += &format!("        {}\n", transfer.load(|load| load));
    }
    if mode == Mode::Update && source.tile.regroups(words) {
        // Another thread stores over these words, and `barrier` orders only shared memory.
        source.text.load_tile += "        groupMemoryBarrier();\n";
        source.text.load_cell += "        groupMemoryBarrier();\n";
    }
    if mode.writes() {
        source.text.after_row += &format!("    {}\n", store(&source.tile, &transfer));
    }
}

pub(super) fn for_each_slot(statements: &str) -> String {
    format!("[[unroll]] for (uint $slot = 0u; $slot < $ROWS; $slot++) {{ {statements} }}")
}

fn for_each_row(load: String) -> String {
    for_each_slot(&format!("uint $at = {PLACE}; {load}"))
}

/// Threads that each store part of a wide element would write every cache sector several times,
/// so they first regroup the row's words to give consecutive threads consecutive addresses.
fn store(tile: &Tile, transfer: &Transfer) -> String {
    let Transfer { binding, words, held, .. } = transfer;
    let if_live = |store: String| format!("if ($live) {{ {store} }}");
    if !tile.regroups(*words) {
        return if_live(transfer.store());
    }
    let regrouped = format!(
        "barrier();
    [[unroll]] for (uint $i = 0u; $i < {words}u; $i++) $exchange[$padded($thread * {words}u + $i)] = {held}[$i];
    barrier();
    [[unroll]] for (uint $i = 0u; $i < {words}u; $i++) {{
        uint $word = ($row * {words}u + $i) * $THREADS + $thread;
        if ($word < $len * {words}u) {} = $exchange[$padded($i * $THREADS + $thread)];
    }}",
        binding.word(&format!("$start * {words}u + $word"))
    );
    if *words == binding.vector { transfer.either(if_live(transfer.by_vectors(true)), regrouped) } else { regrouped }
}

fn load_flags(source: &mut Source, id: usize, binding: Binding, first_bit: &str) {
    let word = binding.word("$bit / 32u");
    let load =
        format!("{{ uint $bit = {first_bit} + $start + $at; $held_{id}[$slot][0] = {word} >> $bit % 32u & 1u; }}");
    source.text.load_cell += &format!("        {load}\n");
    source.text.load_tile += &format!("        {}\n", for_each_row(load));
}

/// Each thread shares the flags of its rows, and then some gather a word each. A word that the
/// tile does not fill has bits of another tile or of the user's, so it is written with atomics.
fn store_flags(source: &mut Source, id: usize, binding: Binding, first_bit: &str) {
    let word = binding.word("$begin / 32u + $word");
    // A CPU would run unrolled reads even for the threads that have no word to gather.
    let for_each_bit = match source.tile.wide {
        true => "[[unroll]] for (uint $bit = 0u; $bit < 32u; $bit++)",
        false => "for (uint $bit = $low; $bit < $high; $bit++)",
    };
    source.text.machinery += &format!(
        "uint $flags_{id};
void $store_flags_{id}() {{
    barrier();
    $exchange[$padded($thread)] = $flags_{id};
    barrier();
    uint $begin = {first_bit} + $start, $skipped = $begin % 32u, $end = $skipped + $len;
    for (uint $word = $thread; $word * 32u < $end; $word += $THREADS) {{
        uint $low = $word == 0u ? $skipped : 0u, $high = min($end - $word * 32u, 32u), $bits = 0u;
        {for_each_bit} {{
            uint $at = $word * 32u + $bit - $skipped;
            $bits |= ($exchange[$padded($at % $THREADS)] >> $at / $THREADS % 32u & 1u) << $bit;
        }}
        if ($high - $low == 32u) {{
            {word} = $bits;
        }} else {{
            uint $mask = ((1u << ($high - $low)) - 1u) << $low;
            atomicAnd({word}, ~$mask);
            atomicOr({word}, $bits & $mask);
        }}
    }}
}}
"
    );
    source.text.prologue += &format!("    $flags_{id} = 0u;\n");
    source.text.after_row += &format!("    if ($live) $flags_{id} |= $held_{id}[$slot][0] << $row;\n");
    source.text.epilogue += &format!("    $store_flags_{id}();\n");
}
