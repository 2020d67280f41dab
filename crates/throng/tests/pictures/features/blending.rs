//! Blend modes and particles.

use super::*;

const BLENDING: &[Feature] = &[
    (
        "blend",
        |stage| {
            stage.blending(AlphaMode::Blend);
            stage.material.base_color.w = 0.9;
            let colors = vec![[1.0, 1.0, 1.0, 0.75]; 4];
            stage.mesh = Mesh::new(MeshData { colors, ..Mesh::plane().data().clone() }).unwrap();
            stage.row = |row| row.opacity(0.7);
            stage.set = |set| drop(set.opacity(0.8));
        },
        |before, after| {
            let alpha = 0.9 * 0.75 * 0.7 * 0.8;
            after.has(TILE, before.at(OPEN).lerp(Vec3::new(0.8, 0.4, 0.2), alpha));
            assert!(after.around(SHADOW).abs_diff_eq(before.at(OPEN).lerp(before.at(SHADOW), alpha), 0.015));
        },
    ),
    (
        "add",
        |stage| stage.blending(AlphaMode::Add),
        |before, after| {
            after.has(TILE, before.at(OPEN) + Vec3::new(0.4, 0.2, 0.1));
            after.has(SHADOW, before.at(OPEN));
        },
    ),
    (
        "multiply",
        |stage| stage.blending(AlphaMode::Multiply),
        |before, after| {
            after.has(TILE, before.at(OPEN) * Vec3::new(0.9, 0.7, 0.6));
        },
    ),
    (
        "screen",
        |stage| stage.blending(AlphaMode::Screen),
        |before, after| {
            after.has(TILE, 1.0 - (1.0 - before.at(OPEN)) * Vec3::new(0.6, 0.8, 0.9));
        },
    ),
    (
        "draw order",
        |stage| {
            stage.blending(AlphaMode::Add);
            let black = Material { alpha_mode: AlphaMode::Multiply, ..Material::color(BLACK) };
            add(&mut stage.scene, Mesh::plane(), black, Instance::at([0.0, 2.0, 0.0]).size(20.0));
            stage.set = |set| _ = set.draw_order(1);
        },
        |_, after| after.has(TILE, [0.4, 0.2, 0.1]),
    ),
    (
        "facing",
        |stage| {
            (stage.mesh, stage.material) = (Mesh::quad(), Material { base_color_map: halves(), ..unlit() });
            stage.row = |row| row.euler([0.0, 0.0, FRAC_PI_2]);
            stage.set = |set| _ = set.facing(Facing::Camera);
        },
        |_, after| {
            after.has([0.3, -2.0], GREEN);
            after.has([0.3, -1.0], RED);
        },
    ),
];

#[test]
fn blend_modes_and_particles() {
    check(BLENDING);
}
