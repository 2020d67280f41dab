// The further records that follow an instance's own, as its flags say: `HAS_MORE`, then `HAS_POSE`, then `HAS_WEIGHTS`.

import package::bindings::records;
import package::host::{Entry, HAS_MORE, HAS_POSE, HAS_WEIGHTS, Record};
import package::maths::has;
import package::poses::Pose;

/// In an entry's record number: it is among those of the last frame.
const IN_THE_PAST: u32 = 1u << 31u;

var<storage> past_records: array<Record>;

fn places_of(flags: u32) -> u32 {
    return 1u + countOneBits(flags & (HAS_MORE | HAS_POSE | HAS_WEIGHTS));
}

/// The one that a flag announces.
fn further(entry: Entry, record: Record, flag: u32) -> Record {
    let number = entry.record + places_of(record.tint_b_flags & (flag - 1u));
    @if(PAST) {
        if has(number, IN_THE_PAST) {
            return past_records[number - IN_THE_PAST];
        }
    }
    return records[number];
}

/// What only some sets have.
struct More {
    cell: vec4f,
    region: vec4f,
    data: vec4f,
    /// With its set, what it is known by from one frame to the next.
    key: vec2u,
}

fn pack_more(more: More) -> Record {
    return Record(more.cell, more.region, more.data, 0u, 0u, 0u, 0u, 0u, 0u, more.key);
}

fn more_of(entry: Entry, record: Record) -> More {
    if !has(record.tint_b_flags, HAS_MORE) {
        return More(vec4f(1.0, 1.0, 0.0, 0.0), vec4f(1.0, 1.0, 0.0, 0.0), vec4f(), vec2u(record.turn, 0u));
    }
    let more = further(entry, record, HAS_MORE);
    return More(more.x, more.y, more.z, more.sway);
}

fn pack_pose(pose: Pose) -> Record {
    return Record(pose.shares, vec4f(), vec4f(), pose.rig, 0u, 0u, 0u, pose.frames.x, pose.frames.y, pose.frames.zw);
}

fn pose_of(entry: Entry, record: Record) -> Pose {
    let pose = further(entry, record, HAS_POSE);
    return Pose(pose.segment, vec4u(pose.turn, pose.veil, pose.sway), pose.x);
}

/// Two quads of morph targets' numbers, and two of their weights.
fn pack_weights(given: mat4x4f) -> Record {
    let weights = vec4u(pack2x16unorm(given[2].xy), pack2x16unorm(given[2].zw), pack2x16unorm(given[3].xy), pack2x16unorm(given[3].zw));
    return Record(given[0], given[1], vec4f(), 0u, 0u, 0u, 0u, weights.x, weights.y, weights.zw);
}

fn weights_of(entry: Entry, record: Record) -> mat4x4f {
    if !has(record.tint_b_flags, HAS_WEIGHTS) {
        return mat4x4f(vec4f(-1.0), vec4f(-1.0), vec4f(), vec4f());
    }
    let given = further(entry, record, HAS_WEIGHTS);
    return mat4x4f(
        given.x, given.y, vec4f(unpack2x16unorm(given.turn), unpack2x16unorm(given.veil)),
        vec4f(unpack2x16unorm(given.sway.x), unpack2x16unorm(given.sway.y)),
    );
}
