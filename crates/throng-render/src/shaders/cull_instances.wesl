// A workgroup tests some chunks side by side. It sifts those whose rows are smaller than a pixel, and then takes the rows that are left 64 at a time.
// Survivors become records and choose their levels. Each level becomes tasks for the cluster pass or, if it is one cluster, a list entry at once.

import package::bindings::{frame, stage};
import package::buckets;
import package::buckets::{Claim, Grain, lists_out, records_out, redeem, reserve};
import package::clips;
import package::dither;
import package::host;
import package::host::{CAMERA, CHUNK_ROWS, Entry, NONE, Record, Segment, Shape};
import package::host::{load_batch, load_level, load_segment, load_task};
import package::levels;
import package::marks;
import package::maths::{greatest, group_number, has};
import package::records::places_of;
import package::rows;
import package::sight::{Box, Sight, box_of, look, may_cover_a_pixel_center, nearest_w};
import package::spans::{chunk_of, pose_flags, span_of, spans, write_further};
import package::vertices;

/// Rows are sifted if none reaches farther from its origin than so many pixels.
const SPECK: f32 = 0.35;

/// What one thread finds out for all.
struct Chunk {
    span: u32,
    first_row: u32,
    /// A bit for each row that is to be tested.
    rows: vec2u,
    views: u32,
    /// That of a sphere around each row's origin, if they are to be sifted; otherwise 0.
    radius: f32,
    /// Whether the last frame hid all of it.
    is_deferred: bool,
}

var<workgroup> group_chunks: array<Chunk, CHUNK_ROWS>;
/// The chunks that have rows to test: each one's number, below the count of the rows before it.
var<workgroup> group_queue: array<u32, CHUNK_ROWS>;
/// In that form, the count of those chunks and of all their rows.
var<workgroup> group_queued: atomic<u32>;
var<workgroup> group_work: u32;
/// A bit for each chunk that is to be sifted.
var<workgroup> group_specks: array<atomic<u32>, 2>;

fn look_at(box: Box, segment: Segment, views: u32) -> Sight {
    @if(DISSOLVE) {
        if dither::is_gone(segment, box.center, box.radius) {
            return Sight();
        }
    }
    return look(box, views);
}

/// The radius in the world of rows that are specks in all of some views, or else 0.
fn speck_radius(box: Box, segment: Segment, reach: f32, views: u32) -> f32 {
    let axes = mat3x3f(segment.axis_x, segment.axis_y, segment.axis_z);
    let gram = transpose(axes) * axes;
    let radius = reach * sqrt(greatest(abs(gram[0]) + abs(gram[1]) + abs(gram[2]))) + 2.0 * box.fuzz;
    var is_speck = frame.culling != 0u && frame.stroke_reach == 0.0 && rows::origins_of(segment).x != NONE;
    for (var left = views; left != 0u; left &= left - 1u) {
        let view = firstTrailingBit(left);
        is_speck &= radius * frame.lenses[view].pixels_per_metre < SPECK * nearest_w(view, box);
    }
    return select(0.0, radius, is_speck);
}

fn test_chunk(group: u32) -> Chunk {
    var wanted = vec2u(NONE);
    if stage.late != 0u && group < stage.end_group {
        wanted = marks::deferred(group);
    }
    if group >= stage.end_group || all(wanted == vec2u()) {
        return Chunk();
    }
    let index = span_of(group);
    let span = spans[index];
    let segment = load_segment(span.segment);
    let first_row = chunk_of(span, group) * CHUNK_ROWS;
    let ends = max(vec2u(span.first_row, min(span.end_row, rows::fed_rows(segment))), vec2u(first_row)) - first_row;
    wanted &= marks::first(ends.y) & ~marks::first(ends.x);
    if segment.chunks == NONE {
        return Chunk(index, first_row, wanted, span.views, 0.0, false);
    }
    let bounds = rows::read_chunk(segment, chunk_of(span, group), load_batch(span.batch).reach);
    let box = box_of(rows::place(span, segment, rows::identity(), bounds.center), vec3f(), bounds.half);
    let sight = look_at(box, segment, span.views);
    if sight.views == 0u {
        return Chunk(index, first_row, vec2u(), 0u, 0.0, sight.deferred);
    }
    return Chunk(index, first_row, wanted, sight.views, speck_radius(box, segment, bounds.reach, sight.views), false);
}

