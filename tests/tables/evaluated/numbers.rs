//! The values at which GLSL is undefined, or drivers differ.

use ashsift::table::ElementType::{F32, I8, I32, U8};
use ashsift::table::{Format, Layout};
use ashsift::{Gpu, Table};

use crate::support::{assert_refused, assert_same, random_words, with_gpu};

const FLOATS: [f32; 20] = [
    0.0,
    -0.0,
    0.5,
    1.0,
    -1.0,
    2.0,
    -2.0,
    3.0,
    -3.0,
    -2.5,
    40.0,
    -129.5,
    70_000.0,
    16_777_216.0,
    2_147_483_648.0,
    -2_147_483_648.0,
    4_294_967_296.0,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

/// Every pairing of `a` and `b`, as two columns.
fn pairings<A: Copy, B: Copy>(a: &[A], b: &[B]) -> (Vec<A>, Vec<B>) {
    a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))).unzip()
}

/// Denormal results may be flushed to zero.
#[track_caller]
fn assert_close(gpu: &Gpu, table: &Table, want: impl IntoIterator<Item = f32>, tolerance: f32) {
    let (got, want): (_, Vec<_>) = (table.to_vec::<f32>(gpu).unwrap(), want.into_iter().collect());
    assert_eq!(got.len(), want.len());
    for (index, (got, want)) in got.into_iter().zip(want).enumerate() {
        let close = want.is_finite() && (got - want).abs() <= tolerance * want.abs() + f32::MIN_POSITIVE;
        assert!(
            close || got == want || (got.is_nan() && want.is_nan()),
            "{table}: element {index} is {got}, not {want}"
        );
    }
}

#[test]
fn minimum_and_maximum_ignore_nan_and_nan_is_true() {
    with_gpu(|gpu| {
        let (a, b) = pairings(&FLOATS, &FLOATS);
        let (x, y, pairs) = (Table::from_rows(&a), Table::from_rows(&b), || a.iter().zip(&b));
        assert_close(gpu, &x.minimum(&y), pairs().map(|(a, b)| a.min(*b)), 0.0);
        assert_close(gpu, &x.maximum(&y), pairs().map(|(a, b)| a.max(*b)), 0.0);
        assert_close(gpu, &x.select(1.0, 0.0), a.iter().map(|a| f32::from(*a != 0.0)), 0.0);
    });
}

#[test]
fn large_integers_round_to_the_nearest_float() {
    with_gpu(|gpu| {
        let words = random_words(6, 2000);
        let (unsigned, signed) = (Table::from_rows(&words), Table::from_rows(&words).cast(I32));
        let want: Vec<_> = words.iter().map(|&word| [word as f32, word as i32 as f32]).collect();
        assert_same("floats", &Table::interleave([unsigned.cast(F32), signed]).to_vec(gpu).unwrap(), &want);
    });
}

#[test]
fn float_steps_are_rounded_one_by_one() {
    with_gpu(|gpu| {
        // A fused multiply-add would keep the 2^-24 that the product loses.
        let x = Table::from_rows(&[1.0 + 1.0 / 4096.0f32]);
        assert_eq!((&x * &x - (1.0 + 1.0 / 2048.0)).to_vec::<f32>(gpu).unwrap(), [0.0]);
    });
}

#[test]
fn normalized_tables_stand_for_fractions_and_stay_normalized_when_rows_move() {
    with_gpu(|gpu| {
        let signed = Table::new(&[-128i8, -127, 0, 64, 127], Format::new(I8, 1).normalized()).unwrap();
        assert_close(gpu, &signed.abs(), [1.0, 1.0, 0.0, 64.0 / 127.0, 1.0], 1e-6);
        assert_eq!(signed.cast(I8).to_vec::<i8>(gpu).unwrap(), [-1, -1, 0, 0, 1]);
        assert_close(gpu, &signed.sum(), [-63.0 / 127.0], 1e-5);

        let kept = signed.filter(&signed.gt(0.25));
        for (table, stored) in [(kept.gather(1), &[127][..]), (kept.extent(), &[64, 127]), (kept, &[64, 127])] {
            assert!(table.properties().unwrap().format.is_normalized());
            assert_eq!(table.to_vec::<i8>(gpu).unwrap(), stored);
        }
        let widest = Table::new(&[0, u32::MAX], Format::of::<u32>().normalized()).unwrap();
        assert_close(gpu, &(widest * 3), [0.0, 3.0], 0.0);
    });
}

