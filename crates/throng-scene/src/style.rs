//! How a set's instances are turned and inked.

use glam::Vec3;

use crate::{
    SceneError,
    error::{require, require_color},
};

/// How a set's instances turn to the camera. A row's own rotation and scale apply first, so a turn about Z spins
/// it on the screen.  Queries on the CPU and exact bounds know no camera, and see the instances unturned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Facing {
    /// They do not.
    #[default]
    Fixed,
    /// The model's +X and +Y are the picture's right and up.
    Camera,
    /// The model's +Y stays up, and its +Z turns to the camera.
    Upright,
}

/// Lines along the silhouettes and creases that the camera sees of a set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edges {
    /// Linear colour, which exposure and tone mapping leave alone.
    pub color: Vec3,
    /// Pixels, from 1 to 16.
    pub width: u32,
    /// Faces that meet at more than this many radians make a crease. At π there are none.
    pub crease: f32,
}

impl Default for Edges {
    /// Thin and black, with creases beyond 35°.
    fn default() -> Self {
        Self { color: Vec3::ZERO, width: 1, crease: 35f32.to_radians() }
    }
}

impl Edges {
    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        require_color(self.color, "the edges' colour")?;
        require((1..=16).contains(&self.width), "the edges' width", "from 1 to 16 pixels")?;
        require(
            self.crease > 0.0 && self.crease <= std::f32::consts::PI,
            "the crease angle",
            "above 0 and at most π",
        )
    }
}
