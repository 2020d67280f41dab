// Looks up the sun's cascades and the lights' tiles.

import package::bindings::frame;
import package::host::{CAMERA, CASCADES, LIGHT_NEAR_LOG2, Light};
import package::maths::{greatest, has, pixel_from_ndc};
import package::vertices::to_clip;

var<storage> shadow_depths: array<f32>;
var shadow_map: texture_depth_2d;
var light_shadows: texture_2d<f32>;

/// From the maps that the rasterisers draw into.
fn drawn_depth(texel: vec2u) -> f32 {
    var depth = 0.0;
    @if(SHADOWS && COMPUTE) { depth = shadow_depths[texel.y * frame.shadow_side + texel.x]; }
    @if(SHADOWS && (HARDWARE || SHARED)) { depth = max(depth, textureLoad(shadow_map, texel, 0)); }
    return depth;
}

fn caster_depth(is_sun: bool, texel: vec2u) -> f32 {
    @if(LIGHT_SHADOWS) {
        if !is_sun {
            return textureLoad(light_shadows, texel, 0).x;
        }
    }
    return drawn_depth(texel);
}

/// The lit share of a 3×3-texel square around a place in a map. Where the receiver's depth rises towards the light,
/// each tap is compared with its plane, not with the point.
fn filtered(is_sun: bool, origin: vec2u, at: vec2f, depth: f32, rise: vec2f) -> f32 {
    let part = fract(at);
    let corner = origin + vec2u(at) - 1u;
    let across = vec4f(1.0 - part.x, 1.0, 1.0, part.x);
    let rise_across = (vec4f(-1.0, 0.0, 1.0, 2.0) - part.x) * rise.x;
    var lit = 0.0;
    for (var y = 0u; y < 4u; y++) {
        let row = corner + vec2u(0u, y);
        let casters = vec4f(
            caster_depth(is_sun, row),
            caster_depth(is_sun, row + vec2u(1u, 0u)),
            caster_depth(is_sun, row + vec2u(2u, 0u)),
            caster_depth(is_sun, row + vec2u(3u, 0u)),
        );
        let receiver = depth + max(rise_across + (f32(y) - 1.0 - part.y) * rise.y, vec4f());
        let weight = select(select(1.0, part.y, y == 3u), 1.0 - part.y, y == 0u);
        lit += weight * dot(across, step(casters, receiver));
    }
    return lit / 9.0;
}

/// How far towards a light a point must go to leave a surface within which it lies by `slack`.
fn lift_towards(to_light: vec3f, rounded: vec3f, slack: f32) -> f32 {
    return slack / max(abs(dot(rounded, to_light)), 0.3);
}

fn tile_corner(tile: u32) -> vec2u {
    return vec2u(tile % frame.tiles_across, tile / frame.tiles_across) * frame.tile_side;
}

/// From a light's right, up and forward to those of a face of its cube, as `plan/lights.rs` turns them.
fn on_face(own: vec3f, face: u32) -> vec3f {
    return select(select(own, own.zxy, face < 4u), own.yzx, face < 2u) * select(vec3f(1.0), vec3f(1.0, -1.0, -1.0), has(face, 1u));
}

fn light_visibility(light: Light, position: vec3f, rounded: vec3f, face_normal: vec3f) -> f32 {
    let axes = mat3x3f(light.right, cross(light.right, light.forward), light.forward);
    let side = f32(frame.tile_side);
    let texel_share = 2.0 * light.spread / side;
    let offset = position - light.position;
    let own = (offset * (1.0 - 0.75 * texel_share) + rounded * (texel_share * length(offset))) * axes;
    let longest = abs(own) == vec3f(greatest(abs(own)));
    let axis = select(select(select(1u, 0u, longest.x), 2u, longest.z), 2u, light.has_one_face != 0u);
    let face = 2u * axis + u32(own[axis] < 0.0);
    let point = on_face(own, face);
    let at = pixel_from_ndc(point.xy / (point.z * light.spread), vec2f(side)) - 0.5;
    if !(has(light.faces, 1u << face) && all(at >= vec2f(1.0)) && all(at < vec2f(side - 2.0))) {
        return 1.0;
    }
    let depth = 1.0 / (f32(1u << LIGHT_NEAR_LOG2) * point.z);
    let normal = on_face(face_normal * axes, face);
    let slope = clamp(normal.xy * vec2f(-1.0, 1.0) / max(-dot(normal, point) / point.z, 0.05), vec2f(-8.0), vec2f(8.0));
    let tile = light.first_tile + countOneBits(light.faces & ((1u << face) - 1u));
    return filtered(false, tile_corner(tile), at, depth, slope * (texel_share * depth));
}

fn cascade_light(cascade: u32, position: vec3f, rounded: vec3f, face: vec3f) -> f32 {
    let view = CAMERA + 1u + cascade;
    let size = frame.lenses[view].size;
    let texel_metres = 1.0 / frame.lenses[view].pixels_per_metre;
    let clip = to_clip(view, position + (rounded + frame.to_sun * 0.75) * texel_metres);
    let at = pixel_from_ndc(clip.xy, size) - 0.5;
    if !(all(at >= vec2f(1.0)) && all(at < size - 2.0)) {
        return 1.0;
    }
    let m = frame.lenses[view].clip_from_world;
    let tilt = (mat3x4f(m[0], m[1], m[2]) * face).xy * vec2f(-0.5, 0.5) * size * texel_metres;
    let slope = clamp(tilt / max(dot(face, frame.to_sun), 0.05), vec2f(-8.0), vec2f(8.0));
    return filtered(true, frame.lenses[view].corner, at, max(clip.z, 0.0), slope * (texel_metres * frame.lenses[view].depth_per_metre));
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
