//! One pass packs what belongs to each tile's runs, and one for each output moves that to its place.

use crate::error::Result;
use crate::graph::glsl::runs::{find, place};
use crate::graph::{Arguments, Elements, Extent, Graph, Range, Spread, Tiling, View, Written, windows};
use crate::ops::key::KeyType;
use crate::ops::operator::Operator;
use crate::ops::scan::Scan;

#[derive(Clone, Debug)]
pub(crate) struct Runs {
    pub key: KeyType,
    pub keys: Elements,
    /// Without them, each key counts as 1.
    pub values: Option<(Elements, Operator)>,
    pub run_keys: Option<Elements>,
    pub offsets: Option<Elements>,
    pub sums: Option<Elements>,
    pub count: View<u32>,
    pub offset_count: Option<View<u32>>,
}

impl Runs {
    pub fn new(key: KeyType, keys: Elements, count: View<u32>) -> Self {
        Self { key, keys, values: None, run_keys: None, offsets: None, sums: None, count, offset_count: None }
    }

    fn operator(&self) -> Operator {
        Operator { segmented: true, ..self.values.as_ref().map_or(Operator::COUNT, |values| values.1) }
    }

    /// Gives the keys' extent, and the words of the counts.
    fn check(&self, graph: &mut Graph) -> Result<(Extent, Range, Option<Range>)> {
        let mut arguments = Arguments::new(graph);
        arguments.input("keys", &self.keys)?;
        self.values.iter().try_for_each(|values| arguments.input("values", &values.0))?;
        let sums = if self.values.is_some() { "results" } else { "lengths" };
        for (name, output, more) in
            [("run keys", &self.run_keys, 0), (sums, &self.sums, 0), ("offsets", &self.offsets, 1)]
        {
            output.iter().try_for_each(|output| arguments.room(name, output, more))?;
        }
        let count = arguments.result("count", &self.count)?;
        let entries = self.offset_count.as_ref().map(|own| arguments.result("offset count", own)).transpose()?;
        let extent = arguments.finish()?;
        for output in self.run_keys.iter().chain(&self.sums) {
            graph.define(Elements { limit: Some(count), ..output.clone() });
        }
        if let Some(offsets) = &self.offsets {
            graph.note_offsets(offsets, count);
            entries.into_iter().for_each(|entries| graph.define(Elements { limit: Some(entries), ..offsets.clone() }));
        }
        Ok((extent, count, entries))
    }

    pub fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let (extent, count, entries) = self.check(graph)?;
        let entries = entries.map_or_else(|| graph.scratch("offset count", 1), Ok)?;
        let outputs = [&self.run_keys, &self.offsets, &self.sums].map(Option::as_ref);
        // Lengths are the steps between the heads' indices.
        let lengths = self.values.is_none() && self.sums.is_some();
        let likes = [outputs[0], outputs[1].or(outputs[2].filter(|_| lengths)), outputs[2].filter(|_| !lengths)];
        let packed = likes.map(|like| like.map(|like| graph.scratch_like("packed", like, extent.len)).transpose());
        let packed = packed.into_iter().collect::<Result<Vec<_>>>()?;
        let (tuning, values) = (graph.tuning().runs, self.values.as_ref().map(|values| &values.0));
        let views: Vec<_> = packed.iter().flatten().chain(values).chain([&self.keys]).collect();
        let tiling = Tiling::new(graph, &views, extent, tuning.threads * find::RUN)?;

        let (tiles, operator) = (tiling.tiles(), self.operator());
        let (counts, tails) = (graph.scratch("counts", tiles)?, graph.scratch("tails", tiles)?);
        let variant = find::Variant { threads: tuning.threads, has_values: values.is_some(), key: self.key, operator };
        tiling.add_pass(graph, "find", (variant, Spread::EVEN), |piece| {
            let [head_keys, head_indices, head_sums] =
                [0, 1, 2].map(|at| packed[at].as_ref().and_then(|own| piece.of(own)));
            let [counts, tails] = [counts, tails].map(|all| Some(all.words(piece.first_tile, piece.tiles)));
            let previous = piece.first.checked_sub(1).and_then(|before| self.keys.range(before, 1));
            let (keys, values) = (piece.of(&self.keys), values.and_then(|values| piece.of(values)));
            find::Call { keys, previous, values, head_keys, head_indices, head_sums, counts, tails }
        })?;

        let scanned = graph.when(tiles > tuning.flat_tiles, |graph| {
            let (starts, carries) = (graph.scratch("starts", tiles)?, graph.scratch("carries", tiles)?);
            graph.add(Scan::of_scratch(Operator::COUNT, counts, starts))?;
            let carry = Scan::of_scratch(operator, tails, carries).inclusive().segmented(View::of_words(counts));
            self.sums.iter().try_for_each(|_| graph.add(&carry)).map(|()| (starts, carries))
        })?;
        let (starts, carries) = scanned.unzip();
        let all = place::Call { counts: Some(counts), starts, ..Default::default() };

        // The first pass writes the count, and there is one even if nothing else is wanted.
        let wanted: Vec<_> = (0..3).filter(|&at| outputs[at].is_some()).collect();
        for (nth, at) in wanted.iter().copied().map(Some).chain(wanted.is_empty().then_some(None)).enumerate() {
            let (closes, sums) = (at == Some(1), at == Some(2));
            let call = place::Call {
                count: (nth == 0).then_some(count),
                entries: (nth == 0).then_some(entries),
                tails: sums.then_some(tails),
                carries: carries.filter(|_| sums),
                sums,
                lengths: sums && lengths,
                closes,
                ..all
            };
            let (output, packed) =
                at.map_or((None, None), |at| (outputs[at], packed[at - usize::from(call.lengths)].as_ref()));
            let (len, limit) = if closes { (extent.len + 1, entries) } else { (extent.len, count) };
            let written = Written { extent: Extent { len, limit: Some(limit) }, start: None };
            graph.through_one_span(output, written, |graph, output| {
                self.place(graph, &tiling, call, packed.zip(output))
            })?;
        }
        Ok(())
    }

    fn place(
        &self,
        graph: &mut Graph,
        tiling: &Tiling,
        call: place::Call,
        moved: Option<(&Elements, &Elements)>,
    ) -> Result<()> {
        let (launches, windows) =
            (tiling.launches(graph, Spread::EVEN)?, windows(graph, moved.map(|moved| moved.1).as_slice())?);
        // Where floats are added, a compiler may add -0 to keys too, which changes a signalling NaN.
        let operator = if call.sums { self.operator() } else { Operator { segmented: true, ..Operator::COUNT } };
        let variant = place::Variant { threads: graph.tuning().runs.place_threads, operator };
        graph.add_windowed_pass("place", variant, &launches, &windows, |piece, window| place::Call {
            packed: moved.and_then(|moved| piece.of(moved.0)),
            output: moved.and_then(|moved| window.of(moved.1)),
            count: call.count.filter(|_| piece.may_end && window.index == 0),
            entries: call.entries.filter(|_| piece.may_end && window.index == 0),
            first_tile: piece.first_tile,
            window_first: window.first,
            window_len: window.len,
            words: moved.map_or(1, |moved| moved.0.width()),
            ..call
        })
    }
}
