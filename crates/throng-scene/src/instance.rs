use glam::{Affine3A, EulerRot, Mat4, Quat, Vec3};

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
}

impl Default for Instance {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            matrix: None,
            tint: Vec3::ONE,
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
}

pub(crate) fn from_euler(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::XYZ, angles.x, angles.y, angles.z)
}
