//! Traced light against known answers.

use throng::{Panorama, Sky};
use throng_bench::Recipe;

use super::*;

#[test]
fn white_things_vanish_under_an_even_sky() {
    let camera = Camera::looking_at([0.4, 1.0, 2.6], [0.0; 3]);
    let finishes =
        [(0.0, 1.0), (0.0, 0.4), (0.0, 0.0), (0.5, 0.6), (1.0, 1.0), (1.0, 0.5), (1.0, 0.1), (1.0, 0.0)];
    let plain = finishes.map(|(metallic, roughness)| Material { metallic, roughness, ..Material::default() });
    let others = [
        Material { clear_coat: 1.0, clear_coat_roughness: 0.2, ..Material::default() },
        Material { clear_coat: 0.7, translucency: Some(0.5), ..Material::default() },
    ];
    with_one_rig(|rig| {
        for material in plain.into_iter().chain(others) {
            let mut scene = dark();
            (scene.environment.ambient, scene.environment.background) =
                (Ambient::uniform([0.5; 3]), Vec4::new(0.5, 0.5, 0.5, 1.0));
            add(
                &mut scene,
                Mesh::sphere(16),
                material.clone(),
                Instances::at([[-0.55, 0.0, 0.0], [0.55, 0.0, 0.0], [0.0, 0.0, -1.0]]),
            );
            add(&mut scene, Mesh::plane(), material.clone(), Instance::at([0.0, -0.55, 0.0]).size(30.0));
            let picture = radiances(rig, &scene, &camera, 32, 48, bouncing(24));
            for band in picture.chunks(8 * 32) {
                let found = mean(band.iter().copied());
                assert!(found.abs_diff_eq(Vec3::splat(0.5), 0.005), "{found} for {material:?}");
            }
        }
    });
}

/// Each bounce adds one more term of 1 + a + a² + …, and white walls have a = 1.
#[test]
fn a_closed_room_that_glows_has_the_radiance_of_the_series() {
    let mut scene = dark();
    let walls = Material { emissive: Vec3::splat(0.1), double_sided: true, ..Material::default() };
    add(&mut scene, Mesh::cube(), walls, Instance::default().scale([-4.0, 3.0, 5.0]));
    let camera = Camera::looking_at([0.5, 0.2, 1.0], [1.0, -0.5, -1.0]);
    with_one_rig(|rig| {
        for (bounces, aims_at_glow) in [(0, true), (3, true), (3, false)] {
            let found =
                mean(radiances(rig, &scene, &camera, 32, 32, Tracing { aims_at_glow, ..bouncing(bounces) }));
            assert_near(found / (0.1 * (bounces + 2) as f32), Vec3::ONE, 0.01);
        }
    });
}

#[test]
fn a_panoramas_sun_is_found_by_few_samples_and_turns_with_it() {
    let (mut pixels, angle) = (vec![[0.0; 3]; 512 * 256], 64.5 / 256.0 * std::f32::consts::PI);
    pixels[64 * 512 + 256] = [0.5 * 256.0 * 256.0 / (std::f32::consts::PI * angle.sin() * angle.cos()); 3];
    let mut scene = ground();
    add(&mut scene, Mesh::plane(), Material::default(), Instance::at([0.0, 2.0, 0.0]).size(1.5));
    with_one_rig(|rig| {
        for (yaw, shadow) in [(0.0, [0.0, 2.0]), (std::f32::consts::FRAC_PI_2, [2.0, 0.0])] {
            scene.environment.sky = Some(Sky { yaw, ..Panorama::new([512, 256], &pixels).unwrap().into() });
            let picture = traced(rig, &scene, &overhead(8.0), SIZE, 32, bouncing(0));
            assert_near(
                mean((0..6u8).map(|n| at(&picture, [-2.0 - f32::from(n) / 2.0, -2.0]))),
                [0.5; 3],
                0.04,
            );
            assert_near(at(&picture, shadow), BLACK, 0.01);
        }
    });
}

/// `throng-bench-trace` measures it at equal time.
#[test]
fn aiming_at_a_thousand_embers_keeps_the_mean_and_lessens_the_noise() {
    let stage = Recipe { scale: 1.0, seed: 1, models: Vec::new() }.build("embers".as_ref()).unwrap();
    with_one_rig(|rig| {
        let [aimed, blind] = [true, false].map(|aims_at_glow| {
            let [a, b] = [0, 1].map(|seed| {
                radiances(
                    rig,
                    &stage.scene,
                    &stage.camera(0.0),
                    48,
                    48,
                    Tracing { seed, aims_at_glow, ..bouncing(2) },
                )
            });
            (mean(a.iter().chain(&b).copied()).x, mean(a.iter().zip(&b).map(|(a, b)| (a - b).powf(2.0))).x)
        });
        assert!((aimed.0 / blind.0 - 1.0).abs() < 0.06 && aimed.1 * 16.0 < blind.1, "{aimed:?}, {blind:?}");
    });
}
