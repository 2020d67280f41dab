//! `throng render`.

use std::path::Path;

use throng::{Camera, Document, FileCamera, Headless, Lod, Picture, Scene, Settings, Shadows};

use crate::{
    Outcome,
    options::{Look, Render},
};

pub const DEFAULT_SIZE: [u32; 2] = [1920, 1080];
/// Files give their sun in lux, in watts or in no unit at all. This range is exposed well.
const SUN_INTENSITIES: [f32; 2] = [1.0, 5.0];

pub fn run(options: &Render) -> Outcome {
    Picture::check_destination(&options.output)?;
    let mut document = crate::load(&options.input)?;
    let in_file = |cause: &dyn std::fmt::Display| format!("{}: {cause}", options.input.display());
    if document.scene.triangle_count() == 0 {
        eprintln!("warning: {}", in_file(&"there are no triangles to draw"));
    }
    if let Some(sun) = document.scene.environment.sun.as_mut().filter(|sun| sun.intensity > 0.0) {
        sun.intensity = sun.intensity.clamp(SUN_INTENSITIES[0], SUN_INTENSITIES[1]);
    }
    let chosen = choose_camera(&document, options.camera.as_deref()).map_err(|cause| in_file(&cause))?;
    let size = options
        .look
        .size
        .unwrap_or(chosen.and_then(|camera| camera.aspect).map_or(DEFAULT_SIZE, size_of_aspect));
    let camera = match chosen {
        Some(camera) => camera.at(options.time),
        None => Camera::framing(&document.scene.bounds(), f64::from(size[0]) / f64::from(size[1])),
    };
    let picture = draw(&mut document.scene, camera, size, &options.look).map_err(|cause| in_file(&cause))?;
    save(&picture, &options.output)
}

pub fn draw(
    scene: &mut Scene,
    camera: Camera,
    size: [u32; 2],
    look: &Look,
) -> Result<Picture, throng::Error> {
    scene.environment.background = look.background.unwrap_or(scene.environment.background);
    if let (Some(sun), Some(distance)) = (&mut scene.environment.sun, look.shadow_distance) {
        sun.shadows = if distance > 0.0 { Shadows::Within(distance) } else { Shadows::Off };
    }
    let camera = Camera {
        exposure: camera.exposure * look.exposure,
        tonemap: look.tonemap.unwrap_or(camera.tonemap),
        ..camera
    };
    let lod = if look.no_lod { Lod::Finest } else { look.lod.unwrap_or_default() };
    let mut headless =
        Headless::new(Settings { tier: look.tier, culling: !look.no_cull, lod, ..Settings::default() })?;
    headless.samples = look.samples;
    headless.render(scene, &camera, size)
}

pub fn save(picture: &Picture, path: &Path) -> Outcome {
    picture.save(path)?;
    eprintln!("wrote {} ({}×{})", path.display(), picture.size[0], picture.size[1]);
    Ok(())
}

/// `None` stands for a camera that frames the scene.
fn choose_camera<'a>(document: &'a Document, wanted: Option<&str>) -> Result<Option<&'a FileCamera>, String> {
    let cameras = &document.cameras;
    let Some(wanted) = wanted else { return Ok(cameras.first()) };
    let named = cameras.iter().find(|camera| camera.names.iter().any(|name| name == wanted));
    match named.or_else(|| cameras.get(wanted.parse::<usize>().ok()?)) {
        None if wanted != "auto" => {
            Err(format!("there is no camera {wanted:?}; `throng info` lists the file's {}", cameras.len()))
        }
        found => Ok(found),
    }
}

/// The largest picture of this shape within the default one, turned upright if need be.
fn size_of_aspect(aspect: f32) -> [u32; 2] {
    let [long, short] = DEFAULT_SIZE.map(|side| side as f32);
    let [width, height] = if aspect >= 1.0 { [long, short] } else { [short, long] };
    [width.min(height * aspect), height.min(width / aspect)].map(|side| (side.round() as u32).max(1))
}
