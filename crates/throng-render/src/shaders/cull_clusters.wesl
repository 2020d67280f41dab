// One thread for each cluster of each task. Survivors become list entries.

import package::bindings::{counters, stage};
import package::buckets;
import package::buckets::{Claim, Grain, lists_out, records_out};
import package::host;
import package::host::{CHUNK_ROWS, Entry, TASK_CLUSTERS, load_cluster, load_part};
import package::marks;
import package::maths::{group_number, has};
import package::sight::{Sight, box_of, look};
import package::vertices::view_of;

const GROUP_TASKS: u32 = CHUNK_ROWS / TASK_CLUSTERS;

/// The tasks so far, and the tasks of the early phase.
var<workgroup> group_tasks: vec2u;

/// Successive turns use different slots of marks.
fn cull_tasks(group: u32, thread: u32, tasks: vec2u, slot: u32) {
    let first = group * GROUP_TASKS;
    let number = first + thread / TASK_CLUSTERS;
    let member = thread % TASK_CLUSTERS;
    var entry = Entry();
    var sight = Sight();
    var claimed = Claim();
    if number < tasks.x && (number >= tasks.y || marks::is_marked(marks::deferred(stage.cluster_marks + group), thread)) {
        let task = lists_out[buckets::list_start(host::TASKS) + number];
        if member < ((task.info >> host::COUNT_SHIFT) & 15u) {
            let at = task.cluster + member * host::CLUSTER_QUADS;
            entry = Entry(task.record, at, task.part, task.info + (member << 16u));
            let cluster = load_cluster(at);
            let record = records_out[task.record];
            var own = mat2x3f(cluster.center, cluster.half);
            @if(POSES) {
                if has(record.tint_b_flags, host::HAS_POSE) {
                    own = mat2x3f(load_part(task.part).center, load_part(task.part).half);
                }
            }
            let box = box_of(record, own[0], own[1]);
            sight = look(box, 1u << view_of(task));
            if sight.views != 0u {
                let flags = load_part(task.part).flags;
                let grain = Grain(cluster.longest_edge, cluster.largest_area, cluster.triangles, flags);
                claimed = buckets::claim(entry.info, record, box, grain);
            }
        }
    }
    if sight.deferred {
        marks::mark(slot, thread);
    }
    buckets::settle(thread);
    if thread == 0u {
        marks::defer(stage.cluster_marks + group, marks::take(slot));
    }
    if sight.views != 0u {
        buckets::append(claimed, entry);
    }
}

@compute @workgroup_size(CHUNK_ROWS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    buckets::reset_group(thread);
    marks::reset(thread);
    if thread == 0u {
        group_tasks = vec2u(atomicLoad(&counters[host::TASKS]), atomicLoad(&counters[host::DRAWN_AT + host::TASKS]));
    }
    let tasks = workgroupUniformLoad(&group_tasks);
    let end = select(0u, tasks.x, group_number(id) < stage.workgroups);
    var slot = 0u;
    for (var group = group_number(id); group * GROUP_TASKS < end; group += stage.workgroups) {
        cull_tasks(group, thread, tasks, slot);
        slot ^= 1u;
    }
}
