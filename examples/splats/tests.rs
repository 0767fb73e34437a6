//! The renderer against a plain one in f64, and against reference pictures.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use ashsift::Gpu;
use ashsift_support::with_gpu;
use glam::{DMat2, DMat3, DQuat, DVec2, DVec3, Vec3, Vec4};

use crate::camera::Pose;
use crate::frames::Frames;
use crate::options::Options;
use crate::scene::Scene;

/// A real spherical harmonic, from the recurrence of Legendre's functions, with the Condon-Shortley sign.
fn harmonic(term: usize, direction: DVec3) -> f64 {
    let degree = term.isqrt() as i32;
    let signed_order = term as i32 - degree * (degree + 1);
    let (order, z, angle) = (signed_order.abs(), direction.z, direction.y.atan2(direction.x));
    let (mut before, mut legendre) = (0.0, (0..order).map(|i| -f64::from(2 * i + 1) * (1.0 - z * z).sqrt()).product());
    for l in order + 1..=degree {
        (before, legendre) = (
            legendre,
            (f64::from(2 * l - 1) * z * legendre - f64::from(l + order - 1) * before) / f64::from(l - order),
        );
    }
    let factorials: f64 = (degree - order + 1..=degree + order).map(f64::from).product();
    let around = [2f64.sqrt() * (f64::from(order) * angle).sin(), 1.0, 2f64.sqrt() * (f64::from(order) * angle).cos()];
    (f64::from(2 * degree + 1) / (4.0 * std::f64::consts::PI * factorials)).sqrt()
        * legendre
        * around[(signed_order.signum() + 1) as usize]
}

fn on_the_cpu(scene: &Scene, pose: &Pose, [width, height]: [usize; 2]) -> Vec<u8> {
    let ([right, down, forward], focal) = (pose.axes().unwrap(), pose.focal(height));
    let (to_camera, half) =
        (DMat3::from_cols(right, down, forward).transpose(), DVec2::new(width as f64, height as f64) / 2.0);
    let mut spots = Vec::new();
    for (splat, harmonics) in scene.splats.iter().zip(scene.harmonics.chunks(scene.terms)) {
        let from_eye = Vec3::from(splat.position).as_dvec3() - pose.eye;
        let seen = to_camera * from_eye;
        let slope = (seen.truncate() / seen.z).clamp(-1.3 * half / focal, 1.3 * half / focal);
        let jacobian = DMat3::from_cols(DVec3::X, DVec3::Y, (-slope).extend(0.0)) * (focal / seen.z);
        let rotation = DMat3::from_quat(DQuat::from_vec4(Vec4::from(splat.rotation).as_dvec4()));
        let axes = jacobian * to_camera * rotation * DMat3::from_diagonal(Vec3::from(splat.scale).as_dvec3());
        let inverse = (DMat2::from_mat3(axes * axes.transpose()) + DMat2::IDENTITY * 0.3).inverse();
        let terms = harmonics
            .iter()
            .enumerate()
            .map(|(term, own)| Vec3::from(*own).as_dvec3() * harmonic(term, from_eye.normalize()));
        let color = (terms.sum::<DVec3>() + 0.5).max(DVec3::ZERO);
        spots.extend((seen.z >= 0.2).then_some((
            seen.z,
            half + focal * seen.truncate() / seen.z,
            inverse,
            color,
            f64::from(splat.opacity),
        )));
    }
    spots.sort_by(|one, other| one.0.total_cmp(&other.0));
    let pixel = |at: usize| {
        let behind = |behind: DVec3, &(_, center, inverse, color, opacity): &(f64, DVec2, DMat2, DVec3, f64)| {
            let away = DVec2::new((at % width) as f64, (at / width) as f64) + 0.5 - center;
            let alpha = (opacity * (-0.5 * away.dot(inverse * away)).exp()).min(0.99);
            if alpha < 1.0 / 255.0 { behind } else { behind.lerp(color, alpha) }
        };
        spots.iter().rev().fold(DVec3::ZERO, behind).to_array().map(|channel| (channel * 255.0).round() as u8)
    };
    (0..width * height).flat_map(pixel).collect()
}

/// Its pixels, and the room that it ended with.
fn on_the_gpu(gpu: &Gpu, scene: &Scene, pose: &Pose, size: [usize; 2], room: usize) -> (Vec<u8>, usize) {
    let mut frames = Frames::new(gpu, scene, size, room).unwrap();
    frames.draw(pose).unwrap();
    (frames.picture.read::<[u8; 4]>(0).unwrap().iter().flat_map(|pixel| &pixel[..3]).copied().collect(), frames.room)
}

