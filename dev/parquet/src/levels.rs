//! Reads one leaf column's definition and repetition levels, whatever the type of its values.

use anyhow::{Result, ensure};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;

use super::{ParquetFile, guarded, pages};

/// The levels of some whole rows, with one entry for each slot. Where a column stores none, they
/// are 0, which is then its maximum too.
pub struct Levels {
    pub definition: Vec<i16>,
    pub repetition: Vec<i16>,
    pub rows: usize,
    /// How many values the file stores for these slots.
    pub values: usize,
}

/// Reads a column from its first row group to its last.
pub struct LevelReader<'a> {
    file: &'a ParquetFile,
    column: usize,
    next_group: usize,
    /// The row group that is being read, and how many of its rows are left.
    current: Option<(ColumnReader, usize)>,
}

impl<'a> LevelReader<'a> {
    pub fn new(file: &'a ParquetFile, column: usize) -> Self {
        Self { file, column, next_group: 0, current: None }
    }

    /// Up to `rows` further rows, all from one row group, or `None` at the end of the file.
    pub fn read(&mut self, rows: usize) -> Result<Option<Levels>> {
        guarded(|| {
            loop {
                if let Some((reader, left @ 1..)) = &mut self.current {
                    let levels = read_any(reader, rows.min(*left))?;
                    ensure!(levels.rows > 0, "row group {} lacks {left} of its rows", self.next_group - 1);
                    *left -= levels.rows;
                    return Ok(Some(levels));
                }
                if self.next_group == self.file.metadata.num_row_groups() {
                    return Ok(None);
                }
                self.open_next_group()?;
            }
        })
    }

    fn open_next_group(&mut self) -> Result<()> {
        let group = self.file.metadata.row_group(self.next_group);
        let (chunk, rows) = (group.column(self.column), usize::try_from(group.num_rows())?);
        let pages = pages::open(self.file.file.clone(), group, self.column)?;
        self.current = Some((get_column_reader(chunk.column_descr_ptr(), pages), rows));
        self.next_group += 1;
        Ok(())
    }
}

fn read_any(reader: &mut ColumnReader, rows: usize) -> Result<Levels> {
    match reader {
        ColumnReader::BoolColumnReader(reader) => read_typed(reader, rows),
        ColumnReader::Int32ColumnReader(reader) => read_typed(reader, rows),
        ColumnReader::Int64ColumnReader(reader) => read_typed(reader, rows),
        ColumnReader::Int96ColumnReader(reader) => read_typed(reader, rows),
        ColumnReader::FloatColumnReader(reader) => read_typed(reader, rows),
        ColumnReader::DoubleColumnReader(reader) => read_typed(reader, rows),
        ColumnReader::ByteArrayColumnReader(reader) => read_typed(reader, rows),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => read_typed(reader, rows),
    }
}

fn read_typed<T: DataType>(reader: &mut ColumnReaderImpl<T>, rows: usize) -> Result<Levels> {
    let (mut definition, mut repetition) = (Vec::new(), Vec::new());
    // The crate has no way to read the levels alone.
    let mut unused = Vec::new();
    let (rows, values, slots) = reader.read_records(rows, Some(&mut definition), Some(&mut repetition), &mut unused)?;
    definition.resize(slots, 0);
    repetition.resize(slots, 0);
    Ok(Levels { definition, repetition, rows, values })
}
