//! A kernel's text as it grows: its values, and the reads that they start from.
//!
//! Every value is a `uint`, or for a 64-bit type a `uvec2`. It holds a float's bits, or an integer
//! extended to 32 bits.

use std::collections::HashMap;

use crate::graph::{Access, Slot};
use crate::table::element::ElementType;
use crate::table::format::Format;
use crate::table::step::{Step, Work};
use crate::table::stored::Stored;

/// What a kernel expects in a slot. The numbers are steps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::table) enum Bound {
    Literals,
    /// The rows of the piece.
    Rows(usize),
    /// All rows.
    Whole(usize),
    /// The GPU-side length.
    Count(usize),
    /// One bit for each row of the piece.
    Flags(usize),
    /// Where the step reports a failure.
    Status(usize),
    /// For a filter, where its workgroups post their counts, and the number of rows that it keeps.
    Board,
    Kept,
}

pub(super) struct Code<'a> {
    pub steps: &'a [Step],
    /// Users' expressions. They come first, where none of the kernel's own names can clash with theirs.
    pub customs: String,
    pub declarations: String,
    /// What is the same for all rows.
    pub once: String,
    pub load: String,
    pub each_row: String,
    /// What runs last, for the steps that can fail.
    pub reports: String,
    /// The elements that a row reads ahead, and those that it looks up.
    pub loads: usize,
    pub fetches: usize,
    pub bound: Vec<(Slot, Bound)>,
    pub literals: Vec<u32>,
    /// Whether new values go to `once`.
    pub constant: bool,
    /// The name of each lane of each step.
    pub lanes: HashMap<usize, Vec<String>>,
    /// The name of each expression, by whether it is constant.
    names: HashMap<(bool, String), String>,
}

impl<'a> Code<'a> {
    pub fn new(steps: &'a [Step]) -> Self {
        Self {
            steps,
            customs: String::new(),
            declarations: String::new(),
            once: String::new(),
            load: String::new(),
            each_row: String::new(),
            reports: String::new(),
            loads: 0,
            fetches: 0,
            bound: Vec::new(),
            literals: Vec::new(),
            constant: false,
            lanes: HashMap::new(),
            names: HashMap::new(),
        }
    }

    /// Names the value of a `uint` expression.
    pub fn value(&mut self, expression: String) -> String {
        self.typed_value("uint", expression)
    }

    /// Names an element of a type.
    pub fn element_value(&mut self, of: ElementType, expression: String) -> String {
        self.typed_value(if of.words() == 1 { "uint" } else { "uvec2" }, expression)
    }

    pub fn typed_value(&mut self, glsl_type: &str, expression: String) -> String {
        let key = (self.constant, expression);
        if let Some(name) = self.names.get(&key) {
            return name.clone();
        }
        let (name, expression) = (format!("v{}", self.names.len()), &key.1);
        if self.constant {
            self.declarations += &format!("{glsl_type} {name};\n");
            self.once += &format!("    {name} = {expression};\n");
        } else {
            self.each_row += &format!("    {glsl_type} {name} = {expression};\n");
        }
        self.names.insert(key, name.clone());
        name
    }

    /// Runs `add` for values that are the same in all rows.
    pub fn for_all_rows<R>(&mut self, add: impl FnOnce(&mut Self) -> R) -> R {
        let before = std::mem::replace(&mut self.constant, true);
        let result = add(self);
        self.constant = before;
        result
    }

    pub fn literal(&mut self, word: u32) -> String {
        let expression = format!("WORD({}, {}u)", self.buffer(Bound::Literals, Access::Read), self.literals.len());
        self.literals.push(word);
        self.for_all_rows(|code| code.value(expression))
    }

