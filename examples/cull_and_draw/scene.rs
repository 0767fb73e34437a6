//! A ring of rocks around a planet of radius 1, and a camera that flies through it.

use std::collections::HashMap;
use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use glam::{Mat4, Quat, Vec3, Vec4};

/// Levels of detail.
pub const LEVELS: usize = 3;

const INNER_RADIUS: f32 = 1.35;
const OUTER_RADIUS: f32 = 3.0;

/// The ring's colour and density, from its inner edge to its outer.
const BANDS: [[f32; 4]; 20] = [
    [0.30, 0.26, 0.34, 0.00],
    [0.36, 0.30, 0.38, 0.25],
    [0.42, 0.32, 0.34, 0.35],
    [0.70, 0.42, 0.26, 0.80],
    [0.90, 0.62, 0.36, 1.00],
    [0.95, 0.80, 0.58, 1.00],
    [0.80, 0.50, 0.30, 0.85],
    [0.40, 0.26, 0.22, 0.03],
    [0.30, 0.40, 0.50, 0.10],
    [0.42, 0.66, 0.80, 0.85],
    [0.72, 0.86, 0.92, 1.00],
    [0.40, 0.58, 0.76, 0.70],
    [0.34, 0.30, 0.40, 0.06],
    [0.76, 0.40, 0.22, 0.70],
    [0.92, 0.60, 0.32, 1.00],
    [0.92, 0.76, 0.56, 0.90],
    [0.74, 0.42, 0.26, 0.70],
    [0.56, 0.36, 0.30, 0.50],
    [0.44, 0.36, 0.40, 0.25],
    [0.30, 0.30, 0.40, 0.00],
];

/// One instance. The vertex shader shapes it by its seed, within its bounding sphere.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Rock {
    pub center: [f32; 3],
    pub radius: f32,
    pub color: [f32; 3],
    pub seed: u32,
}

/// Six planes whose normals point inwards and have length 1.
pub type Frustum = [[f32; 4]; 6];

/// The shaders' push constants.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Camera {
    pub view_projection: Mat4,
    eye: Vec3,
    /// 1 for the view from above, which marks the rocks that it is given.
    is_map: u32,
}

/// The ring's shape, for the shaders.
pub fn glsl() -> String {
    let bands = BANDS.map(|[red, green, blue, density]| format!("vec4({red:?}, {green:?}, {blue:?}, {density:?})"));
    format!(
        "const float INNER_RADIUS = {INNER_RADIUS:?}, OUTER_RADIUS = {OUTER_RADIUS:?};\nconst vec4 BANDS[] = {{{}}};\n",
        bands.join(", ")
    )
}

/// The more there are, the smaller they get.
pub fn rocks(count: usize) -> Vec<Rock> {
    let mut random = fastrand::Rng::with_seed(7);
    let size = (0.7 / (count as f32).sqrt()).min(0.01);
    std::iter::repeat_with(|| try_rock(&mut random, size)).flatten().take(count).collect()
}

/// A rock at a random place, unless the ring is too thin there.
fn try_rock(random: &mut fastrand::Rng, size: f32) -> Option<Rock> {
    let across = random.f32();
    let at = across * (BANDS.len() - 1) as f32;
    let band = Vec4::from(BANDS[at as usize]).lerp(BANDS[at as usize + 1].into(), at.fract());
    let distance = INNER_RADIUS + across * (OUTER_RADIUS - INNER_RADIUS);
    if random.f32() > band.w * distance / OUTER_RADIUS {
        return None;
    }
    let height = (random.f32() - random.f32()) * 0.012 + (random.f32() * 2.0 - 1.0).powi(31) * 0.05;
    Some(Rock {
        center: (Quat::from_rotation_y(random.f32() * TAU) * Vec3::new(distance, height, 0.0)).into(),
        radius: size * random.f32().max(0.0005).powf(-0.36),
        color: (band.truncate() * (0.55 + 0.6 * random.f32())).into(),
        seed: random.u32(..),
    })
}

/// The same rocks after `time`. The inner ones orbit faster.
pub fn orbited(rocks: &[Rock], time: f32) -> Vec<Rock> {
    let orbit = |center: Vec3| Quat::from_rotation_y(time * center.length().powf(-1.5)) * center;
    rocks.iter().map(|rock| Rock { center: orbit(rock.center.into()).into(), ..*rock }).collect()
}

