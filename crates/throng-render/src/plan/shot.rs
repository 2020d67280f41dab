//! The arguments of one frame, and what follows from them alone.

use std::f64::consts::TAU;

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec4};
use throng_scene::{Bounds, Camera, DepthOrder, Environment, FeedKind, Lod, Scene, Shadows, Sun, Tonemap};

use super::{cascades::Cascades, lens, rounds::Plan};
use crate::{Sample, Settings, gpu::shaders::Flags, layout::*, mirror::scenes::StoredScene, target::Canvas};

/// Two units in the last place of a depth.
const NUDGE: f32 = 2.0 * f32::EPSILON;
/// Texels by which a caster may stray for each pixel by which the camera's levels may. Receivers step aside by more.
const SHADOW_ERROR: f32 = 1.0;
/// Two gusts, swaying and fluttering.
const WIND_HERTZ: [f64; 4] = [0.11, 0.27, 0.43, 1.3];
/// For fitting shadows, what has no known bounds is taken to reach this many metres each way.
const UNKNOWN_REACH: f64 = 50.0;
/// Up to so many instances, a live frame visits all of an edited field to fit shadows to it.
const EXACT_FIELD: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub scene: &'a Scene,
    pub camera: &'a Camera,
    /// `None` for a live frame.
    pub sample: Option<Sample>,
}

impl Shot<'_> {
    /// Whether this repeats the moment of the frame before.
    pub fn is_later_sample(&self) -> bool {
        self.sample.is_some_and(|sample| sample.index > 0)
    }

    pub fn shift(&self) -> DVec2 {
        self.sample.map_or(DVec2::ZERO, Sample::offset)
    }

    /// The uniform of a frame without shadows or history.
    pub fn frame(&self, settings: &Settings, canvas: &Canvas) -> Frame {
        let (camera, size) = (self.camera, canvas.size());
        let mut lenses = [Lens::zeroed(); _];
        lenses[CAMERA as usize] = Lens {
            nudge: if self.sample.is_some() { 0.0 } else { NUDGE },
            ..lens::of_camera(camera, size, self.shift())
        };
        let Environment { background, ambient, sun, fog, wind, highlight } = self.scene.environment;
        let pixel_error = if let Lod::Automatic(pixels) = settings.lod { pixels } else { 1.0 };
        let phase = |hertz: f64| wind.map_or(0.0, |wind| ((wind.time * hertz).rem_euclid(1.0) * TAU) as f32);
        Frame {
            lenses,
            size,
            eye: camera.position.as_vec3(),
            forward: -lens::basis(camera).z_axis.as_vec3(),
            exposure: camera.exposure,
            tonemap: match camera.tonemap {
                Tonemap::Neutral => TONEMAP_NEUTRAL,
                Tonemap::Aces => TONEMAP_ACES,
                Tonemap::Reinhard => TONEMAP_REINHARD,
                _ => TONEMAP_NONE,
            },
            background: if canvas.keeps { background.with_w(1.0) } else { background },
            sky: ambient.sky,
            ground: ambient.ground,
            to_sun: sun.map_or(Vec3::ZERO, |sun| -sun.direction.normalize()),
            sun: sun.map_or(Vec3::ZERO, |sun| sun.color * sun.intensity),
            cascade_ends: Vec4::MIN,
            fog_start: fog.map_or(0.0, |fog| fog.start),
            fog_per_metre: fog.map_or(0.0, |fog| (fog.end - fog.start).recip().min(1e18)),
            culling: settings.culling.into(),
            compute_limit: settings.compute_limit.map_or(-1.0, |limit| limit.min(f32::MAX)),
            texture_blur: self.sample.map_or(1.0, Sample::texture_blur),
            sample: self.sample.map_or(0, |sample| sample.index),
            encodes_srgb: canvas.needs_encoding().into(),
            white: if canvas.is_float() { f32::MAX } else { 1.0 },
            flips_depth: matches!(canvas.depth, Some((_, DepthOrder::Standard))).into(),
            switch_at: 1.0,
            pixel_error,
            shadow_error: SHADOW_ERROR * pixel_error,
            focus: camera.focus.map_or(Vec3::ZERO, |focus| (focus - camera.position).as_vec3()),
            dither: self.sample.map_or(0, |sample| sample.index.reverse_bits()),
            wind: wind.map_or(Vec2::ZERO, |wind| wind.direction.normalize() * wind.strength.min(1e6)),
            wind_phases: WIND_HERTZ.map(phase).into(),
            highlight_tint: highlight.tint,
            highlight_rim: highlight.rim,
            outline_color: highlight.outline.map_or(Vec3::ZERO, |outline| outline.color),
            outline_width: highlight.outline.map_or(0, |outline| outline.width),
            ..Frame::zeroed()
        }
    }

    /// `is_shared` says that the host has casters or receivers of its own, which may be anywhere.
    pub fn cascades(
        &self,
        stored: &StoredScene,
        size: UVec2,
        resolution: u32,
        is_shared: bool,
    ) -> Option<Cascades> {
        let sun = self.scene.environment.sun?;
        if sun.shadows != Shadows::Everywhere {
            return Cascades::fit(&sun, self.camera, size, None, resolution);
        }
        let (mut bounds, mut is_open) = match self.sample {
            Some(_) => self.bounds(stored),
            None => *stored.summary.bounds.get_or_init(|| self.bounds(stored)),
        };
        if is_shared || bounds.is_empty() {
            (bounds, is_open) =
                (bounds.union(Bounds::around(self.camera.position, DVec3::splat(UNKNOWN_REACH))), true);
        }
        let shadows = if is_open {
            Shadows::Within(Cascades::farthest(&bounds, self.camera) as f32)
        } else {
            Shadows::Everywhere
        };
        Cascades::fit(
            &Sun { shadows, ..sun },
            self.camera,
            size,
            Some(&bounds).filter(|_| !is_open),
            resolution,
        )
    }

    /// A box around every set, and whether part of it is a guess.
    fn bounds(&self, stored: &StoredScene) -> (Bounds, bool) {
        let (mut bounds, mut is_open) = (Bounds::EMPTY, false);
        for (id, stored) in stored.shown() {
            // The mirror's bounds are quick and loose, and those of a field depend on its past. An export must not.
            let is_exact =
                self.sample.is_some() || (stored.feed == FeedKind::Field && stored.instances <= EXACT_FIELD);
            let exact = || {
                self.scene.set(id).and_then(|set| Ok(set.loose_bounds(self.scene.model(set.model())?))).ok()
            };
            let known = is_exact.then(exact).flatten().unwrap_or(stored.bounds);
            is_open |= known.is_none();
            bounds = bounds.union(
                known.unwrap_or(Bounds::around(stored.parent.translation, DVec3::splat(UNKNOWN_REACH))),
            );
        }
        (bounds, is_open)
    }

    pub fn flags(&self, plan: &Plan) -> Flags {
        let Some(sample) = self.sample else { return Flags::empty() };
        let seen_rounds = plan.rounds.iter().filter(|round| round.has_camera).count();
        Flags::EXPORT | Flags::KEYS.when(seen_rounds > 1) | Flags::SAMPLES.when(sample.count > 1)
    }
}

impl Frame {
    pub fn set_cascades(&mut self, cascades: &Cascades) {
        self.lenses[CAMERA as usize + 1..VIEWS as usize].copy_from_slice(&cascades.lenses);
        (self.cascade_fades, self.cascade_ends) = (cascades.fades, cascades.ends);
        self.shadow_side = 2 * cascades.lenses[0].size.x as u32;
    }
}
