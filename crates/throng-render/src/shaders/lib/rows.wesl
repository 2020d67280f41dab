// The only code that knows how instances are stored.

import package::bindings::{frame, tables};
import package::host;
import package::host::{Batch, CHUNK_WORDS, HIGHLIGHTED, MIRRORED, NONE, Record, SHAPE_QUADS, Segment, Shape, Span, load_shape};
import package::maths::{has, is_moderate, normalize_or, sum};
import package::records::More;
import package::vertices::axes_of;
import package::wind::sway_of;

var<storage> columns: array<u32>;

fn column_float(at: u32) -> f32 {
    return bitcast<f32>(columns[at]);
}

fn column_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(columns[at], columns[at + 1u], columns[at + 2u]));
}

fn column_quad(at: u32) -> vec4f {
    return vec4f(column_vector(at), column_float(at + 3u));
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
    return Record(
        vec4f(rows[0], at.x), vec4f(rows[1], at.y), vec4f(rows[2], at.z), span.segment, 0u, 0u, 0u, 0u, 0u, vec2u(),
    );
}

fn identity() -> mat3x3f {
    return mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
}

/// The first word of a place's value in a column.
fn cell(column: vec2u, row: u32) -> u32 {
    return column.x + row * column.y;
}

/// A place's value in a column of single numbers.
fn number_or(column: vec2u, row: u32, absent: f32) -> f32 {
    if column.x == NONE {
        return absent;
    }
    return column_float(cell(column, row));
}

fn quad_or(column: vec2u, row: u32, absent: vec4f) -> vec4f {
    if column.x == NONE {
        return absent;
    }
    return column_quad(cell(column, row));
}

fn read_more(segment: Segment, row: u32, turn: u32) -> More {
    const WHOLE = vec4f(1.0, 1.0, 0.0, 0.0);
    // Without ids, rows are matched only while their number stays the same.
    var key = vec2u(turn, select(fed_rows(segment) * 0x9e3779b9u, 0u, segment.count == NONE));
    if segment.ids.x != NONE {
        key = vec2u(columns[cell(segment.ids, row)], 0u);
    }
    return More(quad_or(segment.cells, row, WHOLE), quad_or(segment.regions, row, WHOLE), quad_or(segment.data, row, vec4f()), key);
}

/// Its animation, rate and phase; then its blend.
fn read_play(segment: Segment, row: u32) -> mat2x3f {
    var blend = vec3f();
    if segment.blends.x != NONE {
        blend = column_vector(cell(segment.blends, row));
    }
    return mat2x3f(vec3f(number_or(segment.animations, row, 0.0), number_or(segment.rates, row, 1.0), number_or(segment.phases, row, 0.0)), blend);
}

fn read_weights(segment: Segment, row: u32) -> mat4x4f {
    let at = cell(segment.morphs, row);
    return mat4x4f(column_quad(at), column_quad(at + 4u), column_quad(at + 8u), column_quad(at + 12u));
}

/// The turn, in the set's space, that makes +Z face the camera. Its mirroring undoes the parent's.
fn facing_camera(segment: Segment) -> mat3x3f {
    let world_from_set = mat3x3f(segment.axis_x, segment.axis_y, segment.axis_z);
    var up = frame.up;
    var back = -frame.forward;
    if has(segment.flags, host::STAYS_UPRIGHT) {
        up = vec3f(0.0, 1.0, 0.0);
        back = normalize_or((back + frame.up * (0.01 * frame.forward.y)) * vec3f(1.0, 0.0, 1.0), vec3f(0.0, 0.0, 1.0));
    }
    let z = normalize_or(back * world_from_set, back);
    let x = normalize_or(cross(up * world_from_set, z), frame.right);
    return mat3x3f(x * select(1.0, -1.0, determinant(world_from_set) < 0.0), cross(z, x), z);
}

/// Variants count round, and a state that the model lacks is the usual one.
fn shape_number(segment: Segment, batch: Batch, row: u32) -> u32 {
    var number = 0u;
    if (segment.variants.x & segment.states.x) != NONE {
        let look = vec2u(clamp(vec2f(number_or(segment.variants, row, 0.0), number_or(segment.states, row, 0.0)), vec2f(), vec2f(1e9)));
        number = look.x % batch.variants + select(0u, look.y, look.y < batch.states) * batch.variants;
    }
    return number;
}

fn read_shape(segment: Segment, batch: Batch, row: u32) -> Shape {
    return load_shape(batch.shapes + shape_number(segment, batch, row) * SHAPE_QUADS);
}

