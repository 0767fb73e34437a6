//! A file's pages, less those without values, which the `parquet` crate takes for a column's end.

use std::fs::File;
use std::iter::Peekable;
use std::sync::Arc;

use parquet::arrow::arrow_reader::RowGroups;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

use super::ParquetFile;

struct Pages(Peekable<Box<dyn Iterator<Item = Result<Page>> + Send>>);

/// Those of one column in one row group.
pub(crate) fn open(file: Arc<File>, group: &RowGroupMetaData, column: usize) -> Result<Box<dyn PageReader>> {
    let all = SerializedPageReader::new(file, group.column(column), usize::try_from(group.num_rows())?, None)?;
    let is_empty = |page: &Page| page.is_data_page() && page.num_values() == 0;
    let rest: Box<dyn Iterator<Item = _> + Send> = Box::new(all.filter(move |page| !page.as_ref().is_ok_and(is_empty)));
    Ok(Box::new(Pages(rest.peekable())))
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.0.next()
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.next().transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        let metadata = |page: &Page| PageMetadata {
            num_rows: if let Page::DataPageV2 { num_rows, .. } = page { Some(*num_rows as usize) } else { None },
            num_levels: page.is_data_page().then(|| page.num_values() as usize),
            is_dict: page.is_dictionary_page(),
        };
        let next = self.0.peek().map(Result::as_ref).transpose();
        next.map(|page| page.map(metadata)).map_err(|error| ParquetError::General(error.to_string()))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}

/// One column's pages, for each row group in turn.
struct Chunks(Box<dyn Iterator<Item = Result<Box<dyn PageReader>>> + Send>);

impl Iterator for Chunks {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

impl PageIterator for Chunks {}

/// Lets the Arrow reader see the same pages.
impl RowGroups for ParquetFile {
    fn num_rows(&self) -> usize {
        self.rows() as usize
    }

    fn column_chunks(&self, column: usize) -> Result<Box<dyn PageIterator>> {
        let (file, metadata) = (self.file.clone(), self.metadata.clone());
        let groups = 0..metadata.num_row_groups();
        Ok(Box::new(Chunks(Box::new(groups.map(move |group| open(file.clone(), metadata.row_group(group), column))))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(self.metadata.row_groups().iter())
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.metadata
    }
}
