//! A million oaks with rocks, bushes and grass. The camera flies in through the wind, picks a tree and fells it.
//!
//! `cargo run --release --example forest -- MODELS OUT_FOLDER [FRAMES] [HEIGHT]`
//!
//! MODELS holds Quaternius's free nature models: `packed/oak_1.glb` to `oak_5.glb`, `packed/rock_1.glb`, `rock_2.glb`
//! and `bush.glb`, `Grass.glb` and `TreeStump.glb`.

use std::{error::Error, path::Path};

use throng::{Dissolve, Gpu, Outline, Region, prelude::*};

fn plant(models: &Path) -> Result<(Scene, throng::SetId), throng::Error> {
    let variants = |name: &str, count: u8| {
        throng::load_variants((1..=count).map(|n| models.join(format!("packed/{name}_{n}.glb"))))
    };
    let single = |name: &str| throng::load_model(models.join(name));
    let mut scene = Scene::new();
    let ground = scene.add_model(Model::new(
        Mesh::plane(),
        Material { roughness: 1.0, ..Material::color([0.09, 0.13, 0.03]) },
    )?);
    scene.place(ground, Instance::default().size(7000.0))?;

    let oak = scene.add_model(variants("oak", 5)?.with_state("stump", single("TreeStump.glb")?, 0.8)?);
    let oaks = scene.add_field(oak)?;
    let wood = Scatter::over([7000.0; 2]).count(1_000_000).spacing(4.0).size(0.8..=1.5);
    scene.insert_all(oaks, wood.tint([0.75, 0.85, 0.7], [1.5, 1.1, 0.8]))?;
    scene.edit(oaks)?.dissolve(Dissolve { near: Some([0.5, 2.5]), ..Dissolve::default() })?;

    // The undergrowth is only along the camera's way, and fades with distance.
    let grass = single("Grass.glb")?.with_pliancy(3.0)?;
    for (model, density, reach, seed) in [
        (variants("rock", 2)?, 0.006, 300.0, 1),
        (single("packed/bush.glb")?, 0.015, 300.0, 2),
        (grass, 2.0, 50.0, 3),
    ] {
        let model = scene.add_model(model);
        let set =
            scene.place(model, Scatter::over([600.0; 2]).density(density).size(0.3..=0.7).seed(seed))?;
        scene.edit(set)?.dissolve(Dissolve { far: Some([0.7 * reach, reach]), ..Dissolve::default() })?;
    }
    scene.environment.sun = Some(Sun { shadows: Shadows::Within(400.0), intensity: 4.0, ..Sun::default() });
    scene.environment.fog = Some(Fog { start: 100.0, end: 3500.0 });
    scene.environment.highlight.outline = Some(Outline { color: Vec3::ONE, width: 2 });
    Ok((scene, oaks))
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [models, output, rest @ ..] = &arguments[..] else { return Err("give MODELS and OUT_FOLDER".into()) };
    let number = |at: usize, default: u32| rest.get(at).map_or(Ok(default), |text| text.parse());
    let (frames, height) = (number(0, 300)?.max(6), number(1, 1080)?);
    let (mut scene, oaks) = plant(Path::new(models))?;

    let gpu = Gpu::open()?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Settings::default())?;
    let (mut view, target) = (View::new(), gpu.target([height * 16 / 9, height])?);
    let mut chosen = None;
    for frame in 0..frames {
        // Down from above the crowns to among the trunks, in the first half of five seconds.
        let share = f64::from(frame) / f64::from(frames);
        let left = (1.0 - 2.0 * share).max(0.0).powi(2);
        let eye = DVec3::new(0.0, 2.5 + 90.0 * left * left, 250.0 * left);
        let camera = Camera::looking_at(eye, eye + DVec3::new(0.0, -0.14 - 0.13 * left, -1.0));
        scene.environment.wind = Some(Wind { strength: 2.0, time: 5.0 * share, ..Wind::default() });

        let pick = (frame == frames.div_ceil(2))
            .then(|| view.pick(Region::Circle([height * 8 / 9, height / 3], height as f32 / 5.0)));
        if let Some(tree) = chosen.filter(|_| frame == frames * 5 / 6) {
            scene.clear_highlights();
            scene.set_state(tree, "stump")?;
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.render(&mut encoder, &scene, &camera, &mut view, &target)?;
        gpu.queue.submit([encoder.finish()]);
        gpu.read(&target)?.save(Path::new(output).join(format!("forest_{frame:03}.png")))?;

        if let Some(picked) = pick.and_then(|pick| pick.ready()) {
            let trees = picked.hits(&scene).into_iter().filter(|hit| hit.id.set() == oaks);
            let tree = trees.min_by(|a, b| a.depth.total_cmp(&b.depth)).ok_or("no tree was picked")?;
            println!("felling the oak at {:.1}", tree.position);
            scene.highlight(tree.id, true)?;
            chosen = Some(tree.id);
        }
    }
    Ok(())
}
