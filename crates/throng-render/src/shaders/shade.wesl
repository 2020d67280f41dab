// Lights each pixel that this round has won, once.

import package::air::clearness_at;
import package::bindings::{frame, stage};
import package::guide::guide_texel;
import package::host;
import package::lighting::light;
import package::maths::MOST_HALF;
import package::surface::{Triangle, surface_on, triangle_with};
import package::surfels::{clear_surfel, store_surfel};
import package::visible::{beats_earlier_rounds, id_at, remember, retire};

/// Exposed radiance, and in alpha how much of it shows through the fog.
var radiance_out: texture_storage_2d<rgba16float, write>;
var guide_out: texture_storage_2d<rgba32uint, write>;
var shares_out: texture_storage_2d_array<rgba16float, write>;

/// The triangle that this round has won a pixel with, or 0. The first round clears a pixel that has none.
fn claim(pixel: vec2u) -> u32 {
    let id = id_at(pixel);
    if id == 0u {
        if stage.is_first != 0u {
            textureStore(radiance_out, pixel, vec4f());
            @if(GUIDE) { textureStore(guide_out, pixel, vec4u()); }
            @if(RAYS) { clear_surfel(pixel); }
            remember(pixel, 0u);
        }
        return 0u;
    }
    if stage.is_last == 0u {
        retire(pixel);
    }
    if !beats_earlier_rounds(pixel, id) {
        return 0u;
    }
    remember(pixel, id);
    return id;
}

fn shade(triangle: Triangle, pixel: vec2u) {
    let surface = surface_on(triangle, pixel);
    @if(RAYS) {
        store_surfel(pixel, surface, triangle.record);
    }
    let lit = light(surface);
    textureStore(radiance_out, pixel, vec4f(lit.total, clearness_at(surface.position)));
    @if(GUIDE) { textureStore(guide_out, pixel, guide_texel(surface, triangle.record, false)); }
    @if(OCCLUSION && !TRACED) {
        textureStore(shares_out, pixel, host::AMBIENT_SHARE, vec4f(lit.ambient, 0.0));
        textureStore(shares_out, pixel, host::SUN_SHARE, vec4f(lit.sun, 0.0));
    }
    @if(SUBSURFACE && !TRACED) {
        textureStore(shares_out, pixel, host::DIFFUSE_SHARE, vec4f(lit.diffuse, 0.0));
        textureStore(shares_out, pixel, host::SPREAD_SHARE, vec4f(min(surface.subsurface, vec3f(MOST_HALF)), 0.0));
    }
}

@compute @workgroup_size(8, 8)
fn by_pixel(@builtin(global_invocation_id) thread: vec3u) {
    if all(thread.xy < frame.size) {
        let id = claim(thread.xy);
        if id != 0u {
            shade(triangle_with(id), thread.xy);
        }
    }
}

/// A driver that runs on the CPU takes both sides of every branch, and reads buffers slowly. So each thread goes down a
/// strip of pixels, hurries past those with nothing to light, and keeps its triangle for as long as that lasts.
@compute @workgroup_size(8, 8)
fn by_strip(@builtin(global_invocation_id) thread: vec3u) {
    let end = select(0u, min((thread.y + 1u) * host::STRIP_PIXELS, frame.size.y), thread.x < frame.size.x);
    var y = thread.y * host::STRIP_PIXELS;
    var triangle = Triangle();
    var held = 0u;
    while y < end {
        var id = 0u;
        loop {
            id = claim(vec2u(thread.x, y));
            y++;
            if id != 0u || y >= end {
                break;
            }
        }
        if id != 0u {
            if id != held {
                triangle = triangle_with(id);
                held = id;
            }
            shade(triangle, vec2u(thread.x, y - 1u));
        }
    }
}
