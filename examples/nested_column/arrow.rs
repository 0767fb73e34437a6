//! The layouts that the `parquet` crate's Arrow reader gives, to check the GPU's against.

use anyhow::Result;
use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Field};
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet_support::{ParquetFile, guarded, offsets_on_cpu};

use crate::layout::Layout;

/// Reads one top-level field. A leaf cannot always be read alone: a map needs keys and values.
pub struct ArrowReader(ParquetRecordBatchReader);

impl ArrowReader {
    pub fn new(file: &ParquetFile, field: usize, batch_rows: usize) -> Result<Self> {
        guarded(|| {
            // Without the writer's type hints, every list is a plain `ListArray` or `MapArray`.
            let levels =
                parquet_to_arrow_field_levels(file.schema(), ProjectionMask::roots(file.schema(), [field]), None)?;
            Ok(Self(ParquetRecordBatchReader::try_new_with_row_groups(&levels, file, batch_rows, None)?))
        })
    }

    /// The layout of each leaf in the next batch of rows.
    pub fn read(&mut self) -> Result<Option<Vec<Layout>>> {
        let Some(batch) = guarded(|| Ok(self.0.next().transpose()?))? else { return Ok(None) };
        let root = Layout { rows: u32::try_from(batch.num_rows())?, ..Layout::default() };
        Ok(Some(leaves(batch.schema().field(0), batch.column(0), root, None)))
    }
}

/// Extends the layout of the nodes above `array` to each leaf under it. `present` is the validity
/// of the nearest nullable node at this depth.
fn leaves(field: &Field, array: &dyn Array, mut layout: Layout, mut present: Option<Vec<bool>>) -> Vec<Layout> {
    if field.is_nullable() {
        let valid = array.logical_nulls().map_or(vec![true; array.len()], |nulls| nulls.iter().collect());
        layout.push_validity(layout.list_offsets.len(), valid.clone());
        present = Some(valid);
    }

    if let Some(structs) = array.as_struct_opt() {
        let children = structs.fields().iter().zip(structs.columns());
        return children.flat_map(|(field, child)| leaves(field, child, layout.clone(), present.clone())).collect();
    }
    let lists = array.as_list_opt::<i32>().map(|lists| (lists.value_offsets(), lists.values().as_ref()));
    let maps = array.as_map_opt().map(|maps| (maps.value_offsets(), maps.entries() as &dyn Array));
    if let (Some((offsets, entries)), DataType::List(entry) | DataType::Map(entry, _)) =
        (lists.or(maps), array.data_type())
    {
        layout.list_offsets.push(offsets.iter().map(|offset| offset.unsigned_abs()).collect());
        return leaves(entry, entries, layout, None);
    }

    let present = present.unwrap_or_else(|| vec![true; array.len()]);
    layout.values = present.iter().map(|&present| u32::from(present)).sum();
    layout.value_offsets = offsets_on_cpu(present, 0);
    vec![layout]
}
