//! How a table of instances is stored. Renderers and exporters read it; programs that draw need not.

use glam::{Mat3A, Vec3};

use crate::{Bounds, Revision, SceneError};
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
    /// From 0 to 1.
    Opacity,
    /// Multiplies the wind.
    Wind,
    /// The number of a variant.
    Variant,
    /// The number of a state.
    State,
    /// A scale and then an offset of texture coordinates.
    Cell,
    /// The same for a lightmap.
    Region,
    /// Four numbers for a hook.
    Data,
    /// The number of an animation.
    Animation,
    /// Seconds that are added to its time.
    Phase,
    /// Multiplies the scene's time.
    Rate,
    /// The number of a second animation, its share and its phase.
    Blend,
    /// The numbers of eight morph targets, or −1 for none, and then their weights.
    Morphs,
    /// The bits of a `u32`, by which a row is known from one frame to the next.
    Id,
}

impl ColumnKind {
    /// Every kind, in order.
    pub const ALL: [Self; 19] = [
        Self::Position,
        Self::Rotation,
        Self::Size,
        Self::Scale,
        Self::Matrix,
        Self::Tint,
        Self::Opacity,
        Self::Wind,
        Self::Variant,
        Self::State,
        Self::Cell,
        Self::Region,
        Self::Data,
        Self::Animation,
        Self::Phase,
        Self::Rate,
        Self::Blend,
        Self::Morphs,
        Self::Id,
    ];

    /// The numbers in a row.
    pub const fn width(self) -> usize {
        match self {
            Self::Size | Self::Opacity | Self::Wind | Self::Variant | Self::State => 1,
            Self::Animation | Self::Phase | Self::Rate | Self::Id => 1,
            Self::Morphs => 16,
            Self::Position | Self::Scale | Self::Tint | Self::Blend => 3,
            Self::Rotation | Self::Cell | Self::Region | Self::Data => 4,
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
            Self::Opacity => "opacity",
            Self::Wind => "wind response",
            Self::Variant => "variant",
            Self::State => "state",
            Self::Cell => "texture cell",
            Self::Region => "lightmap region",
            Self::Data => "shader data",
            Self::Animation => "animation",
            Self::Phase => "phase",
            Self::Rate => "rate",
            Self::Blend => "blended animation",
            Self::Morphs => "morph weight",
            Self::Id => "id",
        }
    }

    /// Whether the column has a say in where an instance is.
    pub fn places(self) -> bool {
        (self as u8) < Self::Tint as u8
    }
}

/// How many variants, states and animations a table's rows may choose from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Looks {
    pub variants: usize,
    pub states: usize,
    pub animations: usize,
}

impl Default for Looks {
    /// As many as an `f32` can tell apart.
    fn default() -> Self {
        Self { variants: 1 << 24, states: 1 << 24, animations: 1 << 24 }
    }
}

impl Looks {
    #[inline]
    pub fn check(self, kind: ColumnKind, values: &[f32]) -> Result<(), SceneError> {
        let count = match kind {
            ColumnKind::Variant => self.variants,
            ColumnKind::State => self.states,
            ColumnKind::Animation | ColumnKind::Blend => self.animations,
            _ => return Ok(()),
        };
        match values
            .iter()
            .step_by(kind.width())
            .position(|&value| value as usize >= count || value as usize as f32 != value)
        {
            Some(row) => Err(Self::refusal(kind, row)),
            None => Ok(()),
        }
    }

    pub fn refusal(kind: ColumnKind, row: usize) -> SceneError {
        SceneError::BadRow { column: kind.name(), row, fault: "is not one that the model has" }
    }
}

/// Stays equal for as long as a list's rows stay where they are: the revisions of the columns that place them,
/// and their number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub(crate) revisions: [Revision; ColumnKind::Tint as usize],
    /// The rows that count.
    pub rows: usize,
}

/// Some kinds of column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u32);

impl Kinds {
    /// Whether this is one of them.
    #[inline]
    pub fn has(self, kind: ColumnKind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }

    /// Each of them, in order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = ColumnKind> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let kind = ColumnKind::ALL.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(*kind)
        })
    }

    #[inline(always)]
    pub(crate) fn of<const N: usize>(needs: [(ColumnKind, bool); N]) -> Self {
        Self(needs.iter().fold(0, |bits, &(kind, is_needed)| bits | u32::from(is_needed) << kind as u8))
    }

    #[inline]
    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether writing these can change a row's [`Spread`].
    #[inline]
    pub(crate) fn moves_bounds(self) -> bool {
        self.has(ColumnKind::Position) || self.stretches()
    }

    #[inline]
    pub(crate) fn stretches(self) -> bool {
        self.has(ColumnKind::Size) || self.has(ColumnKind::Scale) || self.has(ColumnKind::Matrix)
    }

    /// The columns of the least table that holds rows with any of these.
    #[inline]
    pub(crate) fn as_table(self) -> Self {
        use ColumnKind::{Matrix, Position, Rotation, Scale, Size};

        match (self.has(Matrix), self.has(Scale)) {
            (true, _) => self.without(Self::from_iter([Position, Rotation, Size, Scale])),
            (false, true) => self.without(Self::from_iter([Size])) | Self::from_iter([Position]),
            (false, false) => self | Self::from_iter([Position]),
        }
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
    /// An earlier revision, and how many rows at the start are as they were then.
    pub unchanged: (Revision, usize),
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

    /// A box around the rows when they show a model that reaches so far from its origin.
    pub fn bounds(&self, reach: f32) -> Bounds {
        Bounds { min: self.min.as_dvec3(), max: self.max.as_dvec3() }
            .widened(f64::from(self.stretch) * f64::from(reach))
    }
}

/// An upper bound on how much a matrix lengthens any vector, exact when its axes are orthogonal.
pub fn stretch_of(matrix: Mat3A) -> f32 {
    let gram = (matrix.transpose() * matrix).abs();
    (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt()
}

/// A function that takes a column's width as its first generic argument, which makes each copy a few instructions.
#[doc(hidden)]
#[macro_export]
macro_rules! by_width {
    ($kind:expr, $function:ident) => {
        match $kind.width() {
            1 => $function::<1>,
            3 => $function::<3>,
            4 => $function::<4>,
            12 => $function::<12>,
            _ => $function::<16>,
        }
    };
}