    /// Fails the run where the `bool` holds, with a `uvec2` for the message of `step`. A step does so once.
    pub fn fail_if(&mut self, step: usize, fails: &str, numbers: &str) {
        let buffer = self.buffer(Bound::Status(step), Access::Update);
        self.declarations += &format!("DECLARE_CHECK({buffer})\n");
        self.reports += &format!("    REPORT({buffer})\n");
        self.value(format!("{buffer}_note({fails}, {numbers})"));
    }

    /// The name of the buffer that holds `bound`.
    pub fn buffer(&mut self, bound: Bound, access: Access) -> String {
        let known = self.bound.iter().position(|known| known.1 == bound);
        // The limit has binding 0.
        let binding = known.unwrap_or(self.bound.len()) as u32 + 1;
        if known.is_none() {
            self.bound.push((Slot::new(binding, access), bound));
            let kind = if access.writes() { "WRITES" } else { "READS" };
            self.declarations += &format!("#define BINDING_B{binding} {binding}u\n{kind}(B{binding})\n");
        }
        format!("B{binding}")
    }

    pub fn place_of(&self, step: usize) -> &'a Stored {
        self.steps[step].stored.as_ref().expect("a kernel's inputs and outputs have their places")
    }

    /// The lanes of a step, which are read from memory unless this kernel has computed them.
    pub fn lanes_of(&mut self, index: usize) -> Vec<String> {
        if let Some(lanes) = self.lanes.get(&index) {
            return lanes.clone();
        }
        let step = &self.steps[index];
        let Format { element_type, size, .. } = step.shape.format;
        let read = |word: usize| match &step.work {
            Work::Literal(words) => self.literal(words[word]),
            _ if step.shape.rows.constant => self.for_all_rows(|code| {
                let element = code.word(Bound::Whole(index), index, "0u", word);
                code.value(element)
            }),
            _ => {
                let (name, element) =
                    (format!("loaded[{}]", self.loads), self.word(Bound::Rows(index), index, "row", word));
                self.load += &format!("    {name} = {element};\n");
                self.loads += 1;
                name
            }
        };
        let words: Vec<_> = (0..size * element_type.words()).map(read).collect();
        let lanes: Vec<_> = words.chunks(element_type.words()).map(joined).collect();
        self.lanes.insert(index, lanes.clone());
        lanes
    }

    /// An expression that reads one element of a step's row from memory.
    pub fn element(&mut self, bound: Bound, step: usize, row: &str, lane: usize) -> String {
        let words = self.steps[step].shape.format.element_type.words();
        joined(&(0..words).map(|word| self.word(bound, step, row, lane * words + word)).collect::<Vec<_>>())
    }

    /// The same for one of the words that a kernel holds the row in.
    pub fn word(&mut self, bound: Bound, step: usize, row: &str, word: usize) -> String {
        let (buffer, stored) = (self.buffer(bound, Access::Read), self.place_of(step));
        let element_type = self.steps[step].shape.format.element_type;
        let (stride, byte) = (stored.stride(), word * element_type.bytes().min(4));
        let word = format!("WORD({buffer}, {row} * {}u + {}u)", stride / 4, byte / 4);
        match element_type.bytes() {
            4.. => word,
            _ if stored.is_aligned() => wrap(element_type, &format!("{word} >> {}u", byte % 4 * 8)),
            _ => wrap(element_type, &format!("FROM_BYTE({buffer}, {row} * {stride}u + {byte}u)")),
        }
    }
}

/// One element, from its words.
fn joined(words: &[String]) -> String {
    if let [word] = words { word.clone() } else { format!("uvec2({})", words.join(", ")) }
}

/// Keeps the low bits of an integer expression that `element_type` has, and extends them.
pub(super) fn wrap(element_type: ElementType, expression: &str) -> String {
    match (element_type.bits(), element_type.is_signed()) {
        (32.., _) => expression.to_owned(),
        (bits, true) => format!("uint(bitfieldExtract(int({expression}), 0, {bits}))"),
        (bits, false) => format!("bitfieldExtract({expression}, 0, {bits})"),
    }
}
