//! Models that need no files.

use fastrand::Rng;
use throng::{AlphaMode, ColorSpace, MeshData, Part, SceneError, Texture, prelude::*};

pub fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// A sphere of diameter 1 with dents.
pub fn rock(rng: &mut Rng, sides: u32) -> Result<Mesh, SceneError> {
    let (mut data, waves) =
        (Mesh::sphere(sides).data().clone(), [3.0, 5.0, 9.0].map(|frequency| vector(rng) * frequency));
    data.positions
        .iter_mut()
        .for_each(|at| *at *= 1.0 + 0.1 * waves.iter().map(|wave| wave.dot(*at).sin()).sum::<f32>());
    Mesh::new(data)
}

/// A pine, a shrub, a boulder and a standing stone.
pub fn solids(rng: &mut Rng) -> Result<Vec<Model>, SceneError> {
    let pine = Mesh::cone(40).scaled([1.8, 3.2, 1.8])?.moved([0.0, 1.6, 0.0])?;
    let stone = Mesh::cube().scaled([0.5, 2.4, 0.35])?.moved([0.0, 1.1, 0.0])?;
    let meshes = [pine, rock(rng, 6)?.scaled([2.0; 3])?, rock(rng, 12)?.scaled([2.0; 3])?, stone];
    let colors = [[0.08, 0.3, 0.12], [0.2, 0.36, 0.1], [0.35, 0.34, 0.33], [0.75, 0.72, 0.65]];
    meshes.into_iter().zip(colors).map(|(mesh, color)| Model::new(mesh, Material::color(color))).collect()
}

/// A trunk and 600 sprays of leaves, about 9 m tall.
pub fn tree(rng: &mut Rng) -> Result<Model, SceneError> {
    let mut crown = MeshData::default();
    for first in (0..600).map(|spray| 4 * spray) {
        let within = vector(rng).normalize_or_zero() * rng.f32().cbrt() * Vec3::new(2.5, 3.0, 2.5);
        let spray = Mesh::plane()
            .transformed(Instance::at(within + Vec3::Y * 6.0).euler(vector(rng) * 3.2).transform())?;
        crown.positions.extend(&spray.data().positions);
        crown.uvs[0].extend(&spray.data().uvs[0]);
        crown.triangles.extend(spray.data().triangles.iter().map(|triangle| triangle.map(|at| first + at)));
    }
    let is_leaf = |at: u32| (at % 32).abs_diff(16).pow(2) + 2 * (at / 128 % 32).abs_diff(16).pow(2) < 200;
    let pixels = (0..128 * 128).flat_map(|at| [90, 160, 40, u8::from(is_leaf(at)) * 255]).collect();
    let base_color_map = Some(Texture::new([128; 2], ColorSpace::Srgb, pixels)?.into());
    let leaves = Material {
        alpha_mode: AlphaMode::Cutout(0.5),
        double_sided: true,
        base_color_map,
        ..Material::default()
    };
    let trunk = Mesh::cone(24).scaled([0.7, 8.0, 0.7])?.moved([0.0, 4.0, 0.0])?;
    Model::from_parts([
        Part { mesh: trunk, material: Material::color([0.2, 0.12, 0.07]) },
        Part { mesh: Mesh::new(crown)?, material: leaves },
    ])
}

/// A hilly square of about so many triangles, 1 m on a side.
pub fn hills(rng: &mut Rng, triangles: usize) -> Result<Mesh, SceneError> {
    let (side, mut data) = ((triangles / 2).isqrt() as u32 + 2, MeshData::default());
    let waves: Vec<Vec3> =
        (2..10).map(|octave| vector(rng).with_y(0.0).normalize_or_zero() * 2f32.powi(octave)).collect();
    for index in 0..side * side {
        let at = Vec3::new((index % side) as f32, 0.0, (index / side) as f32) / side as f32
            - Vec3::new(0.5, 0.0, 0.5);
        data.positions
            .push(at.with_y(waves.iter().map(|wave| 0.2 * wave.dot(at).sin() / wave.length()).sum()));
        data.normals.push(
            Vec3::Y - waves.iter().map(|wave| 0.2 * wave.dot(at).cos() * wave.normalize()).sum::<Vec3>(),
        );
        if index % side > 0 && index >= side {
            let (above, left) = (index - side, index - 1);
            data.triangles.extend([[index, above, left], [left, above, above - 1]]);
        }
    }
    Mesh::new(data)
}
