//! Seeded random devices, lengths, chunkings and flags.

use ashsift::unstable::{DeviceKind, Tuning};
use ashsift::{Capabilities, Flags, Gpu, Operation, View};
use bytemuck::Pod;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::rig::{Cut, Rig};
use crate::support::{effort, lowered, random_flags, seed, with_gpu};

/// The tiny column, for the shaders of a GPU or for their twins.
pub fn tiny_tuning(serial: bool) -> Tuning {
    let tiny = Tuning::of(DeviceKind::Tiny);
    if serial { tiny.with("tiles.serial=64, tiles.reverse=0, scan.board_tiles=0").unwrap() } else { tiny }
}

/// The device with the tiny column for a GPU, and `changes` to that.
pub fn tiny_with(gpu: &Gpu, changes: &str) -> Gpu {
    lowered(gpu, |own| own.with_tuning(tiny_tuning(false).with(changes).unwrap()))
}

/// A way to lower a device.
#[derive(Clone, Debug)]
pub struct Device {
    /// `None` for the device's own row.
    tuning: Option<Tuning>,
    floor: bool,
    descriptor_bytes: u64,
    groups: u32,
}

impl Device {
    fn apply(&self, gpu: &Gpu) -> Gpu {
        lowered(gpu, |own| {
            let limits = if self.floor { own.lowered_to(Capabilities::floor()) } else { own };
            let limits = limits.with_descriptor_bytes(self.descriptor_bytes).with_group_count(self.groups);
            emulated().or(self.tuning).map_or(limits, |tuning| limits.with_tuning(tuning))
        })
    }
}

/// With `ASHSIFT_TEST_LANES`, two emulated subgroups of that width, and thresholds that a few such tiles pass.
fn emulated() -> Option<Tuning> {
    let lanes: u32 = std::env::var("ASHSIFT_TEST_LANES").ok()?.parse().unwrap();
    let threads = [
        "tiles",
        "mask",
        "reduce",
        "compact",
        "scan",
        "sort",
        "local_sort",
        "top_k",
        "tally",
        "runs",
        "partition",
        "expand",
    ]
    .map(|family| format!("{family}.threads={}", 2 * lanes));
    let thresholds =
        "prefix.direct_tiles=1, prefix.flat_tiles=3, mask.board_tiles=2, reduce.board_tiles=3, scan.board_tiles=4";
    Some(
        tiny_tuning(false)
            .with(&format!(
                "pieces.emulated_lanes={lanes}, runs.place_threads={lanes}, board.few_threads={lanes}, {thresholds}, {}",
                threads.join(", ")
            ))
            .unwrap(),
    )
}

fn device() -> impl Strategy<Value = Device> {
    // Each distinct row costs a software driver seconds of compiling, so there are few.
    let tuning = prop_oneof![1 => Just(None), 2 => Just(Some(tiny_tuning(false))), 1 => Just(Some(tiny_tuning(true)))];
    let descriptor_bytes = prop_oneof![3 => Just(u64::MAX), 1 => Just(4096), 1 => 4096..100_000u64];
    let groups = prop_oneof![3 => Just(u32::MAX), 1 => 1..40u32];
    (tuning, any::<bool>(), descriptor_bytes, groups).prop_map(|(tuning, floor, descriptor_bytes, groups)| Device {
        tuning,
        floor,
        descriptor_bytes,
        groups,
    })
}

/// What every property is tried over.
#[derive(Clone, Debug)]
pub struct Scenario {
    device: Device,
    pub len: usize,
    /// A GPU-side length, which may exceed `len`.
    pub limit: Option<usize>,
    /// The bit offset of packed flags.
    pub packed_at: Option<usize>,
    /// The share of flags that are set.
    pub share: f32,
    pub seed: u64,
    /// One for each argument, in turn.
    cuts: Vec<Cut>,
}