fn psnr(one: &[u8], other: &[u8]) -> f64 {
    assert_eq!(one.len(), other.len());
    let squares: f64 = one.iter().zip(other).map(|(one, other)| f64::from(one.abs_diff(*other)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * one.len() as f64 / squares).log10()
}

fn options(line: &str) -> anyhow::Result<Options> {
    Options::parse(pico_args::Arguments::from_vec(line.split(' ').map(Into::into).collect()))
}

#[test]
fn pictures_match_the_cpu_from_outside_and_inside_after_growing_for_them() {
    let mut scene = Scene::knot(1500);
    scene.harmonics.iter_mut().flatten().for_each(|term| *term *= 5.0);
    let empty = Scene::knot(0);
    with_gpu(|gpu| {
        for (scene, line) in [
            (&scene, "--size 101x67"),
            (&scene, "--size 15x90 --eye -0.9,0.1,0.2 --target 1,-0.2,0 --up 0.3,1,0 --fov 120"),
            (&scene, "--size 3x2 --eye 0,0,-60"),
            (&empty, "--size 20x20"),
        ] {
            let options = options(line).unwrap();
            let (pose, size) = (options.pose(scene), options.size);
            let ((got, room), want) = (on_the_gpu(gpu, scene, &pose, size, 10), on_the_cpu(scene, &pose, size));
            assert!(psnr(&got, &want) > 50.0, "{line}: {} dB", psnr(&got, &want));
            assert_eq!([room > 10, want.iter().any(|&channel| channel > 50)], [!scene.splats.is_empty(); 2], "{line}");
        }
    });
}

#[test]
fn a_files_harmonics_are_by_channel_and_what_is_not_finite_is_dropped() {
    let first = "rot_0 rot_1 rot_2 rot_3 x y z scale_0 scale_1 scale_2 opacity f_dc_0 f_dc_1 f_dc_2"
        .split(' ')
        .map(str::to_owned);
    let read = |rest: std::ops::Range<usize>, rows: &[&str]| {
        let names = first.clone().chain(rest.clone().rev().map(|number| format!("f_rest_{number}")));
        let header: String = names.map(|name| format!("property float {name}\n")).collect();
        let terms: String = rest.rev().map(|number| format!(" {number}")).collect();
        let data: String = rows.iter().map(|row| format!("{row}{terms}\n")).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(
            &file,
            format!("ply\nformat ascii 1.0\nelement vertex {}\n{header}end_header\n{data}", rows.len()),
        )
        .unwrap();
        Scene::read(file.path())
    };
    let rows = [
        "2 0 0 0 1 2 3 0 0 0 0 7 8 9",
        "0 0 0 0 1 2 3 0 0 0 0 7 8 9",
        "2 0 0 0 nan 2 3 0 0 0 0 7 8 9",
        "2 0 0 0 1 2 3 99 0 0 0 7 8 9",
    ];
    let (scene, dropped) = read(0..9, &rows).unwrap();
    assert_eq!(
        (bytemuck::cast_slice::<_, f32>(&scene.splats), dropped),
        (&[1.0, 2.0, 3.0, 0.5, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0][..], 3)
    );
    assert_eq!(scene.harmonics, [[7.0, 8.0, 9.0], [0.0, 3.0, 6.0], [1.0, 4.0, 7.0], [2.0, 5.0, 8.0]]);
    for (rest, part) in [(0..10, "10 f_rest"), (1..10, "f_rest_0")] {
        assert!(read(rest, &rows).is_err_and(|error| error.to_string().contains(part)));
    }
}

#[test]
fn options_that_give_no_picture_are_refused() {
    for line in [
        "--fov 180",
        "--size 0x5",
        "--eye 1,2",
        "--up nan,0,1",
        "a.ply b.ply",
        "--frame 2",
        "--eye 1,2,3 --target 1,2,3",
        "--eye 0,5,0 --target 0,0,0",
    ] {
        assert!(options(line).and_then(|own| own.pose(&Scene::knot(9)).axes()).is_err(), "{line}");
    }
}

#[test]
#[ignore = "needs ASHSIFT_SPLATS"]
fn real_scenes_match_their_reference_pictures() {
    let folder =
        PathBuf::from(std::env::var_os("ASHSIFT_SPLATS").expect("ASHSIFT_SPLATS names the folder of the scenes"));
    let reference = |path: &Path| {
        let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).map(|_| pixels).unwrap()
    };
    with_gpu(|gpu| {
        for (name, line) in [
            ("playbot", "--eye 1.2,-1.0,1.8 --target 0,-0.45,0 --up 0,-1,0 --fov 45 --size 800x600"),
            ("playbot_sh", "--eye -1.5,-0.8,1.2 --target 0,-0.45,0 --up 0,-1,0 --fov 50 --size 501x333"),
        ] {
            let (scene, options) =
                (Scene::read(&folder.join(format!("{name}.ply"))).unwrap().0, options(line).unwrap());
            let got = on_the_gpu(gpu, &scene, &options.pose(&scene), options.size, 500_000).0;
            let ratio = psnr(&got, &reference(&folder.join(format!("{name}.png"))));
            println!("{name}: {ratio:.1} dB");
            assert!(ratio >= 45.0);
        }
    });
}
