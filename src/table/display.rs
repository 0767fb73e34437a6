//! How a table prints.

use std::fmt;

use super::describe::expression;
use super::element::ElementType::{F32, F64};
use super::format::Format;
use super::handle::Table;
use super::node::{Content, HostRows};
use super::read::fetch;
use super::shape::Rows;

/// How many rows `Debug` shows.
const FIRST_ROWS: usize = 5;

/// The name, or else the expression, cut short if it is long. The form may change between releases.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(node) => f.write_str(&expression(node)),
            Err(error) => write!(f, "ill-formed table: {error}"),
        }
    }
}

/// The format, the length and the expression. If the rows are on the CPU or have been evaluated, it also reads the first few.
impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Table");
        if let Ok(node) = &self.0 {
            let is_known = node.given_rows().is_some() || matches!(node.owner().0.content(), Content::Evaluated(_));
            let first = is_known.then(|| fetch(node, ..FIRST_ROWS).ok()).flatten();
            let rows = first.as_ref().map_or(node.shape.rows, |first| Rows {
                len: first.of as u32,
                limit: None,
                ..node.shape.rows
            });
            fields.field("shape", &format_args!("{}", node.shape.with_rows(rows)));
            if let Some(first) = first {
                fields.field("rows", &format_args!("{}", listed(node.shape.format, &first.rows, first.of)));
            }
        }
        fields.field("expression", &format_args!("{self}")).finish_non_exhaustive()
    }
}

/// The first of `len` rows, as they are stored.
fn listed(format: Format, rows: &HostRows, len: usize) -> String {
    let of = format.element_type;
    let element = |bytes: &[u8]| match (of, of.read(bytes)) {
        (F32, bits) => format!("{:?}", f32::from_bits(bits as u32)),
        (F64, bits) => format!("{:?}", f64::from_bits(bits as u64)),
        (_, integer) => integer.to_string(),
    };
    let row = |bytes: &[u8]| {
        let elements = bytes.chunks(of.bytes()).take(format.size).map(element).collect::<Vec<_>>().join(", ");
        if format.size == 1 { elements } else { format!("[{elements}]") }
    };
    let shown = rows.bytes().chunks(rows.stride).take(len.min(FIRST_ROWS)).map(row);
    format!("[{}]", shown.chain((len > FIRST_ROWS).then(|| "..".to_owned())).collect::<Vec<_>>().join(", "))
}
