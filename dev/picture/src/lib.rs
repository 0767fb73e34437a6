//! Reads and writes RGBA pictures.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ashsift::Rgba8;

pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Rgba8>,
}

impl Picture {
    /// Reads a PNG of any colour type and bit depth, unless it has more than `most_pixels`.
    pub fn read(path: &Path, most_pixels: u64) -> Result<Self> {
        let decode = || -> Result<Self> {
            let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
            decoder.set_transformations(png::Transformations::normalize_to_color8());
            let (width, height) = decoder.read_header_info()?.size();
            let fits = u64::from(width) * u64::from(height) <= most_pixels;
            ensure!(fits, "it is {width} x {height}, but this device takes {most_pixels} pixels; scale it down");
            let mut reader = decoder.read_info()?;
            let mut bytes = vec![0; reader.output_buffer_size().context("the picture is too large")?];
            let frame = reader.next_frame(&mut bytes)?;
            let pixels = bytes[..frame.buffer_size()].chunks(frame.color_type.samples()).map(to_rgba).collect();
            Ok(Self { width: frame.width as usize, height: frame.height as usize, pixels })
        };
        decode().with_context(|| format!("cannot read {} as a PNG", path.display()))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let encode = || -> Result<()> {
            let mut encoder =
                png::Encoder::new(BufWriter::new(File::create(path)?), self.width as u32, self.height as u32);
            encoder.set_color(png::ColorType::Rgba);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(bytemuck::cast_slice(&self.pixels))?;
            Ok(writer.finish()?)
        };
        encode().with_context(|| format!("cannot write {}", path.display()))
    }
}

fn to_rgba(samples: &[u8]) -> Rgba8 {
    Rgba8(match *samples {
        [grey] => [grey, grey, grey, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        [r, g, b] => [r, g, b, 255],
        [r, g, b, a] => [r, g, b, a],
        _ => unreachable!("a PNG has one to four samples in a pixel"),
    })
}

#[cfg(test)]
mod tests {
    use png::{BitDepth, ColorType};

    use super::*;

    #[test]
    fn a_picture_that_is_too_large_is_refused_by_its_header() {
        let file = tempfile::NamedTempFile::new().unwrap();
        drop(png::Encoder::new(file.as_file(), 100_000, 100_000).write_header().unwrap());
        let message = format!("{:#}", Picture::read(file.path(), 1 << 30).err().unwrap());
        assert!(message.contains("100000 x 100000") && message.contains("1073741824 pixels"), "{message}");
    }

    #[test]
    fn every_kind_of_png_reads_as_rgba() {
        let cases: [(_, _, &[u8], _); 6] = [
            (ColorType::Grayscale, BitDepth::One, &[0b0100_0000], [[0, 0, 0, 255], [255; 4]]),
            (ColorType::Grayscale, BitDepth::Sixteen, &[1, 1, 9, 9], [[1, 1, 1, 255], [9, 9, 9, 255]]),
            (ColorType::GrayscaleAlpha, BitDepth::Eight, &[1, 2, 3, 4], [[1, 1, 1, 2], [3, 3, 3, 4]]),
            (ColorType::Indexed, BitDepth::Four, &[0x10], [[4, 5, 6, 255], [1, 2, 3, 7]]),
            (ColorType::Rgb, BitDepth::Eight, &[1, 2, 3, 4, 5, 6], [[1, 2, 3, 255], [4, 5, 6, 255]]),
            (
                ColorType::Rgba,
                BitDepth::Sixteen,
                &[1, 1, 2, 2, 3, 3, 4, 4, 0, 0, 0, 0, 0, 0, 8, 8],
                [[1, 2, 3, 4], [0, 0, 0, 8]],
            ),
        ];
        for (color, depth, data, want) in cases {
            let file = tempfile::NamedTempFile::new().unwrap();
            let mut encoder = png::Encoder::new(file.as_file(), 2, 1);
            encoder.set_color(color);
            encoder.set_depth(depth);
            if color == ColorType::Indexed {
                encoder.set_palette(vec![1, 2, 3, 4, 5, 6]);
                encoder.set_trns(vec![7]);
            }
            encoder.write_header().unwrap().write_image_data(data).unwrap();
            assert_eq!(Picture::read(file.path(), 2).unwrap().pixels, want.map(Rgba8), "{color:?}, {depth:?}");
        }
    }
}
