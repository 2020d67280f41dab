//! A wave of 12,400 pillars, as one set or as one set for each pillar.
//!
//! `cargo run --release --example pillars -- OUT.png [--set-each]`

use std::time::Instant;

use throng::{Gpu, prelude::*};

fn main() -> Result<(), throng::Error> {
    let output = std::env::args().nth(1).unwrap_or("pillars.png".into());
    let rows_per_set = if std::env::args().any(|word| word == "--set-each") { 1 } else { 12_400 };

    let mut scene = Scene::new();
    let ground = scene.add_model(Mesh::plane());
    scene.place(ground, Instance::default().size(80.0))?;
    let pillar = scene
        .add_model(Model::new(Mesh::cube().scaled([0.12, 1.6, 0.12])?, Material::color([0.85, 0.5, 0.15]))?);
    let spiral =
        |n: u16| Quat::from_rotation_y(f32::from(n) * 2.399_963) * Vec3::X * 0.11 * f32::from(n).sqrt();
    let mut positions: Vec<Vec3> = (0..12_400).map(spiral).collect();
    let sets = positions.chunks(rows_per_set).map(|rows| scene.place(pillar, Instances::at(rows)));
    let sets = sets.collect::<Result<Vec<_>, _>>()?;

    let gpu = Gpu::open()?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Settings::default())?;
    let (mut view, target) = (View::new(), gpu.target([640, 360])?);
    let camera = Camera::looking_at([0.0, 11.0, 23.0], [0.0, -1.0, 0.0]);
    for frame in 0..4u8 {
        positions
            .iter_mut()
            .for_each(|at| at.y = 0.6 * (1.1 * at.x.hypot(at.z) - f32::from(frame) / 30.0).sin());
        let start = Instant::now();
        for (&set, rows) in sets.iter().zip(positions.chunks(rows_per_set)) {
            scene.edit(set)?.positions(rows)?;
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.render(&mut encoder, &scene, &camera, &mut view, &target)?;
        println!("frame {frame}: {:.2?} of CPU for {} set(s)", start.elapsed(), sets.len());
        gpu.wait_for(gpu.queue.submit([encoder.finish()]))?;
    }
    Ok(gpu.read(&target)?.save(output)?)
}
