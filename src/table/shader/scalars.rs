//! The GLSL functions that a kernel's steps call. It gets only those that it needs, since parsing them all would take a
//! third of its compilation.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::kernel::text::tokens;

/// Its macros join names, so it is always there.
const INTEGERS: &str = include_str!("integers.glsl");
const OTHERS: &str =
    concat!(include_str!("floats.glsl"), include_str!("functions.glsl"), include_str!("conversions.glsl"));

/// What starts in the first column of [`OTHERS`], up to the next such line.
struct Item {
    text: &'static str,
    /// If it is a function.
    name: Option<&'static str>,
    words: HashSet<&'static str>,
}

static ITEMS: LazyLock<Vec<Item>> = LazyLock::new(|| {
    let lines = OTHERS.match_indices('\n').map(|(at, _)| at + 1);
    let starts = lines.filter(|&at| !OTHERS[at..].starts_with([' ', '}', '\n', '\r']));
    let starts: Vec<_> = [0].into_iter().chain(starts).collect();
    let item = |text: &'static str| {
        let words: Vec<_> = tokens(text).map(|(_, token)| token).collect();
        let name = if let [_, name, "(", ..] = words[..] { Some(name) } else { None };
        Item { text, name, words: words.into_iter().collect() }
    };
    starts.windows(2).map(|ends| item(&OTHERS[ends[0]..ends[1]])).filter(|item| !item.words.is_empty()).collect()
});

/// All that `callers` need, directly or not.
pub(super) fn called_by(callers: &str) -> String {
    let mut needed: HashSet<_> = tokens(callers).map(|(_, token)| token).collect();
    // A function comes before those that call it.
    let mut kept = Vec::new();
    for item in ITEMS.iter().rev() {
        if item.name.is_none_or(|name| needed.contains(name)) {
            needed.extend(&item.words);
            kept.push(item.text);
        }
    }
    [INTEGERS].into_iter().chain(kept.into_iter().rev()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_gets_what_it_calls_and_what_that_calls_and_no_more() {
        let glsl = called_by("x = tan_f32(y);");
        let has = |name: &str| glsl.contains(&format!(" {name}("));
        assert_eq!(["tan_f32", "reduced_far", "divide_f32", "exp_f32"].map(has), [true, true, true, false]);
    }
}
