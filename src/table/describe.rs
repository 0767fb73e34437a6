//! Tables as text.

use std::sync::Arc;

use super::calls::inner::Inner;
use super::node::{Content, Node};
use crate::error::Error;
use crate::text::one_line;

/// A description ends after this many bytes. That also bounds the recursion, because each call
/// writes its name before its operands.
const MAX_BYTES: usize = 300;

/// The node's name, or else its expression.
pub(super) fn expression(node: &Node) -> String {
    let mut text = String::new();
    write(node, &mut text);
    if text.len() > MAX_BYTES {
        let end = (0..=MAX_BYTES).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
        text.replace_range(end.., "...");
    }
    text
}

/// Like [`expression`], for the middle of a sentence.
pub(super) fn quoted(node: &Node) -> String {
    node.name.as_ref().map_or_else(|| expression(node), |name| format!("{name:?}"))
}

/// The node as an operand in an error: its shape, after its name if it has one.
pub(super) fn operand(node: &Node) -> String {
    node.name.as_ref().map_or_else(|| node.shape.to_string(), |name| format!("{name:?}: {}", node.shape))
}

/// Puts `culprit` before the error's reason.
pub(super) fn blame(culprit: &str, mut error: Error) -> Error {
    if let Error::Invalid { reason, .. } | Error::TooLarge { reason, .. } = &mut error {
        *reason = format!("{culprit}: {reason}");
    }
    error
}

/// Puts a call with its arguments before the error's reason.
pub(super) fn blame_call(name: &str, operands: &[Arc<Node>], settings: Option<String>, error: Error) -> Error {
    let arguments: Vec<_> = operands.iter().map(|node| operand(node)).chain(settings).collect();
    blame(&format!("{name}({})", arguments.join(", ")), error)
}

pub(super) fn destroyed(node: &Node) -> Error {
    Error::invalid(format!("the table {} was destroyed", quoted(node)))
}

fn write(node: &Node, text: &mut String) {
    if text.len() > MAX_BYTES {
        return;
    }
    if let Some(name) = &node.name {
        return text.push_str(&one_line(name));
    }
    // The content comes first, because an evaluation sets the description as it replaces that.
    let (name, operands, settings) = match (node.content(), node.description()) {
        (_, Some(description)) => return text.push_str(&description),
        (Content::Call(call, operands), _) => {
            let rule = call.rule();
            (rule.name, operands, rule.settings)
        }
        (Content::Inner(Inner::Composed(name, settings), mut operands), _) => {
            operands.pop();
            (name, operands, settings)
        }
        (Content::Shared(parent, offset), _) => {
            ("view", vec![parent], Some(format!("{} from byte {offset}", node.shape)))
        }
        _ => return text.push_str(&node.shape.to_string()),
    };
    text.extend([name, "("]);
    for (index, operand) in operands.iter().enumerate() {
        text.push_str(if index == 0 { "" } else { ", " });
        write(operand, text);
    }
    if let Some(settings) = settings {
        text.extend([if operands.is_empty() { "" } else { ", " }, &settings]);
    }
    text.push(')');
}
