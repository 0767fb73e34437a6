//! Runs reference cases through the public API:
//! `ASHSIFT_CASES=DIR cargo test --test conformance -- --ignored`.
//!
//! Every `.json` file under `DIR` is an array of cases, each with a `name` and an `op`.

mod keyed;
mod primitives;
#[cfg(feature = "shaderc")]
mod tables;

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use ashsift::Gpu;
use ashsift_support as support;
use serde_json::Value;

fn cases_under(folder: &Path) -> Vec<Value> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut cases = Vec::new();
    for path in paths {
        if path.is_dir() {
            cases.extend(cases_under(&path));
        } else if path.extension().is_some_and(|extension| extension == "json") {
            let parsed: Result<Vec<Value>, _> = serde_json::from_slice(&fs::read(&path).unwrap());
            cases.extend(parsed.unwrap_or_else(|error| panic!("{} is no array of cases: {error}", path.display())));
        }
    }
    cases
}

/// Panics if the case fails.
fn run(gpu: &Gpu, case: &Value) {
    match case["op"].as_str() {
        #[cfg(feature = "shaderc")]
        Some("table") => tables::run(gpu, case),
        _ if keyed::run(gpu, case) => {}
        _ => primitives::run(gpu, case),
    }
    assert_eq!(gpu.validation_log().unwrap().take(), Vec::<String>::new());
}

#[test]
#[ignore = "needs ASHSIFT_CASES"]
fn every_case_passes() {
    let folder = std::env::var_os("ASHSIFT_CASES").expect("set ASHSIFT_CASES to a folder of cases");
    let cases = cases_under(Path::new(&folder));
    assert!(!cases.is_empty(), "there is no case under {}", folder.display());

    support::with_gpu(|gpu| {
        let fails = |case: &&Value| {
            catch_unwind(AssertUnwindSafe(|| run(gpu, case)))
                .inspect_err(|_| eprintln!("FAILED: {}\n", case["name"]))
                .is_err()
        };
        let failed: Vec<_> = cases.iter().filter(fails).map(|case| case["name"].to_string()).collect();
        println!("cases: {} passed, {} failed", cases.len() - failed.len(), failed.len());
        assert!(failed.is_empty(), "these cases failed: {}", failed.join(", "));
    });
}
