//! How closely levels of detail match the finest level.

use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageRgb8, FlipPool};
use throng::{ColorSpace, Picture, glam::DVec4, prelude::*};

/// A picture against its reference.
#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    /// The mean of FLIP (Andersson and others, 2020), from 0 for no difference to 1.
    pub flip: f32,
    /// The ratio of the areas that are not background.
    pub coverage: f64,
    /// The ratio of the mean luminances of what is not background.
    pub brightness: f64,
}

impl Likeness {
    /// Both pictures have one size and a transparent background, which FLIP sees as a linear `background`.
    pub fn of(picture: &Picture, reference: &Picture, background: Vec3) -> Self {
        let premultiplied = |&pixel: &[u8; 4]| {
            let color = ColorSpace::Srgb.decode(pixel);
            color.with_w(1.0) * color.w
        };
        let [image, reference_image] = [picture, reference].map(|picture| {
            let seen = picture
                .pixels
                .iter()
                .map(premultiplied)
                .map(|color| color.truncate() + background * (1.0 - color.w));
            let bytes: Vec<u8> =
                seen.flat_map(|color| color.to_array().map(throng_scene::packing::srgb_of)).collect();
            FlipImageRgb8::with_data(picture.size[0], picture.size[1], &bytes)
        });
        let [own, other] = [picture, reference].map(|picture| {
            let sum: DVec4 = picture.pixels.iter().map(|pixel| premultiplied(pixel).as_dvec4()).sum();
            (sum.w, sum.dot(DVec4::new(0.2126, 0.7152, 0.0722, 0.0)) / sum.w)
        });
        let errors = nv_flip::flip(reference_image, image, DEFAULT_PIXELS_PER_DEGREE);
        Self {
            flip: FlipPool::from_image(&errors).mean(),
            coverage: own.0 / other.0,
            brightness: own.1 / other.1,
        }
    }
}
