// Blurs the sky for each step of roughness, with GGX's lobe as seen head on. Each sample reads the level of the
// panorama that matches its spacing (Křivánek and Colbert, 2008).

import package::host::SKY_LAYERS;
import package::maths::{GOLDEN_ANGLE, PI};
import package::sky::{own_sky, sky_direction};

var blurred_sky_out: texture_storage_2d_array<rgba16float, write>;

@if(PANORAMA) const SAMPLES: u32 = 256u;
@if(!PANORAMA) const SAMPLES: u32 = 48u;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(blurred_sky_out);
    let texel = vec2u(id.x, id.y % size.y);
    let layer = id.y / size.y;
    let normal = sky_direction((vec2f(texel) + 0.5) / vec2f(size));
    let east = normalize(vec3f(normal.z, 0.0, -normal.x));
    let turn = mat3x3f(east, cross(normal, east), normal);
    let a2 = pow(f32(layer + 1u) / f32(SKY_LAYERS), 4.0);
    // The share of the lobe that is above the horizon.
    let above = 1.0 / (1.0 + a2);
    var total = vec4f();
    for (var i = 0u; i < SAMPLES; i++) {
        let share = above * (f32(i) + 0.5) / f32(SAMPLES);
        let square = (1.0 - share) / (1.0 + (a2 - 1.0) * share);
        let cosine = 2.0 * square - 1.0;
        let angle = f32(i) * GOLDEN_ANGLE;
        let direction = turn * vec3f(vec2f(cos(angle), sin(angle)) * sqrt(saturate(1.0 - cosine * cosine)), cosine);
        let spacing = (1.0 + (a2 - 1.0) * square) * sqrt(4.0 * PI * above / (a2 * f32(SAMPLES)));
        total += vec4f(own_sky(direction, 1.4 * spacing), 1.0) * cosine;
    }
    textureStore(blurred_sky_out, texel, layer, vec4f(min(total.rgb / total.a, vec3f(65000.0)), 1.0));
}
