// Develops radiance into the host's target: tone map, background, the mean of an export's samples, encoding.

import package::bindings::frame;
import package::host;
import package::maths::{greatest, least};
import package::visible::depth_at;

var radiance: texture_2d<f32>;
var earlier_samples: texture_2d<f32>;
var samples_out: texture_storage_2d<rgba32float, write>;
var target_out: texture_storage_2d<rgba8unorm, write>;

/// Khronos PBR Neutral.
fn neutral(linear: vec3f) -> vec3f {
    const KNEE = 0.76;
    let darkest = least(linear);
    let color = linear - select(0.04, darkest - 6.25 * darkest * darkest, darkest < 0.08);
    let peak = greatest(color);
    if peak <= KNEE {
        return color;
    }
    let squeezed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(squeezed), color * (squeezed / peak), 1.0 / (0.15 * (peak - squeezed) + 1.0));
}

fn tone_map(color: vec3f) -> vec3f {
    switch frame.tonemap {
        case host::TONEMAP_NEUTRAL: {
            return neutral(color);
        }
        case host::TONEMAP_ACES: {
            // Narkowicz's fit, 2016.
            let x = color * 0.6;
            return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
        }
        case host::TONEMAP_REINHARD: {
            return color / (1.0 + dot(color, vec3f(0.2126, 0.7152, 0.0722)));
        }
        default: {
            return color;
        }
    }
}

/// A highlighted pixel in whose outline this one lies, or else this one.
fn outlined(pixel: vec2u) -> vec2u {
    @if(OUTLINE) {
        let reach = i32(frame.outline_width) * i32(textureLoad(radiance, pixel, 0).a >= 0.0);
        for (var far = 1; far <= reach; far++) {
            for (var turn = 0; turn < 8; turn++) {
                let angle = f32(turn) * 0.7853982;
                let near = vec2u(clamp(vec2f(pixel) + vec2f(cos(angle), sin(angle)) * f32(far) + 0.5, vec2f(), vec2f(frame.size - 1u)));
                if textureLoad(radiance, near, 0).a < 0.0 {
                    return near;
                }
            }
        }
    }
    return pixel;
}

/// The sum of all samples so far, premultiplied.
fn developed(pixel: vec2u) -> vec4f {
    let seen = textureLoad(radiance, pixel, 0);
    let background = vec4f(frame.background.rgb, 1.0) * frame.background.a;
    var total = mix(background, vec4f(min(tone_map(seen.rgb), vec3f(frame.white)), 1.0), abs(seen.a));
    if any(outlined(pixel) != pixel) {
        total = vec4f(min(frame.outline_color, vec3f(frame.white)), 1.0);
    }
    @if(SAMPLES) {
        if frame.sample > 0u {
            total += textureLoad(earlier_samples, pixel, 0);
        }
    }
    return total;
}

fn finished(pixel: vec2u) -> vec4f {
    let total = developed(pixel);
    var color = total.rgb / max(total.a, 1e-12);
    if frame.encodes_srgb != 0u {
        color = select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
    }
    return vec4f(color, total.a / f32(frame.sample + 1u));
}

@compute @workgroup_size(8, 8)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) {
        textureStore(samples_out, id.xy, developed(id.xy));
    }
}

@compute @workgroup_size(8, 8)
fn store(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) {
        textureStore(target_out, id.xy, finished(id.xy));
    }
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

struct Fragment {
    @location(0) color: vec4f,
    @if(DEPTH) @builtin(frag_depth) depth: f32,
}

@fragment
fn blit(@builtin(position) position: vec4f) -> Fragment {
    let pixel = vec2u(position.xy);
    let depth = max(depth_at(pixel), depth_at(outlined(pixel)));
    @if(OVER) {
        if depth == 0.0 {
            discard;
        }
    }
    var fragment = Fragment();
    fragment.color = finished(pixel);
    @if(DEPTH) { fragment.depth = saturate(select(depth, 1.0 - depth, frame.flips_depth != 0u)); }
    return fragment;
}
