//! What surrounds a scene, and the air in it.

use std::{fmt, sync::Arc};

use glam::Vec3;

use crate::{
    ContentId, SceneError,
    error::{require, require_color, require_length},
};

/// Light from all around, which surfaces also mirror. It takes the place of the [`Ambient`](crate::Ambient) light.
#[derive(Clone, Debug, PartialEq)]
pub struct Sky {
    /// What it shows.
    pub source: SkySource,
    /// Multiplies its radiance.
    pub intensity: f32,
    /// Turns a panorama about +Y, in radians.
    pub yaw: f32,
    /// Whether the camera sees it in the place of the background.
    pub is_visible: bool,
}

/// What a [`Sky`] shows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SkySource {
    /// A picture.
    Panorama(Panorama),
    /// Air that the [sun](crate::Sun) lights. The sun shows as a disc, reddens as it sinks, and sets.
    Atmosphere(Atmosphere),
}

/// A cloudless atmosphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Atmosphere {
    /// Dust and droplets: 0 is pure air, 1 a clear day and 10 a milky one. At most 100.
    pub haze: f32,
    /// The colour of the land below the horizon.
    pub ground: Vec3,
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self { haze: 1.0, ground: Vec3::new(0.2, 0.19, 0.16) }
    }
}

impl Default for Sky {
    /// A clear day's.
    fn default() -> Self {
        Atmosphere::default().into()
    }
}

impl From<Atmosphere> for Sky {
    fn from(atmosphere: Atmosphere) -> Self {
        Self { source: SkySource::Atmosphere(atmosphere), intensity: 1.0, yaw: 0.0, is_visible: true }
    }
}

impl From<Panorama> for Sky {
    fn from(panorama: Panorama) -> Self {
        Self { source: SkySource::Panorama(panorama), ..Self::default() }
    }
}

impl Sky {
    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        require_color(Vec3::splat(self.intensity), "the sky's intensity")?;
        require(self.yaw.is_finite(), "the sky's yaw", "finite")?;
        let SkySource::Atmosphere(Atmosphere { haze, ground }) = self.source else { return Ok(()) };
        require((0.0..=100.0).contains(&haze), "the atmosphere's haze", "from 0 to 100")?;
        require(
            ground.cmpge(Vec3::ZERO).all() && ground.cmple(Vec3::ONE).all(),
            "the ground's colour",
            "from 0 to 1",
        )
    }
}

/// An equirectangular picture of linear radiance, whose middle lies towards −Z. Cloning is cheap.
#[derive(Clone)]
pub struct Panorama {
    size: [u32; 2],
    pixels: Arc<[Vec3]>,
    id: ContentId,
}

impl Panorama {
    /// Takes rows from the zenith down. Negative values, which lossy files have, count as 0.
    pub fn new(size: [u32; 2], pixels: &[[f32; 3]]) -> Result<Self, SceneError> {
        let area = u64::from(size[0]) * u64::from(size[1]);
        require(
            area > 0 && pixels.len() as u64 == area,
            "a panorama's pixels",
            "width × height, and at least one",
        )?;
        require(
            pixels.as_flattened().iter().all(|value| value.is_finite()),
            "a panorama's radiance",
            "finite",
        )?;
        let id = ContentId::of(&[bytemuck::bytes_of(&size), bytemuck::cast_slice(pixels)]);
        Ok(Self { size, pixels: pixels.iter().map(|&pixel| Vec3::from(pixel).max(Vec3::ZERO)).collect(), id })
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Rows from the zenith down.
    pub fn pixels(&self) -> &[Vec3] {
        &self.pixels
    }

    /// Equal for panoramas of equal content.
    pub fn id(&self) -> ContentId {
        self.id
    }
}

impl PartialEq for Panorama {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Panorama {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Panorama({}×{})", self.size[0], self.size[1])
    }
}

/// Fog that lies low and thins upwards. It veils the background too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightFog {
    /// At `height`, light fades by a factor of e over the inverse of this many metres.
    pub density: f32,
    /// In the world.
    pub height: f64,
    /// The metres upwards over which the fog thins by a factor of e.
    pub thickness: f32,
    /// The share of the sky's and the sun's light that it scatters.
    pub color: Vec3,
}

impl Default for HeightFog {
    fn default() -> Self {
        Self { density: 0.02, height: 0.0, thickness: 10.0, color: Vec3::splat(0.9) }
    }
}

impl HeightFog {
    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        require_color(Vec3::splat(self.density), "the fog's density")?;
        require_color(self.color, "the fog's colour")?;
        require(self.height.is_finite(), "the fog's height", "finite")?;
        require_length(self.thickness, "the fog's thickness")
    }
}
