//! The header is what the sources give, and has a form for all that Rust can add to a graph.

use std::fs;
use std::path::{Path, PathBuf};

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(here(path)).unwrap()
}

/// Each Rust file below `folder`.
fn sources(folder: &Path) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![fs::read_to_string(path).unwrap()] })
        .collect()
}

/// The identifier after each `prefix` in `text`.
fn names_after<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(prefix).skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        snake.extend((letter.is_uppercase() && !snake.is_empty()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file(here("cbindgen.toml")).unwrap();
    let mut made = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(here("src/lib.rs")).generate().unwrap().write(&mut made);
    if std::env::var_os("ASHSIFT_REFRESH").is_some() {
        fs::write(here("include/ashsift.h"), &made).unwrap();
    }
    let is_current = read("include/ashsift.h").as_bytes() == made;
    assert!(is_current, "include/ashsift.h is stale; run this test with ASHSIFT_REFRESH=1");
}

/// The public operations, each with its file's text.
fn operations() -> Vec<(String, String)> {
    const NO_OPERATIONS: [&str; 6] =
        ["Key", "Scalar", "Round", "Rounds", "SegmentOffsetsOutputs", "SegmentedLayoutOutputs"];

    // Macros write some of the `impl`s, so all that `ops` exports counts too.
    let (root, all) = (read("../../src/lib.rs"), sources(&here("../../src")));
    let exported = root.split("pub use crate::ops::{").nth(1).unwrap().split('}').next().unwrap();
    let exported = exported.split(',').map(str::trim).filter(|name| !NO_OPERATIONS.contains(name));
    let implementing = all.iter().flat_map(|source| names_after(source, " Operation for "));
    let mut names: Vec<_> =
        exported.chain(implementing).filter(|name| !name.is_empty() && root.contains(name)).collect();
    names.sort_unstable();
    names.dedup();
    let file = |name: &str| all.iter().find(|source| names_after(source, "pub struct ").any(|own| own == name));
    names.into_iter().map(|name| (name.to_owned(), file(name).cloned().unwrap_or_default())).collect()
}

#[test]
fn every_operation_has_a_c_form() {
    let (header, wrapper, operations) = (read("include/ashsift.h"), read("include/ashsift.hpp"), operations());
    assert!(operations.len() >= 24, "only {} operations were found", operations.len());
    for (name, _) in operations {
        let kind = snake_case(&name);
        assert!(header.contains(&format!(" ashsift_add_{kind}(")), "{name} has no C form");
        let is_wrapped = [format!("ASHSIFT_ADD({kind})"), format!("ashsift_add_{kind}(")];
        assert!(is_wrapped.iter().any(|text| wrapper.contains(text)), "{name} has no C++ form");
    }
}

#[test]
fn every_option_of_an_operation_is_used_by_its_c_form() {
    // C says these in another way: by the same view twice, as bytes, or through `ops::combining`.
    const OTHERWISE: [&str; 6] = ["in_place", "constant", "push_constants", "sum", "min", "max"];

    let forms = sources(&here("src"));
    for (name, source) in operations() {
        let form = forms.iter().find(|form| form.contains(&format!("fn ashsift_add_{}(", snake_case(&name)))).unwrap();
        for method in names_after(&source, "pub fn ").filter(|method| !method.is_empty() && !OTHERWISE.contains(method))
        {
            let is_used = [".", "::", "=> "].iter().any(|prefix| names_after(form, prefix).any(|own| own == method));
            assert!(is_used, "C has no way to {name}::{method}");
        }
    }
}

#[test]
fn every_use_has_a_c_form() {
    let (header, source) = (read("include/ashsift.h"), read("../../src/graph/uses.rs"));
    let listed = source.lines().filter(|line| line.ends_with("\";")).filter_map(|line| line.split_whitespace().next());
    let names: Vec<_> =
        listed.chain(names_after(&source, "pub const ")).filter(|name| name.starts_with(char::is_uppercase)).collect();
    assert!(names.len() >= 25, "only {} uses were found", names.len());
    for name in names {
        assert!(header.contains(&format!("#define ASHSIFT_USE_{name} ")), "Use::{name} has no C form");
    }
}

#[test]
fn every_remedy_that_is_put_in_terms_of_c_is_still_in_a_message() {
    let (table, library) = (read("src/remedies.rs"), sources(&here("../../src")).concat());
    let messages: Vec<_> = library.lines().filter(|line| line.contains('"') && !line.contains("//")).collect();
    let phrases: Vec<_> = table.lines().filter_map(|line| line.strip_prefix("    (\"")?.split('"').next()).collect();
    assert!(phrases.len() >= 20, "only {} remedies were found", phrases.len());
    for phrase in phrases {
        assert!(messages.iter().any(|line| line.contains(phrase)), "no message says {phrase:?}");
    }
}
