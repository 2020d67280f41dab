//! Materials, cells and lightmaps.

use super::*;

const MATERIALS: &[Feature] = &[
    (
        "emissive",
        |stage| stage.material.emissive = Vec3::new(0.0, 0.0, 0.5),
        |before, after| {
            after.has(TILE, before.at(TILE) + Vec3::Z * 0.5);
        },
    ),
    ("unlit", |stage| stage.material.unlit = true, |_, after| after.has(TILE, [0.8, 0.4, 0.2])),
    (
        "clear coat",
        |stage| {
            stage.lit_by(Light::distant([0.0, -1.0, 0.0], 1.0));
            stage.material = Material {
                clear_coat: 1.0,
                clear_coat_roughness: 0.3,
                roughness: 1.0,
                ..Material::color(BLACK)
            };
        },
        |_, after| after.has(TILE, [0.04 / (4.0 * PI * 0.3f32.powi(4)) + 0.08 * AMBIENT; 3]),
    ),
    (
        "matcap",
        |stage| {
            stage.mesh = Mesh::sphere(8);
            stage.material = Material { matcap: halves(), ..Material::default() };
        },
        |_, after| {
            after.has([-0.6, -1.5], RED);
            after.has([0.6, -1.5], GREEN);
        },
    ),
    (
        "wireframe",
        |stage| stage.material = Material { wireframe: true, line_width: 2.0, ..unlit() },
        |before, after| {
            after.has([0.0, -2.1], before.at(OPEN));
            [[1.0, -1.5], [0.0, -2.5], [0.0, -1.5]].into_iter().for_each(|point| after.has(point, [1.0; 3]));
        },
    ),
    (
        "texture transform",
        |stage| {
            let transform = Affine2::from_translation(Vec2::X * 0.5);
            stage.material =
                Material { base_color_map: halves().map(|map| TextureMap { transform, ..map }), ..unlit() };
        },
        |_, after| after.has([0.5, -1.5], RED),
    ),
    // The cell takes the left of the picture, and the map's own transform, which comes second, mirrors that.
    (
        "cell",
        |stage| {
            let transform = Affine2::from_scale_angle_translation(Vec2::new(-1.0, 1.0), 0.0, Vec2::X);
            let base_color_map = halves().map(|map| TextureMap { transform, ..map });
            stage.material = Material { base_color_map, alpha_mode: AlphaMode::Cutout(0.5), ..unlit() };
            stage.row = |row| {
                row.cell(if row.transform().translation.x == 0.0 {
                    [0.25, 1.0, 0.125, 0.0]
                } else {
                    RIGHT_HALF
                })
            };
        },
        |before, after| {
            for x in [-0.5, 0.5] {
                after.has([x, -1.5], GREEN);
                after.has([x, 1.5], [AMBIENT; 3]);
                after.has([3.0 + x, -1.5], before.at(OPEN));
                after.has([3.0 + x, 1.5], before.at(OPEN));
            }
        },
    ),
    (
        "lightmap",
        |stage| {
            (stage.scene.environment.sun, stage.scene.environment.ambient) = (None, Ambient::uniform(BLACK));
            stage.material = Material { lightmap: halves(), lightmap_strength: 2.0, ..Material::default() };
            stage.row = |row| row.region(RIGHT_HALF).cell([0.1, 0.1, 0.0, 0.0]).tint([1.0, 0.3, 1.0]);
        },
        |_, after| after.has([-0.5, -1.5], [0.0, 0.96 * 0.6, 0.0]),
    ),
    (
        "lines and points",
        |stage| {
            let positions =
                vec![Vec3::new(-0.5, 0.0, -0.25), Vec3::new(0.5, 0.0, -0.25), Vec3::new(0.0, 0.0, 0.25)];
            stage.mesh =
                Mesh::new(MeshData { positions, lines: vec![[0, 1], [2, 2]], ..MeshData::default() })
                    .unwrap();
            stage.material = Material { line_width: 2.0, point_size: 4.0, ..Material::color(RED) };
        },
        |_, after| assert_eq!(count(&after.0, |pixel| pixel == [255, 0, 0, 255]), 3 * (18 * 2 + 4 * 4)),
    ),
];

#[test]
fn materials_cells_and_lightmaps() {
    check(MATERIALS);
}
