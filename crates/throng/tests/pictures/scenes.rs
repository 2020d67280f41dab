//! Scenes and parts that several tests use.

use fastrand::Rng;
use throng::{AlphaMode, ColorSpace, Environment, MeshData, Part, Texture, prelude::*};

pub const RED: [f32; 3] = [1.0, 0.0, 0.0];
pub const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
pub const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
pub const BLACK: [f32; 3] = [0.0; 3];

/// No light, on black.
pub fn dark() -> Scene {
    let mut scene = Scene::new();
    scene.environment = Environment {
        background: Vec4::W,
        ambient: Ambient::uniform(BLACK),
        sun: None,
        ..Environment::default()
    };
    scene
}

pub fn unlit() -> Material {
    Material { unlit: true, ..Material::default() }
}

pub fn add(
    scene: &mut Scene,
    mesh: Mesh,
    material: Material,
    instances: impl Into<Instances>,
) -> throng::SetId {
    let model = scene.add_model(Model::new(mesh, material).unwrap());
    scene.place(model, instances).unwrap()
}

/// Looks straight down on a stretch of ground that is `height` metres along z, with +x to the right.
pub fn overhead(height: f32) -> Camera {
    let lens = Projection::Orthographic { height, near: 0.0, far: 100.0 };
    Camera::looking_at([0.0, 50.0, 0.0], [0.0; 3]).with_projection(lens).with_tonemap(Tonemap::None)
}

pub fn texture(side: u32, space: ColorSpace, texel: impl Fn(u32, u32) -> [u8; 4]) -> Texture {
    Texture::new([side; 2], space, (0..side * side).flat_map(|at| texel(at % side, at / side)).collect())
        .unwrap()
}

pub fn vector(rng: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

pub fn tumbled(rng: &mut Rng, reach: f32) -> Instance {
    Instance::at(vector(rng, reach)).euler(vector(rng, 3.2)).tint(vector(rng, 0.4) + 0.6)
}

/// Something of everything, in sunlight: solids of many sizes, cut-outs, several parts, walls and a ground.
pub fn jumble(seed: u64, count: usize) -> Scene {
    let rng = &mut Rng::with_seed(seed);
    let mut scene = Scene::new();
    let mut rows = |count: usize, size: f32| -> Instances {
        (0..count).map(|_| tumbled(rng, 12.0).scale((vector(rng, 0.4) + 0.6) * size * rng.f32())).collect()
    };
    let holes =
        texture(8, ColorSpace::Srgb, |x, y| [255, 200, 90, if (x / 4 + y / 4) % 2 == 0 { 255 } else { 0 }]);
    let leaf = Material {
        alpha_mode: AlphaMode::Cutout(0.5),
        double_sided: true,
        base_color_map: Some(holes.into()),
        ..Material::default()
    };
    add(&mut scene, Mesh::cube(), Material::default(), rows(count, 2.0));
    add(&mut scene, Mesh::plane(), leaf, rows(count / 8, 5.0));
    add(&mut scene, Mesh::cube(), Material::default(), rows(4, 14.0));
    let parts = [Mesh::sphere(14), Mesh::cone(9).moved([0.0, 0.8, 0.0]).unwrap()];
    let pawn = scene.add_model(
        Model::from_parts(parts.map(|mesh| Part { mesh, material: Material::default() })).unwrap(),
    );
    scene.place(pawn, rows(count / 4, 3.0)).unwrap();
    add(&mut scene, Mesh::plane(), Material::default(), Instance::at([0.0, -9.0, 0.0]).size(60.0));
    scene
}

/// A camera somewhere in or near a [`jumble`]. One in four is orthographic.
pub fn wandering(rng: &mut Rng) -> Camera {
    let reach = 4.0 + 26.0 * rng.f32();
    let camera = Camera::looking_at(vector(rng, reach).as_dvec3(), vector(rng, 6.0).as_dvec3());
    camera.with_projection(match rng.u32(..4) {
        0 => Projection::Orthographic { height: reach, near: -5.0, far: 60.0 },
        1 => Projection::Perspective { fov_y: 2.2, near: 0.5, far: 25.0 },
        _ => camera.projection,
    })
}

pub fn painted(mesh: Mesh, color: [f32; 3]) -> Model {
    Model::new(mesh, Material { unlit: true, ..Material::color(color) }).unwrap()
}

/// A trunk and a crown of 150 cut-out leaves, 6 m tall. Each seed's levels are built once.
pub fn tree(seed: usize) -> Model {
    static TREES: [std::sync::OnceLock<Model>; 3] = [const { std::sync::OnceLock::new() }; 3];
    let grow = || {
        let (rng, mut crown) = (&mut Rng::with_seed(seed as u64), MeshData::default());
        for first in (0..150).map(|leaf| 4 * leaf) {
            let place = Instance::at(vector(rng, 1.4) + Vec3::Y * 4.0).euler(vector(rng, 3.2));
            let leaf = Mesh::plane().transformed(place.transform()).unwrap();
            crown.positions.extend(&leaf.data().positions);
            crown.uvs[0].extend(&leaf.data().uvs[0]);
            crown
                .triangles
                .extend(leaf.data().triangles.iter().map(|triangle| triangle.map(|at| first + at)));
        }
        let oval = |x: u32, y: u32| {
            [90, 190, 40, if (x.abs_diff(32).pow(2) + 2 * y.abs_diff(32).pow(2)) < 900 { 255 } else { 0 }]
        };
        let base_color_map = Some(texture(64, ColorSpace::Srgb, oval).into());
        let leaves = Material {
            alpha_mode: AlphaMode::Cutout(0.5),
            double_sided: true,
            base_color_map,
            ..Material::default()
        };
        let trunk = Mesh::cylinder(16).scaled([0.5, 4.0, 0.5]).unwrap().moved([0.0, 2.0, 0.0]).unwrap();
        let parts = [(trunk, Material::color([0.3, 0.15, 0.1])), (Mesh::new(crown).unwrap(), leaves)];
        Model::from_parts(parts.map(|(mesh, material)| Part { mesh, material })).unwrap()
    };
    TREES[seed].get_or_init(grow).clone()
}
