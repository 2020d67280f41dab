// Lights each pixel that this round has won, once.

import package::bindings::{frame, stage};
import package::lighting::radiance_of;
import package::surface::resolve;
import package::visible::{depth_at, id_at, placement_key, precedes, retire};

/// Exposed radiance, and in alpha how much of it shows through the fog.
var radiance_out: texture_storage_2d<rgba16float, write>;
/// In an export of several rounds, the depth and placement key of each pixel's winner so far.
var keys: texture_storage_2d_array<r32uint, read_write>;

fn beats_earlier_rounds(pixel: vec2u, id: u32) -> bool {
    let depth = bitcast<u32>(depth_at(pixel));
    let key = placement_key(id);
    let held = vec3u(textureLoad(keys, pixel, 1).x, textureLoad(keys, pixel, 2).x, textureLoad(keys, pixel, 3).x);
    if stage.is_first == 0u && depth == textureLoad(keys, pixel, 0).x && !precedes(key, held) {
        return false;
    }
    for (var i = 0; i < 4; i++) {
        textureStore(keys, pixel, i, vec4u(vec4u(depth, key)[i]));
    }
    return true;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let pixel = invocation.xy;
    if any(pixel >= frame.size) {
        return;
    }
    let id = id_at(pixel);
    if id == 0u {
        if stage.is_first != 0u {
            textureStore(radiance_out, pixel, vec4f());
            @if(KEYS) { textureStore(keys, pixel, 0, vec4u()); }
        }
        return;
    }
    if stage.is_last == 0u {
        retire(pixel);
    }
    @if(KEYS) {
        if !beats_earlier_rounds(pixel, id) {
            return;
        }
    }
    let surface = resolve(id, pixel);
    let radiance = radiance_of(surface) * frame.exposure;
    let clearness = 1.0 - saturate((min(length(surface.position), 1e18) - frame.fog_start) * frame.fog_per_metre);
    textureStore(radiance_out, pixel, vec4f(select(vec3f(), min(radiance, vec3f(65000.0)), radiance > vec3f()), clearness));
}
