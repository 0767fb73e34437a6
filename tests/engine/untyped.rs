//! Elements whose size is known only at run time.

use ashsift::{
    Buffer, Compact, Gather, Gpu, Graph, ImageFormat, Job, Partition, Program, Reduce, Scatter, Sort, SpirvKernel,
    Untyped, View,
};
use bytemuck::{bytes_of, cast_slice};

use crate::support::{assert_refused, assert_same, random_flags, random_words, reference, with_gpu};

fn job(gpu: &Gpu, graph: Graph) -> Job {
    Program::new(gpu, graph).unwrap().job().unwrap()
}

fn untyped(buffer: &Buffer<u32>, element_bytes: usize) -> View<Untyped> {
    buffer.view().untyped(element_bytes).unwrap()
}

#[test]
fn imports_of_each_size_are_compacted_as_their_bytes() {
    const LEN: usize = 3001;
    with_gpu(|gpu| {
        let flags = random_flags(1, LEN, 0.5);
        for size in [4, 12, 256] {
            let bytes = cast_slice(&random_words(2, LEN * size / 4)).to_vec();
            let want = reference::compact(&bytes.chunks(size).collect::<Vec<_>>(), &flags).concat();

            let mut graph = Graph::new("test", gpu.capabilities());
            let [input, output] = ["input", "output"].map(|name| graph.untyped(size).import(name, LEN).unwrap());
            assert_eq!((input.view().len(), input.view().element_bytes()), (LEN, size));
            let (flags, count) = (gpu.upload(&flags).unwrap(), graph.transient("count", 1).unwrap());
            graph.add(Compact::new(input, &flags, output, count)).unwrap();
            let (mut job, kept) = (job(gpu, graph), gpu.buffer::<u8>(bytes.len()).unwrap());
            assert_refused(job.bind(output, &kept.slice(4..).unwrap()), &["output"]);
            job.bind(input, &gpu.upload(&bytes).unwrap()).unwrap().bind(output, &kept).unwrap().run().unwrap();
            assert_same("kept", &kept.read().unwrap()[..want.len()], &want);
        }
    });
}

#[test]
fn a_view_is_cut_anew_by_untyped_and_by_cast() {
    with_gpu(|gpu| {
        let (words, sum) = (gpu.upload(&[1, 2, 4, 8, 16, 32]).unwrap(), gpu.buffer(1).unwrap());
        let pairs = untyped(&words, 8);
        let ends = View::concat([pairs.slice(2..).unwrap(), pairs.slice(..1).unwrap()]).unwrap();
        assert_eq!((pairs.len(), ends.len(), ends.element_bytes()), (3, 2, 8));
        gpu.run(Reduce::sum(ends.cast::<u32>().unwrap(), &sum)).unwrap();
        assert_eq!(sum.read().unwrap(), [51]);

        assert_refused(words.view().untyped(16), &["16"]);
        assert_refused(View::concat([pairs, untyped(&words, 12)]), &["8 bytes", "12"]);
    });
}

#[test]
fn sizes_that_are_no_whole_words_are_refused() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let words = graph.transient::<u32>("words", 6).unwrap();
        for size in [0, 6] {
            let parts = [&format!("elements of {size} bytes"), "multiple of 4"];
            assert_refused(graph.untyped(size).import("it", 1), &parts);
            assert_refused(graph.untyped(size).transient("it", 1), &parts);
            assert_refused(graph.untyped(size).parameter("it"), &parts);
            assert_refused(graph.untyped(size).constant("it", &[0; 12]), &parts);
            assert_refused(words.untyped(size), &parts);
        }
        assert_refused(graph.untyped(8).constant("it", &[0; 12]), &["12 bytes", "8-byte"]);
        for size in [1 << 32, usize::MAX - 3] {
            assert_refused(graph.untyped(size).import("it", 2), &["bytes"]);
            assert_refused(words.untyped(size), &["bytes"]);
        }
        assert_refused(graph.import::<Untyped>("it", 1), &["0 bytes"]);
        assert_refused(words.cast::<Untyped>(), &["0 bytes"]);
    });
}

