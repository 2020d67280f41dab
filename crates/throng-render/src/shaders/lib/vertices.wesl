// From a list entry and a triangle's number to vertices on the screen. Every pass goes through here, with
// explicit `fma`, so that all of them compute the same bits.

import package::bindings::{frame, geometry};
import package::host;
import package::host::{Cluster, Entry, FLUTTERS, HAS_EXTRAS, HAS_UVS, MIRRORED, NO_DIRECTION, Record, SUBPIXELS};
import package::hooks::hooked_vertex;
import package::maths::{has, normalize_or};
import package::poses::posed;
import package::records::more_of;
import package::strokes::{stroke_corner, stroke_of};
import package::wind::swayed;

fn axes_of(record: Record) -> mat3x3f {
    return transpose(mat3x3f(record.x.xyz, record.y.xyz, record.z.xyz));
}

fn is_mirrored(record: Record) -> bool {
    return has(record.tint_b_flags, MIRRORED);
}

/// The length of the longest axis.
fn scale_of(record: Record) -> f32 {
    let squares = record.x.xyz * record.x.xyz + record.y.xyz * record.y.xyz + record.z.xyz * record.z.xyz;
    return sqrt(max(squares.x, max(squares.y, squares.z)));
}

fn view_of(entry: Entry) -> u32 {
    return entry.info & 7u;
}

/// Whether an entry's view draws the backs of a part with these flags. A solid that is cut open shows its inside.
fn is_two_sided(entry: Entry, flags: u32) -> bool {
    var wanted = select(3u << host::SHADOW_KIND_SHIFT, host::DOUBLE_SIDED, view_of(entry) == host::CAMERA);
    @if(CLIPS) { wanted |= select(0u, host::SOLID, has(entry.info, host::CLIPPED)); }
    return has(flags, wanted);
}

/// The number of quads that hold one word for each of a cluster's triangles.
fn triangle_quads(cluster: Cluster) -> u32 {
    return (cluster.triangles + 3u) >> 2u;
}

/// The addresses of a triangle's vertices, counter-clockwise from the front in the world.
fn vertices_of(entry: Entry, record: Record, cluster: Cluster, triangle: u32) -> vec3u {
    let data = entry.cluster + cluster.data;
    let indices = geometry[data + (triangle >> 2u)][triangle & 3u];
    var is_swapped = is_mirrored(record);
    @if(STROKES) { is_swapped &= !has(entry.info, host::IS_STROKE); }
    let shifts = select(vec3u(0u, 8u, 16u), vec3u(0u, 16u, 8u), is_swapped);
    return data + 2u * triangle_quads(cluster) + ((vec3u(indices) >> shifts) & vec3u(0xffu));
}

/// A triangle's place in its mesh, as the user gave it.
fn original_number(entry: Entry, cluster: Cluster, triangle: u32) -> u32 {
    return geometry[entry.cluster + cluster.data + triangle_quads(cluster) + (triangle >> 2u)][triangle & 3u];
}

/// A vertex's position and normal, as its pose and its set's hook leave them.
fn shaped(entry: Entry, record: Record, vertex: u32) -> mat2x3f {
    var own = mat2x3f(bitcast<vec3f>(geometry[vertex].xyz), unpack_direction(geometry[vertex].w));
    @if(POSES) {
        if has(record.tint_b_flags, host::HAS_POSE) {
            own = posed(entry, record, host::load_cluster(entry.cluster), vertex, own);
        }
    }
    @if(HOOKS) {
        if has(record.tint_b_flags, host::HAS_HOOK) {
            let cluster = host::load_cluster(entry.cluster);
            let normal = normalize_or(own[1], vec3f());
            return hooked_vertex(entry, record, own[0], normal, vertex_uvs(cluster, vertex).xy, vertex_extras(cluster, vertex).color);
        }
    }
    return own;
}

/// The same in the wind: its position and normal in its model's space at this moment.
fn model_vertex(entry: Entry, record: Record, vertex: u32) -> mat2x3f {
    var own = shaped(entry, record, vertex);
    @if(WIND) { own[0] = swayed(record, own[0], has(entry.info, FLUTTERS)); }
    return own;
}

struct ModelTriangle {
    corners: mat3x3f,
    normals: mat3x3f,
}

/// A loop, since compilers put a copy of every function where it is called, and take long over those of skins and hooks.
fn model_triangle(entry: Entry, record: Record, at: vec3u) -> ModelTriangle {
    var all = ModelTriangle();
    var left = at;
    for (var corner = 0; corner < 3; corner++) {
        let own = model_vertex(entry, record, left.x);
        all = ModelTriangle(mat3x3f(all.corners[1], all.corners[2], own[0]), mat3x3f(all.normals[1], all.normals[2], own[1]));
        left = left.yzx;
    }
    return all;
}

/// The octahedral mapping, as in throng-scene's `packing`. Unfolded directions are not of unit length.
fn fold_direction(direction: vec3f) -> vec2f {
    let on = direction / dot(abs(direction), vec3f(1.0));
    return select(on.xy, (1.0 - abs(on.yx)) * select(vec2f(-1.0), vec2f(1.0), on.xy >= vec2f()), on.z < 0.0);
}

fn unfold_direction(flat: vec2f) -> vec3f {
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    return vec3f(flat + select(vec2f(1.0), vec2f(-1.0), flat >= vec2f()) * max(-z, 0.0), z);
}

/// Octahedral, two 16-bit numbers. Zero where the mesh has none.
fn unpack_direction(bits: u32) -> vec3f {
    return select(unfold_direction(unpack2x16snorm(bits)), vec3f(), bits == NO_DIRECTION);
}

