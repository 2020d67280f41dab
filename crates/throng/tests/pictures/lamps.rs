//! Known answers for lights and skies.

use std::f32::consts::PI;

use fastrand::Rng;
use throng::{ColorSpace, Panorama, Sky, prelude::*};

use crate::{rig::*, scenes::*};

/// What a matte white surface scatters of the irradiance, over what it mirrors.
const SCATTERED: f32 = 0.96 / PI;

fn floor() -> Scene {
    let mut scene = dark();
    add(
        &mut scene,
        Mesh::plane(),
        Material { roughness: 1.0, ..Material::default() },
        Instance::default().size(400.0),
    );
    scene
}

#[track_caller]
fn assert_close(found: f32, expected: f32) {
    assert!((found / expected - 1.0).abs() < 0.02, "{found}, not {expected}");
}

#[test]
fn a_white_furnace_hides_every_white_material() {
    let mut scene = dark();
    scene.environment.sky =
        Some(Sky { intensity: 0.25, ..Panorama::new([64, 32], &[[2.0; 3]; 2048]).unwrap().into() });
    for n in 0..12u8 {
        let (roughness, metallic) = (f32::from(n % 4) / 3.0, f32::from(n / 4 == 1));
        let material = Material { roughness, metallic, clear_coat: f32::from(n / 8), ..Material::default() };
        add(
            &mut scene,
            Mesh::sphere(16),
            material,
            Instance::at([f32::from(n % 4) - 1.5, 0.0, f32::from(n / 4) - 1.0]),
        );
    }
    with_rig(tiers()[2], |rig| {
        let picture = rig.live(&scene, &overhead(3.0), SIZE);
        assert_eq!(rig.stats().drawn, 12);
        picture.pixels.iter().for_each(|&pixel| assert_close(linear(pixel).y, 0.5));
    });
}

#[test]
fn a_small_bright_sun_in_a_panorama_lights_by_its_direction_and_turns_with_it() {
    // Two texels around 45° above +X, far brighter than half precision holds.
    let mut pixels = vec![[0.0; 3]; 2048 * 1024];
    let (solid_angle, radiance) = (2.0 * (PI / 1024.0).powi(2) * 0.5f32.sqrt(), 1.5e5);
    [255, 256].into_iter().for_each(|y| pixels[y * 2048 + 1536] = [radiance; 3]);
    let sky = Sky::from(Panorama::new([2048, 1024], &pixels).unwrap());
    let mut scene = dark();
    add(
        &mut scene,
        Mesh::sphere(64),
        Material { roughness: 1.0, ..Material::default() },
        Instance::default(),
    );
    with_rig(tiers()[2], |rig| {
        for (yaw, towards, away) in [(0.0, [54, 32], [2, 32]), (PI / 2.0, [32, 9], [32, 61])] {
            scene.environment.sky = Some(Sky { yaw, is_visible: false, ..sky.clone() });
            let picture = rig.live(&scene, &overhead(1.0), [64; 2]);
            let [top, towards, away] = [[32, 32], towards, away]
                .map(|[x, y]| linear(pixel(&picture, x, y)).y / (SCATTERED * radiance * solid_angle));
            assert!(
                (towards - 1.0).abs() < 0.05 && (top - 0.707).abs() < 0.06 && away < 0.03,
                "{towards} {top} {away}"
            );
        }
    });
}

#[test]
fn point_lights_fall_off_with_the_square_of_the_distance_anywhere_on_a_map() {
    on_each_tier(|rig| {
        for (height, origin) in [(1.0, DVec3::ZERO), (2.0, DVec3::ZERO), (8.0, DVec3::new(5e5, 0.0, 5e6))] {
            let mut scene = floor();
            let ground = scene.sets().next().unwrap().0;
            scene.edit(ground).unwrap().origin(origin).unwrap();
            scene.environment.lights = vec![Light::point(origin + DVec3::Y * f64::from(height), 2.0)];
            let camera = Camera {
                position: origin + overhead(0.1).position,
                exposure: height * height,
                ..overhead(0.1)
            };
            assert_close(linear(middle(&rig.live(&scene, &camera, [9, 9]))).y, 2.0 * (SCATTERED + 0.01 / PI));
        }
    });
}

#[test]
fn a_rectangle_gives_its_form_factor() {
    // Under the middle of a rectangle, with half sides of `a` and `b` heights.
    let form_factor = |a: f32, b: f32| {
        let term = |a: f32, b: f32| a / a.hypot(1.0) * (b / a.hypot(1.0)).atan();
        2.0 / PI * (term(a, b) + term(b, a))
    };
    with_rig(tiers()[2], |rig| {
        for [width, depth] in [[4.0, 1.0], [0.2, 0.1], [0.001, 0.001], [50.0, 50.0]] {
            let (mut scene, share) = (floor(), form_factor(width / 2.0, depth / 2.0));
            scene.environment.lights = vec![Light::rectangle(
                [0.0, 1.0, 0.0],
                [0.0; 3],
                [width, depth],
                0.5 * width * depth / share,
            )];
            assert_close(linear(middle(&rig.live(&scene, &overhead(0.01), [9, 9]))).y, 0.5 * 0.97);
        }
    });
}

