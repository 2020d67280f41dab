// Turns what culling appended since the last time into the rasterisers' indirect commands.

import package::bindings::{counters, stage};
import package::buckets::{list_capacity, list_start};
import package::host;
import package::host::{COMPUTE_BUCKETS, COUNTERS, Commands, DRAW_TRIANGLES, RASTER_THREADS};
import package::maths::folded;

var<storage, read_write> commands_out: Commands;

var<workgroup> groups_of: array<u32, COUNTERS>;

fn add_to_total(counter: u32, count: u32) {
    let at = host::TOTALS_AT + 2u * (counter - host::INSTANCES);
    if atomicAdd(&counters[at], count) > ~count {
        atomicAdd(&counters[at + 1u], 1u);
    }
}

@compute @workgroup_size(COUNTERS)
fn main(@builtin(local_invocation_index) bucket: u32) {
    var end = atomicLoad(&counters[bucket]);
    if bucket < host::TASKS {
        end = min(end, list_capacity(bucket));
    }
    // Ties are settled between everything that the round has drawn.
    let start = select(atomicExchange(&counters[host::DRAWN_AT + bucket], end), 0u, stage.ties != 0u);
    let count = end - start;
    if bucket >= host::INSTANCES && bucket <= host::IMPOSTORS_DRAWN && stage.ties == 0u {
        add_to_total(bucket, count);
    }

    let is_compute = bucket < COMPUTE_BUCKETS;
    let of_hardware = bucket - COMPUTE_BUCKETS;
    let of_compute = select(bucket + 1u - host::SIZES, bucket, bucket < host::SIZES);
    var width_log2 = host::LEAST_CLUSTER_LOG2 + select(of_hardware % host::SIZES, of_compute, is_compute);
    if !is_compute && of_hardware / host::SIZES % host::KINDS == host::IMPOSTOR_KIND {
        width_log2 = 1u;
    }
    let slots = count << width_log2;
    groups_of[bucket] = (slots + RASTER_THREADS - 1u) / RASTER_THREADS;
    workgroupBarrier();

    // The widest buckets come first, because their threads run longest.
    var first_group = 0u;
    for (var wider = bucket + 1u; wider < COMPUTE_BUCKETS; wider++) {
        first_group += groups_of[wider];
    }
    commands_out.ranges[bucket] = vec4u(list_start(bucket) + start, count, first_group, width_log2);
    let copies = (slots + DRAW_TRIANGLES - 1u) / DRAW_TRIANGLES;
    commands_out.draws[bucket] = vec4u(3u * min(slots, DRAW_TRIANGLES), copies, bucket * 3u * DRAW_TRIANGLES, 0u);
    if bucket == 0u {
        commands_out.dispatch = folded(first_group + groups_of[0]);
    }
}
