//! Checks a column's values and measures them, in one pass that is as quick as reading them.

use glam::{Mat3A, Vec3, Vec4};
use rayon::prelude::*;

use crate::{
    SceneError,
    error::require_finite,
    table::{ColumnKind, Spread, stretch_of},
};

/// Numbers that one thread checks or copies at a time: a multiple of every width. Less is not worth waking
/// other threads for.
pub const BATCH: usize = 48 << 13;

#[inline]
pub fn is_usable_rotation(quaternion: Vec4) -> bool {
    (1e-30..1e30).contains(&quaternion.length_squared())
}

/// Names the first bad row.
pub fn check(kind: ColumnKind, values: &[f32]) -> Result<(), SceneError> {
    if kind == ColumnKind::Id {
        return Ok(());
    }
    // A sum is finite only if every term is. Huge terms can spoil it too, which the second look clears.
    let (whole, rest) = values.as_chunks::<16>();
    let sums = whole.iter().fold([Vec4::ZERO; 4], |sums, lanes| {
        std::array::from_fn(|at| sums[at] + Vec4::from_slice(&lanes[4 * at..]))
    });
    if !(sums.iter().sum::<Vec4>().element_sum() + rest.iter().sum::<f32>()).is_finite() {
        require_finite(values, kind.width(), kind.name())?;
    }
    let rotations = if kind == ColumnKind::Rotation { values.as_chunks().0 } else { &[] };
    match rotations.iter().position(|&quaternion| !is_usable_rotation(quaternion.into())) {
        Some(row) => {
            Err(SceneError::BadRow { column: kind.name(), row, fault: "is a quaternion of no usable length" })
        }
        None => Ok(()),
    }
}

/// Checks a column, and measures what it has a say in. For matrices the stretch may be up to three times too high.
pub fn survey(kind: ColumnKind, values: &[f32]) -> Result<Spread, SceneError> {
    if kind == ColumnKind::Rotation || !kind.places() {
        return check(kind, values).map(|()| Spread::default());
    }
    let (whole, rest) = values.as_chunks::<12>();
    // Repeating a short end fills its lanes with numbers of the right axes.
    let end: Option<[f32; 12]> = (!rest.is_empty()).then(|| std::array::from_fn(|at| rest[at % rest.len()]));
    let ranges = Ranges::<3>::of(whole).union(Ranges::of(end.as_slice()));
    if !ranges.is_finite() {
        check(kind, values)?;
    }
    let [min, max]: [[Vec3; 4]; 2] = [ranges.min, ranges.max].map(bytemuck::cast);
    let (least, most) = (
        min.into_iter().fold(Vec3::INFINITY, Vec3::min),
        max.into_iter().fold(Vec3::NEG_INFINITY, Vec3::max),
    );
    Ok(match kind {
        ColumnKind::Position => Spread { min: least, max: most, stretch: 0.0 },
        ColumnKind::Matrix => of_matrices(min, max),
        _ => Spread { stretch: most.max(-least).max_element().max(0.0), ..Spread::default() },
    })
}

/// The same for 4×4 matrices. `None` if they need a closer look.
pub fn survey_matrices(matrices: &[[f32; 16]]) -> Option<Spread> {
    let ranges = Ranges::<4>::of(matrices);
    ranges.is_finite().then(|| of_matrices(ranges.min.map(Vec4::truncate), ranges.max.map(Vec4::truncate)))
}

/// From the least and the greatest of each entry.
fn of_matrices(min: [Vec3; 4], max: [Vec3; 4]) -> Spread {
    let [x, y, z, _] = std::array::from_fn(|axis| max[axis].max(-min[axis]).max(Vec3::ZERO).into());
    Spread { min: min[3], max: max[3], stretch: stretch_of(Mat3A::from_cols(x, y, z)) }
}

/// The least, the greatest and the sum of each lane of rows that are `N` vectors wide.
#[derive(Clone, Copy)]
struct Ranges<const N: usize> {
    min: [Vec4; N],
    max: [Vec4; N],
    sum: Vec4,
}

impl<const N: usize> Ranges<N> {
    const EMPTY: Self = Self { min: [Vec4::INFINITY; N], max: [Vec4::NEG_INFINITY; N], sum: Vec4::ZERO };

    fn of<const WIDTH: usize>(rows: &[[f32; WIDTH]]) -> Self {
        if rows.len() * WIDTH > BATCH {
            return rows.par_chunks(BATCH / WIDTH).map(Self::of).reduce(|| Self::EMPTY, Self::union);
        }
        rows.iter().fold(Self::EMPTY, |ranges, row| {
            let lanes: [Vec4; N] = std::array::from_fn(|at| Vec4::from_slice(&row[4 * at..]));
            ranges.union(Self {
                min: lanes,
                max: lanes,
                sum: lanes[1..].iter().fold(lanes[0], |sum, lanes| sum + lanes),
            })
        })
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            min: std::array::from_fn(|at| self.min[at].min(other.min[at])),
            max: std::array::from_fn(|at| self.max[at].max(other.max[at])),
            sum: self.sum + other.sum,
        }
    }

    fn is_finite(&self) -> bool {
        self.sum.is_finite()
    }
}
