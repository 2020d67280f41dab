//! 100,000 animated characters with shadows, seen from just above the crowd's edge.
//!
//! `cargo run --release --example crowd -- CHARACTER.glb OUT.png [FRAMES] [HEIGHT]`

use std::{collections::VecDeque, time::Instant};

use throng::{Gpu, prelude::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, output, rest @ ..] = &arguments[..] else {
        return Err("give a glTF file and a PNG file".into());
    };
    let number = |at: usize, usual: u32| rest.get(at).map_or(Ok(usual), |text| text.parse());
    let (frames, height) = (number(0, 120)?, number(1, 1080)?);

    let character = throng::load_model(file)?.standing()?;
    let (tall, animations) = (character.height(), character.animations().len().max(1) as u32);
    let mut scene = Scene::new();
    let ground = scene.add_model(Model::new(Mesh::plane(), Material::color([0.3, 0.26, 0.18]))?);
    scene.place(ground, Instance::default().size(4000.0 * tall))?;
    let rng = &mut fastrand::Rng::with_seed(1);
    let member = |n: u32| {
        let place = Vec3::new((n % 316) as f32 - 157.5, 0.0, -((n / 316) as f32)) * 2.0 * tall;
        Instance::at(place)
            .yaw(rng.f32() - 0.5)
            .animation(rng.u32(..animations))
            .phase(9.0 * rng.f32())
            .rate(0.8 + 0.4 * rng.f32())
    };
    let character = scene.add_model(character);
    scene.place(character, Instances::from_iter((0..100_000).map(member)))?;
    scene.environment.sun = Some(Sun { shadows: Shadows::Within(120.0 * tall), ..Sun::default() });

    let gpu = Gpu::open()?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Settings::default())?;
    let (mut view, target) = (View::new(), gpu.target([height * 16 / 9, height])?);
    let (mut in_flight, mut start) = (VecDeque::new(), Instant::now());
    // The first two frames build the levels and the pipelines, and are not timed.
    for frame in 0..frames + 2 {
        scene.time = f64::from(frame) / 60.0;
        let eye = DVec3::new(0.5 * scene.time, 3.0, 4.0) * f64::from(tall);
        let camera = Camera::looking_at(eye, eye + DVec3::new(0.1, -0.25, -1.0));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.render(&mut encoder, &scene, &camera, &mut view, &target)?;
        in_flight.push_back(gpu.queue.submit([encoder.finish()]));
        let left = usize::from(frame >= 2 && frame <= frames);
        in_flight.drain(..in_flight.len() - left).try_for_each(|submission| gpu.wait_for(submission))?;
        start = if frame < 2 { Instant::now() } else { start };
    }
    let stats = view.stats().unwrap_or_default();
    println!(
        "{:.2?} a frame; {} drawn, with {} triangles and {} in shadows",
        start.elapsed() / frames.max(1),
        stats.drawn,
        stats.triangles,
        stats.shadow_triangles
    );
    Ok(gpu.read(&target)?.save(output)?)
}
