//! Gathers the files that a kernel includes, so that they are part of it from then on.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::{fmt, io};

use super::names::PRIVATE_PREFIX;
use super::text;
use crate::error::{Error, Result};

const MAX_FILES: usize = 256;

/// Gives a file's bytes by its name.
#[derive(Clone)]
pub(super) struct Resolver(pub Arc<Resolve>);

type Resolve = dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync;

// Any closure will do, and kernels stay unwind-safe: a panic in it leaves nothing of theirs half done.
impl UnwindSafe for Resolver {}
impl RefUnwindSafe for Resolver {}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Resolver")
    }
}

pub(super) struct Includes<'a> {
    pub resolver: Option<&'a Resolver>,
    /// Each once, by the name that the resolver knows.
    pub files: Vec<(String, String)>,
}

impl Includes<'_> {
    /// Gathers all that `own` leads to, and gives it with the resolver's names in its directives. `what` is its name.
    /// With `is_optional`, the preprocessor may skip it, so a missing file is left to the compiler.
    pub fn follow(&mut self, what: &str, own: &str, is_optional: bool) -> Result<String> {
        text::check(what, own)?;
        let (mut renamed, mut copied, mut depth) = (String::new(), 0, 0u32);
        for (directive, rest) in text::directives(own) {
            match directive {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth = depth.saturating_sub(1),
                "include" if rest.start >= copied => {
                    let Some((name, after)) = quoted(&own[rest.clone()]) else { continue };
                    let found = self.find(what, name, is_optional || depth > 0)?;
                    renamed += &format!("{} \"{found}\"", &own[copied..rest.start]);
                    copied = rest.end - after.len();
                }
                _ => {}
            }
        }
        Ok(renamed + &own[copied..])
    }

    /// Looks beside the file `from` first.
    fn find(&mut self, from: &str, name: &str, is_optional: bool) -> Result<String> {
        let folder = from.rfind('/').map_or("", |slash| &from[..=slash]);
        let mut candidates = vec![normalized(&format!("{folder}{name}")), normalized(name)];
        candidates.dedup();
        let mut reason = "the kernel has no resolver; give it one with Kernel::includes".to_owned();
        for (candidate, resolver) in
            candidates.into_iter().filter(|own| !own.is_empty()).zip(self.resolver.into_iter().cycle())
        {
            if self.files.iter().any(|file| file.0 == candidate) {
                return Ok(candidate);
            }
            let bytes = match resolver.0(&candidate) {
                Ok(bytes) => bytes,
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    reason = error.to_string();
                    continue;
                }
                Err(error) => return Err(Error::invalid(format!("{from:?} includes {name:?}, but {error}"))),
            };
            if self.files.len() == MAX_FILES {
                return Err(Error::too_large(format!(
                    "with {name:?}, the kernel includes more than {MAX_FILES} files"
                )));
            }
            let index = self.files.len();
            self.files.push((candidate.clone(), String::new()));
            self.files[index].1 =
                self.follow(&candidate, text::cleaned(&String::from_utf8_lossy(&bytes)), is_optional)?;
            return Ok(candidate);
        }
        if is_optional {
            Ok(name.to_owned())
        } else {
            Err(Error::invalid(format!("{from:?} includes {name:?}, but {reason}")))
        }
    }
}

/// The name between quotes or angle brackets that `line` starts with, and what follows.
fn quoted(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    line.strip_prefix('"').map_or_else(|| line.strip_prefix('<')?.split_once('>'), |rest| rest.split_once('"'))
}

/// With forward slashes, and without the dots that can be taken out, so that a file has one name.
fn normalized(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match (part, parts.last()) {
            (".", _) | ("", Some(_)) => {}
            ("..", Some(last)) if !["..", ""].contains(last) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The `nth` file, with a guard in place of a `#pragma once`, which the compiler ignores.
pub(super) fn guarded(nth: usize, file: &str) -> String {
    let is_once = |rest: &str| text::tokens(rest).next().is_some_and(|(_, word)| word == "once");
    match text::directives(file).find(|(directive, rest)| *directive == "pragma" && is_once(&file[rest.clone()])) {
        Some((pragma, rest)) => {
            let (guard, (before, after)) =
                (format!("{PRIVATE_PREFIX}once_{nth}"), (&file[..rest.start - pragma.len()], &file[rest.start..]));
            format!("#ifndef {guard}\n#line 1\n{before}define{}\n#endif\n", after.replacen("once", &guard, 1))
        }
        None => file.to_owned(),
    }
}
