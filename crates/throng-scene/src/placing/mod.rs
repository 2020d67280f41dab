//! Seeded placement: the same settings give the same rows.

mod grid;
mod scatter;
mod surface;

use std::{f32::consts::TAU, ops::RangeInclusive};

use fastrand::Rng;
use glam::{Quat, Vec3};
pub use grid::Grid;
pub use scatter::{Ground, Scatter};
pub(crate) use surface::Surface;

use crate::{
    Instance, Instances, Model, SceneError,
    error::{require, require_color},
};

/// What a set can be filled from: a table, rows, a [`Grid`] or a [`Scatter`].
pub trait Placing {
    /// The rows for a model, whose variants a generator mixes.
    fn rows_for(self, model: &Model) -> Result<Instances, SceneError>;
}

impl<T: Into<Instances>> Placing for T {
    fn rows_for(self, _: &Model) -> Result<Instances, SceneError> {
        Ok(self.into())
    }
}

/// The ranges from which each instance draws its looks.
#[derive(Clone, Debug)]
struct Variety {
    seed: u64,
    size: RangeInclusive<f32>,
    yaw: RangeInclusive<f32>,
    tints: [Vec3; 2],
}

impl Variety {
    const NONE: Self = Self { seed: 0, size: 1.0..=1.0, yaw: 0.0..=0.0, tints: [Vec3::ONE; 2] };
    const TURNED: Self = Self { yaw: 0.0..=TAU, ..Self::NONE };

    fn validate(&self) -> Result<(), SceneError> {
        for (what, range) in [("the range of sizes", &self.size), ("the range of yaws", &self.yaw)] {
            require(
                (range.end() - range.start()).is_finite() && !range.is_empty(),
                what,
                "finite and rising",
            )?;
        }
        self.tints.iter().try_for_each(|&tint| require_color(tint, "a tint"))
    }

    /// The numbers of one candidate, which depend on no other.
    fn rng(&self, number: u64) -> Rng {
        Rng::with_seed(Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ number).u64(..))
    }

    /// An instance whose upright axis is turned by `tilt`.
    fn instance(&self, rng: &mut Rng, position: Vec3, tilt: Quat, model: &Model) -> Instance {
        let mut within =
            |range: &RangeInclusive<f32>| range.start() + (range.end() - range.start()) * rng.f32();
        Instance::at(position)
            .size(within(&self.size))
            .rotation(tilt * Quat::from_rotation_y(within(&self.yaw)))
            .tint(self.tints[0] + (self.tints[1] - self.tints[0]) * rng.f32())
            .variant(rng.u32(..model.variant_count() as u32))
    }
}

/// The methods that set a generator's `variety`.
macro_rules! variety_methods {
    () => {
        /// Another seed gives other rows. The default is 0.
        pub fn seed(mut self, seed: u64) -> Self {
            self.variety.seed = seed;
            self
        }

        /// Sets the range of scales.
        pub fn size(mut self, range: std::ops::RangeInclusive<f32>) -> Self {
            self.variety.size = range;
            self
        }

        /// Sets the range of turns about the upright axis, in radians.
        pub fn yaw(mut self, range: std::ops::RangeInclusive<f32>) -> Self {
            self.variety.yaw = range;
            self
        }

        /// Gives each instance a tint between two linear colours.
        pub fn tint(mut self, from: impl Into<glam::Vec3>, to: impl Into<glam::Vec3>) -> Self {
            self.variety.tints = [from.into(), to.into()];
            self
        }
    };
}
use variety_methods;