/// Both sets of texture coordinates, moved to the instance's cell.
fn in_cell(entry: Entry, record: Record, uvs: vec4f) -> vec4f {
    @if(MORE) { return fma(uvs, more_of(entry, record).cell.xyxy, more_of(entry, record).cell.zwzw); }
    @if(!MORE) { return uvs; }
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

/// From the model's space to the world, with the camera at the origin.
fn placed(record: Record, p: vec3f) -> vec3f {
    return vec3f(apply_row(record.x, p), apply_row(record.y, p), apply_row(record.z, p));
}

fn to_clip(view: u32, p: vec3f) -> vec4f {
    let m = frame.lenses[view].clip_from_world;
    return fma(m[0], vec4f(p.x), fma(m[1], vec4f(p.y), fma(m[2], vec4f(p.z), m[3])));
}

/// A live view pushes each entry back by a few units in the last place, so that surfaces at equal depth have the
/// same winner in every frame.
fn nudged(entry: Entry, clip: vec4f) -> vec4f {
    let steps = f32((entry.info >> 16u) & 31u);
    return vec4f(clip.xy, clip.z * fma(steps, -frame.lenses[view_of(entry)].nudge, 1.0), clip.w);
}

/// Where a corner of a triangle is in the world.
fn world_corner(entry: Entry, record: Record, at: vec3u, corner: u32) -> vec3f {
    @if(STROKES) {
        if has(entry.info, host::IS_STROKE) {
            return stroke_corner(entry, record, at, corner);
        }
    }
    return placed(record, model_vertex(entry, record, at[corner])[0]);
}

/// The position that is rasterised.
fn raster_position(entry: Entry, record: Record, at: vec3u, corner: u32) -> vec4f {
    return nudged(entry, to_clip(view_of(entry), world_corner(entry, record, at, corner)));
}

fn raster_corners(entry: Entry, record: Record, at: vec3u) -> mat3x4f {
    return mat3x4f(raster_position(entry, record, at, 0u), raster_position(entry, record, at, 1u), raster_position(entry, record, at, 2u));
}

/// Whole subpixels from the top left corner. Both rasterisers round this way, so they meet without cracks.
fn snap(clip: vec4f, size: vec2f) -> vec2f {
    let middle = size * (0.5 * f32(SUBPIXELS));
    return round(fma(clip.xy * (1.0 / clip.w), vec2f(middle.x, -middle.y), middle));
}

/// Moves a vertex onto its subpixel.
fn snapped(clip: vec4f, size: vec2f) -> vec4f {
    if !(clip.w > 0.0 && all(abs(clip.xy) < vec2f(4.0 * clip.w))) {
        return clip;
    }
    let middle = size * (0.5 * f32(SUBPIXELS));
    return vec4f((snap(clip, size) - middle) / vec2f(middle.x, -middle.y) * clip.w, clip.zw);
}

/// Perspective-correct barycentric weights, and their change from one pixel to the next.
struct Weights {
    at: vec3f,
    across: vec3f,
    down: vec3f,
}

/// Each corner's weight at a pixel, its change to the next pixel across and its change downwards. They are linear on
/// the screen, and must be divided by their sum. Corners may lie behind the eye (Olano and Greer, 1997).
fn homogeneous_weights(corners: mat3x4f, pixel: vec2u, size: vec2f) -> mat3x3f {
    let pitch = vec2f(2.0, -2.0) / size;
    let ndc = (vec2f(pixel) + 0.5) * pitch + vec2f(-1.0, 1.0);
    var rows = transpose(corners);
    let unit = 1.0 / (abs(rows[3].x) + abs(rows[3].y) + abs(rows[3].z));
    let w = rows[3] * unit;
    let x = (rows[0] - ndc.x * rows[3]) * unit;
    let y = (rows[1] - ndc.y * rows[3]) * unit;
    return mat3x3f(cross(x, y), cross(y, w) * pitch.x, cross(w, x) * pitch.y);
}

fn weights_at(corners: mat3x4f, pixel: vec2u, size: vec2f) -> Weights {
    let linear = homogeneous_weights(corners, pixel, size);
    let raw = linear[0];
    let total = dot(raw, vec3f(1.0));
    // Snapping can put a pixel's centre just outside its triangle.
    let inside = max(raw * sign(total), vec3f());
    let kept = dot(inside, vec3f(1.0));
    if !(abs(total) > 1e-30 && kept > 1e-30) {
        return Weights(vec3f(1.0 / 3.0), vec3f(), vec3f());
    }
    let at = inside / kept;
    let across = linear[1] / total;
    let down = linear[2] / total;
    return Weights(at, across - at * dot(across, vec3f(1.0)), down - at * dot(down, vec3f(1.0)));
}

/// The weights of a triangle's vertices at a pixel of a view. `model` is its corners in its model's space.
fn weights_on(entry: Entry, record: Record, at: vec3u, model: mat3x3f, view: u32, pixel: vec2u) -> Weights {
    var world = mat3x3f(placed(record, model[0]), placed(record, model[1]), placed(record, model[2]));
    @if(STROKES) {
        if has(entry.info, host::IS_STROKE) {
            world = mat3x3f(stroke_corner(entry, record, at, 0u), stroke_corner(entry, record, at, 1u), stroke_corner(entry, record, at, 2u));
        }
    }
    let corners = mat3x4f(to_clip(view, world[0]), to_clip(view, world[1]), to_clip(view, world[2]));
    var weights = weights_at(corners, pixel, frame.lenses[view].size);
    @if(STROKES) {
        if has(entry.info, host::IS_STROKE) {
            let cuts = stroke_of(entry, record, at).cuts;
            let along = mix(cuts.x, 1.0 - cuts.y, weights.at.z);
            weights.at = vec3f(1.0 - along, 0.0, along);
        }
    }
    return weights;
}
