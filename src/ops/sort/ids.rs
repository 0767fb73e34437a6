//! Sorts by ids below a bound, and drops the others, for Partition.

use super::order::Order;
use super::passes::{Moved, Passes, Spans};
use crate::error::Result;
use crate::graph::glsl::sort::field::RADIX;
use crate::graph::{Clearing, Elements, Extent, Graph, Range, View, Written};
use crate::ops::columns::Column;
use crate::ops::gather::gather;
use crate::ops::key::KeyType;
use crate::ops::operator::Operator;
use crate::ops::{KeyRanges, Scan};

/// Moves the columns, and gives the words that hold where each bucket starts and the last ends.
pub(in crate::ops) fn by_ids(
    graph: &mut Graph,
    (ids, extent): (&Elements, Extent),
    buckets: u32,
    columns: &[Column],
) -> Result<Range> {
    let starts = graph.scratch("starts", buckets + 1)?;
    let kept = Written { extent: Extent { limit: Some(starts.words(buckets, 1)), ..extent }, start: None };
    let is_one_pass = buckets <= RADIX && !graph.tuning().is_serial();
    // Where there are several passes, dropped ids go last, as one more bucket.
    let bits = if is_one_pass { 8 } else { (buckets.ilog2() + 1).max(9) };
    let order = Order {
        key: KeyType::of::<u32>(),
        descending: false,
        low_bit: 0,
        bits,
        has_keys: !is_one_pass,
        has_values: true,
        last_id: Some(buckets - 1),
    };
    let passes = Passes { order, extent, written: Written { extent, start: None }, segments: None };
    if let ([only], true) = (columns, is_one_pass)
        && only.output.width() == 1
    {
        return passes.in_one_pass(graph, ids, only, (starts, kept)).map(|()| starts);
    }

    let indices = graph.transient_elements("order", 4, extent.len, Clearing::Never)?;
    if is_one_pass {
        passes.in_one_pass(graph, ids, &Column { input: None, output: indices.clone() }, (starts, kept))?;
    } else {
        let sorted = graph.scratch_like("sorted", ids, extent.len)?;
        passes.add_to(
            graph,
            Moved { input: Some(ids), output: Some(&sorted) },
            Some(Moved { input: None, output: Some(&indices) }),
        )?;
        graph.add(KeyRanges::new(
            View::from_elements(Elements { limit: extent.limit, ..sorted }),
            View::of_words(starts),
        ))?;
    }
    for Column { input, output } in columns {
        match input {
            Some(input) => gather(graph, (input, extent), &indices, (output, kept)),
            None => graph.copy_elements(&indices, output, kept.extent, None),
        }?;
    }
    Ok(starts)
}

impl Passes {
    fn in_one_pass(
        &self,
        graph: &mut Graph,
        ids: &Elements,
        column: &Column,
        (starts, kept): (Range, Written),
    ) -> Result<()> {
        let keys = Spans { input: graph.in_one_span(ids, self.extent, false)?.whole(), output: None };
        let input = column.input.as_ref().map(|input| graph.in_one_span(input, self.extent, false)).transpose()?;
        graph.through_one_span(Some(&column.output), kept, |graph, output| {
            let values =
                Spans { input: input.and_then(|input| input.whole()), output: output.and_then(Elements::whole) };
            let (counts, buckets) = (self.one_digit(graph, keys, values)?, (starts.bytes / 4) as u32 - 1);
            let scan = Scan::of_scratch(Operator::COUNT, counts.words(0, buckets), starts.words(0, buckets));
            graph.add(scan.with_total(View::of_words(starts.words(buckets, 1))))
        })
    }
}
