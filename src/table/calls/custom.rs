//! A user's GLSL expression.

use crate::error::{Error, Result};
use crate::kernel::{check_identifier, text};
use crate::table::format::Format;

/// The most operands that one step of a kernel reads, which leaves it bindings to spare.
pub(in crate::table) const MAX_OPERANDS: usize = 12;

const MAX_EXPRESSION_BYTES: usize = 16 << 10;

#[derive(Debug)]
pub(in crate::table) struct Custom {
    pub format: Format,
    pub expression: String,
    /// Of the operands.
    pub names: Vec<String>,
}

impl Custom {
    pub fn check(&self) -> Result<()> {
        if self.names.len() > MAX_OPERANDS {
            let reason = format!("there are {} operands, but it takes at most {MAX_OPERANDS}", self.names.len());
            return Err(Error::too_large(reason));
        }
        if self.expression.len() > MAX_EXPRESSION_BYTES {
            let bytes = self.expression.len();
            return Err(Error::too_large(format!("the text has {bytes} bytes, but may have {MAX_EXPRESSION_BYTES}")));
        }
        text::check("text", &self.expression)?;
        if let Some(character) = text::foreign_character("custom", &self.expression) {
            return Err(Error::invalid(character));
        }
        let is_foreign = |token: &&str| ["{", "}", ";", "#"].contains(token) || token.starts_with("gl_");
        if let Some(token) = text::tokens(&self.expression).map(|(_, token)| token).find(is_foreign) {
            return Err(Error::invalid(format!(
                "the text holds {token:?}, but must be one expression of its operands; for more, use a Kernel"
            )));
        }
        for (index, name) in self.names.iter().enumerate() {
            check_identifier(name, "an operand")?;
            if self.names[..index].contains(name) {
                return Err(Error::invalid(format!("two operands are named {name:?}")));
            }
        }
        Ok(())
    }
}
