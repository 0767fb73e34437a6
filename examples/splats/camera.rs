//! Where a picture is taken from.

use anyhow::{Context, Result, ensure};
use glam::{DQuat, DVec3};

#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub eye: DVec3,
    pub target: DVec3,
    pub up: DVec3,
    /// Vertical, in degrees.
    pub fov: f64,
}

/// What the shaders know of it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Camera {
    /// Right, down and forward.
    axes: [[f32; 3]; 3],
    eye: [f32; 3],
    /// In pixels, as the next two are.
    focal: f32,
    half_size: [f32; 2],
    tile_size: [u32; 2],
    tiles: [u32; 2],
}

ashsift::impl_element!(Camera { axes, eye, focal, half_size, tile_size, tiles });

impl Pose {
    /// Right, down and forward.
    pub fn axes(&self) -> Result<[DVec3; 3]> {
        let forward = (self.target - self.eye).try_normalize().context("the eye and the target are the same point")?;
        let right = forward.cross(self.up.normalize_or_zero());
        ensure!(right.length() > 1e-9, "--up is zero, or lies along the line from the eye to the target");
        Ok([right.normalize(), forward.cross(right.normalize()), forward])
    }

    pub fn focal(&self, height: usize) -> f64 {
        height as f64 / 2.0 / (self.fov.to_radians() / 2.0).tan()
    }

    pub fn camera(&self, size: [usize; 2], tile_size: [usize; 2]) -> Result<Camera> {
        Ok(Camera {
            axes: self.axes()?.map(|axis| axis.as_vec3().into()),
            eye: self.eye.as_vec3().into(),
            focal: self.focal(size[1]) as f32,
            half_size: size.map(|side| side as f32 / 2.0),
            tile_size: tile_size.map(|side| side as u32),
            tiles: [0, 1].map(|axis| size[axis].div_ceil(tile_size[axis]) as u32),
        })
    }

    /// The same, so many whole turns around the target.
    pub fn orbited(self, turns: f64) -> Self {
        let turn = DQuat::from_axis_angle(self.up.normalize(), turns.fract() * std::f64::consts::TAU);
        Self { eye: self.target + turn * (self.eye - self.target), ..self }
    }
}
