// Decides which pixels of an instance remain in a cross-fade, under an opacity, in its set's dissolve, and within the clips.

import package::bindings::frame;
import package::clips;
import package::host;
import package::host::{CAMERA, Entry, NONE, Record, Segment, load_dissolve, load_segment};
import package::maths::{has, ndc_from_pixel};
import package::vertices::{to_clip, view_of};

/// A pixel of a tile, in the whole picture.
fn in_picture(pixel: vec2u, view: u32) -> vec2u {
    return pixel + select(vec2u(), frame.corner, view == CAMERA);
}

fn noise(pixel: vec2u, view: u32) -> vec2u {
    return noise_at(in_picture(pixel, view), view);
}

/// Two evenly spread numbers for each pixel (Roberts's R₂ sequence), which an export's samples shift.
fn noise_at(at: vec2u, view: u32) -> vec2u {
    let shift = select(vec2u(), vec2u(frame.dither, reverseBits(frame.dither) * 0x9e3779b9u), view == CAMERA);
    return at * 0xc13fa9a9u + at.yx * 0x91e10da5u + shift;
}

/// What is the same for all pixels of an entry: the least noise that remains and, in the upper half, the greatest;
/// a seed; the address of its segment if a dissolve or a clip reaches it, or `NONE`; and the view.
fn veil_of(entry: Entry, record: Record) -> vec4u {
    let opacity = select(record.veil & 0xffffu, 0xffffu, has(entry.info, host::IS_BLENDED));
    let middle = (opacity * (record.veil >> 16u)) >> 16u;
    let least = select(0u, middle, has(entry.info, host::FADES_OUT));
    let greatest = select(opacity, max(middle, 1u) - 1u, has(entry.info, host::FADES_IN));
    let segment = load_segment(record.segment);
    let dissolve = select(NONE, record.segment, has(entry.info, host::DISSOLVES));
    return vec4u(least | (greatest << 16u), (record.row + 7919u * segment.rank) * 0x9e3779b9u, dissolve, view_of(entry));
}

fn ramp(range: vec2f, value: f32) -> f32 {
    return saturate((value - range.x) / (range.y - range.x));
}

/// The share that remains at a point of the world.
fn remaining(segment: Segment, view: u32, at: vec3f) -> f32 {
    @if(CLIPS) {
        // A face that lies in a clip's boundary stays whole, though its points are found only roughly.
        let slack = 2e-6 * length(at) + 0.03 * to_clip(view, at).w / frame.lenses[view].pixels_per_metre;
        if clips::clipping_of(segment.layers, at, slack) == clips::GONE {
            return 0.0;
        }
    }
    return undissolved(segment, view == CAMERA, at);
}

fn undissolved(segment: Segment, is_for_camera: bool, at: vec3f) -> f32 {
    if segment.dissolve == NONE {
        return 1.0;
    }
    let dissolve = load_dissolve(segment.dissolve);
    var share = (1.0 - ramp(dissolve.far, length(at))) * f32(at.y + frame.eye.y >= dissolve.water_level);
    if !is_for_camera {
        return share;
    }
    share *= ramp(dissolve.near, length(at));
    let focus_depth = dot(frame.focus, frame.forward);
    if dissolve.focus_radius > 0.0 && any(frame.focus != vec3f()) {
        // The point is pushed back to the focus along its ray, so that the window has one size on the screen.
        let depth = dot(at, frame.forward);
        let is_perspective = frame.lenses[CAMERA].perspective != 0.0;
        let level = select(at + frame.forward * (focus_depth - depth), at * (focus_depth / depth), is_perspective);
        let outside = ramp(vec2f(0.6, 1.0) * dissolve.focus_radius, distance(level, frame.focus));
        share *= max(outside, ramp(vec2f(-0.25, 0.0) * dissolve.focus_radius, depth - focus_depth));
    }
    return share;
}

fn is_dithered_away(veil: vec4u, pixel: vec2u, depth: f32) -> bool {
    let chances = (noise(pixel, veil.w) + vec2u(veil.y, 0u)) >> vec2u(16u);
    if chances.x < (veil.x & 0xffffu) || chances.x > (veil.x >> 16u) {
        return true;
    }
    @if(DISSOLVE) {
        // All instances share this pattern, so that one can see through many layers of them.
        if veil.z != NONE {
            let ndc = ndc_from_pixel(vec2f(pixel) + 0.5, frame.lenses[veil.w].size);
            let at = frame.lenses[veil.w].world_from_clip * vec4f(ndc, depth, 1.0);
            return f32(chances.y) >= 65536.0 * remaining(load_segment(veil.z), veil.w, at.xyz / at.w);
        }
    }
    return false;
}

/// Whether a sphere has been dissolved for every view.
fn is_gone(segment: Segment, center: vec3f, radius: f32) -> bool {
    let margin = radius + 1e-3 * (length(center) + radius);
    @if(CLIPS) {
        if frame.culling != 0u && clips::clipping_of(segment.layers, center, 1.01 * margin) == clips::GONE {
            return true;
        }
    }
    if segment.dissolve == NONE || frame.culling == 0u {
        return false;
    }
    let dissolve = load_dissolve(segment.dissolve);
    return length(center) - margin > dissolve.far.y || center.y + frame.eye.y + margin < dissolve.water_level;
}

/// Whether any of a sphere may be dissolved.
fn is_reached(address: u32, center: vec3f, radius: f32) -> bool {
    if address == NONE {
        return false;
    }
    let dissolve = load_dissolve(address);
    let is_before_focus = dissolve.focus_radius > 0.0 && dot(center - frame.focus, frame.forward) < radius;
    return length(center) + radius > dissolve.far.x || length(center) - radius < dissolve.near.y || is_before_focus
        || center.y + frame.eye.y - radius < dissolve.water_level;
}
