// The only code that knows how instances are stored.

import package::host::{CHUNK_WORDS, MIRRORED, NONE, Record, Segment, Span};
import package::maths::{normalize_or, sum};

var<storage> columns: array<u32>;

fn column_float(at: u32) -> f32 {
    return bitcast<f32>(columns[at]);
}

fn column_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(columns[at], columns[at + 1u], columns[at + 2u]));
}

fn rotation_matrix(q: vec4f) -> mat3x3f {
    let d = q.xyz * (2.0 / dot(q, q));
    let square = q.xyz * d;
    let mixed = q.yzx * d.zxy;
    let turned = q.w * d;
    return mat3x3f(
        vec3f(1.0 - square.y - square.z, mixed.z + turned.z, mixed.y - turned.y),
        vec3f(mixed.z - turned.z, 1.0 - square.x - square.z, mixed.x + turned.x),
        vec3f(mixed.y + turned.y, mixed.x - turned.x, 1.0 - square.x - square.y),
    );
}

/// Places something from a set's space in the world, with the camera at the origin.
fn place(span: Span, segment: Segment, axes: mat3x3f, origin: vec3f) -> Record {
    let world_from_set = mat3x3f(segment.axis_x, segment.axis_y, segment.axis_z);
    let rows = transpose(world_from_set * axes);
    let at = (world_from_set * origin + span.offset) + span.offset_low;
    return Record(vec4f(rows[0], at.x), vec4f(rows[1], at.y), vec4f(rows[2], at.z), span.segment, 0u, 0u, 0u);
}

fn identity() -> mat3x3f {
    return mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
}

/// A row's transform: all that culling needs.
fn read_placement(span: Span, segment: Segment, row: u32) -> Record {
    var axes = identity();
    var origin = vec3f();
    if segment.matrices != NONE {
        let at = segment.matrices + row * 12u;
        axes = mat3x3f(column_vector(at), column_vector(at + 3u), column_vector(at + 6u));
        origin = column_vector(at + 9u);
    }
    if segment.positions != NONE {
        origin = column_vector(segment.positions + row * 3u);
    }
    if segment.rotations != NONE {
        let at = segment.rotations + row * 4u;
        axes = rotation_matrix(vec4f(column_vector(at), column_float(at + 3u)));
    }
    if segment.sizes != NONE {
        axes = axes * column_float(segment.sizes + row);
    }
    if segment.scales != NONE {
        let scale = column_vector(segment.scales + row * 3u);
        axes = mat3x3f(axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z);
    }
    return place(span, segment, axes, origin);
}

/// False also for NaN.
fn is_drawable(record: Record) -> bool {
    return all(abs(record.x) + abs(record.y) + abs(record.z) < vec4f(1e30));
}

/// Adds the rest of a row to its transform.
fn complete_record(placed: Record, segment: Segment, row: u32) -> Record {
    var record = placed;
    record.row = segment.first_row + row;
    if segment.order != NONE {
        record.row = columns[segment.order + row];
    }
    var tint = segment.tint;
    if segment.tints != NONE {
        tint *= column_vector(segment.tints + row * 3u);
    }
    tint = clamp(tint, vec3f(), vec3f(65504.0));
    // A flat instance counts as unmirrored, however its determinant was rounded.
    let axes = transpose(mat3x3f(record.x.xyz, record.y.xyz, record.z.xyz));
    let directions =
        mat3x3f(normalize_or(axes[0], vec3f()), normalize_or(axes[1], vec3f()), normalize_or(axes[2], vec3f()));
    record.tint_rg = pack2x16float(tint.rg);
    record.tint_b_flags =
        pack2x16float(vec2f(tint.b, 0.0)) | segment.flags | select(0u, MIRRORED, determinant(directions) < -1e-6);
    return record;
}

struct ChunkBounds {
    center: vec3f,
    half: vec3f,
}

/// A box in the set's space around a chunk's rows, when they show a model of this reach.
fn read_chunk(segment: Segment, chunk: u32, reach: f32) -> ChunkBounds {
    let at = segment.chunks + chunk * CHUNK_WORDS;
    let low = column_vector(at);
    let high = column_vector(at + 3u);
    let rounding = sum(abs(low) + abs(high)) * 3e-7;
    return ChunkBounds((low + high) * 0.5, (high - low) * 0.5 + column_float(at + 6u) * reach * 1.0001 + rounding);
}
