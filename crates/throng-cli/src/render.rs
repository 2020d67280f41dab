//! `throng render`.

use std::path::Path;

use throng::{
    Camera, Document, Edges, Environment, FileCamera, Headless, Light, LightShape, Lod, Picture, Scene,
    Settings, Shadows, Sky,
};

use crate::{
    Outcome,
    options::{Look, Render},
};

pub const DEFAULT_SIZE: [u32; 2] = [1920, 1080];
/// Files give their lights in lux and candela, in watts or in no unit at all. These irradiances are exposed well.
const IRRADIANCES: [f32; 2] = [1.0, 5.0];

pub fn run(options: &Render) -> Outcome {
    Picture::check_destination(&options.output)?;
    let mut document = crate::load(&options.input)?;
    let in_file = |cause: &dyn std::fmt::Display| format!("{}: {cause}", options.input.display());
    let is_empty = |model: &throng::Model| model.bounds().is_empty();
    if document.scene.sets().all(|(_, set, model)| set.is_empty() || is_empty(model)) {
        eprintln!("warning: {}", in_file(&"there is nothing to draw"));
    }
    expose(&mut document.scene);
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

/// Scales all lights alike, so that the sun, or else the brightest of the others, is exposed well.
fn expose(scene: &mut Scene) {
    let sun = scene.environment.sun.map(|sun| sun.intensity).filter(|&intensity| intensity > 0.0);
    let of_others = || {
        let bounds = scene.bounds();
        // A light among the instances is taken to shine on those about this far away.
        let near = bounds.half().length() / (2.0 + scene.environment.lights.len() as f64).sqrt();
        let irradiance = |light: &Light| match light.shape {
            LightShape::Distant => light.intensity,
            _ => {
                light.intensity
                    / (bounds.distance_to(light.position).max(near) as f32).min(light.range / 3.0).powi(2)
            }
        };
        scene.environment.lights.iter().map(irradiance).fold(0.0, f32::max)
    };
    let brightest = sun.unwrap_or_else(of_others);
    let factor = Some(brightest.clamp(IRRADIANCES[0], IRRADIANCES[1]) / brightest)
        .filter(|factor| factor.is_normal())
        .unwrap_or(1.0);
    let Environment { sun, lights, .. } = &mut scene.environment;
    sun.iter_mut().for_each(|sun| sun.intensity *= factor);
    lights.iter_mut().for_each(|light| light.intensity *= factor);
}

/// Changes the scene's light and ink as the options say.
fn restyle(scene: &mut Scene, look: &Look) -> Result<(), throng::Error> {
    let environment = &mut scene.environment;
    if let Some(lighting) = look.lighting {
        *environment = Environment { fog: environment.fog, ..lighting.into() };
    }
    if let Some(path) = &look.sky {
        (environment.sun, environment.sky) = (None, Some(Sky::from(throng::load_panorama(path)?)));
    }
    if let Some(background) = look.background {
        environment.background = background;
        environment.sky.iter_mut().for_each(|sky| sky.is_visible = false);
    }
    if let (Some(sun), Some(distance)) = (&mut environment.sun, look.shadow_distance) {
        sun.shadows = if distance > 0.0 { Shadows::Within(distance) } else { Shadows::Off };
    }
    environment.ambient_occlusion = look.occlusion.filter(|&metres| metres > 0.0);
    if let Some(width) = look.edges {
        for set in scene.sets().map(|(id, ..)| id).collect::<Vec<_>>() {
            scene.edit(set)?.edges(Edges { width, ..Edges::default() })?;
        }
    }
    Ok(())
}

pub fn draw(
    scene: &mut Scene,
    camera: Camera,
    size: [u32; 2],
    look: &Look,
) -> Result<Picture, throng::Error> {
    restyle(scene, look)?;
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
