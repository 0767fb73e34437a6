//! Small files for the examples' tests.

use std::io::Write;

use anyhow::Result;
use parquet::data_type::Int32Type;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::ParquetFile;

/// A column's definition and repetition levels in one row group.
pub type Chunk<'a> = (&'a [i16], &'a [i16]);

/// A file of `int32` leaves, with exactly these levels for each row group and column.
pub fn bytes_of(fields: &str, groups: &[&[Chunk]]) -> Vec<u8> {
    let schema = parse_message_type(&format!("message test {{ {fields} }}")).unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    for chunks in groups {
        let mut group = writer.next_row_group().unwrap();
        for (definition, repetition) in *chunks {
            let mut column = group.next_column().unwrap().unwrap();
            let typed = column.typed::<Int32Type>();
            let maximum = typed.get_descriptor().max_def_level();
            let values: Vec<_> =
                (0..).zip(*definition).filter(|(_, level)| **level == maximum).map(|(at, _)| at).collect();
            typed.write_batch(&values, Some(definition), Some(repetition)).unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

pub fn open(bytes: &[u8]) -> Result<ParquetFile> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    ParquetFile::open(file.path())
}

pub fn file_of(fields: &str, groups: &[&[Chunk]]) -> ParquetFile {
    open(&bytes_of(fields, groups)).unwrap()
}

/// A file whose footer is sound, and whose first page is not.
pub fn file_with_a_damaged_page() -> ParquetFile {
    let mut bytes = bytes_of("optional int32 a;", &[&[(&[1, 0, 1], &[0; 3])]]);
    bytes[4..20].fill(0xff);
    open(&bytes).unwrap()
}

pub fn message_of<T>(result: Result<T>) -> String {
    format!("{:#}", result.err().expect("an error"))
}