#[test]
fn elements_move_only_between_views_of_one_size() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let [from, to] = [8, 12].map(|size| graph.untyped(size).transient("elements", 4).unwrap());
        let [ids, offsets, count] = [4, 3, 1].map(|len| graph.transient::<u32>("words", len).unwrap());
        let parts = ["elements of 8 bytes", "of 12"];
        assert_refused(graph.copy(&from, &to), &parts);
        assert_refused(graph.add(Compact::new(&from, &ids, &to, &count)), &parts);
        assert_refused(graph.add(Partition::new(&from, &ids, &to, &offsets)), &parts);
        assert_refused(graph.add(Gather::new(&from, &ids, &to)), &parts);
        assert_refused(graph.add(Scatter::new(&from, &ids, &to)), &parts);
        assert_refused(graph.add(Sort::in_place(&ids).with_column(&from, &to)), &parts);
    });
}

#[test]
fn a_fill_takes_the_bytes_of_exactly_one_element() {
    with_gpu(|gpu| {
        let (mut graph, words) = (Graph::new("test", gpu.capabilities()), gpu.buffer(6).unwrap());
        let triples = untyped(&words, 12);
        assert_refused(graph.fill_bytes(&triples, &[0; 8]), &["8 bytes", "has 12"]);
        assert_refused(graph.fill(&triples, bytemuck::Zeroable::zeroed()), &["0 bytes", "has 12"]);
        // They need no alignment.
        graph.fill_bytes(&triples, &[&[0], bytes_of(&[7u32, 8, 9])].concat()[1..]).unwrap();
        job(gpu, graph).run().unwrap();
        assert_eq!(words.read().unwrap(), [7, 8, 9, 7, 8, 9]);
    });
}

#[test]
fn bytes_that_are_set_come_back_from_a_readout() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let value = graph.untyped(8).parameter("value").unwrap();
        let readout = graph.readout(value).unwrap();
        let mut job = job(gpu, graph);
        assert_refused(job.set_bytes(value, b"four"), &["4 bytes", "\"value\" has 8"]);
        assert_refused(value.typed::<u32>(), &["4 bytes", "has 8"]);

        job.set_bytes(value, b"a double").unwrap().run().unwrap();
        assert_eq!(job.get_bytes(readout).unwrap(), b"a double");
        assert_refused(job.get(readout), &["0 bytes", "has 8"]);
        job.set(value.typed().unwrap(), &2.5f64).unwrap().run().unwrap();
        assert_eq!(job.get_bytes(readout).unwrap(), 2.5f64.to_ne_bytes());
    });
}

#[test]
fn typed_imports_and_parameters_can_be_given_bytes() {
    with_gpu(|gpu| {
        let mut graph = Graph::new("test", gpu.capabilities());
        let (value, target) = (graph.parameter::<[u32; 2]>("value").unwrap(), graph.import("target", 1).unwrap());
        graph.copy(value, target).unwrap();
        let (mut job, buffer) = (job(gpu, graph), gpu.buffer::<u8>(8).unwrap());
        job.set_bytes(value.untyped(), b"two ints").unwrap().bind(target.untyped(), &buffer).unwrap().run().unwrap();
        assert_eq!(buffer.read().unwrap(), b"two ints");
    });
}

#[test]
fn a_debug_job_reads_the_bytes_of_live_elements() {
    with_gpu(|gpu| {
        let mut graph = Graph::debug("test", gpu.capabilities());
        let source = graph.untyped(8).constant("source", b"first...second..").unwrap();
        let transients = [
            graph.untyped(8).transient("plain", 4).unwrap(),
            graph.untyped(8).zeroed_transient("zeroed", 4).unwrap(),
            graph.untyped(8).uninitialized_transient("uninitialized", 4).unwrap(),
        ];
        transients.iter().for_each(|own| graph.copy(&source, own).unwrap());
        let one = graph.constant("one", &[1u32]).unwrap();
        let mut job = job(gpu, graph);
        job.run().unwrap();
        for own in &transients {
            assert_eq!(job.read_bytes(own.limited_by(&one).unwrap()).unwrap(), b"first...");
        }
        assert_eq!(job.read_bytes(&transients[1]).unwrap(), [&b"first...second.."[..], &[0; 16]].concat());
        assert_refused(job.read(&source), &["0 bytes", "has 8"]);
    });
}

