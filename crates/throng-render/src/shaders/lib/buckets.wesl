// Appends to the round's lists. A workgroup first counts in its own memory, then touches each global
// counter once.

import package::bindings::{counters, frame, stage};
import package::host;
import package::host::{CAMERA, CHUNK_ROWS, COUNTERS, Entry, Record};
import package::maths::{ceil_log2, greatest, has};
import package::sight::{Box, nearest_w};
import package::vertices::axes_of;

var<storage, read_write> records_out: array<Record>;
var<storage, read_write> lists_out: array<Entry>;

var<workgroup> group_counts: array<atomic<u32>, COUNTERS>;
var<workgroup> group_starts: array<u32, COUNTERS>;

/// Every thread calls this, before a barrier.
fn reset_group(thread: u32) {
    for (var counter = thread; counter < COUNTERS; counter += CHUNK_ROWS) {
        atomicStore(&group_counts[counter], 0u);
    }
}

/// Returns a ticket, which `redeem` turns into a place once the group has settled.
fn reserve(counter: u32, count: u32) -> u32 {
    return atomicAdd(&group_counts[counter], count);
}

fn redeem(counter: u32, ticket: u32) -> u32 {
    return group_starts[counter] + ticket;
}

/// Every thread calls this once in each turn.
fn settle(thread: u32) {
    workgroupBarrier();
    for (var counter = thread; counter < COUNTERS; counter += CHUNK_ROWS) {
        let count = atomicExchange(&group_counts[counter], 0u);
        if count > 0u {
            group_starts[counter] = atomicAdd(&counters[counter], count);
        }
    }
    workgroupBarrier();
}

fn list_start(bucket: u32) -> u32 {
    return stage.list_starts[bucket >> 2u][bucket & 3u];
}

fn list_capacity(bucket: u32) -> u32 {
    return list_start(bucket + 1u) - list_start(bucket);
}

/// What the choice of a bucket needs to know of a cluster.
struct Grain {
    longest_edge: f32,
    largest_area: f32,
    triangles: u32,
    part_flags: u32,
}

/// 0, 1 or 2, for clusters padded to 16, 32 or 64 triangles.
fn size_class(triangles: u32) -> u32 {
    return max(ceil_log2(triangles), host::LEAST_CLUSTER_LOG2) - host::LEAST_CLUSTER_LOG2;
}

/// The limit also stands in for NaN, which must not decide a bucket.
fn at_most(value: f32, limit: f32) -> f32 {
    return bitcast<f32>(min(bitcast<u32>(abs(value)), bitcast<u32>(limit)));
}

fn choose_bucket(info: u32, record: Record, box: Box, grain: Grain) -> u32 {
    let view = info & 7u;
    let axes = axes_of(record);
    let lengths = vec3f(length(axes[0]), length(axes[1]), length(axes[2]));
    let pixels = lengths * (frame.lenses[view].pixels_per_metre / max(nearest_w(view, box), 1e-9));
    let size = frame.lenses[view].size;
    let edge = at_most(grain.longest_edge * greatest(pixels), size.x + size.y);
    if edge > frame.compute_limit {
        let shift = select(host::SHADOW_KIND_SHIFT, 0u, view == CAMERA);
        let kind = max((grain.part_flags >> shift) & 3u, select(0u, host::CUTOUT_KIND, has(info, host::DITHERED)));
        return host::COMPUTE_BUCKETS + (view * host::KINDS + kind) * host::SIZES + size_class(grain.triangles);
    }
    // Each triangle is shared between enough threads that none has much more than 64 pixels to fill.
    let area = at_most(grain.largest_area * greatest(pixels * pixels.yzx), size.x * size.y);
    let lanes_log2 = ceil_log2(u32((0.5 * area + 2.0 * edge) / 64.0) + 1u);
    return min(size_class(grain.triangles) + select(0u, host::SIZES - 1u + lanes_log2, lanes_log2 > 0u), host::COMPUTE_BUCKETS - 1u);
}

/// A place that has been reserved.
struct Claim {
    bucket: u32,
    ticket: u32,
    size_class: u32,
}

/// For one cluster, whose entry will have this `info`.
fn claim(info: u32, record: Record, box: Box, grain: Grain) -> Claim {
    var bucket = size_class(grain.triangles);
    @if(!SORTING) { bucket = choose_bucket(info, record, box, grain); }
    let is_seen = (info & 7u) == CAMERA;
    reserve(select(host::SHADOW_TRIANGLES, host::TRIANGLES, is_seen), grain.triangles);
    if is_seen && (grain.part_flags & 3u) == host::IMPOSTOR_KIND {
        reserve(host::IMPOSTORS_DRAWN, 1u);
    }
    return Claim(bucket, reserve(bucket, 1u), size_class(grain.triangles));
}

fn append(claimed: Claim, entry: Entry) {
    var bucket = claimed.bucket;
    var index = redeem(bucket, claimed.ticket);
    // Only the buckets of many threads can fill up. Those by size hold the worst case.
    while bucket >= host::SIZES && bucket < host::COMPUTE_BUCKETS && index >= list_capacity(bucket) {
        bucket = select(claimed.size_class, bucket - 1u, bucket > host::SIZES + claimed.size_class);
        index = atomicAdd(&counters[bucket], 1u);
    }
    lists_out[list_start(bucket) + index] = entry;
}
