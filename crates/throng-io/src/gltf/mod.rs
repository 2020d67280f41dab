//! Reads glTF 2.0 and GLB.

mod accessor;
mod animation;
mod camera;
mod compression;
mod container;
mod hierarchy;
mod levels;
mod light;
mod material;
mod mesh;
mod placement;
mod schema;

use std::{
    collections::{BTreeSet, HashMap, hash_map::Entry},
    path::Path,
};

pub use camera::FileCamera;
use container::File;
use glam::{DAffine3, DVec3, Mat4};
use hierarchy::Hierarchy;
use mesh::Pose;
use placement::Group;
use rayon::prelude::*;
use schema::{Node, item, label};
use throng_scene::{Model, ModelId, Scene};

use crate::{
    Document, FileSet,
    error::{Fault, Result, Within, fail},
    files::{folder_of, read_file},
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
    let groups = placement::group(&root.nodes, &shown, &hierarchy)?;
    let models = add_models(&file, &hierarchy, &groups, &mut scene)?;
    let mut sets = Vec::new();
    for (group, model) in groups.iter().zip(models) {
        let node = &root.nodes[group.nodes[0]];
        let mut place = || -> Result<FileSet> {
            let blends = scene.model(model)?.parts().iter().all(|part| part.material.alpha_mode.blends());
            let (mut parent, instances) = placement::read(&file, group, &hierarchy, blends)?;
            if node.skin.is_some() {
                parent = DAffine3::from_translation(skin_origin(&file, &hierarchy, node)?);
            }
            let id = scene.place(model, instances)?;
            scene.edit(id)?.parent(parent)?;
            let name = node.name.clone().or_else(|| root.meshes[node.mesh?].name.clone());
            Ok(FileSet { id, name, extras: node.extras.clone() })
        };
        sets.push(place().within(label("node", group.nodes[0], &node.name))?);
    }

    let cameras = shown
        .iter()
        .filter_map(|&node| Some(FileCamera::read(&file, &hierarchy, node, root.nodes[node].camera?)));
    let skip = |Fault(cause): &Fault| file.warn(format!("a camera is left out: {cause}"));
    let cameras = cameras.filter_map(|camera| camera.inspect_err(skip).ok()).collect();
    let (sun, lights) = light::read(&file, &hierarchy, &shown)?;
    if sun.is_some() || !lights.is_empty() {
        (scene.environment.sun, scene.environment.lights) = (sun, lights);
    }
    let extras = source.map(|scene| scene.extras.clone()).unwrap_or_default();
    Ok(Document { scene, sets, cameras, sun, extras, warnings: file.into_warnings() })
}

/// Adds each different model once, and returns each group's.
fn add_models(
    file: &File,
    hierarchy: &Hierarchy,
    groups: &[Group],
    scene: &mut Scene,
) -> Result<Vec<ModelId>> {
    let nodes = &file.root.nodes;
    let key =
        |node: usize| Some((nodes[node].mesh?, Some(node).filter(|&node| placement::poses(&nodes[node]))));
    let members = groups.iter().flat_map(|group| group.levels.iter().flatten());
    let keys: BTreeSet<_> = members.filter_map(|&(node, _)| key(node)).collect();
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
    let meshes = keys
        .into_iter()
        .zip(models)
        .map(|(key, model)| Ok((Some(key), model?)))
        .collect::<Result<HashMap<_, _>>>()?;
    let level = |members: &Vec<levels::Member>| {
        let mut parts = Vec::new();
        for &(node, transform) in members {
            parts.extend_from_slice(meshes[&key(node)].clone().transformed(transform.as_affine3a())?.parts());
        }
        Ok(Model::from_parts(parts)?)
    };
    let mut ids = HashMap::new();
    let add = |group: &Group| {
        let index = group.nodes[0];
        let entry = match ids.entry(placement::look(nodes, index, &group.levels)) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(entry) => entry,
        };
        let mut model = level(&group.levels[0])?;
        if group.levels.len() > 1 {
            let coarser = group.levels[1..].iter().map(level).collect::<Result<_>>()?;
            model = levels::join(&nodes[index], model, coarser).within(label(
                "node",
                index,
                &nodes[index].name,
            ))?;
        }
        Ok(*entry.insert(scene.add_model(model)))
    };
    groups.iter().map(add).collect()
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
