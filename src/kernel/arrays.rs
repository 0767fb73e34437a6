//! The GLSL accessors of arguments that are touched at any index.

use super::argument::{Argument, Mode};
use super::cells::Transfer;
use super::element::{Type, Word};
use super::interface::{Pointee, Size};
use super::source::Source;
use crate::graph::Access;

/// Each atomic's suffix, its GLSL function and its operands.
const ATOMICS: [(&str, &str, &[&str]); 8] = [
    ("add", "atomicAdd", &["$value"]),
    ("min", "atomicMin", &["$value"]),
    ("max", "atomicMax", &["$value"]),
    ("and", "atomicAnd", &["$value"]),
    ("or", "atomicOr", &["$value"]),
    ("xor", "atomicXor", &["$value"]),
    ("exchange", "atomicExchange", &["$value"]),
    ("compare_exchange", "atomicCompSwap", &["$expected", "$value"]),
];

/// What may follow an array's name and an underscore.
pub(super) fn suffixes(mode: Mode) -> impl Iterator<Item = &'static str> {
    let writers = ["set"].into_iter().chain(ATOMICS.map(|atomic| atomic.0));
    ["len", "shape"].into_iter().chain(writers.filter(move |_| mode.writes()))
}

pub(super) fn add(source: &mut Source, id: usize, argument: &Argument, mode: Mode) {
    let (view, words) = (&argument.view, argument.of.words());
    let has_atomics = mode.writes() && matches!(argument.of, Type::Word(Word::U32 | Word::I32));
    let access = match mode {
        Mode::Input => Access::Read,
        Mode::Output if !has_atomics => Access::Write,
        _ => Access::Update,
    };
    let whole = Pointee::Whole(view.range(0, view.len()));
    let binding = source.interface.buffer(access, whole, source.tile.vector(words));
    let transfer = Transfer { binding, words, element: "$at", held: "$words" };

    let mut array = Array { source, id, argument };
    array.add_sizes();
    let (mut load, mut store) = (transfer.load(|load| load), transfer.store());
    if has_atomics {
        // Signed and unsigned minima differ, so the word is reached in the element's own type. All
        // accessors do so, because a driver may assume that two declarations share no memory.
        let word = match argument.of {
            Type::Word(Word::I32) => array.source.interface.signed_word(binding, "$at"),
            _ => binding.word("$at"),
        };
        load = format!("$words[0] = uint({word});");
        store = format!("{word} = {}($words[0]);", argument.of.glsl());
        array.add_atomics(&word);
    }
    if mode.reads() {
        array.add_read(&load);
    }
    if mode.writes() {
        array.add_write(&store);
    }
}

struct Array<'a> {
    source: &'a mut Source,
    id: usize,
    argument: &'a Argument,
}

impl Array<'_> {
    fn add_sizes(&mut self) {
        let Self { source, id, argument: Argument { name, view, shape, .. } } = self;
        let mut len = source.interface.size(Size::Fixed(view.len()));
        if view.limit.is_some() {
            let count = source.interface.buffer(Access::Read, Pointee::Whole(view.limit), 1);
            len = format!("min({len}, {})", count.word("0u"));
        }
        let shape = shape.map_or("$grid".to_owned(), |shape| source.interface.sizes(shape.sides));
        source.text.machinery += &format!("uint $len_{id};\nuvec3 $shape_{id};\n");
        source.text.prologue += &format!("    $len_{id} = {len};\n    $shape_{id} = {shape};\n");
        source.text.public +=
            &format!("uint {name}_len() {{ return $len_{id}; }}\nuvec3 {name}_shape() {{ return $shape_{id}; }}\n");
    }

    fn add_read(&mut self, load: &str) {
        let (id, of) = (self.id, &self.argument.of);
        let code = format!(
            "uint[{}] $words = {};\n    if ($at < $len_{id}) {{ {load} }}\n    return $decode_{id}($words);",
            of.words(),
            of.zero_words()
        );
        self.accessor(&of.glsl(), "", &[], &code);
    }

    fn add_write(&mut self, store: &str) {
        let (id, words) = (self.id, self.argument.of.words());
        let code = format!("uint[{words}] $words = $encode_{id}($value);\n    if ($at < $len_{id}) {{ {store} }}");
        self.accessor("void", "_set", &["$value"], &code);
    }

    fn add_atomics(&mut self, word: &str) {
        let (id, glsl_type) = (self.id, self.argument.of.glsl());
        for (suffix, function, operands) in ATOMICS {
            let call = format!("{function}({word}, {})", operands.join(", "));
            let code = format!("{glsl_type} $old = 0;\n    if ($at < $len_{id}) $old = {call};\n    return $old;");
            self.accessor(&glsl_type, &format!("_{suffix}"), operands, &code);
        }
    }

    /// Defines a private function of the index `$at` and `operands`, and the user's three
    /// overloads of it: for an index, and for 2D and 3D coordinates.
    fn accessor(&mut self, returns: &str, suffix: &str, operands: &[&str], code: &str) {
        let (id, name, glsl_type) = (self.id, &self.argument.name, self.argument.of.glsl());
        let typed: String = operands.iter().map(|operand| format!(", {glsl_type} {operand}")).collect();
        let passed: String = operands.iter().map(|operand| format!(", {operand}")).collect();
        let private = format!("$array_{id}{suffix}");
        self.source.text.machinery += &format!("{returns} {private}(uint $at{typed}) {{\n    {code}\n}}\n");

        let keyword = if returns == "void" { "" } else { "return " };
        let flattened = format!("flatten($at, $shape_{id})");
        for (place, index) in [("uint", "$at"), ("uvec2", &flattened), ("uvec3", &flattened)] {
            self.source.text.public +=
                &format!("{returns} {name}{suffix}({place} $at{typed}) {{ {keyword}{private}({index}{passed}); }}\n");
        }
    }
}
