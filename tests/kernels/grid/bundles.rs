//! Kernels that were compiled with no device. `scripts/check-package.sh` runs one without shaderc.

use ashsift::unstable::{DeviceKind, Tuning};
use ashsift::{Bundle, Capabilities, Gpu, Graph, Import, Kernel, Program, Result, Table};

use crate::support::{assert_refused, assert_same, with_gpu};

/// A loop and a wide element, whose GLSL depends on the device.
const SUMS: &str = "for (uint i = 0; i < 40; i++) sums[i] = index + i * step;";

fn sums(capabilities: Capabilities, body: &str, len: usize) -> Result<(Graph, Import<[u32; 40]>)> {
    let mut graph = Graph::new("game", capabilities);
    let output = graph.import("sums", len)?;
    graph.add(Kernel::new("sum", len, body).constant("step", len as u32).output("sums", output))?;
    Ok((graph, output))
}

fn bytes() -> Vec<u8> {
    Bundle::new().add(|capabilities| sums(capabilities, SUMS, 1).map(|own| own.0)).unwrap().to_bytes()
}

#[test]
fn a_bundle_serves_every_kind_of_device_at_any_size_and_names_a_kernel_that_it_lacks() {
    let bundle = Bundle::from_bytes(&bytes()).unwrap();
    with_gpu(|gpu| {
        let tuned = |kind| {
            let own = Tuning { grid: Tuning::of(kind).grid, ..gpu.capabilities().fitted_tuning() };
            gpu.with_capabilities(gpu.capabilities().with_tuning(own)).unwrap().with_bundle(bundle.clone())
        };
        let check = |gpu: &Gpu, capabilities| {
            let ((graph, output), result) = (sums(capabilities, SUMS, 1000).unwrap(), gpu.buffer(1000).unwrap());
            Program::new(gpu, graph).unwrap().job().unwrap().bind(output, &result).unwrap().run().unwrap();
            let want: Vec<[u32; 40]> =
                (0..1000).map(|index| std::array::from_fn(|i| index + i as u32 * 1000)).collect();
            assert_same("sums", &result.read().unwrap(), &want);
        };
        let shipped = gpu.with_bundle(bundle.clone());
        [&shipped, &tuned(DeviceKind::Hopper), &tuned(DeviceKind::Other)]
            .into_iter()
            .for_each(|gpu| check(gpu, gpu.capabilities()));
        check(&shipped, Capabilities::floor());
        assert_eq!(gpu.stats().shaders_compiled, 0);

        let other = || sums(shipped.capabilities(), "sums[0] = 1;", 8).unwrap().0;
        Program::new(gpu, other()).unwrap();
        assert_refused(Program::new(&shipped, other()), &["bundle lacks the kernel \"sum"]);
    });
}

#[test]
fn what_cannot_be_bundled_is_refused_and_adds_nothing() {
    let mut bundle = Bundle::new();
    assert_refused(bundle.add(|own| sums(own, "nope;", 1).map(|own| own.0)), &["game/sum", "body:1"]);
    assert_refused(bundle.add(|_| sums(Capabilities::floor(), SUMS, 1).map(|own| own.0)), &["capabilities"]);
    let with_table = |capabilities| -> Result<Graph> {
        let mut graph = sums(capabilities, SUMS, 1)?.0;
        let [a, b] = ["a", "b"].map(|name| graph.import::<f32>(name, 4).unwrap());
        graph.add((Table::from_view(a.view()) * 2.0).write_to::<f32>(b))?;
        Ok(graph)
    };
    assert_refused(bundle.add(with_table), &["tables need"]);
    assert_eq!(bundle.to_bytes(), Bundle::new().to_bytes());
}

#[test]
fn a_bundle_that_is_damaged_or_of_another_version_is_refused() {
    let (bytes, version) = (bytes(), env!("CARGO_PKG_VERSION").as_bytes());
    assert_refused(Bundle::from_bytes(b"#version 450"), &["no bundle"]);
    let mut later = bytes.clone();
    later[bytes.windows(version.len()).position(|own| own == version).unwrap()] = b'9';
    assert_refused(Bundle::from_bytes(&later), &["made by ashsift 9"]);
    for at in (0..bytes.len()).step_by(997).chain(0..40) {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert_refused(Bundle::from_bytes(&changed), &["bundle"]);
        assert_refused(Bundle::from_bytes(&bytes[..at]), &["bundle"]);
    }
}

#[test]
fn a_bundle_holds_a_predicate_as_each_kind_of_gpu_fuses_it() {
    let build = |capabilities| {
        let mut graph = Graph::new("odd", capabilities);
        let [indices, count] = [100, 1].map(|len| graph.import::<u32>("words", len).unwrap());
        graph.add(ashsift::Compact::filter_indices(
            Kernel::new("odd", 100, "keep = index % 2u == 1u;"),
            indices,
            count,
        ))?;
        Ok::<_, ashsift::Error>(graph)
    };
    let mut bundle = Bundle::default();
    bundle.add(build).unwrap();
    with_gpu(|gpu| {
        for kind in [DeviceKind::Hopper, DeviceKind::Desktop] {
            // A CPU driver takes only a few tiles.
            let mut own = Tuning { select: Tuning::of(kind).select, ..gpu.capabilities().fitted_tuning() };
            (own.select.tiles, own.grid, own.board.polls) = (4, Tuning::of(kind).grid, Tuning::of(kind).board.polls);
            let gpu = gpu.with_capabilities(gpu.capabilities().with_tuning(own)).unwrap().with_bundle(bundle.clone());
            assert_eq!(Program::new(&gpu, build(gpu.capabilities()).unwrap()).unwrap().plan().dispatches(), 1);
        }
        assert_eq!(gpu.stats().shaders_compiled, 0);
    });
}
