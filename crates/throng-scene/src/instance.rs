use glam::{Affine3A, EulerRot, Mat4, Quat, Vec3, Vec4};

use crate::{
    Instances, SceneError,
    survey::is_usable_rotation,
    table::{ColumnKind, Kinds, Looks},
};

/// One row of a table of [`Instances`](crate::Instances). The default stands at the origin, unturned,
/// at scale 1 and untinted.
///
/// Its transform is `matrix · translation · rotation · scale`, where usually either the matrix or the
/// other three are left neutral.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    pub(crate) position: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) scale: Vec3,
    pub(crate) matrix: Option<Affine3A>,
    pub(crate) tint: Vec3,
    pub(crate) opacity: f32,
    pub(crate) wind: f32,
    pub(crate) variant: u32,
    pub(crate) state: u32,
    pub(crate) cell: Vec4,
    pub(crate) region: Vec4,
    pub(crate) data: Vec4,
}

/// The cell or the region that changes nothing.
const WHOLE: Vec4 = Vec4::new(1.0, 1.0, 0.0, 0.0);

impl Default for Instance {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            matrix: None,
            tint: Vec3::ONE,
            opacity: 1.0,
            wind: 1.0,
            variant: 0,
            state: 0,
            cell: WHOLE,
            region: WHOLE,
            data: Vec4::ZERO,
        }
    }
}

impl Instance {
    /// An instance at a position in its set's space.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..Self::default() }
    }

    /// An instance placed by any affine matrix. The bottom row is ignored.
    pub fn from_matrix(matrix: impl Into<Mat4>) -> Self {
        Self { matrix: Some(Affine3A::from_mat4(matrix.into())), ..Self::default() }
    }

    /// Sets the position.
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets the rotation to a quaternion, which need not be normalised.
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the rotation to a turn about +Y, in radians.
    pub fn yaw(self, angle: f32) -> Self {
        self.rotation(Quat::from_rotation_y(angle))
    }

    /// Sets the rotation to `Rx · Ry · Rz`, in radians.
    pub fn euler(self, angles: impl Into<Vec3>) -> Self {
        self.rotation(from_euler(angles.into()))
    }

    /// Sets the same scale on every axis.
    pub fn size(self, scale: f32) -> Self {
        self.scale(Vec3::splat(scale))
    }

    /// Sets the scale of each axis. Negative values mirror, and zero flattens.
    pub fn scale(self, scale: impl Into<Vec3>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Sets a linear colour that multiplies the material's.
    pub fn tint(self, tint: impl Into<Vec3>) -> Self {
        Self { tint: tint.into(), ..self }
    }

    /// Sets how much of the instance and of its shadow shows, from 0 to 1. Materials that [blend](crate::AlphaMode)
    /// multiply their alpha by it, and the others dither.
    pub fn opacity(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    /// Sets how strongly the instance responds to wind. It multiplies its model's pliancy, and starts as 1.
    pub fn wind(self, response: f32) -> Self {
        Self { wind: response, ..self }
    }

    /// Chooses one of the model's [variants](crate::Model::from_variants).
    pub fn variant(self, variant: u32) -> Self {
        Self { variant, ..self }
    }

    /// Chooses one of the model's states, by its [number](crate::Model::state).
    pub fn state(self, state: u32) -> Self {
        Self { state, ..self }
    }

    /// Shows part of the material's maps, such as one picture of an atlas: `[scale u, scale v, offset u, offset v]`.
    /// It applies before each map's own transform.
    pub fn cell(self, cell: impl Into<Vec4>) -> Self {
        Self { cell: cell.into(), ..self }
    }

    /// Sets its part of the material's [lightmap](crate::Material::lightmap), in the form of a [cell](Self::cell).
    pub fn region(self, region: impl Into<Vec4>) -> Self {
        Self { region: region.into(), ..self }
    }

    /// Sets four numbers for its set's [hook](crate::Hook).
    pub fn data(self, data: impl Into<Vec4>) -> Self {
        Self { data: data.into(), ..self }
    }

    /// The numbers of the variant and of the state.
    pub fn look(&self) -> [u32; 2] {
        [self.variant, self.state]
    }

    /// The transform from the model's space to the set's.
    pub fn transform(&self) -> Affine3A {
        let parts =
            Affine3A::from_scale_rotation_translation(self.scale, self.rotation.normalize(), self.position);
        self.matrix.map_or(parts, |matrix| matrix * parts)
    }

    /// The tint.
    pub fn color(&self) -> Vec3 {
        self.tint
    }

    /// The opacity.
    pub fn alpha(&self) -> f32 {
        self.opacity
    }

    /// The columns that a table needs to hold this row.
    #[inline]
    pub(crate) fn kinds(&self) -> Kinds {
        let needs = [
            (ColumnKind::Matrix, self.matrix.is_some()),
            (ColumnKind::Rotation, self.rotation != Quat::IDENTITY),
            (ColumnKind::Size, self.scale != Vec3::ONE),
            (ColumnKind::Scale, self.scale != Vec3::splat(self.scale.x)),
            (ColumnKind::Tint, self.tint != Vec3::ONE),
            (ColumnKind::Opacity, self.opacity != 1.0),
            (ColumnKind::Wind, self.wind != 1.0),
            (ColumnKind::Variant, self.variant != 0),
            (ColumnKind::State, self.state != 0),
            (ColumnKind::Cell, self.cell != WHOLE),
            (ColumnKind::Region, self.region != WHOLE),
            (ColumnKind::Data, self.data != Vec4::ZERO),
        ];
        needs.into_iter().filter(|&(_, is_needed)| is_needed).map(|(kind, _)| kind).collect()
    }

    /// Fills this row's cell of a column.
    #[inline(always)]
    pub(crate) fn write(&self, kind: ColumnKind, cell: &mut [f32]) {
        match kind {
            ColumnKind::Position => self.position.write_to_slice(cell),
            ColumnKind::Rotation => self.rotation.write_to_slice(cell),
            ColumnKind::Size => cell[0] = self.scale.x,
            ColumnKind::Scale => self.scale.write_to_slice(cell),
            ColumnKind::Matrix => self.transform().write_cols_to_slice(cell),
            ColumnKind::Tint => self.tint.write_to_slice(cell),
            ColumnKind::Opacity => cell[0] = self.opacity,
            ColumnKind::Wind => cell[0] = self.wind,
            ColumnKind::Variant => cell[0] = self.variant as f32,
            ColumnKind::State => cell[0] = self.state as f32,
            ColumnKind::Cell => self.cell.write_to_slice(cell),
            ColumnKind::Region => self.region.write_to_slice(cell),
            ColumnKind::Data => self.data.write_to_slice(cell),
        }
    }

    /// Fails as a table of this one row would, which it makes only if something is amiss.
    #[inline]
    pub(crate) fn check(&self, looks: Looks) -> Result<(), SceneError> {
        let is_plain = (self.position + self.scale + self.tint + (self.opacity + self.wind)).is_finite()
            && (self.cell + self.region + self.data).is_finite()
            && is_usable_rotation(self.rotation.into())
            && (self.variant as usize) < looks.variants
            && (self.state as usize) < looks.states;
        if is_plain && self.matrix.is_none_or(|_| self.transform().is_finite()) {
            Ok(())
        } else {
            Instances::from(*self).checked(looks).map(drop)
        }
    }
}

pub(crate) fn from_euler(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::XYZ, angles.x, angles.y, angles.z)
}
