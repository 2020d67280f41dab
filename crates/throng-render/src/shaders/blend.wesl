// Draws the sorted triangles. Each of red, green and blue has a target of its own, with what the layers add and
// the share that they hide, so that one blend state serves every mode and modes are sorted together.
//
// The hardware shades four pixels for a triangle that covers one. So `dots` lights those beforehand, for as many as
// the sort's buffer has room for now that that is done, and the hardware only blends them.

import package::air::clearness_at;
import package::bindings::{commands, frame, lists, records, stage};
import package::cover::{corners_of, cover_of};
import package::dither;
import package::guide::guide_texel;
import package::host;
import package::host::{CAMERA, NONE, SORTED, SORT_THREADS, load_cluster, load_part};
import package::identify::{facing_of, identity_of};
import package::lighting::light;
import package::maths::{group_number, has, ndc_from_pixel};
import package::motion::motion_of;
import package::surface::{Surface, resolve};
import package::surfels::surfel_depth;
import package::vertices;
import package::visible::{depth_at, slot_of, triangle_of};

/// The sort's buffer. It now starts with four words for each of the first triangles: three of `value_of`, and its
/// pixel, or `NONE` if it is no dot.
var<storage> words: array<u32>;
var<storage, read_write> words_out: array<u32>;
@if(!MULTISAMPLED) var host_depths: texture_depth_2d;
@if(MULTISAMPLED) var host_depths: texture_depth_multisampled_2d;


/// What is clearer than this is not picked or inked.
const LEAST_SOLID: f32 = 0.05;

struct Corner {
    @builtin(position) position: vec4f,
    /// A dot's three words and 0, or a triangle's id last.
    @location(0) @interpolate(flat) words: vec4u,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let size = frame.lenses[CAMERA].size;
    @if(SORTING) {
        let first = index / 3u * 4u;
        if index / 3u < 3u * stage.order_length && words[first + 3u] != NONE {
            let own = vec4u(words[first], words[first + 1u], words[first + 2u], words[first + 3u]);
            let offset = select(vec2f(0.25), vec2f(1.0), vec2u(index % 3u) == vec2u(1u, 2u)) * f32(any(own.xyz != vec3u()));
            let at = vec2f(vec2u(own.w & 0xffffu, own.w >> 16u)) + offset;
            return Corner(vec4f(ndc_from_pixel(at, size), 0.5, 1.0), vec4u(own.xyz, 0u));
        }
    }
    let id = words[stage.triangles_at + index / 3u];
    let entry = lists[slot_of(id)];
    let record = records[entry.record];
    let at = vertices::vertices_of(entry, record, load_cluster(entry.cluster), triangle_of(id));
    return Corner(vertices::snapped(vertices::raster_position(entry, record, at, index % 3u), size), vec4u(0u, 0u, 0u, id));
}

/// The surface at a pixel, with no alpha if it is hidden.
fn shown(id: u32, pixel: vec2u, depth: f32) -> Surface {
    var nearest = depth_at(pixel);
    @if(OVER && DEPTH) {
        let own = textureLoad(host_depths, pixel, 0);
        nearest = max(nearest, select(own, 1.0 - own, frame.flips_depth != 0u));
    }
    @if(TRACED) {
        nearest = max(nearest, surfel_depth(pixel));
    }
    // A layer shows on a surface that it lies in, whatever their nudges and rounding.
    let slack = 5e-7 + 32.0 * frame.lenses[CAMERA].nudge + 1.2e-5 * frame.lenses[CAMERA].perspective;
    if depth < nearest * (1.0 - slack) || depth > 1.0 {
        return Surface();
    }
    @if(LEVELS || DISSOLVE) {
        let entry = lists[slot_of(id)];
        if has(entry.info, host::DITHERED) && dither::is_dithered_away(dither::veil_of(entry, records[entry.record]), pixel, depth) {
            return Surface();
        }
    }
    return resolve(id, pixel);
}

