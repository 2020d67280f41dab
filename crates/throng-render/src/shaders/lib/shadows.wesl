// Looks up the sun's cascades.

import package::bindings::frame;
import package::host::{CAMERA, CASCADES};
import package::vertices::to_clip;

var<storage> shadow_depths: array<f32>;
var shadow_map: texture_depth_2d;

fn caster_depth(texel: vec2u) -> f32 {
    var depth = 0.0;
    @if(COMPUTE) { depth = shadow_depths[texel.y * frame.shadow_side + texel.x]; }
    @if(HARDWARE || SHARED) { depth = max(depth, textureLoad(shadow_map, texel, 0)); }
    return depth;
}

/// The lit share of a 3×3-texel square around a point.
fn cascade_light(cascade: u32, position: vec3f, rounded: vec3f, face: vec3f) -> f32 {
    let view = CAMERA + 1u + cascade;
    let size = frame.lenses[view].size;
    let texel_metres = 1.0 / frame.lenses[view].pixels_per_metre;
    let clip = to_clip(view, position + (rounded + frame.to_sun * 0.75) * texel_metres);
    let at = (clip.xy * vec2f(0.5, -0.5) + 0.5) * size - 0.5;
    if !(all(at >= vec2f(1.0)) && all(at < size - 2.0)) {
        return 1.0;
    }
    // Where the triangle rises towards the sun, each tap is compared with its plane, not with the point.
    let m = frame.lenses[view].clip_from_world;
    let tilt = (mat3x4f(m[0], m[1], m[2]) * face).xy * vec2f(-0.5, 0.5) * size * texel_metres;
    let slope = clamp(tilt / max(dot(face, frame.to_sun), 0.05), vec2f(-8.0), vec2f(8.0));
    let rise = slope * (texel_metres * frame.lenses[view].depth_per_metre);

    let part = fract(at);
    let corner = frame.lenses[view].corner + vec2u(at) - 1u;
    let across = vec4f(1.0 - part.x, 1.0, 1.0, part.x);
    let rise_across = (vec4f(-1.0, 0.0, 1.0, 2.0) - part.x) * rise.x;
    var lit = 0.0;
    for (var y = 0u; y < 4u; y++) {
        let row = corner + vec2u(0u, y);
        let casters = vec4f(
            caster_depth(row),
            caster_depth(row + vec2u(1u, 0u)),
            caster_depth(row + vec2u(2u, 0u)),
            caster_depth(row + vec2u(3u, 0u)),
        );
        let receiver = max(clip.z, 0.0) + max(rise_across + (f32(y) - 1.0 - part.y) * rise.y, vec4f());
        let weight = select(select(1.0, part.y, y == 3u), 1.0 - part.y, y == 0u);
        lit += weight * dot(across, step(casters, receiver));
    }
    return lit / 9.0;
}

/// The share of the sun's light that reaches a point, given its smooth normal and its triangle's.
/// Casters within `lift` metres do not count. Each cascade fades into the next, the last into none.
fn sun_visibility(position: vec3f, rounded: vec3f, face: vec3f, lift: f32) -> f32 {
    let distance = dot(position, frame.forward);
    var cascade = u32(dot(step(frame.cascade_ends, vec4f(distance)), vec4f(1.0)));
    var lit = 0.0;
    var left = 1.0;
    for (; cascade < CASCADES && left > 0.0; cascade++) {
        let end = frame.cascade_ends[cascade];
        let share = left * saturate((end - distance) / (end - frame.cascade_fades[cascade]));
        lit += share * cascade_light(cascade, position + frame.to_sun * lift, rounded, face);
        left -= share;
    }
    return lit + left;
}
