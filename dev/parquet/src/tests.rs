use super::files::{bytes_of, file_of, message_of, open};
use super::*;

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let folder = tempfile::tempdir().unwrap();
    assert!(message_of(ParquetFile::open(&folder.path().join("gone.parquet"))).contains("gone.parquet"));
    assert!(message_of(ParquetFile::open(folder.path())).contains(&*folder.path().to_string_lossy()));

    let whole = bytes_of("optional int32 a;", &[&[(&[1, 0], &[0, 0])]]);
    for bytes in [&[], &b"a,b\n1,2\n3,4\n"[..], &whole[..whole.len() - 1], &whole[whole.len() - 20..]] {
        assert!(message_of(open(bytes)).contains("as Parquet"));
    }
}

#[test]
fn levels_come_in_whole_rows_and_skip_empty_row_groups() {
    let file = file_of("repeated int32 a;", &[&[(&[1, 1, 0, 1], &[0, 1, 0, 0])], &[(&[], &[])], &[(&[0], &[0])]]);
    let mut reader = LevelReader::new(&file, 0);
    let read: Vec<_> = std::iter::from_fn(|| reader.read(2).unwrap()).map(|levels| levels.definition).collect();
    assert_eq!(read, [&[1, 1, 0][..], &[1], &[0]]);
}

#[test]
fn a_difference_in_value_or_length_is_a_mismatch() {
    compare("offsets", &[0, 1], &[0, 1]).unwrap();
    assert!(message_of(compare("offsets", &[0, 7], &[0, 1])).contains("offsets, at 1: the GPU has 7, but 1"));
    assert!(message_of(compare("offsets", &[0], &[0, 1])).contains("has 1 of them, but 2"));
}
