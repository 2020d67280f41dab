// Samples the atlases. Each mip level is a rectangle of its own with a border of one repeated texel, so the
// hardware blends texels while wrapping, levels and anisotropy are done here.

import package::host;
import package::host::{Map, Part, load_mip, load_map};
import package::maths::has;

var color_atlas: texture_2d_array<f32>;
var data_atlas: texture_2d_array<f32>;
var bilinear: sampler;

/// Both sets of texture coordinates, and their change from one pixel to the next.
struct Uvs {
    at: vec4f,
    across: vec4f,
    down: vec4f,
}

fn has_map(part: Part, which: u32) -> bool {
    return has(part.flags, 1u << (host::MAPS_SHIFT + which));
}

fn map_of(part: Part, which: u32) -> Map {
    return load_map(part.maps + which * host::MAP_QUADS);
}

/// `w` is 1 for a point and 0 for a difference.
fn map_uv(map: Map, uvs: vec4f, w: f32) -> vec2f {
    let uv = vec3f(select(uvs.xy, uvs.zw, has(map.flags, host::SECOND_UVS)), w);
    return vec2f(dot(map.u, uv), dot(map.v, uv));
}

fn sample_mip(address: u32, flags: u32, uv: vec2f, blocky: bool) -> vec4f {
    let level = load_mip(address);
    let size = vec2f(f32(level.width), f32(level.height));
    let wrap = (vec2u(flags) >> vec2u(0u, 2u)) & vec2u(3u);
    let folded = select(uv, 1.0 - abs(1.0 - 2.0 * fract(uv * 0.5)), wrap == vec2u(host::WRAP_MIRROR));
    var texel =
        select(clamp(folded * size, vec2f(0.5), size - 0.5), fract(uv) * size, wrap == vec2u(host::WRAP_REPEAT));
    // Rounding to the hardware's steps makes the result the same wherever the rectangle lies.
    texel = select(round(texel * 256.0) / 256.0, floor(texel) + 0.5, blocky);
    let at = vec2f(vec2u(level.corner & 0xffffu, level.corner >> 16u)) + clamp(texel, vec2f(), size);
    if has(flags, host::SRGB) {
        return textureSampleLevel(color_atlas, bilinear, at / vec2f(textureDimensions(color_atlas)), level.layer, 0.0);
    }
    return textureSampleLevel(data_atlas, bilinear, at / vec2f(textureDimensions(data_atlas)), level.layer, 0.0);
}

/// Trilinear, with up to four taps along the footprint's longer side. White where there is no map.
fn sample_map(part: Part, which: u32, uvs: Uvs) -> vec4f {
    if !has_map(part, which) {
        return vec4f(1.0);
    }
    let map = map_of(part, which);
    let finest = load_mip(map.mips);
    let size = vec2f(f32(finest.width), f32(finest.height));
    let across = map_uv(map, uvs.across, 0.0);
    let down = map_uv(map, uvs.down, 0.0);
    let lengths = min(vec2f(length(across * size), length(down * size)), vec2f(1e9));
    let longer = max(lengths.x, lengths.y);
    let taps = clamp(round(longer / max(min(lengths.x, lengths.y), 1.0)), 1.0, 4.0);
    let detail = clamp(log2(max(longer / taps, 1.0)), 0.0, f32(map.flags >> host::LAST_MIP_SHIFT));
    let stride = select(down, across, lengths.x > lengths.y) / taps;
    let blocky = has(map.flags, host::PIXELATED) && longer <= 1.0;
    var total = vec4f();
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        let uv = map_uv(map, uvs.at, 1.0) + stride * (tap - 0.5 * taps);
        var value = sample_mip(map.mips + u32(detail), map.flags, uv, blocky);
        if fract(detail) > 0.0 {
            value = mix(value, sample_mip(map.mips + u32(detail) + 1u, map.flags, uv, false), fract(detail));
        }
        total += value;
    }
    return total / taps;
}
