//! Draws the pictures of `docs/gallery.md`: `cargo run --release --example gallery docs/gallery [NAME…]`.

mod light;
mod surfaces;

use std::path::PathBuf;

use throng::{Error, Headless, Placing, SetId, prelude::*};

type Exhibit = Result<(Scene, Camera), Error>;

type Build = fn() -> Exhibit;

const EXHIBITS: [(&str, Build); 12] = [
    ("lights", light::lights),
    ("lamps", light::lamps),
    ("day", light::day),
    ("sunset", light::sunset),
    ("panorama", light::panorama),
    ("occlusion", light::occlusion),
    ("materials", surfaces::materials),
    ("blending", surfaces::blending),
    ("particles", surfaces::particles),
    ("lightmaps", surfaces::lightmaps),
    ("edges", surfaces::edges),
    ("hooks", surfaces::hooks),
];

fn main() -> Result<(), Error> {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().unwrap_or(".".into()));
    let wanted: Vec<String> = arguments.collect();
    let mut headless = Headless::new(Settings::default())?;
    for (name, build) in
        EXHIBITS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|own| own == name))
    {
        let (scene, camera) = build()?;
        headless.render(&scene, &camera, [512, 288])?.save(folder.join(name).with_extension("png"))?;
    }
    Ok(())
}

fn add(scene: &mut Scene, mesh: Mesh, material: Material, rows: impl Placing) -> Result<SetId, Error> {
    let model = scene.add_model(Model::new(mesh, material)?);
    Ok(scene.place(model, rows)?)
}

/// A grey floor.
fn stage(environment: impl Into<throng::Environment>, side: f32) -> Result<Scene, Error> {
    let mut scene = Scene::new();
    scene.environment = environment.into();
    add(&mut scene, Mesh::plane(), Material::color([0.45; 3]), Instance::default().size(side))?;
    Ok(scene)
}

fn hue(turns: f32) -> Vec3 {
    ((Vec3::new(0.0, 0.33, 0.67) + turns) * std::f32::consts::TAU).map(f32::cos) * 0.45 + 0.5
}

/// Rows at the points of a square lattice around the origin, each given its number.
fn lattice(side: u16, pitch: f32, row: impl Fn(Vec3, f32) -> Instance) -> Instances {
    let place = |n: u16| {
        (Vec3::new((n % side).into(), 0.0, (n / side).into())
            - Vec3::new(0.5, 0.0, 0.5) * f32::from(side - 1))
            * pitch
    };
    (0..side * side).map(|n| row(place(n), n.into())).collect()
}

/// Evenly spread from 0 to 1, for whole numbers.
fn chance(number: f32) -> f32 {
    (number * 0.618_034).fract()
}
