use std::path::Path;

use glam::Vec3;
use serde_json::Value;
use throng_scene::{Material, Model, Part, Scene, SetId, Sun};

use crate::{
    FileCamera, FileError,
    error::{Result, fail},
    gltf,
};

/// Everything read from a file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Document {
    /// The file's default scene, lit by [`sun`](Self::sun) if there is one.
    pub scene: Scene,
    /// The scene's sets, in the order placed.
    pub sets: Vec<FileSet>,
    /// The scene's cameras, in the order of their nodes in the hierarchy.
    pub cameras: Vec<FileCamera>,
    /// The scene's first directional light.
    pub sun: Option<Sun>,
    /// The scene's `extras`, or null.
    pub extras: Value,
    /// What the file holds that Throng leaves out or draws otherwise, each said once.
    pub warnings: Vec<String>,
}

/// Where a set came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileSet {
    /// The set.
    pub id: SetId,
    /// The name of its first node, or else of its mesh.
    pub name: Option<String>,
    /// The `extras` of its first node, or null.
    pub extras: Value,
}

/// Reads a glTF or GLB file as a scene. Nodes that repeat a mesh become one set.
pub fn load(path: impl AsRef<Path>) -> Result<Document, FileError> {
    let path = path.as_ref();
    gltf::read(path).map_err(|fault| FileError::new(path, fault))
}

/// Reads a glTF or GLB file as one model, to be placed many times.
pub fn load_model(path: impl AsRef<Path>) -> Result<Model, FileError> {
    let path = path.as_ref();
    load(path)?.into_model().map_err(|fault| FileError::new(path, fault))
}

/// More than this in one model means that the file is a scene, which [`load`] reads without copying.
const MAX_COPIED_TRIANGLES: u64 = 1 << 26;

impl Document {
    /// Bakes every instance into parts.
    fn into_model(self) -> Result<Model> {
        let triangles = self.scene.triangle_count();
        if triangles > MAX_COPIED_TRIANGLES {
            fail!("{triangles} triangles are too many for one model; load the file as a scene");
        }
        let mut parts = Vec::new();
        for (_, set, model) in self.scene.sets() {
            for instance in set.instances().iter() {
                let transform = set.parent().as_affine3a() * instance.transform();
                for Part { mesh, material } in model.parts() {
                    let base_color = material.base_color * instance.color().max(Vec3::ZERO).extend(1.0);
                    let material = Material { base_color, ..material.clone() };
                    parts.push(Part { mesh: mesh.transformed(transform)?, material });
                }
            }
        }
        Ok(Model::from_parts(parts)?)
    }
}
