//! The GLSL accessors of arguments that are touched at any index.

use super::argument::{Argument, Mode, Role};
use super::cells::Transfer;
use super::element::{Type, Word};
use super::grid::Kernel;
use super::interface::{Binding, Pointee};
use super::source::Source;
use crate::graph::Access;

/// Each atomic's suffix, its GLSL function and its operands.
pub(super) const ATOMICS: [(&str, &str, &[&str]); 8] = [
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

/// A struct's integer field: its path with an underscore before each name, its word, and its type.
type Field = (String, usize, Word);

fn integer_fields(of: &Type, path: &str, first: usize, fields: &mut Vec<Field>) {
    let Type::Struct(of) = of else { return };
    for field in &of.fields {
        let (path, word) = (format!("{path}_{}", field.name.trim_start_matches('_')), first + field.offset / 4);
        match field.of {
            Type::Word(kind @ (Word::U32 | Word::I32)) => fields.push((path, word, kind)),
            ref nested => integer_fields(nested, &path, word, fields),
        }
    }
}

/// What an array gets beyond the accessors of all.
pub(super) struct Wants<'a> {
    /// A field gets its accessors only if the user's text may name one, since there could be thousands.
    pub may_name: &'a dyn Fn(&str) -> bool,
    pub float_atomics: bool,
    /// Where it notes an access out of range.
    pub site: Option<String>,
}

/// They read, and loop, so only a kernel that names one has them.
pub(super) fn has_float_atomics(kernel: &Kernel, array: &Argument) -> bool {
    matches!((&array.role, &array.of), (Role::Array(mode), Type::Word(Word::F32)) if mode.writes())
        && ["add", "min", "max"].iter().any(|suffix| kernel.asks_for(&format!("{}_{suffix}", array.name)))
}

pub(super) fn add(source: &mut Source, id: usize, argument: &Argument, mode: Mode, wants: Wants) {
    let Wants { may_name, float_atomics, site } = wants;
    let mut fields = Vec::new();
    integer_fields(&argument.of, "", 0, &mut fields);
    let is_named = |path: &str| suffixes(mode).any(|suffix| may_name(&format!("{}{path}_{suffix}", argument.name)));
    // A path that two fields share names neither.
    let paths: Vec<_> = fields.iter().map(|field| field.0.clone()).collect();
    fields.retain(|field| {
        mode.writes() && is_named(&field.0) && paths.iter().filter(|path| **path == field.0).count() == 1
    });
    let (view, words) = (&argument.view, argument.of.words());
    let has_atomics = mode.writes() && matches!(argument.of, Type::Word(Word::U32 | Word::I32));
    let access = match mode {
        Mode::Input => Access::Read,
        Mode::Output if !has_atomics && !float_atomics && fields.is_empty() => Access::Write,
        _ => Access::Update,
    };
    let whole = Pointee::Whole(view.range(0, view.len()));
    let binding = source.interface.buffer(access, whole, source.tile.vector(words));
    let transfer = Transfer { binding, words, element: "$at", held: "$words" };

    let mut array = Array { source, id, argument, site };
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
        array.add_atomics("", &argument.of.glsl(), &word);
    }
    if float_atomics {
        array.add_float_atomics(&binding.word("$at"));
    }
    fields.iter().for_each(|field| array.add_field(binding, field));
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
    site: Option<String>,
}

