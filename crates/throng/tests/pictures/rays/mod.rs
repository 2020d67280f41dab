//! Traced exports and live views. Rays are the same on every tier, so most of these take one.

mod features;
mod live;
mod reference;
mod traversal;
mod world;

use throng::{Picture, Sample, Tracing, prelude::*, wgpu};

use crate::{rig::*, scenes::*};

pub fn bouncing(bounces: u32) -> Tracing {
    Tracing { bounces, ..Tracing::default() }
}

fn with_one_rig<T>(test: impl FnOnce(&mut Rig) -> T) -> T {
    with_rig(tiers()[0], test)
}

pub fn traced(
    rig: &mut Rig,
    scene: &Scene,
    camera: &Camera,
    size: [u32; 2],
    samples: u32,
    tracing: Tracing,
) -> Picture {
    let target = rig.gpu.target(size).unwrap();
    rig.export_into(&target, scene, camera, Sample::all(samples).map(|sample| sample.traced(tracing)));
    rig.gpu.read(&target).unwrap()
}

/// A square picture in linear light, with no limit on its brightness. Its side is a multiple of 16.
fn radiances(
    rig: &mut Rig,
    scene: &Scene,
    camera: &Camera,
    side: u32,
    samples: u32,
    tracing: Tracing,
) -> Vec<Vec3> {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
    let target = rig.gpu.texture([side; 2], wgpu::TextureFormat::Rgba32Float, usage).unwrap();
    let samples = Sample::all(samples).map(|sample| sample.traced(tracing));
    rig.export_into(&target, scene, &camera.with_tonemap(Tonemap::None), samples);
    rig.floats(&target).chunks(4).map(Vec3::from_slice).collect()
}

fn mean(values: impl IntoIterator<Item = Vec3>) -> Vec3 {
    let sum: Vec4 = values.into_iter().map(|value| value.extend(1.0)).sum();
    sum.truncate() / sum.w
}

fn mirror() -> Material {
    Material { metallic: 1.0, roughness: 0.0, ..Material::default() }
}

/// White ground with no light, seen from above through an [`overhead`] camera of 8 m in [`SIZE`].
fn ground() -> Scene {
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), Material::default(), Instance::default().size(40.0));
    scene
}

/// The mean linear colour of the 3×3 pixels at a point of its plan.
fn at(picture: &Picture, [x, z]: [f32; 2]) -> Vec3 {
    mean(
        (0..9).map(|n| {
            linear(pixel(picture, (47.0 + 8.0 * x) as u32 + n % 3, (31.0 + 8.0 * z) as u32 + n / 3))
        }),
    )
}

/// A sun that puts shadows 3 m along z for each metre of height.
fn low_sun(scene: &mut Scene) {
    scene.environment.sun = Some(Sun {
        direction: Vec3::new(0.0, -1.0, 3.0),
        color: Vec3::ONE,
        intensity: 4.0,
        shadows: Shadows::Within(60.0),
    });
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, tolerance), "{found}, not {expected}");
}
