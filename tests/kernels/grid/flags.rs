//! Flags that a kernel writes or reads, packed or as words.

use ashsift::{Compact, Flags, Kernel};

use super::{cut, particles, with_each_tuning};
use crate::support::rig::{Cut, Rig};
use crate::support::{lowered, random_flags, random_words};

#[test]
fn packed_flags_change_only_their_own_live_bits() {
    with_each_tuning(|gpu| {
        let gpu = &lowered(gpu, |capabilities| capabilities.with_group_count(5));
        // Each chunk is its first bit and its length. In the last case they share words.
        let layouts: [&[(usize, usize)]; 5] = [
            &[(0, 2048)],
            &[(5, 3)],
            &[(31, 1999)],
            &[(3000, 33), (64, 0), (70, 1500), (2001, 1)],
            &[(45, 700), (7, 37), (750, 9)],
        ];
        for (chunks, count) in layouts.into_iter().flat_map(|chunks| [0, 2, 709, u32::MAX].map(|count| (chunks, count)))
        {
            let bits: Vec<_> = chunks.iter().flat_map(|&(first, len)| first..first + len).collect();
            let (wanted, mut words) = (random_flags(1, bits.len(), 0.5), random_words(2, 100));
            let mut rig = Rig::new(gpu);
            let bitmap = rig.input("bitmap", &words, &cut(&[], 1));
            let flags = Flags::concat(chunks.iter().map(|&(first, len)| Flags::packed(&bitmap, first, len).unwrap()));
            let (input, limit) =
                (rig.input("input", &wanted, &cut(&[77], 0)), rig.input("count", &[count], &Cut::WHOLE));
            let kernel = Kernel::new("flag", bits.len(), "flag = value != 0;").input("value", input);
            rig.graph.add(kernel.output_flags("flag", flags.unwrap().limited_by(limit).unwrap())).unwrap();

            for (bit, flag) in bits.iter().zip(wanted).take(count as usize) {
                words[bit / 32] = words[bit / 32] & !(1 << (bit % 32)) | flag << (bit % 32);
            }
            rig.expect("bitmap", &words);
            rig.run();
        }
    });
}

#[test]
fn flags_are_read_and_written_in_either_form() {
    with_each_tuning(|gpu| {
        let (a, b) = (random_flags(3, 1024, 0.5), random_flags(4, 1024, 0.5));
        let mut rig = Rig::new(gpu);
        let packed = rig.flags("packed", &a, Some(11), &cut(&[300, 301], 1));
        let words = rig.flags("words", &b.iter().map(|flag| flag * 6).collect::<Vec<_>>(), None, &cut(&[500], 0));
        let both = rig.output::<u32>("both", 1024, &Cut::WHOLE);
        let [either, first] =
            ["either", "first"].map(|name| Flags::packed(rig.output::<u32>(name, 32, &cut(&[9], 2)), 0, 1024).unwrap());
        let kernel = Kernel::new("logic", [32, 32], "both = a && b; either = a || b; if (a) first = true;");
        let kernel = kernel.input_flags("a", packed).input_flags("b", words).output_flags("both", both);
        rig.graph.add(kernel.output_flags("either", either).output_flags("first", first)).unwrap();

        let combine = |f: fn(u32, u32) -> u32| a.iter().zip(&b).map(|(&a, &b)| f(a, b)).collect::<Vec<_>>();
        let pack = |flags: &[u32]| -> Vec<u32> {
            flags.chunks(32).map(|word| word.iter().rfold(0, |bits, flag| bits << 1 | flag)).collect()
        };
        rig.expect("both", &combine(|a, b| a & b));
        rig.expect("either", &pack(&combine(|a, b| a | b)));
        rig.expect("first", &pack(&a));
        rig.run();
    });
}

#[test]
fn a_classifier_feeds_compact() {
    with_each_tuning(|gpu| {
        let (all, live) = (particles(5000), 4321);
        let mut planes = [[0.0, 0.0, 0.0, 1.0f32]; 6];
        (planes[0], planes[5]) = ([1.0, 0.0, 0.0, 10.0], [0.0, -1.0, 1.0, 0.0]);
        let mut rig = Rig::new(gpu);
        let count = rig.input("live", &[live as u32], &Cut::WHOLE);
        let spheres = rig.input("spheres", &all, &cut(&[1234], 3)).limited_by(count.clone()).unwrap();
        let frustum = rig.graph.constant("frustum", &[planes]).unwrap();
        let visible = Flags::packed(rig.graph.transient("visible", 157).unwrap(), 0, 5000).unwrap();
        let (kept, total) = (rig.output("kept", 5000, &Cut::WHOLE), rig.output::<u32>("total", 1, &Cut::WHOLE));
        let body = "for (int i = 0; i < 6; i++) if (outside(frustum[i])) return;\nvisible = true;";
        let kernel = Kernel::new("cull", 5000, body)
            .functions("bool outside(vec4 plane) { return dot(plane.xyz, sphere.position) + plane.w < -sphere.life; }")
            .input("sphere", &spheres)
            .parameter("frustum", frustum)
            .output_flags("visible", &visible);
        rig.graph.add(kernel).unwrap();
        rig.graph.add(Compact::new(&spheres, &visible, kept, total)).unwrap();

        let mut want = all[..live].to_vec();
        want.retain(|p| [p.position[0] + 10.0, 1.0, p.position[2] - p.position[1]].iter().all(|&d| d >= -p.life));
        rig.expect("kept", &want);
        rig.expect("total", &[want.len() as u32]);
        rig.run();
    });
}
