use std::f32::consts::TAU;

use glam::{Quat, Vec2, vec2};

use super::{Placing, Variety, variety_methods};
use crate::{
    Instances, Model, SceneError,
    error::{require, require_rows},
};

/// Rows and columns on the ground, centred on the origin. Instances run along x first.
#[derive(Clone, Debug)]
pub struct Grid {
    counts: [u32; 2],
    spacing: f32,
    /// Amplitude, wavelength and phase.
    wave: [f32; 3],
    variety: Variety,
}

impl Grid {
    /// So many along x and along z, `spacing` metres apart.
    pub fn new(counts: [u32; 2], spacing: f32) -> Self {
        Self { counts, spacing, wave: [0.0, 1.0, 0.0], variety: Variety::NONE }
    }

    /// Lifts each instance by `amplitude · sin(2π · r / wavelength − phase)`, where r is its distance from the middle.
    pub fn wave(self, amplitude: f32, wavelength: f32, phase: f32) -> Self {
        Self { wave: [amplitude, wavelength, phase], ..self }
    }

    variety_methods!();
}

impl Placing for Grid {
    fn rows_for(self, model: &Model) -> Result<Instances, SceneError> {
        let ([across, along], [amplitude, wavelength, phase]) =
            (self.counts.map(|count| count as usize), self.wave);
        self.variety.validate()?;
        require_rows(across.saturating_mul(along), "a grid's count")?;
        require(self.spacing.is_finite() && self.spacing > 0.0, "a grid's spacing", "positive and finite")?;
        let is_wave = (amplitude + phase).is_finite() && wavelength > 0.0;
        require(is_wave, "a grid's wave", "finite, and its wavelength positive")?;
        let middle: Vec2 = vec2(across as f32 - 1.0, along as f32 - 1.0) / 2.0;
        let row = |number: usize| {
            let at = (vec2((number % across) as f32, (number / across) as f32) - middle) * self.spacing;
            let height = amplitude * (TAU * at.length() / wavelength - phase).sin();
            self.variety.instance(
                &mut self.variety.rng(number as u64),
                [at.x, height, at.y].into(),
                Quat::IDENTITY,
                model,
            )
        };
        Ok(Instances::generate(across * along, row))
    }
}
