//! A mesh whose attributes are interleaved, which is the form that simplification works on.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Vec2, Vec3};

use crate::{Mesh, MeshData, Morph};

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uvs: [Vec2; 2],
    pub color: [f32; 4],
    /// Differs between vertices that a rig moves differently.
    pub motion: Vec3,
    pub tangent: [f32; 4],
    /// A vertex of the mesh that has its joints and morph targets.
    pub like: u32,
}

/// Each vertex's `motion` and `like`. Empty if no rig moves the mesh.
fn motions(mesh: &MeshData) -> Vec<(Vec3, u32)> {
    let count = if mesh.joints.is_empty() && mesh.morphs.is_empty() { 0 } else { mesh.positions.len() };
    let mark = |number: usize| (Vec3::new(0.819, 0.671, 0.55) * number as f32).fract();
    let scales: Vec<f32> = mesh
        .morphs
        .iter()
        .map(|morph| morph.positions.iter().map(|by| by.length()).fold(1e-20, f32::max).recip())
        .collect();
    let mut firsts = HashMap::new();
    let motion = |at: usize| {
        let morphed = mesh
            .morphs
            .iter()
            .zip(&scales)
            .enumerate()
            .map(|(number, (morph, scale))| morph.positions[at] * *scale * (1.0 + mark(number)));
        let motion: Vec3 =
            mesh.joints_of(at).map(|(joint, share)| mark(joint + 1) * share).chain(morphed).sum();
        (motion, *firsts.entry(motion.to_array().map(f32::to_bits)).or_insert(at as u32))
    };
    (0..count).map(motion).collect()
}

#[derive(Clone)]
pub struct Soup {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Soup {
    /// Equal vertices become one. What only maps need is left out unless `is_textured`.
    pub fn of(mesh: &MeshData, is_textured: bool) -> Self {
        fn or_zero<T: Copy + Default>(values: &[T], at: usize, is_wanted: bool) -> T {
            values.get(at).copied().filter(|_| is_wanted).unwrap_or_default()
        }
        let motions = motions(mesh);
        let vertex = |(at, &position): (usize, &Vec3)| Vertex {
            // Adding zero makes −0 and 0 the same.
            position: position + 0.0,
            normal: or_zero(&mesh.normals, at, true).normalize_or_zero(),
            uvs: mesh.uvs.each_ref().map(|uvs| or_zero(uvs, at, is_textured)),
            color: or_zero(&mesh.colors, at, true),
            motion: or_zero(&motions, at, true).0,
            like: or_zero(&motions, at, true).1,
            tangent: or_zero(&mesh.tangents, at, is_textured),
        };
        let vertices: Vec<Vertex> = mesh.positions.iter().enumerate().map(vertex).collect();
        let (count, remap) = meshopt::generate_vertex_remap(&vertices, Some(mesh.triangles.as_flattened()));
        Self {
            vertices: meshopt::remap_vertex_buffer(&vertices, count, &remap),
            triangles: mesh.triangles.iter().map(|triangle| triangle.map(|at| remap[at as usize])).collect(),
        }
    }

    /// Other triangles on these vertices, without those that they do not use.
    pub fn with(&self, mut triangles: Vec<[u32; 3]>) -> Self {
        Self {
            vertices: meshopt::optimize_vertex_fetch(triangles.as_flattened_mut(), &self.vertices),
            triangles,
        }
    }

    pub fn adapter(&self) -> meshopt::VertexDataAdapter<'_> {
        meshopt::VertexDataAdapter::new(cast_slice(&self.vertices), size_of::<Vertex>(), 0)
            .expect("vertices are whole")
    }

    /// For each vertex, the first that has its position.
    pub fn welds(&self) -> Vec<u32> {
        meshopt::generate_position_remap(&self.adapter())
    }

    pub fn positions(&self) -> Vec<Vec3> {
        self.vertices.iter().map(|vertex| vertex.position).collect()
    }

    pub fn corners(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|at| self.vertices[at as usize].position)
    }

    /// Whether each of the [`welds`](Self::welds) lies on an edge that has no twin running the other way.
    pub fn borders(&self, welds: &[u32]) -> Vec<bool> {
        let mut balances = vec![0u64; self.vertices.len()];
        let hash =
            |at: usize| (at as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_pow(3);
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|at| welds[at as usize] as usize);
            for (from, at, to) in [(a, b, c), (b, c, a), (c, a, b)] {
                balances[at] = balances[at].wrapping_add(hash(to)).wrapping_sub(hash(from));
            }
        }
        balances.into_iter().map(|balance| balance != 0).collect()
    }

    /// The mean normal of the triangles round each vertex. Vertices at one position share it.
    pub fn rounded_normals(&self, welds: &[u32]) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; welds.len()];
        for triangle in &self.triangles {
            let [a, b, c] = self.corners(triangle);
            triangle.iter().for_each(|&at| sums[welds[at as usize] as usize] += (b - a).cross(c - a));
        }
        welds.iter().map(|&at| sums[at as usize].normalize_or_zero()).collect()
    }

    /// A mesh with the attributes that `like` has. `None` if a number has overflowed.
    pub fn to_mesh(&self, like: &MeshData, is_textured: bool) -> Option<Mesh> {
        fn column<T>(soup: &Soup, like: &[T], is_wanted: bool, value: impl Fn(&Vertex) -> T) -> Vec<T> {
            soup.vertices.iter().filter(|_| is_wanted && !like.is_empty()).map(value).collect()
        }
        fn picked<T: Copy>(soup: &Soup, values: &[T]) -> Vec<T> {
            column(soup, values, true, |vertex| values[vertex.like as usize])
        }
        let morph = |morph: &Morph| Morph {
            positions: picked(self, &morph.positions),
            normals: picked(self, &morph.normals),
        };
        let data = MeshData {
            joints: picked(self, &like.joints),
            joint_weights: picked(self, &like.joint_weights),
            morphs: like.morphs.iter().map(morph).collect(),
            first_weight: like.first_weight,
            positions: self.positions(),
            triangles: self.triangles.clone(),
            lines: Vec::new(),
            normals: column(self, &like.normals, true, |vertex| vertex.normal),
            tangents: column(self, &like.tangents, is_textured, |vertex| vertex.tangent),
            uvs: [0, 1].map(|set| column(self, &like.uvs[set], is_textured, |vertex| vertex.uvs[set])),
            colors: column(self, &like.colors, true, |vertex| vertex.color),
        };
        Mesh::new(data).ok()
    }
}
