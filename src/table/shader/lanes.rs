//! What each call computes, lane by lane.

use super::code::{Bound, Code, wrap};
use crate::graph::Access;
use crate::table::calls::custom::Custom;
use crate::table::calls::formula::{Conversion, Formula, Glsl};
use crate::table::format::ElementType::{self, F32, I32, U32};
use crate::table::format::Format;
use crate::table::step::Work;

/// The longest row that a custom expression sees as a vector, rather than an array.
const MAX_VECTOR_SIZE: usize = 4;

/// One element of an operand.
#[derive(Clone)]
struct Lane {
    name: String,
    format: Format,
}

impl Code<'_> {
    /// Adds a fused step, after its operands.
    pub fn compute(&mut self, index: usize) {
        let step = &self.steps[index];
        let row = |&operand: &usize| {
            let format = self.steps[operand].shape.format;
            self.lanes_of(operand).into_iter().map(|name| Lane { name, format }).collect()
        };
        let rows: Vec<Vec<Lane>> = step.row_operands().iter().map(row).collect();
        let format = step.shape.format;
        self.constant = step.shape.rows.constant;
        let lanes = match &step.work {
            Work::Map(formula) => self.map(formula, &rows, step.whole_operands(), format),
            Work::Flags => vec![self.value(format!("uint({})", truth(&rows[0][0])))],
            Work::Copy => rows[0].iter().map(|lane| self.clamped(lane, format.element_type)).collect(),
            Work::Given | Work::Literal(_) | Work::Reinterpret { .. } | Work::Pass(_) | Work::Further => {
                unreachable!("a kernel has only steps that fuse")
            }
        };
        self.constant = false;
        self.lanes.insert(index, lanes);
    }

    fn map(&mut self, formula: &Formula, rows: &[Vec<Lane>], whole: &[usize], format: Format) -> Vec<String> {
        let (conversion, to) = (formula.conversion, format.element_type);
        match &formula.glsl {
            Glsl::Each(template) => self.each(template, conversion, rows, to),
            Glsl::Folded(template, fold) => vec![self.folded([template, fold], conversion, rows, to)],
            Glsl::Norm => {
                let twice = [rows[0].clone(), rows[0].clone()];
                let square = self.folded(["multiply_f32($0, $1)", "add_f32($0, $1)"], conversion, &twice, to);
                vec![self.value(format!("sqrt_f32({square})"))]
            }
            Glsl::Joined => rows.iter().flatten().map(|lane| self.convert(lane, to)).collect(),
            Glsl::Columns(columns) => columns.iter().map(|&column| rows[0][column].name.clone()).collect(),
            Glsl::Fround => {
                let split =
                    |pair: &[Lane]| self.typed_value("uvec2", format!("fround({}, {})", pair[0].name, pair[1].name));
                let pairs: Vec<_> = rows[0].chunks(2).map(split).collect();
                ["x", "y"].iter().flat_map(|part| pairs.iter().map(move |pair| format!("{pair}.{part}"))).collect()
            }
            Glsl::Custom(custom) => self.custom(custom, rows),
            Glsl::Sequence { start, step } => {
                let (start, step) = (self.literal(*start as u32), self.literal(*step as u32));
                vec![self.value(format!("{start} + (pc.first + row) * {step}"))]
            }
            Glsl::Gather => self.gather(&rows[0][0], whole[0]),
            Glsl::Search => self.segmented_map(whole[0]),
        }
    }

    /// The value of `template` in each lane.
    fn each(&mut self, template: &str, conversion: Conversion, rows: &[Vec<Lane>], to: ElementType) -> Vec<String> {
        let lane = |lane| {
            let operands: Vec<_> = rows.iter().map(|row| padded(row, lane)).collect();
            let (names, element_type) = self.converted(&operands, conversion);
            self.value(wrap(to, &filled(template, &names, element_type)))
        };
        (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(lane).collect()
    }

    fn folded(&mut self, templates: [&str; 2], conversion: Conversion, rows: &[Vec<Lane>], to: ElementType) -> String {
        let lanes = self.each(templates[0], conversion, rows, to).into_iter();
        lanes.reduce(|sum, next| self.value(filled(templates[1], &[sum, next], to))).unwrap_or_default()
    }

    /// One lane of each operand as a template sees it, and its `$T`.
    fn converted(&mut self, operands: &[Lane], conversion: Conversion) -> (Vec<String>, ElementType) {
        match conversion {
            Conversion::None => {
                (operands.iter().map(|lane| lane.name.clone()).collect(), operands[0].format.element_type)
            }
            Conversion::To(to) => (operands.iter().map(|lane| self.convert(lane, to)).collect(), to),
            Conversion::Choice(to) => {
                let branches = operands[1..].iter().map(|lane| self.convert(lane, to));
                ([truth(&operands[0])].into_iter().chain(branches).collect(), to)
            }
            Conversion::Truths => (operands.iter().map(truth).collect(), U32),
            Conversion::Comparable => (self.sides(&operands[0], &operands[1]).into(), F32),
        }
    }

    /// The value that `lane` stands for, as Rust's `as` would convert it.
    fn convert(&mut self, lane: &Lane, to: ElementType) -> String {
        let (name, from) = (&lane.name, lane.format.element_type);
        let expression = match (from, to) {
            _ if lane.format.normalized => {
                let name = self.value(format!("unit_{}({name}, {}u)", from.widened(), from.bounds().1));
                return self.convert(&Lane { name, format: Format::new(F32, 1) }, to);
            }
            (F32, F32) => return name.clone(),
            (F32, _) => {
                let name = self.value(format!("{}_of_f32({name})", to.widened()));
                return self.clamped(&Lane { name, format: Format::new(to.widened(), 1) }, to);
            }
            (_, F32) => format!("f32_of_{}({name})", from.widened()),
            _ if to.bits() == 32 || from.promoted_with(to) == to => return name.clone(),
            _ => wrap(to, name),
        };
        self.value(expression)
    }

    /// The stored number of `lane` within the range of `to`, which is of the same kind.
    fn clamped(&mut self, lane: &Lane, to: ElementType) -> String {
        let ((least, greatest), name) = (to.bounds(), &lane.name);
        if to.bits() >= lane.format.element_type.bits() {
            return name.clone();
        }
        self.value(match to.is_signed() {
            true => format!("uint(clamp(int({name}), {least}, {greatest}))"),
            false => format!("min({name}, {greatest}u)"),
        })
    }

    /// The value that `lane` stands for, in the 32-bit type that holds it exactly.
    fn exact(&mut self, lane: &Lane) -> (String, ElementType) {
        let wide = lane.format.value_type().widened();
        (self.convert(lane, wide), wide)
    }

    /// Two GLSL numbers of one type, which are in the same order as `a` and `b`.
    fn sides(&mut self, a: &Lane, b: &Lane) -> [String; 2] {
        let ((a, a_type), (b, b_type)) = (self.exact(a), self.exact(b));
        if a_type == b_type {
            [typed(&a, a_type), typed(&b, b_type)]
        } else if matches!((a_type, b_type), (I32, _) | (U32, F32)) {
            [format!("order_{a_type}_{b_type}({a}, {b})"), "0.0".to_owned()]
        } else {
            ["0.0".to_owned(), format!("order_{b_type}_{a_type}({b}, {a})")]
        }
    }

    /// The number of live rows of a step that is read whole.
    fn length(&mut self, step: usize) -> String {
        let rows = self.steps[step].shape.rows;
        let capacity = self.literal(rows.len);
        if rows.limit.is_none() {
            return capacity;
        }
        let count = self.buffer(Bound::Count(step), Access::Read);
        self.for_all_rows(|code| code.value(format!("min({capacity}, WORD({count}, 0u))")))
    }

    fn gather(&mut self, id: &Lane, source: usize) -> Vec<String> {
        let ((id, id_type), length) = (self.exact(id), self.length(source));
        let id = self.value(format!("id_of_{id_type}({id})"));
        let size = self.steps[source].shape.format.size;
        self.fetches += size;
        let fetch = |lane| {
            let element = self.element(Bound::Whole(source), source, &id, lane);
            self.value(format!("{id} < {length} ? {element} : 0u"))
        };
        (0..size).map(fetch).collect()
    }

    fn segmented_map(&mut self, starts: usize) -> Vec<String> {
        let (length, start) = (self.length(starts), self.element(Bound::Whole(starts), starts, "middle", 0));
        let search = format!("search{}", self.declarations.len());
        self.declarations += &format!("SEARCH({search}, {start})\n");
        let place = self.typed_value("uvec2", format!("{search}(pc.first + row, {length})"));
        vec![format!("{place}.x"), format!("{place}.y")]
    }

    fn custom(&mut self, custom: &Custom, rows: &[Vec<Lane>]) -> Vec<String> {
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (name, row) in custom.names.iter().zip(rows) {
            let row_type = glsl_type(row[0].format.value_type(), row.len());
            let lanes: Vec<_> =
                row.iter().map(|lane| self.exact(lane)).map(|(name, wide)| typed(&name, wide)).collect();
            parameters.push(format!("{row_type} {name}"));
            arguments.push(format!("{row_type}({})", lanes.join(", ")));
        }
        let Format { element_type, size, .. } = custom.format;
        let (function, result_type) = (format!("ashsift_custom{}", self.customs.len()), glsl_type(element_type, size));
        // An array cannot be constructed from another.
        let constructor = if size <= MAX_VECTOR_SIZE { &result_type } else { "" };
        self.customs += &format!(
            "{result_type} {function}({}) {{ return {constructor}(\n#line 1 \"custom\"\n{}\n);}}\n#line 1 \"generated\"\n",
            parameters.join(", "),
            custom.expression
        );
        let result = self.typed_value(&result_type, format!("{function}({})", arguments.join(", ")));
        let lane = |lane: usize| {
            let element = if size == 1 { result.clone() } else { format!("{result}[{lane}]") };
            let word = if element_type == F32 { format!("BITS({element})") } else { format!("uint({element})") };
            self.value(wrap(element_type, &word))
        };
        (0..size).map(lane).collect()
    }
}

