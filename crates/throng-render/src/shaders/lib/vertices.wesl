// From a list entry and a triangle's number to vertices on the screen. Every pass goes through here, with
// explicit `fma`, so that all of them compute the same bits.

import package::bindings::{frame, geometry};
import package::host::{Cluster, Entry, HAS_EXTRAS, HAS_UVS, MIRRORED, NO_DIRECTION, Record, SUBPIXELS};
import package::maths::has;

fn axes_of(record: Record) -> mat3x3f {
    return transpose(mat3x3f(record.x.xyz, record.y.xyz, record.z.xyz));
}

fn is_mirrored(record: Record) -> bool {
    return has(record.tint_b_flags, MIRRORED);
}

/// The view of a cluster's entry, or the mask of views of a task's.
fn views_of(entry: Entry) -> u32 {
    return entry.info & 0xffu;
}

/// The number of quads that hold one word for each of a cluster's triangles.
fn triangle_quads(cluster: Cluster) -> u32 {
    return (cluster.triangles + 3u) >> 2u;
}

/// The addresses of a triangle's vertices, counter-clockwise from the front in the world.
fn vertices_of(entry: Entry, record: Record, cluster: Cluster, triangle: u32) -> vec3u {
    let data = entry.cluster + cluster.data;
    let indices = geometry[data + (triangle >> 2u)][triangle & 3u];
    let shifts = select(vec3u(0u, 8u, 16u), vec3u(0u, 16u, 8u), is_mirrored(record));
    return data + 2u * triangle_quads(cluster) + ((vec3u(indices) >> shifts) & vec3u(0xffu));
}

/// A triangle's place in its mesh, as the user gave it.
fn original_number(entry: Entry, cluster: Cluster, triangle: u32) -> u32 {
    return geometry[entry.cluster + cluster.data + triangle_quads(cluster) + (triangle >> 2u)][triangle & 3u];
}

fn model_position(vertex: u32) -> vec3f {
    return bitcast<vec3f>(geometry[vertex].xyz);
}

/// Octahedral, two 16-bit numbers. Zero where the mesh has none.
fn unpack_direction(bits: u32) -> vec3f {
    let flat = unpack2x16snorm(bits);
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    let fold = select(vec2f(1.0), vec2f(-1.0), flat >= vec2f()) * max(-z, 0.0);
    return select(vec3f(flat + fold, z), vec3f(), bits == NO_DIRECTION);
}

fn vertex_normal(vertex: u32) -> vec3f {
    return unpack_direction(geometry[vertex].w);
}

/// Both sets of texture coordinates.
fn vertex_uvs(cluster: Cluster, vertex: u32) -> vec4f {
    if !has(cluster.streams, HAS_UVS) {
        return vec4f();
    }
    return bitcast<vec4f>(geometry[vertex + cluster.vertices]);
}

struct Extras {
    color: vec4f,
    tangent: vec4f,
}

fn vertex_extras(cluster: Cluster, vertex: u32) -> Extras {
    if !has(cluster.streams, HAS_EXTRAS) {
        return Extras(vec4f(1.0), vec4f());
    }
    let bits = geometry[vertex + cluster.vertices * select(1u, 2u, has(cluster.streams, HAS_UVS))];
    let color = vec4f(unpack2x16float(bits.x), unpack2x16float(bits.y));
    return Extras(color, vec4f(unpack_direction(bits.z), bitcast<f32>(bits.w)));
}

fn apply_row(row: vec4f, p: vec3f) -> f32 {
    return fma(row.x, p.x, fma(row.y, p.y, fma(row.z, p.z, row.w)));
}

/// Where an instance's vertex is, with the camera at the origin.
fn world_position(record: Record, vertex: u32) -> vec3f {
    let p = model_position(vertex);
    return vec3f(apply_row(record.x, p), apply_row(record.y, p), apply_row(record.z, p));
}

fn to_clip(view: u32, p: vec3f) -> vec4f {
    let m = frame.lenses[view].clip_from_world;
    return fma(m[0], vec4f(p.x), fma(m[1], vec4f(p.y), fma(m[2], vec4f(p.z), m[3])));
}

/// The position that is rasterised. A live view pushes each entry back by a few units in the last place,
/// so that surfaces at equal depth have the same winner in every frame.
fn raster_position(entry: Entry, record: Record, vertex: u32) -> vec4f {
    let clip = to_clip(views_of(entry), world_position(record, vertex));
    let steps = f32((entry.info >> 16u) & 31u);
    return vec4f(clip.xy, clip.z * fma(steps, -frame.lenses[views_of(entry)].nudge, 1.0), clip.w);
}

/// Whole subpixels from the top left corner. Both rasterisers round this way, so they meet without cracks.
fn snap(clip: vec4f, size: vec2f) -> vec2f {
    let middle = size * (0.5 * f32(SUBPIXELS));
    return round(fma(clip.xy * (1.0 / clip.w), vec2f(middle.x, -middle.y), middle));
}

/// Perspective-correct barycentric weights, and their change from one pixel to the next.
struct Weights {
    at: vec3f,
    across: vec3f,
    down: vec3f,
}

/// Works in homogeneous coordinates, so corners may lie behind the eye (Olano and Greer, 1997).
fn weights_at(corners: mat3x4f, pixel: vec2u, size: vec2f) -> Weights {
    let pitch = vec2f(2.0, -2.0) / size;
    let ndc = (vec2f(pixel) + 0.5) * pitch + vec2f(-1.0, 1.0);
    var rows = transpose(corners);
    let unit = 1.0 / (abs(rows[3].x) + abs(rows[3].y) + abs(rows[3].z));
    let w = rows[3] * unit;
    let x = (rows[0] - ndc.x * rows[3]) * unit;
    let y = (rows[1] - ndc.y * rows[3]) * unit;
    let raw = cross(x, y);
    let total = dot(raw, vec3f(1.0));
    // Snapping can put a pixel's centre just outside its triangle.
    let inside = max(raw * sign(total), vec3f());
    let kept = dot(inside, vec3f(1.0));
    if !(abs(total) > 1e-30 && kept > 1e-30) {
        return Weights(vec3f(1.0 / 3.0), vec3f(), vec3f());
    }
    let at = inside / kept;
    let across = cross(y, w) * (pitch.x / total);
    let down = cross(w, x) * (pitch.y / total);
    return Weights(at, across - at * dot(across, vec3f(1.0)), down - at * dot(down, vec3f(1.0)));
}
