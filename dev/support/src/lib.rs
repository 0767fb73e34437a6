//! What the tests, benchmarks and examples share: a checked device, a rig that guards an
//! operation's memory, and a plain Vulkan program to be ashsift's host.

pub mod cases;
pub mod grouping;
pub mod keys;
pub mod lend;
pub mod reference;
pub mod rig;
pub mod vulkan;

use ashsift::unstable::{DeviceKind, Tuning};
use ashsift::{Capabilities, Features, Gpu, HeadlessOptions};

/// Runs `test` on a device under synchronization validation, with garbage in all scratch. It
/// fails on any message and on any allocation that outlives the test.
///
/// `ASHSIFT_TEST_FLOOR=1` lowers the device to the floor, with the tuning of an unknown GPU.
/// `ASHSIFT_TEST_ROBUSTNESS=off` lets a write past a descriptor reach the guard words, on a GPU.
/// `ASHSIFT_TEST_ROBUSTNESS=checked` also has the layer report any access past one, on any driver.
pub fn with_gpu(test: impl FnOnce(&Gpu)) {
    with_features(Features::empty(), test);
}

/// Like [`with_gpu`], on a device that has more than the floor.
pub fn with_features(features: Features, test: impl FnOnce(&Gpu)) {
    let options = HeadlessOptions::new().features(features).poison_scratch(true);
    let options = match std::env::var("ASHSIFT_TEST_ROBUSTNESS").as_deref() {
        Err(_) => options,
        Ok("off") => options.without_robustness(),
        Ok("checked") => options.check_bounds(),
        Ok(other) => panic!("ASHSIFT_TEST_ROBUSTNESS is {other:?}, but must be \"off\" or \"checked\""),
    };
    let messages = messages_of(&options, test);
    assert!(messages.is_empty(), "{} validation messages, the first being:\n{}", messages.len(), messages[0]);
}

/// Runs `test` under validation, and returns what the layers said, teardown included.
pub fn messages_of(options: &HeadlessOptions, test: impl FnOnce(&Gpu)) -> Vec<String> {
    let gpu = as_asked(Gpu::headless_with(&options.clone().validation(true)).unwrap_or_else(|error| panic!("{error}")));
    let log = gpu.validation_log().unwrap();
    test(&gpu);
    assert_eq!(gpu.stats().allocations, 0, "allocations outlived the test");
    drop(gpu);
    log.take()
}

/// Lowers the device to the floor, if `ASHSIFT_TEST_FLOOR` asks for that.
pub fn as_asked(gpu: Gpu) -> Gpu {
    if std::env::var_os("ASHSIFT_TEST_FLOOR").is_none() {
        return gpu;
    }
    lowered(&gpu, |capabilities| {
        capabilities.lowered_to(Capabilities::floor()).with_tuning(Tuning::of(DeviceKind::Other))
    })
}

/// The same device with lower limits or other tuning.
pub fn lowered(gpu: &Gpu, lower: impl FnOnce(Capabilities) -> Capabilities) -> Gpu {
    gpu.with_capabilities(lower(gpu.capabilities())).unwrap()
}

/// Asserts that `result` is an error whose message holds all of `parts`.
#[track_caller]
pub fn assert_refused<T>(result: ashsift::Result<T>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected an error with {parts:?}") };
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "expected {parts:?} in: {message}");
}

/// Like `assert_eq!`, but names the first difference rather than print millions of elements.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(what: &str, got: &[T], want: &[T]) {
    assert_eq!(got.len(), want.len(), "{what}: lengths differ");
    if let Some(at) = got.iter().zip(want).position(|(got, want)| got != want) {
        let end = got.len().min(at + 4);
        panic!("{what}: from element {at} of {} on, got {:?} but want {:?}", got.len(), &got[at..end], &want[at..end]);
    }
}

/// `len` flags, each set with probability `share`.
pub fn random_flags(seed: u64, len: usize, share: f32) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| u32::from(random.f32() < share)).collect()
}

/// `len` words, over the whole range.
pub fn random_words(seed: u64, len: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.u32(..)).collect()
}

/// `ASHSIFT_TEST_SEED`, which picks other random cases.
pub fn seed() -> u64 {
    std::env::var("ASHSIFT_TEST_SEED").map_or(0, |text| text.parse().unwrap())
}

/// So many cases, times `ASHSIFT_TEST_EFFORT`.
pub fn effort(cases: u32) -> u32 {
    (f64::from(cases) * std::env::var("ASHSIFT_TEST_EFFORT").map_or(1.0, |text| text.parse().unwrap())).ceil() as u32
}
