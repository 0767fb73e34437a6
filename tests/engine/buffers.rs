use ashsift::Error;

use crate::support::{assert_refused, assert_same, random_words, with_gpu};

#[test]
fn any_range_can_be_written_and_read() {
    with_gpu(|gpu| {
        let mut want: Vec<u8> = (0..=250).collect();
        let buffer = gpu.upload(&want).unwrap();
        for range in [0..0, 1..2, 3..10, 249..251, 251..251] {
            want[range.clone()].fill(255);
            buffer.slice(range.clone()).unwrap().write(&want[range.clone()]).unwrap();
            assert_eq!(buffer.read().unwrap(), want);
            assert_eq!(
                buffer.slice(range.start / 2..).unwrap().slice(..range.len()).unwrap().read().unwrap(),
                want[range.start / 2..][..range.len()]
            );
        }
    });
}

#[test]
fn a_large_buffer_is_read_back_whole() {
    with_gpu(|gpu| {
        let words = random_words(1, 20_000_003);
        assert_same("words", &gpu.upload(&words).unwrap().slice(1..).unwrap().read().unwrap(), &words[1..]);
    });
}

#[test]
fn a_new_buffer_holds_zeros_even_in_reused_memory() {
    with_gpu(|gpu| {
        drop(gpu.upload(&[0xffu8; 1001]).unwrap());
        assert_eq!(gpu.buffer::<u8>(1001).unwrap().read().unwrap(), [0; 1001]);
        assert_eq!(gpu.buffer::<f32>(0).unwrap().read().unwrap(), []);
    });
}

#[test]
fn casts_share_the_bytes_and_slices_keep_them_alive() {
    with_gpu(|gpu| {
        let pairs = gpu.upload(&[1u32, 2, 3, 4, 5]).unwrap().slice(1..).unwrap().cast::<[u32; 2]>().unwrap();
        assert_eq!(pairs.read().unwrap(), [[2, 3], [4, 5]]);
        assert_eq!(gpu.stats().allocations, 1);
    });
}

#[test]
fn bad_requests_are_refused_and_change_nothing() {
    with_gpu(|gpu| {
        let buffer = gpu.upload(&[1u32, 2, 3]).unwrap();
        assert_refused(buffer.write(&[0; 4]), &["4 elements", "3"]);
        assert_refused(buffer.slice(2..4), &["2..4", "3 elements"]);
        assert_refused(buffer.cast::<u64>(), &["12 bytes", "8-byte"]);
        assert_refused(buffer.cast::<()>(), &["0-byte"]);
        assert_refused(gpu.buffer::<()>(1), &["0 bytes"]);
        assert_eq!(buffer.read().unwrap(), [1, 2, 3]);

        let made = gpu.stats().allocations_made;
        for len in [usize::MAX, usize::MAX / 4 + 1, gpu.capabilities().buffer_bytes() as usize / 4 + 1] {
            assert!(matches!(gpu.buffer::<u32>(len), Err(Error::TooLarge { .. })), "{len}");
        }
        assert_eq!(gpu.stats().allocations_made, made);
    });
}
