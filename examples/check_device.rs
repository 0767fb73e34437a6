//! Runs every operation against the CPU on whatever GPU is there, and prints a report to paste into
//! a bug report. It needs no validation layer. `ASHSIFT_DEVICE` chooses another device.

use std::ffi::CStr;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{panic, thread};

use anyhow::{Result, ensure};
use ashsift::raw::ash::{khr, vk};
use ashsift::{Gpu, HeadlessOptions};
use ashsift_support::cases::{CASES, Case, Setup};
use ashsift_support::rig::{Cut, Rig};

/// A length, and whether the views are misaligned chunks.
type Shape = (usize, bool);

/// On a GPU, these lengths take one dispatch, two passes and the single-pass scan.
const SHAPES: [Shape; 5] = [(1000, false), (1000, true), (70_001, false), (70_001, true), (2_200_003, false)];

fn main() -> ExitCode {
    if std::env::args_os().len() > 1 {
        eprintln!("Usage: check_device\nIt takes no arguments. ASHSIFT_DEVICE chooses the device.");
        return ExitCode::from(2);
    }
    // The rig panics on a mismatch, and the report has the message.
    panic::set_hook(Box::new(|_| {}));
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let (gpu, mut out) = (Gpu::headless_with(&HeadlessOptions::new().poison_scratch(true))?, io::stdout());
    let (system, processor) = (std::env::consts::OS, std::env::consts::ARCH);
    writeln!(out, "ashsift: {} on {system} {processor}", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "device:  {}\n{}\n", gpu.name(), describe_driver(&gpu)?)?;
    report(&gpu, CASES, &SHAPES, &mut out)
}

fn describe_driver(gpu: &Gpu) -> Result<String> {
    let handles = gpu.raw_handles();
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    // SAFETY: the instance is for Vulkan 1.1, and the device is asked only for what it lists.
    unsafe {
        let extensions = handles.instance.enumerate_device_extension_properties(handles.physical_device)?;
        if extensions.iter().any(|listed| listed.extension_name_as_c_str() == Ok(khr::driver_properties::NAME)) {
            chain = chain.push_next(&mut driver);
        }
        handles.instance.get_physical_device_properties2(handles.physical_device, &mut chain);
    }
    let vk::PhysicalDeviceProperties { api_version, driver_version, vendor_id, device_id, .. } = chain.properties;
    let [name, info] = [driver.driver_name_as_c_str()?, driver.driver_info_as_c_str()?].map(CStr::to_string_lossy);
    Ok(format!(
        "driver:  {name} {info} ({driver_version:#x}, for {vendor_id:04x}:{device_id:04x})\nVulkan:  {}.{}, with subgroups of {}",
        vk::api_version_major(api_version),
        vk::api_version_minor(api_version),
        subgroups.subgroup_size
    ))
}

fn report(gpu: &Gpu, cases: &[(&str, Case)], shapes: &[Shape], out: &mut dyn Write) -> Result<()> {
    let mut failures = 0;
    for (name, case) in cases {
        // The name goes first, so that it shows where a driver crashes or hangs.
        write!(out, "{name:32}")?;
        out.flush()?;
        match check(gpu, *case, shapes) {
            Ok(()) => writeln!(out, "ok")?,
            Err(reason) => {
                failures += 1;
                writeln!(out, "FAILED {reason}")?;
            }
        }
    }
    ensure!(failures == 0, "{failures} of {} checks failed", cases.len());
    Ok(writeln!(out, "\nAll {} checks agree with the CPU.", cases.len())?)
}

/// Tries a case in each shape, side by side: most of the time goes to the CPU's result and to compiling.
fn check(gpu: &Gpu, case: Case, shapes: &[Shape]) -> Result<(), String> {
    let run = |(len, is_chunked): Shape| {
        let cut =
            if is_chunked { Cut { at: vec![len / 3], misalignment: 1, separate_imports: true } } else { Cut::WHOLE };
        let mut setup = Setup { rig: Rig::new(gpu), len, cut };
        case(&mut setup).map(|()| drop(setup.rig.run()))
    };
    let outcomes = thread::scope(|scope| {
        let threads: Vec<_> = shapes.iter().map(|&shape| scope.spawn(move || run(shape))).collect();
        Vec::from_iter(threads.into_iter().map(|thread| thread.join()))
    });
    for (&(len, is_chunked), outcome) in shapes.iter().zip(outcomes) {
        let reason = match outcome {
            Ok(Ok(())) => continue,
            Ok(Err(error)) => error.to_string(),
            Err(panic) => panic.downcast().map_or_else(|_| "a panic".into(), |message| *message),
        };
        return Err(format!("on {len} elements, {}: {reason}", if is_chunked { "in chunks" } else { "whole" }));
    }
    Ok(())
}

#[test]
fn a_mismatch_is_reported_with_its_place_and_the_other_checks_still_run() {
    let wrong: Case = |setup| {
        let filled = setup.rig.output("filled", setup.len, &setup.cut);
        setup.rig.expect("filled", &[1u32, 1, 2]);
        setup.rig.graph.fill(filled, 1u32)
    };
    ashsift_support::with_gpu(|gpu| {
        let mut out = Vec::new();
        let error = report(gpu, &[("wrong", wrong), CASES[0]], &[(3, false)], &mut out).unwrap_err();
        assert_eq!(error.to_string(), "1 of 2 checks failed");
        let out = String::from_utf8(out).unwrap();
        assert!(out.contains("FAILED on 3 elements, whole") && out.contains("from element 2"), "{out}");
        assert!(out.ends_with(" ok\n"), "{out}");
    });
}
