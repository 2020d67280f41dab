use glam::{Vec3, Vec4};

use crate::{
    Clip, HeightFog, Light, SceneError, Sky, Wind,
    error::{require, require_color, require_length},
};

/// The light and air that all sets share. The default is a clear day.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// What shows where nothing is drawn: linear colour and opacity. Exposure and tone mapping leave it alone.
    pub background: Vec4,
    /// Light from all around, where there is no sky.
    pub ambient: Ambient,
    /// A panorama or an atmosphere.
    pub sky: Option<Sky>,
    /// Light from one direction.
    pub sun: Option<Sun>,
    /// Any number of further lights.
    pub lights: Vec<Light>,
    /// Darkens the light from all around where the camera sees something within this many metres.
    pub ambient_occlusion: Option<f32>,
    /// Adds the sun's shadows that are too fine for its maps, from what the camera sees within this many metres.
    pub contact_shadows: Option<f32>,
    /// Fades distant things into the background.
    pub fog: Option<Fog>,
    /// Fog that lies low.
    pub height_fog: Option<HeightFog>,
    /// Turns distant things blue, and then the colour of the horizon. Over this many metres, green light fades by a
    /// factor of e.
    pub aerial_perspective: Option<f32>,
    /// Only what all of these keep is drawn.
    pub clips: Vec<Clip>,
    /// Moves foliage.
    pub wind: Option<Wind>,
    /// How [highlighted](crate::Scene::highlight) instances stand out.
    pub highlight: Highlight,
}

/// The look of highlighted instances. The default only brightens them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Highlight {
    /// Multiplies their colour: 1.15 by default.
    pub tint: Vec3,
    /// Radiance that is added where their surface turns away from the camera.
    pub rim: Vec3,
    /// A line around what shows of them.
    pub outline: Option<Outline>,
}

/// A line around highlighted instances.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// Linear colour, which exposure, tone mapping and fog leave alone.
    pub color: Vec3,
    /// Pixels, from 1 to 16.
    pub width: u32,
}

impl Default for Highlight {
    fn default() -> Self {
        Self { tint: Vec3::splat(1.15), rim: Vec3::ZERO, outline: None }
    }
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
            sky: None,
            lights: Vec::new(),
            ambient_occlusion: None,
            contact_shadows: None,
            fog: None,
            height_fog: None,
            aerial_perspective: None,
            clips: Vec::new(),
            wind: None,
            highlight: Highlight::default(),
        }
    }
}

impl Environment {
    /// Checks every field against its range.
    pub fn validate(&self) -> Result<(), SceneError> {
        require_color(self.background.truncate(), "the background colour")?;
        require((0.0..=1.0).contains(&self.background.w), "the background's opacity", "from 0 to 1")?;
        require_color(self.ambient.sky, "the sky's radiance")?;
        require_color(self.ambient.ground, "the ground's radiance")?;
        if let Some(sun) = &self.sun {
            require(sun.direction.try_normalize().is_some(), "the sun's direction", "finite and not zero")?;
            require_color(sun.color * sun.intensity, "the sun's colour and intensity")?;
            if let Shadows::Within(distance) = sun.shadows {
                require_length(distance, "the shadow distance")?;
            }
        }
        self.sky.iter().try_for_each(Sky::validate)?;
        self.lights.iter().try_for_each(Light::validate)?;
        self.height_fog.iter().try_for_each(HeightFog::validate)?;
        self.clips.iter().try_for_each(Clip::validate)?;
        for (length, what) in [
            (self.ambient_occlusion, "the reach of ambient occlusion"),
            (self.contact_shadows, "the reach of contact shadows"),
            (self.aerial_perspective, "the distance of aerial perspective"),
        ] {
            length.into_iter().try_for_each(|metres| require_length(metres, what))?;
        }
        self.wind.iter().try_for_each(Wind::validate)?;
        require_color(self.highlight.tint, "the highlight's tint")?;
        require_color(self.highlight.rim, "the highlight's rim light")?;
        if let Some(outline) = self.highlight.outline {
            require_color(outline.color, "the outline's colour")?;
            require((1..=16).contains(&outline.width), "the outline's width", "from 1 to 16 pixels")?;
        }
        let fog_rises = self.fog.is_none_or(|fog| (fog.end - fog.start).is_finite() && fog.end > fog.start);
        require(fog_rises, "the fog's start and end", "finite, and the start the lesser")
    }
}
