//! Mistakes get an error that names the cause, and users' names stay their own.

use ashsift::{Capabilities, Element, Error, Flags, GlslType, Gpu, Graph, Kernel, Plan, Program, View, impl_element};
use bytemuck::{Pod, Zeroable};

use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, with_gpu};

fn graph_with_views() -> (Graph, [View<u32>; 2]) {
    let mut graph = Graph::new("test", Capabilities::floor().with_descriptor_bytes(4096));
    let views = ["first", "second"].map(|name| graph.import(name, 1000).unwrap().view());
    (graph, views)
}

fn compile(gpu: &Gpu, name: &str, functions: &str, body: &str) -> ashsift::Result<Program> {
    let mut graph = Graph::new("test", gpu.capabilities());
    let [a, b] = ["a", "b"].map(|name| graph.import::<u32>(name, 8).unwrap());
    graph.add(Kernel::new(name, 8, body).functions(functions).input("a", a).output("b", b))?;
    Program::new(gpu, graph)
}

#[test]
fn a_compile_error_gives_the_kernel_and_the_users_own_line() {
    let cases: [(&str, &str, &[&str]); 9] = [
        ("", "b = a;\n\nb += missing;", &["test/broken", "body:3:", "'missing'"]),
        ("uint f() {\n  return 1;\n}\nuint g() { return nope; }", "b = g();", &["functions:4:", "'nope'"]),
        ("uint f() {\n  return 1;\n}\n", "\r\nb = f(2);", &["body:2:"]),
        ("", "b = a;\nb++\n", &["body:2:", "syntax error"]),
        ("", "if (a > 0) {\n  b = 1;", &["body:2:"]),
        ("uint f() {\n  return 1;\n", "b = f();", &["functions:2:"]),
        ("", "a = 1;", &["body:1:", "const"]),
        ("", "b = 1;\0", &["test/broken", "line 1 of the body", "NUL"]),
        ("\n// \0", "b = 1;", &["line 2 of the functions", "NUL"]),
    ];
    with_gpu(|gpu| {
        for (functions, body, parts) in cases {
            assert_refused(compile(gpu, "broken", functions, body), parts);
        }
        assert!(matches!(compile(gpu, "broken", "", "é /*"), Err(Error::Shader { .. })));
        compile(gpu, "fine", "", "b = a; // a comment to the end").unwrap();
    });
}

#[test]
fn a_type_that_the_device_was_not_created_for_is_refused() {
    with_gpu(|gpu| {
        assert_refused(compile(gpu, "wide", "", "b = uint(double(a) / 3.0lf);"), &["test/wide", "shaderFloat64"]);
    });
}

#[test]
fn a_resource_that_the_glsl_declares_itself_is_refused() {
    with_gpu(|gpu| {
        for (declaration, body) in [
            ("layout(binding = 0) uniform usampler2D own;", "b = texelFetch(own, ivec2(0), 0).x;"),
            ("layout(binding = 0) uniform Own { uint own; };", "b = own;"),
            ("layout(binding = 30) buffer Own { uint own; };", "b = own;"),
            ("layout(set = 1, binding = 0) buffer Own { uint own; };", "b = own;"),
        ] {
            assert_refused(compile(gpu, "own", declaration, body), &["test/own", "of its own", "argument"]);
        }
    });
}

#[test]
fn no_name_of_a_graph_kernel_or_resource_reaches_the_glsl() {
    with_gpu(|gpu| {
        for name in ["plain", "\"quoted\" \\", "two\nlines\n#error here", "nul\0", "*/ }", ""] {
            let mut rig = Rig::new(gpu);
            let values = rig.output::<u32>(name, 2, &Cut::WHOLE);
            rig.graph.add(Kernel::new(name, 2, "value = 7;").output("value", values)).unwrap();
            rig.expect(name, &[7u32; 2]);
            rig.run();
        }
        assert_eq!(gpu.stats().shaders_compiled, 1);
        assert_refused(compile(gpu, "a\"\n\0b", "", "oops;"), &["test/a\"\\n\\u{0}b", "body:1:"]);
    });
}

#[test]
fn names_that_glsl_or_the_built_in_shaders_also_use_are_the_users() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let (a, b) = (rig.input("a", &[1u32, 2], &Cut::WHOLE), rig.output::<u32>("b", 2, &Cut::WHOLE));
        let functions = "#define sizes broken\nuint div_ceil(uint pc) { return pc; }\nstruct Piece { uint len; };";
        let kernel = Kernel::new("names", 2, "max = div_ceil(min + step(1) + WIDTH + THREADS + all);");
        let kernel = kernel.functions(functions).input("min", &a).input_array("step", &a).output("max", b);
        let kernel = kernel.constant("WIDTH", 10u32).constant("THREADS", 100u32);
        rig.graph.add(kernel.parameter("all", a.slice(..1).unwrap())).unwrap();
        rig.expect("b", &[114u32, 115]);
        rig.run();
    });
}

#[test]
fn bad_names_are_refused() {
    let (mut graph, [a, b]) = graph_with_views();
    let kernel = || Kernel::new("named", 10, "").output_array("bins", b.slice(..8).unwrap());
    let long = "x".repeat(2000);
    let cases: [(&[&str], &str); 5] = [
        (&["", "2d", "a b", "a\"", "a\n", "a\0", "é", "a;uint b"], "not a GLSL identifier"),
        (&["input", "out", "vec3", "mat2x4", "uimage2D", "gl_x", "a__b", "ashsift_thread"], "reserved"),
        (&["bins", "bins_len", "bins_add"], "used twice"),
        (&["index", "cell", "grid", "flatten", "main"], "every kernel has"),
        (&[&long], "longer than"),
    ];
    for (names, reason) in cases {
        for name in names {
            assert_refused(graph.add(kernel().input(name, &a)), &["test/named", &format!("{name:?}"), reason]);
        }
    }
    assert_refused(graph.add(kernel().shape("bin", 4)), &["\"bin\"", "no argument has that name"]);
    assert_refused(graph.add(kernel().channels("bins", 2).channels("bins", 2)), &["twice"]);
    graph.add(kernel().input("image", &a).input("vec", &a).input("_matrix", &a)).unwrap();
}

