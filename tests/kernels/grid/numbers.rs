//! Random numbers, and atomics on floats.

use ashsift::Kernel;

use super::with_each_tuning;
use crate::support::with_gpu;

fn philox([mut first, mut second]: [u32; 2], mut key: u32) -> [u32; 2] {
    for _ in 0..10 {
        let product = u64::from(first) * 0xd256_d193;
        (first, second, key) = ((product >> 32) as u32 ^ key ^ second, product as u32, key.wrapping_add(0x9e37_79b9));
    }
    [first, second]
}

#[test]
fn random_numbers_are_philoxs_for_the_seed_the_cell_and_the_draw() {
    // The known answers of Random123, the generator's reference library.
    assert_eq!(philox([0, 0], 0), [0xff1d_ae59, 0x6cd1_0df2]);
    assert_eq!(philox([0x243f_6a88, 0x85a3_08d3], 0x1319_8a2e), [0xdd7c_e038, 0xf62a_4c12]);
    with_each_tuning(|gpu| {
        let (words, floats) = (gpu.buffer::<u32>(900).unwrap(), gpu.buffer::<f32>(900).unwrap());
        let kernel = Kernel::new("draw", [30, 30], "word = random_uint(7); share = random_float(7);");
        gpu.run(kernel.output("word", &words).output("share", &floats)).unwrap();
        assert_eq!(words.read().unwrap(), (0..900).map(|index| philox([index, 0], 7)[0]).collect::<Vec<_>>());
        let share = |index| (philox([index, 1], 7)[0] >> 8) as f32 / (1 << 24) as f32;
        assert_eq!(floats.read().unwrap(), (0..900).map(share).collect::<Vec<_>>());
    });
}

#[test]
fn floats_add_up_and_find_their_extremes_however_many_cells_meet() {
    with_gpu(|gpu| {
        let values: Vec<_> = (0..200_000).map(|at| (at * 7 % 19) as f32 - 9.0 + (at % 2) as f32).collect();
        let [sums, least, most] =
            [[0.5, 0.0], [f32::NAN, -20.0], [-f32::NAN, f32::NEG_INFINITY]].map(|own| gpu.upload(&own).unwrap());
        let body = "sums_add(index % 3, x); least_min(index % 3, x); most_max(index % 3, -abs(x) - 1.0);
            least_min(0, -uintBitsToFloat(0x7fc00000u)); most_max(0, uintBitsToFloat(0x7fc00000u));";
        let kernel = Kernel::new("meet", values.len(), body).input("x", &gpu.upload(&values).unwrap());
        gpu.run(kernel.output_array("sums", &sums).update_array("least", &least).output_array("most", &most)).unwrap();
        let sum = |first: usize| values[first..].iter().step_by(3).sum::<f32>();
        assert_eq!(
            [sums, least, most].map(|own| own.read().unwrap()),
            [[0.5 + sum(0), sum(1)], [-9.0, -20.0], [-1.0, -1.0]]
        );
    });
}
