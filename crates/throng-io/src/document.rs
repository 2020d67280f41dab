use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde_json::Value;
use throng_scene::{
    Instance, LevelStart, Material, Model, Part, Scene, SceneError, SetId, Sun, rig::Animation,
};

use crate::{
    FileCamera, FileError,
    error::{Result, fail},
    files::folder_of,
    gltf, obj,
    timeline::{Follower, Timeline},
};

/// Everything read from a file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Document {
    /// The file's default scene, with its own lights, or else with a sun.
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
    pub(crate) timeline: Timeline,
    /// All of it as one animated model, if that was asked for.
    pub(crate) rigged: Option<Model>,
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

/// Reads a glTF, GLB or OBJ file as a scene. Nodes that repeat a mesh become one set.
///
/// If files such as `oak_lod1.glb` and `oak_lod2.glb` lie beside `oak.glb` or `oak_lod0.glb`, the scene is one
/// model with those as its coarser levels.
pub fn load(path: impl AsRef<Path>) -> Result<Document, FileError> {
    read_with_levels(path.as_ref(), false)
}

fn read_with_levels(path: &Path, for_model: bool) -> Result<Document, FileError> {
    let files = level_files(path);
    let document = read(path, for_model || !files.is_empty())?;
    let coarser: Vec<_> = files.par_iter().map(|path| as_model(read(path, true)?, path)).collect();
    if coarser.is_empty() {
        return Ok(document);
    }
    let coarser = coarser.into_iter().collect::<Result<Vec<_>, _>>()?;
    let join = || {
        let model = document.to_model()?.with_levels(coarser)?;
        let rigged = document.rigged.as_ref().map(|_| model.clone());
        let Document { mut scene, sets, .. } = Document::of_model(model, DVec3::ZERO, Vec::new())?;
        scene.environment = document.scene.environment.clone();
        let followers = rigged.iter().map(|_| Follower::Posed(sets[0].id)).collect();
        let mut document = Document {
            scene,
            sets,
            rigged,
            timeline: Timeline { followers, ..document.timeline },
            ..document
        };
        document.seek(0.0)?;
        Ok(document)
    };
    join().map_err(|fault| FileError::new(path, fault))
}

/// Reads a file as one model, to be placed many times. Its animations come with it, and loop. What
/// [`load`] would warn of goes to the `log` crate.
pub fn load_model(path: impl AsRef<Path>) -> Result<Model, FileError> {
    as_model(read_with_levels(path.as_ref(), true)?, path.as_ref())
}

/// Reads files, side by side, as the [variants](Model::from_variants) of one model.
pub fn load_variants(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Model, FileError> {
    let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().into()).collect();
    let models: Vec<_> = paths.par_iter().map(load_model).collect();
    Model::from_variants(models.into_iter().collect::<Result<Vec<_>, _>>()?).map_err(|error| {
        FileError::new(paths.first().map_or(Path::new("no file"), |path| path), error.into())
    })
}

fn read(path: &Path, for_model: bool) -> Result<Document, FileError> {
    let is_obj = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
    if is_obj { obj::read(path) } else { gltf::read(path, for_model) }
        .map_err(|fault| FileError::new(path, fault))
}

fn as_model(document: Document, path: &Path) -> Result<Model, FileError> {
    document.warnings.iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
    document.to_model().map_err(|fault| FileError::new(path, fault))
}

/// The files of a model's coarser levels, as far as their numbers run without a gap.
fn level_files(path: &Path) -> Vec<PathBuf> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let level = |number: usize| {
        let named = |mark: &str| {
            format!("{}{mark}{number}.{extension}", stem.strip_suffix(&format!("{mark}0")).unwrap_or(&stem))
        };
        ["_lod", "_LOD", "_Lod"]
            .map(|mark| folder_of(path).join(named(mark)))
            .into_iter()
            .find(|path| path.is_file())
    };
    (1..).map_while(level).collect()
}

/// More than this in one model means that the file is a scene, which [`load`] reads without copying.
const MAX_COPIED_TRIANGLES: u64 = 1 << 26;

