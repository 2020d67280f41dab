// One workgroup for each chunk of a span, one thread for each row. Survivors become records, and either
// tasks for the cluster pass or, for a model of one cluster, list entries at once.

import package::bindings::stage;
import package::buckets;
import package::buckets::{Claim, Grain, lists_out, records_out, redeem, reserve};
import package::host;
import package::host::{CHUNK_ROWS, Entry, NONE, Span, load_batch, load_part, load_segment, load_task};
import package::maths::group_number;
import package::rows;
import package::sight::{Box, Sight, box_of, look};

var<storage> spans: array<Span>;

/// What the first thread finds out for all.
struct Chunk {
    span: u32,
    views: u32,
    /// A bit for each row that is to be tested.
    rows: vec2u,
}

var<workgroup> group_chunk: Chunk;

fn span_of(group: u32) -> u32 {
    var low = stage.first_item;
    var high = stage.end_item;
    while high - low > 1u {
        let middle = (low + high) >> 1u;
        if spans[middle].first_group <= group {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

fn chunk_of(span: Span, group: u32) -> u32 {
    return span.first_row / CHUNK_ROWS + group - span.first_group;
}

fn test_chunk(group: u32) -> Chunk {
    var wanted = vec2u(NONE);
    if stage.late != 0u && group < stage.end_group {
        wanted = buckets::read_marks(group);
    }
    if group >= stage.end_group || all(wanted == vec2u()) {
        return Chunk();
    }
    let index = span_of(group);
    let span = spans[index];
    let segment = load_segment(span.segment);
    if segment.chunks == NONE {
        return Chunk(index, span.views, wanted);
    }
    let bounds = rows::read_chunk(segment, chunk_of(span, group), load_batch(span.batch).reach);
    let middle = rows::place(span, segment, rows::identity(), bounds.center);
    let sight = look(box_of(middle, vec3f(), bounds.half), span.views);
    if sight.views == 0u && stage.late == 0u {
        buckets::write_marks(group, 0u, select(0u, NONE, sight.deferred));
        buckets::write_marks(group, 1u, select(0u, NONE, sight.deferred));
    }
    return Chunk(index, sight.views, wanted);
}

@compute @workgroup_size(CHUNK_ROWS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = stage.first_group + group_number(id);
    buckets::reset_group(thread);
    if thread == 0u {
        group_chunk = test_chunk(group);
    }
    let chunk = workgroupUniformLoad(&group_chunk);
    if chunk.views == 0u {
        return;
    }
    let span = spans[chunk.span];
    let segment = load_segment(span.segment);
    let batch = load_batch(span.batch);
    let row = chunk_of(span, group) * CHUNK_ROWS + thread;

    var record = host::Record();
    var box = Box();
    var sight = Sight();
    let is_in_span = row >= span.first_row && row < min(span.end_row, rows::fed_rows(segment));
    if is_in_span && buckets::is_marked(chunk.rows, thread) {
        record = rows::read_placement(span, segment, row);
        box = box_of(record, batch.center, batch.half);
        if rows::is_drawable(record) {
            sight = look(box, chunk.views);
        }
        // Only what may be seen is worth further reads.
        if sight.views != 0u && !rows::is_shown(segment, row) {
            sight = Sight();
        }
    }

    let is_one_cluster = batch.only_triangles != 0u;
    var record_ticket = 0u;
    var task_ticket = 0u;
    var claimed = Claim();
    if sight.views != 0u {
        record_ticket = reserve(host::RECORDS, 1u);
        reserve(host::INSTANCES, batch.is_first & sight.views);
        if is_one_cluster {
            let flags = load_part(load_task(batch.tasks).part).flags;
            let grain = Grain(batch.only_edge, batch.only_area, batch.only_triangles, flags);
            claimed = buckets::claim(sight.views, record, box, grain);
        } else {
            task_ticket = reserve(host::TASKS, batch.task_count);
        }
    }
    buckets::settle(thread, sight.deferred, group);
    if sight.views == 0u {
        return;
    }

    record = rows::complete_record(record, segment, row);
    let index = redeem(host::RECORDS, record_ticket);
    records_out[index] = record;
    let nudge = record.turn + 11u * segment.rank;
    for (var i = 0u; i < batch.task_count; i++) {
        let task = load_task(batch.tasks + i);
        var entry = Entry(index, task.cluster, task.part, (nudge + task.ordinal) << 16u);
        if is_one_cluster {
            buckets::append(claimed, sight.views, entry);
        } else {
            entry.info |= (task.count << 8u) | sight.views;
            lists_out[buckets::list_start(host::TASKS) + redeem(host::TASKS, task_ticket) + i] = entry;
        }
    }
}
