//! The ways to sort: by one workgroup, or with a pass for each digit. Segments take both, and a third.

use super::order::Order;
use super::segments::Segments;
use super::shape::Shape;
use crate::error::Result;
use crate::graph::glsl::sort::{local, tiny, window};
use crate::graph::{Elements, Extent, Graph, Range, Spread, Tiling, Written};

/// Keys, or a word for each. Values without an input are the keys' indices.
#[derive(Clone, Copy)]
pub(super) struct Moved<'a> {
    pub input: Option<&'a Elements>,
    pub output: Option<&'a Elements>,
}

/// The same, in one span each.
#[derive(Clone, Copy, Default)]
pub(super) struct Spans {
    pub input: Option<Range>,
    pub output: Option<Range>,
}

impl Spans {
    fn input_unless_in_place(self) -> Option<Range> {
        self.input.filter(|_| self.input != self.output)
    }
}

/// A sort whose arguments have been checked.
pub(super) struct Passes {
    pub order: Order,
    pub extent: Extent,
    pub written: Written,
    pub segments: Option<Segments>,
}

impl Passes {
    pub fn add_to(&self, graph: &mut Graph, keys: Moved, values: Option<Moved>) -> Result<()> {
        let is_small = self.extent.len <= Shape::local(graph, self.order.key).len();
        let by_digits = self.segments.as_ref().map_or(!is_small, |segments| segments.tiles.len > 0);
        let has_values = values.is_some();
        self.with_spans(graph, keys, by_digits, |graph, keys| {
            self.with_spans(graph, values.unwrap_or(Moved { input: None, output: None }), by_digits, |graph, values| {
                self.segments.iter().try_for_each(|segments| self.in_threads(graph, segments, keys, values))?;
                graph.when(is_small || self.segments.is_some(), |graph| self.in_workgroups(graph, keys, values))?;
                graph.when(by_digits, |graph| self.digit_by_digit(graph, keys, has_values.then_some(values))).map(drop)
            })
        })
    }

    fn with_spans(
        &self,
        graph: &mut Graph,
        Moved { input, output }: Moved,
        by_digits: bool,
        build: impl FnOnce(&mut Graph, Spans) -> Result<()>,
    ) -> Result<()> {
        // Tiny segments cannot be sorted in place, and of an odd number of passes the first writes to the output.
        let is_in_place = input.zip(output).is_some_and(|(input, output)| input.is_replaced_by(output));
        let needs_copy = is_in_place && (self.segments.is_some() || (by_digits && self.order.passes() % 2 == 1));
        let input = input.map(|input| graph.in_one_span(input, self.extent, needs_copy)).transpose()?;
        graph.through_one_span(output, self.written, |graph, output| {
            build(
                graph,
                Spans { input: input.and_then(|input| input.whole()), output: output.and_then(Elements::whole) },
            )
        })
    }

    fn in_threads(&self, graph: &mut Graph, segments: &Segments, keys: Spans, values: Spans) -> Result<()> {
        let threads = graph.tuning().tiles.threads;
        let (variant, tiling) = (
            tiny::Variant { threads, field: self.order.variant(), key: self.order.key },
            Tiling::new(graph, &[], self.extent, threads)?,
        );
        tiling.add_pass(graph, "threads", (variant, Spread::EVEN), |_| tiny::Call {
            keys: keys.input,
            values: values.input,
            marks: Some(segments.marks),
            plan: Some(segments.plan),
            sorted_keys: keys.output,
            sorted_values: values.output,
            field: self.order.field(),
        })
    }

    fn in_workgroups(&self, graph: &mut Graph, keys: Spans, values: Spans) -> Result<()> {
        let (key, segments) = (self.order.key, self.segments.as_ref());
        let shape @ Shape { threads, rows, rank } = Shape::local(graph, key);
        let (extent, tile) = segments.map_or((self.extent, shape.len()), |segments| (segments.listed, 1));
        let tiling = Tiling::new(graph, &[], extent, tile)?;
        let variant =
            local::Variant { threads, segmented: segments.is_some(), rank, rows, field: self.order.variant(), key };
        tiling.add_pass(graph, "workgroups", (variant, Spread::EVEN), |_| local::Call {
            keys: keys.input_unless_in_place(),
            values: values.input_unless_in_place(),
            sorted_keys: keys.output,
            sorted_values: values.output,
            indices: values.input.is_none() && values.output.is_some(),
            window: window::Call {
                marks: segments.map(|own| own.marks),
                plan: segments.map(|own| own.plan),
                windows: segments.map(|own| own.windows),
                keys: self.extent.len,
            },
            field: self.order.field(),
        })
    }
}
