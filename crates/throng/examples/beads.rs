//! Beads that each streak along their own ring: an export that samples the shutter, and a live frame.
//!
//! `cargo run --release --example beads -- EXPORT.png LIVE.png [SAMPLES]`

use throng::{Gpu, Headless, prelude::*};

const SIZE: [u32; 2] = [640, 360];
const RINGS: u8 = 9;
const BEADS: u8 = 7;

/// Each ring is tilted its own way, and the inner ones turn fastest.
fn ring(number: u8) -> (Quat, f32) {
    let number = f32::from(number);
    (Quat::from_rotation_z(2.4 * number) * Quat::from_rotation_x(0.5 + 0.1 * number), 1.0 + 0.3 * number)
}

fn beads_at(time: f64) -> Instances {
    let bead = |n: u8| {
        let (tilt, radius) = ring(n / BEADS);
        let angle = f32::from(n) * std::f32::consts::TAU / f32::from(BEADS) + time as f32 * 14.0 / radius;
        let color = ((Vec3::new(0.0, 2.1, 4.2) + radius * 2.5).map(f32::cos) * 0.5 + 0.5) * 2.0;
        Instance::at(tilt * Quat::from_rotation_y(angle) * Vec3::X * radius).size(0.22).tint(color)
    };
    (0..RINGS * BEADS).map(bead).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [export, live, rest @ ..] = &arguments[..] else { return Err("give two PNG files".into()) };
    let mut scene = Scene::new();
    scene.environment = Lighting::Studio.into();
    scene.environment.sun.iter_mut().for_each(|sun| sun.shadows = Shadows::Off);
    let positions = (0..96u8)
        .map(|n| Quat::from_rotation_y(f32::from(n) * std::f32::consts::TAU / 96.0) * Vec3::X)
        .collect();
    let wire = throng::MeshData {
        positions,
        lines: (0..96).map(|n| [n, (n + 1) % 96]).collect(),
        ..Default::default()
    };
    let wire = scene
        .add_model(Model::new(Mesh::new(wire)?, Material { line_width: 1.0, ..Material::color([0.22; 3]) })?);
    scene.place(
        wire,
        Instances::from_iter(
            (0..RINGS).map(ring).map(|(tilt, radius)| Instance::default().rotation(tilt).size(radius)),
        ),
    )?;
    let bead = scene.add_model(Mesh::sphere(16));
    let beads = scene.place(bead, beads_at(0.0))?;
    let camera = Camera::looking_at([0.0, 0.0, 9.5], [0.0; 3]);

    // The shutter is open for a twentieth of a second.
    let gpu = Gpu::open()?;
    let mut headless = Headless::on(gpu.clone(), Settings::default())?;
    headless.samples = rest.first().map_or(Ok(64), |text| text.parse())?;
    let stage = |scene: &mut Scene, share: f64| {
        Ok(scene.edit(beads)?.instances(beads_at((share - 0.5) / 20.0)).map(|_| camera)?)
    };
    headless.film(&mut scene, SIZE, stage)?.save(export)?;

    // A live view finds the motion by itself, and streaks are straight.
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Settings::default())?;
    let (mut view, target) = (View::new(), gpu.target(SIZE)?);
    for frame in -5..=0 {
        scene.edit(beads)?.instances(beads_at(f64::from(frame) / 20.0))?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.render(&mut encoder, &scene, &Camera { shutter: 1.0, ..camera }, &mut view, &target)?;
        gpu.queue.submit([encoder.finish()]);
    }
    Ok(gpu.read(&target)?.save(live)?)
}
