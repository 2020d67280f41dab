//! Built-in shapes. Each is centred on the origin and fits a cube of side 1.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use crate::{Mesh, MeshData};

impl Mesh {
    /// A box of side 1, with the whole texture on each face. [`Mesh::scaled`] gives other boxes.
    pub fn cube() -> Self {
        let mut data = MeshData::default();
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            add_square(&mut data, normal / 2.0, normal, Vec3::Y);
        }
        add_square(&mut data, Vec3::Y / 2.0, Vec3::Y, Vec3::NEG_Z);
        add_square(&mut data, Vec3::NEG_Y / 2.0, Vec3::NEG_Y, Vec3::Z);
        built(data)
    }

    /// A square of side 1 that faces +Y.
    pub fn plane() -> Self {
        let mut data = MeshData::default();
        add_square(&mut data, Vec3::ZERO, Vec3::Y, Vec3::NEG_Z);
        built(data)
    }

    /// A square of side 1 that faces +Z, with a texture upright on it: for [facing](crate::Facing) the camera.
    pub fn quad() -> Self {
        let mut data = MeshData::default();
        add_square(&mut data, Vec3::ZERO, Vec3::Z, Vec3::Y);
        built(data)
    }

    /// A sphere of diameter 1 with `sides` faces around its equator (3 to 1024; others are clamped).
    pub fn sphere(sides: u32) -> Self {
        let rings = clamp_sides(sides).div_ceil(2);
        let profile: Vec<_> = (0..=rings)
            .map(|ring| {
                let (sin, cos) = (ring as f32 / rings as f32 * PI).sin_cos();
                let normal = vec2(if ring == rings { 0.0 } else { sin }, -cos);
                (normal / 2.0, normal)
            })
            .collect();
        turned(&[&profile], sides)
    }

    /// A closed cylinder about Y, of height and diameter 1, with `sides` faces around it (3 to 1024).
    pub fn cylinder(sides: u32) -> Self {
        let wall = [(vec2(0.5, -0.5), Vec2::X), (vec2(0.5, 0.5), Vec2::X)];
        let top = [(vec2(0.5, 0.5), Vec2::Y), (vec2(0.0, 0.5), Vec2::Y)];
        turned(&[&BASE, &wall, &top], sides)
    }

    /// A closed cone that points up, of height and diameter 1, with `sides` faces around it (3 to 1024).
    pub fn cone(sides: u32) -> Self {
        let normal = vec2(2.0, 1.0).normalize();
        turned(&[&BASE, &[(vec2(0.5, -0.5), normal), (vec2(0.0, 0.5), normal)]], sides)
    }
}

/// A point of an outline and its normal, each as (radius, height).
type OutlinePoint = (Vec2, Vec2);

const BASE: [OutlinePoint; 2] = [(vec2(0.0, -0.5), Vec2::NEG_Y), (vec2(0.5, -0.5), Vec2::NEG_Y)];

fn clamp_sides(sides: u32) -> u32 {
    sides.clamp(3, 1024)
}

fn built(data: MeshData) -> Mesh {
    Mesh::new(data).expect("built-in shapes are valid")
}

fn add_square(data: &mut MeshData, center: Vec3, normal: Vec3, up: Vec3) {
    let first = data.positions.len() as u32;
    for uv in [vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0), vec2(0.0, 0.0)] {
        data.positions.push(center + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y));
        data.normals.push(normal);
        data.uvs[0].push(uv);
    }
    data.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
}

/// Turns outlines, each listed from the bottom up, about Y.
fn turned(outlines: &[&[OutlinePoint]], sides: u32) -> Mesh {
    let sides = clamp_sides(sides);
    let mut data = MeshData::default();
    for outline in outlines {
        let first = data.positions.len() as u32;
        for (ring, (point, normal)) in outline.iter().enumerate() {
            for side in 0..=sides {
                // The seam repeats the first angle exactly, so that the surface closes.
                let (sin, cos) = ((side % sides) as f32 / sides as f32 * TAU).sin_cos();
                data.positions.push(vec3(point.x * sin, point.y, point.x * cos));
                data.normals.push(vec3(normal.x * sin, normal.y, normal.x * cos));
                data.uvs[0]
                    .push(vec2(side as f32 / sides as f32, 1.0 - ring as f32 / (outline.len() - 1) as f32));
            }
        }
        for (ring, pair) in (0..).zip(outline.windows(2)) {
            for side in 0..sides {
                let low = first + ring * (sides + 1) + side;
                let high = low + sides + 1;
                data.triangles.extend((pair[0].0.x > 0.0).then_some([low, low + 1, high]));
                data.triangles.extend((pair[1].0.x > 0.0).then_some([low + 1, high + 1, high]));
            }
        }
    }
    built(data)
}
