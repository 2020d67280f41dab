use bytemuck::{Pod, cast_slice};
use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3};
use rayon::prelude::*;

use crate::{
    Instance, Revision, SceneError,
    error::require,
    instance::from_euler,
    table::{BATCH, Column, ColumnKind, Spread, stretch_of, survey},
};

mod sealed {
    pub trait Floats: bytemuck::Pod {}
}

macro_rules! row_type {
    ($(#[$doc:meta])* $name:ident: $($row:ty),+) => {
        $(#[$doc])*
        pub trait $name: sealed::Floats {}
        $(impl sealed::Floats for $row {} impl $name for $row {})+
    };
}

row_type!(
    /// Three numbers: `Vec3` or `[f32; 3]`.
    Vector: Vec3, [f32; 3]
);
row_type!(
    /// A quaternion x, y, z, w: `Quat` or `[f32; 4]`.
    Quaternion: Quat, [f32; 4]
);
row_type!(
    /// A column-major 4×4 matrix: `Mat4`, `[f32; 16]` or `[[f32; 4]; 4]`.
    Matrix: Mat4, [f32; 16], [[f32; 4]; 4]
);

/// A table with one row for each instance, built from columns or collected from [`Instance`]s.
///
/// Every column is optional, and an absent one costs nothing. The table is checked when a scene takes it.
///
/// ```
/// # use throng_scene::{Instance, Instances};
/// let by_columns = Instances::at([[0.0, 0.0, 0.0], [2.0, 0.0, 0.0]]).sizes([1.0, 0.5]);
/// let by_rows: Instances = [Instance::default(), Instance::at([2.0, 0.0, 0.0]).size(0.5)].into();
/// assert_eq!(by_columns.get(1), by_rows.get(1));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Instances {
    columns: [Option<Column>; ColumnKind::ALL.len()],
}

impl Instances {
    /// A table with no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// A row at each position.
    pub fn at<T: Vector>(positions: impl AsRef<[T]>) -> Self {
        Self::new().with(ColumnKind::Position, floats(positions.as_ref()))
    }

    /// A row for each matrix. Bottom rows are ignored, so a projective matrix draws as its affine part.
    pub fn from_matrices<T: Matrix>(matrices: impl AsRef<[T]>) -> Self {
        Self::new().with(ColumnKind::Matrix, affine_parts(matrices.as_ref()))
    }

    /// Sets the rotations from quaternions, which need not be normalised.
    pub fn rotations<T: Quaternion>(self, rotations: impl AsRef<[T]>) -> Self {
        self.with(ColumnKind::Rotation, floats(rotations.as_ref()))
    }

    /// Sets the rotations from turns about +Y, in radians.
    pub fn yaws(self, angles: impl AsRef<[f32]>) -> Self {
        self.rotations(angles.as_ref().iter().map(|&angle| Quat::from_rotation_y(angle)).collect::<Vec<_>>())
    }

    /// Sets the rotations to `Rx · Ry · Rz`, in radians.
    pub fn eulers<T: Vector>(self, angles: impl AsRef<[T]>) -> Self {
        self.rotations(cast_slice(angles.as_ref()).iter().copied().map(from_euler).collect::<Vec<_>>())
    }

    /// Sets one scale for all axes of each row.
    pub fn sizes(self, sizes: impl AsRef<[f32]>) -> Self {
        self.with(ColumnKind::Size, sizes.as_ref().to_vec())
    }

    /// Sets a scale for each axis of each row. Negative values mirror, and zero flattens.
    pub fn scales<T: Vector>(self, scales: impl AsRef<[T]>) -> Self {
        self.with(ColumnKind::Scale, floats(scales.as_ref()))
    }

    /// Sets linear colours that multiply the material's.
    pub fn tints<T: Vector>(self, tints: impl AsRef<[T]>) -> Self {
        self.with(ColumnKind::Tint, floats(tints.as_ref()))
    }

    /// Sets any column from its raw numbers, without copying them.
    pub fn with(mut self, kind: ColumnKind, values: Vec<f32>) -> Self {
        *self.slot(kind) = Some(Column { values, ..Column::default() });
        self
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.columns().next().map_or(0, |(kind, column)| column.values.len() / kind.width())
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A row, with neutral values for absent columns.
    pub fn get(&self, row: usize) -> Option<Instance> {
        let mut instance = Instance::default();
        for (kind, column) in self.columns() {
            let cell = column.values.chunks_exact(kind.width()).nth(row)?;
            match kind {
                ColumnKind::Position => instance.position = Vec3::from_slice(cell),
                ColumnKind::Rotation => instance.rotation = Quat::from_slice(cell),
                ColumnKind::Size => instance.scale = Vec3::splat(cell[0]),
                ColumnKind::Scale => instance.scale = Vec3::from_slice(cell),
                ColumnKind::Matrix => instance.matrix = Some(Affine3A::from_cols_slice(cell)),
                ColumnKind::Tint => instance.tint = Vec3::from_slice(cell),
            }
        }
        (row < self.len()).then_some(instance)
    }

    /// Every row, in order.
    pub fn iter(&self) -> impl Iterator<Item = Instance> {
        (0..self.len()).filter_map(|row| self.get(row))
    }

    /// One column, if the table has it.
    pub fn column(&self, kind: ColumnKind) -> Option<&Column> {
        self.columns[kind as usize].as_ref()
    }

    /// The columns that the table has.
    pub fn columns(&self) -> impl Iterator<Item = (ColumnKind, &Column)> {
        ColumnKind::ALL.into_iter().filter_map(|kind| Some((kind, self.column(kind)?)))
    }

    /// Where one row is. Panics past the last row.
    #[inline]
    pub fn spread_of(&self, row: usize) -> Spread {
        let cell = |kind: ColumnKind| self.column(kind).map(|column| &column.values[row * kind.width()..]);
        let (origin, stretch) = match cell(ColumnKind::Matrix) {
            Some(matrix) => (Vec3::from_slice(&matrix[9..]), stretch_of(Mat3A::from_cols_slice(matrix))),
            None => {
                let by_axis =
                    cell(ColumnKind::Scale).map(|scale| Vec3::from_slice(scale).abs().max_element());
                let stretch = by_axis.or(cell(ColumnKind::Size).map(|size| size[0].abs()));
                (cell(ColumnKind::Position).map_or(Vec3::ZERO, Vec3::from_slice), stretch.unwrap_or(1.0))
            }
        };
        Spread { min: origin, max: origin, stretch }
    }

    /// Where all rows of a checked table are.
    pub(crate) fn spread(&self) -> Spread {
        let first = |kinds: &[ColumnKind]| kinds.iter().find_map(|&kind| Some(self.column(kind)?.spread));
        let origins = first(&[ColumnKind::Position, ColumnKind::Matrix]);
        let stretch =
            first(&[ColumnKind::Size, ColumnKind::Scale, ColumnKind::Matrix]).map_or(1.0, |s| s.stretch);
        match origins {
            _ if self.is_empty() => Spread::default(),
            Some(origins) => Spread { stretch, ..origins },
            None => Spread { min: Vec3::ZERO, max: Vec3::ZERO, stretch },
        }
    }

    /// Checks and stamps every column.
    pub(crate) fn checked(mut self) -> Result<Self, SceneError> {
        require(self.len() <= i32::MAX as usize, "a set's instance count", "below 2³¹")?;
        for kind in ColumnKind::ALL {
            let Some(column) = self.column(kind) else { continue };
            let spread = self.check(kind, &column.values)?;
            let column = self.slot(kind).get_or_insert_default();
            (column.spread, column.revision) = (spread, Revision::next());
        }
        Ok(self)
    }

    /// Checks new values for one column of a checked table, then copies them in.
    pub(crate) fn replace(&mut self, kind: ColumnKind, values: &[f32]) -> Result<(), SceneError> {
        let spread = self.check(kind, values)?;
        let column = self.slot(kind).get_or_insert_default();
        column.values.resize(values.len(), 0.0);
        if values.len() <= BATCH {
            column.values.copy_from_slice(values);
        } else {
            column
                .values
                .par_chunks_mut(BATCH)
                .zip(values.par_chunks(BATCH))
                .for_each(|(to, from)| to.copy_from_slice(from));
        }
        (column.spread, column.revision) = (spread, Revision::next());
        Ok(())
    }

    fn check(&self, kind: ColumnKind, values: &[f32]) -> Result<Spread, SceneError> {
        if values.len() != self.len() * kind.width() {
            let found = values.len().div_ceil(kind.width());
            return Err(SceneError::ColumnLength { column: kind.name(), found, expected: self.len() });
        }
        let clashes = |other: ColumnKind| {
            other.places() && (other == ColumnKind::Matrix) != (kind == ColumnKind::Matrix)
        };
        if kind.places() && self.columns().any(|(other, _)| clashes(other)) {
            return Err(SceneError::MixedPlacement);
        }
        survey(kind, values)
    }

    /// The place for a column that is about to be written. The two forms of scale displace each other.
    fn slot(&mut self, kind: ColumnKind) -> &mut Option<Column> {
        match kind {
            ColumnKind::Size => self.columns[ColumnKind::Scale as usize] = None,
            ColumnKind::Scale => self.columns[ColumnKind::Size as usize] = None,
            _ => {}
        }
        &mut self.columns[kind as usize]
    }
}

fn floats<T: Pod>(rows: &[T]) -> Vec<f32> {
    cast_slice(rows).to_vec()
}

pub(crate) fn affine_parts<T: Matrix>(matrices: &[T]) -> Vec<f32> {
    let axes: &[[f32; 4]] = cast_slice(matrices);
    axes.iter().map(|&[x, y, z, _]| [x, y, z]).collect::<Vec<_>>().into_flattened()
}

impl From<&[Instance]> for Instances {
    /// Keeps only the columns that some row needs.
    fn from(rows: &[Instance]) -> Self {
        fn column<T>(rows: &[Instance], cell: impl Fn(&Instance) -> T) -> Vec<T> {
            rows.iter().map(cell).collect()
        }
        let any = |differs: fn(&Instance) -> bool| rows.iter().any(differs);
        let mut table = Self::new();
        if any(|row| row.matrix.is_some()) {
            table = table.with(
                ColumnKind::Matrix,
                column(rows, |row| row.transform().to_cols_array()).into_flattened(),
            );
        } else {
            table = table
                .with(ColumnKind::Position, column(rows, |row| row.position.to_array()).into_flattened());
            if any(|row| row.rotation != Quat::IDENTITY) {
                table = table.rotations(column(rows, |row| row.rotation));
            }
            if any(|row| row.scale != Vec3::splat(row.scale.x)) {
                table = table.scales(column(rows, |row| row.scale));
            } else if any(|row| row.scale != Vec3::ONE) {
                table = table.sizes(column(rows, |row| row.scale.x));
            }
        }
        if any(|row| row.tint != Vec3::ONE) { table.tints(column(rows, |row| row.tint)) } else { table }
    }
}

impl From<Instance> for Instances {
    fn from(row: Instance) -> Self {
        [row].into()
    }
}

impl<const N: usize> From<[Instance; N]> for Instances {
    fn from(rows: [Instance; N]) -> Self {
        rows.as_slice().into()
    }
}

impl From<Vec<Instance>> for Instances {
    fn from(rows: Vec<Instance>) -> Self {
        rows.as_slice().into()
    }
}

impl FromIterator<Instance> for Instances {
    fn from_iter<I: IntoIterator<Item = Instance>>(rows: I) -> Self {
        rows.into_iter().collect::<Vec<_>>().into()
    }
}