/// Marks the rows that may cover a pixel's centre. Most specks do not, and this reads only their origins.
fn sift(number: u32, member: u32) {
    let chunk = group_chunks[number];
    if !marks::is_marked(chunk.rows, member) {
        return;
    }
    let span = spans[chunk.span];
    let segment = load_segment(span.segment);
    let origin = rows::column_vector(rows::cell(rows::origins_of(segment), chunk.first_row + member));
    let center = vertices::placed(rows::place(span, segment, rows::identity(), origin), vec3f());
    for (var left = chunk.views; left != 0u; left &= left - 1u) {
        if may_cover_a_pixel_center(firstTrailingBit(left), center, chunk.radius) {
            marks::mark(number, member);
        }
    }
}

/// The number of the chunk, and the member of it, that has a place among all rows that are queued.
fn dequeue(place: u32, chunks: u32) -> vec2u {
    var at = 0u;
    for (var step = CHUNK_ROWS / 2u; step > 0u; step >>= 1u) {
        if at + step < chunks && (group_queue[at + step] >> 8u) <= place {
            at += step;
        }
    }
    let number = group_queue[at] & 0xffu;
    return vec2u(number, marks::nth(group_chunks[number].rows, place - (group_queue[at] >> 8u)));
}

/// What an instance draws: a level for each cascade, or for the camera one and the one that it fades into.
struct Draws {
    /// Addresses, or `NONE`.
    levels: vec4u,
    /// Each one's view and flags, for `Entry::info`.
    infos: vec4u,
    progress: f32,
}

/// Edges would be drawn between the pixels of two levels, so what has them does not fade.
fn choose(record: Record, shape: Shape, views: u32, rung: u32, fades: bool) -> Draws {
    let subject = levels::Subject(shape, vertices::placed(record, shape.center), vertices::scale_of(record), rung);
    if views == 1u << CAMERA {
        var blend = levels::Blend(shape.levels, NONE, 0.0);
        @if(LEVELS) {
            blend = levels::for_camera(subject);
            blend.second = select(NONE, blend.second, fades);
        }
        var infos = vec2u(host::FADES_OUT, host::FADES_IN) * u32(blend.second != NONE) + CAMERA;
        @if(LEVELS) { infos.y |= host::FADES_APART * u32(levels::is_apart(blend)); }
        return Draws(vec4u(blend.first, blend.second, NONE, NONE), vec4u(infos, 0u, 0u), blend.progress);
    }
    let infos = vec4u(1u, 2u, 3u, 4u) + CAMERA;
    var draws = Draws(select(vec4u(NONE), vec4u(shape.levels), ((vec4u(views) >> infos) & vec4u(1u)) != vec4u()), infos, 0.0);
    @if(LEVELS) {
        for (var left = views; left != 0u; left &= left - 1u) {
            let view = firstTrailingBit(left);
            draws.levels = select(draws.levels, vec4u(levels::for_cascade(subject, view)), infos == vec4u(view));
        }
    }
    return draws;
}

/// Reserves the places of one draw.
fn claim_level(address: u32, info: u32, record: Record, box: Box) -> Claim {
    if address == NONE {
        return Claim();
    }
    let level = load_level(address);
    if (info & (host::FADES_IN | 7u)) == CAMERA {
        reserve(host::INSTANCES, level.is_first);
    }
    if level.only_triangles == 0u {
        return Claim(host::TASKS, reserve(host::TASKS, level.task_count), 0u);
    }
    return buckets::claim(info, record, box, Grain(level.only_edge, level.only_area, level.only_triangles, level.only_flags));
}

fn append_level(address: u32, info: u32, claimed: Claim, record: u32) {
    if address == NONE {
        return;
    }
    let level = load_level(address);
    for (var i = 0u; i < level.task_count; i++) {
        let task = load_task(level.tasks + i);
        let entry = Entry(record, task.cluster, task.part, (info | task.info) + (task.ordinal << 16u));
        if claimed.bucket == host::TASKS {
            lists_out[buckets::list_start(host::TASKS) + redeem(host::TASKS, claimed.ticket) + i] = entry;
        } else {
            buckets::append(claimed, entry);
        }
    }
}