fn scenario(longest: usize) -> impl Strategy<Value = Scenario> {
    let near_a_tile = (0..longest / 256, 0..3usize).prop_map(|(tiles, past)| (tiles * 256 + past).saturating_sub(1));
    prop_oneof![1 => 0..70usize, 2 => 0..2000usize, 2 => near_a_tile, 3 => 0..longest].prop_flat_map(|len| {
        let cut = (prop::collection::vec(0..=len + 1, 0..5), prop_oneof![Just(0), 0..64usize], any::<bool>());
        let cuts = (any::<bool>(), prop::collection::vec(cut, 8)).prop_map(|(chunked, cuts)| {
            let cut = |(mut at, misalignment, separate_imports): (Vec<usize>, _, _)| {
                at.retain(|_| chunked);
                at.sort_unstable();
                Cut { at, misalignment, separate_imports }
            };
            cuts.into_iter().map(cut).collect()
        });
        let limit = prop_oneof![5 => Just(None), 1 => Just(Some(0)), 3 => (0..=len).prop_map(Some), 1 => (len..u32::MAX as usize).prop_map(Some)];
        let share = prop_oneof![Just(0.0), Just(0.002), Just(0.5), Just(1.0), 0.0..1.0f32];
        (device(), limit, prop::option::of(0..100usize), share, any::<u64>(), cuts)
            .prop_map(move |(device, limit, packed_at, share, seed, cuts)| Scenario { device, len, limit, packed_at, share, seed, cuts })
    })
}

/// A [`Rig`] that gives each argument its scenario's next cut.
pub struct Trial<'a> {
    pub rig: Rig,
    pub scenario: &'a Scenario,
    /// The elements within the GPU-side length.
    pub live: usize,
    limit: Option<View<u32>>,
    arguments: usize,
}

impl Trial<'_> {
    fn cut(&mut self) -> Cut {
        self.arguments += 1;
        self.scenario.cuts[self.arguments % self.scenario.cuts.len()].clone()
    }

    /// Random flags, which differ by `salt`.
    pub fn random_flags(&self, salt: u64) -> Vec<u32> {
        random_flags(self.scenario.seed ^ salt, self.scenario.len, self.scenario.share)
    }

    /// An input, with the scenario's limit.
    pub fn input<T: Pod>(&mut self, name: &str, values: &[T]) -> View<T> {
        let view = self.unlimited(name, values);
        self.limit.as_ref().map_or(view.clone(), |limit| view.limited_by(limit).unwrap())
    }

    /// An input without it.
    pub fn unlimited<T: Pod>(&mut self, name: &str, values: &[T]) -> View<T> {
        let cut = self.cut();
        self.rig.input(name, values, &cut)
    }

    /// Flags, with the scenario's limit and packing.
    pub fn flags(&mut self, name: &str, flags: &[u32]) -> Flags {
        let cut = self.cut();
        let flags = self.rig.flags(name, flags, self.scenario.packed_at, &cut);
        self.limit.as_ref().map_or(flags.clone(), |limit| flags.limited_by(limit).unwrap())
    }

    pub fn output<T: Pod>(&mut self, name: &str, len: usize) -> View<T> {
        let cut = self.cut();
        self.rig.output(name, len, &cut)
    }

    /// An output that must end up starting with `want`.
    pub fn expected<T: Pod>(&mut self, name: &str, len: usize, want: &[T]) -> View<T> {
        let view = self.output(name, len);
        self.rig.expect(name, want);
        view
    }

    /// Adds `operation` and runs it. It may be refused only if so many `bytes` are beyond a descriptor.
    pub fn run_unless_beyond_reach(mut self, operation: impl Operation, bytes: usize) {
        let is_beyond = bytes as u64 + 256 > self.rig.graph.capabilities().descriptor_bytes();
        match self.rig.graph.add(operation) {
            Ok(()) => drop(self.rig.run()),
            Err(error) => assert!(is_beyond && error.to_string().contains("must fit one descriptor"), "{error}"),
        }
    }

    /// A single word that holds `value`, with no limit.
    pub fn word(&mut self, name: &str, value: u32) -> View<u32> {
        self.unlimited(name, &[value])
    }
}

/// Tries `property` on `cases` scenarios of fewer than `longest` elements, each with a value of
/// `options`.
pub fn check<S: Strategy>(cases: u32, longest: usize, options: S, property: impl Fn(Trial, S::Value)) {
    let config = Config {
        cases: effort(cases),
        rng_seed: RngSeed::Fixed(seed()),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    };
    with_gpu(|gpu| {
        let outcome = TestRunner::new(config).run(&(scenario(longest), options), |(scenario, options)| {
            let mut rig = Rig::new(&scenario.device.apply(gpu));
            let limit = scenario
                .limit
                .map(|limit| rig.input("limit", &[limit as u32], &Cut { misalignment: limit % 5, ..Cut::WHOLE }));
            let live = scenario.len.min(scenario.limit.unwrap_or(usize::MAX));
            property(Trial { rig, scenario: &scenario, live, limit, arguments: 0 }, options);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{failure}"));
    });
}
