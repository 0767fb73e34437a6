//! Kernels that reach views by their device addresses.

use ashsift::{BufferUsage, Capabilities, Features, Graph, Kernel, Program, Scan, View};

use super::with_rows;
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, random_words, with_features, with_gpu};

const WORDS: &str = "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };";

#[test]
fn addresses_of_imports_transients_and_constants_are_ordered_like_any_other_use() {
    with_features(Features::DEVICE_ADDRESSES, |gpu| {
        for gpu in [gpu, &with_rows(gpu)] {
            let (values, mut rig) = (random_words(1, 5000), Rig::new(gpu));
            let input = rig.input("values", &values, &Cut { misalignment: 3, ..Cut::WHOLE });
            let output = rig.output::<u32>("output", 5000, &Cut { misalignment: 1, ..Cut::WHOLE });
            let graph = &mut rig.graph;
            let (between, numbers) =
                (graph.transient::<u32>("between", 5000).unwrap(), graph.constant("numbers", &[7u32, 4000]).unwrap());
            let body = "if (index < a_len()) Words(b).at[index] = Words(a).at[index] ^ Words(key).at[0];";
            let step = |from: View<u32>, to: &View<u32>| {
                Kernel::new("mask", 5000, body)
                    .functions(WORDS)
                    .input_address("a", from)
                    .output_address("b", to)
                    .input_address("key", &numbers)
            };
            graph.add(step(input.limited_by(numbers.slice(1..).unwrap()).unwrap(), &between)).unwrap();
            graph.add(Scan::max(&between, &between).inclusive()).unwrap();
            graph.add(step(between, &output)).unwrap();
            let masked = (0..5000).map(|at| if at < 4000 { values[at] ^ 7 } else { 0 });
            let greatest = masked.scan(0, |most, value| {
                *most = value.max(*most);
                Some(*most ^ 7)
            });
            rig.expect("output", &greatest.collect::<Vec<_>>());
            rig.run();
        }
    });
}

#[test]
fn a_pointer_in_the_data_is_followed_and_rebinding_moves_an_address() {
    with_features(Features::DEVICE_ADDRESSES, |gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let [hidden, output] = ["hidden", "output"].map(|name| graph.import::<u32>(name, 3).unwrap());
        let pointer = graph.parameter::<[u32; 2]>("pointer").unwrap();
        let kernel = |body| Kernel::new("follow", 3, body).functions(WORDS).parameter("p", pointer);
        graph.add(kernel("Words(p).at[index] += index;").also_writes(hidden)).unwrap();
        graph
            .add(kernel("Words(b).at[index] = Words(p).at[2 - index];").also_reads(hidden).output_address("b", output))
            .unwrap();
        let program = Program::new(gpu, graph).unwrap();
        assert_eq!((program.plan().barriers(), program.plan().usage(hidden)), (1, BufferUsage::DEVICE_ADDRESS));

        let (mut job, data) = (program.job().unwrap(), gpu.upload(&[0u32, 10, 20, 30]).unwrap().slice(1..).unwrap());
        job.bind(hidden, &data).unwrap().set(pointer, &bytemuck::cast(data.address().unwrap())).unwrap();
        let results = [0, 1].map(|skipped| gpu.buffer(3 + skipped).unwrap().slice(skipped..).unwrap());
        results.iter().for_each(|result| job.bind(output, result).unwrap().run().unwrap());
        assert_eq!(results.map(|result| result.read().unwrap()), [[32, 21, 10], [34, 22, 10]]);
    });
}

#[test]
fn an_address_needs_the_feature_one_place_and_room_in_the_push_constants() {
    let mut graph = Graph::new("test", Capabilities::floor());
    let words = graph.import::<u32>("words", 100).unwrap();
    let part = |at: usize| words.slice(at..at + 2).unwrap();
    let kernel = || Kernel::new("k", 1, "").output_address("a", part(0));
    assert_refused(
        graph.add(kernel().input_address("b", View::concat([part(4), part(8)]).unwrap())),
        &["\"b\"", "2 chunks"],
    );
    assert_refused(graph.add(kernel().also_reads(part(1))), &["\"a\" is written, but overlaps"]);
    let many = |count: usize| (1..count).fold(kernel(), |all, nth| all.input_address(&format!("b{nth}"), part(4)));
    assert_refused(graph.add(many(8)), &["8 addresses", "takes 7"]);
    graph.add(many(7)).unwrap();
    with_gpu(|gpu| {
        assert_refused(
            Program::new(gpu, graph.clone()),
            &["test/k", "bufferDeviceAddress", "HeadlessOptions::features"],
        );
        assert_refused(gpu.buffer::<u32>(1).unwrap().address(), &["DEVICE_ADDRESSES"]);
    });
    with_features(Features::DEVICE_ADDRESSES, |gpu| {
        Program::new(gpu, graph.clone()).unwrap();
        graph.add(kernel().functions(WORDS).functions("Words unset;")).unwrap();
        assert_refused(Program::new(gpu, graph), &["\"unset\"", "initializer"]);
    });
}

#[test]
fn a_kernel_has_the_types_and_atomics_that_were_asked_for() {
    let functions = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_shader_atomic_float : require
        layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };";
    let body =
        "y = uint((uint64_t(x) << 33) / 3ul >> 32) + uint(uint16_t(x) >> 8us); atomicAdd(Floats(sum).at[0], 0.5);";
    with_features(Features::INT64 | Features::INT16 | Features::FLOAT_ATOMICS | Features::DEVICE_ADDRESSES, |gpu| {
        let mut rig = Rig::new(gpu);
        let (x, y) = (rig.input("x", &[0x30_0300u32; 4], &Cut::WHOLE), rig.output::<u32>("y", 4, &Cut::WHOLE));
        let sum = rig.input("sum", &[1f32], &Cut::WHOLE);
        rig.graph
            .add(
                Kernel::new("wide", 4, body)
                    .functions(functions)
                    .input("x", x)
                    .output("y", y)
                    .update_address("sum", sum),
            )
            .unwrap();
        rig.expect("y", &[0x20_0203u32; 4]);
        rig.expect("sum", &[3f32]);
        rig.run();
    });
}
