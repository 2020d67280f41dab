//! How a table of instances is stored. Renderers and exporters read it; programs that draw need not.

use glam::{Mat3A, Vec3, Vec4};
use rayon::prelude::*;

use crate::{Bounds, Revision, SceneError, error::require_finite};

/// The columns that a table may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// x, y, z.
    Position,
    /// A quaternion x, y, z, w, of any length.
    Rotation,
    /// One scale for all axes.
    Size,
    /// A scale for each axis.
    Scale,
    /// The x, y and z axes, then the translation.
    Matrix,
    /// Linear red, green, blue.
    Tint,
}

impl ColumnKind {
    /// Every kind, in order.
    pub const ALL: [Self; 6] =
        [Self::Position, Self::Rotation, Self::Size, Self::Scale, Self::Matrix, Self::Tint];

    /// The numbers in a row.
    pub const fn width(self) -> usize {
        match self {
            Self::Size => 1,
            Self::Position | Self::Scale | Self::Tint => 3,
            Self::Rotation => 4,
            Self::Matrix => 12,
        }
    }

    /// The column's name in messages.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Position => "position",
            Self::Rotation => "rotation",
            Self::Size | Self::Scale => "scale",
            Self::Matrix => "matrix",
            Self::Tint => "tint",
        }
    }

    /// Whether the column has a say in where an instance is.
    pub fn places(self) -> bool {
        self != Self::Tint
    }
}

/// One column's numbers, row after row.
#[derive(Clone, Debug, Default)]
pub struct Column {
    /// [`ColumnKind::width`] numbers for each row.
    pub values: Vec<f32>,
    /// Changes with the values.
    pub revision: Revision,
    pub(crate) spread: Spread,
}

/// Where some rows are, whatever model they show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// The least corner of the box around the rows' origins.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
    /// No row lengthens any vector by more than this factor.
    pub stretch: f32,
}

impl Default for Spread {
    /// The spread of no rows.
    fn default() -> Self {
        Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY, stretch: 0.0 }
    }
}

impl Spread {
    /// The spread of both.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            stretch: self.stretch.max(other.stretch),
        }
    }

    /// A box around the rows when they show a model of this [reach](crate::Model::reach).
    pub fn bounds(&self, reach: f32) -> Bounds {
        let margin = f64::from(self.stretch) * f64::from(reach);
        Bounds { min: self.min.as_dvec3() - margin, max: self.max.as_dvec3() + margin }
    }
}

/// An upper bound on how much a matrix lengthens any vector, exact when its axes are orthogonal.
pub(crate) fn stretch_of(matrix: Mat3A) -> f32 {
    let gram = (matrix.transpose() * matrix).abs();
    (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt()
}

/// Numbers that one thread checks or copies at a time: a multiple of every width.
pub(crate) const BATCH: usize = 12 << 13;

/// Checks a column's values, and measures what it has a say in.
pub(crate) fn survey(kind: ColumnKind, values: &[f32]) -> Result<Spread, SceneError> {
    let spread = if values.len() <= BATCH {
        survey_batch(kind, values)
    } else {
        values
            .par_chunks(BATCH)
            .map(|batch| survey_batch(kind, batch))
            .try_reduce(Spread::default, |a, b| Some(a.union(b)))
    };
    spread.ok_or_else(|| {
        require_finite(values, kind.width(), kind.name()).err().unwrap_or_else(|| {
            let row = values.chunks(kind.width()).position(|row| survey_batch(kind, row).is_none());
            SceneError::BadRow {
                column: kind.name(),
                row: row.unwrap_or(0),
                fault: "is a quaternion of no usable length",
            }
        })
    })
}

/// `None` if a row is bad. The loops have no early exit, so that they become vector code.
fn survey_batch(kind: ColumnKind, values: &[f32]) -> Option<Spread> {
    let nothing = Spread::default();
    if kind == ColumnKind::Rotation {
        let usable = |q: &[f32; 4]| (1e-30..1e30).contains(&Vec4::from(*q).length_squared());
        return values.as_chunks().0.iter().fold(true, |all, q| all & usable(q)).then_some(nothing);
    }
    let (min, max) = lane_ranges(values)?;
    let over = |lanes: std::ops::Range<usize>| Spread {
        min: lanes.clone().step_by(3).map(|at| Vec3::from_slice(&min[at..])).fold(nothing.min, Vec3::min),
        max: lanes.step_by(3).map(|at| Vec3::from_slice(&max[at..])).fold(nothing.max, Vec3::max),
        stretch: 0.0,
    };
    Some(match kind {
        ColumnKind::Position => over(0..12),
        ColumnKind::Size | ColumnKind::Scale => {
            let range = over(0..12);
            Spread { stretch: range.max.max(-range.min).max_element().max(0.0), ..nothing }
        }
        ColumnKind::Matrix => {
            let stretches = values.chunks_exact(12).map(|row| stretch_of(Mat3A::from_cols_slice(row)));
            Spread { stretch: stretches.fold(0.0, f32::max), ..over(9..12) }
        }
        ColumnKind::Rotation | ColumnKind::Tint => nothing,
    })
}

/// The least and greatest of every twelfth number, from each of twelve starts; `None` unless all are finite.
fn lane_ranges(values: &[f32]) -> Option<([f32; 12], [f32; 12])> {
    let (mut min, mut max, mut poison) = ([f32::INFINITY; 12], [f32::NEG_INFINITY; 12], [0.0; 12]);
    let mut take = |lanes: &[f32]| {
        for (lane, &value) in lanes.iter().enumerate() {
            min[lane] = if value < min[lane] { value } else { min[lane] };
            max[lane] = if value > max[lane] { value } else { max[lane] };
            poison[lane] += value * 0.0;
        }
    };
    let (whole, rest) = values.as_chunks::<12>();
    whole.iter().for_each(|lanes| take(lanes));
    take(rest);
    (poison == [0.0; 12]).then_some((min, max))
}
