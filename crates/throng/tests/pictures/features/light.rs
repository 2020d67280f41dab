//! Lights, skies and air.

use super::*;

const LIGHT: &[Feature] = &[
    (
        "point light",
        |stage| stage.lit_by(Light::point([0.0, 2.0, -3.0], 30.0).shadowed()),
        |_, after| {
            after.has([0.3, 1.0], [AMBIENT; 3]);
            assert!(after.at([3.0, 1.0]).y > AMBIENT + 0.08);
        },
    ),
    (
        "spot light",
        |stage| stage.lit_by(Light::spot([0.0, 2.0, -3.0], [0.0, 0.0, 1.0], 0.9, 30.0).shadowed()),
        |_, after| {
            after.has([0.3, 1.0], [AMBIENT; 3]);
            after.has([5.0, -3.5], [AMBIENT; 3]);
            assert!(after.at([2.6, 1.0]).y > AMBIENT + 0.08);
        },
    ),
    (
        "rectangle",
        |stage| stage.lit_by(Light::rectangle([0.0, 2.0, 1.0], [0.0, 2.0, -9.0], [2.0, 1.0], 20.0)),
        |_, after| {
            after.has(OPEN, [AMBIENT; 3]);
            assert!(after.at(TILE).x > 0.8 * AMBIENT + 0.2);
        },
    ),
    (
        "panorama",
        |stage| {
            let sky = Panorama::new([2, 2], &[[0.1, 0.5, 0.3]; 4]).unwrap();
            (stage.scene.environment.sun, stage.scene.environment.sky) = (None, Some(sky.into()));
        },
        |_, after| after.has(OPEN, [0.1, 0.5, 0.3]),
    ),
    (
        "atmosphere",
        |stage| stage.scene.environment.sky = Some(Sky::default()),
        |_, after| {
            let (sky, sun) = (after.at(SHADOW), after.at(OPEN) - after.at(SHADOW));
            assert!(sky.z > 1.3 * sky.x && sun.x > 1.3 * sun.z, "{sky} {sun}");
        },
    ),
    (
        "height fog",
        |stage| {
            stage.scene.environment.height_fog =
                Some(HeightFog { density: 1.0, height: 0.0, thickness: 1.0, color: Vec3::ZERO });
        },
        |before, after| {
            after.has(OPEN, before.at(OPEN) * (-1f32).exp());
            after.has(TILE, before.at(TILE) * (-(-1f32).exp()).exp());
        },
    ),
    (
        "aerial perspective",
        |stage| stage.scene.environment.aerial_perspective = Some(49.0),
        |before, after| {
            after.has(TILE, before.at(TILE) * Vec3::new(-0.6, -1.0, -1.75).exp());
        },
    ),
    (
        "ambient occlusion",
        |stage| {
            stage.row = |row| row.position(Vec3::from(row.transform().translation).with_y(0.5));
            (stage.scene.environment.sun, stage.scene.environment.ambient_occlusion) = (None, Some(1.5));
        },
        |_, after| {
            after.has(OPEN, [AMBIENT; 3]);
            assert!(after.at([1.5, -1.5]).y < 0.8 * AMBIENT);
        },
    ),
    (
        "contact shadows",
        |stage| {
            stage.row = |row| row.position(Vec3::from(row.transform().translation).with_y(0.3));
            stage.scene.environment.sun.as_mut().unwrap().shadows = Shadows::Off;
            stage.scene.environment.contact_shadows = Some(2.0);
        },
        |before, after| {
            after.has([0.3, -0.2], [AMBIENT; 3]);
            after.has(SHADOW, before.at(OPEN));
        },
    ),
    (
        "subsurface",
        |stage| {
            stage.lit_by(Light::spot([0.0, 9.0, -1.5], [0.0, 0.0, -1.5], 0.06, 150.0));
            stage.material = Material { subsurface: Vec3::new(0.4, 0.01, 0.01), ..Material::default() };
        },
        |_, after| {
            let (beside, within) = (after.at([0.6, -1.5]), after.at([0.0, -1.5]));
            assert!(
                beside.x > AMBIENT + 0.03 && (beside.y - AMBIENT).abs() < 0.01 && within.x < within.y,
                "{beside} {within}"
            );
        },
    ),
];

#[test]
fn lights_skies_and_air() {
    check(LIGHT);
}
