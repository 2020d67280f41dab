// glTF's metallic-roughness model (specification, appendix B) under a sun and a two-colour sky.

import package::bindings::frame;
import package::maths::normalize_or;
import package::shadows::sun_visibility;
import package::surface::Surface;

const PI: f32 = 3.14159265;
const DIELECTRIC_REFLECTANCE: f32 = 0.04;
/// A point-like sun would make no highlight at all on a perfect mirror.
const LEAST_ROUGHNESS: f32 = 0.05;

fn head_on_reflectance(surface: Surface) -> vec3f {
    return mix(vec3f(DIELECTRIC_REFLECTANCE), surface.color, surface.metallic);
}

/// Radiance towards the eye for unit irradiance from a direction above the surface.
fn reflected(surface: Surface, to_light: vec3f) -> vec3f {
    let halfway = normalize_or(to_light + surface.to_eye, surface.normal);
    let n_l = saturate(dot(surface.normal, to_light));
    let n_v = clamp(abs(dot(surface.normal, surface.to_eye)), 1e-4, 1.0);
    let n_h = saturate(dot(surface.normal, halfway));
    let roughness = max(surface.roughness, LEAST_ROUGHNESS);
    let a2 = roughness * roughness * roughness * roughness;
    let lobe = (1.0 - n_h * n_h) + n_h * n_h * a2;
    let distribution = a2 / (PI * lobe * lobe);
    let masking = 0.5 / (n_l * sqrt(mix(n_v * n_v, 1.0, a2)) + n_v * sqrt(mix(n_l * n_l, 1.0, a2)));
    let away = 1.0 - saturate(dot(surface.to_eye, halfway));
    let grazing = away * away * away * away * away;
    let diffuse = surface.color * ((1.0 - surface.metallic) * (1.0 - mix(DIELECTRIC_REFLECTANCE, 1.0, grazing)) / PI);
    return (diffuse + mix(head_on_reflectance(surface), vec3f(1.0), grazing) * (distribution * masking)) * n_l;
}

/// The sky blends into the ground over a band that is `softness` wide on each side of the horizon.
fn surroundings(direction: vec3f, softness: f32) -> vec3f {
    return mix(frame.ground, frame.sky, saturate(0.5 + 0.5 * direction.y / softness));
}

/// What is not mirrored is scattered, so a white surface under an even sky is exactly as bright as the sky.
fn ambient(surface: Surface) -> vec3f {
    let away = 1.0 - saturate(abs(dot(surface.normal, surface.to_eye)));
    let grazing = away * away * away * away * away * (1.0 - surface.roughness);
    let spread = surface.roughness * surface.roughness;
    let bounce = mix(reflect(-surface.to_eye, surface.normal), surface.normal, spread);
    let mirrored = mix(head_on_reflectance(surface), vec3f(1.0), grazing);
    let scattered = surface.color * ((1.0 - surface.metallic) * (1.0 - mix(DIELECTRIC_REFLECTANCE, 1.0, grazing)));
    return scattered * surroundings(surface.normal, 1.0)
        + mirrored * surroundings(bounce, mix(0.15, 1.0, surface.roughness));
}

/// The sun's light on one side of a surface: 1 for the side that is seen, −1 for the other.
fn sunlight(surface: Surface, side: f32) -> vec3f {
    @if(SHADOWS) {
        if surface.receives_shadows {
            let lift = surface.slack / max(abs(dot(surface.rounded, frame.to_sun)), 0.3);
            return frame.sun * sun_visibility(surface.position, surface.rounded * side, surface.face * side, lift);
        }
    }
    return frame.sun;
}

fn radiance_of(surface: Surface) -> vec3f {
    let away = 1.0 - saturate(abs(dot(surface.normal, surface.to_eye)));
    let rim = frame.highlight_rim * (away * away * f32(surface.is_highlighted));
    if surface.is_unlit {
        return surface.color + rim;
    }
    let radiance = surface.emissive + rim + ambient(surface) * surface.occlusion;
    let facing = dot(surface.normal, frame.to_sun);
    if !(facing > 0.0 || facing * surface.translucency < 0.0) {
        return radiance;
    }
    var passed_on = surface.color * ((1.0 - surface.metallic) * surface.translucency * -facing / PI);
    if facing > 0.0 {
        passed_on = reflected(surface, frame.to_sun);
    }
    return radiance + sunlight(surface, sign(facing)) * passed_on;
}
