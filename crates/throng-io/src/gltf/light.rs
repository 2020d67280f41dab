//! `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;
use throng_scene::{Light, LightShape, Sun};

use super::{container::File, hierarchy::Hierarchy, schema::item};
use crate::{
    error::{Result, Within},
    timeline::aim_of,
};

/// glTF says nothing of shadows, which cost much for each light. Point and spot lights cast them if they are no more.
const MOST_SHADOWED: usize = 8;

/// Each with its node.
pub struct Lights {
    /// The first directional light.
    pub sun: Option<(Sun, usize)>,
    pub others: Vec<(Light, usize)>,
}

pub fn read(file: &File, hierarchy: &Hierarchy, shown: &[usize]) -> Result<Lights> {
    let mut lights = Vec::new();
    for &node in shown {
        let Some(index) = file.root.nodes[node].extensions.light.as_ref().map(|light| light.light) else {
            continue;
        };
        let (source, world) =
            (item(&file.root.extensions.punctual.lights, index, "light")?, hierarchy.world[node]);
        // Exporters round a right angle up, and write 0 for no range.
        let outer = source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).min(2.0 * FRAC_PI_4);
        let shape = match source.kind.as_str() {
            "directional" => LightShape::Distant,
            "point" => LightShape::Point,
            "spot" => LightShape::Spot { inner: source.spot.inner_cone_angle.min(outer), outer },
            other => {
                file.warn(format!("lights of the type {other:?} are left out"));
                continue;
            }
        };
        let light = Light {
            shape,
            rotation: aim_of(world),
            color: source.color.map_or(Vec3::ONE, Vec3::from),
            range: source.range.filter(|&range| range != 0.0).unwrap_or(f32::INFINITY),
            ..Light::point(world.translation, source.intensity.unwrap_or(1.0))
        };
        light.validate().within(format_args!("light {index}"))?;
        lights.push((light, node));
    }
    let is_local = |light: &Light| light.shape != LightShape::Distant;
    let is_few = lights.iter().filter(|(light, _)| is_local(light)).count() <= MOST_SHADOWED;
    lights.iter_mut().for_each(|(light, _)| light.casts_shadows = is_few && is_local(light));
    let sun = lights.extract_if(.., |(light, _)| !is_local(light)).next().map(|(light, node)| {
        let Light { rotation, color, intensity, .. } = light;
        (Sun { direction: rotation * Vec3::NEG_Z, color, intensity, ..Sun::default() }, node)
    });
    Ok(Lights { sun, others: lights })
}
