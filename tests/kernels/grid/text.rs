//! GLSL that could give a wrong value with no error, or kill the process.

use ashsift::{Capabilities, Error, Flags, Gpu, Graph, Kernel, Program, impl_element};

use super::with_each_tuning;
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, assert_same, lowered, with_gpu};

const CELLS: usize = 1000;

/// Runs a kernel with the input `x`, which is the index, the output `y`, and what `more` adds.
fn run_with(
    gpu: &Gpu,
    functions: &str,
    body: &str,
    more: impl Fn(&mut Graph, Kernel) -> Kernel,
) -> ashsift::Result<Vec<u32>> {
    let mut graph = Graph::new("test", gpu.capabilities());
    let (x, y) = (graph.constant("x", &(0..CELLS as u32).collect::<Vec<_>>())?, graph.import("y", CELLS)?);
    let kernel = more(&mut graph, Kernel::new("own", CELLS, body).functions(functions).input("x", x).output("y", y));
    graph.add(kernel)?;
    let buffer = gpu.buffer(CELLS)?;
    Program::new(gpu, graph)?.job()?.bind(y, &buffer)?.run()?;
    buffer.read()
}

/// The same with the parameter `three`, the constant `TWO` and the input array `a`.
fn run(gpu: &Gpu, functions: &str, body: &str) -> ashsift::Result<Vec<u32>> {
    run_with(gpu, functions, body, |graph, kernel| {
        let three = graph.constant("three", &[3u32]).unwrap();
        kernel.parameter("three", &three).constant("TWO", 2u32).input_array("a", three)
    })
}

#[track_caller]
fn assert_gives(got: ashsift::Result<Vec<u32>>, want: fn(u32) -> u32) {
    assert_same("y", &got.unwrap_or_else(|error| panic!("{error}")), &(0..CELLS as u32).map(want).collect::<Vec<_>>());
}

#[test]
fn globals_start_afresh_in_each_cell_and_see_the_arguments() {
    with_each_tuning(|gpu| {
        let functions = "uint scaled = x > 5u ? three * x : grid.x; uint depth = 1u, unset; uint stack[TWO];
            uint push() { stack[depth] += 10u; return unset++ + depth + stack[1]; }";
        assert_gives(run(gpu, functions, "push(); y = scaled + push(); depth--;"), |x| {
            22 + if x > 5 { 3 * x } else { 1000 }
        });
    });
}

#[test]
fn a_variable_that_hides_an_output_is_refused() {
    with_gpu(|gpu| {
        for (functions, body) in [
            ("", "uint y = 2u * x;"),
            ("", "const uint y = 2u;"),
            ("", "uint z = 1u, y = 0u; y += z;"),
            ("", "if (x > 1u) { y = 1u; } else { uint y = 2u; }"),
            ("void shade() { uint y = x; y *= 2u; }", "shade();"),
        ] {
            assert_refused(run(gpu, functions, body), &["test/own", "\"y\"", "leave out the type"]);
        }
        let twice = "uint twice(uint y) { return 2u * y; }";
        assert_gives(run(gpu, twice, "uint sum = 0u; for (uint y = 0u; y < 3u; y++) sum += y; y = twice(sum);"), |_| 6);
    });
}

#[test]
fn what_only_a_workgroup_or_an_extension_has_is_refused() {
    let extension = |name: &str| format!("#extension {name} : require\n");
    with_gpu(|gpu| {
        for (functions, body, part) in [
            ("shared uint tile[4];", "tile[0] = x; y = tile[1];", "shared memory \"tile\""),
            ("#define WAIT barrier()\nvoid wait() { WAIT; }", "wait();", "barrier()"),
            ("uint own = gl_GlobalInvocationID.x;", "y = own;", "gl_GlobalInvocationID"),
            ("layout(local_size_y = 2) in;", "y = x;", "size of a workgroup"),
            ("layout(binding = 1) buffer Own { uint own[]; };", "y = own[x];", "of its own"),
            (&extension("GL_KHR_shader_subgroup_arithmetic"), "y = subgroupAdd(x);", "subgroups"),
            (&extension("GL_ARB_shader_clock"), "y = clock2x32ARB().x;", "SPV_KHR_shader_clock"),
            (&extension("GL_EXT_debug_printf"), "debugPrintfEXT(\"%u\", x);", "SPV_KHR_non_semantic_info"),
            ("", "y = ashsift_thread;", "reserved"),
        ] {
            assert_refused(run(gpu, functions, body), &["test/own", part]);
        }
        assert_gives(run(gpu, "// shared barrier()", "y = x;"), |x| x);
    });
}

