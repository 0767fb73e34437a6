//! Brings the data that tables stand on into the graph, and makes room for results.

use std::sync::Arc;

use super::{Lowering, Purpose};
use crate::error::{Error, Result};
use crate::gpu::{Buffer, BufferOptions, Gpu};
use crate::graph::{Elements, Extent, Range, ResourceKind};
use crate::table::describe;
use crate::table::node::{HostRows, Node};
use crate::table::shape::Shape;
use crate::table::stored::Stored;
use crate::table::vector::{self, Vector};
use crate::usage::BufferUsage;

impl Lowering<'_> {
    pub(super) fn host_rows(&mut self, node: &Arc<Node>, rows: &HostRows) -> Result<Stored> {
        if let Purpose::Evaluation(gpu) = self.purpose {
            return self.upload(node, rows, gpu, &BufferOptions::new());
        }
        let mut bytes = rows.bytes()[..node.byte_len() as usize].to_vec();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let (len, kind) = (bytes.len() as u64, ResourceKind::Parameter { initial: Some(bytes.into()) });
        rows_in(node, self.graph.add_resource(name_of(node), len, kind)?, 0)
    }

    /// Copies CPU data to device memory within the graph, which keeps it to one submission.
    pub(super) fn upload(
        &mut self,
        node: &Arc<Node>,
        rows: &HostRows,
        gpu: &Gpu,
        options: &BufferOptions,
    ) -> Result<Stored> {
        let (vector, stored) = self.allocate(node, gpu, options)?;
        if let Some(target) = stored.ranges().next() {
            let staging = gpu.staging_buffer(name_of(node), &rows.bytes()[..node.byte_len() as usize])?;
            let (source, _) = self.import("upload", &staging)?;
            // A view has fewer than 2^32 elements, and a buffer may have more words.
            for offset in (0..source.bytes).step_by(1 << 30) {
                let bytes = (source.bytes - offset).min(1 << 30);
                let [from, to] = [source, target].map(|whole| Elements::of(Range { offset, bytes, ..whole }, 4));
                self.graph.copy_elements(&from, &to, Extent { len: from.len(), limit: None }, None)?;
            }
        }
        self.results.push((node.clone(), vector));
        Ok(stored)
    }

    /// A new buffer for the rows of `node`: as the vector that it will be, and as a place to write.
    pub(super) fn allocate(&mut self, node: &Node, gpu: &Gpu, options: &BufferOptions) -> Result<(Vector, Stored)> {
        let name = options.name.clone().or_else(|| node.name.clone());
        let options = options.clone().name(name.as_deref().unwrap_or("table")).usage(BufferUsage::VERTEX);
        let buffer = gpu.unfilled_buffer::<u8>(usize::try_from(node.byte_len()).unwrap_or(usize::MAX), &options)?;
        let (range, offset) = self.import(name_of(node), &buffer)?;
        // Nothing writes the rows past a GPU-side length, or the rest of the last word.
        let unwritten = match node.shape.rows.limit {
            Some(_) => range.bytes,
            None if node.byte_len().is_multiple_of(4) => 0,
            None => 4,
        };
        self.graph.clear_range(Range { offset: range.bytes - unwritten, bytes: unwritten, ..range })?;
        let chunks = vec![vector::read_only(buffer)];
        let vector = Vector { name, shape: node.shape, stride: node.stride, chunks, count: None, is_snapshot: true };
        Ok((vector, rows_in(node, range, offset)?))
    }

    pub(super) fn vector_rows(&mut self, node: &Node, vector: &Vector) -> Result<Stored> {
        if let Purpose::Evaluation(gpu) = self.purpose {
            check_device(node, vector, gpu)?;
        }
        if let (Some(limit), Some(count)) = (node.shape.rows.limit, &vector.count) {
            let (word, _) = self.import("count", &count.cast()?)?;
            let step = self.given(Shape::COUNT, Stored::word(word)?);
            self.counts.entry(limit).or_default().push(step);
        }
        let (range, offset) = self.import(name_of(node), &vector.chunks[0])?;
        rows_in(node, range, offset)
    }

    pub(super) fn view_rows(&mut self, node: &Node, view: &Elements) -> Result<Stored> {
        self.graph.adopt(view)?;
        let mut resources = view.spans.iter().map(|span| span.resource).chain(view.limit.map(|word| word.resource));
        let problem = match self.purpose {
            Purpose::Evaluation(_) => "a graph's view, so it can only be written into that graph",
            Purpose::Graph if resources.any(|resource| self.graph.find(resource).is_none_or(|own| own.bodies > 0)) => {
                "a view of another graph, or of a loop's body that has ended"
            }
            Purpose::Graph => {
                return Stored::over(view, node.offset, node.stride, node.shape.format, node.shape.rows.len);
            }
        };
        Err(Error::invalid(format!("the table {} stands on {problem}", describe::quoted(node))))
    }

    /// An import that every job has bound to the words around `bytes`, and where those start in it.
    pub(super) fn import(&mut self, name: &str, bytes: &Buffer<u8>) -> Result<(Range, u64)> {
        let offset = bytes.offset % 4;
        let len = (offset + bytes.bytes()).next_multiple_of(4);
        let words: Buffer<u8> = bytes.reshaped(bytes.offset - offset, len as usize);
        Ok((self.graph.add_resource(name, len, ResourceKind::Import { preset: Some(Arc::new(words)) })?, offset))
    }
}

fn name_of(node: &Node) -> &str {
    node.name.as_deref().unwrap_or("table")
}

fn rows_in(node: &Node, range: Range, offset: u64) -> Result<Stored> {
    Stored::in_range(range, offset, node.stride, node.shape.format, node.shape.rows.len)
}

pub(in crate::table) fn check_device(node: &Node, vector: &Vector, gpu: &Gpu) -> Result<()> {
    if vector.chunks[0].gpu.is(gpu) {
        return Ok(());
    }
    Err(Error::invalid(format!("the table {} belongs to another Gpu", describe::quoted(node))))
}
