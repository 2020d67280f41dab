//! Scenes whose colours can be worked out by hand.

use std::f32::consts::PI;

use throng::prelude::*;

use crate::{rig::*, scenes::*};

fn floor(material: Material) -> Scene {
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), material, Instance::default().size(100.0));
    scene
}

#[test]
fn a_white_surface_vanishes_under_an_even_sky() {
    let mut scene = dark();
    scene.environment.ambient = Ambient::uniform([0.5; 3]);
    scene.environment.background = Vec4::new(0.5, 0.5, 0.5, 1.0);
    for (x, metallic, roughness) in [(-1.0, 0.0, 1.0), (0.0, 0.0, 0.1), (1.0, 1.0, 0.4)] {
        add(
            &mut scene,
            Mesh::sphere(24),
            Material { metallic, roughness, ..Material::default() },
            Instance::at([x, 0.0, 0.0]),
        );
    }
    on_each_tier(|rig| {
        rig.export(&scene, &overhead(2.0), SIZE)
            .pixels
            .iter()
            .for_each(|&found| assert_color(found, [0.5; 3]));
        assert_eq!(rig.stats().drawn, 3);
    });
}

#[test]
fn sunlight_follows_the_gltf_model() {
    let color = Vec3::new(0.8, 0.4, 0.1);
    for (metallic, roughness, angle) in [(0.0, 1.0, 0.0), (0.0, 0.5, 1.0), (1.0, 0.6, 0.7f32)] {
        let mut scene = floor(Material { metallic, roughness, ..Material::color(color) });
        let direction = -Vec3::new(angle.sin(), angle.cos(), 0.0);
        scene.environment.sun =
            Some(Sun { direction, color: Vec3::ONE, intensity: 2.0, shadows: Shadows::Everywhere });
        // The eye is on the normal, so the half vector is half the angle from each.
        let (a2, n_l, n_h) = (f32::powi(roughness, 4), angle.cos(), (angle / 2.0).cos());
        let distribution = a2 / (PI * (n_h * n_h * (a2 - 1.0) + 1.0).powi(2));
        let specular = distribution * 0.5 / (n_l + (a2 + (1.0 - a2) * n_l * n_l).sqrt());
        let dielectric = color / PI * 0.96 + 0.04 * specular;
        let expected = dielectric.lerp(color * specular, metallic) * 2.0 * n_l;
        on_each_tier(|rig| assert_color(middle(&rig.export(&scene, &overhead(2.0), SIZE)), expected));
    }
}

#[test]
fn colour_is_base_times_vertex_times_set_times_instance() {
    let mut data = Mesh::plane().data().clone();
    data.colors = vec![[1.0, 0.5, 1.0, 1.0]; 4];
    let mut scene = dark();
    let material = Material { unlit: true, ..Material::color([0.5, 1.0, 1.0]) };
    let set = add(&mut scene, Mesh::new(data).unwrap(), material, Instance::default().tint([0.8, 0.6, 2.0]));
    scene.edit(set).unwrap().tint([1.0, 0.5, 0.25]).unwrap();
    on_each_tier(|rig| assert_color(middle(&rig.live(&scene, &overhead(2.0), SIZE)), [0.4, 0.15, 0.5]));
}

#[test]
fn a_back_face_is_lit_as_a_front_face_is() {
    let [front, back] = [0.0, PI].map(|turn| {
        let mut scene = Scene::new();
        add(
            &mut scene,
            Mesh::plane(),
            Material { double_sided: true, ..Material::default() },
            Instance::default().euler([turn, 0.0, 0.0]),
        );
        scene
    });
    on_each_tier(|rig| {
        assert_alike(&rig.export(&front, &overhead(2.0), SIZE), &rig.export(&back, &overhead(2.0), SIZE))
    });
}

#[test]
fn fog_fades_linearly_into_the_background() {
    let mut scene = floor(Material { emissive: RED.into(), ..Material::default() });
    scene.environment.background = Vec4::new(0.0, 0.0, 1.0, 1.0);
    scene.environment.fog = Some(Fog { start: 40.0, end: 80.0 });
    on_each_tier(|rig| assert_color(middle(&rig.live(&scene, &overhead(2.0), SIZE)), [0.75, 0.0, 0.25]));
}

#[test]
fn exposure_multiplies_and_tone_maps_follow_their_curves() {
    let scene = floor(Material { emissive: Vec3::splat(0.25), ..Material::default() });
    for (tonemap, exposure, expected) in [
        (Tonemap::None, 2.0, 0.5),
        (Tonemap::None, 1e30, 1.0),
        (Tonemap::Neutral, 2.0, 0.46),
        (Tonemap::Neutral, 8.0, 0.96),
        (Tonemap::Reinhard, 4.0, 0.5),
        (Tonemap::Aces, 4.0, 0.673),
    ] {
        let camera = Camera { exposure, tonemap, ..overhead(2.0) };
        on_each_tier(|rig| assert_color(middle(&rig.live(&scene, &camera, [4, 4])), [expected; 3]));
    }
}

#[test]
fn samples_average_coverage_and_a_transparent_edge_keeps_its_colour() {
    let mut scene = dark();
    // The square covers the middle pixel and a quarter of each of its neighbours.
    add(&mut scene, Mesh::plane(), unlit(), Instance::default().scale([1.5, 1.0, 9.0]).tint(RED));
    on_each_tier(|rig| {
        scene.environment.background = Vec4::W;
        assert_color(rig.sampled(&scene, &overhead(1.0), [3, 1], 8).pixels[0], [0.25, 0.0, 0.0]);
        scene.environment.background = Vec4::new(0.0, 1.0, 0.0, 0.0);
        let [clear, edge, full] = rig.sampled(&scene, &overhead(1.0), [5, 1], 8).pixels[..3] else {
            unreachable!()
        };
        assert_eq!([clear, edge, full], [[0; 4], [255, 0, 0, 64], [255, 0, 0, 255]]);
    });
}
