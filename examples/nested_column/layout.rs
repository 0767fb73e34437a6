//! The shape of a leaf column, and what the GPU and Arrow must agree on for it.

use anyhow::{Result, ensure};
use parquet::basic::Repetition;
use parquet::schema::types::Type;
use parquet_support::compare;

/// The part of a leaf's path that lies under one number of repeated nodes. Its *elements* are the
/// rows at depth 0, and further down the entries of the lists.
#[derive(Clone, Debug, Default)]
pub struct Depth {
    /// The definition level of the repeated node, which a slot must reach to hold an element.
    pub level: u32,
    /// The definition level of each optional list, struct or leaf that has an entry per element.
    pub optional: Vec<u32>,
}

/// The depths of each leaf under a top-level field, in the order of their columns.
pub fn leaves_of(field: &Type) -> Vec<Vec<Depth>> {
    fn visit(node: &Type, mut level: u32, mut depths: Vec<Depth>) -> Vec<Vec<Depth>> {
        let repetition = node.get_basic_info().repetition();
        level += u32::from(repetition != Repetition::REQUIRED);
        match (repetition, depths.last_mut()) {
            (Repetition::REPEATED, _) => depths.push(Depth { level, optional: Vec::new() }),
            (Repetition::OPTIONAL, Some(depth)) => depth.optional.push(level),
            _ => {}
        }
        if node.is_primitive() {
            return vec![depths];
        }
        node.get_fields().iter().flat_map(|child| visit(child, level, depths.clone())).collect()
    }
    visit(field, 0, vec![Depth::default()])
}

/// Arrow's buffers for some rows of one leaf column, all but the values themselves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub rows: u32,
    /// The offsets of the lists at each depth, outermost first.
    pub list_offsets: Vec<Vec<u32>>,
    /// The depth and the entries of each validity bitmap, outermost first.
    pub validity: Vec<(usize, Vec<bool>)>,
    /// For each entry of the leaf, how many values are stored before it.
    pub value_offsets: Vec<u32>,
    pub values: u32,
}

impl Layout {
    /// Adds a bitmap, unless it has no null: as in Arrow, that is the same as having none.
    pub fn push_validity(&mut self, depth: usize, valid: Vec<bool>) {
        if valid.contains(&false) {
            self.validity.push((depth, valid));
        }
    }

    /// Fails with the first difference from Arrow's layout.
    pub fn check_against(&self, arrow: &Self) -> Result<()> {
        compare("the row count", &[self.rows], &[arrow.rows])?;
        let (depth, expected) = (self.list_offsets.len(), arrow.list_offsets.len());
        ensure!(depth == expected, "mismatch: the levels nest {depth} lists, but Arrow has {expected}");
        for (depth, (gpu, arrow)) in (1..).zip(self.list_offsets.iter().zip(&arrow.list_offsets)) {
            compare(&format!("the list offsets at depth {depth}"), gpu, arrow)?;
        }

        let depths = |layout: &Self| layout.validity.iter().map(|(depth, _)| *depth as u32).collect::<Vec<_>>();
        compare("the depths that have nulls", &depths(self), &depths(arrow))?;
        let words = |valid: &[bool]| valid.iter().map(|&valid| u32::from(valid)).collect::<Vec<_>>();
        for ((depth, gpu), (_, arrow)) in self.validity.iter().zip(&arrow.validity) {
            compare(&format!("the validity at depth {depth}"), &words(gpu), &words(arrow))?;
        }
        compare("the value offsets", &self.value_offsets, &arrow.value_offsets)?;
        compare("the value count", &[self.values], &[arrow.values])
    }
}
