//! The same work on the CPU, to check the GPU's against.

use ashsift::Rgba8;
use picture_support::Picture;

pub fn mark_edges(picture: &Picture, threshold: u32, mark: Rgba8) -> (Vec<Rgba8>, u32) {
    let (width, height) = (picture.width as isize, picture.height as isize);
    let brightness = |x: isize, y: isize, over_white: bool| {
        let at = y.clamp(0, height - 1) * width + x.clamp(0, width - 1);
        let [r, g, b, a] = picture.pixels[at as usize].0.map(i32::from);
        (77 * r + 150 * g + 29 * b) * a / (256 * 255) + if over_white { 255 - a } else { 0 }
    };
    let (mut pixels, mut count) = (Vec::new(), 0);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let is_edge = [false, true].into_iter().any(|over_white| {
            let brightness = |x, y| brightness(x, y, over_white);
            let (mut across, mut down) = (0, 0);
            for (side, weight) in [(-1, 1), (0, 2), (1, 1)] {
                across += weight * (brightness(x + 1, y + side) - brightness(x - 1, y + side));
                down += weight * (brightness(x + side, y + 1) - brightness(x + side, y - 1));
            }
            (across * across + down * down) as u32 > threshold * threshold
        });
        let grey = (brightness(x, y, false) / 3) as u8;
        pixels.push(if is_edge { mark } else { Rgba8([grey, grey, grey, 255]) });
        count += u32::from(is_edge);
    }
    (pixels, count)
}
