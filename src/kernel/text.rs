//! What can be told of a user's GLSL before it is compiled.

use std::ops::Range;

use super::names::PRIVATE_PREFIX;
use crate::error::{Error, Result};

/// The compiler takes a field of this name for the method of arrays.
pub(super) const LENGTH: &str = "length";

/// The text of a file that an editor has saved, which may start with a byte order mark.
pub(crate) fn cleaned(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Each word or other character outside comments, with its byte offset.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let first = rest.chars().next()?;
            let (len, is_token) = if rest.starts_with("//") {
                (rest.find(['\n', '\r']), false)
            } else if let Some(comment) = rest.strip_prefix("/*") {
                (comment.find("*/").map(|end| end + 4), false)
            } else if is_in_word(first) {
                (rest.find(|c| !is_in_word(c)), true)
            } else {
                (Some(first.len_utf8()), !first.is_ascii_whitespace())
            };
            at += len.unwrap_or(rest.len());
            if is_token {
                return Some((start, &text[start..at]));
            }
        }
    })
}

/// The word after each `#`, and where the rest of its line lies.
pub(super) fn directives(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let words = tokens(text).zip(tokens(text).skip(1)).filter(|((_, hash), _)| *hash == "#");
    words.map(|(_, (at, word))| {
        let start = at + word.len();
        (word, start..text[start..].find(['\n', '\r']).map_or(text.len(), |len| start + len))
    })
}

fn line_of(text: &str, at: usize) -> usize {
    text[..at].matches('\n').count() + 1
}

/// Refuses what the compiler would take for the text's end, or for ashsift's own.
pub(crate) fn check(what: &str, text: &str) -> Result<()> {
    if let Some(at) = text.find('\0') {
        let line = line_of(text, at);
        return Err(Error::invalid(format!(
            "line {line} of the {what} holds a NUL character, as UTF-16 does; GLSL is UTF-8"
        )));
    }
    match tokens(text).find(|(_, token)| token.starts_with(PRIVATE_PREFIX)) {
        Some((at, name)) => Err(Error::invalid(format!(
            "line {} of the {what} has the name {name:?}, but those that start with {PRIVATE_PREFIX:?} are reserved",
            line_of(text, at)
        ))),
        None => Ok(()),
    }
}

/// Names the first character that GLSL lacks. The compiler's log would end at it.
pub(crate) fn foreign_character(what: &str, text: &str) -> Option<String> {
    let (at, token) = tokens(text).find(|(_, token)| !token.is_ascii())?;
    let (line, code) = (line_of(text, at), u32::from(token.chars().next()?));
    Some(format!(
        "{what}:{line}: error: '{token}' (U+{code:04X}) is not ASCII, which only a comment may hold; retype it"
    ))
}

/// Whether the preprocessor can make words that [`tokens`] does not see.
pub(super) fn joins_words(text: &str) -> bool {
    let is_joined = |(at, _): (usize, &str)| text[..at].ends_with(|c: char| !c.is_whitespace());
    text.contains("##") || text.match_indices('\\').any(is_joined)
}

pub(super) fn may_loop(text: &str) -> bool {
    joins_words(text) || tokens(text).any(|(_, token)| ["for", "while"].contains(&token))
}

/// Whether a `case` label may be anything but a number.
pub(super) fn may_name_a_case(text: &str) -> bool {
    let mut is_in_label = false;
    joins_words(text)
        || tokens(text).any(|(_, token)| {
            let is_name = is_in_label && token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
            is_in_label = token == "case" || is_in_label && token != ":";
            is_name
        })
}

/// Whether an array's size outside a function's body may be anything but a number.
pub(super) fn may_size_a_global(text: &str) -> bool {
    let (mut last, mut depth, mut is_in_size) = ("", 0, false);
    tokens(text).any(|(_, token)| {
        match token {
            "{" if depth > 0 || last == ")" => depth += 1,
            "}" if depth > 0 => depth -= 1,
            "[" | "]" => is_in_size = token == "[" && depth == 0,
            _ => {}
        }
        last = token;
        is_in_size && token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    })
}

/// Whether the text declares a `const` of this name, which leaves no variable in the SPIR-V.
pub(super) fn declares_const(text: &str, name: &str) -> bool {
    let tokens: Vec<_> = tokens(text).map(|(_, token)| token).collect();
    tokens.windows(4).any(|four| four[0] == "const" && four[2..] == [name, "="])
}

/// Gives [`LENGTH`] a private name wherever it is not called.
pub(super) fn with_length_renamed(source: &str) -> String {
    let (mut renamed, mut copied) = (String::new(), 0);
    let mut tokens = tokens(source).peekable();
    while let Some((at, token)) = tokens.next() {
        if token == LENGTH && tokens.peek().is_none_or(|next| next.1 != "(") {
            renamed.extend([&source[copied..at], PRIVATE_PREFIX]);
            copied = at;
        }
    }
    renamed + &source[copied..]
}
