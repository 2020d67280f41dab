// A bit for each of 64 rows or clusters. The early phase marks those that the last frame hid, for the late one.

import package::bindings::{counters, stage};
import package::host::{CHUNK_ROWS, MARKS_AT, NONE};
import package::maths::has;

/// Masks that a workgroup fills together, in slots of two words.
var<workgroup> group_marks: array<atomic<u32>, 2u * CHUNK_ROWS>;

/// Each thread empties its slot, before a barrier.
fn reset(thread: u32) {
    atomicStore(&group_marks[2u * thread], 0u);
    atomicStore(&group_marks[2u * thread + 1u], 0u);
}

fn mark(slot: u32, member: u32) {
    atomicOr(&group_marks[2u * slot + (member >> 5u)], 1u << (member & 31u));
}

/// Empties a slot, after a barrier.
fn take(slot: u32) -> vec2u {
    return vec2u(atomicExchange(&group_marks[2u * slot], 0u), atomicExchange(&group_marks[2u * slot + 1u], 0u));
}

/// Leaves a mask for the late phase.
fn defer(number: u32, mask: vec2u) {
    if stage.late == 0u {
        atomicStore(&counters[MARKS_AT + 2u * number], mask.x);
        atomicStore(&counters[MARKS_AT + 2u * number + 1u], mask.y);
    }
}

fn deferred(number: u32) -> vec2u {
    return vec2u(atomicLoad(&counters[MARKS_AT + 2u * number]), atomicLoad(&counters[MARKS_AT + 2u * number + 1u]));
}

fn is_marked(mask: vec2u, member: u32) -> bool {
    return has(select(mask.x, mask.y, member >= 32u), 1u << (member & 31u));
}

/// The first so many members.
fn first(count: u32) -> vec2u {
    let counts = vec2u(count, max(count, 32u) - 32u);
    return select((vec2u(1u) << (counts & vec2u(31u))) - 1u, vec2u(NONE), counts >= vec2u(32u));
}

/// The marked member that has so many before it.
fn nth(mask: vec2u, before: u32) -> u32 {
    let is_high = before >= countOneBits(mask.x);
    let word = select(mask.x, mask.y, is_high);
    let left = before - select(0u, countOneBits(mask.x), is_high);
    var member = 0u;
    for (var step = 16u; step > 0u; step >>= 1u) {
        member += select(0u, step, countOneBits(word & ((1u << (member + step)) - 1u)) <= left);
    }
    return member + select(0u, 32u, is_high);
}