#[test]
fn spirv_takes_its_push_constants_as_bytes() {
    with_gpu(|gpu| {
        let values = gpu.upload(&[1.0f32, 2.0]).unwrap();
        // SAFETY: the module is valid, and stays within its one buffer.
        let scale = || unsafe { SpirvKernel::new("scale", include_bytes!("../kernels/shaders/scale.spv"), [1, 1, 1]) };
        assert_refused(gpu.run(scale().update(0, 0, &values).push_bytes(&[0; 2])), &["push constants"]);
        gpu.run(scale().update(0, 0, &values).push_bytes(&1.5f32.to_ne_bytes())).unwrap();
        assert_eq!(values.read().unwrap(), [1.5, 3.0]);
    });
}

#[test]
fn a_format_is_found_by_its_vulkan_number() {
    use ashsift::raw::ash::vk::Format;

    let found = |format: Format| ImageFormat::from_vulkan(format.as_raw());
    assert_eq!(found(Format::R32_SFLOAT), Some(ImageFormat::R32Float));
    assert_eq!(found(Format::B8G8R8A8_UNORM), Some(ImageFormat::Bgra8Unorm));
    assert_eq!([Format::UNDEFINED, Format::BC7_UNORM_BLOCK, Format::from_raw(-1)].map(found), [None; 3]);
}

#[cfg(feature = "shaderc")]
mod in_kernels {
    use ashsift::{Element, GlslType, Kernel, WorkgroupKernel};

    use super::*;

    fn record() -> GlslType {
        GlslType::structure("Record", [("id", 0, u32::glsl_type()), ("pair", 4, GlslType::array(u32::glsl_type(), 2))])
    }

    #[test]
    fn both_kinds_see_the_types_that_they_are_told() {
        with_gpu(|gpu| {
            let words = gpu.upload(&[1, 2, 3, 4, 5, 6]).unwrap();
            let (records, step) = (untyped(&words, 12), cast_slice(&[100u32, 20, 30]));
            let grid = Kernel::new("grid", 2, "own.pair += by.pair;").update("own", &records);
            gpu.run(grid.element_type("own", record()).constant_bytes("by", record(), step)).unwrap();
            let group = WorkgroupKernel::new("group", 1, 2, "every_id_add(index, by.id);");
            let group = group.update_array("every", &records).element_type("every", record());
            gpu.run(group.constant_bytes("by", record(), step)).unwrap();
            assert_eq!(words.read().unwrap(), [101, 22, 33, 104, 25, 36]);
        });
    }

    #[test]
    fn a_type_that_is_missing_misplaced_or_of_another_size_is_refused() {
        with_gpu(|gpu| {
            let words = gpu.buffer(6).unwrap();
            let (empty, word) = (|| Kernel::new("kernel", 1, ""), u32::glsl_type);
            let pairs = || empty().update("own", untyped(&words, 8));
            assert_refused(gpu.run(pairs()), &["\"own\" is untyped", "element_type"]);
            assert_refused(gpu.run(pairs().element_type("other", word())), &["\"other\""]);
            assert_refused(gpu.run(pairs().element_type("own", word()).element_type("own", word())), &["twice"]);
            assert_refused(gpu.run(empty().update("own", &words).element_type("own", word())), &["no untyped view"]);
            for of in [word(), record(), GlslType::array(word(), 0), GlslType::array(record(), usize::MAX)] {
                assert_refused(gpu.run(pairs().element_type("own", of)), &["\"own\""]);
            }
            for bytes in [0, 3, 8] {
                assert_refused(gpu.run(empty().constant_bytes("by", word(), &vec![0; bytes])), &["\"by\""]);
            }
        });
    }
}
