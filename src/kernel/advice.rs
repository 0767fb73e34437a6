//! Adds to the compiler's log what to do about the mistakes that a kernel's own rules invite.

use super::argument::{ImageArgument, Mode, Role};
use super::names::PRIVATE_PREFIX;
use super::{arrays, blocks, text};
use crate::graph::{Access, Dimensions, ImageAccess};

const MOST_LINES: usize = 10;

/// `arguments` are names with their roles, and `texts` the user's, each after what the log calls it.
pub(super) fn explained(
    log: &str,
    source: &str,
    arguments: &[(String, Role)],
    images: &[ImageArgument],
    texts: &[(String, String)],
) -> String {
    if let Some(character) = texts.iter().find_map(|(what, text)| text::foreign_character(what, text)) {
        return character;
    }
    if let Some(name) = log.lines().find_map(|line| blamed_argument(line, source, arguments)) {
        return format!("the GLSL compiler keeps the name {name:?} for itself; rename that argument");
    }
    // Later messages mostly follow from the first.
    let mut log = log
        .lines()
        .take(MOST_LINES)
        .collect::<Vec<_>>()
        .join("\n")
        .replace(&format!("{PRIVATE_PREFIX}{}", text::LENGTH), text::LENGTH);
    if let Some(advice) =
        log.lines().find_map(|line| advice_for(line, arguments).or_else(|| advice_for_image(line, images)))
    {
        log += &format!("\nhelp: {advice}");
    }
    log
}

/// The argument that an error in the generated code is about.
fn blamed_argument<'a>(line: &str, source: &str, arguments: &'a [(String, Role)]) -> Option<&'a str> {
    let number: usize = line.strip_prefix("generated:")?.split_once(": error")?.0.parse().ok()?;
    let code = source.lines().nth(number.checked_sub(1)?)?;
    let named = |token: &str| arguments.iter().map(|(name, _)| name.as_str()).find(|name| *name == token);
    line.split('\'').nth(1).and_then(named).or_else(|| text::tokens(code).find_map(|(_, token)| named(token)))
}

fn advice_for(line: &str, arguments: &[(String, Role)]) -> Option<String> {
    let quoted = line.split_once("error: '")?.1.split('\'').next()?;
    if quoted == "return" && line.starts_with("body:") {
        return Some("a body returns no value; assign it to an output, and then `return;`".to_owned());
    }
    let provided = match (quoted.strip_prefix(PRIVATE_PREFIX), quoted) {
        (Some("put"), _) => Some("debug_print and debug_assert show a float, int, uint or bool, or a vector of those"),
        (Some("holds"), _) => Some("the condition of debug_assert is one bool"),
        (_, "random_uint" | "random_float") => Some("random_uint and random_float take one uint, the seed"),
        _ => None,
    };
    if let Some(advice) = provided {
        return Some(advice.to_owned());
    }
    if quoted == "shared" && line.starts_with("body:") {
        return Some("declare shared variables in the functions of a WorkgroupKernel".to_owned());
    }
    if quoted.starts_with(blocks::PREFIX) {
        return Some(
            "a WorkgroupKernel has workgroup_OP(v), workgroup_inclusive_OP(v), workgroup_exclusive_OP(v), workgroup_rank(keep, count) \
             and workgroup_compact(v, keep, count), where OP is add, min or max, v a uint, int or float, and count a uint variable"
                .to_owned(),
        );
    }
    arguments.iter().find_map(|(name, role)| {
        let suffix = quoted.strip_prefix(name.as_str())?;
        if line.contains("redefinition") {
            return Some(format!("{quoted} belongs to the argument {name}; choose another name"));
        }
        let is_call = line.contains("no matching overloaded function");
        match (role, suffix.strip_prefix('_')) {
            (Role::Array(mode), None) if suffix.is_empty() => Some(match (is_call, mode) {
                (_, Mode::Output) => {
                    format!("write {name} as {name}_set(at, value); to read it too, pass it with update_array")
                }
                (true, _) => format!("{name} takes one index or one coordinate: {name}(i), or {name}(uvec2(x, y))"),
                (false, _) => {
                    format!("{name} is reached through functions: read {name}(i), write {name}_set(i, value), count {name}_len()")
                }
            }),
            (_, Some(suffix)) if arrays::suffixes(Mode::Update).any(|known| known == suffix) => Some(match role {
                Role::Array(Mode::Input) if arrays::suffixes(Mode::Input).all(|known| known != suffix) => {
                    format!("{name} is an input; to write it, pass it with update_array or output_array")
                }
                Role::Array(_) => format!(
                    "{name}_set takes one index or one coordinate, and then an element; u32 and i32 have atomics, also as fields such as {name}_FIELD_add, and f32 has _add, _min and _max, which return nothing"
                ),
                _ => format!("{name} is no array; pass it with input_array, output_array or update_array"),
            }),
            (Role::Array(_), Some(_)) if is_call => Some(format!(
                "only the u32 and i32 fields of a written array have accessors, which are _set and the atomics; read a field as {name}(i).field"
            )),
            (Role::Cell(_), None) if suffix.is_empty() && line.contains("can't use function syntax") => {
                Some(format!("{name} is the cell's own element, and hides any function of that name; to read others, pass it with input_array"))
            }
            _ => None,
        }
    })
}

fn advice_for_image(line: &str, images: &[ImageArgument]) -> Option<String> {
    let quoted = line.split_once("error: '")?.1.split('\'').next()?;
    let is_named = |image: &&ImageArgument| {
        quoted.strip_prefix(&image.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    let ImageArgument { name, view, access } = images.iter().find(is_named)?;
    let has = match access {
        ImageAccess::Stored(Access::Read) => format!("an input_image, read as {name}(at)"),
        ImageAccess::Stored(Access::Write) => format!("an output_image, written as {name}_set(at, texel)"),
        ImageAccess::Stored(_) => format!("an update_image, with {name}(at) and {name}_set(at, texel)"),
        _ => format!("a sampled_image, read as {name}(at), {name}(at, level) or {name}_sample(uv)"),
    };
    let (info, sides) = (view.info(), if view.info().dimensions == Dimensions::Flat { 2 } else { 3 });
    Some(format!(
        "{name} is {has}, where `at` is {sides} integers and a texel has {} channels; it is {info}",
        info.format.traits().channels
    ))
}
