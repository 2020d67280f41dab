use glam::{Vec3, Vec4};

use crate::{
    SceneError,
    error::{require, require_color},
};

/// The light and air that all sets share. The default is a clear day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Environment {
    /// What shows where nothing is drawn: linear colour and opacity. Exposure and tone mapping leave it alone.
    pub background: Vec4,
    /// Light from all around.
    pub ambient: Ambient,
    /// Light from one direction.
    pub sun: Option<Sun>,
    /// Fades distant things into the background.
    pub fog: Option<Fog>,
}

/// Radiance that blends from `sky` overhead to `ground` underfoot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ambient {
    /// Radiance from above.
    pub sky: Vec3,
    /// Radiance from below.
    pub ground: Vec3,
}

/// A directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The way the light travels; of any length but zero.
    pub direction: Vec3,
    /// Linear colour.
    pub color: Vec3,
    /// Irradiance on a surface that faces the light. At π, a white matte surface has radiance 1.
    pub intensity: f32,
    /// How far shadows reach.
    pub shadows: Shadows,
}

/// How far from the camera shadows are received. Casters count wherever they are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shadows {
    /// No shadows.
    Off,
    /// Across the whole scene. The larger the scene, the softer they are.
    #[default]
    Everywhere,
    /// Up to this many metres along the view direction. Best for walking through a large world.
    Within(f32),
}

/// A linear fade to the background, by distance from the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Where the fade begins, in metres.
    pub start: f32,
    /// Where only the background is left.
    pub end: f32,
}

impl Ambient {
    /// The same radiance from every direction.
    pub fn uniform(radiance: impl Into<Vec3>) -> Self {
        let radiance = radiance.into();
        Self { sky: radiance, ground: radiance }
    }
}

impl Default for Sun {
    fn default() -> Self {
        Self {
            direction: Vec3::new(0.45, -0.72, -0.53),
            color: Vec3::new(1.0, 0.97, 0.92),
            intensity: 3.0,
            shadows: Shadows::default(),
        }
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            background: Vec4::new(0.45, 0.56, 0.72, 1.0),
            ambient: Ambient { sky: Vec3::new(0.46, 0.5, 0.58), ground: Vec3::new(0.16, 0.15, 0.13) },
            sun: Some(Sun::default()),
            fog: None,
        }
    }
}

impl Environment {
    /// Checks every field against its range. The renderer does this for each frame.
    pub fn validate(&self) -> Result<(), SceneError> {
        require_color(self.background.truncate(), "the background colour")?;
        require((0.0..=1.0).contains(&self.background.w), "the background's opacity", "from 0 to 1")?;
        require_color(self.ambient.sky, "the sky's radiance")?;
        require_color(self.ambient.ground, "the ground's radiance")?;
        if let Some(sun) = &self.sun {
            require(sun.direction.try_normalize().is_some(), "the sun's direction", "finite and not zero")?;
            require_color(sun.color * sun.intensity, "the sun's colour and intensity")?;
            if let Shadows::Within(distance) = sun.shadows {
                require(
                    distance.is_finite() && distance > 0.0,
                    "the shadow distance",
                    "positive and finite",
                )?;
            }
        }
        let fog_rises = self.fog.is_none_or(|fog| (fog.end - fog.start).is_finite() && fog.end > fog.start);
        require(fog_rises, "the fog's start and end", "finite, and the start the lesser")
    }
}
