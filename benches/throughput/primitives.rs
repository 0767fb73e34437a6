//! The cases of the built-in operations.

use anyhow::{Result, ensure};
use ashsift::{Buffer, Compact, FlagOffsets, Flags, Reduce, Scan, SegmentedLayout, SegmentedLayoutOutputs};
use bytemuck::Pod;

use crate::Build;
use crate::case::{Case, Setup, expect};
use crate::data::Kind;

const HALF: Kind = Kind::Flags { permille: 500 };
/// Segments are 20 elements long on average.
const STARTS: Kind = Kind::Flags { permille: 50 };

pub fn find(name: &str) -> Option<Build> {
    let plain: fn(Setup) -> Result<Case> = match name {
        "copy" => copy,
        "flag_offsets" => flag_offsets,
        "flag_offsets_bits" => flag_offsets_bits,
        "scan" => scan,
        "scan_f32" => scan_f32,
        "scan_segmented" => |setup| scan_segmented(setup, STARTS),
        "scan_segmented_long" => |setup| scan_segmented(setup, Kind::Flags { permille: 0 }),
        "scan_monotonic" => scan_monotonic,
        "scan_max" => scan_max,
        "reduce" => reduce,
        "reduce_min" => reduce_min,
        "segmented_layout" => segmented_layout,
        "compact_64_bytes" => |setup| compact::<[u32; 16]>(setup, HALF),
        _ => {
            if let Some(share) = name.strip_prefix("survivors_") {
                let kind = kept_share(share)?;
                return Some(Box::new(move |setup| survivors(setup, kind)));
            }
            let kind = kept_share(name.strip_prefix("compact_")?)?;
            return Some(Box::new(move |setup| compact::<u32>(setup, kind)));
        }
    };
    Some(Box::new(plain))
}

/// Parses `P` or `P_clustered`, a percentage.
fn kept_share(share: &str) -> Option<Kind> {
    let clustered = share.strip_suffix("_clustered");
    let permille = clustered.unwrap_or(share).parse::<u32>().ok().filter(|percent| *percent <= 100)? * 10;
    Some(if clustered.is_some() { Kind::ClusteredFlags { permille } } else { Kind::Flags { permille } })
}

fn exclusive_sums(values: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u32> {
    values.into_iter().scan(0u32, |sum, value| Some(std::mem::replace(sum, sum.wrapping_add(value))))
}

fn flagged<T: Copy>(values: &[T], flags: &[u32]) -> impl Iterator<Item = T> + Clone {
    values.iter().zip(flags).filter(|(_, flag)| **flag != 0).map(|(value, _)| *value)
}

fn expect_offsets(flags: impl Iterator<Item = u32> + Clone, offsets: &Buffer<u32>, count: &Buffer<u32>) -> Result<()> {
    expect(offsets, exclusive_sums(flags.clone()))?;
    expect(count, [flags.sum()]).map(drop)
}

fn copy(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((source, values), (target, copied)) = (setup.input::<u32>(Kind::Words, len)?, setup.output(len)?);
    setup.graph.copy(source, target)?;
    setup.finish(len * 8, move || expect(&copied, values.get().iter().copied()).map(drop))
}

fn flag_offsets(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((flags, host), offsets, count) = (setup.input::<u32>(HALF, len)?, setup.output(len)?, setup.output(1)?);
    setup.graph.add(FlagOffsets::new(flags, offsets.0, count.0))?;
    setup.finish(len * 8, move || expect_offsets(host.get().iter().copied(), &offsets.1, &count.1))
}

fn flag_offsets_bits(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((words, host), offsets, count) =
        (setup.input::<u32>(Kind::Words, len.div_ceil(32))?, setup.output(len)?, setup.output(1)?);
    setup.graph.add(FlagOffsets::new(Flags::packed(words, 0, len)?, offsets.0, count.0))?;
    setup.finish(len * 4 + len / 8, move || {
        let words = host.get::<u32>();
        expect_offsets((0..len).map(|bit| words[bit / 32] >> (bit % 32) & 1), &offsets.1, &count.1)
    })
}

fn scan(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (output, sums)) = (setup.input::<u32>(Kind::Words, len)?, setup.output(len)?);
    setup.graph.add(Scan::<u32>::sum(input, output))?;
    setup.finish(len * 8, move || expect(&sums, exclusive_sums(values.get().iter().copied())).map(drop))
}

fn scan_f32(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (output, sums)) = (setup.input::<f32>(Kind::Floats, len)?, setup.output::<f32>(len)?);
    setup.graph.add(Scan::<f32>::sum(input, output))?;
    setup.finish(len * 8, move || {
        // The sums wander about as far as the square root of their length, and rounding scales with that.
        let tolerance = 1e-5 * (len as f64).sqrt();
        let mut want = 0.0;
        for (index, (got, value)) in sums.read()?.into_iter().zip(values.get::<f32>()).enumerate() {
            ensure!((f64::from(got) - want).abs() <= tolerance, "element {index} is {got}, but should be {want}");
            want += f64::from(*value);
        }
        Ok(())
    })
}

fn scan_monotonic(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (output, sums)) = (setup.input::<f32>(Kind::Weights, len)?, setup.output::<f32>(len)?);
    setup.graph.add(Scan::<f32>::sum(input, output).inclusive().monotonic())?;
    setup.finish(len * 8, move || {
        let (mut want, mut last) = (0.0, 0.0);
        for (index, (got, value)) in sums.read()?.into_iter().zip(values.get::<f32>()).enumerate() {
            want += f64::from(*value);
            ensure!(
                got >= last && (f64::from(got) - want).abs() <= want * 1e-4,
                "element {index} is {got}, after {last}"
            );
            last = got;
        }
        Ok(())
    })
}

