//! The manual reads well as plain Markdown. These tests read its pages, and need no device.

use std::fs;
use std::path::{Path, PathBuf};

/// A line of a page, other than a fence.
struct Line {
    number: usize,
    text: String,
    /// What follows the opening fence, if the line is in a block of code.
    language: Option<String>,
}

/// The Markdown files in the repository's root and in `docs/`, from the root.
fn pages() -> Vec<PathBuf> {
    let entries = [".", "docs"].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = paths.filter(|path| path.extension().is_some_and(|own| own == "md")).collect();
    pages.sort();
    pages
}

fn lines(page: &Path) -> Vec<Line> {
    let (mut lines, mut language) = (Vec::new(), None);
    for (number, text) in (1..).zip(fs::read_to_string(page).unwrap().lines()) {
        match text.trim_start().strip_prefix("```") {
            Some(name) => language = language.xor(Some(name.to_owned())),
            None => lines.push(Line { number, text: text.to_owned(), language: language.clone() }),
        }
    }
    lines
}

/// Whether rustdoc would leave the line out. It takes a block without a language for Rust.
fn is_hidden(line: &Line) -> bool {
    let is_rust = line.language.as_ref().is_some_and(|name| name.is_empty() || name.starts_with("rust"));
    is_rust && line.text.split_whitespace().next() == Some("#")
}

/// The targets of the links and images in a line of prose, outside its spans of code.
fn targets(text: &str) -> Vec<String> {
    let prose: String = text.split('`').step_by(2).collect();
    prose.split("](").skip(1).filter_map(|rest| rest.split([')', ' ']).next()).map(str::to_owned).collect()
}

/// The anchor that GitHub gives the line, if it is a heading.
fn anchor(line: &Line) -> Option<String> {
    let title = line.text.strip_prefix('#').filter(|_| line.language.is_none())?.trim_start_matches('#').trim();
    Some(title.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""))
}

fn is_dead(page: &Path, target: &str) -> bool {
    let (file, wanted) = target.split_once('#').unwrap_or((target, ""));
    let path = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has_anchor = || path.is_file() && lines(&path).iter().filter_map(anchor).any(|own| own == wanted);
    !(target.contains("://") || if wanted.is_empty() { path.exists() } else { has_anchor() })
}

/// Fails with the place of each fault that `find` gives for a line.
fn assert_none(find: impl Fn(&Path, Line) -> Vec<String>) {
    let mut faults = Vec::new();
    for page in pages() {
        for line in lines(&page) {
            let place = format!("{}:{}", page.display(), line.number);
            faults.extend(find(&page, line).iter().map(|fault| format!("{place}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn no_example_has_a_line_that_only_rustdoc_hides() {
    assert_none(|_, line| if is_hidden(&line) { vec![line.text] } else { Vec::new() });
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    assert_none(|page, line| {
        let targets = if line.language.is_none() { targets(&line.text) } else { Vec::new() };
        targets.into_iter().filter(|target| is_dead(page, target)).collect()
    });
}
