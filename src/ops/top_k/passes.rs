//! Finds where the first `k` keys end, and collects them.

use crate::error::Result;
use crate::graph::glsl::top_k::collect;
use crate::graph::glsl::top_k::narrow::{self, MOST_RUNS, RECORD_WORDS, RUN};
use crate::graph::{Elements, Extent, Graph, Launch, Piece, Range, Spread, Tiling};
use crate::ops::key::KeyType;
use crate::ops::operator::Operator;
use crate::ops::scan::Scan;

/// A selection whose arguments have been checked.
pub(super) struct Passes<'a> {
    pub key: KeyType,
    pub descending: bool,
    pub keys: &'a Elements,
    pub extent: Extent,
    pub k: u32,
}

impl Passes<'_> {
    /// Writes the first `k` keys to `top` and their indices to `indices`. Equal keys are in order, and no others.
    pub fn collect(&self, graph: &mut Graph, [top, indices]: [&Elements; 2], count: Range) -> Result<()> {
        let (&Self { key, descending, keys, extent, k }, tuning) = (self, graph.tuning().top_k);
        let (threads, levels) = (tuning.threads, key.bits() / 8);
        let runs = (extent.len / (threads * RUN) / tuning.groups).clamp(1, MOST_RUNS);
        let tiling = Tiling::new(graph, &[keys], extent, threads * runs * RUN)?;
        let (tiles, launches) = (tiling.tiles(), tiling.launches(graph, Spread::EVEN)?);

        // A word for each run of each piece.
        let mut words = |name| graph.scratch(name, tiles * threads * runs);
        let (least, before, equal) = (words("least")?, words("before")?, words("equal")?);
        let of =
            |words: Range, piece: &Piece| Some(words.words(piece.first_tile * threads * runs, piece.len.div_ceil(RUN)));
        let records = graph.zeroed_scratch("records", u64::from(levels * RECORD_WORDS) * 4)?;
        let record = |level: u32| (level < levels).then(|| records.words(level * RECORD_WORDS, RECORD_WORDS));
        let counts = graph.zeroed_scratch("counts", u64::from(tiles) * 8)?;

        for level in 0..=levels {
            let is_last = level == levels;
            let call = |Launch { piece, .. }: &Launch| narrow::Call {
                keys: piece.of(keys),
                earlier: level.checked_sub(1).and_then(record),
                record: record(level),
                least: of(least, piece),
                before: of(before, piece).filter(|_| is_last),
                equal: of(equal, piece).filter(|_| is_last),
                counts: is_last.then_some(counts),
                level,
                // There is always a first key to find, even if none is kept.
                k: k.max(1),
                runs,
                first_tile: piece.first_tile,
                tiles,
                descending,
            };
            let variant = narrow::Variant { threads, key, operator: Operator::COUNT };
            graph.add_pass(
                &format!("level {level}"),
                variant,
                launches.iter().map(|launch| (*launch, call(launch))),
            )?;
        }

        graph.add(Scan::of_scratch(Operator::COUNT, counts, counts))?;
        let call = |Launch { piece, .. }: &Launch| collect::Call {
            keys: piece.of(keys),
            before: of(before, piece),
            equal: of(equal, piece),
            starts: Some(counts),
            top: top.whole(),
            indices: indices.whole(),
            count: (piece.index == 0).then_some(count),
            k,
            runs,
            first_tile: piece.first_tile,
            tiles,
        };
        let variant = collect::Variant { threads, key, operator: Operator::COUNT };
        graph.add_pass("collect", variant, launches.iter().map(|launch| (*launch, call(launch))))
    }
}
