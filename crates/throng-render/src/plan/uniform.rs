//! Fills the [`Frame`] uniform.

use bytemuck::Zeroable;
use glam::{UVec2, Vec3};
use throng_scene::{Camera, Environment, Tonemap};

use super::{cascades::Cascades, lens};
use crate::layout::*;

impl Frame {
    /// A frame without shadows, history or culling.
    pub fn new(camera: &Camera, lens: Lens, size: UVec2, environment: &Environment) -> Self {
        let mut lenses = [Lens::zeroed(); _];
        lenses[CAMERA as usize] = lens;
        let Environment { background, ambient, sun, fog } = *environment;
        Self {
            lenses,
            size,
            forward: -lens::basis(camera).z_axis.as_vec3(),
            exposure: camera.exposure,
            tonemap: match camera.tonemap {
                Tonemap::Neutral => TONEMAP_NEUTRAL,
                Tonemap::Aces => TONEMAP_ACES,
                Tonemap::Reinhard => TONEMAP_REINHARD,
                _ => TONEMAP_NONE,
            },
            background,
            sky: ambient.sky,
            ground: ambient.ground,
            to_sun: sun.map_or(Vec3::ZERO, |sun| -sun.direction.normalize()),
            sun: sun.map_or(Vec3::ZERO, |sun| sun.color * sun.intensity),
            fog_start: fog.map_or(0.0, |fog| fog.start),
            fog_per_metre: fog.map_or(0.0, |fog| (fog.end - fog.start).recip().min(1e18)),
            ..Self::zeroed()
        }
    }

    pub fn set_cascades(&mut self, cascades: &Cascades) {
        self.lenses[CAMERA as usize + 1..VIEWS as usize].copy_from_slice(&cascades.lenses);
        (self.cascade_fades, self.cascade_ends) = (cascades.fades, cascades.ends);
        self.shadow_side = 2 * cascades.lenses[0].size.x as u32;
    }
}
