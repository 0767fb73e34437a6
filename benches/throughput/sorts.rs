//! The cases of Sort and TopK.

use anyhow::{Result, ensure};
use ashsift::{Sort, TopK};
use ashsift_support::keys::Key;

use crate::Build;
use crate::case::{Case, Setup, expect};
use crate::data::Kind;

const TOP: usize = 1024;

pub fn find(name: &str) -> Option<Build> {
    let build: fn(Setup) -> Result<Case> = match name {
        "sort" => |setup| keys::<u32>(setup, Kind::Words, Way::Plain),
        "sort_f32" => |setup| keys::<f32>(setup, Kind::Floats, Way::Plain),
        "sort_f32_bits" => |setup| keys::<u32>(setup, Kind::Floats, Way::Plain),
        "sort_descending" => |setup| keys::<u32>(setup, Kind::Words, Way::Descending),
        "sort_equal" => |setup| keys::<u32>(setup, Kind::Flags { permille: 0 }, Way::Plain),
        "sort_sorted" => |setup| keys::<u32>(setup, Kind::Indices, Way::Plain),
        "sort_reversed" => |setup| keys::<u32>(setup, Kind::Indices, Way::Descending),
        "sort_16_bits" => |setup| keys::<u32>(setup, Kind::Words, Way::LowBits),
        "sort_limited" => |setup| keys::<u32>(setup, Kind::Words, Way::Hundredth),
        "sort_segmented_20" => |setup| keys::<u32>(setup, Kind::Words, Way::Segments(|word| word % 41)),
        "sort_segmented_1000" => |setup| keys::<u32>(setup, Kind::Words, Way::Segments(|word| 500 + word % 1001)),
        "sort_segmented_mixed" => {
            |setup| keys::<u32>(setup, Kind::Words, Way::Segments(|word| word >> (14 + word % 18)))
        }
        "sort_pairs" => |setup| pairs::<u32>(setup, Kind::Words),
        "sort_u64_pairs" => |setup| pairs::<u64>(setup, Kind::Longs),
        "top_k" => |setup| top_k(setup, Kind::Words),
        "top_k_equal" => |setup| top_k(setup, Kind::Flags { permille: 0 }),
        _ => return None,
    };
    Some(Box::new(build))
}

#[derive(Clone, Copy)]
enum Way {
    Plain,
    Descending,
    LowBits,
    /// So many are within the GPU-side length.
    Hundredth,
    /// Each one's length, from a random word.
    Segments(fn(u32) -> u32),
}

/// The same as `benches/cub/throughput.cu` makes.
pub fn offsets(len: usize, length: fn(u32) -> u32) -> Vec<u32> {
    let mut state = 6u64;
    let next = |&end: &u32| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (end < len as u32).then(|| (end + length((state >> 32) as u32)).min(len as u32))
    };
    std::iter::successors(Some(0), next).collect()
}

fn keys<K: Key>(mut setup: Setup, kind: Kind, way: Way) -> Result<Case> {
    let len = setup.len;
    let ((mut input, keys), (output, sorted)) = (setup.input::<K>(kind, len)?, setup.output::<K>(len)?);
    let live = if let Way::Hundredth = way { len / 100 } else { len };
    if live < len {
        input = input.limited_by(setup.upload(&[live as u32])?)?;
    }
    let ends = if let Way::Segments(length) = way { offsets(len, length) } else { vec![0, live as u32] };
    let sort = Sort::new(input, output);
    let sort = match way {
        Way::Plain | Way::Hundredth => sort,
        Way::Descending => sort.descending(),
        Way::LowBits => sort.bits(0..16),
        Way::Segments(_) => sort.within(setup.upload(&ends)?),
    };
    setup.graph.add(sort)?;
    setup.finish(live * 8, move || {
        // Sorting on the CPU would take too long, so this checks the order, and a sum of hashes.
        let hash =
            |keys: &[K]| keys.iter().fold(0, |sum, key| fastrand::Rng::with_seed(key.bits()).u64(..).wrapping_add(sum));
        let in_order = |a: &K, b: &K| match way {
            Way::LowBits => a.bits() as u16 <= b.bits() as u16,
            _ => a.order(*b, matches!(way, Way::Descending)).is_le(),
        };
        let (keys, sorted) = (keys.get::<K>(), sorted.read()?);
        ends.windows(2).map(|ends| ends[0] as usize..ends[1] as usize).try_for_each(|own| {
            ensure!(sorted[own.clone()].is_sorted_by(in_order), "the keys {own:?} are out of order");
            ensure!(hash(&sorted[own.clone()]) == hash(&keys[own.clone()]), "the keys {own:?} have changed");
            Ok(())
        })
    })
}

/// The values are the keys' indices, by which the result can be checked.
fn pairs<K: Key>(mut setup: Setup, kind: Kind) -> Result<Case> {
    let len = setup.len;
    let ((input, keys), (values, _)) = (setup.input::<K>(kind, len)?, setup.input::<u32>(Kind::Indices, len)?);
    let (sorted, moved) = (setup.output::<K>(len)?, setup.output::<u32>(len)?);
    setup.graph.add(Sort::new(input, sorted.0).with_column(values, moved.0))?;
    let first = setup.first_word();
    setup.finish(len * 2 * (size_of::<K>() + 4), move || {
        let (keys, sorted, moved) = (keys.to_vec::<K>(), sorted.1.read()?, moved.1.read()?);
        ensure!(sorted.iter().zip(&moved).is_sorted_by(|a, b| a < b), "the pairs are out of order");
        let belongs = |(key, &value): (&K, &u32)| keys.get((value as usize).wrapping_sub(first)) == Some(key);
        ensure!(sorted.iter().zip(&moved).all(belongs), "a value has left its key");
        Ok(())
    })
}

fn top_k(mut setup: Setup, kind: Kind) -> Result<Case> {
    let (len, k) = (setup.len, TOP.min(setup.len));
    let ((input, keys), top, count) = (setup.input::<u32>(kind, len)?, setup.output(k)?, setup.output(1)?);
    setup.graph.add(TopK::smallest(input, k, top.0, count.0))?;
    setup.finish(len * 4, move || {
        let mut keys = keys.to_vec::<u32>();
        keys.select_nth_unstable(k - 1).0.sort_unstable();
        expect(&count.1, [expect(&top.1, keys.into_iter().take(k))? as u32]).map(drop)
    })
}