#[test]
fn a_thousand_lights_add_up_at_every_pixel() {
    let (rng, mut scene) = (&mut Rng::with_seed(1), floor());
    let light = |_| {
        Light::point((vector(rng, 60.0).with_y(2.0 + rng.f32())).as_dvec3(), 1.5).range(3.5 + 6.0 * rng.f32())
    };
    scene.environment.lights = (0..1000).map(light).collect();
    let camera = Camera::looking_at([0.0, 14.0, 10.0], [0.0; 3]).with_tonemap(Tonemap::None);
    let world_from_clip = camera.clip_from_world(1.5, throng::DepthOrder::Reversed).inverse();
    on_each_tier(|rig| {
        for (at, &pixel) in rig.live(&scene, &camera, SIZE).pixels.iter().enumerate() {
            let ndc =
                DVec3::new((at % 96) as f64 / 48.0 - 95.0 / 96.0, 63.0 / 64.0 - (at / 96) as f64 / 32.0, 0.5);
            let ray = world_from_clip.project_point3(ndc) - camera.position;
            let point = camera.position - ray * camera.position.y / ray.y;
            let irradiance = |light: &Light| {
                let offset = (light.position - point).as_vec3();
                (1.0 - (offset.length() / light.range).powi(4)).max(0.0) * light.intensity * offset.y
                    / offset.length().powi(3)
            };
            let expected =
                (SCATTERED + 0.01 / PI) * scene.environment.lights.iter().map(irradiance).sum::<f32>();
            assert!(
                (linear(pixel).y - expected).abs() < 0.004 + 0.02 * expected,
                "{at}: {pixel:?}, not {expected}"
            );
        }
    });
}

#[test]
fn thousands_of_lights_in_one_place_are_as_bright_as_their_sum() {
    let [one, many] = [1, 5000].map(|count| {
        let mut scene = floor();
        scene.environment.lights = vec![Light::point([0.0, 2.0, 0.0], 6.0 / count as f32).range(20.0); count];
        with_rig(tiers()[0], |rig| rig.live(&scene, &overhead(4.0), [8, 32]))
    });
    assert!(middle(&one)[0] > 100);
    assert!(one.pixels.iter().zip(&many.pixels).all(|(&a, &b)| distance(a, b) <= 1));
}

/// Each caster is outside the camera's view, and each lamp shines down through another face of its cube.
#[test]
fn shadows_of_many_lights_fall_every_way() {
    let ways = [
        Vec3::X,
        Vec3::NEG_X,
        Vec3::Y,
        Vec3::NEG_Y,
        Vec3::Z,
        Vec3::NEG_Z,
        Vec3::ONE.normalize(),
        Vec3::new(0.6, -0.6, 0.53),
    ];
    let mut scene = floor();
    let mut boards = Vec::new();
    for n in 0..72u8 {
        let at = Vec3::new(f32::from(n % 9) * 4.0 - 16.0, 1.2, f32::from(n / 9) * 4.0 - 14.0);
        let rotation = Quat::from_rotation_arc(ways[usize::from(n) % 8].normalize(), Vec3::NEG_Y);
        scene
            .environment
            .lights
            .push(Light { rotation, ..Light::point(at.as_dvec3(), 3.0).range(2.2).shadowed() });
        boards.push(Instance::at(at.with_y(0.8)).size(0.3));
    }
    add(&mut scene, Mesh::plane(), Material::default(), boards);
    let camera =
        overhead(32.0).with_projection(Projection::Orthographic { height: 32.0, near: 49.5, far: 51.0 });
    on_each_tier(|rig| {
        let picture = rig.live(&scene, &camera, [288, 256]);
        for (x, y) in (0..72).map(|n| (n % 9 * 32 + 16, n / 9 * 32 + 16)) {
            assert_color(pixel(&picture, x, y), BLACK);
            let around = [(x + 6, y), (x - 7, y), (x, y + 6), (x, y - 7)]
                .map(|(x, y)| linear(pixel(&picture, x, y)).y);
            assert!(around.iter().all(|light| (light - 0.297).abs() < 0.006), "at {x}, {y}: {around:?}");
        }
    });
}

#[test]
fn lightmaps_and_regions_that_do_not_match_are_reported_once() {
    keep_warnings();
    let baked = Material {
        lightmap: Some(texture(2, ColorSpace::Linear, |_, _| [99; 4]).into()),
        ..Material::default()
    };
    let (mut scene, with_region) = (dark(), Instance::default().region([0.5; 4]));
    let sets = [(&baked, Instance::default()), (&Material::default(), with_region), (&baked, with_region)]
        .map(|(material, row)| add(&mut scene, Mesh::plane(), material.clone(), [row]));
    with_rig(tiers()[2], |rig| {
        for tint in [RED, GREEN, BLUE] {
            sets.iter().for_each(|&set| drop(scene.edit(set).unwrap().tint(tint)));
            rig.live(&scene, &overhead(1.0), [4, 4]);
        }
    });
    let reports = sets.map(|set| warnings_about(set).len());
    assert_eq!(reports, [1, 1, 0]);
}

#[test]
fn a_panoramas_sun_lights_level_ground_by_its_height() {
    let mut scene = floor();
    with_rig(tiers()[2], |rig| {
        for (x, y) in [(10, 114), (300, 14), (77, 2)] {
            let (mut pixels, angle) = (vec![[0.0; 3]; 512 * 256], (y as f32 + 0.5) / 256.0 * PI);
            pixels[y * 512 + x] = [0.5 * PI / ((PI / 256.0).powi(2) * angle.sin() * angle.cos()); 3];
            scene.environment.sky = Some(Panorama::new([512, 256], &pixels).unwrap().into());
            assert_close(linear(middle(&rig.live(&scene, &overhead(1.0), [4, 4]))).y, 0.5);
        }
    });
}
