//! What each call computes, lane by lane.

use super::code::{Bound, Code, wrap};
use super::convert::Lane;
use crate::graph::Access;
use crate::table::calls::custom::Custom;
use crate::table::calls::formula::{Conversion, Formula, Glsl};
use crate::table::element::ElementType::{self, F32, I32, U32};
use crate::table::format::Format;
use crate::table::step::Work;

/// The longest row that a custom expression sees as a vector, rather than an array.
const MAX_VECTOR_SIZE: usize = 4;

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
            Work::Map(formula) => self.map(index, formula, &rows),
            Work::Flags => vec![self.value(format!("uint({})", rows[0][0].truth()))],
            Work::Copy => rows[0].iter().map(|lane| self.clamped(lane, format.element_type)).collect(),
            Work::Given | Work::Literal(_) | Work::Reinterpret { .. } | Work::Pass(_) | Work::Further => {
                unreachable!("a kernel has only steps that fuse")
            }
        };
        self.constant = false;
        self.lanes.insert(index, lanes);
    }

    fn map(&mut self, step: usize, formula: &Formula, rows: &[Vec<Lane>]) -> Vec<String> {
        let (conversion, whole, to) =
            (formula.conversion, self.steps[step].whole_operands(), self.steps[step].shape.format.element_type);
        match &formula.glsl {
            Glsl::Each(template) => self.each(template, conversion, rows, to),
            Glsl::Folded(template, fold) => vec![self.folded([template, fold], conversion, rows, to)],
            Glsl::Checked(template, check) => {
                let names: Vec<_> = rows.iter().map(|row| row[0].name.clone()).collect();
                self.fail_if(step, &filled(check.fails, &names, [to; 2]), "uvec2(0u)");
                self.each(template, conversion, rows, to)
            }
            Glsl::Starts(count) => vec![self.start(step, &rows[0][0], whole[0], *count)],
            Glsl::Norm => vec![self.norm(&rows[0])],
            Glsl::Normalize => self.normalize(&rows[0]),
            Glsl::Cross => self.cross(rows, conversion, to),
            Glsl::Key { descending } => vec![self.key(&rows[0], *descending, to)],
            Glsl::Random { seed } => vec![self.random(*seed)],
            Glsl::Joined => rows.iter().flatten().map(|lane| self.convert(lane, to)).collect(),
            Glsl::Columns(columns) => columns.iter().map(|&column| rows[0][column].name.clone()).collect(),
            Glsl::Fround => {
                let pairs: Vec<_> =
                    rows[0].iter().map(|lane| self.typed_value("uvec2", format!("fround({})", lane.name))).collect();
                ["x", "y"].iter().flat_map(|part| pairs.iter().map(move |pair| format!("{pair}.{part}"))).collect()
            }
            Glsl::Custom(custom) => self.custom(custom, rows),
            Glsl::Sequence { start, step } => {
                let (start, step) = (self.literal(*start as u32), self.literal(*step as u32));
                vec![self.value(format!("{start} + (pc.first + row) * {step}"))]
            }
            Glsl::Gather => self.gather(&rows[0][0], whole[0]),
            Glsl::Search => self.segmented_map(step, whole[0]),
        }
    }

    /// The value of `template` in each lane.
    pub fn each(&mut self, template: &str, conversion: Conversion, rows: &[Vec<Lane>], to: ElementType) -> Vec<String> {
        let lane = |lane| {
            let operands: Vec<_> = rows.iter().map(|row| padded(row, lane)).collect();
            let (names, element_type) = self.converted(&operands, conversion);
            self.element_value(to, wrap(to, &filled(template, &names, [element_type, to])))
        };
        (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(lane).collect()
    }

    pub fn folded(
        &mut self,
        templates: [&str; 2],
        conversion: Conversion,
        rows: &[Vec<Lane>],
        to: ElementType,
    ) -> String {
        let lanes = self.each(templates[0], conversion, rows, to).into_iter();
        lanes
            .reduce(|sum, next| self.element_value(to, filled(templates[1], &[sum, next], [to; 2])))
            .unwrap_or_default()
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
                ([operands[0].truth()].into_iter().chain(branches).collect(), to)
            }
            Conversion::Truths => (operands.iter().map(Lane::truth).collect(), U32),
            Conversion::Order => (vec![self.order(&operands[0], &operands[1])], U32),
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
        let (id, length) = (self.id(id), self.length(source));
        let Format { element_type, size, .. } = self.steps[source].shape.format;
        self.fetches += size * element_type.words();
        let fetch = |lane| {
            let element = self.element(Bound::Whole(source), source, &id, lane);
            self.element_value(element_type, format!("{id} < {length} ? {element} : {}", zero(element_type)))
        };
        (0..size).map(fetch).collect()
    }

    /// One of `starts`, checked against the one before it.
    fn start(&mut self, step: usize, start: &Lane, starts: usize, count: u32) -> String {
        let (own, count) = (self.id(start), self.literal(count));
        // A thread past the end has the last row's elements.
        let row = self.value("pc.first + min(row, base + live - 1u)".to_owned());
        let name = self.element(Bound::Whole(starts), starts, &format!("excess({row}, 1u)"), 0);
        let before = self.id(&Lane { name, ..start.clone() });
        let fails =
            format!("{own} > ({row} == 0u ? 0u : min({count}, ~1u)) || ({own} < {before} && {before} <= {count})");
        self.fail_if(step, &fails, &format!("uvec2({row}, {own})"));
        own
    }

    fn segmented_map(&mut self, step: usize, starts: usize) -> Vec<String> {
        let (length, start) = (self.length(starts), self.word(Bound::Whole(starts), starts, "middle", 0));
        if self.steps[starts].shape.rows.limit.is_some() {
            self.fail_if(step, &format!("{length} == 0u"), "uvec2(0u)");
        }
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
        let (Format { element_type: stored, size, normalized }, element_type) =
            (custom.format, custom.format.value_type());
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
            self.value(match element_type {
                F32 if normalized => format!("stored_{}(BITS({element}), {}u)", stored.widened(), stored.range().end()),
                F32 => format!("BITS({element}) ^ unseen"),
                _ => wrap(element_type, &format!("uint({element})")),
            })
        };
        (0..size).map(lane).collect()
    }
}

fn filled(template: &str, operands: &[String], [taken, result]: [ElementType; 2]) -> String {
    let typed = template.replace("$T", &taken.widened().to_string()).replace("$R", &result.widened().to_string());
    let typed = typed.replace("$G", &format!("{}u", result.range().end()));
    operands.iter().enumerate().fold(typed, |text, (index, name)| text.replace(&format!("${index}"), name))
}

/// An operand of size 1 fills every lane, and any other is padded with zeros.
fn padded(row: &[Lane], lane: usize) -> Lane {
    let lane = if row.len() == 1 { 0 } else { lane };
    row.get(lane)
        .cloned()
        .unwrap_or_else(|| Lane { name: zero(row[0].format.element_type).to_owned(), format: row[0].format })
}

fn zero(element_type: ElementType) -> &'static str {
    if element_type.words() == 1 { "unseen" } else { "uvec2(unseen)" }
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
