//! What moves along with keys or flags.

use crate::error::{Error, Result};
use crate::graph::Elements;

const MAX_ELEMENT_BYTES: u64 = 256;

/// An input and the output that its elements go to.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    /// `None` for the elements' indices.
    pub input: Option<Elements>,
    pub output: Elements,
}

/// What errors call each column's input and output. It refuses elements that `operation` cannot move.
pub(super) fn names_of(columns: &[Column], operation: &str) -> Result<Vec<(String, String)>> {
    let name = |(index, column): (usize, &Column)| {
        let suffix = if index == 0 { String::new() } else { format!(" of column {}", index + 1) };
        let input = format!("input{suffix}");
        check_size(&input, &column.output, operation)?;
        let output = format!("{}{suffix}", if column.input.is_some() { "output" } else { "indices" });
        column.input.iter().try_for_each(|own| own.check_fits(&column.output, [&input, &output]))?;
        Ok((input, output))
    };
    columns.iter().enumerate().map(name).collect()
}

pub(super) fn check_size(name: &str, view: &Elements, operation: &str) -> Result<()> {
    match view.bits / 8 {
        ..=MAX_ELEMENT_BYTES => Ok(()),
        bytes => Err(Error::too_large(format!(
            "{name:?} has elements of {bytes} bytes, but {operation} moves at most {MAX_ELEMENT_BYTES}"
        ))),
    }
}
