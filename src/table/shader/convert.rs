//! One element as another type, or beside one of another.

use super::code::{Code, wrap};
use crate::table::element::ElementType::{self, F32, F64};
use crate::table::format::Format;

/// One element of an operand.
#[derive(Clone)]
pub(super) struct Lane {
    pub name: String,
    pub format: Format,
}

impl Lane {
    fn of(name: String, element_type: ElementType) -> Self {
        Self { name, format: Format::new(element_type, 1) }
    }

    /// A `bool` expression. A float's sign is left out, so that −0 is false.
    pub fn truth(&self) -> String {
        let (name, of) = (&self.name, self.format.element_type);
        let unsigned = if of.is_float() { " << 1" } else { "" };
        if of.words() == 1 {
            format!("({name}{unsigned} != 0u)")
        } else {
            format!("(({name}.x | {name}.y{unsigned}) != 0u)")
        }
    }
}

impl Code<'_> {
    /// The value that `lane` stands for, as Rust's `as` would convert it.
    pub fn convert(&mut self, lane: &Lane, to: ElementType) -> String {
        let (name, from) = (&lane.name, lane.format.element_type);
        let (wide_from, wide_to, are_words) = (from.widened(), to.widened(), from.words() == 1 && to.words() == 1);
        let expression = match (from.is_float(), to.is_float()) {
            _ if lane.format.normalized => {
                let unit = self.value(format!("unit_{wide_from}({name}, {}u) ^ unseen", from.range().end()));
                return self.convert(&Lane::of(unit, F32), to);
            }
            _ if from == to => return name.clone(),
            (false, false) => match (from.words(), to.words()) {
                (1, 2) => format!("extend_{wide_from}({name})"),
                (2, 1) => wrap(to, &format!("{name}.x")),
                _ if to.bits() >= 32 || to.holds(&from.range()) => return name.clone(),
                _ => wrap(to, name),
            },
            _ => {
                let converted = match are_words {
                    true => format!("{wide_to}_of_{wide_from}({name})"),
                    false => format!("{wide_to}_of_exact(exact_{wide_from}({name}))"),
                };
                let converted = self.element_value(to, if to == F32 { converted + " ^ unseen" } else { converted });
                return self.clamped(&Lane::of(converted, wide_to), to);
            }
        };
        self.element_value(to, expression)
    }

    /// The stored number of `lane` within the range of `to`, which is of the same kind.
    pub fn clamped(&mut self, lane: &Lane, to: ElementType) -> String {
        let ((least, greatest), name) = (to.range().into_inner(), &lane.name);
        if to.bits() >= lane.format.element_type.bits() {
            return name.clone();
        }
        self.value(match to.is_signed() {
            true => format!("uint(clamp(int({name}), {least}, {greatest}))"),
            false => format!("min({name}, {greatest}u)"),
        })
    }

    /// The value that `lane` stands for, in the type of at least 32 bits that holds it exactly.
    pub fn exact(&mut self, lane: &Lane) -> (String, ElementType) {
        let wide = lane.format.value_type().widened();
        (self.convert(lane, wide), wide)
    }

    /// The number of the row that `lane` names.
    pub fn id(&mut self, lane: &Lane) -> String {
        let (name, wide) = self.exact(lane);
        self.value(format!("id_of_{wide}({name})"))
    }

    /// How the exact values compare.
    pub fn order(&mut self, a: &Lane, b: &Lane) -> String {
        let types = [a, b].map(|lane| lane.format.value_type());
        let is_lossless = |common: &ElementType| match common {
            F32 => types.iter().all(|own| *own == F32 || own.bits() < 32),
            common => *common != F64,
        };
        let expression = match types[0].promoted_with(types[1]).filter(is_lossless).map(ElementType::widened) {
            Some(common) => format!("order_{common}({}, {})", self.convert(a, common), self.convert(b, common)),
            None => {
                let [(a, a_type), (b, b_type)] = [a, b].map(|lane| self.exact(lane));
                format!("order_exact(exact_{a_type}({a}), exact_{b_type}({b}))")
            }
        };
        self.value(expression)
    }
}
