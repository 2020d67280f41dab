// The hardware rasteriser. There is no vertex buffer: a vertex's index names its bucket, entry and corner.
// With `IMPOSTORS`, every entry is an impostor.

import package::bindings::{commands, frame, lists, records};
import package::cutouts;
import package::dither;
import package::host::{DRAW_TRIANGLES, Entry, Record, load_cluster, load_part};
import package::impostors;
import package::maths::ndc_from_pixel;
import package::vertices;
import package::visible::{contest, depth_at, triangle_id};

struct Corner {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) id: u32,
    @if(LEVELS || DISSOLVE) @location(1) @interpolate(flat) veil: vec4u,
    @if((CUTOUTS || LEVELS || DISSOLVE) && !IMPOSTORS) @location(2) @interpolate(flat) two_sided_and_view: vec2u,
    @if(CUTOUTS && !IMPOSTORS) @location(3) @interpolate(flat) mask: vec4u,
    @if(CUTOUTS && !IMPOSTORS) @location(4) masking: vec3f,
    @if(IMPOSTORS) @location(2) @interpolate(flat) view: u32,
    @if(IMPOSTORS) @location(3) @interpolate(flat) place: vec4f,
    @if(IMPOSTORS) @location(4) @interpolate(flat) across: vec4f,
    @if(IMPOSTORS) @location(5) @interpolate(flat) down: vec4f,
    @if(IMPOSTORS) @location(6) @interpolate(flat) ray: vec4f,
    @if(IMPOSTORS) @location(7) @interpolate(flat) sway: vec4f,
    @if(IMPOSTORS) @location(8) @interpolate(flat) limits: vec4f,
    @if(IMPOSTORS) @location(9) @interpolate(flat) plots: vec4u,
}

/// A triangle that has this for all its corners is not drawn.
fn nowhere() -> Corner {
    var corner = Corner();
    corner.position = vec4f(2.0, 2.0, 0.0, 1.0);
    return corner;
}

@if(!IMPOSTORS)
fn corner_of(entry: Entry, record: Record, triangle: u32, number: u32) -> Corner {
    var corner = nowhere();
    let cluster = load_cluster(entry.cluster);
    if triangle >= cluster.triangles {
        return corner;
    }
    let view = vertices::view_of(entry);
    let at = vertices::vertices_of(entry, record, cluster, triangle);
    corner.position = vertices::snapped(vertices::raster_position(entry, record, at, number), frame.lenses[view].size);
    @if(CUTOUTS || LEVELS || DISSOLVE) {
        corner.two_sided_and_view = vec2u(u32(vertices::is_two_sided(entry, load_part(entry.part).flags)), view);
    }
    @if(CUTOUTS) {
        corner.mask = cutouts::mask_of(entry, record, load_part(entry.part));
        corner.masking = cutouts::masking_of(entry, record, load_part(entry.part), cluster, at[number]);
    }
    return corner;
}

@if(IMPOSTORS)
fn corner_of(entry: Entry, record: Record, triangle: u32, number: u32) -> Corner {
    let view = vertices::view_of(entry);
    let card = impostors::card_of(entry, record);
    let rectangle = vec4f(impostors::rectangle_of(entry, record, card));
    let at = select(rectangle.xy, rectangle.zw, ((vec2u(triangle + number) >> vec2u(0u, 1u)) & vec2u(1u)) != vec2u());
    var corner = Corner();
    corner.position = vec4f(ndc_from_pixel(at, frame.lenses[view].size), 0.5, 1.0);
    corner.view = view;
    corner.place = card.place;
    corner.across = card.across;
    corner.down = card.down;
    corner.ray = card.ray;
    corner.sway = card.sway;
    corner.limits = card.limits;
    corner.plots = card.plots;
    return corner;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> Corner {
    let range = commands.ranges[index / (3u * DRAW_TRIANGLES)];
    let number = copy * DRAW_TRIANGLES + index / 3u % DRAW_TRIANGLES;
    if (number >> range.w) >= range.y {
        return nowhere();
    }
    let slot = range.x + (number >> range.w);
    let triangle = number & ((1u << range.w) - 1u);
    let entry = lists[slot];
    let record = records[entry.record];
    var corner = corner_of(entry, record, triangle, index % 3u);
    corner.id = triangle_id(slot, triangle);
    @if(LEVELS || DISSOLVE) { corner.veil = dither::veil_of(entry, record); }
    return corner;
}

/// A fragment's depth, or 0 if it is dropped.
fn depth_of(corner: Corner, is_front: bool) -> f32 {
    var depth = corner.position.z;
    let texel = vec2u(corner.position.xy);
    @if(IMPOSTORS) {
        let card =
            impostors::Card(corner.place, corner.across, corner.down, corner.ray, corner.sway, corner.limits, corner.plots);
        let strike = impostors::strike(card, texel - frame.lenses[corner.view].corner, corner.view);
        depth = select(0.0, strike.depth, strike.is_hit);
    }
    @if(CUTOUTS && !IMPOSTORS) {
        let area = abs(determinant(mat2x2f(dpdxFine(corner.masking.xy), dpdyFine(corner.masking.xy))));
        let pixel = texel - frame.lenses[corner.two_sided_and_view.y].corner;
        depth *= f32(!cutouts::is_hole(corner.mask, corner.masking, area, corner.id, pixel));
    }
    @if((CUTOUTS || LEVELS || DISSOLVE) && !IMPOSTORS) { depth *= f32(is_front || corner.two_sided_and_view.x != 0u); }
    @if(LEVELS || DISSOLVE) {
        depth *= f32(!dither::is_dithered_away(corner.veil, texel - frame.lenses[corner.veil.w].corner, depth));
    }
    return depth;
}

fn kept_depth(corner: Corner, is_front: bool) -> f32 {
    let depth = depth_of(corner, is_front);
    @if(CUTOUTS || LEVELS || DISSOLVE || IMPOSTORS) {
        if !(depth > 0.0) {
            discard;
        }
    }
    return depth;
}

struct Fragment {
    @location(0) id: u32,
    // Storing the very value that `ties` will see rules out any rounding between the two.
    @if(EXPORT || IMPOSTORS) @builtin(frag_depth) depth: f32,
}

@fragment
fn camera(corner: Corner, @builtin(front_facing) is_front: bool) -> Fragment {
    let depth = kept_depth(corner, is_front);
    var fragment = Fragment();
    fragment.id = corner.id;
    @if(EXPORT || IMPOSTORS) { fragment.depth = depth; }
    return fragment;
}

@if(!IMPOSTORS) @fragment
fn shadow(corner: Corner, @builtin(front_facing) is_front: bool) {
    kept_depth(corner, is_front);
}

@if(IMPOSTORS) @fragment
fn shadow(corner: Corner) -> @builtin(frag_depth) f32 {
    return kept_depth(corner, true);
}

@fragment
fn ties(corner: Corner, @builtin(front_facing) is_front: bool) {
    let pixel = vec2u(corner.position.xy);
    let depth = depth_of(corner, is_front);
    if depth > 0.0 && depth == depth_at(pixel) {
        contest(pixel, corner.id);
    }
}
