// Point, spot, rectangular and distant lights. `plan/lights.rs` sorts them into bins.

import package::bindings::{frame, tables};
import package::host;
import package::host::{CAMERA, LIGHT_BINS, Light, load_light};
import package::maths::{PI, normalize_or, pixel_from_ndc};
import package::reflection::{Reflection, added, is_lit_by, reflected, scaled};
import package::shadows::{lift_towards, light_visibility};
import package::surface::Surface;
import package::vertices::to_clip;

/// What a light gives a point, for unit intensity.
struct Arrival {
    irradiance: f32,
    /// As `reflected` takes them.
    facing: f32,
    mirrored: vec3f,
    solid_angle: f32,
}

/// Lambert's sum over the edges, with the horizon as for a sphere (Hill and Heitz, 2016). The point of the rectangle
/// that is nearest to the mirrored ray stands for its highlight (Karis, 2013).
fn from_rectangle(light: Light, surface: Surface, offset: vec3f) -> Arrival {
    let height = -dot(offset, light.forward);
    if height <= 0.0 {
        return Arrival();
    }
    let axes = mat2x3f(light.right, cross(light.right, light.forward));
    let area = 4.0 * light.half_size.x * light.half_size.y;
    let square = dot(offset, offset);
    var flux = offset * (area * height / (square * square));
    // From far away the edges' terms cancel too closely, and the rectangle is a point anyway.
    if square < 2500.0 * dot(light.half_size, light.half_size) {
        flux = vec3f();
        var corner = vec2f(1.0);
        for (var i = 0u; i < 4u; i++) {
            let next = vec2f(corner.y, -corner.x);
            let start = offset + axes * (corner * light.half_size);
            let edge = axes * ((next - corner) * light.half_size);
            let normal = cross(start, edge);
            flux += normalize_or(normal, vec3f()) * (0.5 * atan2(length(normal), dot(start, start + edge)));
            corner = next;
        }
        flux *= sign(dot(flux, offset));
    }
    let size = length(flux) / PI;
    let cosine = dot(normalize_or(flux, vec3f()), surface.normal);
    let ray = reflect(-surface.to_eye, surface.normal);
    let hit = ray * (height / max(-dot(ray, light.forward), 1e-4)) - offset;
    let mirrored = normalize_or(offset + axes * clamp(hit * axes, -light.half_size, light.half_size), surface.normal);
    return Arrival(PI * size / area, max(cosine, (size * (1.0 - abs(cosine)) + cosine) / (size + 1.0)), mirrored, PI * size);
}

fn from_light(light: Light, surface: Surface) -> Reflection {
    let offset = select(light.position - surface.position, -light.forward, light.shape == host::LIGHT_DISTANT);
    let square = max(dot(offset, offset), 1e-12);
    let to_light = offset * inverseSqrt(square);
    // The fading at the range and at the cone's edge is that of KHR_lights_punctual.
    let reached = square * light.inverse_range * light.inverse_range;
    let cone = saturate(fma(-dot(to_light, light.forward), light.cone.x, light.cone.y));
    var share = saturate(1.0 - reached * reached) * cone * cone;
    if share <= 0.0 {
        return Reflection();
    }
    var arrival = Arrival(1.0 / square, dot(surface.normal, to_light), to_light, 0.0);
    if light.shape == host::LIGHT_RECTANGLE {
        arrival = from_rectangle(light, surface, offset);
    }
    if !is_lit_by(surface, arrival.facing) {
        return Reflection();
    }
    @if(LIGHT_SHADOWS) {
        if light.faces != 0u && surface.receives_shadows {
            let position = surface.position + to_light * lift_towards(to_light, surface.rounded, surface.slack);
            share *= light_visibility(light, position, surface.rounded * sign(arrival.facing), surface.face * sign(arrival.facing));
        }
    }
    let reflection = reflected(surface, arrival.facing, arrival.mirrored, arrival.solid_angle);
    return scaled(reflection, light.intensity * (share * arrival.irradiance));
}

/// The addresses of a point's column, row and slice.
fn bins_of(position: vec3f) -> vec3u {
    let clip = to_clip(CAMERA, position);
    let depth = sqrt(saturate((dot(position, frame.forward) - frame.light_slices.x) * frame.light_slices.y));
    let pixel = vec2f(frame.corner) + pixel_from_ndc(clip.xy / clip.w, vec2f(frame.size));
    let shares = saturate(vec3f(pixel / vec2f(frame.picture) * vec2f(1.0, -1.0) + vec2f(0.0, 1.0), depth));
    let numbers = min(vec3u(shares * f32(LIGHT_BINS)), vec3u(LIGHT_BINS - 1u)) + vec3u(0u, 1u, 2u) * LIGHT_BINS;
    return frame.light_bins + numbers * frame.light_quads;
}

/// A bit for each of 128 lights that reaches into all three.
fn lights_in(bins: vec3u, quad: u32) -> vec4u {
    return tables[bins.z + quad] & tables[bins.x + quad] & tables[bins.y + quad];
}

/// Clears the lowest of those bits.
fn take_light(left: ptr<function, vec4u>, quad: u32) -> Light {
    let bits = *left;
    let word = select(select(select(3u, 2u, bits.z != 0u), 1u, bits.y != 0u), 0u, bits.x != 0u);
    *left &= bits - vec4u(vec4u(word) == vec4u(0u, 1u, 2u, 3u));
    return load_light(frame.lights + (128u * quad + 32u * word + firstTrailingBit(bits[word])) * host::LIGHT_QUADS);
}

/// All but those whose shadows are traced.
fn from_lights(surface: Surface) -> Reflection {
    let bins = bins_of(surface.position);
    var total = Reflection();
    for (var quad = 0u; quad < frame.light_quads; quad++) {
        var left = lights_in(bins, quad);
        while any(left != vec4u()) {
            let light = take_light(&left, quad);
            @if(SOFT_SHADOWS) {
                if light.casts_shadows != 0u {
                    continue;
                }
            }
            total = added(total, from_light(light, surface));
        }
    }
    return total;
}
