//! The grouping operations on the CPU, written to be plainly right.

use crate::keys::Key;

/// The counts of `values`, each of which `bin_of` puts in a bin or in none.
pub fn histogram<T: Copy>(values: &[T], bins: usize, bin_of: impl Fn(T) -> Option<usize>) -> Vec<u32> {
    let mut counts = vec![0; bins];
    values.iter().filter_map(|value| bin_of(*value)).for_each(|bin| counts[bin] += 1);
    counts
}

pub fn bin_among<K: Key>(edges: &[K], value: K) -> Option<usize> {
    let is_within = edges[0] <= value && value <= edges[edges.len() - 1];
    is_within.then(|| edges.partition_point(|edge| *edge <= value).min(edges.len() - 1) - 1)
}

pub fn even_edges(low: f32, high: f32, bins: usize) -> Vec<f32> {
    let edge = |at: usize| (f64::from(low) + (f64::from(high) - f64::from(low)) * at as f64 / bins as f64) as f32;
    (0..bins).map(edge).chain([high]).collect()
}

/// Where each run starts, and where the last ends.
pub fn run_offsets<K: Key>(keys: &[K]) -> Vec<u32> {
    let is_head = |at: &usize| *at == 0 || keys[at - 1].order(keys[*at], false).is_ne();
    (0..keys.len()).filter(is_head).chain([keys.len()]).map(|at| at as u32).collect()
}

pub fn segment_results<T: Copy>(values: &[T], offsets: &[u32], identity: T, combine: fn(T, T) -> T) -> Vec<T> {
    let segment = |ends: &[u32]| values[ends[0] as usize..ends[1] as usize].iter().copied().fold(identity, combine);
    offsets.windows(2).map(segment).collect()
}

pub fn arg_best<K: Key>(values: &[K], greatest: bool) -> u32 {
    let numbers = (0..).zip(values).filter(|(_, value)| !value.is_nan());
    numbers.min_by(|a, b| a.1.order(*b.1, greatest)).map_or(u32::MAX, |best| best.0)
}

/// The indices of the ids that have a bucket, by bucket, and the buckets' offsets.
pub fn partition(ids: &[u32], buckets: usize) -> (Vec<u32>, Vec<u32>) {
    let mut lists = vec![Vec::new(); buckets];
    (0..).zip(ids).for_each(|(index, &id)| lists.get_mut(id as usize).into_iter().for_each(|list| list.push(index)));
    let ends = lists.iter().scan(0, |end, list| {
        *end += list.len() as u32;
        Some(*end)
    });
    (lists.concat(), [0].into_iter().chain(ends).collect())
}

/// The first `room` sources and ranks.
pub fn expand(counts: &[u32], room: usize) -> (Vec<u32>, Vec<u32>) {
    (0..).zip(counts).flat_map(|(source, &count)| (0..count).map(move |rank| (source, rank))).take(room).unzip()
}
