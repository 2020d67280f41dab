//! Tables from columns.

use bytemuck::{Pod, cast_slice};
use glam::{Mat4, Quat, Vec3, Vec4};

use super::{Instances, copy_affine_parts};
use crate::{
    Instance,
    instance::{NO_MORPHS, from_euler},
    table::ColumnKind,
};

mod sealed {
    use super::{Mat4, Quat, Vec3, Vec4};

    pub trait Floats: bytemuck::Pod {}
    impl Floats for Vec3 {}
    impl Floats for Vec4 {}
    impl Floats for Quat {}
    impl Floats for Mat4 {}
    impl Floats for [f32; 3] {}
    impl Floats for [f32; 4] {}
    impl Floats for [f32; 16] {}
    impl Floats for [[f32; 4]; 4] {}
}

macro_rules! row_type {
    ($(#[$doc:meta])* $name:ident: $($row:ty),+) => {
        $(#[$doc])*
        pub trait $name: sealed::Floats {}
        $(impl $name for $row {})+
    };
}

row_type!(
    /// Three numbers: `Vec3` or `[f32; 3]`.
    Vector: Vec3, [f32; 3]
);
row_type!(
    /// Four numbers: `Vec4` or `[f32; 4]`.
    Vector4: Vec4, [f32; 4]
);
row_type!(
    /// A quaternion x, y, z, w: `Quat` or `[f32; 4]`.
    Quaternion: Quat, [f32; 4]
);
row_type!(
    /// A column-major 4×4 matrix: `Mat4`, `[f32; 16]` or `[[f32; 4]; 4]`.
    Matrix: Mat4, [f32; 16], [[f32; 4]; 4]
);

impl Instances {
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

    /// Sets [opacities](Instance::opacity).
    pub fn opacities(self, opacities: impl AsRef<[f32]>) -> Self {
        self.with(ColumnKind::Opacity, opacities.as_ref().to_vec())
    }

    /// Sets [responses to wind](Instance::wind).
    pub fn winds(self, responses: impl AsRef<[f32]>) -> Self {
        self.with(ColumnKind::Wind, responses.as_ref().to_vec())
    }

    /// Sets [variants](Instance::variant).
    pub fn variants(self, variants: impl AsRef<[u32]>) -> Self {
        self.with(ColumnKind::Variant, numbers(variants.as_ref()))
    }

    /// Sets [states](Instance::state).
    pub fn states(self, states: impl AsRef<[u32]>) -> Self {
        self.with(ColumnKind::State, numbers(states.as_ref()))
    }

    /// Sets [texture cells](Instance::cell).
    pub fn cells<T: Vector4>(self, cells: impl AsRef<[T]>) -> Self {
        self.with(ColumnKind::Cell, floats(cells.as_ref()))
    }

    /// Sets [lightmap regions](Instance::region).
    pub fn regions<T: Vector4>(self, regions: impl AsRef<[T]>) -> Self {
        self.with(ColumnKind::Region, floats(regions.as_ref()))
    }

    /// Sets [shader data](Instance::data).
    pub fn data<T: Vector4>(self, data: impl AsRef<[T]>) -> Self {
        self.with(ColumnKind::Data, floats(data.as_ref()))
    }

    /// Sets [animations](Instance::animation).
    pub fn animations(self, animations: impl AsRef<[u32]>) -> Self {
        self.with(ColumnKind::Animation, numbers(animations.as_ref()))
    }

    /// Sets [phases](Instance::phase).
    pub fn phases(self, phases: impl AsRef<[f32]>) -> Self {
        self.with(ColumnKind::Phase, phases.as_ref().to_vec())
    }

    /// Sets [rates](Instance::rate).
    pub fn rates(self, rates: impl AsRef<[f32]>) -> Self {
        self.with(ColumnKind::Rate, rates.as_ref().to_vec())
    }

    /// Sets [blends](Instance::blend): each row's second animation, share and phase.
    pub fn blends<T: Vector>(self, blends: impl AsRef<[T]>) -> Self {
        self.with(ColumnKind::Blend, floats(blends.as_ref()))
    }

    /// Sets the [weights](Instance::morphs) of the first `N` morph targets.
    pub fn morphs<const N: usize>(self, weights: impl AsRef<[[f32; N]]>) -> Self {
        self.with(ColumnKind::Morphs, morph_cells(weights.as_ref()))
    }

    /// Sets [ids](Instance::id).
    pub fn ids(self, ids: impl AsRef<[u32]>) -> Self {
        self.with(ColumnKind::Id, floats(ids.as_ref()))
    }
}

pub(crate) fn numbers(whole: &[u32]) -> Vec<f32> {
    whole.iter().map(|&number| number as f32).collect()
}

pub(crate) fn morph_cells<const N: usize>(weights: &[[f32; N]]) -> Vec<f32> {
    weights
        .iter()
        .flat_map(|&row| Instance::default().morphs((0..=u16::MAX).zip(row)).morphs.unwrap_or(NO_MORPHS))
        .collect()
}

fn floats<T: Pod>(rows: &[T]) -> Vec<f32> {
    cast_slice(rows).to_vec()
}

pub(crate) fn affine_parts<T: Matrix>(matrices: &[T]) -> Vec<f32> {
    let mut values = vec![0.0; 12 * matrices.len()];
    copy_affine_parts(&mut values, cast_slice(matrices));
    values
}
