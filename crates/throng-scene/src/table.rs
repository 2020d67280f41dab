//! How a table of instances is stored. Renderers and exporters read it; programs that draw need not.

use glam::{Mat3A, Vec3, Vec4};
use rayon::prelude::*;

use crate::{Bounds, Revision, SceneError, error::require_finite};
pub use crate::{
    arrangement::{Arrangement, Segment, Touch},
    content::Stash,
    field::Change,
    spatial::kd_order,
};

/// Rows that share a box in a sorted [`Segment`].
pub const CHUNK_ROWS: usize = 64;
/// A place in a [`Segment`] that holds no row.
pub const VACANT: u32 = u32::MAX;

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

/// Some kinds of column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    /// Whether this is one of them.
    #[inline]
    pub fn has(self, kind: ColumnKind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }

    #[inline]
    pub(crate) fn has_any<const N: usize>(self, kinds: [ColumnKind; N]) -> bool {
        self.0 & Self::from_iter(kinds).0 != 0
    }

    /// The columns of the least table that holds rows with any of these.
    #[inline]
    pub(crate) fn as_table(self) -> Self {
        use ColumnKind::{Matrix, Position, Rotation, Scale, Size};
        let without = |kinds: Self| Self(self.0 & !kinds.0);
        match (self.has(Matrix), self.has(Scale)) {
            (true, _) => without(Self::from_iter([Position, Rotation, Size, Scale])),
            (false, true) => without(Self::from_iter([Size])) | Self::from_iter([Position]),
            (false, false) => self | Self::from_iter([Position]),
        }
    }

    /// What to write of these into a table that has been widened for them.
    pub(crate) fn stored_as(self, table: Self) -> Self {
        let is_wider = self.has(ColumnKind::Size) && table.has(ColumnKind::Scale);
        if is_wider { Self::from_iter([ColumnKind::Scale]) } else { self }
    }

    /// The columns of a table that change when these are written.
    pub(crate) fn stored_in(self, table: Self) -> Self {
        let moves_matrices = self.has(ColumnKind::Position) && table.has(ColumnKind::Matrix);
        if moves_matrices { Self::from_iter([ColumnKind::Matrix]) } else { self }
    }
}

impl FromIterator<ColumnKind> for Kinds {
    #[inline]
    fn from_iter<I: IntoIterator<Item = ColumnKind>>(kinds: I) -> Self {
        Self(kinds.into_iter().fold(0, |bits, kind| bits | 1 << kind as u8))
    }
}

impl std::ops::BitOr for Kinds {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// One column's numbers, row after row.
#[derive(Clone, Debug, Default)]
pub struct Column {
    /// [`ColumnKind::width`] numbers for each row. There may be more rows than the table counts.
    pub values: Vec<f32>,
    /// In a list, changes with the values.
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

#[inline]
pub(crate) fn is_usable_rotation(quaternion: Vec4) -> bool {
    (1e-30..1e30).contains(&quaternion.length_squared())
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
        return values
            .as_chunks()
            .0
            .iter()
            .fold(true, |all, q| all & is_usable_rotation(Vec4::from(*q)))
            .then_some(nothing);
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
