//! sRGB colours, in files that do not say what their numbers go up to.

use glam::{DVec3, Vec3};
use throng_scene::ColorSpace;

pub fn linear([r, g, b]: [u8; 3]) -> Vec3 {
    ColorSpace::Srgb.decode([r, g, b, 255]).truncate()
}

/// Makes colours linear, given the greatest number in any: they go up to 1, to 255 or to 65,535.
pub fn decoder(greatest: f64) -> impl Fn(DVec3) -> Vec3 {
    let to_bytes = match greatest {
        // Rounding and filters leave some numbers a little too high.
        ..=1.5 => 255.0,
        ..=383.0 => 1.0,
        _ => 1.0 / 257.0,
    };
    move |color| linear((color * to_bytes).round().as_u8vec3().into())
}
