//! A profile's text, and what lending one does.

use ashsift::unstable::{DeviceKind, PROFILE_SETTINGS, Tuning};
use ashsift::{Error, Gpu, Profile};

use crate::support::{assert_refused, lowered, with_gpu};

/// Version 1, as calibration wrote it on an H100. Every release must read it, so it never changes.
const SAMPLE: &str = include_str!("h100.profile");

/// All that version 1 can say. Every release must read that too.
const VERSION_1: &str = "copy.words 8 16; chunks.tiles 1 2; limited.direct_groups 256 512 2048; scan.threads 256 512; \
    scan.backwards 0 1; scan.flat_tiles 1024 8192; flags.one_pass_tiles 256 512 1024 2048; compact.threads 64 128 256; \
    reduce.groups 256 512; reduce.one_pass_tiles 1024 2048 4096 8192; sort.chained 0 1; sort.groups 32 64 132 264; \
    sort.count_groups 256 264; sort.keys 15 19; sort.pairs 13 17; sort.wide_keys 9 11; sort.short_threads 256 512; \
    top_k.groups 256 512; histogram.threads 256 512; histogram.groups 128 264 512; runs.flat_tiles 512 1024; \
    partition.threads 64 128; partition.flat_tiles 256 512; expand.threads 256 1024; cpu.copy_words 256 1024; \
    cpu.tile 256 512 1024; cpu.sort_keys 256 512";

/// The vendor, the device, the driver and its version, as Vulkan gives them.
fn identity(gpu: &Gpu) -> [u32; 4] {
    use ashsift::raw::ash::vk;
    let (handles, mut driver) = (gpu.raw_handles(), vk::PhysicalDeviceDriverProperties::default());
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
    // SAFETY: the handles are the `Gpu`'s own, and every driver that the tests run on has the extension.
    unsafe { handles.instance.get_physical_device_properties2(handles.physical_device, &mut chain) };
    let own = chain.properties;
    [own.vendor_id, own.device_id, driver.driver_id.as_raw() as u32, own.driver_version]
}

fn profile([vendor, device, driver, version]: [u32; 4], settings: &str) -> Profile {
    let identity = format!("vendor = {vendor}\ndevice = {device}\ndriver = {driver}\ndriver_version = {version}");
    format!("ashsift profile 1\n{identity}\n{settings}\nend\n").parse().unwrap()
}

#[test]
fn the_sample_is_read_and_written_as_it_was() {
    assert!(SAMPLE.parse::<Profile>().unwrap().to_string().lines().eq(SAMPLE.lines()));
}

#[test]
fn version_1_has_just_its_names_and_values() {
    let listed = |name: &str, values: &[u32]| values.iter().fold(name.to_owned(), |all, own| format!("{all} {own}"));
    let known: Vec<_> = PROFILE_SETTINGS.iter().map(|own| listed(own.name, own.values)).collect();
    assert_eq!(known.join("; "), VERSION_1);
}

#[test]
fn it_is_the_same_however_an_editor_saves_it() {
    let ending = |end: &str| SAMPLE.lines().map(|line| format!("{line}{end}")).collect::<String>();
    let saved = [
        format!("\u{feff}{SAMPLE}"),
        ending("\r\n"),
        ending("\r"),
        ending(" \t\n\n"),
        ending(" # a note\n"),
        SAMPLE.trim_end().to_owned(),
        SAMPLE.replace(" = ", "="),
    ];
    for text in saved {
        assert_eq!(text.parse::<Profile>().unwrap(), SAMPLE.parse().unwrap(), "{text:?}");
    }
}

#[test]
fn it_is_refused_wherever_it_is_cut_short() {
    for len in 0..SAMPLE.trim_end().len() {
        let line = format!("line {} ", SAMPLE[..len].lines().count().max(1));
        let cause = match len {
            0 => "is empty",
            1..17 => "must be UTF-8 and start with",
            _ => "cut short",
        };
        assert_refused(SAMPLE[..len].parse::<Profile>(), &[&line, cause]);
    }
}

#[test]
fn damage_is_refused_with_its_cause_and_line() {
    for (old, new, line, cause) in [
        ("profile 1", "profile 2", 1, "version 2, but this release reads up to 1"),
        ("profile 1", "profile 0", 1, "start with"),
        ("ashsift", "other", 1, "start with"),
        ("0x2330", "H100", 3, "device is \"H100\""),
        ("driver = 0x4", "", 30, "without having given driver"),
        ("copy.words = 8", "copy.words = 9", 6, "copy.words is 9, but must be one of [8, 16]"),
        ("copy.words = 8", "copy.words = -8", 6, "no unsigned 32-bit number"),
        ("copy.words = 8", "copy.words = 4294967304", 6, "no unsigned 32-bit number"),
        ("copy.words = 8", "copy.words 8", 6, "not NAME = NUMBER"),
        ("copy.words = 8", "board.polls = 8", 6, "no setting \"board.polls\""),
        ("chunks.tiles = 1", "copy.words = 8", 7, "copy.words is given twice"),
        ("chunks.tiles = 1", "vendor = 1", 7, "vendor is given twice"),
        ("chunks.tiles = 1", "end", 8, "comes after \"end\""),
    ] {
        let result = SAMPLE.replace(old, new).parse::<Profile>();
        assert!(matches!(result, Err(Error::Invalid { .. })), "{new}");
        assert_refused(result, &[&format!("line {line} "), cause]);
    }
}

#[test]
fn one_for_another_device_or_driver_has_an_error_of_its_own() {
    with_gpu(|gpu| {
        for (at, name) in ["vendor", "device", "driver", "driver_version"].into_iter().enumerate() {
            let mut other = identity(gpu);
            other[at] ^= 1;
            let result = gpu.with_profile(&profile(other, ""));
            assert!(matches!(result, Err(Error::OtherDevice { .. })), "{name}");
            assert_refused(result, &[&format!("for {name} {:#x}", other[at]), "calibrate again"]);
        }
    });
}

#[test]
fn a_second_profile_leaves_nothing_of_the_first() {
    with_gpu(|gpu| {
        let first =
            gpu.with_profile(&profile(identity(gpu), "copy.words = 8\nsort.keys = 15\ncpu.tile = 256")).unwrap();
        assert_ne!(first.capabilities(), gpu.capabilities());
        assert_eq!(first.with_profile(&profile(identity(gpu), "")).unwrap().capabilities(), gpu.capabilities());
    });
}

#[test]
fn lending_changes_only_the_settings_that_suit_the_shaders_and_the_driver() {
    with_gpu(|gpu| {
        let profile = profile(identity(gpu), "compact.threads = 64\ncpu.tile = 256\nsort.chained = 1");
        // Only a driver that never cuts loops short takes the column of a desktop GPU.
        let is_gpu = gpu.with_capabilities(gpu.capabilities().with_tuning(Tuning::of(DeviceKind::Desktop))).is_ok();
        let chained = "compact.threads=64, sort.chain=256, sort.looks=3, sort.polls=1024";
        let on_a_gpu = if is_gpu { chained } else { "compact.threads=64" };
        for (kind, changes) in [(DeviceKind::Software, "tiles.serial=256"), (DeviceKind::Other, on_a_gpu)] {
            let lent = lowered(gpu, |own| own.with_tuning(Tuning::of(kind))).with_profile(&profile).unwrap();
            assert_eq!(lent.capabilities(), gpu.capabilities().with_tuning(Tuning::of(kind).with(changes).unwrap()));
        }
    });
}
