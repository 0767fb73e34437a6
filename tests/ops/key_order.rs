//! Zeros of both signs are one key, and so are all NaNs. Random cases seldom hold both.

use ashsift::{ArgMax, ArgMin, RunLengths, Search};

use crate::support::keys::Key;
use crate::support::rig::{Cut, Rig};
use crate::support::with_gpu;

/// `keys` are +0, -0, +0, and then two different NaNs.
fn try_equal_keys<K: Key>(keys: [K; 5]) {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu);
        let keys = rig.input("keys", &keys, &Cut::WHOLE);
        let mut expected = |name, want: &[u32]| {
            let view = rig.output::<u32>(name, want.len(), &Cut::WHOLE);
            rig.expect(name, want);
            view
        };
        let lower = Search::lower_bound(&keys, &keys, expected("lower", &[0, 0, 0, 3, 3]));
        let upper = Search::upper_bound(&keys, &keys, expected("upper", &[3, 3, 3, 5, 5]));
        let runs = RunLengths::new(&keys, expected("runs", &[2]));
        let least = ArgMin::new(&keys, expected("least", &[0]));
        let greatest = ArgMax::new(keys.slice(1..).unwrap(), expected("greatest", &[0]));
        rig.graph.add(lower).unwrap();
        rig.graph.add(upper).unwrap();
        rig.graph.add(runs).unwrap();
        rig.graph.add(least).unwrap();
        rig.graph.add(greatest).unwrap();
        rig.run();
    });
}

#[test]
fn signs_of_zeros_and_nans_do_not_tell_keys_apart() {
    try_equal_keys([0.0, -0.0, 0.0, -f32::NAN, f32::NAN]);
    try_equal_keys([0.0, -0.0, 0.0, -f64::NAN, f64::NAN]);
}
