//! The operations on the CPU, written to be plainly right.

/// The offsets and the count.
pub fn flag_offsets(flags: &[u32], start: u32) -> (Vec<u32>, u32) {
    scan(flags, None, false, start, u32::wrapping_add)
}

/// The results and the total.
pub fn scan<T: Copy>(
    values: &[T],
    starts: Option<&[u32]>,
    inclusive: bool,
    identity: T,
    combine: impl Fn(T, T) -> T,
) -> (Vec<T>, T) {
    let mut results = Vec::with_capacity(values.len());
    let mut running = identity;
    for (index, &value) in values.iter().enumerate() {
        let before = if starts.is_some_and(|starts| starts[index] != 0) { identity } else { running };
        running = combine(before, value);
        results.push(if inclusive { running } else { before });
    }
    (results, running)
}

pub fn compact<T: Copy>(values: &[T], flags: &[u32]) -> Vec<T> {
    values.iter().zip(flags).filter(|(_, flag)| **flag != 0).map(|(value, _)| *value).collect()
}

/// The segment indices and the segment offsets. With `implicit_first`, as in `SegmentedLayout`.
pub fn segments(element_flags: &[u32], starts: &[u32], implicit_first: bool) -> (Vec<u32>, Vec<u32>) {
    let (element_offsets, elements) = flag_offsets(element_flags, 0);
    let is_start = |(slot, flag): (usize, &u32)| u32::from(*flag != 0 && (slot > 0 || !implicit_first));
    let starts = &starts.iter().enumerate().map(is_start).collect::<Vec<_>>();
    let (indices, _) = scan(starts, None, implicit_first, 0, u32::wrapping_add);
    let mut offsets = if implicit_first && !starts.is_empty() { vec![0] } else { vec![] };
    offsets.extend(compact(&element_offsets, starts));
    offsets.push(elements);
    (indices, offsets)
}

/// Flags as bits from `bit_offset` on. The bits around them are set, to be ignored.
pub fn pack(flags: &[u32], bit_offset: usize) -> Vec<u32> {
    let mut words = vec![u32::MAX; (bit_offset + flags.len()).div_ceil(32)];
    for (bit, _) in (bit_offset..).zip(flags).filter(|(_, flag)| **flag == 0) {
        words[bit / 32] &= !(1 << (bit % 32));
    }
    words
}