/// For red, green and blue: what a triangle adds to a pixel and the share that it hides, in half precision.
fn layer_of(id: u32, pixel: vec2u, depth: f32) -> vec3u {
    let surface = shown(id, pixel, depth);
    if !(surface.alpha > 0.0) {
        return vec3u();
    }
    let alpha = saturate(surface.alpha) * clearness_at(surface.position);
    let lit = light(surface);
    var added = lit.total * alpha;
    var hidden = vec3f(alpha);
    switch (load_part(lists[slot_of(id)].part).flags >> host::BLEND_SHIFT) & 7u {
        case host::BLEND_ADD: {
            added = max(lit.total - lit.air, vec3f()) * alpha;
            hidden = vec3f();
        }
        case host::BLEND_MULTIPLY: {
            added = vec3f();
            hidden = (1.0 - saturate(surface.color)) * lit.through * alpha;
        }
        case host::BLEND_SCREEN: {
            added = saturate(lit.total - lit.air) * alpha;
            hidden = added;
        }
        default: {}
    }
    return vec3u(pack2x16float(vec2f(added.r, hidden.r)), pack2x16float(vec2f(added.g, hidden.g)), pack2x16float(vec2f(added.b, hidden.b)));
}

/// With `PAST`, a triangle's motion and 1; otherwise its layer. Zeros change nothing: a layer that is mostly clear
/// leaves the motion of what is behind it.
fn value_of(id: u32, pixel: vec2u, depth: f32) -> vec3u {
    @if(PAST) {
        if shown(id, pixel, depth).alpha > 0.3 {
            return vec3u(bitcast<vec2u>(motion_of(id, pixel)), 1u);
        }
        return vec3u();
    }
    @if(!PAST) { return layer_of(id, pixel, depth); }
}

@compute @workgroup_size(SORT_THREADS)
fn dots(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(group) * SORT_THREADS + thread;
    if number < min(commands.draws[SORTED].x / 3u, 3u * stage.order_length) {
        let id = words_out[stage.triangles_at + number];
        let entry = lists[slot_of(id)];
        let cover = cover_of(corners_of(entry, records[entry.record], triangle_of(id)), true);
        var own = vec4u(NONE);
        if cover.count == 1u {
            own = vec4u(value_of(id, cover.pixel, cover.depth), cover.pixel.x | (cover.pixel.y << 16u));
        }
        for (var i = 0u; i < 4u; i++) {
            words_out[4u * number + i] = own[i];
        }
    }
}

struct Layers {
    @location(0) red: vec4f,
    @location(1) green: vec4f,
    @location(2) blue: vec4f,
}

fn value_at(corner: Corner) -> vec3u {
    var value = corner.words.xyz;
    if corner.words.w != 0u {
        value = value_of(corner.words.w, vec2u(corner.position.xy), corner.position.z);
    }
    if all(value == vec3u()) {
        discard;
    }
    return value;
}

@fragment
fn color(corner: Corner) -> Layers {
    let layer = value_at(corner);
    return Layers(unpack2x16float(layer.r).xyyy, unpack2x16float(layer.g).xyyy, unpack2x16float(layer.b).xyyy);
}

@fragment
fn moved(corner: Corner) -> @location(0) vec4f {
    return bitcast<vec2f>(value_at(corner).xy).xyxy;
}

/// Drops a fragment that is hidden or nearly clear.
fn solid(corner: Corner, pixel: vec2u) -> Surface {
    let surface = shown(corner.words.w, pixel, corner.position.z);
    if !(surface.alpha > LEAST_SOLID) {
        discard;
    }
    return surface;
}

/// Puts instances that have edges or an outline into the guide.
@fragment
fn mark(corner: Corner) -> @location(0) vec4u {
    let record = records[lists[slot_of(corner.words.w)].record];
    if !has(record.tint_b_flags, host::HAS_EDGES | select(0u, host::HIGHLIGHTED, frame.outline_width > 0u)) {
        discard;
    }
    return guide_texel(solid(corner, vec2u(corner.position.xy)), record, true);
}

struct Identified {
    @location(0) identity: vec4u,
    @location(1) facing: vec4f,
}

@fragment
fn identify(corner: Corner) -> Identified {
    let surface = solid(corner, vec2u(corner.position.xy) + frame.probe_corner);
    return Identified(identity_of(records[lists[slot_of(corner.words.w)].record], surface), facing_of(surface));
}