#[test]
fn a_constant_can_be_a_case_label() {
    with_gpu(|gpu| {
        for (functions, label) in
            [("", "case TWO"), ("const uint SAME = TWO * 1u;", "case SAME"), ("#define ON(v) case v", "ON(TWO)")]
        {
            assert_gives(run(gpu, functions, &format!("switch (x) {{ {label}: y = 1u; }}")), |x| u32::from(x == 2));
        }
        let signed = |_: &mut Graph, kernel: Kernel| kernel.constant("LESS", -1).constant("HALF", 0.5f32);
        assert_gives(run_with(gpu, "", "switch (-int(x)) { case LESS: y = 1u; }", signed), |x| u32::from(x == 1));
        for label in ["HALF", "int(HALF)"] {
            assert_refused(
                run_with(gpu, "", &format!("switch (int(x)) {{ case {label}: y = 1u; }}"), signed),
                &["case"],
            );
        }
        let own = "layout(constant_id = 9) const uint OWN = 1u;";
        assert_refused(run(gpu, own, "switch (x) { case OWN: y = 1u; }"), &["case", "constant_id"]);
    });
}

#[test]
fn a_field_can_be_named_length() {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Spring {
        length: f32,
        ends: [f32; 2],
    }
    impl_element!(Spring { length, ends });

    with_gpu(|gpu| {
        let spring = |_: &mut Graph, kernel: Kernel| kernel.constant("s", Spring { length: 100.0, ends: [3.0, 4.0] });
        assert_gives(
            run_with(gpu, "", "y = uint(s.length + round(length(s.ends)) + s.ends.length());", spring),
            |_| 107,
        );
        assert_refused(run_with(gpu, "", "y = s.ends.x.length.length;", spring), &["body:1:", "'length'"]);
    });
}

#[test]
fn long_text_compiles_or_is_refused_on_a_small_stack() {
    with_gpu(|gpu| {
        let sum = |terms: usize| format!("y = x{};", "+x".repeat(terms - 1));
        let doubled: String = (1..12).map(|level| format!("#define X{level} X{0}+X{0}\n", level - 1)).collect();
        let test = || {
            assert_gives(run(gpu, "", &sum(5000)), |x| 5000 * x);
            // Its depth is the compiler's to bear, but the driver never sees it.
            assert_gives(run(gpu, &format!("void unused() {{ {} }}", sum(130_000)), "y = x;"), |x| x);
            assert!(matches!(run(gpu, "", &format!("y = {}x;", "~".repeat(200_000))), Err(Error::Shader { .. })));
            assert_refused(run(gpu, "", &sum(132_000)), &["test/own", "262144"]);
            assert_refused(run(gpu, &format!("#define X0 x{}\n{doubled}", "+x".repeat(200)), "y = X11;"), &["macros"]);
        };
        std::thread::scope(|scope| {
            std::thread::Builder::new().stack_size(512 << 10).spawn_scoped(scope, test).unwrap().join().unwrap()
        });
    });
}

#[test]
fn messages_say_what_to_do() {
    with_gpu(|gpu| {
        for (body, parts) in [
            ("y = a[x];", ["body:1:", "read a(i)"]),
            ("y = a(x, 1);", ["body:1:", "a(uvec2(x, y))"]),
            ("a_set(x, 1u);", ["body:1:", "update_array"]),
            ("y = x(1);", ["body:1:", "input_array"]),
            ("return x;", ["body:1:", "assign it to an output"]),
            ("// é\ny = 2 × x;", ["body:2:", "'×' (U+00D7)"]),
        ] {
            assert_refused(run(gpu, "", body), &parts);
        }
        for (name, part) in [("devicecoherent", "choose another"), ("findLSB", "rename"), ("sign", "rename")] {
            let array =
                |graph: &mut Graph, kernel: Kernel| kernel.input_array(name, graph.constant("", &[1u32]).unwrap());
            assert_refused(run_with(gpu, "", "y = x;", array), &[name, part]);
        }
        assert_gives(run(gpu, "\u{feff}// é\r\n", "\u{feff}y = x;\r\n"), |x| x);
    });
}