/// The vertices of a unit sphere, and its indices for each level: of 80, 20 and 8 triangles.
pub fn mesh() -> (Vec<Vec3>, [Vec<u32>; LEVELS]) {
    let golden = (1.0 + 5f32.sqrt()) / 2.0;
    let corners = [(1.0, golden), (1.0, -golden), (-1.0, golden), (-1.0, -golden)];
    let corners = corners.map(|(a, b)| [Vec3::new(0.0, a, b), Vec3::new(a, b, 0.0), Vec3::new(b, 0.0, a)]).concat();
    let (mut vertices, mut levels, mut known) = (Vec::new(), [(); LEVELS].map(|()| Vec::new()), HashMap::new());
    // The point halfway between two corners, which may be the same one.
    let mut vertex = |a: usize, b: usize| {
        *known.entry((a.min(b), a.max(b))).or_insert_with(|| {
            vertices.push((corners[a] + corners[b]).normalize());
            vertices.len() as u32 - 1
        })
    };
    for [a, b, c] in (0..12usize.pow(3)).map(|n| [n / 144, n / 12 % 12, n % 12]) {
        let neighbours = [(a, b), (b, c), (c, a)].iter().all(|&(i, j)| corners[i].distance(corners[j]) < 2.1);
        let faces_out = corners[a].dot(corners[b].cross(corners[c])) > 0.1;
        if a < b && a < c && neighbours && faces_out {
            let [ab, bc, ca] = [vertex(a, b), vertex(b, c), vertex(c, a)];
            let [a, b, c] = [a, b, c].map(|corner| vertex(corner, corner));
            levels[0].extend([a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca]);
            levels[1].extend([a, b, c]);
        }
    }
    // Six of the halfway points lie on the axes.
    let on = |axis: Vec3| vertices.iter().position(|own| own.dot(axis) > 0.99).unwrap_or(0) as u32;
    for [x, y, z] in (0..8).map(|octant| [1, 2, 4].map(|bit| if octant & bit == 0 { 1.0 } else { -1.0 })) {
        let [a, b, c] = [Vec3::X * x, Vec3::Y * y, Vec3::Z * z].map(on);
        levels[2].extend(if x * y * z > 0.0 { [a, b, c] } else { [a, c, b] });
    }
    (vertices, levels)
}

impl Camera {
    /// Skims the ring as `time` goes from 0 to 1.
    pub fn flying(time: f32, aspect: f32) -> Self {
        let turn = Quat::from_rotation_y((time - 1.0) * 0.8);
        let eye = turn * Vec3::new(0.0, 0.1 + 0.2 * (1.0 - time), 2.86);
        let view = look_at_mat4(eye, turn * Vec3::new(-1.0, 0.1, 0.0), turn * Vec3::new(0.2, 1.0, 0.0));
        Self::new(eye, perspective(0.86, aspect, 0.01, 10.0) * view, false)
    }

    /// Sees the whole ring from above.
    pub fn map() -> Self {
        let eye = Vec3::new(0.0, 12.0, 0.0);
        Self::new(eye, perspective(0.53, 1.0, 1.0, 20.0) * look_at_mat4(eye, Vec3::ZERO, -Vec3::Z), true)
    }

    fn new(eye: Vec3, view_projection: Mat4, is_map: bool) -> Self {
        // Vulkan's y points down.
        Self {
            view_projection: Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)) * view_projection,
            eye,
            is_map: is_map.into(),
        }
    }

    pub fn frustum(&self) -> Frustum {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.view_projection.row(row));
        [w + x, w - x, w + y, w - y, z, w - z].map(|plane| (plane / plane.truncate().length()).into())
    }
}

impl Rock {
    /// How far its bounding sphere reaches into the frustum. It is culled if that is negative.
    pub fn reach(&self, frustum: &Frustum) -> f32 {
        let center = Vec3::from(self.center).extend(1.0);
        frustum.iter().map(|&plane| center.dot(plane.into())).fold(f32::MAX, f32::min) + self.radius
    }
}
