//! Pixels on the CPU.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use glam::Vec2;

pub struct Picture {
    pub width: usize,
    /// RGBA, row by row.
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Sets the round middle of a square picture into the top left corner, with a rim.
    pub fn inset(&mut self, map: &Self) {
        const RIM: [u8; 4] = [130, 150, 180, 255];
        let (margin, radius) = (map.width / 12, map.width as f32 / 2.0);
        for (index, &pixel) in map.pixels.iter().enumerate() {
            let (x, y) = (index % map.width, index / map.width);
            let inside = radius - (Vec2::new(x as f32, y as f32) + 0.5 - radius).length();
            let target = &mut self.pixels[(y + margin) * self.width + x + margin];
            *target = blend(*target, blend(RIM, pixel, inside - 1.0), inside);
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let file = File::create(path).with_context(|| format!("could not create {}", path.display()))?;
        let mut encoder = png::Encoder::new(file, self.width as u32, (self.pixels.len() / self.width) as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels.iter().flat_map(|pixel| &pixel[..3]).copied().collect::<Vec<_>>())?;
        Ok(writer.finish()?)
    }
}

fn blend(below: [u8; 4], above: [u8; 4], share: f32) -> [u8; 4] {
    let share = share.clamp(0.0, 1.0);
    std::array::from_fn(|at| (f32::from(below[at]) * (1.0 - share) + f32::from(above[at]) * share).round() as u8)
}