#[test]
fn a_limited_grid_of_one_row_keeps_its_width() {
    with_gpu(|gpu| {
        for (shape, width) in [(ashsift::Shape::from(8), 3u32), ([8, 1].into(), 8), ([8, 1, 1].into(), 8)] {
            let mut rig = Rig::new(gpu);
            let (count, output) =
                (rig.input("count", &[3u32], &Cut::WHOLE), rig.output::<u32>("width", 8, &Cut::WHOLE));
            rig.graph
                .add(Kernel::new("row", shape, "width = grid.x;").output("width", output).limited_by(count))
                .unwrap();
            rig.expect("width", &[width; 3]);
            rig.run();
        }
    });
}

#[test]
fn each_cell_gets_all_its_turns_or_the_run_fails() {
    // The first cells loop. A compiler cannot tell for how long.
    let body = |turns: u32| {
        format!("for (uint v = x; y < (x < 400u ? {turns}u : 0u) && v != ~0u; y++) v = (v * 5u + 1u) >> 1;")
    };
    with_each_tuning(|gpu| {
        for gpu in [gpu, &lowered(gpu, |own| own.lowered_to(Capabilities::floor()))] {
            // With a limit, flags and no binding to spare.
            let crowded = |graph: &mut Graph, kernel: Kernel| {
                let (count, bits) = (graph.constant("count", &[500u32]).unwrap(), graph.transient("bits", 32).unwrap());
                let kernel = kernel.output_flags("flag", Flags::packed(bits, 1, CELLS).unwrap()).limited_by(&count);
                (0..12).fold(kernel, |kernel, n| kernel.parameter(&format!("p{n}"), &count))
            };
            assert_gives(run(gpu, "", &body(40_000)), |x| if x < 400 { 40_000 } else { 0 });
            assert_gives(run_with(gpu, "", &(body(9) + "y++;"), crowded), |x| {
                u32::from(x < 500) + if x < 400 { 9 } else { 0 }
            });
            for result in [run(gpu, "", &body(70_000)), run_with(gpu, "", &body(70_000), crowded)] {
                match result {
                    Ok(_) => assert_gives(result, |x| if x < 400 { 70_000 } else { 0 }),
                    Err(_) => assert_refused(result, &["test/own: near cell", "65,535 turns"]),
                }
            }
        }
    });
}

#[test]
fn a_transient_is_cleared_unless_the_kernels_are_known_to_write_what_they_read() {
    with_each_tuning(|gpu| {
        for scatters in [false, true] {
            let mut rig = Rig::new(gpu);
            let (count, seen) = (rig.input("count", &[40u32], &Cut::WHOLE), rig.output::<u32>("seen", 50, &Cut::WHOLE));
            let graph = &mut rig.graph;
            let (values, bits) = (graph.transient::<u32>("values", 50).unwrap(), graph.transient("bits", 2).unwrap());
            let odd = Flags::packed(bits, 3, 50).unwrap();
            let write =
                Kernel::new("write", 50, "odd = index % 2u == 1u;").output_flags("odd", &odd).limited_by(&count);
            graph
                .add(if scatters { write.output_array("values", &values) } else { write.output("value", &values) })
                .unwrap();
            let read =
                Kernel::new("read", 50, "seen = value + uint(odd);").input("value", values).input_flags("odd", odd);
            graph.add(read.output("seen", seen).limited_by(count)).unwrap();
            rig.expect("seen", &[0u32, 1].repeat(20));
            assert_eq!(rig.run().program.plan().to_string().contains("clear/"), scatters);
        }
    });
}
