// The hardware rasteriser. There is no vertex buffer: a vertex's index names its bucket, entry and corner.

import package::bindings::{commands, frame, lists, records};
import package::host;
import package::host::{DRAW_TRIANGLES, SUBPIXELS, load_cluster, load_part};
import package::maths::has;
import package::textures::is_hole;
import package::vertices;
import package::visible::{contest, depth_at, triangle_id};

struct Corner {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) id: u32,
    @if(CUTOUTS) @location(1) @interpolate(flat) part: u32,
    @if(CUTOUTS) @location(2) uvs: vec4f,
    @if(CUTOUTS) @location(3) alpha: f32,
}

/// Moves a vertex onto the subpixel that the compute rasteriser would choose.
fn snapped(clip: vec4f, size: vec2f) -> vec4f {
    if !(clip.w > 0.0 && all(abs(clip.xy) < vec2f(4.0 * clip.w))) {
        return clip;
    }
    let middle = size * (0.5 * f32(SUBPIXELS));
    return vec4f((vertices::snap(clip, size) - middle) / vec2f(middle.x, -middle.y) * clip.w, clip.zw);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) copy: u32) -> Corner {
    let range = commands.ranges[index / (3u * DRAW_TRIANGLES)];
    let number = copy * DRAW_TRIANGLES + index / 3u % DRAW_TRIANGLES;
    var corner = Corner();
    corner.position = vec4f(2.0, 2.0, 0.0, 1.0);
    if (number >> range.w) >= range.y {
        return corner;
    }
    let slot = range.x + (number >> range.w);
    let triangle = number & ((1u << range.w) - 1u);
    let entry = lists[slot];
    let cluster = load_cluster(entry.cluster);
    if triangle >= cluster.triangles {
        return corner;
    }
    let record = records[entry.record];
    let at = vertices::vertices_of(entry, record, cluster, triangle)[index % 3u];
    corner.position =
        snapped(vertices::raster_position(entry, record, at), frame.lenses[vertices::views_of(entry)].size);
    corner.id = triangle_id(slot, triangle);
    @if(CUTOUTS) {
        corner.part = entry.part;
        corner.uvs = vertices::vertex_uvs(cluster, at);
        corner.alpha = vertices::vertex_extras(cluster, at).color.a;
    }
    return corner;
}

fn is_dropped(corner: Corner, is_front: bool) -> bool {
    var dropped = false;
    @if(CUTOUTS) {
        let part = load_part(corner.part);
        dropped = !(is_front || has(part.flags, host::DOUBLE_SIDED)) || is_hole(part, corner.uvs, corner.alpha);
    }
    return dropped;
}

struct Fragment {
    @location(0) id: u32,
    // Storing the very value that `ties` will see rules out any rounding between the two.
    @if(EXPORT) @builtin(frag_depth) depth: f32,
}

@fragment
fn camera(corner: Corner, @builtin(front_facing) is_front: bool) -> Fragment {
    @if(CUTOUTS) {
        if is_dropped(corner, is_front) {
            discard;
        }
    }
    var fragment = Fragment();
    fragment.id = corner.id;
    @if(EXPORT) { fragment.depth = corner.position.z; }
    return fragment;
}

@fragment
fn shadow(corner: Corner) {
    @if(CUTOUTS) {
        if is_dropped(corner, true) {
            discard;
        }
    }
}

@fragment
fn ties(corner: Corner, @builtin(front_facing) is_front: bool) {
    let pixel = vec2u(corner.position.xy);
    if !is_dropped(corner, is_front) && corner.position.z == depth_at(pixel) {
        contest(pixel, corner.id);
    }
}