/// Every thread calls this, whether or not it has a row.
fn cull_row(number: u32, member: u32, has_row: bool, thread: u32) {
    let chunk = group_chunks[number];
    let span = spans[chunk.span];
    let segment = load_segment(span.segment);
    let row = chunk.first_row + member;

    var record = Record();
    var shape = Shape();
    var box = Box();
    var sight = Sight();
    if has_row {
        shape = rows::read_shape(segment, load_batch(span.batch), row);
        record = rows::read_placement(span, segment, shape, row);
        box = box_of(record, shape.center, shape.half);
        if rows::is_drawable(record) {
            sight = look_at(box, segment, chunk.views);
        }
        // Only what may be seen is worth further reads.
        if sight.views != 0u && !rows::is_shown(segment, row) {
            sight = Sight();
        }
    }

    if sight.deferred {
        marks::mark(number, member);
    }

    var ticket = 0u;
    var draws = Draws();
    var claims = array<Claim, 4>();
    if sight.views != 0u {
        draws = choose(record, shape, sight.views, span.rung, !has(segment.flags, host::HAS_EDGES));
        record = rows::complete_record(record, segment, row, draws.progress);
        draws.infos |= vec4u((record.turn + 11u * segment.rank) << 16u);
        @if(DISSOLVE) {
            let dissolves = (record.veil & 0xffffu) < 0xffffu || dither::is_reached(segment.dissolve, box.center, box.radius);
            draws.infos |= vec4u(host::DISSOLVES * u32(dissolves));
        }
        @if(CLIPS) {
            let is_cut = clips::clipping_of(segment.layers, box.center, 1.01 * box.radius) != clips::KEPT;
            draws.infos |= vec4u((host::DISSOLVES | host::CLIPPED) * u32(is_cut));
        }
        @if(POSES) {
            record.tint_b_flags |= pose_flags(segment, shape.rig != NONE);
        }
        @if(MOTION) {
            record.tint_b_flags |= select(0u, host::IS_SEEN | select(0u, host::HAS_MORE, has(segment.flags, host::IS_KEYED)), sight.views == 1u << CAMERA);
        }
        var places = 1u;
        @if(MORE || POSES || MOTION) { places = places_of(record.tint_b_flags); }
        ticket = reserve(host::RECORDS, places);
        for (var i = 0u; i < 4u; i++) {
            claims[i] = claim_level(draws.levels[i], draws.infos[i], record, box);
        }
    }
    buckets::settle(thread);
    if sight.views != 0u {
        let index = redeem(host::RECORDS, ticket);
        records_out[index] = record;
        @if(MORE || POSES || MOTION) { write_further(index, record, segment, shape, row); }
        for (var i = 0u; i < 4u; i++) {
            append_level(draws.levels[i], draws.infos[i], claims[i], index);
        }
    }
}

@compute @workgroup_size(CHUNK_ROWS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if group_number(id) >= stage.workgroups {
        return;
    }
    // Neighbouring chunks are seen or hidden together, so they go to different workgroups.
    let group = stage.first_group + group_number(id) + thread * stage.workgroups;
    buckets::reset_group(thread);
    marks::reset(thread);
    atomicStore(&group_specks[thread & 1u], 0u);
    atomicStore(&group_queued, 0u);
    workgroupBarrier();

    var chunk = test_chunk(group);
    group_chunks[thread] = chunk;
    if chunk.radius > 0.0 {
        atomicOr(&group_specks[thread >> 5u], 1u << (thread & 31u));
    }
    workgroupBarrier();
    for (var word = 0u; word < 2u; word++) {
        for (var left = atomicLoad(&group_specks[word]); left != 0u; left &= left - 1u) {
            sift(32u * word + firstTrailingBit(left), thread);
        }
    }
    workgroupBarrier();

    if chunk.radius > 0.0 {
        chunk.rows = marks::take(thread);
        group_chunks[thread].rows = chunk.rows;
    }
    if any(chunk.rows != vec2u()) {
        let before = atomicAdd(&group_queued, ((countOneBits(chunk.rows.x) + countOneBits(chunk.rows.y)) << 8u) + 1u);
        group_queue[before & 0xffu] = (before & ~0xffu) | thread;
    }
    workgroupBarrier();
    if thread == 0u {
        group_work = atomicLoad(&group_queued);
    }
    let work = workgroupUniformLoad(&group_work);
    for (var first = 0u; first < (work >> 8u); first += CHUNK_ROWS) {
        let found = dequeue(min(first + thread, (work >> 8u) - 1u), work & 0xffu);
        cull_row(found.x, found.y, first + thread < (work >> 8u), thread);
    }
    if group < stage.end_group {
        marks::defer(group, select(marks::take(thread), vec2u(NONE), chunk.is_deferred));
    }
}
