use std::io::sink;

use ashsift_support::with_gpu;
use parquet_support::files::{file_of, file_with_a_damaged_page, file_with_empty_pages, message_of};

use super::*;

/// The slots, values and batches of each column, with `capacity` slots in a batch.
fn summaries(file: &ParquetFile, capacity: usize) -> Vec<(u64, u64, u64)> {
    let mut summaries = Vec::new();
    with_gpu(|gpu| {
        let mut indexer = Indexer::new(gpu, capacity).unwrap();
        let pipelines = gpu.stats().pipelines_created;
        for column in 0..file.schema().num_columns() {
            let summary = check_column(&mut indexer, file, column).unwrap();
            summaries.push((summary.slots, summary.values, summary.batches));
        }
        assert_eq!(gpu.stats().pipelines_created, pipelines);
    });
    summaries
}

#[test]
fn offsets_carry_across_batches_and_row_groups_but_not_columns() {
    let rows = sample(25_000).unwrap();
    let expected: Vec<_> =
        rows.columns().iter().map(|column| (25_000, 25_000 - column.null_count() as u64, 8)).collect();
    assert_eq!(summaries(&ParquetFile::temporary(&rows, 10_000).unwrap(), 4001), expected);
}

#[test]
fn a_row_may_have_more_slots_than_a_batch() {
    let file = file_of("repeated int32 a;", &[&[(&[1, 1, 1, 1, 1, 0], &[0, 1, 1, 1, 1, 0])]]);
    assert_eq!(summaries(&file, 2), [(6, 5, 3)]);
}

#[test]
fn a_file_without_rows_has_empty_columns() {
    assert_eq!(summaries(&file_of("optional int32 a; required int32 b;", &[]), 64), [(0, 0, 0); 2]);
}

#[test]
fn a_damaged_page_is_an_error_that_names_the_column() {
    with_gpu(|gpu| {
        assert!(message_of(check_file(gpu, &file_with_a_damaged_page(), &mut sink())).starts_with("column a: "))
    });
}

#[test]
fn a_page_without_values_is_not_the_end() {
    assert_eq!(summaries(&file_with_empty_pages(), 100), [(6, 6, 1)]);
}
