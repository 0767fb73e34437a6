//! Splats: from a file, made up, or repeated.

use std::f32::consts::TAU;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{Quat, Vec3, Vec4};
use ply_support::Vertex;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Splat {
    pub position: [f32; 3],
    pub opacity: f32,
    /// A unit quaternion, with `w` last.
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}

ashsift::impl_element!(Splat { position, opacity, rotation, scale });

pub struct Scene {
    pub splats: Vec<Splat>,
    /// The red, green and blue of so many `terms` for each.
    pub harmonics: Vec<[f32; 3]>,
    pub terms: usize,
}

/// A splat as files have it. The first values are in the order of [`Vertex::NEEDED`].
#[derive(Default)]
struct Stored {
    first: [f32; 14],
    rest: [[f32; 15]; 3],
}

impl Vertex for Stored {
    const NEEDED: &[&str] = &[
        "x", "y", "z", "opacity", "rot_1", "rot_2", "rot_3", "rot_0", "scale_0", "scale_1", "scale_2", "f_dc_0",
        "f_dc_1", "f_dc_2",
    ];

    fn field(&mut self, name: &str) -> Option<&mut f32> {
        match name.strip_prefix("f_rest_") {
            Some(number) => self.rest.as_flattened_mut().get_mut(number.parse::<usize>().ok()?),
            None => Self::NEEDED.iter().position(|own| *own == name).map(|at| &mut self.first[at]),
        }
    }
}

impl Stored {
    fn splat(&self) -> Option<Splat> {
        let [x, y, z, opacity, ..] = self.first;
        let rotation = Vec4::from_slice(&self.first[4..]).as_dvec4().try_normalize()?.as_vec4().into();
        let (opacity, scale) = (1.0 / (1.0 + (-opacity).exp()), Vec3::from_slice(&self.first[8..]).exp());
        let is_finite =
            self.first.iter().chain(self.rest.as_flattened()).all(|value| value.is_finite()) && scale.is_finite();
        is_finite.then_some(Splat { position: [x, y, z], opacity, rotation, scale: scale.into() })
    }
}

impl Scene {
    /// Also gives the number of splats that were dropped, because they are not finite.
    pub fn read(path: &Path) -> Result<(Self, usize)> {
        let file = ply_support::read::<Stored>(path)?;
        let rest = file.properties.iter().filter(|name| name.starts_with("f_rest_")).count();
        let name = path.display();
        ensure!(
            [0, 9, 24, 45].contains(&rest),
            "{name} has {rest} f_rest properties, but harmonics up to degree 3 have 0, 9, 24 or 45"
        );
        let missing = (0..rest).map(|number| format!("f_rest_{number}")).find(|own| !file.properties.contains(own));
        ensure!(missing.is_none(), "the vertices of {name} have no property {:?}", missing.unwrap_or_default());

        let mut scene = Self { splats: Vec::new(), harmonics: Vec::new(), terms: 1 + rest / 3 };
        for (splat, stored) in file.vertices.iter().filter_map(|stored| Some((stored.splat()?, stored))) {
            scene.splats.push(splat);
            scene.harmonics.push(Vec3::from_slice(&stored.first[11..]).into());
            let term = |term: usize| [0, 1, 2].map(|channel| stored.rest.as_flattened()[channel * (rest / 3) + term]);
            scene.harmonics.extend((0..rest / 3).map(term));
        }
        let dropped = file.vertices.len() - scene.splats.len();
        Ok((scene, dropped))
    }

    /// A knotted rope, whose colours change with the view.
    pub fn knot(len: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(3);
        let middle = |t: f32| {
            Quat::from_rotation_y(2.0 * t) * Vec3::new(0.7 + 0.3 * (3.0 * t).cos(), 0.35 * (3.0 * t).sin(), 0.0)
        };
        let mut scene = Self { splats: Vec::new(), harmonics: Vec::new(), terms: 16 };
        for _ in 0..len {
            let (t, around) = (random.f32() * TAU, random.f32() * TAU);
            let along = (middle(t + 0.01) - middle(t)).normalize();
            let outward = Quat::from_axis_angle(along, around) * along.cross(Vec3::Y).normalize();
            let rotation = Quat::from_mat3(&glam::Mat3::from_cols(along, outward.cross(along), outward)).into();
            let scale = (Vec3::new(4.0, 1.0, 0.2) * (0.3 + random.f32()) / (len as f32).sqrt()).into();
            scene.splats.push(Splat {
                position: (middle(t) + 0.14 * outward).into(),
                opacity: 0.3 + 0.7 * random.f32(),
                rotation,
                scale,
            });
            let color = Vec3::new(0.0, 2.1, 4.2).map(|phase| 0.6 + 0.35 * (t + phase).cos())
                * (0.7 - 0.3 * outward.y + 0.2 * (4.0 * around + 30.0 * t).sin());
            scene.harmonics.push(((color - 0.5) / 0.282).into());
            scene.harmonics.extend((1..16).map(|_| [(); 3].map(|()| 0.1 * random.f32() - 0.05)));
        }
        scene
    }

    /// The middle and the size of the box around most splats. Captures have stray ones far out.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let ends = [0, 1, 2].map(|axis| {
            let mut values: Vec<f32> = self.splats.iter().map(|splat| splat.position[axis]).collect();
            let Some(last) = values.len().checked_sub(1) else { return [0.0; 2] };
            [last / 50, last - last / 50].map(|rank| *values.select_nth_unstable_by(rank, f32::total_cmp).1)
        });
        let [low, high] = [0, 1].map(|end| Vec3::from(ends.map(|own| own[end])));
        (low / 2.0 + high / 2.0, high - low)
    }

    /// So many copies on a square grid along x and z, around where the one was.
    pub fn repeated(self, copies: usize) -> Result<Self> {
        let (step, side) = (self.bounds().1 * 1.25, (copies as f64).sqrt().ceil() as usize);
        let len = self.splats.len().checked_mul(copies).filter(|len| *len <= 100_000_000);
        let mut splats =
            Vec::with_capacity(len.with_context(|| format!("{copies} copies would be over 100 million splats"))?);
        for copy in 0..copies {
            let [x, z] = [copy % side, copy / side].map(|place| place as f32 - (side - 1) as f32 / 2.0);
            let moved = |splat: &Splat| Splat {
                position: (Vec3::from(splat.position) + step * Vec3::new(x, 0.0, z)).into(),
                ..*splat
            };
            splats.extend(self.splats.iter().map(moved));
        }
        Ok(Self { splats, harmonics: self.harmonics.repeat(copies), terms: self.terms })
    }
}
