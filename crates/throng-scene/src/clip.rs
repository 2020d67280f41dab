use glam::{DAffine3, DVec3, Vec3};

use crate::{Bounds, SceneError, error::require};

/// Cuts part of the world away, shadows and picks included. A mesh that is cut shows its inside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip {
    /// What remains.
    pub keeps: Kept,
    /// It cuts the sets that are on any of these [layers](crate::SetMut::layers). By default, all.
    pub layers: u32,
}

/// What a [`Clip`] leaves. Boxes are transforms of the cube from −1 to 1, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kept {
    /// One side of a plane.
    Side {
        /// Any point of the plane.
        point: DVec3,
        /// Points to the side that remains.
        normal: Vec3,
    },
    /// What is in a box.
    Inside(DAffine3),
    /// What is not.
    Outside(DAffine3),
}

impl Clip {
    /// Keeps the side of a plane to which its normal points.
    pub fn plane(point: impl Into<DVec3>, normal: impl Into<Vec3>) -> Self {
        Kept::Side { point: point.into(), normal: normal.into() }.into()
    }

    /// Keeps what is in an upright box.
    pub fn inside(bounds: Bounds) -> Self {
        Kept::Inside(cube_of(bounds)).into()
    }

    /// Cuts an upright box out.
    pub fn outside(bounds: Bounds) -> Self {
        Kept::Outside(cube_of(bounds)).into()
    }

    /// Sets the layers.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        match self.keeps {
            Kept::Side { point, normal } => require(
                point.as_vec3().is_finite() && normal.try_normalize().is_some(),
                "a clip plane",
                "finite, with a normal other than zero",
            ),
            Kept::Inside(cube) | Kept::Outside(cube) => require(
                cube.is_finite() && cube.inverse().as_affine3a().is_finite(),
                "a clip box",
                "finite and not flat",
            ),
        }
    }
}

impl From<Kept> for Clip {
    fn from(keeps: Kept) -> Self {
        Self { keeps, layers: u32::MAX }
    }
}

fn cube_of(bounds: Bounds) -> DAffine3 {
    DAffine3::from_translation(bounds.center()) * DAffine3::from_scale(bounds.half())
}
