//! Measures how near a live view comes to an export of 64 samples.

use std::{error::Error, path::PathBuf};

use clap::Parser;
use serde_json::json;
use throng::{AntiAliasing, Gpu, Headless, Picture, prelude::*};
use throng_bench::{Likeness, Stage};

/// Prints the mean FLIP without anti-aliasing, after a second of the scene's motion, after a second's rest from that,
/// and after a second in a view that has never moved
#[derive(Debug, Parser)]
struct Options {
    /// A benchmark scene
    scene: PathBuf,
    /// Save those four pictures above the export
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Draw only the finest level of detail
    #[arg(long)]
    no_lod: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let (mut stage, gpu) = (Stage::load(&options.scene)?, Gpu::open()?);
    let lod = if options.no_lod { throng::Lod::Finest } else { throng::Lod::default() };
    let settings = Settings { lod, ..Settings::default() };
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
    let target = gpu.target(stage.size)?;
    let mut play = |view: &mut View, frames: &[u8]| -> Result<Picture, throng::Error> {
        for (at, &frame) in frames.iter().enumerate() {
            let time = f64::from(frame) / 60.0;
            for wave in stage.waves.iter_mut().filter(|_| !frames[..at].contains(&frame)) {
                wave.advance(time);
                stage.scene.edit(wave.set)?.positions(&wave.positions)?;
            }
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            renderer.render(&mut encoder, &stage.scene, &stage.camera(time), view, &target)?;
            gpu.wait_for(gpu.queue.submit([encoder.finish()]))?;
        }
        gpu.read(&target)
    };
    let (view, second) = (&mut View::new(), Vec::from_iter(1..=60));
    let live = [
        play(&mut View::with(AntiAliasing::Off), &[60])?,
        play(view, &second)?,
        play(view, &[60; 60])?,
        play(&mut View::new(), &[60; 60])?,
    ];
    let mut headless = Headless::on(gpu.clone(), settings)?;
    headless.samples = 64;
    let export = headless.render(&stage.scene, &stage.camera(1.0), stage.size)?;
    let [off, moving, resting, still] =
        live.each_ref().map(|picture| Likeness::of(picture, &export, Vec3::ZERO).flip);
    println!(
        "{}",
        json!({"scene": options.scene, "off": off, "moving": moving, "resting": resting, "still": still})
    );
    if let Some(path) = options.png {
        let pixels = live.into_iter().chain([export]).flat_map(|picture| picture.pixels).collect();
        Picture { size: [stage.size[0], 5 * stage.size[1]], pixels }.save(path)?;
    }
    Ok(())
}
