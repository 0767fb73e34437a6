//! Every value that a profile allows gives the CPU's results.

use ashsift::unstable::DeviceKind::{self, Other, Software, Tiny};
use ashsift::unstable::{PROFILE_SETTINGS, Tuning};
use ashsift::{Result, Scan};

use crate::support::cases::{CASES, Case, Setup};
use crate::support::rig::{Cut, Rig};
use crate::support::{lowered, with_gpu};

const LIMITED: &str = "Scan under a GPU-side length";

/// Settings, the column that they change, cases that use them, and a length at which their values take different ways.
/// The tiny column brings a threshold within reach. A row with a setting for chunks has two.
const ROWS: [(&str, DeviceKind, &[&str], usize); 17] = [
    ("copy.words chunks.tiles", Other, &["fill and copy"], 70_001),
    ("chunks.tiles scan.backwards scan.flat_tiles", Tiny, &["Scan of u32 sums"], 300_007),
    ("limited.direct_groups", Tiny, &[LIMITED], 200_003),
    ("scan.threads", Other, &["Scan of u32 sums"], 600_011),
    ("compact.threads", Tiny, &["Compact"], 70_001),
    ("flags.one_pass_tiles", Other, &["FlagOffsets"], 2_200_003),
    ("reduce.groups reduce.one_pass_tiles", Other, &["Reduce of u32 sums"], 8_400_007),
    ("sort.chained sort.groups sort.count_groups sort.keys", Other, &["Sort of u32"], 550_007),
    ("sort.pairs", Other, &["Sort of f32"], 70_001),
    ("sort.wide_keys sort.short_threads", Other, &["Sort of u64"], 70_001),
    ("sort.wide_keys sort.short_threads", Other, &["Sort of u64"], 1_501),
    ("top_k.groups", Tiny, &["TopK of f32"], 200_003),
    ("histogram.threads histogram.groups", Other, &["Histogram", "ArgMin and ArgMax"], 1_100_003),
    ("runs.flat_tiles", Tiny, &["RunLengths"], 100_003),
    ("partition.threads partition.flat_tiles", Other, &["Partition in 3"], 1_100_003),
    ("expand.threads", Other, &["Expand"], 70_001),
    ("cpu.copy_words cpu.tile cpu.sort_keys", Software, &["fill and copy", "Compact", "Sort of u32"], 70_001),
];

fn limited_scan(setup: &mut Setup) -> Result<()> {
    let (rig, live) = (&mut setup.rig, setup.len as u32 / 3);
    let ones =
        rig.input("ones", &vec![1u32; setup.len], &Cut::WHOLE).limited_by(rig.input("live", &[live], &Cut::WHOLE))?;
    let sums = rig.output("sums", setup.len, &Cut::WHOLE);
    rig.expect("sums", &Vec::from_iter(0..live));
    rig.graph.add(Scan::sum(ones, sums))
}

#[test]
fn every_setting_has_a_row() {
    for setting in PROFILE_SETTINGS {
        assert!(ROWS.iter().any(|row| row.0.split(' ').any(|name| name == setting.name)), "{}", setting.name);
    }
}

#[test]
fn every_value_for_sorting_gives_right_results() {
    check_rows(|names| names.contains("sort") || names.contains("top_k"));
}

#[test]
fn every_other_value_gives_right_results() {
    check_rows(|names| !names.contains("sort") && !names.contains("top_k"));
}

/// Compiling takes most of the time, so two tests share it.
fn check_rows(is_wanted: fn(&str) -> bool) {
    with_gpu(|gpu| {
        for (names, kind, cases, len) in ROWS.into_iter().filter(|row| is_wanted(row.0)) {
            let settings = || PROFILE_SETTINGS.iter().filter(|own| names.split(' ').any(|name| name == own.name));
            let cut = if names.contains("chunks") { Cut::of_lengths(&[len / 3, len - len / 3]) } else { Cut::WHOLE };
            for nth in 0..settings().map(|own| own.values.len()).max().unwrap() {
                let mut tuning = Tuning::of(kind);
                settings().for_each(|own| (own.set)(&mut tuning, own.values[nth % own.values.len()]));
                let gpu = lowered(gpu, |own| own.with_tuning(tuning));
                for &name in cases {
                    println!("{name}, with value {nth} of {names}");
                    let (_, case) =
                        CASES.iter().chain(&[(LIMITED, limited_scan as Case)]).find(|own| own.0 == name).unwrap();
                    let mut setup = Setup { rig: Rig::new(&gpu), len, cut: cut.clone() };
                    case(&mut setup).unwrap();
                    setup.rig.run();
                }
            }
        }
    });
}