#[test]
fn extent_ignores_nan_and_gives_the_identities_for_no_rows() {
    with_gpu(|gpu| {
        let x = Table::from_rows(&[2.0, f32::NAN, -1.0]);
        let none = x.filter(&x.gt(5));
        assert_eq!(x.extent().to_vec::<f32>(gpu).unwrap(), [-1.0, 2.0]);
        assert_eq!(none.extent().to_vec::<f32>(gpu).unwrap(), [f32::INFINITY, f32::NEG_INFINITY]);
        assert_eq!(none.cast(I8).extent().to_vec::<i8>(gpu).unwrap(), [127, -128]);
        assert_eq!(none.sum().to_vec::<f32>(gpu).unwrap(), [0.0]);
    });
}

#[test]
fn an_id_that_is_no_live_row_gathers_zeros() {
    with_gpu(|gpu| {
        let x = Table::from_rows(&[10, 0, 20, 30]);
        let want = FLOATS
            .map(|id| [10, 20, 30].into_iter().zip([0.0, 1.0, 2.0]).find(|row| row.1 == id).map_or(0, |row| row.0));
        assert_eq!(x.filter(&x).gather(Table::from_rows(&FLOATS)).to_vec::<i32>(gpu).unwrap(), want);
        assert_eq!(Table::sequence(0).gather(Table::sequence(2)).to_vec::<i32>(gpu).unwrap(), [0, 0]);
    });
}

#[test]
fn fround_splits_doubles_exactly() {
    with_gpu(|gpu| {
        let mut random = fastrand::Rng::with_seed(4);
        let mut doubles = vec![0.0, -0.0, 16_777_217.0, 16_777_219.0, 5e-324, f64::MAX, f64::NEG_INFINITY];
        doubles.extend([f64::from(f32::MAX) * (1.0 + 2e-8), f64::from(f32::MAX) * (1.0 + 4e-8), 2f64.powi(-150)]);
        // From below the least denormal to above the greatest float, and with few digits for ties.
        let mut any =
            || (random.u64(..) & (1 << 63 | ((1 << 52) - 1)) | random.u64(840..1160) << 52) & !0 << random.u32(..52);
        doubles.extend((0..20_000).map(|_| f64::from_bits(any())));
        let split = |&double: &f64| {
            let high = double as f32;
            [high, if high.is_finite() { (double - f64::from(high)) as f32 } else { 0.0 }].map(f32::to_bits)
        };
        let got = Table::from_rows(&doubles).fround().to_vec::<[f32; 2]>(gpu).unwrap();
        assert_same("parts", bytemuck::cast_slice(&got), &doubles.iter().map(split).collect::<Vec<_>>());
        let last = Table::from_rows(&doubles[..4]).filter(&Table::sequence(4)).gather(2);
        assert_eq!(last.fround().to_vec::<f32>(gpu).unwrap(), [16_777_220.0, -1.0]);
        assert!(Table::constant(f64::NAN).fround().to_vec::<f32>(gpu).unwrap()[0].is_nan());
    });
}

