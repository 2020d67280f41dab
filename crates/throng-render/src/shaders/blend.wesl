// Draws the sorted triangles. Each of red, green and blue has a target of its own, with what the layers add and
// the share that they hide, so that one blend state serves every mode and modes are sorted together.

import package::air::clearness_at;
import package::bindings::{frame, lists, records};
import package::dither;
import package::guide::guide_texel;
import package::host;
import package::host::{CAMERA, load_cluster, load_part};
import package::identify::{facing_of, identity_of};
import package::lighting::light;
import package::maths::has;
import package::surface::{Surface, resolve};
import package::vertices;
import package::visible::{depth_at, slot_of, triangle_of};

var<storage> sorted_triangles: array<u32>;
@if(!MULTISAMPLED) var host_depths: texture_depth_2d;
@if(MULTISAMPLED) var host_depths: texture_depth_multisampled_2d;

/// A layer shows on a surface that it lies in, whatever their nudges and rounding.
const NEARLY: f32 = 1.0 - 2e-5;
/// What is clearer than this is not picked or inked.
const LEAST_SOLID: f32 = 0.05;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) id: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let id = sorted_triangles[index / 3u];
    let entry = lists[slot_of(id)];
    let record = records[entry.record];
    let at = vertices::vertices_of(entry, record, load_cluster(entry.cluster), triangle_of(id));
    return Corner(vertices::snapped(vertices::raster_position(entry, record, at, index % 3u), frame.lenses[CAMERA].size), id);
}

/// The surface at a fragment, which is dropped if it is hidden or has no more than some alpha.
fn shown(corner: Corner, pixel: vec2u, least_alpha: f32) -> Surface {
    var nearest = depth_at(pixel);
    @if(OVER && DEPTH) {
        let own = textureLoad(host_depths, pixel, 0);
        nearest = max(nearest, select(own, 1.0 - own, frame.flips_depth != 0u));
    }
    var is_hidden = corner.position.z < nearest * NEARLY;
    @if(LEVELS || DISSOLVE) {
        let entry = lists[slot_of(corner.id)];
        is_hidden = is_hidden || (has(entry.info, host::DITHERED)
            && dither::is_dithered_away(dither::veil_of(entry, records[entry.record]), pixel, corner.position.z));
    }
    var surface = Surface();
    if !is_hidden {
        surface = resolve(corner.id, pixel);
    }
    if !(surface.alpha > least_alpha) {
        discard;
    }
    return surface;
}

struct Layers {
    @location(0) red: vec4f,
    @location(1) green: vec4f,
    @location(2) blue: vec4f,
}

@fragment
fn color(corner: Corner) -> Layers {
    let surface = shown(corner, vec2u(corner.position.xy), 0.0);
    let alpha = saturate(surface.alpha) * clearness_at(surface.position);
    let lit = light(surface);
    var added = lit.total * alpha;
    var hidden = vec3f(alpha);
    switch (load_part(lists[slot_of(corner.id)].part).flags >> host::BLEND_SHIFT) & 7u {
        case host::BLEND_ADD: {
            added = (lit.total - lit.air) * alpha;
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
    return Layers(vec2f(added.r, hidden.r).xyyy, vec2f(added.g, hidden.g).xyyy, vec2f(added.b, hidden.b).xyyy);
}

/// Puts instances that have edges or an outline into the guide.
@fragment
fn mark(corner: Corner) -> @location(0) vec4u {
    let record = records[lists[slot_of(corner.id)].record];
    if !has(record.tint_b_flags, host::HAS_EDGES | select(0u, host::HIGHLIGHTED, frame.outline_width > 0u)) {
        discard;
    }
    return guide_texel(shown(corner, vec2u(corner.position.xy), LEAST_SOLID), record, true);
}

struct Identified {
    @location(0) identity: vec4u,
    @location(1) facing: vec4f,
}

@fragment
fn identify(corner: Corner) -> Identified {
    let surface = shown(corner, vec2u(corner.position.xy) + frame.probe_corner, LEAST_SOLID);
    return Identified(identity_of(corner.id, surface), facing_of(surface));
}
