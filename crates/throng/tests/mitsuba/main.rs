//! Traced light against Mitsuba's, whose means `render.py` makes. Not part of the usual run: with few enough samples
//! for that, noise alone would exceed the tolerance.

#[expect(dead_code, reason = "the picture tests use the rest")]
#[path = "../pictures/scenes.rs"]
mod scenes;

use std::collections::BTreeMap;

use scenes::{add, dark};
use serde::Deserialize;
use throng::{Headless, Tier, Tracing, prelude::*};

#[derive(Deserialize)]
struct Reference {
    sky: [f32; 3],
    things: Vec<Thing>,
}

#[derive(Deserialize)]
struct Thing {
    shape: String,
    position: [f32; 3],
    scale: [f32; 3],
    /// Degrees, about one axis.
    turn: [f32; 3],
    color: [f32; 3],
    #[serde(default)]
    emissive: [f32; 3],
    #[serde(default)]
    metallic: f32,
    roughness: Option<f32>,
}

impl Reference {
    /// Things that look alike are instances of one set.
    fn scene(&self) -> Scene {
        let mut scene = dark();
        (scene.environment.ambient, scene.environment.background) =
            (Ambient::uniform(self.sky), Vec3::from(self.sky).extend(1.0));
        let mut sets = BTreeMap::new();
        for thing in &self.things {
            let Thing { metallic, emissive, .. } = *thing;
            let material = Material {
                metallic,
                roughness: thing.roughness.unwrap_or(1.0),
                emissive: emissive.into(),
                ..Material::color(thing.color)
            };
            let turn = Quat::from_scaled_axis(Vec3::from(thing.turn.map(f32::to_radians)));
            let set = sets.entry((&thing.shape[..], material.id())).or_insert((material, Vec::new()));
            set.1.push(Instance::at(thing.position).rotation(turn).scale(thing.scale));
        }
        for ((shape, _), (material, rows)) in sets {
            let mesh = match shape {
                "plane" => Mesh::plane(),
                "cube" => Mesh::cube(),
                _ => Mesh::sphere(96),
            };
            add(&mut scene, mesh, material, rows);
        }
        scene
    }
}

#[test]
fn three_scenes_agree_in_every_region() {
    let scenes: BTreeMap<String, Reference> = serde_json::from_str(include_str!("scenes.json")).unwrap();
    let means: BTreeMap<String, Vec<[f32; 3]>> = serde_json::from_str(include_str!("means.json")).unwrap();
    assert_eq!(scenes.len(), 3);
    let lens = Projection::Perspective { fov_y: 36f32.to_radians(), near: 0.01, far: 100.0 };
    let camera = Camera::looking_at([0.0, 1.0, 3.4], [0.0, 0.9, 0.0])
        .with_projection(lens)
        .with_tonemap(Tonemap::None);
    let mut headless = Headless::new(Settings { tier: Some(Tier::Portable), ..Settings::default() }).unwrap();
    (headless.samples, headless.tracing) = (256, Some(Tracing { bounces: 4, ..Tracing::default() }));
    for (name, reference) in scenes {
        let pixels = headless.layers(&mut reference.scene(), [96; 2], |_, _| Ok(camera)).unwrap().pixels;
        for region in 0..16 {
            let own = (0..576).map(|n| &pixels[(region / 4 * 24 + n / 24) * 96 + region % 4 * 24 + n % 24]);
            let found = own.map(|pixel| pixel.color.truncate()).sum::<Vec3>() / 576.0;
            let expected = Vec3::from(means[&name][region]);
            assert!(
                (found / expected).abs_diff_eq(Vec3::ONE, 0.03),
                "{name}, region {region}: {found}, not {expected}"
            );
        }
    }
}
