// What a host's own shaders call to receive the sun's shadows.

import package::bindings::frame;
import package::shadows::sun_visibility;

/// The share of the sun's light that reaches a point of the world, on a surface with this unit normal.
fn throng_sunlight(position: vec3f, normal: vec3f) -> f32 {
    return throng_sunlight_from_camera(position - frame.eye, normal);
}

/// The same for a point given by its offset from the camera, which stays precise far from the origin.
fn throng_sunlight_from_camera(offset: vec3f, normal: vec3f) -> f32 {
    return sun_visibility(offset, normal, normal, 0.0);
}
