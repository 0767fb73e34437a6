//! How a kernel's results get to memory.

use super::code::{Bound, Code};
use crate::graph::Access;
use crate::table::step::Work;

/// The most words of a row that go through shared memory. The smallest workgroup then fits the
/// smallest device, and further outputs are stored directly.
const MAX_STAGED_WORDS: u32 = 96;

#[derive(Default)]
pub(super) struct Outputs {
    /// The body of `store`, which runs for each row.
    pub store: String,
    /// The body of `flush`, which runs once all rows have been stored.
    pub flush: String,
    /// The values that a row hands to `store`.
    pub results: usize,
    staged_words: u32,
    flags: u32,
}

impl Outputs {
    /// With `consecutive`, a thread's rows lie together, so whole words gain nothing by staging.
    pub fn new(code: &mut Code, steps: &[usize], consecutive: bool) -> Self {
        let mut outputs = Self::default();
        for &step in steps {
            let lanes = code.lanes_of(step);
            if matches!(code.steps[step].work, Work::Flags) {
                outputs.add_flags(code, step, lanes);
                continue;
            }
            let format = code.steps[step].shape.format;
            if code.place_of(step).is_aligned() && format.row_bytes().is_multiple_of(4) {
                outputs.add_words(code, step, pack(&lanes, format.element_type.bytes()), consecutive);
            } else {
                outputs.add_narrow(code, step, lanes);
            }
        }
        if outputs.staged_words > 0 {
            outputs.flush.insert_str(0, "    barrier();\n");
        }
        outputs
    }

    /// For a filter, whose `store` is given the row's position. Each of its `passes` gives a view.
    pub fn kept(code: &mut Code, flags: usize, passes: &[usize]) -> Self {
        let (mut outputs, flag) = (Self::default(), code.lanes_of(flags));
        outputs.hand_over(code, flag);
        for &pass in passes {
            let bytes = code.steps[pass].shape.format.element_type.bytes();
            let rows = code.steps[pass].operands.get(1).map(|&rows| pack(&code.lanes_of(rows), bytes));
            let words = outputs.hand_over(code, rows.unwrap_or_else(|| vec!["row".to_owned()]));
            let buffer = code.buffer(Bound::Rows(pass), Access::Write);
            for (index, word) in words.iter().enumerate() {
                outputs.store += &format!("    WORD({buffer}, nth * {}u + {index}u) = {word};\n", words.len());
            }
        }
        outputs
    }

    /// An upper bound, with the padding of `rows.glsl`.
    pub fn shared_bytes(&self, threads: u32, rows: u32) -> u32 {
        (self.staged_words * rows + self.flags) * threads / 32 * 33 * 4
    }

    fn add_flags(&mut self, code: &mut Code, step: usize, lanes: Vec<String>) {
        let (buffer, flag) = (code.buffer(Bound::Flags(step), Access::Write), &self.hand_over(code, lanes)[0]);
        self.flags += 1;
        code.declarations += &format!("DECLARE_FLAGS({buffer})\n");
        self.store += &format!("    {buffer}_own |= {flag} << nth;\n");
        self.flush += &format!("    FLUSH_FLAGS({buffer})\n");
    }

    /// Rows of whole words.
    fn add_words(&mut self, code: &mut Code, step: usize, words: Vec<String>, consecutive: bool) {
        let (buffer, words) = (code.buffer(Bound::Rows(step), Access::Write), self.hand_over(code, words));
        let stored = code.place_of(step);
        if !consecutive && words.len() > 1 && stored.is_packed() && self.stage(code, &buffer, &words) {
            self.flush += &format!("    FLUSH_WORDS({buffer}, {}u)\n", words.len());
            return;
        }
        for (index, word) in words.iter().enumerate() {
            let at = format!("row_of(nth) * {}u + {index}u", stored.stride() / 4);
            self.store += &format!("    if (is_live(nth)) WORD({buffer}, {at}) = {word};\n");
        }
    }

    /// Rows that share words with each other, or with bytes that are not theirs.
    fn add_narrow(&mut self, code: &mut Code, step: usize, lanes: Vec<String>) {
        let (buffer, lanes) = (code.buffer(Bound::Rows(step), Access::Update), self.hand_over(code, lanes));
        let (stored, bytes) = (code.place_of(step), code.steps[step].shape.format.element_type.bytes());
        if stored.is_packed() && self.stage(code, &buffer, &lanes) {
            self.flush += &format!("    FLUSH_NARROW({buffer}, {}u, {bytes}u)\n", lanes.len());
            return;
        }
        for (index, lane) in lanes.iter().enumerate() {
            let byte = format!("row_of(nth) * {}u + {}u", stored.stride(), index * bytes);
            self.store += &format!("    STORE_NARROW({buffer}, {byte}, {bytes}u, {lane})\n");
        }
    }

    /// Puts a row's values in shared memory, if there is room.
    fn stage(&mut self, code: &mut Code, buffer: &str, values: &[String]) -> bool {
        let size = values.len() as u32;
        if self.staged_words + size > MAX_STAGED_WORDS {
            return false;
        }
        self.staged_words += size;
        code.declarations += &format!("DECLARE_STAGE({buffer}, {size}u)\n");
        for (index, value) in values.iter().enumerate() {
            self.store += &format!("    STAGED({buffer}, {size}u, place_of(nth) * {size}u + {index}u) = {value};\n");
        }
        true
    }

    /// Passes values from `compute` to `store`, and gives their names there.
    fn hand_over(&mut self, code: &mut Code, values: Vec<String>) -> Vec<String> {
        let hand_over = |value: String| {
            let name = format!("results[{}]", self.results);
            self.results += 1;
            code.each_row += &format!("    {name} = {value};\n");
            name
        };
        values.into_iter().map(hand_over).collect()
    }
}

/// Elements of `bytes` each, as whole words.
fn pack(lanes: &[String], bytes: usize) -> Vec<String> {
    if bytes == 8 {
        return lanes.iter().flat_map(|lane| [format!("{lane}.x"), format!("{lane}.y")]).collect();
    }
    let bits = bytes * 8;
    let word = |lanes: &[String]| {
        let insert = |word, (index, lane)| format!("bitfieldInsert({word}, {lane}, {}, {bits})", index * bits);
        lanes.iter().enumerate().skip(1).fold(lanes[0].clone(), insert)
    };
    lanes.chunks(4 / bytes).map(word).collect()
}