/// Beyond so many metres from the origin, an `f32` loses millimetres.
pub(crate) const FAR: f64 = 16_384.0;

impl Document {
    /// The file's animations. If several move different things, the last is one more, called `all`, of those together.
    pub fn animations(&self) -> &[Animation] {
        &self.timeline.rig.animations
    }

    /// Chooses the animation that [`seek`](Self::seek) plays, by name or by number from 0. Unless told, that is `all`
    /// or else the first.
    pub fn choose_animation(&mut self, wanted: &str) -> Result<(), SceneError> {
        let named = self.animations().iter().position(|animation| animation.name == wanted);
        let found = named.or(wanted.parse().ok().filter(|&number| number < self.animations().len()));
        self.timeline.playing = found.ok_or_else(|| SceneError::NoAnimation(wanted.into()))?;
        self.seek(self.scene.time)
    }

    /// Moves the scene's nodes, skins, morphs and lights to a time in seconds. The first and last poses hold beyond
    /// the ends. A document starts at 0.
    pub fn seek(&mut self, time: f64) -> Result<(), SceneError> {
        self.timeline.seek(&mut self.scene, time)
    }

    /// A scene that shows a model once.
    pub(crate) fn of_model(model: Model, origin: DVec3, warnings: Vec<String>) -> Result<Self> {
        let mut scene = Scene::new();
        let model = scene.add_model(model);
        let id = scene.place(model, Instance::default())?;
        scene.edit(id)?.origin(origin)?;
        let sets = vec![FileSet { id, name: None, extras: Value::Null }];
        Ok(Self {
            scene,
            sets,
            cameras: Vec::new(),
            sun: None,
            extras: Value::Null,
            warnings,
            timeline: Timeline::default(),
            rigged: None,
        })
    }

    /// Bakes every instance into parts.
    fn to_model(&self) -> Result<Model> {
        let level = |number: usize| {
            let mut parts = Vec::new();
            for (_, set, model) in self.scene.sets() {
                let levels = model.shape(0, 0).levels();
                for instance in set.instances().iter() {
                    let transform = set.parent().as_affine3a() * instance.transform();
                    for Part { mesh, material } in &levels[number.min(levels.len() - 1)].parts {
                        parts.push(Part {
                            mesh: mesh.transformed(transform)?,
                            material: baked(material, &instance),
                        });
                    }
                }
            }
            Ok(parts)
        };
        self.rigged.clone().map_or_else(|| joined(&self.scene, level), Ok)
    }
}

impl AsRef<Scene> for Document {
    fn as_ref(&self) -> &Scene {
        &self.scene
    }
}

/// A material as an instance shows it.
pub(crate) fn baked(material: &Material, instance: &Instance) -> Material {
    let tint = instance.color().max(Vec3::ZERO).extend(instance.alpha().clamp(0.0, 1.0));
    Material { base_color: material.base_color * tint, ..material.clone() }
}

/// One model for a whole scene, from the parts of each level. The set that has most levels says where they start.
pub(crate) fn joined(scene: &Scene, mut level: impl FnMut(usize) -> Result<Vec<Part>>) -> Result<Model> {
    let triangles = scene.triangle_count();
    if triangles > MAX_COPIED_TRIANGLES {
        fail!("{triangles} triangles are too many for one model; load the file as a scene");
    }
    let bounds = scene.bounds();
    if bounds.center().length() > FAR.max(1000.0 * bounds.half().length()) {
        fail!("it lies too far from its origin to keep its shape as a model; load the file as a scene");
    }
    let most = scene.sets().map(|(.., model)| model.shape(0, 0).levels()).max_by_key(|levels| levels.len());
    let starts: Vec<LevelStart> = most.unwrap_or_default().iter().map(|level| level.start).collect();
    let finest = Model::from_parts(level(0)?)?;
    (1..starts.len()).try_fold(finest, |model, number| {
        Ok(model.with_level(Model::from_parts(level(number)?)?, starts[number])?)
    })
}