#[test]
fn bad_views_and_sizes_are_refused_and_leave_the_graph_as_it_was() {
    let (mut graph, [a, b]) = graph_with_views();
    let large = graph.import::<u32>("large", 961).unwrap().view();
    let [count, other] = ["count", "other"].map(|name| graph.parameter::<u32>(name).unwrap());
    let (limited, foreign) = (a.limited_by(count).unwrap(), graph_with_views().1[0].clone());
    let twice = Flags::concat([0, 4].map(|bit| Flags::packed(&a, bit, 5).unwrap())).unwrap();
    let chunked = View::concat([a.slice(5..9).unwrap(), a.slice(..2).unwrap()]).unwrap();
    let kernel = || Kernel::new("bad", 10, "").output("b", &b);
    let many = (0..14).fold(kernel(), |kernel, n| kernel.input(&format!("a{n}"), &a));
    let many = many.input_array("staged", &chunked);
    let cases: Vec<(Kernel, &[&str])> = vec![
        (Kernel::new("bad", [40, 26], "").output("b", &b), &["test/bad", "\"b\" holds 1000", "40 x 26", "1040"]),
        (kernel().input("a", &a).channels("a", 101), &["101 channels", "1010"]),
        (kernel().input_array("a", &a).shape("a", [10, 10, 11]), &["its shape", "1100"]),
        (Kernel::new("bad", [65_536, 65_536], ""), &["65536 x 65536 x 1", "4294967295 cells"]),
        (Kernel::new("bad", [usize::MAX; 3], ""), &["4294967295 cells"]),
        (kernel().input_array("a", &a).shape("a", [1 << 20; 2]), &["the shape of \"a\"", "4294967295"]),
        (kernel().input_array("a", &large), &["3844 bytes", "one descriptor", "3840"]),
        (kernel().input_array("a", &chunked).channels("a", 4), &["6 elements", "4 channels"]),
        (kernel().channels("b", 0), &["0 channels"]),
        (kernel().channels("b", usize::MAX), &["at most 1024"]),
        (kernel().input("a", &limited).channels("a", 2), &["GPU-side length", "cast"]),
        (kernel().input_flags("a", &a).channels("a", 2), &["flags"]),
        (kernel().shape("b", 10), &["only an array"]),
        (kernel().parameter("p", &a), &["1000 elements", "a parameter is 1"]),
        (kernel().input("a", &b), &["overlaps"]),
        (kernel().output_flags("flag", twice), &["overlaps itself"]),
        (kernel().output_array("count", count), &["read-only"]),
        (kernel().input("a", &limited).limited_by(other), &["different counts"]),
        (kernel().limited_by(&a), &["a count is one u32"]),
        (kernel().limited_by(b.slice(3..4).unwrap()), &["overlaps"]),
        (kernel().input("a", foreign), &["another graph"]),
        (Kernel::new("bad", 10, "").input("a", &a), &["writes nothing"]),
        (kernel().constant("scale", [0u32; 0]), &["empty array"]),
        (many, &["16 buffer bindings", "has 15"]),
    ];
    for (kernel, parts) in cases {
        assert_refused(graph.add(kernel), parts);
    }
    assert_eq!(Plan::new(graph.clone()).unwrap().dispatches(), 0);
    graph.add(kernel().input_array("a", large.slice(1..).unwrap())).unwrap();
}

#[test]
fn a_struct_that_is_described_wrongly_is_refused() {
    macro_rules! pairs {
        ($($name:ident),*) => {$(
            #[derive(Clone, Copy, Pod, Zeroable)]
            #[repr(C)]
            struct $name { low: u32, sample: u32 }
        )*};
    }
    pairs!(Short, Keyword, Impostor);
    impl_element!(Short { low });
    impl_element!(Keyword { low, sample });
    impl Element for Impostor {
        fn glsl_type() -> GlslType {
            GlslType::structure("Particle", [("both", 0, <[u32; 2]>::glsl_type())])
        }
    }
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    struct Overlapping([u32; 3]);
    impl Element for Overlapping {
        fn glsl_type() -> GlslType {
            GlslType::structure("Overlapping", [("a", 0, <[u32; 2]>::glsl_type()), ("b", 4, u32::glsl_type())])
        }
    }

    let (mut graph, [_, b]) = graph_with_views();
    let kernel = || Kernel::new("bad", 10, "").output("b", &b);
    let both = kernel().constant("c", Impostor::zeroed()).constant("p", super::Particle::zeroed());
    assert_refused(graph.add(kernel().constant("c", Short::zeroed())), &["8 bytes", "Short describes 4"]);
    assert_refused(graph.add(kernel().constant("c", Keyword::zeroed())), &["\"sample\"", "Keyword", "reserved"]);
    assert_refused(graph.add(kernel().constant("c", Overlapping::zeroed())), &["\"b\"", "byte 4", "byte 8"]);
    assert_refused(graph.add(both), &["\"Particle\" is used twice"]);
}
