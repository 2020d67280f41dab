// Motion vectors. Each frame keeps the records that survived the camera's culling, in a hash table, and the next
// frame runs the same vertex functions on them. So nothing here knows what moves an instance, or who placed it.

import package::bindings::{counters, frame, lists, records, stage};
import package::guide::point_behind;
import package::host;
import package::host::{CAMERA, CHUNK_ROWS, Entry, Record, load_cluster, load_impostor, load_segment};
import package::impostors;
import package::maths::{ceil_log2, group_number, has};
import package::records::{IN_THE_PAST, more_of, past_records, places_of, pose_of};
import package::vertices;
import package::visible::{beats_earlier_rounds, id_at, slot_of, triangle_of};
import package::wind::swayed;

/// Word 0 counts the kept records. Each other word is 0, or 1 more than the number of an instance's first.
var<storage, read_write> kept_slots_out: array<atomic<u32>>;
var<storage, read_write> kept_records_out: array<Record>;
var<storage> past_slots: array<u32>;
var motion_out: texture_storage_2d<rg32float, write>;

fn matching_key(entry: Entry, record: Record) -> vec3u {
    let own = more_of(entry, record).key;
    return vec3u(load_segment(record.segment).rank, own.x, own.y + load_segment(record.segment).era);
}

/// There are at least twice as many words as records, and a power of two.
fn slot_for(key: vec3u, tries: u32, capacity: u32) -> u32 {
    let mixed = dot(key, vec3u(0x85ebca6bu, 0x9e3779b9u, 0xc2b2ae35u));
    return max(((((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du) >> 8u) + tries) & ((2u << ceil_log2(capacity)) - 1u), 1u);
}

/// Rows that share an id would crowd one place in the table. Beyond this many tries, they are not kept.
const MOST_TRIES: u32 = 64u;

@compute @workgroup_size(CHUNK_ROWS)
fn keep(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = atomicLoad(&counters[host::RECORDS]);
    for (var number = group_number(id) * CHUNK_ROWS + thread; number < count; number += stage.workgroups * CHUNK_ROWS) {
        if !has(records[number].tint_b_flags, host::IS_SEEN) {
            continue;
        }
        var record = records[number];
        let key = matching_key(Entry(number, 0u, 0u, 0u), record);
        let places = places_of(record.tint_b_flags);
        let first = atomicAdd(&kept_slots_out[0], places);
        if first + places > frame.kept_capacity {
            continue;
        }
        // The key takes the place of what no vertex depends on.
        record.segment = key.x;
        record.turn = key.y;
        record.tint_rg = key.z;
        kept_records_out[first] = record;
        for (var i = 1u; i < places; i++) {
            kept_records_out[first + i] = records[number + i];
        }
        for (var tries = 0u; tries < MOST_TRIES;) {
            let swap = atomicCompareExchangeWeak(&kept_slots_out[slot_for(key, tries, frame.kept_capacity)], 0u, first + 1u);
            tries = select(tries + u32(swap.old_value != 0u), MOST_TRIES, swap.exchanged);
        }
    }
}

struct Instant {
    entry: Entry,
    record: Record,
}

/// An instance as it was, from where the camera is now. One that was not seen has not moved.
fn earlier(now: Instant) -> Instant {
    let key = matching_key(now.entry, now.record);
    for (var tries = 0u; tries < MOST_TRIES && frame.past_capacity > 0u; tries++) {
        let slot = past_slots[slot_for(key, tries, frame.past_capacity)];
        if slot == 0u {
            break;
        }
        var past = Instant(now.entry, past_records[slot - 1u]);
        if all(vec3u(past.record.segment, past.record.turn, past.record.tint_rg) == key) {
            past.entry.record = IN_THE_PAST + slot - 1u;
            past.record.segment = now.record.segment;
            past.record.x.w += frame.past_eye.x;
            past.record.y.w += frame.past_eye.y;
            past.record.z.w += frame.past_eye.z;
            // Another variant or state has another rig, and another hook other data.
            var is_alike = !has(past.record.tint_b_flags ^ now.record.tint_b_flags, host::HAS_POSE | host::HAS_HOOK);
            @if(POSES) {
                is_alike = is_alike && (!has(now.record.tint_b_flags, host::HAS_POSE)
                    || pose_of(past.entry, past.record).rig == pose_of(now.entry, now.record).rig);
            }
            if is_alike {
                return past;
            }
        }
    }
    return now;
}

/// Pixels, from where a point of the world was in the last frame to where another is in this one. `w` is 0 for
/// directions.
fn pixels_between(then: vec3f, now: vec3f, w: f32) -> vec2f {
    let ends = mat2x4f(frame.past_from_world * vec4f(then, w), frame.lenses[CAMERA].clip_from_world * vec4f(now, w));
    let half = 0.5 * frame.lenses[CAMERA].size;
    let moved = ((ends[1].xy / ends[1].w - ends[0].xy / max(ends[0].w, 1e-20)) * half - frame.shift) * vec2f(1.0, -1.0);
    return select(vec2f(), clamp(moved, vec2f(-6e4), vec2f(6e4)), ends[1].w > 0.0);
}

fn motion_of(id: u32, pixel: vec2u) -> vec2f {
    let entry = lists[slot_of(id)];
    let record = records[entry.record];
    let past = earlier(Instant(entry, record));
    @if(IMPOSTORS) {
        if has(entry.info, host::IS_IMPOSTOR) {
            let impostor = load_impostor(entry.cluster);
            let at = impostor.center + impostors::strike(impostors::card_of(entry, record), pixel, CAMERA).at * impostor.radius;
            let then = at + swayed(past.record, at, false) - swayed(record, at, false);
            return pixels_between(vertices::placed(past.record, then), vertices::placed(record, at), 1.0);
        }
    }
    let at = vertices::vertices_of(entry, record, load_cluster(entry.cluster), triangle_of(id));
    let model = vertices::model_triangle(entry, record, at).corners;
    let weights = vertices::weights_on(entry, record, at, model, CAMERA, pixel).at;
    let then = vertices::placed(past.record, vertices::model_triangle(past.entry, past.record, at).corners * weights);
    return pixels_between(then, vertices::placed(record, model * weights), 1.0);
}

/// It runs before `shade` retires the round's ids. The background is infinitely far away.
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let pixel = invocation.xy;
    if any(pixel >= frame.size) {
        return;
    }
    let id = id_at(pixel);
    if id != 0u && beats_earlier_rounds(pixel, id) {
        textureStore(motion_out, pixel, motion_of(id, pixel).xyxy);
    } else if stage.is_first != 0u {
        let ray = point_behind(vec2f(pixel), 1.0);
        textureStore(motion_out, pixel, pixels_between(ray, ray, 0.0).xyxy);
    }
}
