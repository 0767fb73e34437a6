//! The command, on small files.

use std::ffi::OsString;

use ashsift_support::with_gpu;

use super::*;

/// The vertices that it writes for these lines of `x y z`, or its error.
fn downsampled(gpu: &Gpu, lines: &[&str], size: &str) -> Result<Vec<([f32; 3], u32)>, String> {
    let folder = tempfile::tempdir().unwrap();
    let [input, out] = ["in.ply", "out.ply"].map(|name| folder.path().join(name));
    let properties = "property double x\nproperty double y\nproperty float z";
    let header = format!("ply\nformat ascii 1.0\nelement vertex {}\n{properties}\nend_header\n", lines.len());
    std::fs::write(&input, header + &lines.join("\n")).unwrap();
    let arguments: Vec<OsString> =
        vec![input.into(), "--voxel".into(), size.into(), "--out".into(), out.clone().into()];
    if let Err(error) = run(Arguments::from_vec(arguments), || Ok(gpu.clone())) {
        assert!(!out.exists());
        return Err(format!("{error:#}"));
    }
    let (bytes, count) = (std::fs::read(&out).unwrap(), ply_support::read::<Point>(&out).unwrap().vertices.len());
    let rows = bytemuck::pod_collect_to_vec::<_, [u32; 4]>(&bytes[bytes.len() - 16 * count..]);
    Ok(rows.into_iter().map(|[x, y, z, count]| ([x, y, z].map(f32::from_bits), count)).collect())
}

#[test]
fn each_voxel_gets_the_mean_of_its_finite_points() {
    with_gpu(|gpu| {
        let lines =
            ["0.5 0 0", "-0.5 0 0", "1.5 -0.0 1", "nan 0 0", "0 1e300 0", "-2 0 0", "3e38 0 -3e38", "3e38 1 -3e38"];
        let want = vec![([-1.25, 0.0, 0.0], 2), ([1.0, 0.0, 0.5], 2), ([3e38, 0.5, -3e38], 2)];
        assert_eq!(downsampled(gpu, &lines, "2"), Ok(want));
        assert_eq!(downsampled(gpu, &["-1e-30 0 0", "1e-30 0 0"], "1e20").map(|voxels| voxels.len()), Ok(2));
        assert_eq!(downsampled(gpu, &["inf 0 0"], "1"), Ok(vec![]));
        assert_eq!(downsampled(gpu, &[], "1"), Ok(vec![]));
    });
}

#[test]
fn a_size_that_cannot_work_is_refused() {
    with_gpu(|gpu| {
        for (size, part) in [("0", "positive"), ("-1", "positive"), ("nan", "positive"), ("1e-30", "too small")] {
            let outcome = downsampled(gpu, &["1e20 0 0"], size);
            assert!(outcome.as_ref().is_err_and(|message| message.contains(part)), "{size} gave {outcome:?}");
        }
    });
}

#[test]
fn the_check_sees_a_wrong_result() {
    let (points, mean) = ([[0.25; 3], [0.75; 3]], [0.5; 3]);
    assert!(check::check(&points, 1.0, &[mean], &[2]).is_ok());
    for (means, counts) in [(&[mean][..], &[1][..]), (&[[0.5, 0.5, 0.501]], &[2]), (&[], &[])] {
        assert!(check::check(&points, 1.0, means, counts).is_err());
    }
}