/// A row's transform and sway: all that culling needs.
fn read_placement(span: Span, segment: Segment, shape: Shape, row: u32) -> Record {
    var axes = identity();
    var origin = vec3f();
    if segment.matrices.x != NONE {
        let at = cell(segment.matrices, row) + vec4u(0u, 1u, 2u, 3u) * segment.axis_stride;
        axes = mat3x3f(column_vector(at.x), column_vector(at.y), column_vector(at.z));
        origin = column_vector(at.w);
    }
    if segment.positions.x != NONE {
        origin = column_vector(cell(segment.positions, row));
    }
    if segment.rotations.x != NONE {
        axes = rotation_matrix(column_quad(cell(segment.rotations, row)));
    }
    if segment.sizes.x != NONE {
        axes = axes * column_float(cell(segment.sizes, row));
    }
    if segment.scales.x != NONE {
        let scale = column_vector(cell(segment.scales, row));
        axes = mat3x3f(axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z);
    }
    @if(FACING) {
        if has(segment.flags, host::FACES_CAMERA) {
            axes = facing_camera(segment) * axes;
        }
    }
    var record = place(span, segment, axes, origin);
    @if(HOOKS) { record.tint_b_flags = segment.flags; }
    @if(WIND) {
        let at = mat3x3f(segment.axis_x, segment.axis_y, segment.axis_z) * origin;
        let response = shape.pliancy * number_or(segment.winds, row, 1.0);
        record.sway = sway_of(axes_of(record), at, shape.top, response, segment.rank);
    }
    return record;
}

/// The places that a GPU feed's kernel says it has filled.
fn fed_rows(segment: Segment) -> u32 {
    if segment.count == NONE {
        return NONE;
    }
    return columns[segment.count];
}

fn is_drawable(record: Record) -> bool {
    return is_moderate(abs(record.x) + abs(record.y) + abs(record.z));
}

/// Whether a place holds an instance that is not hidden, and whose other numbers are neither NaN nor infinite.
fn is_shown(segment: Segment, row: u32) -> bool {
    let numbers = vec4f(
        number_or(segment.opacities, row, 1.0),
        number_or(segment.winds, row, 0.0),
        number_or(segment.variants, row, 0.0),
        number_or(segment.states, row, 0.0),
    );
    @if(MORE) {
        let more = read_more(segment, row, 0u);
        if !is_moderate((abs(more.cell) + abs(more.region) + abs(more.data)) * 1e-9) {
            return false;
        }
    }
    @if(POSES) {
        var sizes = vec4f(abs(read_play(segment, row)[0]) + abs(read_play(segment, row)[1]), 0.0);
        if segment.morphs.x != NONE {
            sizes += abs(read_weights(segment, row)[2]) + abs(read_weights(segment, row)[3]);
        }
        if !is_moderate(sizes * 1e-9) {
            return false;
        }
    }
    return (segment.order == NONE || columns[segment.order + row] != NONE)
        && is_moderate(numbers * 1e-9) && numbers.x * segment.opacity > 0.0
        && (segment.tints.x == NONE || is_moderate(vec4f(column_vector(cell(segment.tints, row)) * 1e-9, 0.0)));
}

fn is_highlighted(segment: Segment, row: u32) -> bool {
    var low = 0u;
    var high = segment.highlights.y;
    while low < high {
        let middle = (low + high) >> 1u;
        let found = tables[segment.highlights.x + (middle >> 2u)][middle & 3u];
        if found == row {
            return true;
        }
        low = select(low, middle + 1u, found < row);
        high = select(middle, high, found < row);
    }
    return false;
}

/// Adds the rest of a row to its transform, and the progress of its cross-fade.
fn complete_record(placed: Record, segment: Segment, row: u32, progress: f32) -> Record {
    var record = placed;
    record.row = segment.first_row + row;
    if segment.order != NONE {
        record.row = columns[segment.order + row];
    }
    record.turn = segment.first_turn + record.row;
    if segment.turns != NONE {
        record.turn = columns[segment.turns + row];
    }
    var tint = segment.tint;
    if segment.tints.x != NONE {
        tint *= column_vector(cell(segment.tints, row));
    }
    var flags = segment.flags;
    if is_highlighted(segment, record.row) {
        tint *= frame.highlight_tint;
        flags |= HIGHLIGHTED;
    }
    record.veil = pack2x16unorm(vec2f(saturate(number_or(segment.opacities, row, 1.0)) * segment.opacity, progress));
    tint = clamp(tint, vec3f(), vec3f(65504.0));
    // A flat instance counts as unmirrored, however its determinant was rounded.
    let axes = axes_of(record);
    let directions =
        mat3x3f(normalize_or(axes[0], vec3f()), normalize_or(axes[1], vec3f()), normalize_or(axes[2], vec3f()));
    record.tint_rg = pack2x16float(tint.rg);
    record.tint_b_flags =
        pack2x16float(vec2f(tint.b, 0.0)) | flags | select(0u, MIRRORED, determinant(directions) < -1e-6);
    return record;
}

/// The address of the first place's origin, and the stride.
fn origins_of(segment: Segment) -> vec2u {
    return select(segment.matrices + vec2u(3u * segment.axis_stride, 0u), segment.positions, segment.matrices.x == NONE);
}

/// A box around a chunk's rows, in the set's space.
struct ChunkBounds {
    center: vec3f,
    half: vec3f,
    /// No row reaches farther from its origin.
    reach: f32,
}

/// For rows that show a model of this reach.
fn read_chunk(segment: Segment, chunk: u32, model_reach: f32) -> ChunkBounds {
    let at = segment.chunks + chunk * CHUNK_WORDS;
    let low = column_vector(at);
    let high = column_vector(at + 3u);
    let reach = column_float(at + 6u) * model_reach * 1.0001 + sum(abs(low) + abs(high)) * 3e-7;
    return ChunkBounds((low + high) * 0.5, (high - low) * 0.5 + reach, reach);
}