fn scan_max(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (output, maxima)) = (setup.input::<u32>(Kind::Words, len)?, setup.output(len)?);
    setup.graph.add(Scan::<u32>::max(input, output))?;
    let step = |most: &mut u32, value: &u32| Some(std::mem::replace(most, *value.max(most)));
    setup.finish(len * 8, move || expect(&maxima, values.get().iter().scan(0, step)).map(drop))
}

fn scan_segmented(mut setup: Setup, kind: Kind) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (flags, starts)) = (setup.input::<u32>(Kind::Words, len)?, setup.input::<u32>(kind, len)?);
    let (output, sums) = setup.output(len)?;
    setup.graph.add(Scan::<u32>::sum(input, output).segmented(flags))?;
    setup.finish(len * 12, move || {
        let step = |sum: &mut u32, (value, start): (&u32, &u32)| {
            let before = if *start == 0 { *sum } else { 0 };
            *sum = before.wrapping_add(*value);
            Some(before)
        };
        expect(&sums, values.get().iter().zip(starts.get()).scan(0, step)).map(drop)
    })
}

fn reduce(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (result, sum)) = (setup.input::<u32>(Kind::Words, len)?, setup.output(1)?);
    setup.graph.add(Reduce::<u32>::sum(input, result))?;
    setup.finish(len * 4, move || expect(&sum, [values.get().iter().copied().fold(0, u32::wrapping_add)]).map(drop))
}

fn reduce_min(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (result, least)) = (setup.input::<u32>(Kind::Words, len)?, setup.output(1)?);
    setup.graph.add(Reduce::<u32>::min(input, result))?;
    setup.finish(len * 4, move || expect(&least, values.get().iter().copied().min()).map(drop))
}

/// The input takes as many bytes whatever `T` is, so there are fewer of a larger one.
fn compact<T: Pod + PartialEq + std::fmt::Debug>(mut setup: Setup, kind: Kind) -> Result<Case> {
    let len = setup.len * 4 / size_of::<T>();
    let ((input, values), (flags, keep)) = (setup.input::<T>(Kind::Words, len)?, setup.input::<u32>(kind, len)?);
    let ((output, kept), count) = (setup.output::<T>(len)?, setup.output(1)?);
    setup.graph.add(Compact::new::<T>(input, flags, output, count.0))?;
    // Only the kept elements have to be read.
    let moved = keep.get::<u32>().iter().sum::<u32>() as usize * size_of::<T>();
    setup.finish(len * 4 + moved * 2, move || {
        let want = flagged(values.get::<T>(), keep.get());
        expect(&count.1, [expect(&kept, want)? as u32]).map(drop)
    })
}

/// Compacts, then scans and reduces under the count.
fn survivors(mut setup: Setup, kind: Kind) -> Result<Case> {
    let len = setup.len;
    let ((input, values), (flags, keep)) = (setup.input::<u32>(Kind::Words, len)?, setup.input::<u32>(kind, len)?);
    let ((output, sums), (result, total)) = (setup.output(len)?, setup.output(1)?);
    let (kept, count) = (setup.graph.transient::<u32>("kept", len)?, setup.graph.transient("count", 1)?);
    setup.graph.add(Compact::new(input, flags, &kept, &count))?;
    setup.graph.add(Scan::sum(kept.limited_by(&count)?, output))?;
    setup.graph.add(Reduce::sum(kept.limited_by(&count)?, result))?;
    let moved = keep.get::<u32>().iter().sum::<u32>() as usize * 4;
    setup.finish(len * 4 + moved * 2, move || {
        let kept = flagged(values.get::<u32>(), keep.get());
        expect(&sums, exclusive_sums(kept.clone()))?;
        expect(&total, [kept.fold(0, u32::wrapping_add)]).map(drop)
    })
}

fn segmented_layout(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let (values, elements) = (setup.input::<u32>(HALF, len)?, setup.input::<u32>(Kind::Flags { permille: 900 }, len)?);
    let starts = setup.input::<u32>(STARTS, len)?;
    ensure!(starts.1.get::<u32>()[0] == 0, "the check below takes the first slot to have no start flag");
    let (mut views, mut buffers) = (Vec::new(), Vec::new());
    for len in [len, len, len, len + 1, 1, 1, 1] {
        let (view, buffer) = setup.output::<u32>(len)?;
        views.push(view);
        buffers.push(buffer);
    }
    let view = |index: usize| views[index].clone();
    let outputs = SegmentedLayoutOutputs {
        value_offsets: view(0),
        element_offsets: view(1),
        segment_indices: view(2),
        segment_offsets: view(3),
        value_count: view(4),
        element_count: view(5),
        segment_count: view(6),
    };
    setup.graph.add(SegmentedLayout::new(values.0, elements.0, starts.0, outputs))?;

    let segments = starts.1.get::<u32>().iter().sum::<u32>() + 1;
    setup.finish(len * 24 + segments as usize * 4, move || {
        let [values, elements, starts] =
            [&values.1, &elements.1, &starts.1].map(|host| host.get::<u32>().iter().copied());
        expect_offsets(values, &buffers[0], &buffers[4])?;
        expect_offsets(elements.clone(), &buffers[1], &buffers[5])?;
        expect(&buffers[2], exclusive_sums(starts.clone()).zip(starts.clone()).map(|(before, own)| before + own))?;
        let at_starts =
            exclusive_sums(elements.clone()).zip(starts).filter(|(_, start)| *start != 0).map(|(offset, _)| offset);
        expect(&buffers[3], [0].into_iter().chain(at_starts).chain([elements.sum()]))?;
        expect(&buffers[6], [segments]).map(drop)
    })
}
