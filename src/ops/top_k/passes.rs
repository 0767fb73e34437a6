//! Finds where the first `k` keys end.

use crate::error::Result;
use crate::graph::glsl::top_k::narrow::{self, RECORD_WORDS, RUN};
use crate::graph::{Elements, Extent, Flags, Graph, Launch, Piece, Range, Spread, Tiling};
use crate::ops::key::KeyType;
use crate::ops::operator::Operator;

/// Flags for the keys that come before the `k`-th, and for those that equal it.
pub(super) fn find_cut(
    graph: &mut Graph,
    key: KeyType,
    descending: bool,
    (keys, extent): (&Elements, Extent),
    k: u32,
) -> Result<[Flags; 2]> {
    let (threads, levels) = (graph.tuning().top_k.threads, key.bits() / 8);
    let tiling = Tiling::new(graph, &[keys], extent, threads * RUN)?;
    // A word for each run of each piece.
    let [least, before, equal] = ["least", "before", "equal"].map(|name| graph.scratch(name, tiling.tiles() * threads));
    let (least, masks) = (least?, [before?, equal?]);
    let of = |words: Range, piece: &Piece| words.words(piece.first_tile * threads, piece.len.div_ceil(RUN));
    let records = graph.zeroed_scratch("records", u64::from(levels * RECORD_WORDS) * 4)?;
    let record = |level: u32| (level < levels).then(|| records.words(level * RECORD_WORDS, RECORD_WORDS));

    let launches = tiling.launches(graph, Spread::EVEN)?;
    for level in 0..=levels {
        let call = |Launch { piece, .. }: &Launch| narrow::Call {
            keys: piece.of(keys),
            earlier: level.checked_sub(1).and_then(record),
            record: record(level),
            least: Some(of(least, piece)),
            before: (level == levels).then(|| of(masks[0], piece)),
            equal: (level == levels).then(|| of(masks[1], piece)),
            level,
            // There is always a first key to find, even if none is kept.
            k: k.max(1),
            descending,
        };
        let variant = narrow::Variant { threads, key, operator: Operator::COUNT };
        graph.add_pass(&format!("level {level}"), variant, launches.iter().map(|launch| (*launch, call(launch))))?;
    }
    Ok(masks.map(|mask| {
        let runs = tiling.pieces.iter().map(|piece| (mask.resource, of(mask, piece).offset * 8, piece.len));
        Flags { elements: Elements { limit: extent.limit, ..Elements::from_runs(1, runs) } }
    }))
}