fn filled(template: &str, operands: &[String], element_type: ElementType) -> String {
    let typed = template.replace("$T", &element_type.widened().to_string());
    operands.iter().enumerate().fold(typed, |text, (index, name)| text.replace(&format!("${index}"), name))
}

/// An operand of size 1 fills every lane, and any other is padded with zeros.
fn padded(row: &[Lane], lane: usize) -> Lane {
    let lane = if row.len() == 1 { 0 } else { lane };
    row.get(lane).cloned().unwrap_or_else(|| Lane { name: "0u".to_owned(), format: row[0].format })
}

/// A `bool` expression. A float's sign is left out, so that −0 is false.
fn truth(lane: &Lane) -> String {
    format!("({}{} != 0u)", lane.name, if lane.format.element_type == F32 { " << 1" } else { "" })
}

/// A value as GLSL's own `float`, `int` or `uint`.
fn typed(name: &str, wide: ElementType) -> String {
    match wide {
        F32 => format!("FLOAT({name})"),
        I32 => format!("int({name})"),
        _ => name.to_owned(),
    }
}

fn glsl_type(element_type: ElementType, size: usize) -> String {
    let (scalar, vector) = match element_type.widened() {
        F32 => ("float", "vec"),
        I32 => ("int", "ivec"),
        _ => ("uint", "uvec"),
    };
    match size {
        1 => scalar.to_owned(),
        ..=MAX_VECTOR_SIZE => format!("{vector}{size}"),
        _ => format!("{scalar}[{size}]"),
    }
}
