//! Which pixels are light, and the search on the CPU.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use ashsift::Rgba8;
use picture_support::Picture;

/// What stands for a distance in a light pixel that has none, and in a dark one.
pub const UNREACHED: u32 = u32::MAX;
pub const WALL: u32 = u32::MAX - 1;

pub struct Grid {
    pub width: usize,
    pub height: usize,
    pub light: Vec<bool>,
}

impl Grid {
    pub fn of_picture(picture: &Picture) -> Self {
        let is_light = |pixel: &Rgba8| {
            // The weights of Rec. 709, in ten-thousandths.
            let [red, green, blue, alpha] = pixel.0.map(u32::from);
            2 * ((2126 * red + 7152 * green + 722 * blue) * alpha + 10_000 * 255 * (255 - alpha)) >= 10_000 * 255 * 255
        };
        Self { width: picture.width, height: picture.height, light: picture.pixels.iter().map(is_light).collect() }
    }

    /// Each row of rooms is cut into runs, of which each opens once to the row above.
    pub fn maze() -> Self {
        const ROOMS: [usize; 2] = [60, 40];
        const SCALE: usize = 4;
        let [columns, rows] = ROOMS.map(|rooms| 2 * rooms + 1);
        let (mut open, mut random) = (vec![false; columns * rows], fastrand::Rng::with_seed(1));
        for y in (1..rows).step_by(2) {
            let mut first = 1;
            for x in (1..columns).step_by(2) {
                open[y * columns + x] = true;
                if x + 2 < columns && (y == 1 || random.bool()) {
                    open[y * columns + x + 1] = true;
                } else if y > 1 {
                    open[(y - 1) * columns + first + 2 * random.usize(..=(x - first) / 2)] = true;
                    first = x + 2;
                }
            }
        }
        let (width, height) = (columns * SCALE, rows * SCALE);
        let light = (0..width * height).map(|at| open[at / width / SCALE * columns + at % width / SCALE]).collect();
        Self { width, height, light }
    }

    /// The index of the pixel `from`, or of the first light one.
    pub fn start(&self, from: Option<[i64; 2]>) -> Result<usize> {
        let Some([x, y]) = from else { return self.light.iter().position(|light| *light).context("no pixel is light") };
        let (width, height) = (self.width as i64, self.height as i64);
        ensure!(
            (0..width).contains(&x) && (0..height).contains(&y),
            "the start {x},{y} is outside the {width} x {height} picture"
        );
        let start = (y * width + x) as usize;
        ensure!(self.light[start], "the start {x},{y} is a dark pixel");
        Ok(start)
    }

    pub fn before_search(&self, start: usize) -> Vec<u32> {
        let mut distances: Vec<_> = self.light.iter().map(|&light| if light { UNREACHED } else { WALL }).collect();
        distances[start] = 0;
        distances
    }

    pub fn distances(&self, start: usize) -> Vec<u32> {
        let (mut distances, mut queue) = (self.before_search(start), VecDeque::from([start]));
        while let Some(at) = queue.pop_front() {
            let (x, y) = (at % self.width, at / self.width);
            for (x, y) in [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))] {
                if x < self.width && y < self.height && distances[y * self.width + x] == UNREACHED {
                    distances[y * self.width + x] = distances[at] + 1;
                    queue.push_back(y * self.width + x);
                }
            }
        }
        distances
    }

    /// From yellow at the start to blue at the `farthest`. Walls are black, and what was not reached is grey.
    pub fn draw(&self, distances: &[u32], farthest: u32) -> Picture {
        let color = |&distance: &u32| match distance {
            WALL => Rgba8([0, 0, 0, 255]),
            UNREACHED => Rgba8([128, 128, 128, 255]),
            _ => {
                let far = (u64::from(distance) * 255 / u64::from(farthest.max(1))) as u8;
                Rgba8([255 - far, 230 - far / 2, far, 255])
            }
        };
        Picture { width: self.width, height: self.height, pixels: distances.iter().map(color).collect() }
    }
}

#[test]
fn a_start_must_be_a_light_pixel_of_the_picture() {
    let pixels = [[127, 127, 127, 255], [128, 128, 128, 255], [255, 0, 255, 255], [0, 0, 0, 0]].map(Rgba8).to_vec();
    let grid = Grid::of_picture(&Picture { width: 2, height: 2, pixels });
    assert_eq!(grid.light, [false, true, false, true]);
    assert_eq!([None, Some([1, 1])].map(|from| grid.start(from).unwrap()), [1, 3]);
    for (from, cause) in [([0, 1], "dark"), ([2, 0], "outside"), ([1, -1], "outside")] {
        assert!(grid.start(Some(from)).unwrap_err().to_string().contains(cause));
    }
}
