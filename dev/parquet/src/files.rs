//! Small files for the examples' tests.

use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use parquet::basic::Encoding;
use parquet::column::page::{CompressedPage, Page, PageWriteSpec, PageWriter};
use parquet::column::writer::ColumnWriterImpl;
use parquet::data_type::Int32Type;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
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

/// Writes a page without values before each page.
struct Padding<W>(W);

impl<W: PageWriter> PageWriter for Padding<W> {
    fn write_page(&mut self, page: CompressedPage) -> parquet::errors::Result<PageWriteSpec> {
        let (buf, levels) = (vec![0; 8].into(), Encoding::RLE);
        let empty = Page::DataPage {
            buf,
            num_values: 0,
            encoding: Encoding::PLAIN,
            def_level_encoding: levels,
            rep_level_encoding: levels,
            statistics: None,
        };
        let (empty, full) = (self.0.write_page(CompressedPage::new(empty, 8))?, self.0.write_page(page)?);
        Ok(PageWriteSpec {
            offset: empty.offset,
            compressed_size: empty.compressed_size + full.compressed_size,
            ..full
        })
    }

    fn close(&mut self) -> parquet::errors::Result<()> {
        self.0.close()
    }
}

/// A file of the lists `[0, 1]` and `[2]`, twice, in pages of 0, 3, 0 and 3 values.
pub fn file_with_empty_pages() -> ParquetFile {
    let schema = parse_message_type("message test { repeated int32 a; }").unwrap();
    let properties = WriterProperties::builder().set_dictionary_enabled(false).set_data_page_row_count_limit(2);
    let properties = Arc::new(properties.build());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), properties.clone()).unwrap();

    let mut chunk = TrackedWrite::new(tempfile::tempfile().unwrap());
    let pages = Box::new(Padding(SerializedPageWriter::new(&mut chunk)));
    let mut column = ColumnWriterImpl::<Int32Type>::new(writer.schema_descr().column(0), properties, pages);
    (0..2).for_each(|_| _ = column.write_batch(&[0, 1, 2], Some(&[1; 3]), Some(&[0, 1, 0])).unwrap());
    let closed = column.close().unwrap();
    let mut group = writer.next_row_group().unwrap();
    group.append_column(&chunk.into_inner().unwrap(), closed).unwrap();
    group.close().unwrap();
    open(&writer.into_inner().unwrap()).unwrap()
}

pub fn message_of<T>(result: Result<T>) -> String {
    format!("{:#}", result.err().expect("an error"))
}