impl Array<'_> {
    fn add_sizes(&mut self) {
        let Self { source, id, argument: Argument { name, view, shape, .. }, .. } = self;
        let len = source.live_len(view);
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
        self.accessor(&of.glsl(), "", ("", &[]), &code);
    }

    fn add_write(&mut self, store: &str) {
        let (id, words) = (self.id, self.argument.of.words());
        let code = format!("uint[{words}] $words = $encode_{id}($value);\n    if ($at < $len_{id}) {{ {store} }}");
        self.accessor("void", "_set", (&self.argument.of.glsl(), &["$value"]), &code);
    }

    fn add_field(&mut self, binding: Binding, (path, word, kind): &Field) {
        let (id, glsl_type, index) =
            (self.id, Type::Word(*kind).glsl(), format!("$at * {}u + {word}u", self.argument.of.words()));
        let word =
            if *kind == Word::I32 { self.source.interface.signed_word(binding, &index) } else { binding.word(&index) };
        let store = format!("if ($at < $len_{id}) {word} = $value;");
        self.accessor("void", &format!("{path}_set"), (&glsl_type, &["$value"]), &store);
        self.add_atomics(path, &glsl_type, &word);
    }

    /// For the element, or for the field at `path`.
    fn add_atomics(&mut self, path: &str, glsl_type: &str, word: &str) {
        let id = self.id;
        for (suffix, function, operands) in ATOMICS {
            let call = format!("{function}({word}, {})", operands.join(", "));
            let code = format!("{glsl_type} $old = 0;\n    if ($at < $len_{id}) $old = {call};\n    return $old;");
            self.accessor(glsl_type, &format!("{path}_{suffix}"), (glsl_type, operands), &code);
        }
    }

    /// They need no feature of the device.
    fn add_float_atomics(&mut self, word: &str) {
        let id = self.id;
        // Retrying a compare-exchange would take time in the square of the threads that meet. Here each takes the sum out, adds
        // to it and puts it back, and goes on with whatever another has put there meanwhile.
        let add = format!(
            "uint $held = $at < $len_{id} ? floatBitsToUint($value) : 0u;
    while ($held != 0u) {{
        precise float $sum = uintBitsToFloat(atomicExchange({word}, 0u)) + uintBitsToFloat($held);
        $held = atomicExchange({word}, floatBitsToUint($sum));
    }}"
        );
        self.accessor("void", "_add", ("float", &["$value"]), &add);
        for (suffix, sign) in [("_min", '<'), ("_max", '>')] {
            // The bits are put in the order of the numbers. NaN never wins, and always loses.
            let code = format!(
                "uint $new = floatBitsToUint($value);
    if ($at >= $len_{id} || $new << 1 > 0xff000000u) return;
    uint $old = atomicOr({word}, 0u);
    while ($old << 1 > 0xff000000u || int($new ^ uint(int($new) >> 31) >> 1) {sign} int($old ^ uint(int($old) >> 31) >> 1)) {{
        uint $found = atomicCompSwap({word}, $old, $new);
        $old = $found == $old ? $new : $found;
    }}"
            );
            self.accessor("void", suffix, ("float", &["$value"]), &code);
        }
    }

    /// Defines a private function of the index `$at` and `operands` of one type, and the user's three
    /// overloads of it: for an index, and for 2D and 3D coordinates.
    fn accessor(&mut self, returns: &str, suffix: &str, (glsl_type, operands): (&str, &[&str]), code: &str) {
        let (id, name) = (self.id, &self.argument.name);
        let typed: String = operands.iter().map(|operand| format!(", {glsl_type} {operand}")).collect();
        let passed: String = operands.iter().map(|operand| format!(", {operand}")).collect();
        let private = format!("$array_{id}{suffix}");
        self.source.text.machinery += &format!("{returns} {private}(uint $at{typed}) {{\n    {code}\n}}\n");

        let keyword = if returns == "void" { "" } else { "return " };
        let flattened = format!("flatten($at, $shape_{id})");
        for (place, index) in [("uint", "$at"), ("uvec2", &flattened), ("uvec3", &flattened)] {
            let check = self.site.as_ref().map_or(String::new(), |site| {
                format!("if ({index} >= $len_{id}) $log({site}, $put($put($put($NO_VALUES, $at), $len_{id}), $shape_{id})); ")
            });
            self.source.text.public += &format!(
                "{returns} {name}{suffix}({place} $at{typed}) {{ {check}{keyword}{private}({index}{passed}); }}\n"
            );
        }
    }
}
