//! Reads glTF 2.0 and GLB.

mod accessor;
mod animation;
mod camera;
mod container;
mod hierarchy;
mod material;
mod mesh;
mod placement;
mod schema;

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

pub use camera::FileCamera;
use container::{File, read_file};
use glam::{DAffine3, DVec3, Mat4, Vec3};
use hierarchy::Hierarchy;
use mesh::Pose;
use placement::Group;
use rayon::prelude::*;
use schema::{Node, item, label};
use throng_scene::{Environment, ModelId, Scene, Sun};

use crate::{
    Document, FileSet,
    error::{Fault, Result, Within, fail},
    picture::folder_of,
};

pub(crate) fn read(path: &Path) -> Result<Document> {
    let bytes = read_file(path)?;
    let file = File::parse(&bytes, folder_of(path))?;
    let root = &file.root;
    let source = match root.scene {
        Some(index) => Some(item(&root.scenes, index, "scene")?),
        None => root.scenes.first(),
    };
    let hierarchy = Hierarchy::new(&root.nodes)?;
    let shown = hierarchy.shown(root, source.map(|scene| &scene.nodes[..]))?;

    let mut scene = Scene::new();
    let groups = placement::group(&root.nodes, &shown, &hierarchy);
    let models = add_models(&file, &hierarchy, &groups, &mut scene)?;
    let mut sets = Vec::new();
    for (group, model) in groups.iter().zip(models) {
        let node = &root.nodes[group.nodes[0]];
        let mut place = || -> Result<FileSet> {
            let (mut parent, instances) = placement::read(&file, group, &hierarchy)?;
            if node.skin.is_some() {
                parent = DAffine3::from_translation(skin_origin(&file, &hierarchy, node)?);
            }
            let id = scene.place(model, instances)?;
            scene.edit(id)?.parent(parent)?;
            let name = node.name.clone().or(root.meshes[group.mesh].name.clone());
            Ok(FileSet { id, name, extras: node.extras.clone() })
        };
        sets.push(place().within(label("node", group.nodes[0], &node.name))?);
    }

    let cameras = shown
        .iter()
        .filter_map(|&node| Some(FileCamera::read(&file, &hierarchy, node, root.nodes[node].camera?)));
    let skip = |Fault(cause): &Fault| file.warn(format!("a camera is left out: {cause}"));
    let cameras = cameras.filter_map(|camera| camera.inspect_err(skip).ok()).collect();
    let sun = sun(&file, &hierarchy, &shown)?;
    scene.environment.sun = sun.or(scene.environment.sun);
    let extras = source.map(|scene| scene.extras.clone()).unwrap_or_default();
    Ok(Document { scene, sets, cameras, sun, extras, warnings: file.into_warnings() })
}

/// Adds one model for each mesh and pose, and returns each group's.
fn add_models(
    file: &File,
    hierarchy: &Hierarchy,
    groups: &[Group],
    scene: &mut Scene,
) -> Result<Vec<ModelId>> {
    let key = |group: &Group| {
        (group.mesh, Some(group.nodes[0]).filter(|&node| placement::poses(&file.root.nodes[node])))
    };
    let keys: BTreeSet<_> = groups.iter().map(key).collect();
    let mut materials = BTreeSet::new();
    for &(mesh, _) in &keys {
        materials.extend(
            item(&file.root.meshes, mesh, "mesh")?.primitives.iter().map(|primitive| primitive.material),
        );
    }
    let looks = material::read(file, materials)?;
    let read = |&(mesh, node): &(usize, Option<usize>)| {
        let pose = node.map(|node| pose(file, hierarchy, &file.root.nodes[node])).transpose()?;
        mesh::read(file, mesh, &pose.unwrap_or_default(), &looks)
    };
    let models: Vec<_> = keys.par_iter().map(read).collect();
    let mut ids = HashMap::new();
    for (key, model) in keys.into_iter().zip(models) {
        ids.insert(key, scene.add_model(model?));
    }
    Ok(groups.iter().map(|group| ids[&key(group)]).collect())
}

fn pose<'a>(file: &File, hierarchy: &Hierarchy, node: &'a Node) -> Result<Pose<'a>> {
    let mut pose = Pose { weights: node.weights.as_deref(), joints: Vec::new() };
    let Some(index) = node.skin else { return Ok(pose) };
    let skin = item(&file.root.skins, index, "skin")?;
    let binds: Vec<Mat4> = match skin.inverse_bind_matrices {
        Some(accessor) => file.vectors(accessor).within(format_args!("skin {index}"))?,
        None => vec![Mat4::IDENTITY; skin.joints.len()],
    };
    if binds.len() < skin.joints.len() {
        fail!("skin {index} has {} joints and {} inverse bind matrices", skin.joints.len(), binds.len());
    }
    let model_from_world = DAffine3::from_translation(-skin_origin(file, hierarchy, node)?);
    for (&joint, joint_from_mesh) in skin.joints.iter().zip(binds) {
        let model_from_joint = model_from_world * *item(&hierarchy.world, joint, "node")?;
        pose.joints.push(model_from_joint.as_affine3a() * joint_from_mesh);
    }
    Ok(pose)
}

/// A skinned mesh follows its joints, not its node. Its model is centred on the first of them.
fn skin_origin(file: &File, hierarchy: &Hierarchy, node: &Node) -> Result<DVec3> {
    let skin = node.skin.map(|index| item(&file.root.skins, index, "skin")).transpose()?;
    match skin.and_then(|skin| skin.joints.first()) {
        Some(&joint) => Ok(item(&hierarchy.world, joint, "node")?.translation),
        None => Ok(DVec3::ZERO),
    }
}

fn sun(file: &File, hierarchy: &Hierarchy, shown: &[usize]) -> Result<Option<Sun>> {
    let mut sun = None;
    for &node in shown {
        let Some(index) = file.root.nodes[node].extensions.light.as_ref().map(|light| light.light) else {
            continue;
        };
        let light = item(&file.root.extensions.punctual.lights, index, "light")?;
        if light.kind != "directional" || sun.is_some() {
            file.warn("only the first directional light is used");
            continue;
        }
        sun = Some(Sun {
            direction: -hierarchy.world[node].matrix3.z_axis.normalize_or_zero().as_vec3(),
            color: light.color.map_or(Vec3::ONE, Vec3::from),
            intensity: light.intensity.unwrap_or(1.0),
            ..Sun::default()
        });
        Environment { sun, ..Environment::default() }.validate().within(format_args!("light {index}"))?;
    }
    Ok(sun)
}
