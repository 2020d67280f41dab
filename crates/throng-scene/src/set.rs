use bytemuck::cast_slice;
use glam::{DAffine3, DVec3, Vec3};

use crate::{
    Instances, Material, Matrix, ModelId, Quaternion, Revision, SceneError, Texture, Vector,
    error::{require, require_color},
    instances::affine_parts,
    table::{ColumnKind, Spread},
};

/// A model, the instances that show it, and what they have in common.
#[derive(Debug)]
pub struct Set {
    model: ModelId,
    instances: Instances,
    parent: DAffine3,
    tint: Vec3,
    material: Option<Material>,
    casts_shadows: bool,
    receives_shadows: bool,
    rank: u32,
    revision: Revision,
}

impl Set {
    pub(crate) fn new(model: ModelId, instances: Instances, rank: u32) -> Result<Self, SceneError> {
        Ok(Self {
            model,
            instances: instances.checked()?,
            parent: DAffine3::IDENTITY,
            tint: Vec3::ONE,
            material: None,
            casts_shadows: true,
            receives_shadows: true,
            rank,
            revision: Revision::next(),
        })
    }

    /// What each instance shows.
    pub fn model(&self) -> ModelId {
        self.model
    }

    /// The table.
    pub fn instances(&self) -> &Instances {
        &self.instances
    }

    /// Where the instances are, in the set's own space.
    pub fn spread(&self) -> Spread {
        self.instances.spread()
    }

    /// The transform from the set's space to the world's.
    pub fn parent(&self) -> DAffine3 {
        self.parent
    }

    /// The colour that multiplies every instance's.
    pub fn tint(&self) -> Vec3 {
        self.tint
    }

    /// The material that stands in for all of the model's, if any.
    pub fn material(&self) -> Option<&Material> {
        self.material.as_ref()
    }

    /// Whether the instances cast shadows.
    pub fn casts_shadows(&self) -> bool {
        self.casts_shadows
    }

    /// Whether shadows fall on the instances.
    pub fn receives_shadows(&self) -> bool {
        self.receives_shadows
    }

    /// Lower for sets placed earlier, which win where depths are exactly equal.
    pub fn rank(&self) -> u32 {
        self.rank
    }

    /// Changes with everything but the table, whose columns have their own revisions.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub(crate) fn drop_texture(&mut self, texture: &Texture) {
        if self.material.as_mut().is_some_and(|material| material.unmap(texture)) {
            self.revision = Revision::next();
        }
    }
}

/// Edits a set. Calls chain, and each either succeeds whole or changes nothing.
#[derive(Debug)]
pub struct SetMut<'a>(pub(crate) &'a mut Set);

impl SetMut<'_> {
    /// Replaces the whole table, with any number of rows.
    pub fn instances(self, instances: impl Into<Instances>) -> Result<Self, SceneError> {
        self.0.instances = instances.into().checked()?;
        Ok(self)
    }

    /// Replaces the position of every row. Only this column is uploaded.
    pub fn positions<T: Vector>(self, positions: impl AsRef<[T]>) -> Result<Self, SceneError> {
        self.column(ColumnKind::Position, cast_slice(positions.as_ref()))
    }

    /// Replaces the rotation of every row.
    pub fn rotations<T: Quaternion>(self, rotations: impl AsRef<[T]>) -> Result<Self, SceneError> {
        self.column(ColumnKind::Rotation, cast_slice(rotations.as_ref()))
    }

    /// Replaces the scale of every row with one number for all axes.
    pub fn sizes(self, sizes: impl AsRef<[f32]>) -> Result<Self, SceneError> {
        self.column(ColumnKind::Size, sizes.as_ref())
    }

    /// Replaces the scale of every row with a number for each axis.
    pub fn scales<T: Vector>(self, scales: impl AsRef<[T]>) -> Result<Self, SceneError> {
        self.column(ColumnKind::Scale, cast_slice(scales.as_ref()))
    }

    /// Replaces the matrix of every row, in a table that is placed by matrices.
    pub fn matrices<T: Matrix>(self, matrices: impl AsRef<[T]>) -> Result<Self, SceneError> {
        self.column(ColumnKind::Matrix, &affine_parts(matrices.as_ref()))
    }

    /// Replaces the tint of every row.
    pub fn tints<T: Vector>(self, tints: impl AsRef<[T]>) -> Result<Self, SceneError> {
        self.column(ColumnKind::Tint, cast_slice(tints.as_ref()))
    }

    /// Sets the transform from the set's space to the world's. No instance is uploaded for it.
    pub fn parent(self, parent: DAffine3) -> Result<Self, SceneError> {
        require(parent.as_affine3a().is_finite(), "a set's parent transform", "finite")?;
        Ok(self.change(|set| set.parent = parent))
    }

    /// Sets only the parent's translation. Keep map coordinates here and small offsets in the rows.
    pub fn origin(self, origin: impl Into<DVec3>) -> Result<Self, SceneError> {
        let parent = DAffine3 { translation: origin.into(), ..self.0.parent };
        self.parent(parent)
    }

    /// Sets a linear colour that multiplies every instance's.
    pub fn tint(self, tint: impl Into<Vec3>) -> Result<Self, SceneError> {
        let tint = tint.into();
        require_color(tint, "a set's tint")?;
        Ok(self.change(|set| set.tint = tint))
    }

    /// Draws every part with this material, or with `None` again with its own.
    pub fn material(self, material: impl Into<Option<Material>>) -> Result<Self, SceneError> {
        let material = material.into();
        material.iter().try_for_each(Material::validate)?;
        Ok(self.change(|set| set.material = material))
    }

    /// Sets whether the instances cast shadows.
    pub fn casts_shadows(self, casts: bool) -> Self {
        self.change(|set| set.casts_shadows = casts)
    }

    /// Sets whether shadows fall on the instances.
    pub fn receives_shadows(self, receives: bool) -> Self {
        self.change(|set| set.receives_shadows = receives)
    }

    fn column(self, kind: ColumnKind, values: &[f32]) -> Result<Self, SceneError> {
        self.0.instances.replace(kind, values)?;
        Ok(self)
    }

    fn change(self, edit: impl FnOnce(&mut Set)) -> Self {
        edit(self.0);
        self.0.revision = Revision::next();
        self
    }
}
