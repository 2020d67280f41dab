use crate::{Bounds, Material, Mesh, SceneError, Texture};

/// A mesh and how it looks.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The triangles, in the model's space.
    pub mesh: Mesh,
    /// Their look.
    pub material: Material,
}

/// What one instance shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    parts: Vec<Part>,
}

impl Model {
    /// A model of one part. Fails if a field of the material is outside its range.
    pub fn new(mesh: Mesh, material: Material) -> Result<Self, SceneError> {
        Self::from_parts([Part { mesh, material }])
    }

    /// A model of any number of parts. Fails if a field of a material is outside its range.
    pub fn from_parts(parts: impl IntoIterator<Item = Part>) -> Result<Self, SceneError> {
        let parts: Vec<Part> = parts.into_iter().collect();
        parts.iter().try_for_each(|part| part.material.validate())?;
        Ok(Self { parts })
    }

    /// The parts, in the order given.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The number of triangles in all parts.
    pub fn triangles(&self) -> u64 {
        self.parts.iter().map(|part| part.mesh.data().triangles.len() as u64).sum()
    }

    /// The least box around all parts.
    pub fn bounds(&self) -> Bounds {
        self.parts.iter().map(|part| part.mesh.bounds()).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The greatest distance of any part from the model's origin.
    pub fn reach(&self) -> f32 {
        self.parts.iter().map(|part| part.mesh.reach()).fold(0.0, f32::max)
    }

    pub(crate) fn drop_mesh(&mut self, mesh: &Mesh) -> bool {
        self.parts.extract_if(.., |part| part.mesh == *mesh).count() > 0
    }

    pub(crate) fn drop_texture(&mut self, texture: &Texture) -> bool {
        self.parts.iter_mut().fold(false, |found, part| part.material.unmap(texture) | found)
    }
}

impl From<Mesh> for Model {
    /// The mesh in matte white, which tints can colour.
    fn from(mesh: Mesh) -> Self {
        Self { parts: vec![Part { mesh, material: Material::default() }] }
    }
}
