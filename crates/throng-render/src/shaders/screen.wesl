// What a pixel's neighbours do to its light: ambient occlusion, contact shadows and scattering under the surface.

import package::bindings::frame;
import package::guide::{Spot, is_same_instance, spot_at};
import package::host;
import package::host::{CAMERA, load_segment};
import package::maths::{GOLDEN_ANGLE, MOST_HALF, PI, greatest, has, pixel_from_ndc};
import package::vertices::to_clip;

var radiance: texture_2d<f32>;
var shares: texture_2d_array<f32>;
/// The shares of the light from all around and of the sun's that remain, before blurring.
var openness: texture_2d<f32>;
var openness_out: texture_storage_2d<rgba16float, write>;
var finished_out: texture_storage_2d<rgba16float, write>;

/// Effects reach over some share of it. In a tile, they must stay within its margin.
fn picture_height() -> f32 {
    return f32(select(min(frame.picture.y, host::TILED_HEIGHT), frame.picture.y, all(frame.size == frame.picture)));
}

/// Two numbers that take 16 evenly spread values in any 4×4 pixels, and others in each sample.
fn pattern(pixel: vec2u) -> vec2f {
    let cell = dot((frame.corner + pixel) & vec2u(3u), vec2u(1u, 4u));
    return fract((vec2f(vec2u(cell * 5u, cell * 7u + 3u) & vec2u(15u)) + 0.5) / 16.0 + vec2f(vec2u(frame.dither, reverseBits(frame.dither) * 0x9e3779b9u) >> vec2u(16u)) / 65536.0);
}

/// Seeks the horizon in four directions. One at an angle h hides sin²h of the light from its side.
fn unoccluded(pixel: vec2i, spot: Spot, chances: vec2f) -> f32 {
    const STEPS = 6.0;
    let pixels = min(frame.occlusion_reach / spot.size, 0.25 * picture_height());
    var hidden = 0.0;
    for (var turn = chances.x; turn < 4.0 && pixels > 1.0; turn += 1.0) {
        let direction = vec2f(cos(turn * 0.5 * PI), sin(turn * 0.5 * PI));
        var horizon = 0.0;
        for (var taken = chances.y; taken < STEPS; taken += 1.0) {
            let other = spot_at(pixel + vec2i(round(direction * (1.0 + pixels * taken * taken / (STEPS * STEPS)))));
            let offset = other.position - spot.position;
            let sine = (dot(offset, spot.face) - 0.1 * spot.size) / length(offset);
            let fade = saturate(3.0 - 3.0 * length(offset) / frame.occlusion_reach);
            horizon = max(horizon, select(0.0, sine * fade, other.is_there));
        }
        hidden += 0.25 * horizon * horizon;
    }
    return 1.0 - saturate(1.5 * hidden);
}

/// Walks towards the sun until the way passes closely behind something.
fn uncontacted(spot: Spot, chance: f32) -> f32 {
    const STEPS = 16.0;
    let reach = min(frame.contact_reach, 0.25 * picture_height() * spot.size);
    for (var taken = chance; taken < STEPS && reach > spot.size; taken += 1.0) {
        let at = spot.position + frame.to_sun * (reach * taken / STEPS);
        let clip = to_clip(CAMERA, at);
        let other = spot_at(vec2i(floor(pixel_from_ndc(clip.xy / max(clip.w, 1e-20), frame.lenses[CAMERA].size))));
        let behind = dot(at - other.position, frame.forward);
        let is_under = dot(at - other.position, other.face) < -0.25 * spot.size;
        let stands_out = dot(other.position - spot.position, spot.face) > 0.5 * spot.size;
        if other.is_there && is_under && stands_out && behind > 0.0 && behind < 0.3 * reach
            && has(load_segment(other.segment).flags, host::CASTS_SHADOWS) {
            return smoothstep(0.7 * STEPS, STEPS, taken);
        }
    }
    return 1.0;
}

@compute @workgroup_size(8, 8)
fn occlude(@builtin(global_invocation_id) id: vec3u) {
    let spot = spot_at(vec2i(id.xy));
    if spot.is_there {
        var sun = 1.0;
        if has(load_segment(spot.segment).flags, host::RECEIVES_SHADOWS) && dot(spot.face, frame.to_sun) > 0.0 {
            sun = uncontacted(spot, pattern(id.xy).y);
        }
        textureStore(openness_out, id.xy, vec4f(unoccluded(vec2i(id.xy), spot, pattern(id.xy)), sun, 0.0, 0.0));
    }
}

/// The mean over those of 4×4 pixels that lie in the same plane.
fn blurred_openness(pixel: vec2i, spot: Spot) -> vec2f {
    var total = vec3f();
    for (var i = 0; i < 16; i++) {
        let near = pixel + vec2i(i & 3, i >> 2u) - 2;
        let other = spot_at(near);
        if other.is_there && abs(dot(other.position - spot.position, spot.face)) <= spot.size && dot(other.face, spot.face) > 0.7 {
            total += vec3f(textureLoad(openness, near, 0).xy, 1.0);
        }
    }
    return select(vec2f(1.0), total.xy / total.z, total.z > 0.0);
}

/// The diffuse light of the instance's surface around, falling off exponentially for each colour.
fn scattered(pixel: vec2i, spot: Spot, spread: vec3f, own: vec3f) -> vec3f {
    const TAPS = 32.0;
    let pixels = min(4.0 * greatest(spread) / spot.size, 0.1 * picture_height());
    var total = own * 1e-3;
    var weights = vec3f(1e-3);
    for (var tap = 0.5; tap < TAPS; tap += 1.0) {
        let angle = tap * GOLDEN_ANGLE + 2.0 * PI * pattern(vec2u(pixel)).x;
        // Taps crowd in the middle, where the colour that spreads least needs them.
        let near = pixel + vec2i(round(vec2f(cos(angle), sin(angle)) * (pixels * tap * tap / (TAPS * TAPS))));
        let other = spot_at(near);
        if is_same_instance(spot, other) {
            let weight = tap * exp(-distance(other.position, spot.position) / max(spread, vec3f(1e-9)));
            total += textureLoad(shares, near, host::DIFFUSE_SHARE, 0).rgb * weight;
            weights += weight;
        }
    }
    return total / weights;
}

@compute @workgroup_size(8, 8)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let pixel = vec2i(id.xy);
    let spot = spot_at(pixel);
    let seen = textureLoad(radiance, pixel, 0);
    var total = seen.rgb;
    if spot.is_there {
        var open = vec2f(1.0);
        @if(OCCLUSION) {
            open = blurred_openness(pixel, spot);
            total -= textureLoad(shares, pixel, host::AMBIENT_SHARE, 0).rgb * (1.0 - open.x)
                + textureLoad(shares, pixel, host::SUN_SHARE, 0).rgb * (1.0 - open.y);
        }
        @if(SUBSURFACE) {
            let spread = textureLoad(shares, pixel, host::SPREAD_SHARE, 0).rgb;
            if 8.0 * greatest(spread) > spot.size {
                let own = textureLoad(shares, pixel, host::DIFFUSE_SHARE, 0).rgb;
                total += (scattered(pixel, spot, spread, own) - own) * (open.x * open.y);
            }
        }
    }
    textureStore(finished_out, pixel, vec4f(clamp(total, vec3f(), vec3f(MOST_HALF)), seen.a));
}
