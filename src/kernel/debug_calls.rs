//! Rewrites `debug_print` and `debug_assert`. GLSL has no strings and no functions of any number of arguments, so they cannot be
//! plain functions. Lines keep their numbers.

use std::ops::Range;

use super::argument::Role;
use super::grid::Kernel;
use super::log::{Log, MOST_VALUES, Site};
use super::names::PRIVATE_PREFIX;
use super::text;
use crate::error::{Error, Result};

const PRINT: &str = "debug_print";
const ASSERT: &str = "debug_assert";

/// Those of the two that it calls.
pub(super) fn names_in(kernel: &Kernel) -> Vec<&'static str> {
    [PRINT, ASSERT].into_iter().filter(|name| kernel.asks_for(name)).collect()
}

/// The kernel with its calls made to a log, or else taken out.
pub(super) fn rewritten(kernel: &Kernel, is_debug: bool) -> Result<(Kernel, Log)> {
    let (mut own, mut log) = (kernel.clone(), Log::default());
    let names = names_in(kernel);
    let files = own.files.iter_mut().map(|(name, text)| (name.as_str(), text));
    for (what, text) in
        files.chain([("functions", &mut own.functions), ("body", &mut own.body)]).filter(|_| !names.is_empty())
    {
        *text = rewrite(what, text, &names, is_debug.then_some(&mut log))?;
    }
    for array in kernel.arguments.iter().filter(|own| is_debug && matches!(own.role, Role::Array(_))) {
        log.add(Site::Array(array.name.clone()));
    }
    Ok((own, log))
}

fn rewrite(what: &str, glsl: &str, names: &[&str], mut log: Option<&mut Log>) -> Result<String> {
    let (mut result, mut copied, mut line) = (String::new(), 0, 1);
    let mut tokens = text::tokens(glsl);
    while let Some((start, name)) = tokens.find(|token| names.contains(&token.1)) {
        line += glsl[copied..start].matches('\n').count();
        let (place, conditions) = (format!("{what}:{line}"), usize::from(name == ASSERT));
        let parts = arguments(&mut tokens).filter(|parts| (1..=MOST_VALUES + conditions).contains(&parts.len()));
        let Some((parts, end)) = parts.and_then(|parts| parts.last().map(|last| last.end + 1).map(|end| (parts, end)))
        else {
            let takes = if name == ASSERT { "a condition, and then up to" } else { "1 to" };
            return Err(Error::invalid(format!(
                "{place}: {name} takes {takes} {MOST_VALUES} scalars or vectors, in parentheses"
            )));
        };
        if text::tokens(&glsl[start..end]).any(|token| token.1 == "\"") {
            return Err(Error::invalid(format!(
                "{place}: {name} takes no string; it shows each value after its expression"
            )));
        }
        result += &glsl[copied..start];
        match &mut log {
            None => result += &(line_ends(&glsl[start..end]) + "true"),
            Some(log) => {
                result += &line_ends(&glsl[start..parts[0].start]);
                let parts: Vec<_> = parts.into_iter().map(|part| &glsl[part]).collect();
                result += &logged(log, place, parts.split_at(conditions));
            }
        }
        (line, copied) = (line + glsl[start..end].matches('\n').count(), end);
    }
    Ok(result + &glsl[copied..])
}

/// Where the arguments of a call lie, from its opening parenthesis on. `None` if one is empty, or it does not end.
fn arguments<'a>(tokens: &mut impl Iterator<Item = (usize, &'a str)>) -> Option<Vec<Range<usize>>> {
    let mut start = tokens.next().filter(|token| token.1 == "(")?.0 + 1;
    let (mut parts, mut depth, mut is_empty) = (Vec::new(), 0usize, true);
    for (at, token) in tokens {
        match token {
            "," | ")" if depth == 0 => {
                parts.push((!is_empty).then_some(start..at)?);
                if token == ")" {
                    return Some(parts);
                }
                (start, is_empty) = (at + 1, true);
                continue;
            }
            "(" | "[" => depth += 1,
            ")" | "]" => depth = depth.checked_sub(1)?,
            _ => {}
        }
        is_empty = false;
    }
    None
}

/// With the backslashes that continue a macro.
fn line_ends(glsl: &str) -> String {
    let ends = glsl.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    ends.map(|line| if line.trim_end().ends_with('\\') { "\\\n" } else { "\n" }).collect()
}

fn logged(log: &mut Log, place: String, (condition, values): (&[&str], &[&str])) -> String {
    let site = log.add(Site::Call {
        place,
        condition: condition.first().map(|part| shown(part)),
        values: values.iter().map(|part| shown(part)).collect(),
    });
    let values = values
        .iter()
        .fold(format!("{PRIVATE_PREFIX}NO_VALUES"), |before, value| format!("{PRIVATE_PREFIX}put({before}, {value})"));
    match condition {
        [condition] => format!("({PRIVATE_PREFIX}holds({condition}) || {PRIVATE_PREFIX}fail({site}, {values}))"),
        _ => format!("{PRIVATE_PREFIX}log({site}, {values})"),
    }
}

/// An expression on one line, with no comments.
fn shown(glsl: &str) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for (at, token) in text::tokens(glsl).filter(|token| token.1 != "\\") {
        line.extend([if at > end && !line.is_empty() { " " } else { "" }, token]);
        end = at + token.len();
    }
    line
}
