//! `#include`, through a resolver of the user's.

use std::io;

use ashsift::{Gpu, Graph, Kernel, Program, Result};

use crate::support::{assert_refused, with_gpu};

/// What the body gives `y` for an `x` of 5.
fn run(gpu: &Gpu, files: &[(&str, &[u8])], functions: &str, body: &str) -> Result<u32> {
    let files: Vec<_> = files.iter().map(|(name, bytes)| (name.to_string(), bytes.to_vec())).collect();
    let resolve = move |name: &str| match files.iter().find(|file| file.0 == name) {
        Some((_, bytes)) => Ok(bytes.clone()),
        None if name == "locked" => Err(io::ErrorKind::PermissionDenied.into()),
        None => Err(io::ErrorKind::NotFound.into()),
    };
    let mut graph = Graph::new("test", gpu.capabilities());
    let (y, result) = (graph.import::<u32>("y", 1)?, gpu.buffer(1)?);
    graph.add(Kernel::new("own", 1, body).functions(functions).includes(resolve).constant("x", 5u32).output("y", y))?;
    Program::new(gpu, graph)?.job()?.bind(y, &result)?.run()?;
    Ok(result.read()?[0])
}

#[test]
fn files_are_found_beside_their_includer_and_read_once_however_they_were_saved() {
    let files: [(&str, &[u8]); 5] = [
        ("lib/a.glsl", b"\xef\xbb\xbf#pragma once\r\n#include \"./b.glsl\" // caf\xe9\r\nuint a() { return b() + 1; }"),
        ("lib/b.glsl", b"#ifndef B\n#define B\n#include <top.glsl>\n#include \"a.glsl\"\nuint b() { return top() * 10; }\n#endif\n"),
        ("top.glsl", b" # pragma  once\n#if 0\n#include \"absent\"\n#endif\n// #include \"absent\"\nuint top() { return x; }"),
        ("b.glsl", b"not this one"),
        ("statement", b"y += 100;"),
    ];
    let functions = "#include \"lib/a.glsl\"\n#include \"lib\\..\\top.glsl\"\n#include \"lib//a.glsl\"";
    with_gpu(|gpu| assert_eq!(run(gpu, &files, functions, "y = a();\n#include \"statement\"").unwrap(), 151));
}

#[test]
fn a_changed_file_is_compiled_again_and_an_unchanged_one_is_not() {
    with_gpu(|gpu| {
        let results = [b"1", b"2", b"1"].map(|text| run(gpu, &[("n", text)], "", "y =\n#include \"n\"\n;").unwrap());
        assert_eq!((results, gpu.stats().shaders_compiled), ([1, 2, 1], 2));
    });
}

#[test]
fn a_mistake_names_its_file_and_line() {
    let twice: Vec<_> = (0..60).map(|nth| (nth.to_string(), format!("#include \"{}\"\n", nth + 1).repeat(2))).collect();
    let mut files: Vec<(&str, &[u8])> = twice.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect();
    files.extend([
        ("60", &b""[..]),
        ("wrong", b"#pragma once\n\nuint f() { return nope; }"),
        ("right", b"#pragma once\n\n\n"),
        ("itself", b"#include \"itself\""),
        ("wide", b"\xff\xfeu\0i\0"),
        ("needs", b"#include \"absent\""),
    ]);
    let cases: [(&str, &[&str]); 9] = [
        ("#include \"wrong\"", &["test/own", "wrong:3: error: 'nope'"]),
        ("#include \"right\"\nuint f() { return nope; }", &["functions:2: error: 'nope'"]),
        ("#include \"needs\"", &["test/own: \"needs\" includes \"absent\", but entity not found"]),
        ("#if 1\n#include \"absent\"\n#endif", &["functions:2", "no file \"absent\""]),
        ("#include \"lib/piece.glsl\"", &["not found"]),
        ("#include \"locked\"", &["permission denied"]),
        ("#include \"wide\"", &["wide", "UTF-16"]),
        ("#include \"itself\"", &["again and again"]),
        ("#include \"0\"", &["again and again"]),
    ];
    with_gpu(|gpu| {
        cases.into_iter().for_each(|(functions, parts)| assert_refused(run(gpu, &files, functions, "y = 1;"), parts))
    });
}
