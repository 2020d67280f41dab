//! `MSFT_lod`: a node, with all below it, for which other nodes stand in at a distance.

use glam::DAffine3;
use serde::Deserialize;
use throng_scene::{LevelStart, Model};

use super::{
    hierarchy::{Hierarchy, descend, local_of},
    schema::{Node, item},
};
use crate::error::{Result, Within, fail};

/// A mesh's node, and the transform from its space to that of the node that has the levels.
pub type Member = (usize, DAffine3);

/// The nodes that stand in for one, coarser and coarser.
pub fn coarser(node: &Node) -> &[usize] {
    &node.extensions.lod.ids
}

/// The nodes with meshes of each of a node's levels, finest first.
pub fn members(nodes: &[Node], hierarchy: &Hierarchy, node: usize) -> Result<Vec<Vec<Member>>> {
    let own_from_parent = local_of(&nodes[node]).transform().inverse();
    let level = |&top: &usize| {
        let parent_from_top = local_of(item(nodes, top, "node").within("MSFT_lod")?).transform();
        let is_in_place = top == node
            || !own_from_parent.is_finite()
            || parent_from_top == local_of(&nodes[node]).transform();
        let own_from_top = if is_in_place { DAffine3::IDENTITY } else { own_from_parent * parent_from_top };
        let member = |below: usize| {
            let between = hierarchy.ancestry(below).take_while(|&above| above != top);
            (
                below,
                own_from_top
                    * between
                        .fold(DAffine3::IDENTITY, |so_far, at| local_of(&nodes[at]).transform() * so_far),
            )
        };
        Ok(descend(nodes, &[top])
            .into_iter()
            .filter(|&below| nodes[below].mesh.is_some())
            .map(member)
            .collect())
    };
    std::iter::once(&node).chain(coarser(&nodes[node])).map(level).collect()
}

/// Joins a node's levels. Its extras may say where they start; a last screen coverage is where it vanishes.
pub fn join(node: &Node, finest: Model, mut coarser: Vec<Model>) -> Result<Model> {
    let numbers = |key: &str| node.extras.get(key).map(Vec::<f32>::deserialize).transpose().within(key);
    let starts: Vec<LevelStart> = match (numbers("lod_distances")?, numbers("MSFT_screencoverage")?) {
        (Some(distances), _) => distances.into_iter().map(LevelStart::Distance).collect(),
        (None, Some(shares)) => {
            let shares: Vec<f32> = shares.into_iter().take_while(|&share| share != 0.0).collect();
            coarser.push(Model::default());
            coarser.truncate(shares.len());
            shares.into_iter().map(LevelStart::ScreenSize).collect()
        }
        (None, None) => return Ok(finest.with_levels(coarser)?),
    };
    if starts.len() < coarser.len() {
        fail!("it has {} coarser levels, and lod_distances for {}", coarser.len(), starts.len());
    }
    Ok(coarser
        .into_iter()
        .zip(starts)
        .try_fold(finest, |model, (level, start)| model.with_level(level, start))?)
}
