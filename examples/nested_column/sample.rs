//! A sample with null and empty lists three deep, and a struct that holds a list.

use std::sync::Arc;

use anyhow::Result;
use arrow_array::{Array, ArrayRef, Int32Array, ListArray, RecordBatch, StructArray};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::Field;
use fastrand::Rng;

pub fn sample(rows: usize) -> Result<RecordBatch> {
    let mut random = Rng::with_seed(1);
    let cube = nested_lists(&mut random, rows, 3);

    let children = [("id", nested_lists(&mut random, rows, 0)), ("items", nested_lists(&mut random, rows, 1))];
    let fields = children.iter().map(|(name, child)| Field::new(*name, child.data_type().clone(), true)).collect();
    let valid = NullBuffer::from(mostly_valid(&mut random, rows));
    let order = StructArray::try_new(fields, children.map(|(_, child)| child).into(), Some(valid))?;

    Ok(RecordBatch::try_from_iter_with_nullable([("cube", cube, true), ("order", Arc::new(order), true)])?)
}

/// `len` integers, each inside `depth` lists of up to three entries. Anything may be null.
fn nested_lists(random: &mut Rng, len: usize, depth: usize) -> ArrayRef {
    let valid = mostly_valid(random, len);
    if depth == 0 {
        return Arc::new(Int32Array::new((0..len).map(|_| random.i32(0..100)).collect(), Some(valid.into())));
    }
    let lengths: Vec<_> = valid.iter().map(|&valid| if valid { random.usize(0..=3) } else { 0 }).collect();
    let entries = nested_lists(random, lengths.iter().sum(), depth - 1);
    let field = Field::new("element", entries.data_type().clone(), true);
    Arc::new(ListArray::new(field.into(), OffsetBuffer::from_lengths(lengths), entries, Some(valid.into())))
}

fn mostly_valid(random: &mut Rng, len: usize) -> Vec<bool> {
    (0..len).map(|_| random.f32() < 0.9).collect()
}
