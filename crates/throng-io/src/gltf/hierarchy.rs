//! The tree of nodes and their transforms.

use glam::{DAffine3, DMat4, DQuat, DVec3};

use throng_scene::rig::Local;

use super::schema::{Node, Root, item, label};
use crate::error::{Result, fail};

/// A node's transform relative to its parent.
pub fn local_of(node: &Node) -> Local {
    Local {
        matrix: node.matrix.map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix))),
        translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
        rotation: node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
        scale: node.scale.map_or(DVec3::ONE, DVec3::from),
    }
}

/// Every node's parent and world transform.
pub struct Hierarchy {
    parents: Vec<Option<usize>>,
    pub world: Vec<DAffine3>,
}

impl Hierarchy {
    /// Fails unless the nodes form trees with finite transforms.
    pub fn new(nodes: &[Node]) -> Result<Self> {
        let name = |index: usize| label("node", index, &nodes[index].name);
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                item(nodes, child, "node")?;
                if parents[child].replace(parent).is_some() {
                    fail!("{} is a child twice over; nodes must form trees without cycles", name(child));
                }
            }
        }
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
        let mut world = vec![DAffine3::NAN; nodes.len()];
        for node in descend(nodes, &roots) {
            let above = parents[node].map_or(DAffine3::IDENTITY, |parent| world[parent]);
            world[node] = above * local_of(&nodes[node]).transform();
            if !world[node].as_affine3a().is_finite() {
                fail!("{} has a transform that is too large, or a rotation of length zero", name(node));
            }
        }
        if let Some(node) = world.iter().position(DAffine3::is_nan) {
            fail!("{} lies in or below a cycle of nodes", name(node));
        }
        Ok(Self { parents, world })
    }

    /// The nodes of a scene, each before its children. A file with no scene shows all its nodes.
    pub fn shown(&self, root: &Root, scene: Option<&[usize]>) -> Result<Vec<usize>> {
        let roots: Vec<usize> = scene.map_or_else(|| self.roots(), <[usize]>::to_vec);
        roots.iter().try_for_each(|&node| item(&root.nodes, node, "node").map(drop))?;
        // Nodes that stand in for others are not shown for themselves.
        let coarser: Vec<usize> = root
            .nodes
            .iter()
            .flat_map(super::levels::coarser)
            .copied()
            .filter(|&node| node < root.nodes.len())
            .collect();
        for (index, node) in root.nodes.iter().enumerate() {
            if super::levels::coarser(node)
                .iter()
                .any(|&level| self.ancestry(index).any(|above| above == level))
            {
                fail!("{} is a level of itself", label("node", index, &node.name));
            }
        }
        let mut is_hidden = vec![false; root.nodes.len()];
        descend(&root.nodes, &coarser).into_iter().for_each(|node| is_hidden[node] = true);
        let mut shown = descend(&root.nodes, &roots);
        shown.retain(|&node| !is_hidden[node]);
        Ok(shown)
    }

    pub fn roots(&self) -> Vec<usize> {
        (0..self.parents.len()).filter(|&node| self.parents[node].is_none()).collect()
    }

    /// A node, then its parent, and so on.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parents[node])
    }
}

/// The nodes from `roots` down, depth first. Each comes once, though some exporters list children as roots.
pub fn descend(nodes: &[Node], roots: &[usize]) -> Vec<usize> {
    let mut seen = vec![false; nodes.len()];
    let mut order = Vec::new();
    let mut stack: Vec<usize> = roots.iter().rev().copied().collect();
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            order.push(node);
            stack.extend(nodes[node].children.iter().rev());
        }
    }
    order
}
