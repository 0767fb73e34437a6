use std::io::sink;

use ashsift_support::with_gpu;
use parquet_support::files::{file_of, file_with_a_damaged_page, file_with_empty_pages, message_of};

use super::*;

/// The elements at each depth, for each column of a file that passes.
fn elements_of(file: &ParquetFile) -> Vec<Vec<u64>> {
    let mut elements = Vec::new();
    with_gpu(|gpu| {
        elements.extend(check_columns(gpu, file, &mut sink()).unwrap().into_iter().map(|totals| totals.elements))
    });
    elements
}

/// The rows `[[7, null], [], null]`, `null`, `[]` and `[[8]]`.
fn lists_of_lists() -> Layout {
    Layout {
        rows: 4,
        list_offsets: vec![vec![0, 3, 3, 3, 4], vec![0, 2, 2, 2, 3]],
        validity: vec![
            (0, vec![true, false, true, true]),
            (1, vec![true, true, false, true]),
            (2, vec![true, false, true]),
        ],
        value_offsets: vec![0, 1, 1],
        values: 2,
    }
}

#[test]
fn null_and_empty_lists_differ_only_in_validity() {
    let depths = [(0, 1), (2, 3), (4, 5)].map(|(level, optional)| Depth { level, optional: vec![optional] });
    let pages = [assemble::level_words(&[5, 4, 3, 2, 0], &[0, 2, 1, 1, 0]), assemble::level_words(&[1, 5], &[0, 0])];
    with_gpu(|gpu| assert_eq!(assemble::assemble(gpu, &depths, &pages).unwrap().0, lists_of_lists()));
}

#[test]
fn every_part_of_a_layout_is_compared() {
    let changes: [fn(&mut Layout); 7] = [
        |layout| layout.rows += 1,
        |layout| layout.list_offsets[1][2] += 1,
        |layout| layout.list_offsets.truncate(1),
        |layout| layout.validity[2].1[0] = false,
        |layout| layout.validity.truncate(2),
        |layout| layout.value_offsets[2] += 1,
        |layout| layout.values += 1,
    ];
    lists_of_lists().check_against(&lists_of_lists()).unwrap();
    for change in changes {
        let mut wrong = lists_of_lists();
        change(&mut wrong);
        assert!(message_of(wrong.check_against(&lists_of_lists())).contains("mismatch"));
    }
}

#[test]
fn the_sample_matches_arrow_across_row_groups() {
    let elements = elements_of(&ParquetFile::temporary(&sample::sample(10_000).unwrap(), 3000).unwrap());
    let shapes: Vec<_> = elements.iter().map(|elements| (elements[0], elements.len())).collect();
    assert_eq!(shapes, [(10_000, 4), (10_000, 1), (10_000, 2)]);
}

#[test]
fn maps_and_older_forms_of_list_match_arrow() {
    let fields = "
        repeated int32 bare;
        repeated group pairs { optional int32 a; }
        optional group two_level (LIST) { repeated int32 array; }
        optional group map (MAP) { repeated group key_value { optional int32 key; optional int32 value; } }
        optional group outer { required group inner { required int32 leaf; } }";
    let (two_then_one, single) = (&[0, 1, 0][..], &[0, 0][..]);
    let chunks = [
        (&[1, 1, 0][..], two_then_one),
        (&[2, 1, 0], two_then_one),
        (&[2, 2, 0], two_then_one),
        (&[3, 3, 1], two_then_one),
        (&[3, 2, 1], two_then_one),
        (&[1, 0], single),
    ];
    let mut expected = vec![vec![4, 4]; 5];
    expected.push(vec![4]);
    assert_eq!(elements_of(&file_of(fields, &[&chunks, &chunks])), expected);
}

#[test]
fn a_file_without_rows_has_empty_columns() {
    assert_eq!(elements_of(&file_of("repeated int32 a; required int32 b;", &[])), [vec![0, 0], vec![0]]);
}

#[test]
fn a_damaged_page_is_an_error_that_names_the_column() {
    with_gpu(|gpu| {
        assert!(message_of(check_columns(gpu, &file_with_a_damaged_page(), &mut sink())).contains("column a: "))
    });
}

#[test]
fn a_page_without_values_is_not_the_end() {
    assert_eq!(elements_of(&file_with_empty_pages()), [[4, 6]]);
}
