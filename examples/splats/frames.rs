//! Draws frames, and makes room for one that has more pairs than any before.

use anyhow::{Context, Result};
use ashsift::{Buffer, Gpu, Image, ImageFormat, ImageInfo, Job, Timings};

use crate::camera::Pose;
use crate::graph::{Renderer, tile_size};
use crate::scene::{Scene, Splat};

pub struct Frames<'a> {
    gpu: &'a Gpu,
    scene: &'a Scene,
    splats: Buffer<Splat>,
    harmonics: Buffer<[f32; 3]>,
    needed: Buffer<u32>,
    pub picture: Image,
    /// For pairs of a splat and a tile.
    pub room: usize,
    /// `None` until the first frame, and once the room has grown.
    ready: Option<(Renderer, Job)>,
}

impl<'a> Frames<'a> {
    pub fn new(gpu: &'a Gpu, scene: &'a Scene, size: [usize; 2], room: usize) -> Result<Self> {
        let (splats, harmonics) = (gpu.upload(&scene.splats)?, gpu.upload(&scene.harmonics)?);
        let picture = gpu.image(ImageInfo::new_2d(ImageFormat::Rgba8Unorm, size))?;
        Ok(Self {
            gpu,
            scene,
            splats,
            harmonics,
            needed: gpu.buffer(1)?,
            picture,
            room: room.min(most_pairs(gpu)),
            ready: None,
        })
    }

    fn build(&self) -> Result<(Renderer, Job)> {
        let renderer = Renderer::new(self.gpu, self.scene, self.picture.info(), self.room)?;
        let mut job = renderer.program.timed_job()?;
        job.bind(renderer.splats, &self.splats)?.bind(renderer.harmonics, &self.harmonics)?;
        job.bind(renderer.needed, &self.needed)?.bind_image(renderer.picture, &self.picture)?;
        Ok((renderer, job))
    }

    /// Gives the frame's pairs, and its times.
    pub fn draw(&mut self, pose: &Pose) -> Result<(usize, Timings)> {
        let [width, height, _] = self.picture.info().size(0);
        let camera = pose.camera([width, height], tile_size(self.gpu))?;
        loop {
            let (renderer, mut job) = self.ready.take().map_or_else(|| self.build(), Ok)?;
            job.set(renderer.camera, &camera)?.run()?;
            let (pairs, most) = (self.needed.read()?[0] as usize, most_pairs(self.gpu));
            if pairs <= self.room {
                let timings = job.timings()?.context("the frame left no timestamps")?;
                self.ready = Some((renderer, job));
                return Ok((pairs, timings));
            }
            anyhow::ensure!(
                pairs <= most,
                "the frame has {pairs} pairs of a splat and a tile, but this device has room for {most}; try a smaller --size"
            );
            self.room = (pairs + pairs / 4).min(most);
        }
    }
}

/// Their ids are an array, which must fit one descriptor less its alignment.
fn most_pairs(gpu: &Gpu) -> usize {
    ((gpu.capabilities().descriptor_bytes().min(gpu.capabilities().buffer_bytes()) - 256) / 4) as usize
}
