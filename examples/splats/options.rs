//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use glam::DVec3;
use pico_args::Arguments;

use crate::camera::Pose;
use crate::scene::Scene;

pub const USAGE: &str = "\
Usage: splats [SCENE.ply] [OPTIONS]

Renders a 3D Gaussian-splat scene, or with no file one of its own.

  --eye X,Y,Z      where the camera is; by default, where it sees most of the scene
  --target X,Y,Z   what it looks at; by default, the scene's middle
  --up X,Y,Z       0,-1,0, as in most captures
  --fov DEGREES    vertical; 45
  --size WxH       800x600
  --out FILE.png   splats.png
  --frames N       orbits once in so many frames, and prints each step's median GPU time; 1
  --copies N       repeats the scene over a grid along x and z; 1";

pub struct Options {
    pub scene: Option<PathBuf>,
    eye: Option<DVec3>,
    target: Option<DVec3>,
    up: DVec3,
    fov: f64,
    pub size: [usize; 2],
    pub out: PathBuf,
    pub frames: usize,
    pub copies: usize,
}

fn point(text: &str) -> Result<DVec3> {
    let numbers: Vec<f64> = text.split(',').map(|number| number.trim().parse()).collect::<Result<_, _>>()?;
    ensure!(
        numbers.len() == 3 && numbers.iter().all(|number| number.abs() < 1e30),
        "it must be three finite numbers, as in 1,-2.5,0"
    );
    Ok(DVec3::from_slice(&numbers))
}

fn size(text: &str) -> Result<[usize; 2]> {
    let (width, height) = text.split_once(['x', 'X']).context("it must be as in 800x600")?;
    let size = [width.trim().parse()?, height.trim().parse()?];
    ensure!(size.iter().all(|side| (1..=16_384).contains(side)), "each side must be from 1 to 16384");
    Ok(size)
}

impl Options {
    pub fn parse(mut arguments: Arguments) -> Result<Self> {
        let mut options = Self {
            eye: arguments.opt_value_from_fn("--eye", point).context("bad --eye")?,
            target: arguments.opt_value_from_fn("--target", point).context("bad --target")?,
            up: arguments.opt_value_from_fn("--up", point).context("bad --up")?.unwrap_or(DVec3::NEG_Y),
            fov: arguments.opt_value_from_str("--fov").context("bad --fov")?.unwrap_or(45.0),
            size: arguments.opt_value_from_fn("--size", size).context("bad --size")?.unwrap_or([800, 600]),
            out: arguments.opt_value_from_str("--out")?.unwrap_or_else(|| "splats.png".into()),
            frames: arguments.opt_value_from_str("--frames").context("bad --frames")?.unwrap_or(1),
            copies: arguments.opt_value_from_str("--copies").context("bad --copies")?.unwrap_or(1),
            scene: None,
        };
        for free in arguments.finish() {
            if free.to_string_lossy().starts_with("--") || options.scene.replace(free.clone().into()).is_some() {
                bail!("unexpected argument {free:?}; see --help");
            }
        }
        let Self { fov, frames, copies, ref out, .. } = options;
        ensure!(fov > 0.0 && fov < 180.0, "--fov is {fov}, but must lie between 0 and 180");
        ensure!((1..=100_000).contains(&frames), "--frames is {frames}, but must be from 1 to 100000");
        ensure!((1..=100_000).contains(&copies), "--copies is {copies}, but must be from 1 to 100000");
        let is_input = options.scene.as_ref().is_some_and(|scene| same_file::is_same_file(scene, out).unwrap_or(false));
        ensure!(!is_input, "the picture would overwrite {}; name another file with --out", out.display());
        Ok(options)
    }

    /// What was not given is chosen to show the scene.
    pub fn pose(&self, scene: &Scene) -> Pose {
        let (middle, size) = scene.bounds();
        let target = self.target.unwrap_or(middle.as_dvec3());
        let distance = (f64::from(size.length()) * 0.5 / (self.fov.to_radians() / 2.0).sin()).max(1.0);
        let (up, fov) = (self.up, self.fov);
        let (side, front) = up.normalize_or(DVec3::Y).any_orthonormal_pair();
        let away = (0.5 * up.normalize_or_zero() + 0.5 * side - 0.8 * front).normalize();
        Pose { eye: self.eye.unwrap_or(target + away * distance), target, up, fov }
    }
}
