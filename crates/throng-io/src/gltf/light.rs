//! `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec3};
use throng_scene::{Light, LightShape, Sun};

use super::{container::File, hierarchy::Hierarchy, schema::item};
use crate::error::{Result, Within};

/// glTF says nothing of shadows, which cost much for each light. Point and spot lights cast them if they are no more.
const MOST_SHADOWED: usize = 8;

/// The first directional light, and all the others.
pub fn read(file: &File, hierarchy: &Hierarchy, shown: &[usize]) -> Result<(Option<Sun>, Vec<Light>)> {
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
            rotation: Quat::from_rotation_arc(Vec3::Z, world.matrix3.z_axis.as_vec3().normalize_or(Vec3::Z)),
            color: source.color.map_or(Vec3::ONE, Vec3::from),
            range: source.range.filter(|&range| range != 0.0).unwrap_or(f32::INFINITY),
            ..Light::point(world.translation, source.intensity.unwrap_or(1.0))
        };
        light.validate().within(format_args!("light {index}"))?;
        lights.push(light);
    }
    let is_local = |light: &Light| light.shape != LightShape::Distant;
    let is_few = lights.iter().filter(|light| is_local(light)).count() <= MOST_SHADOWED;
    lights.iter_mut().for_each(|light| light.casts_shadows = is_few && is_local(light));
    let sun = lights.extract_if(.., |light| !is_local(light)).next().map(
        |Light { rotation, color, intensity, .. }| Sun {
            direction: rotation * Vec3::NEG_Z,
            color,
            intensity,
            ..Sun::default()
        },
    );
    Ok((sun, lights))
}
