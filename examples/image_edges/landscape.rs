//! The picture that is used when none is given.

use ashsift::Rgba8;
use glam::{Vec2, Vec3, vec2, vec3};
use picture_support::Picture;

/// Ridges and firs under a low sun: soft gradients, which are no edges, and sharp outlines.
pub fn landscape() -> Picture {
    let (width, height) = (960, 540);
    let pixel = |index: usize| {
        let color = landscape_at(vec2((index % width) as f32, (index / width) as f32) / height as f32);
        Rgba8(color.extend(1.0).to_array().map(|channel| (channel * 255.0).round() as u8))
    };
    Picture { width, height, pixels: (0..width * height).map(pixel).collect() }
}

/// `at` is in picture heights from the top left.
fn landscape_at(at: Vec2) -> Vec3 {
    let ridge = |layer: f32, x: f32| {
        let wave = |frequency: f32| (x * frequency + layer * frequency * 1.7).sin() / frequency;
        0.47 + 0.16 * layer
            + (wave(3.1) + wave(7.3) * 0.8 + wave(19.0) * 0.6 + wave(47.0) * 0.4) * (0.22 - 0.05 * layer)
    };
    let in_fir = |&x: &f32| {
        let below_tip = at.y - (ridge(2.0, x) - 0.14);
        (0.0..0.2).contains(&below_tip) && (at.x - x).abs() < below_tip * 0.16 + below_tip % 0.035 * 0.4
    };
    if at.y > ridge(2.0, at.x) || [0.14, 0.27, 0.38, 1.36, 1.52, 1.64].iter().any(in_fir) {
        return vec3(0.02, 0.05, 0.08);
    }
    let hills = [(1.0, vec3(0.2, 0.22, 0.36)), (0.0, vec3(0.45, 0.38, 0.55))];
    if let Some((_, color)) = hills.into_iter().find(|(layer, _)| at.y > ridge(*layer, at.x)) {
        return color;
    }
    if at.distance(vec2(1.15, 0.3)) < 0.14 {
        return vec3(1.0, 0.98, 0.85);
    }
    vec3(0.35, 0.45, 0.75).lerp(vec3(1.0, 0.68, 0.45), (at.y * 1.8).min(1.0))
}
