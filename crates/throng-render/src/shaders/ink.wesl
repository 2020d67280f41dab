// Edges and outlines, from the guide. `main` finds the pixels through which edges run, and `present` widens them.

import package::air::clearness_at;
import package::bindings::frame;
import package::guide::{Spot, is_in_scissor, is_same_instance, spot_at};
import package::host::{HAS_EDGES, Style, load_segment, load_style};
import package::maths::has;

/// The edge's width or 0, and above its five bits the step right and down to the pixel whose edge it is.
var edges_out: texture_storage_2d<r32uint, write>;
var edges: texture_2d<u32>;

fn style_of(spot: Spot) -> Style {
    if spot.is_there && has(load_segment(spot.segment).flags, HAS_EDGES) {
        return load_style(load_segment(spot.segment).style);
    }
    return Style();
}

/// Whether a dithered instance goes on after a gap, which is then one of its holes. So is a short gap at the scissor.
fn resumes(spot: Spot, pixel: vec2i, step: vec2i) -> bool {
    var is_found = false;
    for (var far = 2; far < 14 && spot.is_dithered && !is_found; far++) {
        let beyond = pixel + step * far;
        is_found = is_same_instance(spot, spot_at(beyond)) || (far < 5 && !is_in_scissor(vec2u(beyond)));
    }
    return is_found;
}

/// The texel for an edge between a pixel and the one that is a step away.
fn edge_between(pixel: vec2i, a: Spot, step: vec2u) -> u32 {
    let b = spot_at(pixel + vec2i(step));
    let offset = b.position - a.position;
    // At a fold each point lies on the same side of the other's plane, and at a cliff on opposite sides.
    let heights = vec2f(dot(offset, a.face), dot(offset, b.face));
    let is_cliff = !(a.is_there && b.is_there)
        || (heights.x * heights.y > 0.0 && min(abs(heights.x), abs(heights.y)) > 0.5 * max(a.size, b.size));
    if is_same_instance(a, b) && !is_cliff && dot(a.face, b.face) >= style_of(a).crease - 1e-6 {
        return 0u;
    }
    let texels = vec2u(style_of(a).edge_width, style_of(b).edge_width | (step.x << 5u) | (step.y << 6u));
    let is_a_nearer = !b.is_there || (a.is_there && dot(offset, frame.forward) >= 0.0);
    let ordered = select(texels.yx, texels, is_a_nearer);
    // Where two surfaces meet, either may have the edge; at a cliff, only the nearer.
    let texel = select(ordered.y, ordered.x, is_cliff || has(ordered.x, 31u));
    if !(has(texel, 31u) && is_in_scissor(vec2u(pixel)) && is_in_scissor(vec2u(pixel) + step)) {
        return 0u;
    }
    return select(texel, 0u, !is_same_instance(a, b) && (resumes(a, pixel, vec2i(step)) || resumes(b, pixel + vec2i(step), -vec2i(step))));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) {
        let pixel = vec2i(id.xy);
        let spot = spot_at(pixel);
        textureStore(edges_out, pixel, vec4u(max(edge_between(pixel, spot, vec2u(1u, 0u)), edge_between(pixel, spot, vec2u(0u, 1u)))));
    }
}

/// A line that covers a pixel.
struct Ink {
    color: vec3f,
    /// 0 if there is none.
    alpha: f32,
    /// The pixel whose instance it belongs to.
    owner: vec2u,
    is_blended: bool,
    is_outline: bool,
}

fn edge_over(pixel: vec2i) -> Ink {
    let most = i32(frame.edge_width);
    var ink = Ink(vec3f(), 0.0, vec2u(pixel), false, false);
    var nearest = 3e38;
    for (var i = 0; i < most * most; i++) {
        let offset = vec2i(i % most, i / most) - most / 2;
        let near = clamp(pixel + offset, vec2i(), vec2i(frame.size) - 1);
        let texel = textureLoad(edges, near, 0).x;
        let width = texel & 31u;
        if length(vec2f(near - pixel) + 0.5 * f32(1u - (width & 1u))) < 0.5 * f32(width) {
            let owner = vec2u(near) + ((vec2u(texel) >> vec2u(5u, 6u)) & vec2u(1u));
            let spot = spot_at(vec2i(owner));
            if dot(spot.position, frame.forward) < nearest {
                nearest = dot(spot.position, frame.forward);
                ink = Ink(style_of(spot).edge_color, clearness_at(spot.position), owner, spot.is_blended, false);
            }
        }
    }
    return ink;
}

fn ink_over(pixel: vec2u) -> Ink {
    if !is_in_scissor(pixel) {
        return Ink(vec3f(), 0.0, pixel, false, false);
    }
    @if(OUTLINE) {
        let reach = i32(frame.outline_width) * i32(!spot_at(vec2i(pixel)).is_highlighted);
        for (var far = 1; far <= reach; far++) {
            for (var turn = 0; turn < 8; turn++) {
                let angle = f32(turn) * 0.7853982;
                let near = vec2u(clamp(vec2f(pixel) + vec2f(cos(angle), sin(angle)) * f32(far) + 0.5, vec2f(), vec2f(frame.size - 1u)));
                if spot_at(vec2i(near)).is_highlighted {
                    return Ink(frame.outline_color, 1.0, near, spot_at(vec2i(near)).is_blended, true);
                }
            }
        }
    }
    @if(EDGES) { return edge_over(vec2i(pixel)); }
    @if(!EDGES) { return Ink(vec3f(), 0.0, pixel, false, false); }
}