#[test]
fn segmented_map_finds_each_rows_segment_from_starts_on_either_side() {
    super::with_each_tuning(|gpu| {
        let mut random = fastrand::Rng::with_seed(5);
        let lengths: Vec<_> = (0..500).map(|_| random.u32(..12)).collect();
        let want: Vec<_> =
            (0..).zip(&lengths).flat_map(|(segment, &len)| (0..len).map(move |place| [segment, place])).collect();
        let starts = Table::from_rows(&lengths).cumsum() - Table::from_rows(&lengths);
        assert_same("from the GPU", &starts.segmented_map(want.len()).to_vec(gpu).unwrap(), &want);

        let strided =
            Table::new(&[9u8, 0, 9, 2, 9, 3], Layout::new(Format::of::<u8>()).byte_offset(1).byte_stride(2)).unwrap();
        let some = strided.filter(&strided.ne(2));
        assert_eq!(strided.segmented_map(4).to_vec::<u32>(gpu).unwrap(), [0, 0, 0, 1, 1, 0, 2, 0]);
        assert_eq!(some.segmented_map(4).to_vec::<u32>(gpu).unwrap(), [0, 0, 0, 1, 0, 2, 1, 0]);
    });
}

#[test]
fn starts_that_are_refused_as_cpu_data_fail_the_run_as_gpu_data() {
    super::with_each_tuning(|gpu| {
        let long: Vec<_> = (0..5000).map(|row| if row == 4097 { 3 } else { row }).collect();
        for (starts, found) in [
            (&[1i64, 2][..], "row 0 holds 1"),
            (&[0, 3, 2], "row 2 holds 2"),
            (&[0, 5001], "row 1 holds 5001"),
            (&[0, -1], "row 1 is out of range"),
            (&[0, 1 << 32], "row 1 is out of range"),
            (&long, "row 4097 holds 3"),
        ] {
            assert!(Table::from_rows(starts).segmented_map(5000).check().is_err());
            let on_gpu = Table::from_buffer(&gpu.upload(starts).unwrap());
            assert_refused(on_gpu.segmented_map(5000).evaluate(gpu), &["must begin at 0", found]);
        }
        let starts = Table::sequence(3);
        assert_refused(starts.filter(&starts.lt(0)).segmented_map(4).evaluate(gpu), &["no starts"]);
    });
}

#[test]
fn custom_expressions_give_the_values_that_normalized_elements_stand_for() {
    with_gpu(|gpu| {
        let x = Table::from_rows(&[0.5f32, 0.2, -0.3, 2.0, -2.0, f32::NAN]);
        let stored = |element_type| Table::custom(Format::new(element_type, 1).normalized(), "x", &[("x", &x)]);
        assert_eq!(stored(U8).to_vec::<u8>(gpu).unwrap(), [128, 51, 0, 255, 0, 0]);
        assert_eq!(stored(I8).to_vec::<i8>(gpu).unwrap(), [64, 25, -38, 127, -127, 0]);
        let doubles = Table::from_rows(&[1.0f64]);
        assert_refused(Table::custom(Format::of::<f32>(), "x", &[("x", &doubles)]).check(), &["fround or a cast"]);
    });
}

#[test]
fn custom_expressions_take_scalars_vectors_and_arrays() {
    with_gpu(|gpu| {
        let (wide, shade) = (Table::from_rows(&[[1i16, 2, 3, 4, -5]; 2]), Format::new(U8, 2).normalized());
        let (shade, row) = (Table::new(&[255u8, 0, 0, 255], shade).unwrap(), Table::sequence(2) + 1);
        // The kernel's own names are free to use.
        let operands = [("ROWS", &wide), ("base", &shade), ("row", &row)];
        let bytes = Table::custom(Format::new(U8, 2), "ivec2(base * 100.0) * row + ROWS[4] // a comment", &operands);
        let array = Table::custom(Format::new(F32, 5), "float[5](1, 2, 3, 4, b.x)", &[("b", &bytes)]);
        assert_eq!((&bytes / 2).to_vec::<u8>(gpu).unwrap(), [47, 125, 125, 97]);
        assert_eq!(array.swizzle(&[4, 0]).to_vec::<f32>(gpu).unwrap(), [95.0, 1.0, 251.0, 1.0]);

        let constant = Table::custom(Format::new(F32, 3), "0.5", &[]);
        assert_eq!((constant * &row).to_vec::<f32>(gpu).unwrap(), [0.5, 0.5, 0.5, 1.0, 1.0, 1.0]);
    });
}
